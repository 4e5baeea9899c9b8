:- module(sat,
          [ sat_solve/2, sat_solve/3, sat_label/2,
            sat_new/1, sat_add/2, sat_check/3,
            formula_cnf/2, at_most_cnf/3, at_least_cnf/3, exactly_cnf/3,
            read_dimacs/2, write_dimacs/2
          ]).

/** <module> Propositional satisfiability

A problem is a list of clauses, and a clause is a list of literals. A literal is a variable, its
negation `-Literal`, `true` or `false`. Variables are positive integers, as in DIMACS, or Prolog
variables. The latter are auxiliary: the solver gives them whatever value helps, leaves them
unbound, and keeps them out of the model. So the clauses of different encodings can be appended
without any numbering.
*/

%!  sat_solve(+Clauses, -Model) is nondet.
%
%   Model satisfies Clauses. It has a literal for each numbered variable in them, in ascending
%   order of variable. Backtracking gives every model once.
sat_solve(Clauses, Model) :-
    solve(Clauses, all, Model).

%!  sat_solve(+Clauses, +Variables, -Model) is nondet.
%
%   Model has a literal for each of the numbered Variables, in their order, and can be extended
%   to satisfy Clauses. Backtracking gives every such Model once.
sat_solve(Clauses, Variables, Model) :-
    solve(Clauses, only(Variables), Model).

% A solver can be large, so its memory does not wait for the next collection of atoms.
solve(Clauses, Shown, Model) :-
    sat_new(Solver),
    sat_add(Solver, Clauses),
    call_cleanup(models(Solver, Shown, Model), '$sat_clear'(Solver)).

models(Solver, Shown, Model) :-
    repeat,
    (   '$sat_solve'(Solver, [], Shown, Found)
    ->  (   Model = Found
        ;   maplist(negation, Found, Different),
            sat_add(Solver, [Different]),
            fail
        )
    ;   !,
        fail
    ).

%!  sat_label(+Clauses, +Term) is nondet.
%
%   Binds the Prolog variables of Term to `true` or `false`, so that Clauses can be satisfied.
%   Backtracking gives every way once.
sat_label(Clauses, Term) :-
    term_variables(Term, Variables),
    copy_term_nat(Variables-Clauses, Numbers-Numbered),
    '$sat_highest'(Clauses, Highest),
    foldl(next_number, Numbers, Highest, _),
    sat_solve(Numbered, Numbers, Model),
    maplist(truth, Model, Variables).

next_number(Number, Previous, Number) :-
    Number is Previous + 1.

truth(Literal, Value) :-
    (   Literal > 0
    ->  Value = true
    ;   Value = false
    ).

%!  sat_new(-Solver) is det.
%
%   Solver has no clauses yet. It is reclaimed when nothing refers to it.
sat_new(Solver) :-
    '$sat_new'(Solver).

%!  sat_add(+Solver, +Clauses) is det.
%
%   Adds Clauses for good: backtracking does not remove them. Auxiliary variables are shared only
%   within one call.
sat_add(Solver, Clauses) :-
    '$sat_add'(Solver, Clauses).

%!  sat_check(+Solver, +Assumptions, -Model) is semidet.
%
%   Model satisfies the clauses of Solver and the numbered literals in Assumptions. The
%   assumptions are then forgotten, and what the solver has learnt is kept.
sat_check(Solver, Assumptions, Model) :-
    '$sat_solve'(Solver, Assumptions, all, Model).

%!  formula_cnf(+Formula, -Clauses) is det.
%
%   Clauses have the same models as Formula, and a size linear in it (Tseitin's transformation).
%   A formula is a literal, `-F`, `F /\ G`, `F \/ G`, `F xor G`, `(F -> G)`, `F =:= G`,
%   `and(List)` or `or(List)`.
%
%   @error type_error(formula, Part) for anything else.
formula_cnf(Formula, Clauses) :-
    must_be(acyclic, Formula),
    holds(Formula, Found, []),
    Clauses = Found.

% The outermost connective, as literal(L), all(Formulas), any(Formulas) or same(F, G).
shape(F, literal(F)) :- var(F), !.
shape(F, literal(F)) :- integer(F), F =\= 0, !.
shape(true, literal(true)) :- !.
shape(false, literal(false)) :- !.
shape(-F, Shape) :- !, shape(F, Positive), opposite(Positive, Shape).
shape(F /\ G, all([F, G])) :- !.
shape(F \/ G, any([F, G])) :- !.
shape((F -> G), any([-F, G])) :- !.
shape(F =:= G, same(F, G)) :- !.
shape(xor(F, G), same(-F, G)) :- !.
shape(and(Fs), Shape) :- !, list_shape(Fs, all(Fs), Shape).
shape(or(Fs), Shape) :- !, list_shape(Fs, any(Fs), Shape).
shape(F, _) :- type_error(formula, F).

list_shape(Fs, Many, Shape) :-
    must_be(list, Fs),
    (   Fs = [Only]
    ->  shape(Only, Shape)
    ;   Shape = Many
    ).

opposite(literal(L), literal(Not)) :- negation(L, Not).
opposite(all(Fs), any(Nots)) :- maplist(negation, Fs, Nots).
opposite(any(Fs), all(Nots)) :- maplist(negation, Fs, Nots).
opposite(same(F, G), same(Not, G)) :- negation(F, Not).

negation(F, Not) :-
    (   integer(F)
    ->  Not is -F
    ;   nonvar(F),
        F = -Inner
    ->  Not = Inner
    ;   Not = -F
    ).

% What is clausal already needs no auxiliary variables.
holds(F) -->
    { shape(F, Shape) },
    shape_holds(Shape).

shape_holds(literal(L)) --> [[L]].
shape_holds(all(Fs)) --> foldl(holds, Fs).
shape_holds(any(Fs)) --> [Clause], disjuncts(Fs, Clause, []).
shape_holds(same(F, G)) --> same(F, G, true).

disjuncts([], Literals, Literals) --> [].
disjuncts([F|Fs], Literals0, Literals) -->
    { shape(F, Shape) },
    (   { Shape = any(Inner) }
    ->  disjuncts(Inner, Literals0, Literals1)
    ;   shape_name(Shape, Name),
        { Literals0 = [Name|Literals1] }
    ),
    disjuncts(Fs, Literals1, Literals).

% Name is a literal that is true just when the formula is.
named(F, Name) -->
    { shape(F, Shape) },
    shape_name(Shape, Name).

shape_name(literal(L), L) --> [].
shape_name(any(Fs), Name) -->
    disjuncts(Fs, Literals, []),
    [[-Name|Literals]],
    foldl(implies(Name), Literals).
shape_name(all(Fs), -Name) -->
    { opposite(all(Fs), Any) },
    shape_name(Any, Name).
shape_name(same(F, G), Name) -->
    same(F, G, Name).

same(F, G, Name) -->
    named(F, A),
    named(G, B),
    { negation(A, NotA), negation(B, NotB) },
    (   { Name == true }
    ->  [[NotA, B], [A, NotB]]
    ;   [[-Name, NotA, B], [-Name, A, NotB], [Name, A, B], [Name, NotA, NotB]]
    ).

implies(Consequence, Literal) -->
    { negation(Literal, Not) },
    [[Not, Consequence]].

%!  at_most_cnf(+K, +Literals, -Clauses) is det.
%
%   Clauses say that at most K of the N Literals are true. There are about 2N of them if K is 1,
%   and otherwise 2N times the smaller of K and N-K.
at_most_cnf(K, Literals, Clauses) :-
    cardinality(at_most, K, Literals, Clauses).

%!  at_least_cnf(+K, +Literals, -Clauses) is det.
%
%   Clauses say that at least K of the Literals are true.
at_least_cnf(K, Literals, Clauses) :-
    cardinality(at_least, K, Literals, Clauses).

%!  exactly_cnf(+K, +Literals, -Clauses) is det.
%
%   Clauses say that exactly K of the Literals are true.
exactly_cnf(K, Literals, Clauses) :-
    cardinality(exactly, K, Literals, Clauses).

cardinality(Bound, K, Literals, Clauses) :-
    must_be(integer, K),
    must_be(list, Literals),
    length(Literals, N),
    bounded(Bound, K, N, Literals, Found, []),
    Clauses = Found.

% A bound above half the literals is cheaper as the opposite bound on their negations.
bounded(exactly, K, N, Literals) -->
    bounded(at_least, K, N, Literals),
    bounded(at_most, K, N, Literals).
bounded(at_most, K, N, Literals) -->
    (   { K >= N } -> []
    ;   { K < 0 } -> [[]]
    ;   { K =:= 0 } -> foldl(is_false, Literals)
    ;   { K =:= 1 } -> at_most_one(Literals)
    ;   { 2 * K > N } -> of_negations(at_least, K, N, Literals)
    ;   { TooMany is K + 1 },
        counter(up, TooMany, Literals, Reached),
        is_false(Reached)
    ).
bounded(at_least, K, N, Literals) -->
    (   { K =< 0 } -> []
    ;   { K =:= 1 } -> [Literals]
    ;   { 2 * K > N } -> of_negations(at_most, K, N, Literals)
    ;   counter(down, K, Literals, Reached),
        [[Reached]]
    ).

of_negations(Bound, K, N, Literals) -->
    { Others is N - K, maplist(negation, Literals, Negations) },
    bounded(Bound, Others, N, Negations).

is_false(Literal) -->
    { negation(Literal, Not) },
    [[Not]].

% Chen's product encoding. The literals fill a table, and a true one makes the variables of its
% row and its column true. Two true ones would differ in row or column.
at_most_one(Literals) -->
    { length(Literals, N) },
    (   { N =< 5 }
    ->  no_pair(Literals)
    ;   { Width is ceiling(sqrt(N)),
          Height is (N + Width - 1) // Width,
          length(Rows, Height),
          length(Columns, Width)
        },
        table_cells(Literals, Rows, Columns, Columns),
        at_most_one(Rows),
        at_most_one(Columns)
    ).

no_pair([]) --> [].
no_pair([Literal|Others]) -->
    { negation(Literal, Not) },
    foldl(implies(Not), Others),
    no_pair(Others).

table_cells([], _, _, _) --> [].
table_cells([Literal|Literals], [Row|Rows], [Column|Later], Columns) -->
    implies(Row, Literal),
    implies(Column, Literal),
    (   { Later == [] }
    ->  table_cells(Literals, Rows, Columns, Columns)
    ;   table_cells(Literals, [Row|Rows], Later, Columns)
    ).

% Sinz's sequential counter. After each literal, the Jth of Size bits stands for "J are true so
% far". Going up, the literals force bits to be true. Going down, a true bit needs the literals.
counter(Direction, Size, Literals, Reached) -->
    { length(Zero, Size), maplist(=(false), Zero) },
    count(Literals, Direction, Zero, Bits),
    { last(Bits, Reached) }.

count([], _, Bits, Bits) --> [].
count([Literal|Literals], Direction, Before, Bits) -->
    next_bits(Before, true, Direction, Literal, After),
    count(Literals, Direction, After, Bits).

next_bits([], _, _, _, []) --> [].
next_bits([Was|Higher], Lower, Direction, Literal, [Bit|Bits]) -->
    next_bit(Direction, Was, Lower, Literal, Bit),
    next_bits(Higher, Was, Direction, Literal, Bits).

% Bit is Was \/ (Lower /\ Literal).
next_bit(_, Was, Lower, _, false) -->
    { Was == false, Lower == false },
    !.
next_bit(up, Was, Lower, Literal, Bit) -->
    !,
    { negation(Literal, Not) },
    [[-Was, Bit], [-Lower, Not, Bit]].
next_bit(down, Was, Lower, Literal, Bit) -->
    [[-Bit, Was, Lower], [-Bit, Was, Literal]].

%!  read_dimacs(+File, -Clauses) is det.
%
%   Clauses are those of a DIMACS CNF file.
%
%   @error syntax_error(Cause), with the file and line.
read_dimacs(File, Clauses) :-
    setup_call_cleanup(open(File, read, In), read_string(In, _, Text), close(In)),
    '$dimacs_clauses'(Text, Outcome),
    (   Outcome = fault(Line, Cause)
    ->  throw(error(syntax_error(Cause), file(File, Line, 0, 0)))
    ;   Clauses = Outcome
    ).

%!  write_dimacs(+File, +Clauses) is det.
%
%   Writes a DIMACS CNF file. Auxiliary variables take the numbers after the highest in Clauses.
write_dimacs(File, Clauses) :-
    '$dimacs_text'(Clauses, Text),
    setup_call_cleanup(open(File, write, Out), write(Out, Text), close(Out)).
