% Flow shop with disjunctions written out: 10 jobs, 5 machines. Least makespan.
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
    matrix(10, 5, 1, 99, Durations, Seed, _),
    maplist(job(Cost), Durations, Jobs), transpose(Jobs, Machines), maplist(apart, Machines),
    append(Jobs, Tasks), pairs_keys(Tasks, Starts), Vars = [Cost|Starts], Vars ins 0..5000.

job(_, [], []).
job(Cost, [D|Ds], [S-E|Ts]) :-
    E #= S + D, job(Cost, Ds, Ts), ( Ts = [Next-_|_] -> E #=< Next ; E #=< Cost ).
apart([]).
apart([T|Ts]) :- maplist(either(T), Ts), apart(Ts).
either(S1-E1, S2-E2) :- E1 #=< S2 #\/ E2 #=< S1.
