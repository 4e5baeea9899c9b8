% One machine, 12 jobs with release and due dates. Least weighted lateness.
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

model(Seed, Starts, Cost) :-
    phrase_state((rands(12, 5, 30, Ds), rands(12, 0, 100, Releases), rands(12, 1, 5, Weights)), Seed),
    length(Starts, 12), Starts ins 0..460, serialized(Starts, Ds),
    maplist(late, Starts, Ds, Releases, Lates), scalar_product(Weights, Lates, #=, Cost).

late(S, D, Release, Late) :- S #>= Release, Late #= max(0, S + D - (Release + 2 * D)).
