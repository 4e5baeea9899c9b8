% N queens, some of which may be placed already. The C and Java examples load this file.

:- use_module(library(clpfd)).

%!  queens(+Size, +Fixed, -Columns) is nondet.
%
%   Columns holds the column of each row's queen, counted from 1. Fixed is a list of
%   Row-Column squares that must hold one.
queens(Size, Fixed, Columns) :-
    length(Columns, Size),
    Columns ins 1..Size,
    maplist(placed(Columns), Fixed),
    safe(Columns),
    labeling([ff], Columns).

placed(Columns, Row-Column) :-
    nth1(Row, Columns, Column).

safe([]).
safe([Queen|Below]) :-
    foldl(apart(Queen), Below, 1, _),
    safe(Below).

apart(Queen, Other, Distance, Next) :-
    Queen #\= Other,
    abs(Queen - Other) #\= Distance,
    Next is Distance + 1.
