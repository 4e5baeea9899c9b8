:- module(nqueens, [nqueens/2]).

/** <module> N queens by backtracking

Squares are numbered from 1 to N*N, row by row.

    ?- nqueens(4, Squares).
    Squares = [2, 8, 9, 15] ;
    Squares = [3, 5, 12, 14].

A solution has one queen in each row, so going through the rows in order gives the squares in
ascending order. Each queen takes a column that is still free, and is tested against the earlier
queens at once, so that a bad start is dropped before the rest of the board is tried.
*/

%!  nqueens(+N, ?Squares) is nondet.
%
%   Squares, ascending, hold N queens that do not attack each other on an N by N board.
nqueens(N, Squares) :-
    must_be(nonneg, N),
    must_be(list_or_partial_list, Squares),
    findall(Column, between(1, N, Column), Columns),
    place(Columns, [], 0, N, Squares).

% Placed holds the columns of the earlier queens, nearest row first, and Offset is the number
% of squares in their rows.
place([], _, _, _, []).
place([First|Others], Placed, Offset, N, [Square|Squares]) :-
    select(Column, [First|Others], Free),
    Square is Offset + Column,
    off_diagonals(Placed, Column, 1),
    Next is Offset + N,
    place(Free, [Column|Placed], Next, N, Squares).

off_diagonals([], _, _).
off_diagonals([Other|Placed], Column, Distance) :-
    abs(Column - Other) =\= Distance,
    Further is Distance + 1,
    off_diagonals(Placed, Column, Further).
