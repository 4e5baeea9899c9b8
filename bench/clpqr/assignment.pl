% library(simplex): the cheapest way to give N workers one of N tasks each.

:- use_module(library(simplex)).

answer(N, Total) :-
    length(Costs, N),
    foldl(cost_row(N), Costs, 1, _),
    assignment(Costs, Matrix),
    foldl(foldl(add_product), Costs, Matrix, 0, Total).

cost_row(N, Row, Seed0, Seed) :-
    length(Row, N),
    foldl(cost, Row, Seed0, Seed).

cost(Cost, Seed0, Seed) :-
    Seed is (Seed0 * 1103515245 + 12345) mod 2147483648,
    Cost is 1 + (Seed >> 16) mod 100.

add_product(Cost, Chosen, Sum0, Sum) :-
    Sum is Sum0 + Cost * Chosen.
