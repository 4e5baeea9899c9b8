:- module(nqueensDIMACS, [nqueensFile/2, nqueens_sat/2, nqueens_files/2]).

/** <module> N queens as a SAT problem

    ?- nqueensFile(8, 'queens8.cnf').
    ?- nqueens_sat(100, Squares).
    ?- nqueens_files(8, 'DIMACS8').

Variable I is true if a queen stands on square I, counting row by row from 1 to N*N. Every row
and column has a queen, and no row, column or diagonal has two. Symmetry is not used.

Forbidding each pair of squares on a line would take about 5N^3/3 clauses: 45 million for
N = 300. The product encoding below takes 860,000, with auxiliary variables after N*N.
*/

% nqueensFile/2 needs no solver, and so also runs on a Prolog that has none.
:- if(exists_source(library(sat))).
:- use_module(library(sat), [sat_solve/2, sat_solve/3]).
:- endif.

%!  nqueensFile(+N, +File) is det.
%
%   Writes the N queens problem to File, in DIMACS format.
nqueensFile(N, File) :-
    queens_cnf(N, Variables, Clauses),
    write_file(File, write_cnf(N, Variables, Clauses)).

%!  nqueens_sat(+N, -Squares) is nondet.
%
%   Squares, ascending, is a solution found by the SAT solver. Backtracking gives each once.
nqueens_sat(N, Squares) :-
    queens_cnf(N, _, Clauses),
    Last is N * N,
    findall(Square, between(1, Last, Square), Board),
    sat_solve(Clauses, Board, Model),
    queens_in(Model, N, Squares).

%!  nqueens_files(+N, +Directory) is det.
%
%   Finds all solutions as one does with a solver that gives only one: solve, add a clause that
%   forbids the solution, and solve again. Round R has its input in `queensN-R.cnf` and its
%   result in `queensN-R.out`, in Directory. The last result is UNSAT.
nqueens_files(N, Directory) :-
    queens_cnf(N, Variables, Clauses),
    make_directory_path(Directory),
    format(string(Stem), "~w/queens~d", [Directory, N]),
    rounds(1, Stem, N, Variables, Clauses).

rounds(Round, Stem, N, Variables, Clauses) :-
    format(string(Input), "~w-~d.cnf", [Stem, Round]),
    format(string(Output), "~w-~d.out", [Stem, Round]),
    write_file(Input, write_cnf(N, Variables, Clauses)),
    (   sat_solve(Clauses, Model)
    ->  write_file(Output, write_model(Model)),
        queens_in(Model, N, Squares),
        maplist(negated, Squares, Blocking),
        append(Clauses, [Blocking], More),
        Next is Round + 1,
        rounds(Next, Stem, N, Variables, More)
    ;   write_file(Output, write_no_model)
    ).

queens_in(Model, N, Squares) :-
    Last is N * N,
    include(between(1, Last), Model, Squares).

negated(Literal, Negated) :-
    Negated is -Literal.

% The encoding. Last0 and Last are the highest variable in use before and after a rule.

queens_cnf(N, Variables, Clauses) :-
    must_be(nonneg, N),
    findall(Line, row_or_column(N, Line), Straight),
    findall(Line, diagonal(N, Line), Diagonals),
    append(Straight, Diagonals, Lines),
    Squares is N * N,
    phrase(each_at_most_one(Lines, Squares, Variables), Exclusions),
    % Read as a clause, a line says that it has a queen.
    append(Straight, Exclusions, Clauses).

row_or_column(N, Line) :-
    between(1, N, I),
    (   line(N, I, 1, 0, 1, Line)
    ;   line(N, 1, I, 1, 0, Line)
    ).

diagonal(N, Line) :-
    member(Side/Step, [1/1, N/(-1)]),
    (   between(1, N, Column), line(N, 1, Column, 1, Step, Line)
    ;   between(2, N, Row),    line(N, Row, Side, 1, Step, Line)
    ).

% The squares from Row and Column to the edge of the board.
line(N, Row, Column, RowStep, ColumnStep, Squares) :-
    (   Row =< N, Column >= 1, Column =< N
    ->  Square is (Row - 1) * N + Column,
        Squares = [Square|Rest],
        NextRow is Row + RowStep,
        NextColumn is Column + ColumnStep,
        line(N, NextRow, NextColumn, RowStep, ColumnStep, Rest)
    ;   Squares = []
    ).

each_at_most_one([], Last, Last) --> [].
each_at_most_one([Line|Lines], Last0, Last) -->
    at_most_one(Line, Last0, Last1),
    each_at_most_one(Lines, Last1, Last).

% Lay a long line out as a table, with a new variable for each of its rows and columns, which a
% true cell makes true. Two true cells would differ in their row or in their column.
at_most_one(Line, Last, Last) -->
    { length(Line, Length), Length =< 5 },
    !,
    no_pair(Line).
at_most_one(Line, Last0, Last) -->
    { length(Line, Length),
      Width is ceiling(sqrt(Length)),
      Height is (Length + Width - 1) // Width,
      new_variables(Height, Rows, Last0, Last1),
      new_variables(Width, Columns, Last1, Last2)
    },
    table_cells(Line, Rows, Columns, Columns),
    each_at_most_one([Rows, Columns], Last2, Last).

new_variables(Count, Variables, Last0, Last) :-
    First is Last0 + 1,
    Last is Last0 + Count,
    numlist(First, Last, Variables).

table_cells([], _, _, _) --> [].
table_cells([Cell|Cells], [Row|Rows], [Column|Later], Columns) -->
    { negated(Cell, Empty) },
    [[Empty, Row], [Empty, Column]],
    (   { Later == [] }
    ->  table_cells(Cells, Rows, Columns, Columns)
    ;   table_cells(Cells, [Row|Rows], Later, Columns)
    ).

no_pair([]) --> [].
no_pair([A|Others]) -->
    not_with(Others, A),
    no_pair(Others).

not_with([], _) --> [].
not_with([B|Others], A) -->
    { negated(A, NotA), negated(B, NotB) },
    [[NotA, NotB]],
    not_with(Others, A).

% The files, as MiniSat reads and writes them.

write_file(File, Writer) :-
    setup_call_cleanup(open(File, write, Out), call(Writer, Out), close(Out)).

write_cnf(N, Variables, Clauses, Out) :-
    length(Clauses, Count),
    format(Out, "c ~d queens~np cnf ~d ~d~n", [N, Variables, Count]),
    maplist(write_literals(Out), Clauses).

write_model(Model, Out) :-
    format(Out, "SAT~n", []),
    write_literals(Out, Model).

write_no_model(Out) :-
    format(Out, "UNSAT~n", []).

write_literals(Out, Literals) :-
    forall(member(Literal, Literals), format(Out, "~d ", [Literal])),
    format(Out, "0~n", []).
