% Posts and solves a small and a ten times larger problem of each kind: main(queens, 500).

:- use_module(library(clpfd)).

main(Kind, N) :-
    length(Vars, N),
    solve(Kind, N, Vars),
    statistics(cputime, Seconds),
    format("~w ~d: ~3f s~n", [Kind, N, Seconds]),
    fd_statistics.

solve(queens, N, Queens) :-
    Queens ins 1..N,
    safe(Queens),
    labeling([ff, random_value(1)], Queens).
solve(chain, N, Vars) :-
    ascending(Vars),
    Vars = [1|_],
    last(Vars, N),
    label(Vars).

safe([]).
safe([Queen|Others]) :-
    foldl(apart(Queen), Others, 1, _),
    safe(Others).

apart(Queen, Other, Distance, Next) :-
    Queen #\= Other,
    Queen #\= Other + Distance,
    Queen #\= Other - Distance,
    Next is Distance + 1.

ascending([_]).
ascending([A, B|Rest]) :-
    A #< B,
    ascending([B|Rest]).
