/* Hexadoku: sudoku on 16 by 16 cells, with the digits 0 to 9 and a to f.

       ?- sudoku2(2, "solutions.txt").

   writes every solution of problem 2 to the file, and prints how many there are. Add problems
   of your own to the end of this file, or with assertz(problem(4, Rows)).
*/

:- use_module(lib/grid).
:- use_module(lib/sudoku_rules).

:- dynamic problem/2.

%!  sudoku2(+Number) is det.
%
%   As sudoku2/2, to the file `hexadoku-sols.txt`.
sudoku2(Number) :-
    sudoku2(Number, 'hexadoku-sols.txt').

%!  sudoku2(+Number, +File) is det.
%
%   Writes all solutions of the problem with this Number to File, ascending row by row.
sudoku2(Number, File) :-
    numbered_problem(problem, Number, Rows),
    findall(Rows, hexadoku(Rows), Found),
    % Numbers come before atoms in the standard order, so 9 is before a.
    sort(Found, Solutions),
    setup_call_cleanup(open(File, write, Out),
                       foldl(write_hexadoku(Out), Solutions, 0, Count),
                       close(Out)),
    format("There are ~d solutions found.~n", [Count]).

write_hexadoku(Out, Rows, Before, Count) :-
    Count is Before + 1,
    format(Out, "Solution ~d~n", [Count]),
    write_grid(Out, Rows).

%!  hexadoku(?Rows) is nondet.
%
%   Rows is a solved 16 by 16 grid.
hexadoku(Rows) :-
    Digits = [0,1,2,3,4,5,6,7,8,9,a,b,c,d,e,f],
    check_grid(Digits, Rows),
    check_no_capitals(Rows),
    maplist(maplist(clue_position(Digits)), Rows, Positions),
    fill_grid(4, Positions),
    maplist(maplist(digit_at(Digits)), Positions, Rows).

% Constraints are about integers, so the solver sees a digit as its position, from 1 to 16.
clue_position(Digits, Cell, Position) :-
    (   var(Cell)
    ->  true
    ;   once(nth1(Position, Digits, Cell))
    ).

digit_at(Digits, Position, Digit) :-
    nth1(Position, Digits, Digit).

% Puzzle books print A to F, which Prolog would take for empty cells without a word.
check_no_capitals(Rows) :-
    append(Rows, Cells),
    include(var, Cells, Empty),
    term_variables(Empty, Different),
    (   Empty == Different
    ->  true
    ;   throw(error(domain_error(hexadoku, repeated_variable),
                    context(_, 'write a to f in lower case, and _ for an empty cell')))
    ).

%!  problem(?Number, ?Rows) is nondet.
%
%   Problem 1 has one solution, and problem 2 has six. Problem 3 has one, and needs search.
problem(1, [[e,_,_,1,_,0,_,5,9,4,_,f,_,6,_,_],
            [b,_,9,_,a,_,f,_,6,_,7,2,_,3,5,0],
            [4,8,_,_,b,9,6,_,e,5,c,3,_,a,f,1],
            [_,_,6,_,_,_,_,2,b,a,_,_,8,c,_,_],
            [_,_,5,_,_,d,e,3,_,_,_,_,_,_,4,_],
            [_,0,_,6,f,2,9,4,a,b,1,8,_,5,_,3],
            [2,3,_,_,5,b,7,_,0,_,9,4,_,f,_,6],
            [_,1,_,_,_,_,8,_,3,d,_,7,_,e,_,2],
            [1,_,7,_,9,_,a,0,_,3,_,_,_,_,6,_],
            [3,_,a,_,4,5,_,b,_,7,6,e,_,_,9,c],
            [0,_,8,_,6,c,1,7,5,f,d,b,a,_,3,_],
            [_,d,_,_,_,_,_,_,8,9,a,_,_,1,_,_],
            [_,_,d,b,_,_,4,9,c,_,_,_,_,7,_,_],
            [c,2,f,_,d,7,b,a,_,6,3,1,_,_,8,5],
            [a,6,0,_,3,1,_,e,_,8,_,9,_,4,_,f],
            [_,_,1,_,8,_,0,c,7,_,e,_,6,_,_,b]]).
problem(2, [[_,_,_,_,c,_,_,8,_,4,_,5,_,d,_,3],
            [b,_,d,_,_,6,_,4,_,c,8,_,_,_,_,2],
            [_,c,6,_,2,9,_,_,_,7,d,3,8,_,_,_],
            [_,e,_,8,0,_,d,3,_,_,_,_,6,_,_,a],
            [e,2,1,_,_,a,_,f,_,3,_,_,7,_,4,9],
            [_,a,_,_,e,b,2,5,_,_,0,_,_,8,_,_],
            [_,f,_,0,_,d,_,_,4,e,a,_,b,_,3,_],
            [8,d,_,_,3,_,_,_,2,_,f,_,_,c,a,e],
            [d,8,9,_,_,f,_,2,_,_,_,6,_,_,1,0],
            [_,7,_,2,_,e,1,6,_,_,c,_,3,_,d,_],
            [_,_,c,_,_,8,_,_,1,2,4,f,_,_,b,_],
            [5,6,_,1,_,_,0,_,e,_,3,_,_,9,2,7],
            [c,_,_,7,_,_,_,_,5,f,_,4,2,_,e,_],
            [_,_,_,f,7,2,5,_,_,_,9,a,_,6,8,_],
            [9,_,_,_,_,c,f,_,8,_,2,_,_,3,_,1],
            [a,_,2,_,4,_,8,_,7,_,_,c,_,_,_,_]]).
problem(3, [[5,_,2,4,_,_,_,_,_,b,_,_,_,_,1,9],
            [_,a,_,0,9,e,_,f,4,_,_,_,_,_,5,2],
            [8,_,f,_,_,_,_,0,_,d,1,_,_,_,6,e],
            [1,_,7,e,3,_,_,_,f,_,_,_,_,_,_,4],
            [_,_,_,_,6,_,_,_,_,1,_,_,4,_,2,0],
            [b,8,_,a,_,_,c,_,2,f,_,d,_,_,_,_],
            [_,_,4,_,2,_,_,_,8,_,b,5,_,c,_,_],
            [_,_,_,_,_,_,e,_,a,4,6,c,_,_,_,_],
            [_,_,_,_,e,d,a,9,_,5,_,_,_,_,_,_],
            [_,_,6,_,4,5,_,c,_,_,_,a,_,b,_,_],
            [_,_,_,_,1,_,3,2,_,c,_,_,a,_,9,7],
            [2,d,_,3,_,_,b,_,_,_,_,4,_,_,_,_],
            [f,_,_,_,_,_,_,e,_,_,_,9,2,1,_,b],
            [d,1,_,_,_,b,0,_,c,_,_,_,_,7,_,8],
            [7,0,_,_,_,_,_,6,1,_,a,b,c,_,f,_],
            [a,c,_,_,_,_,2,_,_,_,_,_,5,4,_,6]]).
