% Facility location: 5 of 30 towns get a depot. Least total distance from each town to its own.
:- use_module(library(clpfd)).
:- use_module(library(lists)).
:- use_module(library(apply)).

answer(Seed, Result) :-
    (   model(Seed, Vars, Cost),
        once(labeling([ff,min(Cost)], Vars))
    ->  Result = Cost
    ;   Result = unsat
    ).

model(Seed, Vars, Cost) :-
    matrix(30, 2, 0, 99, Ps, Seed, _),
    length(Open, 30), Open ins 0..1, sum(Open, #=, 5),
    maplist(client(Ps, Open), Ps, Sites, Ds), sum(Ds, #=, Cost), append(Open, Sites, Vars).

client(Ps, Open, P, Site, D) :-
    maplist(distance(P), Ps, Ds), element(Site, Ds, D), element(Site, Open, 1).
distance([X,Y], [U,V], D) :- D is round(sqrt((X-U)*(X-U) + (Y-V)*(Y-V))).
