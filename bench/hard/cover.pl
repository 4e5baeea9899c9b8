% Set covering: 200 sets with prices cover 100 items. Least price.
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
    phrase_state((rands(200, 1, 100, Prices), matrix(100, 200, 0, 99, Dice)), Seed),
    length(Vars, 200), Vars ins 0..1,
    maplist(covered(Vars), Dice),
    scalar_product(Prices, Vars, #=, Cost).

covered(Vars, Dice) :- foldl(holder, Vars, Dice, Holders, []), sum(Holders, #>=, 1).
holder(X, Die) --> ( { Die < 5 } -> [X] ; [] ).
