% Quasigroup completion: a Latin square of order 30 with 55% of holes.
:- use_module(library(clpfd)).
:- use_module(library(lists)).
:- use_module(library(apply)).
:- use_module(library(pairs)).

answer(Seed, Result) :-
    (   model(Seed, Vars, Cost),
        once(labeling([ff,min(Cost)], Vars))
    ->  Result = sat
    ;   Result = unsat
    ).

model(Seed, Vars, 0) :-
    numlist(1, 30, Is),
    phrase_state((shuffle(Is, Rs), shuffle(Is, Cs), shuffle(Is, Symbols), matrix(30, 30, 0, 99, Dice)), Seed),
    maplist(row(Symbols, Cs), Rs, Dice, Rows),
    append(Rows, Vars), Vars ins 1..30,
    transpose(Rows, Columns),
    maplist(all_distinct, Rows), maplist(all_distinct, Columns).

row(Symbols, Cs, R, Dice, Row) :- maplist(cell(Symbols, R), Cs, Dice, Row).
cell(Symbols, R, C, Die, X) :- ( Die < 55 -> true ; K is (R + C) mod 30, nth0(K, Symbols, X) ).
