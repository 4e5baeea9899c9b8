% Sudoku of 25 by 25 with 62% of holes.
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
    numlist(1, 25, Is),
    phrase_state((lines(Rs), lines(Cs), shuffle(Is, Symbols), matrix(25, 25, 0, 99, Dice)), Seed),
    maplist(row(Symbols, Cs), Rs, Dice, Rows),
    append(Rows, Vars), Vars ins 1..25,
    transpose(Rows, Columns), fives(Rows, Bands), maplist(boxes, Bands),
    maplist(all_distinct, Rows), maplist(all_distinct, Columns).

boxes(Band) :- transpose(Band, Columns), fives(Columns, Boxes), maplist(append, Boxes, Cells), maplist(all_distinct, Cells).
fives([], []).
fives([A,B,C,D,E|Xs], [[A,B,C,D,E]|Fs]) :- fives(Xs, Fs).

lines(Lines) -->
    { numlist(0, 24, Is), fives(Is, Bands) },
    shuffle(Bands, Mixed), foldl(shuffle, Mixed, Parts), { append(Parts, Lines) }.
row(Symbols, Cs, R, Dice, Row) :- maplist(cell(Symbols, R), Cs, Dice, Row).
cell(Symbols, R, C, Die, X) :- ( Die < 62 -> true ; K is (5 * (R mod 5) + R // 5 + C) mod 25, nth0(K, Symbols, X) ).
