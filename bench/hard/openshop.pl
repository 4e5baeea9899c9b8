% Open shop: 10 jobs visit 10 machines in any order. Least makespan.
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
    matrix(10, 10, 1, 99, Durations, Seed, _),
    append(Durations, Ds), sum_list(Ds, Horizon),
    maplist(same_length, Durations, Starts),
    append(Starts, Vars), Vars ins 0..Horizon,
    maplist(serialized, Starts, Durations),
    transpose(Starts, StartsT), transpose(Durations, DurationsT),
    maplist(serialized, StartsT, DurationsT),
    maplist(end, Vars, Ds, Ends),
    maximum(Ends, Cost).

end(S, D, E) :- E #= S + D.

maximum([X|Xs], Max) :- foldl(larger, Xs, X, Max).
larger(X, Y, Z) :- Z #= max(X, Y).
