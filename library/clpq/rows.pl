:- module(clpqr_rows,
          [ constant_row/2, resting_row/3, row_value/2, row_zero/2, coefficient/3, term_pairs/2,
            combination/3, add_row/4, cancel/6, shift_row/4, reduced/2, primitive/2,
            largest/3, is_negligible/2, significant/2
          ]).

/** <module> Sparse linear forms

    row(Denominator, Constant, Terms)

stands for (Constant + A1*D1 + A2*D2 + ...) / Denominator, where each D is the displacement of a
non-basic node from where it rests. So Constant/Denominator is the row's value at the current
point, and no values need be kept beside the rows. Terms is a chain t(A, Node, Rest) that ends in
`[]`, in falling order of Id, with no A equal to zero.

An exact row holds only integers, over one positive denominator. Machine integers are far cheaper
than rationals, and large ones need one search for a common factor in a row, not one in each
operation. A row of floats has the denominator 1.
*/

:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).

%!  constant_row(+Value, -Row) is det.
%
%   Row is Value everywhere.
constant_row(Value, row(Denominator, Numerator, [])) :-
    fraction(Value, Numerator, Denominator).

%!  resting_row(+Node, +Value, -Row) is det.
%
%   Row is that of the non-basic Node when it rests at Value.
resting_row(Node, Value, row(Denominator, Numerator, t(One, Node, []))) :-
    fraction(Value, Numerator, Denominator),
    (   float(Value)
    ->  One = 1.0
    ;   One = Denominator
    ).

fraction(Value, Numerator, Denominator) :-
    (   integer(Value)
    ->  Numerator = Value,
        Denominator = 1
    ;   float(Value)
    ->  Numerator = Value,
        Denominator = 1
    ;   rational(Value, Numerator, Denominator)
    ).

%!  row_value(+Row, -Value) is det.
%
%   Value is that of Row at the current point.
row_value(row(Denominator, Constant, _), Value) :-
    quotient(Constant, Denominator, Value).

%!  row_zero(+Row, -Zero) is det.
%
%   Zero is 0 or 0.0, as suits Row.
row_zero(row(_, Constant, _), Zero) :-
    Zero is Constant - Constant.

%!  coefficient(+Row, +Node, -A) is det.
%
%   Row has the term A*Node, before division by its denominator. A is 0 if it has no such term.
coefficient(row(_, _, Terms), Node, A) :-
    arg(1, Node, Id),
    '$form_coefficient'(Terms, Id, A).

%!  term_pairs(+Terms, -Pairs) is det.
%
%   Pairs has Node-A for each term.
term_pairs([], []).
term_pairs(t(A, Node, Terms), [Node-A|Pairs]) :-
    term_pairs(Terms, Pairs).

%!  combination(+Constant, +Pairs, -Row) is det.
%
%   Row is Constant plus Factor times the row of Node, for each Node-Factor. It is not reduced.
combination(Constant, Pairs, Row) :-
    constant_row(Constant, Start),
    (   Pairs = [_, _, _, _, _|_]
    ->  oldest_first(Pairs, Ordered)
    ;   Ordered = Pairs
    ),
    add_rows(Ordered, Start, Row).

% In this order a non-basic node joins the front of the chain, so a long sum takes linear time.
oldest_first(Pairs, Ordered) :-
    sort([1, 1], @=<, Pairs, Ordered).

add_rows([], Row, Row).
add_rows([Node-Factor|Pairs], Row0, Row) :-
    (   Factor =:= 0
    ->  Row1 = Row0
    ;   arg(2, Node, Own),
        add_row(Row0, Factor, Own, Row1)
    ),
    add_rows(Pairs, Row1, Row).

%!  add_row(+Row1, +Factor, +Row2, -Row) is det.
%
%   Row is Row1 + Factor*Row2, where Factor is not zero. It is not reduced.
add_row(row(D1, C1, Terms1), Factor, row(D2, C2, Terms2), row(D, C, Terms)) :-
    fraction(Factor, Above, Below),
    D3 is D2 * Below,
    (   D1 =:= D3
    ->  M = 1,
        N = Above
    ;   Common is gcd(D1, D3),
        M is D3 // Common,
        N is D1 // Common * Above
    ),
    D is D1 * M,
    constants(C1, M, C2, N, C),
    merge(Terms1, M, Terms2, N, none, Terms).

%!  cancel(+Row0, +A, +Zero, +B, +User, -Row) is det.
%
%   Row is Row0 plus the multiple of Zero that removes a node whose coefficients in them are A and B.
%   User, unless it is `none`, becomes a user of each node that this brings in.
cancel(row(D0, C0, Terms0), A, row(_, C1, Terms1), B, User, Row) :-
    (   float(A)
    ->  N is (0.0 - A) / B,
        Added is C1 * N,
        Row = row(1, C, Terms),
        sum(C0, Added, C),
        merge(Terms0, 1, Terms1, N, User, Terms)
    ;   Common is gcd(A, B) * sign(B),
        M is B // Common,
        N is -(A // Common),
        D is D0 * M,
        C is C0 * M + C1 * N,
        (   D == 1
        ->  Row = row(1, C, Terms),
            merge(Terms0, 1, Terms1, N, User, Terms)
        ;   merge(Terms0, M, Terms1, N, User, Terms),
            reduced(row(D, C, Terms), Row)
        )
    ).

constants(C1, M, C2, N, C) :-
    (   float(C1)
    ->  Added is C2 * N,
        sum(C1, Added, C)
    ;   C is C1 * M + C2 * N
    ).

% Sum is As*M + Bs*N.
merge(As, M, Bs, N, User, Sum) :-
    '$add_forms'(As, M, Bs, N, Sum, Added),
    ( User == none -> true ; add_users(Added, User) ).

add_users([], _).
add_users([Node|Nodes], User) :-
    add_user(Node, User),
    add_users(Nodes, User).

scaled(Terms, Factor, Scaled) :-
    '$add_forms'(Terms, Factor, [], 1, Scaled, _).

%!  shift_row(+Row0, +A, +Distance, -Row) is det.
%
%   Row is Row0 after a node whose coefficient is A has come to rest Distance further on.
shift_row(row(D0, C0, Terms0), A, Distance, Row) :-
    (   integer(Distance)
    ->  C is C0 + A * Distance,
        Row = row(D0, C, Terms0)
    ;   float(Distance)
    ->  Added is A * Distance,
        Row = row(D0, C, Terms0),
        sum(C0, Added, C)
    ;   rational(Distance, Above, Below),
        C is C0 * Below + A * Above,
        D is D0 * Below,
        scaled(Terms0, Below, Terms),
        reduced(row(D, C, Terms), Row)
    ).

%!  reduced(+Row0, -Row) is det.
%
%   Row is Row0 in lowest terms. A constant is left to row_value/2, which reduces it anyway.
reduced(Row0, Row) :-
    Row0 = row(D0, C0, Terms0),
    (   D0 \== 1,
        Terms0 \== [],
        common_factor(Terms0, D0, C0, Factor)
    ->  D is D0 // Factor,
        C is C0 // Factor,
        divided(Terms0, Factor, Terms),
        Row = row(D, C, Terms)
    ;   Row = Row0
    ).

%!  primitive(+Row0, -Row) is det.
%
%   Row is a positive multiple of Row0, which has terms, for when only its sign matters. Its
%   denominator is 1. Integers are left with no common factor, and the largest float is 1.0.
primitive(row(_, C0, Terms0), row(1, C, Terms)) :-
    (   float(C0)
    ->  largest(Terms0, 0.0, Size),
        Factor is 1.0 / Size,
        C is C0 * Factor,
        scaled(Terms0, Factor, Terms)
    ;   Terms0 = t(A, _, Others),
        First is abs(A),
        First > 1,
        common_factor(Others, First, C0, Factor)
    ->  C is C0 // Factor,
        divided(Terms0, Factor, Terms)
    ;   C = C0,
        Terms = Terms0
    ).

%!  largest(+Terms, +Least, -Size) is det.
%
%   Size is that of the largest coefficient, or Least if that is more.
largest([], Size, Size).
largest(t(A, _, Terms), Size0, Size) :-
    (   A > Size0
    ->  largest(Terms, A, Size)
    ;   -A > Size0
    ->  Size1 is -A,
        largest(Terms, Size1, Size)
    ;   largest(Terms, Size0, Size)
    ).

%!  is_negligible(+A, +Row) is semidet.
%
%   The coefficient A is a float so small beside the others of Row that it is taken for rounding
%   error. To pivot on such a one would ruin the tableau.
is_negligible(A, row(_, _, Terms)) :-
    float(A),
    noise_level(Terms, Noise),
    abs(A) < Noise.

noise_level(Terms, Noise) :-
    largest(Terms, 0.0, Size),
    Noise is 1.0e-11 * Size.

%!  significant(+Row0, -Row) is det.
%
%   Row is Row0 without its negligible terms.
significant(row(Denominator, Constant, Terms0), row(Denominator, Constant, Terms)) :-
    (   float(Constant)
    ->  noise_level(Terms0, Noise),
        above_noise(Terms0, Noise, Terms)
    ;   Terms = Terms0
    ).

above_noise([], _, []).
above_noise(t(A, Node, Terms0), Noise, Terms) :-
    (   abs(A) < Noise
    ->  Terms = Rest
    ;   Terms = t(A, Node, Rest)
    ),
    above_noise(Terms0, Noise, Rest).

% Fails as soon as the factor is down to 1.
common_factor([], Factor0, Constant, Factor) :-
    Factor is gcd(Factor0, Constant),
    Factor > 1.
common_factor(t(A, _, Terms), Factor0, Constant, Factor) :-
    Remainder is abs(A) mod Factor0,
    (   Remainder == 0
    ->  common_factor(Terms, Factor0, Constant, Factor)
    ;   Factor1 is gcd(Factor0, Remainder),
        Factor1 > 1,
        common_factor(Terms, Factor1, Constant, Factor)
    ).

divided([], _, []).
divided(t(A, Node, Terms), Factor, t(C, Node, Rest)) :-
    C is A // Factor,
    divided(Terms, Factor, Rest).
