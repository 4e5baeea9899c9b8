% "Domains" shows what each queen rules out.

:- use_module(library(clpfd)).

%!  queens(+N, -Queens) is nondet.
%
%   Queens has the column of each row's queen.
queens(N, Queens) :-
    length(Queens, N),
    Queens ins 1..N,
    safe(Queens),
    labeling([ff], Queens).

safe([]).
safe([Queen|Later]) :-
    apart(Later, Queen, 1),
    safe(Later).

apart([], _, _).
apart([Other|Later], Queen, Distance) :-
    Queen #\= Other,
    abs(Queen - Other) #\= Distance,
    Further is Distance + 1,
    apart(Later, Queen, Further).
