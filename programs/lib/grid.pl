:- module(grid, [check_grid/2, numbered_problem/3, write_grid/2]).

/** <module> Sudoku grids of any size

A grid is a list of rows, and a row is a list of cells. An empty cell is a variable.
*/

:- meta_predicate numbered_problem(2, +, -).

%!  check_grid(+Symbols, ?Rows) is det.
%
%   Rows is a square grid whose side is the number of Symbols, and each cell is empty or one of
%   them. Parts of Rows that are unbound become empty cells.
%
%   @error domain_error that names the grid, row or cell at fault.
check_grid(Symbols, Rows) :-
    length(Symbols, Side),
    check_length(grid, rows, Side, Rows),
    maplist(check_row(Symbols, Side), Rows).

check_row(Symbols, Side, Row) :-
    check_length(row, cells, Side, Row),
    maplist(check_cell(Symbols), Row).

check_length(Whole, Parts, Length, List) :-
    length(Blank, Length),
    (   List = Blank
    ->  true
    ;   format(atom(Help), "a ~w is a list of ~d ~w", [Whole, Length, Parts]),
        throw(error(domain_error(Whole, List), context(_, Help)))
    ).

check_cell(Symbols, Cell) :-
    (   var(Cell)
    ->  true
    ;   memberchk(Cell, Symbols)
    ->  true
    ;   format(atom(Help), "a cell is _ or one of ~w", [Symbols]),
        throw(error(domain_error(cell, Cell), context(_, Help)))
    ).

%!  numbered_problem(:Problems, +Number, -Rows) is det.
%
%   Rows is the first grid that call(Problems, Number, Rows) gives.
%
%   @error existence_error if there is none.
numbered_problem(Problems, Number, Rows) :-
    must_be(nonvar, Number),
    (   call(Problems, Number, Found)
    ->  Rows = Found
    ;   findall(Known, call(Problems, Known, _), Numbers),
        format(atom(Help), "the problems are ~w", [Numbers]),
        throw(error(existence_error(problem, Number), context(_, Help)))
    ).

%!  write_grid(+Stream, +Rows) is det.
%
%   Writes a row to a line, with `_` for an empty cell.
write_grid(Out, Rows) :-
    forall(member(Row, Rows),
           ( maplist(shown_cell, Row, Shown),
             format(Out, "~w~n", [Shown]) )).

shown_cell(Cell, Shown) :-
    (   var(Cell)
    ->  Shown = '_'
    ;   Shown = Cell
    ).
