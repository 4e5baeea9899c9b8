:- module(sudoku_sat, [sudoku_sat/1]).

/** <module> Sudoku through relations and a SAT solver

    ?- Rows = [[1,_,_,_], [_,_,2,_], [_,3,_,_], [_,_,_,4]], sudoku_sat(Rows).

The board is a relation of [Row, Column, Digit] triples, all counted from 0, with a propositional
letter for each. The rules are constraints on that relation. They become one formula, the formula
becomes clauses, and a model of the clauses says which triples hold.

What could make 9 by 9 slow is the conversion: multiplying a formula out makes exponentially many
clauses. formula_cnf/2 names subformulas instead, and the result is linear in size.
*/

:- use_module(library(sat)).
:- use_module(lib/grid).
:- use_module(lib/relation).

%!  sudoku_sat(+Rows) is nondet.
%
%   Fills the empty cells of a 4 by 4 or 9 by 9 grid. Backtracking gives each solution once.
sudoku_sat(Rows) :-
    box_side(Rows, BoxSide),
    Side is BoxSide * BoxSide,
    numlist(1, Side, Digits),
    check_grid(Digits, Rows),
    rel_universe([Side, Side, Side], Board),
    findall(Rule, rule(BoxSide, Rows, Board, Rule), Rules),
    formula_cnf(and(Rules), Clauses),
    sat_solve(Clauses, Model),
    rel_instance(Board, Model, Triples),
    maplist(fill_cell(Rows), Triples).

box_side(Rows, BoxSide) :-
    must_be(list, Rows),
    length(Rows, Side),
    (   memberchk(Side-BoxSide, [4-2, 9-3])
    ->  true
    ;   domain_error(four_or_nine_rows, Rows)
    ).

% The clues are on the board.
rule(_, Rows, Board, Formula) :-
    findall(Triple, clue(Rows, Triple), Triples),
    rel_tuples(Triples, Clues),
    rel_subset(Clues, Board, Formula).
% Every square has a digit.
rule(_, _, Board, Formula) :-
    rel_project([0, 1], Board, Filled),
    rel_full(Filled, Formula).
% No square has two.
rule(_, _, Board, Formula) :-
    rel_fun_dep([0, 1], [2], Board, Formula).
rule(BoxSide, _, Board, Formula) :-
    member(Kind, [row, column, box]),
    Last is BoxSide * BoxSide - 1,
    between(0, Last, Index),
    rel_select(in_unit(Kind, BoxSide, Index), Board, Unit),
    unit_rule(Unit, Formula).

% Every digit is in every row, column and box.
unit_rule(Unit, Formula) :-
    rel_project([2], Unit, Digits),
    rel_full(Digits, Formula).
% It is there only once. This follows by counting, which is just what SAT solvers are bad at.
unit_rule(Unit, Formula) :-
    rel_fun_dep([2], [0, 1], Unit, Formula).

in_unit(row, _, Row, [Row, _, _]).
in_unit(column, _, Column, [_, Column, _]).
in_unit(box, BoxSide, Box, [Row, Column, _]) :-
    Box =:= Row // BoxSide * BoxSide + Column // BoxSide.

clue(Rows, [Row, Column, Digit]) :-
    cell(Rows, Row, Column, Cell),
    nonvar(Cell),
    Digit is Cell - 1.

fill_cell(Rows, [Row, Column, Digit]) :-
    cell(Rows, Row, Column, Cell),
    Cell is Digit + 1.

cell(Rows, Row, Column, Cell) :-
    nth0(Row, Rows, Cells),
    nth0(Column, Cells, Cell).
