% A dense linear program in exact arithmetic: N products compete for N resources.

:- use_module(library(clpq)).

answer(N, Profit) :-
    length(Amounts, N),
    maplist(not_negative, Amounts),
    numlist(1, N, Resources),
    maplist(capacity(Amounts), Resources),
    weighted(Amounts, 0, Total),
    maximize(Total),
    {Best = Total},
    Profit is floor(1000 * Best).

not_negative(Amount) :-
    {Amount >= 0}.

capacity(Amounts, Resource) :-
    weighted(Amounts, Resource, Used),
    Stock is 1000 + 10 * (Resource mod 7),
    {Used =< Stock}.

weighted(Amounts, Row, Sum) :-
    Seed is Row * Row * 7919 + 13,
    foldl(add_weighted, Amounts, Seed-0, _-Sum).

add_weighted(Amount, Seed0-Sum, Seed-(Sum + Weight * Amount)) :-
    Seed is (Seed0 * 1103515245 + 12345) mod 2147483648,
    Weight is 1 + (Seed >> 16) mod 20.
