% Strip packing: 14 rectangles in a strip of width 20. Least height.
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
    matrix(14, 2, 2, 10, Sizes, Seed, _),
    maplist(place(Cost), Sizes, Rectangles, Corners), disjoint2(Rectangles),
    Cost in 0..140, append([[Cost]|Corners], Vars).

place(Height, [W,H], r(X,W,Y,H), [X,Y]) :- X #>= 0, X + W #=< 20, Y #>= 0, Y + H #=< Height.
