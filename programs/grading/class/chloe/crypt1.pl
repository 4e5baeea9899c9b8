% Right, but crypt2.pl lacks a comma.
:- use_module(library(clpfd)).

puzzle1(Puzzle) :-
    solve(Puzzle),
    format("Solution: ~w~n", [Puzzle]).

solve(As + Bs = Cs) :-
    term_variables([As, Bs, Cs], Letters),
    Letters ins 0..9,
    all_different(Letters),
    maplist(word, [As, Bs, Cs], [A, B, C]),
    A + B #= C,
    label(Letters).

word([First|Digits], Value) :-
    First #\= 0,
    foldl(shift, Digits, First, Value).

shift(Digit, Before, 10 * Before + Digit).
