:- module(clpqr_polynomials, [polynomial/3, linear_polynomial/4, polynomial_term/3, inverse/4]).

/** <module> Expressions that may not be linear

A polynomial is an ordered list of Monomial-Coefficient, with no zero coefficient. A monomial is an
ordered list of Base-Power, and `[]` for the constant. A base is a variable, or a function of
polynomials that are not all constant: abs/1, sin/1, cos/1, tan/1, min/2, max/2, exp/2 (a power) or
reciprocal/1.
*/

:- use_module(library(clpq/numbers)).

%!  polynomial(+Expression, +Field, -Polynomial) is semidet.
%
%   Polynomial is Expression multiplied out. Fails if it divides by zero.
polynomial(Expression, Field, Polynomial) :-
    (   var(Expression)
    ->  base(Field, Expression, Polynomial)
    ;   number(Expression)
    ->  constant(Field, Expression, Polynomial)
    ;   operation(Expression, Operation, Operands)
    ->  polynomials(Operands, Field, Polynomials),
        operate(Operation, Polynomials, Field, Polynomial)
    ;   Field == clpr,
        Expression = #(Name),
        atom(Name),
        named_constant(Name, Value)
    ->  constant(Field, Value, Polynomial)
    ;   atom_concat(Field, '_expression', Type),
        type_error(Type, Expression)
    ).

polynomials([], _, []).
polynomials([Expression|Expressions], Field, [Polynomial|Polynomials]) :-
    polynomial(Expression, Field, Polynomial),
    polynomials(Expressions, Field, Polynomials).

operation(+A, +, [0, A]).
operation(-A, -, [0, A]).
operation(A + B, +, [A, B]).
operation(A - B, -, [A, B]).
operation(A * B, *, [A, B]).
operation(A / B, /, [A, B]).
operation(A ^ B, ^, [A, B]).
operation(exp(A, B), ^, [A, B]).
operation(pow(A, B), ^, [A, B]).
operation(abs(A), function(abs), [A]).
operation(sin(A), function(sin), [A]).
operation(cos(A), function(cos), [A]).
operation(tan(A), function(tan), [A]).
operation(min(A, B), function(min), [A, B]).
operation(max(A, B), function(max), [A, B]).

% With the digits that SWI-Prolog gives them.
named_constant(pi, 3.14159265).
named_constant(p, 3.14159265).
named_constant(e, 2.71828182).
named_constant(zero, 1.0e-10).

operate(+, [P, Q], _, Sum) :-
    append(P, Q, Terms),
    collected(Terms, Sum).
operate(-, [P, Q], _, Difference) :-
    foldl(add_negated, Q, P, Terms),
    collected(Terms, Difference).
operate(*, [P, Q], _, Product) :-
    product(P, Q, Product).
operate(/, [P, Q], Field, Quotient) :-
    (   Q = [[]-Divisor]
    ->  reciprocal(Divisor, Factor),
        Reciprocal = [[]-Factor]
    ;   Q \== [],
        base(Field, reciprocal(Q), Reciprocal)
    ),
    product(P, Reciprocal, Quotient).
operate(^, [P, Q], Field, Power) :-
    (   is_constant(Field, Q, Exponent),
        constant_power(Field, P, Exponent, Found)
    ->  Power = Found
    ;   base(Field, exp(P, Q), Power)
    ).
operate(function(Name), Arguments, Field, Polynomial) :-
    (   maplist(is_constant(Field), Arguments, Numbers)
    ->  Call =.. [Name|Numbers],
        Value is Call,
        constant(Field, Value, Polynomial)
    ;   Base =.. [Name|Arguments],
        base(Field, Base, Polynomial)
    ).

add_negated(Monomial-A, Terms, [Monomial-B|Terms]) :-
    B is -A.

base(Field, Base, [[Base-1]-One]) :-
    field_number(Field, 1, One).

constant(Field, Number, Polynomial) :-
    field_number(Field, Number, Value),
    (   Value =:= 0
    ->  Polynomial = []
    ;   Polynomial = [[]-Value]
    ).

is_constant(Field, [], Zero) :-
    field_number(Field, 0, Zero).
is_constant(_, [[]-Value], Value).

constant_power(Field, P, Exponent, Power) :-
    (   is_constant(Field, P, Base)
    ->  raise(Base, Exponent, Value),
        constant(Field, Value, Power)
    ;   Whole is truncate(Exponent),
        Whole =:= Exponent,
        Whole >= 0,
        whole_power(Whole, Field, P, Power)
    ).

raise(Base, Exponent, Value) :-
    (   integer(Exponent)
    ->  Magnitude is Base ^ abs(Exponent),
        (   Exponent < 0
        ->  reciprocal(Magnitude, Value)
        ;   Value = Magnitude
        )
    ;   rational(Exponent, Above, Below),
        Base >= 0,
        exact_root(Below, Base, Root)
    ->  raise(Root, Above, Value)
    ;   Value is float(Base) ** float(Exponent)
    ).

exact_root(Degree, Number, Root) :-
    rational(Number, Above, Below),
    Degree =< msb(max(abs(Above), Below)) + 1,
    nth_integer_root_and_remainder(Degree, Above, RootAbove, 0),
    nth_integer_root_and_remainder(Degree, Below, RootBelow, 0),
    Root is RootAbove rdiv RootBelow.

whole_power(Exponent, Field, P, Power) :-
    (   Exponent =:= 0
    ->  constant(Field, 1, Power)
    ;   Half is Exponent // 2,
        whole_power(Half, Field, P, Root),
        product(Root, Root, Square),
        (   Exponent mod 2 =:= 0
        ->  Power = Square
        ;   product(Square, P, Power)
        )
    ).

product(P, Q, Product) :-
    foldl(add_multiples(Q), P, [], Terms),
    collected(Terms, Product).

add_multiples(Q, Term, Terms0, Terms) :-
    foldl(add_product(Term), Q, Terms0, Terms).

add_product(Monomial1-A, Monomial2-B, Terms, [Monomial-C|Terms]) :-
    C is A * B,
    append(Monomial1, Monomial2, Factors),
    collected(Factors, Monomial).

% Sorts pairs, adds the numbers of equal keys, and drops the zeros.
collected(Pairs, Collected) :-
    keysort(Pairs, Sorted),
    add_equals(Sorted, Collected).

add_equals([], []).
add_equals([Key-A|Pairs], Collected) :-
    (   Pairs = [Next-B|Others],
        Next == Key
    ->  sum(A, B, C),
        add_equals([Key-C|Others], Collected)
    ;   A =:= 0
    ->  add_equals(Pairs, Collected)
    ;   Collected = [Key-A|More],
        add_equals(Pairs, More)
    ).

%!  linear_polynomial(+Field, +Polynomial, -Constant, -Pairs) is semidet.
%
%   Polynomial is Constant plus Factor*Var for each Var-Factor.
linear_polynomial(Field, Polynomial, Constant, Pairs) :-
    split_constant(Field, Polynomial, Constant, Terms),
    maplist(linear_term, Terms, Pairs).

split_constant(Field, Polynomial, Constant, Terms) :-
    (   Polynomial = [[]-Constant|Terms]
    ->  true
    ;   field_number(Field, 0, Constant),
        Terms = Polynomial
    ).

linear_term([Var-1]-Factor, Var-Factor) :-
    var(Var).

%!  inverse(+Field, +Polynomial, -Inner, -Values) is semidet.
%
%   Polynomial is a constant plus a multiple of one function that can be undone. It is zero when the
%   polynomial Inner has one of Values. For sin, cos and tan that is the principal value.
inverse(Field, Polynomial, Inner, Values) :-
    split_constant(Field, Polynomial, Constant, [[Base-Power]-Factor]),
    Negated is -Constant,
    quotient(Negated, Factor, Result),
    (   Power > 1
    ->  base(Field, Base, Inner),
        roots(Power, Result, Numbers)
    ;   undo(Base, Result, Inner, Numbers)
    ),
    maplist(field_number(Field), Numbers, Values).

undo(sin(Inner), Result, Inner, [Value]) :- Value is asin(Result).
undo(cos(Inner), Result, Inner, [Value]) :- Value is acos(Result).
undo(tan(Inner), Result, Inner, [Value]) :- Value is atan(Result).
undo(reciprocal(Inner), Result, Inner, Values) :-
    reciprocals([Result], Values).
undo(exp(P, Q), Result, Inner, Values) :-
    (   Q = [[]-Exponent]
    ->  Inner = P,
        Degree is abs(Exponent),
        roots(Degree, Result, Roots),
        (   Exponent < 0
        ->  reciprocals(Roots, Values)
        ;   Values = Roots
        )
    ;   P = [[]-Base],
        Base > 0,
        Base =\= 1,
        Inner = Q,
        logarithms(Base, Result, Values)
    ).

reciprocals([], []).
reciprocals([Number|Numbers], Reciprocals) :-
    (   Number =:= 0
    ->  Reciprocals = More
    ;   reciprocal(Number, Reciprocal),
        Reciprocals = [Reciprocal|More]
    ),
    reciprocals(Numbers, More).

logarithms(Base, Result, Values) :-
    (   Result =< 0
    ->  Values = []
    ;   Estimate is log(Result) / log(Base),
        Whole is round(Estimate),
        (   abs(Estimate - Whole) < 1.0e-9,
            raise(Base, Whole, Power),
            Power =:= Result
        ->  Values = [Whole]
        ;   Values = [Estimate]
        )
    ).

% Over the rationals, a whole power is undone only if it is odd and has an exact root.
roots(Degree, Result, Roots) :-
    Whole is truncate(Degree),
    (   Result =:= 0
    ->  Roots = [Result]
    ;   rational(Result),
        integer(Degree)
    ->  Degree mod 2 =:= 1,
        exact_root(Degree, Result, Root),
        Roots = [Root]
    ;   reciprocal(Degree, Exponent),
        Size is abs(Result),
        raise(Size, Exponent, Root),
        Negative is -Root,
        (   Whole =:= Degree,
            Whole mod 2 =:= 1
        ->  ( Result > 0 -> Roots = [Root] ; Roots = [Negative] )
        ;   Result < 0
        ->  Roots = []
        ;   Whole =:= Degree
        ->  Roots = [Root, Negative]
        ;   Roots = [Root]
        )
    ).

%!  polynomial_term(+Field, +Polynomial, -Expression) is det.
%
%   Expression is Polynomial as answers show it. Its monomials may be in any order.
polynomial_term(Field, [], Zero) :-
    field_number(Field, 0, Zero).
polynomial_term(Field, [Monomial-A|Terms], Expression) :-
    (   Monomial \== [],
        order(=, A, -1)
    ->  multiple(Field, Monomial, 1, Product),
        First = -Product
    ;   multiple(Field, Monomial, A, First)
    ),
    foldl(add_term(Field), Terms, First, Expression).

add_term(Field, Monomial-A, Left, Expression) :-
    Size is abs(A),
    multiple(Field, Monomial, Size, Right),
    (   A < 0
    ->  Expression = Left - Right
    ;   Expression = Left + Right
    ).

multiple(_, [], A, A).
multiple(Field, [Factor|Factors], A, Multiple) :-
    reverse([Factor|Factors], Reversed),
    maplist(factor_term(Field), Reversed, [First|Others]),
    foldl(times, Others, First, Product),
    (   order(=, A, 1)
    ->  Multiple = Product
    ;   Multiple = A * Product
    ).

times(Right, Left, Left * Right).

factor_term(Field, Base-Power, Term) :-
    base_term(Field, Base, Plain),
    (   Power =:= 1
    ->  Term = Plain
    ;   Term = Plain ^ Power
    ).

base_term(Field, Base, Term) :-
    (   var(Base)
    ->  Term = Base
    ;   Base =.. [Name|Polynomials],
        maplist(polynomial_term(Field), Polynomials, Arguments),
        (   Name == reciprocal
        ->  field_number(Field, 1, One),
            Term =.. [/, One|Arguments]
        ;   Term =.. [Name|Arguments]
        )
    ).
