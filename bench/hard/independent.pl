% Independent set: 90 nodes, of which 30% of the pairs are joined. Most nodes with no two joined.
:- use_module(library(clpfd)).
:- use_module(library(lists)).
:- use_module(library(apply)).

answer(Seed, Result) :-
    (   model(Seed, Vars, Cost),
        once(labeling([ff,min(Cost)], Vars))
    ->  Result = Cost
    ;   Result = unsat
    ).

model(Seed, Xs, Cost) :-
    matrix(90, 90, 0, 99, Dice, Seed, _), length(Xs, 90), Xs ins 0..1,
    findall(I-J, (nth1(I, Dice, Row), nth1(J, Row, R), I < J, R < 30), Edges),
    maplist(edge(Xs), Edges), sum(Xs, #=, N), Cost #= -N.

edge(Xs, I-J) :- nth1(I, Xs, A), nth1(J, Xs, B), A + B #=< 1.
