/* Sudoku by constraints.

       ?- sudoku1(1).

   prints problem 1 and its solution. Add problems of your own to the end of this file, or with
   assertz(problem(5, Rows)).
*/

:- use_module(lib/grid).
:- use_module(lib/sudoku_rules).

:- dynamic problem/2.

%!  sudoku1(+Number) is det.
%
%   Prints the problem with this Number and its first solution.
sudoku1(Number) :-
    numbered_problem(problem, Number, Rows),
    check_grid([1,2,3,4,5,6,7,8,9], Rows),
    current_output(Out),
    format("** 1. Sudoku problem generated from the solution in ~w.~n", [Number]),
    write_grid(Out, Rows),
    (   fill_grid(3, Rows)
    ->  format("** 2. Sudoku solution for the problem.~n"),
        write_grid(Out, Rows)
    ;   format("No solution!~n")
    ).

%!  puzzle(+Number) is det.
%
%   The same as sudoku1/1.
puzzle(Number) :-
    sudoku1(Number).

%!  sudoku(?Rows) is nondet.
%
%   Rows is a solved 9 by 9 grid.
sudoku(Rows) :-
    check_grid([1,2,3,4,5,6,7,8,9], Rows),
    fill_grid(3, Rows).

%!  problem(?Number, ?Rows) is nondet.
problem(1, [[_,_,_,_,_,_,_,_,_],
            [_,_,_,_,_,3,_,8,5],
            [_,_,1,_,2,_,_,_,_],
            [_,_,_,5,_,7,_,_,_],
            [_,_,4,_,_,_,1,_,_],
            [_,9,_,_,_,_,_,_,_],
            [5,_,_,_,_,_,_,7,3],
            [_,_,2,_,1,_,_,_,_],
            [_,_,_,_,4,_,_,_,9]]).
problem(2, [[1,_,_,8,_,4,_,_,_],
            [_,2,_,_,_,_,4,5,6],
            [_,_,3,2,_,5,_,_,_],
            [_,_,_,4,_,_,8,_,5],
            [7,8,9,_,5,_,_,_,_],
            [_,_,_,_,_,6,2,_,3],
            [8,_,1,_,_,_,7,_,_],
            [_,_,_,1,2,3,_,8,_],
            [2,_,5,_,_,_,_,_,9]]).
problem(3, [[_,_,2,_,3,_,1,_,_],
            [_,4,_,_,_,_,_,3,_],
            [1,_,5,_,_,_,_,8,2],
            [_,_,_,2,_,_,6,5,_],
            [9,_,_,_,8,7,_,_,3],
            [_,_,_,_,4,_,_,_,_],
            [8,_,_,_,7,_,_,_,4],
            [_,9,3,1,_,_,_,6,_],
            [_,_,7,_,6,_,5,_,_]]).
problem(4, [[1,_,_,_,_,_,_,_,_],
            [_,_,2,7,4,_,_,_,_],
            [_,_,_,5,_,_,_,_,4],
            [_,3,_,_,_,_,_,_,_],
            [7,5,_,_,_,_,_,_,_],
            [_,_,_,_,_,9,6,_,_],
            [_,4,_,_,_,6,_,_,_],
            [_,_,_,_,_,_,_,7,1],
            [_,_,_,_,_,1,_,3,_]]).
