% Lets two letters be the same digit, and a word start with 0.
:- use_module(library(clpfd)).

puzzle1(Puzzle) :-
    solve(Puzzle),
    format("Solution: ~w~n", [Puzzle]).

solve(As + Bs = Cs) :-
    term_variables([As, Bs, Cs], Letters),
    Letters ins 0..9,
    maplist(word, [As, Bs, Cs], [A, B, C]),
    A + B #= C,
    label(Letters).

word([First|Digits], Value) :-
    foldl(shift, Digits, First, Value).

shift(Digit, Before, 10 * Before + Digit).

crypto2(Puzzle, File) :-
    findall(Puzzle, solve(Puzzle), Solutions),
    summary(Solutions, File, user_output),
    open(File, write, Out),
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
