:- module(clpqr_numbers, [field_number/3, quotient/3, reciprocal/2, sum/3, order/3, holds/2]).

/** <module> The two kinds of number

A field is `clpq`, whose numbers are integers and rationals, or `clpr`, whose numbers are floats.
The rest of the solver is the same for both: a number's type says whether it is exact.
Sizes are compared with two tests, because abs/1 and negation are slow on floats.
*/

%!  field_number(+Field, +Number, -Value) is det.
%
%   Value is Number as a member of Field.
field_number(clpq, Number, Value) :-
    (   float(Number)
    ->  Value is rationalize(Number)
    ;   Value = Number
    ).
field_number(clpr, Number, Value) :-
    Value is Number * 1.0.

%!  quotient(+A, +B, -Quotient) is det.
%
%   Divides, exactly unless A is a float. The result is never -0.0.
quotient(A, B, Quotient) :-
    (   float(A)
    ->  Quotient is A / B + 0.0
    ;   B == 1
    ->  Quotient = A
    ;   integer(A),
        integer(B),
        A mod B =:= 0
    ->  Quotient is A // B
    ;   Quotient is A rdiv B
    ).

%!  reciprocal(+Number, -Reciprocal) is det.
%
%   A division in a constraint multiplies by this, which rounds as SWI-Prolog does.
reciprocal(Number, Reciprocal) :-
    (   float(Number)
    ->  Reciprocal is 1.0 / Number
    ;   Reciprocal is 1 rdiv Number
    ).

%!  sum(+A, +B, -Sum) is det.
%
%   Adds. What is left when two floats cancel is rounding error, and becomes 0.0.
sum(A, B, Sum) :-
    Raw is A + B,
    (   float(Raw)
    ->  Noise is 1.0e-10 * A,
        (   Raw > Noise, Raw + Noise > 0.0
        ->  Sum = Raw
        ;   Raw < Noise, Raw + Noise < 0.0
        ->  Sum = Raw
        ;   Opposite is -B,
            order(Order, A, Opposite),
            ( Order == (=) -> Sum = 0.0 ; Sum = Raw )
        )
    ;   Sum = Raw
    ).

%!  order(-Order, +A, +B) is det.
%
%   Compares by value. Floats are equal if they differ by 1.0e-10, or by 1.0e-13 of their size.
order(Order, A, B) :-
    (   float(A)
    ->  Excess is A - B,
        Noise is 1.0e-13 * A,
        (   Excess > 1.0e-10, Excess > Noise, Excess + Noise > 0.0
        ->  Order = (>)
        ;   Excess < -1.0e-10, Excess < Noise, Excess + Noise < 0.0
        ->  Order = (<)
        ;   Order = (=)
        )
    ;   A < B
    ->  Order = (<)
    ;   A > B
    ->  Order = (>)
    ;   Order = (=)
    ).

%!  holds(+Relation, +Number) is semidet.
%
%   Number stands in Relation to zero. The solver's relations are `=`, `=\=`, `=<` and `<`.
holds(Relation, Number) :-
    order(Order, Number, 0),
    allows(Relation, Order).

allows(=, =).
allows(<, <).
allows(=<, Order) :- Order \== (>).
allows(=\=, Order) :- Order \== (=).
