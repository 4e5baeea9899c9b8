% All placements of N queens by a domain solver, written as most programs are: no modes, no options.

:- use_module(library(chr)).

:- chr_constraint domain/2, safe/3.

domain(_, []) <=> fail.
domain(X, [Value]) <=> X = Value.
domain(X, Values) <=> nonvar(X) | memberchk(X, Values).

safe(X, Y, Distance) <=> nonvar(X), nonvar(Y) | \+ attacks(X, Distance, Y).
safe(X, Y, Distance), domain(Y, Values) <=> nonvar(X) |
    exclude(attacks(X, Distance), Values, Left), domain(Y, Left).

attacks(X, Distance, Y) :-
    ( X =:= Y ; abs(X - Y) =:= Distance ),
    !.

answer(N, Count) :-
    numlist(1, N, Rows),
    length(Queens, N),
    aggregate_all(count, ( constrain(Queens, Rows), maplist(place(Rows), Queens) ), Count).

constrain([], _).
constrain([Queen|Queens], Rows) :-
    domain(Queen, Rows),
    foldl(apart(Queen), Queens, 1, _),
    constrain(Queens, Rows).

apart(Queen, Other, Distance, Next) :-
    safe(Queen, Other, Distance),
    safe(Other, Queen, Distance),
    Next is Distance + 1.

place(Rows, Queen) :-
    member(Queen, Rows).
