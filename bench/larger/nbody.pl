% Floating point: N steps of four bodies under gravity. The answer is where the first one ends.

answer(N, Place) :-
    steps(N, [ body(40.0, v(0.0, 0.0), v(0.0, 0.0)), body(0.04, v(5.0, 0.0), v(0.0, 2.8)),
               body(0.01, v(0.0, 9.5), v(-2.0, 0.0)), body(0.002, v(-19.0, 0.0), v(0.0, -1.4)) ],
          [body(_, v(X, Y), _)|_]),
    Place is round(1000 * (X + Y)).

steps(0, Bodies, Bodies) :- !.
steps(N, Bodies0, Bodies) :-
    maplist(advance(Bodies0), Bodies0, Bodies1),
    M is N - 1,
    steps(M, Bodies1, Bodies).

advance(Bodies, body(Mass, v(X0, Y0), Speed), body(Mass, v(X, Y), v(U, V))) :-
    foldl(pull(X0, Y0), Bodies, Speed, v(U, V)),
    X is X0 + 0.01 * U,
    Y is Y0 + 0.01 * V.

pull(X, Y, body(Mass, v(X1, Y1), _), v(U0, V0), v(U, V)) :-
    DX is X1 - X,
    DY is Y1 - Y,
    Square is DX * DX + DY * DY,
    (   Square > 0
    ->  Force is 0.01 * Mass / (Square * sqrt(Square)),
        U is U0 + DX * Force,
        V is V0 + DY * Force
    ;   U = U0,
        V = V0
    ).
