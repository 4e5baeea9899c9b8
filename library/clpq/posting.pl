:- module(clpqr_posting, [post/2, negation/3, linear_form/4]).

/** <module> From constraints as they are written to the tableau

A linear constraint goes into the tableau. Any other waits, and is read again whenever one of its
variables is bound.
*/

:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/polynomials)).
:- use_module(library(clpq/rows)).
:- use_module(library(clpq/tableau)).
:- use_module(library(clpq/variables)).

%!  post(+Constraints, +Field) is nondet.
%
%   Adds Constraints to the store of Field.
post(Constraints, Field) :-
    (   var(Constraints)
    ->  instantiation_error(Constraints)
    ;   Constraints = (First, Second)
    ->  post(First, Field),
        post(Second, Field)
    ;   Constraints = (First ; Second)
    ->  (   post(First, Field)
        ;   post(Second, Field)
        )
    ;   comparison(Constraints, Relation, Left, Right)
    ->  compare_sides(Relation, Left, Right, Field)
    ;   not_a_constraint(Field, Constraints)
    ).

comparison(A = B, =, A, B).
comparison(A =:= B, =, A, B).
comparison(A =\= B, =\=, A, B).
comparison(A < B, <, A, B).
comparison(A > B, >, A, B).
comparison(A =< B, =<, A, B).
comparison(<=(A, B), =<, A, B).
comparison(A >= B, >=, A, B).

not_a_constraint(Field, Term) :-
    atom_concat(Field, '_constraint', Type),
    type_error(Type, Term).

%!  negation(+Constraints, +Field, -Negation) is det.
%
%   Negation holds exactly where Constraints do not.
negation(Constraints, Field, Negation) :-
    (   var(Constraints)
    ->  instantiation_error(Constraints)
    ;   dual(Constraints, First, Second, NotFirst, NotSecond, Negation)
    ->  negation(First, Field, NotFirst),
        negation(Second, Field, NotSecond)
    ;   comparison(Constraints, Relation, Left, Right)
    ->  contrary(Relation, Left, Right, Negation)
    ;   not_a_constraint(Field, Constraints)
    ).

dual((A, B), A, B, NotA, NotB, (NotA ; NotB)).
dual((A ; B), A, B, NotA, NotB, (NotA, NotB)).

contrary(=, A, B, A =\= B).
contrary(=\=, A, B, A = B).
contrary(<, A, B, A >= B).
contrary(>, A, B, A =< B).
contrary(=<, A, B, A > B).
contrary(>=, A, B, A < B).

compare_sides(Written, Left, Right, Field) :-
    oriented(Written, Relation, Sign),
    (   linear_difference(Relation, Sign, Left, Right, Field, Constant, Pairs)
    ->  post_linear(Pairs, Constant, Relation, Field)
    ;   ( Sign > 0 -> Difference = Left - Right ; Difference = Right - Left ),
        polynomial(Difference, Field, Polynomial),
        (   linear_polynomial(Field, Polynomial, Constant, Pairs)
        ->  post_linear(Pairs, Constant, Relation, Field)
        ;   Relation == (=),
            inverse(Field, Polynomial, Inner, Values)
        ->  polynomial_term(Field, Inner, Expression),
            member(Value, Values),
            compare_sides(=, Expression, Value, Field)
        ;   (   var(Left)
            ->  term_variables(Right - Left, Vars)
            ;   term_variables(Left - Right, Vars)
            ),
            delay(Field, Vars, compare_sides(Written, Left, Right, Field),
                  constraint(Relation, Difference))
        )
    ).

% The comparison holds if Sign*(Left - Right) stands in the second relation to zero.
oriented(=, =, 1).
oriented(=\=, =\=, 1).
oriented(<, <, 1).
oriented(=<, =<, 1).
oriented(>, <, -1).
oriented(>=, =<, -1).

% Nodes are made in the order of Pairs, and an equation is solved for the youngest. So a variable
% that stands alone on the left goes last, and X = Y + 1 is still an equation for X in the answer.
linear_difference(Relation, Sign, Left, Right, Field, Constant, Pairs) :-
    units(Field, One, MinusOne),
    (   Relation == (=),
        var(Left),
        nonvar(Right)
    ->  linear(Right, MinusOne, Field, Subtracted, Pairs, [Left-One]),
        Constant is -Subtracted
    ;   Sign > 0
    ->  linear(Left, One, Field, Added, Pairs, RightPairs),
        linear_compound(-Right, One, Field, Negated, RightPairs, []),
        sum(Added, Negated, Constant)
    ;   linear_compound(-Left, One, Field, Negated, Pairs, RightPairs),
        linear(Right, One, Field, Added, RightPairs, []),
        sum(Added, Negated, Constant)
    ).

units(clpq, 1, -1).
units(clpr, 1.0, -1.0).

%!  linear_form(+Expression, +Field, -Form, -Pairs) is semidet.
%
%   Form is linear(Constant) if Expression is Constant plus Factor*Var for each Var-Factor of Pairs,
%   and `nonlinear` if there is no such sum. Fails if Expression divides by zero.
linear_form(Expression, Field, Form, Pairs) :-
    units(Field, One, _),
    (   linear(Expression, One, Field, Constant, Pairs, [])
    ->  Form = linear(Constant)
    ;   polynomial(Expression, Field, Polynomial),
        (   linear_polynomial(Field, Polynomial, Constant, Pairs)
        ->  Form = linear(Constant)
        ;   Form = nonlinear
        )
    ).

% The quick way to read the usual expression; it fails on any other, for polynomial/3 to read.
% Constant is the expression's own, while the pairs are multiplied by Scale.
linear(Expression, Scale, Field, Constant, Pairs, Tail) :-
    (   var(Expression)
    ->  Pairs = [Expression-Scale|Tail],
        ( Field == clpq -> Constant = 0 ; Constant = 0.0 )
    ;   number(Expression)
    ->  Pairs = Tail,
        field_number(Field, Expression, Constant)
    ;   linear_compound(Expression, Scale, Field, Constant, Pairs, Tail)
    ).

linear_compound(A + B, Scale, Field, Constant, Pairs, Tail) :-
    linear(A, Scale, Field, First, Pairs, Middle),
    linear(B, Scale, Field, Second, Middle, Tail),
    sum(First, Second, Constant).
linear_compound(A - B, Scale, Field, Constant, Pairs, Tail) :-
    linear(A, Scale, Field, First, Pairs, Middle),
    linear_compound(-B, Scale, Field, Second, Middle, Tail),
    sum(First, Second, Constant).
linear_compound(-A, Scale, Field, Constant, Pairs, Tail) :-
    Opposite is -Scale,
    linear(A, Opposite, Field, Negated, Pairs, Tail),
    Constant is -Negated.
linear_compound(A * B, Scale, Field, Constant, Pairs, Tail) :-
    linear(A, Scale, Field, First, FirstPairs, []),
    linear(B, Scale, Field, Second, SecondPairs, []),
    (   FirstPairs == []
    ->  multiplied(SecondPairs, First, Pairs, Tail)
    ;   SecondPairs == [],
        multiplied(FirstPairs, Second, Pairs, Tail)
    ),
    Constant is First * Second.
linear_compound(A / B, Scale, Field, Constant, Pairs, Tail) :-
    linear(B, Scale, Field, Divisor, None, []),
    None == [],
    Divisor =\= 0,
    reciprocal(Divisor, Factor),
    linear(A, Scale, Field, Dividend, Undivided, []),
    multiplied(Undivided, Factor, Pairs, Tail),
    Constant is Dividend * Factor.

multiplied([], _, Tail, Tail).
multiplied([Var-A|Pairs], Factor, Products, Tail) :-
    B is A * Factor,
    (   B =:= 0
    ->  Products = More
    ;   Products = [Var-B|More]
    ),
    multiplied(Pairs, Factor, More, Tail).

post_linear([], Constant, Relation, _) :-
    holds(Relation, Constant).
post_linear([Var-Factor|Pairs], Constant, Relation, Field) :-
    (   Pairs == []
    ->  Negated is -Constant,
        quotient(Negated, Factor, Limit),
        post_limit(Relation, Factor, Var, Limit, Field)
    ;   store(Field, Store),
        pairs_row(Store, Constant, [Var-Factor|Pairs], Row),
        constrain(Relation, Row, Store, Agenda, []),
        settle(Agenda)
    ).

post_limit(Relation, Sign, Var, Limit, Field) :-
    (   Relation == (=),
        \+ attvar(Var)
    ->  Var = Limit
    ;   store(Field, Store),
        variable_node(Store, Var, Node),
        (   Relation == (=)
        ->  Var = Limit
        ;   bound_node(Relation, Sign, Node, Limit, Store, Agenda, []),
            settle(Agenda)
        )
    ).

% A variable that is a function of just one other limits that one, which saves a pivot.
bound_node(Relation, Sign, Node, Limit, Store) -->
    (   { place(Node, basic),
          row(Node, row(_, _, t(_, _, [])))
        }
    ->  { Constant is -Sign * Limit,
          combination(Constant, [Node-Sign], Row)
        },
        constrain(Relation, Row, Store)
    ;   restrict(Relation, Sign, Node, Limit)
    ).
