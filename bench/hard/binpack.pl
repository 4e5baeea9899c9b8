% Bin packing: 30 items of 20..100, largest first, in bins of 150. Fewest bins.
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
    rands(30, 20, 100, Drawn, Seed, _), sort(0, @>=, Drawn, Sizes),
    numlist(1, 30, Is), maplist(item, Is, Vars),
    maplist(bin(Sizes, Vars), Is),
    maximum(Vars, Cost).

item(I, Bin) :- Bin in 1..I.
bin(Sizes, Vars, Bin) :- maplist(inside(Bin), Vars, Bs), scalar_product(Sizes, Bs, #=<, 150).
inside(Bin, X, B) :- B #<==> X #= Bin.

maximum([X|Xs], Max) :- foldl(larger, Xs, X, Max).
larger(X, Y, Z) :- Z #= max(X, Y).
