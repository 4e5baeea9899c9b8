% An integer program: choose among N items, under three limits, for the greatest value.

:- use_module(library(clpq)).

answer(N, Value) :-
    length(Chosen, N),
    maplist(zero_or_one, Chosen),
    maplist(limit(Chosen, N), [1, 2, 3]),
    weighted(Chosen, 4, Total),
    bb_inf(Chosen, -Total, Least),
    Value is -Least.

zero_or_one(Choice) :-
    {Choice >= 0, Choice =< 1}.

limit(Chosen, N, Row) :-
    weighted(Chosen, Row, Used),
    {Used =< 12 * N}.

weighted(Chosen, Row, Sum) :-
    Seed is Row * Row * 7919 + 13,
    foldl(add_weighted, Chosen, Seed-0, _-Sum).

add_weighted(Choice, Seed0-Sum, Seed-(Sum + Weight * Choice)) :-
    Seed is (Seed0 * 1103515245 + 12345) mod 2147483648,
    Weight is 5 + (Seed >> 16) mod 50.
