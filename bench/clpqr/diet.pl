% library(simplex): the cheapest mix of 2N foods that supplies N nutrients, three of the foods in
% whole portions.

:- use_module(library(simplex)).

answer(N, Cost) :-
    gen_state(Empty),
    numlist(1, N, Nutrients),
    foldl(need(N), Nutrients, Empty, Needs),
    foldl(whole, [1, 2, 3], Needs, Program),
    weighted(N, 0, Prices),
    minimize(Prices, Program, Solved),
    objective(Solved, Least),
    Cost is floor(1000 * Least).

need(N, Nutrient, State0, State) :-
    weighted(N, Nutrient, Supplied),
    Needed is 500 + 10 * (Nutrient mod 7),
    constraint(Supplied >= Needed, State0, State).

whole(Food, State0, State) :-
    constraint(integral(food(Food)), State0, State).

weighted(N, Row, Sum) :-
    Count is 2 * N,
    numlist(1, Count, Foods),
    Seed is Row * Row * 7919 + 13,
    foldl(summand, Foods, Sum, Seed, _).

summand(Food, Weight * food(Food), Seed0, Seed) :-
    Seed is (Seed0 * 1103515245 + 12345) mod 2147483648,
    Weight is 5 + (Seed >> 16) mod 20.
