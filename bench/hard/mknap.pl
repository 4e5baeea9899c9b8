% Multi-knapsack: 40 items, 5 capacities of half the total weight. The cost is minus the profit.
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
    phrase_state((matrix(5, 40, 1, 100, Weights), rands(40, 1, 50, Extras)), Seed),
    transpose(Weights, Items), maplist(profit, Items, Extras, Profits),
    length(Vars, 40), Vars ins 0..1,
    maplist(fits(Vars), Weights),
    scalar_product(Profits, Vars, #=, Profit),
    Cost #= -Profit.

profit(Ws, Extra, P) :- sum_list(Ws, Sum), P is Sum // 5 + Extra.
fits(Vars, Ws) :- sum_list(Ws, Sum), Limit is Sum // 2, scalar_product(Ws, Vars, #=<, Limit).
