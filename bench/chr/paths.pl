% The shortest paths between all of N towns: a propagation rule on ground constraints.

:- use_module(library(chr)).
:- chr_option(debug, off).
:- chr_option(optimize, full).

:- chr_constraint road(+int, +int, +int), path(+int, +int, +int).

path(A, B, Short) \ path(A, B, Long) <=> Short =< Long | true.
road(A, B, Length) ==> path(A, B, Length).
road(A, B, First), path(B, C, Rest) ==> Length is First + Rest, path(A, C, Length).

answer(N, Total) :-
    numlist(1, N, Towns),
    maplist(roads_from(N), Towns),
    aggregate_all(sum(Length), find_chr_constraint(path(_, _, Length)), Total).

roads_from(N, Town) :-
    maplist(road_from(N, Town), [1, 3, 7]).

road_from(N, Town, Step) :-
    Other is Town * Step mod N + 1,
    Length is (Town * 13 + Step) mod 10 + 1,
    road(Town, Other, Length).
