% Knapsack with large values: 40 projects worth up to ten billion each, under three budgets. Greatest worth.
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
    phrase_state((matrix(3, 40, 10, 99, Needs), rands(40, 10, 99, Coarse), rands(40, 0, 30000, Fine)), Seed),
    maplist(worth, Coarse, Fine, Worths),
    length(Xs, 40), Xs ins 0..1,
    maplist(budget(Xs), Needs),
    scalar_product(Worths, Xs, #=, Worth), Cost #= -Worth.

worth(Coarse, Fine, Worth) :- Worth is Coarse * 100000000 + Fine * 3001.
budget(Xs, Needs) :- scalar_product(Needs, Xs, #=<, 1000).
