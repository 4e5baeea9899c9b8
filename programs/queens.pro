/* N queens in Turbo Prolog. The goal lists every solution, as the row of the queen in each
   column. Change the constant for another board, or delete the GOAL section and type goals at
   the prompt:

       queens(6, Rows)
       queens(8, [5,B,C,D,E,F,G,H])      with a queen fixed in row 5 of the first column
*/

CONSTANTS
    size = 8

DOMAINS
    rows = integer*

PREDICATES
    nondeterm queens(integer, rows)
    nondeterm place(rows, rows, rows)
    nondeterm take(integer, rows, rows)
    range(integer, integer, rows)
    off_diagonals(integer, integer, rows)

CLAUSES
    queens(N, Rows) if
        range(1, N, Free) and
        place(Free, [], Rows).

    /* Each queen takes a free row. Placed holds the earlier queens, nearest column first. */
    place([], _, []).
    place(Free, Placed, [Row|Rows]) if
        take(Row, Free, Others) and
        off_diagonals(Row, 1, Placed) and
        place(Others, [Row|Placed], Rows).

    take(Row, [Row|Rows], Rows).
    take(Row, [Other|Rows], [Other|Others]) if
        take(Row, Rows, Others).

    range(Low, High, []) if
        Low > High and !.
    range(Low, High, [Low|Rows]) if
        Next = Low + 1 and
        range(Next, High, Rows).

    off_diagonals(_, _, []).
    off_diagonals(Row, Distance, [Other|Placed]) if
        abs(Row - Other) <> Distance and
        Further = Distance + 1 and
        off_diagonals(Row, Further, Placed).

GOAL
    queens(size, Rows).
