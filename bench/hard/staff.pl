% Shift planning: how many start on each of 24 hours, for shifts of two lengths. Least pay.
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
    rands(24, 5, 40, Needs, Seed, _),
    length(Long, 24), length(Short, 24), append(Long, Short, Vars), Vars ins 0..40,
    foldl(hour(Long, Short), Needs, 0, _),
    sum(Long, #=, L), sum(Short, #=, S), Cost #= 8 * L + 5 * S.

hour(Long, Short, Need, Hour, Next) :-
    Next is Hour + 1, present(Long, 8, Hour, Ls), present(Short, 4, Hour, Ss),
    append(Ls, Ss, All), sum(All, #>=, Need).
present(Starts, Length, Hour, Xs) :- numlist(1, Length, Ages), maplist(started(Starts, Hour), Ages, Xs).
started(Starts, Hour, Age, X) :- At is (Hour + 1 - Age) mod 24, nth0(At, Starts, X).
