% Job shop: 10 jobs visit 10 machines, each in its own order. Least makespan.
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
    length(Orders, 10), numlist(1, 10, Machines),
    phrase_state((matrix(10, 10, 1, 99, Durations), foldl(shuffle(Machines), Orders)), Seed),
    append(Durations, Ds), sum_list(Ds, Horizon),
    maplist(job, Durations, Starts, Ends),
    append(Starts, Vars), Vars ins 0..Horizon,
    append(Orders, Ms),
    maplist(machine(Ms, Vars, Ds), Machines),
    maximum(Ends, Cost).

job([D], [S], End) :- !, End #= S + D.
job([D|Ds], [S,T|Ss], End) :- S + D #=< T, job(Ds, [T|Ss], End).

machine(Ms, Starts, Ds, M) :- on(Ms, M, Starts, Ss), on(Ms, M, Ds, Own), serialized(Ss, Own).
on([], _, [], []).
on([K|Ks], M, [X|Xs], Ys) :- ( K == M -> Ys = [X|Zs] ; Ys = Zs ), on(Ks, M, Xs, Zs).

maximum([X|Xs], Max) :- foldl(larger, Xs, X, Max).
larger(X, Y, Z) :- Z #= max(X, Y).
