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
    lettered(Puzzle, Lettered),
    format(Out, "Problem: ~w~n", [Lettered]),
    write_summary(Solutions, File, Out),
    sort(0, @>, Solutions, Descending),
    forall(member(Solution, Descending), format(Out, "~w~n", [Solution])).

% The letters have the names that the query gave them, where Prolog tells those. The others become
% A, B, C and so on, leaving out the names that are taken.
lettered(Puzzle, Lettered) :-
    ( prolog_load_context(variable_names, Typed) -> true ; Typed = [] ),
    copy_term(Puzzle-Typed, Lettered-Names, _),
    maplist(take_name, Names),
    term_variables(Lettered, Unnamed),
    foldl(take_free_name(Names), Unnamed, 0, _).

take_name(Name = Letter) :-
    ignore(Letter = Name).

take_free_name(Names, Letter, First, Next) :-
    between(First, inf, Number),
    format(atom(Letter), "~W", ['$VAR'(Number), [numbervars(true)]]),
    \+ memberchk(Letter = _, Names),
    !,
    Next is Number + 1.

write_summary([], _, Out) :-
    format(Out, "No solution!~n", []).
write_summary([First|Others], File, Out) :-
    length([First|Others], Count),
    format(Out, "First Solution is: ~w~n", [First]),
    format(Out, "There are total ~d solutions found & output to the file: ~w~n", [Count, File]).
