:- ensure_loaded(crypt1).

crypto2(Puzzle, File) :-
    findall(Puzzle, solve(Puzzle), Solutions),
    summary(Solutions, File, user_output),
    open(File, write, Out)
    format(Out, "Problem: ~w~n", [Puzzle]),
    summary(Solutions, File, Out),
    reverse(Solutions, Descending),
    forall(member(Solution, Descending), format(Out, "~w~n", [Solution])),
    close(Out).

summary([], _, Out) :-
    format(Out, "No solution!~n", []).
summary([First|Others], File, Out) :-
    length([First|Others], Count),
    format(Out, "First Solution is: ~w~n", [First]),
    format(Out, "There are total ~d solutions found & output to the file: ~w~n", [Count, File]).
