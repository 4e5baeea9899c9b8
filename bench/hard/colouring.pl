% Graph colouring: 75 nodes, each edge present with chance 20%. Fewest colours.
:- use_module(library(clpfd)).
:- use_module(library(lists)).
:- use_module(library(apply)).
:- use_module(library(pairs)).

answer(Seed, Result) :-
    (   model(Seed, Vars, Cost),
        once(labeling([ff,min(Cost)], Vars))
    ->  Result = Cost
    ;   Result = unsat
    ).

model(Seed, Vars, Cost) :-
    matrix(75, 75, 0, 99, Dice, Seed, _),
    findall(I-J, (nth1(I, Dice, Row), nth1(J, Row, R), I < J, R < 20), Edges),
    numlist(1, 75, Is), maplist(colour, Is, Vars),
    maplist(differ(Vars), Edges),
    maximum(Vars, Cost).

colour(I, X) :- High is min(I, 12), X in 1..High.
differ(Vars, I-J) :- nth1(I, Vars, X), nth1(J, Vars, Y), X #\= Y.

maximum([X|Xs], Max) :- foldl(larger, Xs, X, Max).
larger(X, Y, Z) :- Z #= max(X, Y).
