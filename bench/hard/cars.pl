% Car sequencing: 40 cars of 8 models, with 5 options that the line can fit only so often.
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

model(Seed, Vars, 0) :-
    phrase_state((matrix(5, 8, 0, 99, Dice), rands(40, 1, 8, Orders)), Seed),
    length(Vars, 40), numlist(1, 8, Models), maplist(demand(Orders), Models, Pairs),
    global_cardinality(Vars, Pairs),
    maplist(option(Vars), Dice, [1/2, 2/3, 1/3, 2/5, 1/5]).

demand(Orders, Model, Model-Count) :- include(==(Model), Orders, Own), length(Own, Count).
option(Vars, Dice, Most/Window) :-
    maplist(has(Most/Window), Dice, Flags), maplist(flag(Flags), Vars, Bs), windows(Bs, Window, Most).
has(Most/Window, Die, Flag) :- ( Die * Window < 75 * Most -> Flag = 1 ; Flag = 0 ).
flag(Flags, X, B) :- element(X, Flags, B).
windows(Bs, Size, Most) :-
    ( length(Window, Size), append(Window, _, Bs) -> sum(Window, #=<, Most), Bs = [_|Rest], windows(Rest, Size, Most) ; true ).
