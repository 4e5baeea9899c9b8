% Travelling salesman: 50 cities in a square, by circuit/1. Shortest tour.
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

model(Seed, Next, Cost) :-
    matrix(50, 2, 0, 999, Cities, Seed, _),
    length(Next, 50), circuit(Next),
    maplist(leg(Cities), Cities, Next, Legs),
    sum(Legs, #=, Cost).

leg(Cities, City, Next, Leg) :- maplist(distance(City), Cities, Ds), element(Next, Ds, Leg).
distance([X,Y], [U,V], D) :- D is round(sqrt((X-U)*(X-U) + (Y-V)*(Y-V))).
