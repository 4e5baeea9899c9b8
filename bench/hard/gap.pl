% Generalised assignment: 30 jobs go to 5 workers with limited hours. Least cost.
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
    phrase_state((matrix(30, 5, 10, 50, Prices), matrix(5, 30, 5, 25, Hours)), Seed),
    length(Vars, 30), Vars ins 1..5,
    maplist(element, Vars, Prices, Costs), sum(Costs, #=, Cost),
    foldl(worker(Vars), Hours, 1, _).

worker(Vars, Hours, Worker, Next) :-
    Next is Worker + 1, sum_list(Hours, Sum), Limit is Sum * 16 // 100,
    maplist(does(Worker), Vars, Bs), scalar_product(Hours, Bs, #=<, Limit).
does(Worker, X, B) :- B #<==> X #= Worker.
