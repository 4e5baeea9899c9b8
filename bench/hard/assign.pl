% Assignment: 40 people take 40 posts. Least cost.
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
    matrix(40, 40, 1, 999, Prices, Seed, _),
    length(Vars, 40), Vars ins 1..40, all_different(Vars),
    maplist(element, Vars, Prices, Costs), sum(Costs, #=, Cost).
