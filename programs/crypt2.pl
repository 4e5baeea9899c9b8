:- module(crypt2, [crypto2/2, puzzle2/2]).

/** <module> Cryptarithms, all solutions to a file

    ?- crypto2([A,M]+[P,M]=[D,A,Y], "solutions.txt").
    First Solution is: [2,5]+[9,5]=[1,2,0]
    There are total 21 solutions found & output to the file: solutions.txt
*/

:- use_module(lib/cryptarithm).

%!  crypto2(+Puzzle, +File) is det.
%
%   Prints the first solution of Puzzle and the number of solutions. File gets the puzzle, the
%   same two lines, and every solution in descending order.
crypto2(Puzzle, File) :-
    findall(Puzzle, solve_sum(Puzzle), Solutions),
    setup_call_cleanup(open(File, write, Out),
                       write_report(Out, Puzzle, Solutions, File),
                       close(Out)),
    current_output(Console),
    write_summary(Solutions, File, Console).

%!  puzzle2(+Puzzle, +File) is det.
%
%   The same as crypto2/2.
puzzle2(Puzzle, File) :-
    crypto2(Puzzle, File).

write_report(Out, Puzzle, Solutions, File) :-
    % A program never sees the names of variables, so the letters become A, B, C and so on.
    copy_term(Puzzle, Lettered, _),
    numbervars(Lettered, 0, _),
    format(Out, "Problem: ~w~n", [Lettered]),
    write_summary(Solutions, File, Out),
    sort(0, @>, Solutions, Descending),
    forall(member(Solution, Descending), format(Out, "~w~n", [Solution])).

write_summary([], _, Out) :-
    format(Out, "No solution!~n", []).
write_summary([First|Others], File, Out) :-
    length([First|Others], Count),
    format(Out, "First Solution is: ~w~n", [First]),
    format(Out, "There are total ~d solutions found & output to the file: ~w~n", [Count, File]).
