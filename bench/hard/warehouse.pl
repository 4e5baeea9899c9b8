% Warehouse location: 12 sites of limited capacity supply 30 shops. Least cost.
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
    phrase_state((matrix(30, 12, 1, 99, Prices), rands(12, 3, 7, Capacities)), Seed),
    length(Vars, 30), Vars ins 1..12,
    maplist(element, Vars, Prices, Supplies),
    numlist(1, 12, Sites), maplist(site(Vars), Sites, Capacities, Opens),
    sum(Supplies, #=, Supply), sum(Opens, #=, Open),
    Cost #= Supply + 60 * Open.

site(Vars, Site, Capacity, Open) :-
    maplist(served(Site), Vars, Bs), sum(Bs, #=, Count), Count #=< Capacity, Open #<==> Count #> 0.
served(Site, X, B) :- B #<==> X #= Site.
