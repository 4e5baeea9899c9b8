% A linear program in floating point: the parabola with the least total distance from N points.

:- use_module(library(clpr)).

answer(N, Distance) :-
    numlist(1, N, Xs),
    foldl(deviation(parabola(_, _, _)), Xs, 0, Total),
    inf(Total, Least),
    Distance is round(100 * Least).

deviation(parabola(A, B, C), Step, Sum, Sum + Error) :-
    X is Step / 10.0,
    Y is X * X - 3 * X + (Step * Step * 7919) mod 101 / 10.0,
    {Fitted = A * X * X + B * X + C, Error >= Fitted - Y, Error >= Y - Fitted}.
