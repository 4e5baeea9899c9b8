:- module(sudoku_rules, [fill_grid/2]).

/** <module> The rules of sudoku as constraints
*/

:- use_module(library(clpfd)).

%!  fill_grid(+BoxSide, +Rows) is nondet.
%
%   Every row, column and box of Rows holds each number from 1 to BoxSide squared once.
%   all_distinct/1 alone solves most published puzzles. Where it does not, the search tries the
%   cell with the fewest candidates first.
fill_grid(BoxSide, Rows) :-
    Side is BoxSide * BoxSide,
    append(Rows, Cells),
    Cells ins 1..Side,
    transpose(Rows, Columns),
    boxes(BoxSide, Rows, Boxes),
    maplist(all_distinct, Rows),
    maplist(all_distinct, Columns),
    maplist(all_distinct, Boxes),
    labeling([ff], Cells).

% Cut the rows into segments. Those of one stack, taken BoxSide at a time, are its boxes.
boxes(BoxSide, Rows, Boxes) :-
    maplist(groups(BoxSide), Rows, Segments),
    transpose(Segments, Stacks),
    append(Stacks, Downwards),
    groups(BoxSide, Downwards, Groups),
    maplist(append, Groups, Boxes).

groups(_, [], []) :-
    !.
groups(Size, List, [Group|Groups]) :-
    length(Group, Size),
    append(Group, Rest, List),
    groups(Size, Rest, Groups).
