% Five depots supply eight shops. Each route that is used has a fixed charge. Least cost.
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

model(Seed, Amounts, Cost) :-
    phrase_state((rands(8, 10, 40, Demands), rands(40, 1, 9, Prices), rands(40, 30, 90, Charges)), Seed),
    sum_list(Demands, Total), Stock is Total * 12 // 50,
    length(Depots, 5), maplist(depot(Stock), Depots),
    transpose(Depots, Shops), maplist(shop, Shops, Demands),
    append(Depots, Amounts), maplist(used, Amounts, Used),
    scalar_product(Prices, Amounts, #=, Carriage), scalar_product(Charges, Used, #=, Fixed),
    Cost #= Carriage + Fixed.

depot(Stock, Amounts) :- length(Amounts, 8), Amounts ins 0..40, sum(Amounts, #=<, Stock).
shop(Amounts, Demand) :- sum(Amounts, #=, Demand).
used(Amount, Used) :- Used #<==> Amount #> 0.
