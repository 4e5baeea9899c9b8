:- module(turbo_values, [as_number/2, assign/3, equate/4, unequal/2, less/2, at_most/2]).

/** <module> Turbo Prolog's comparisons, for values that may not be numbers

A character counts as its code beside a number. A type is `integer`, `char` or `any`.
*/

%!  as_number(+Value, -Number) is det.
%
%   Number is the code of Value if that is a character, else Value.
as_number(Value, Number) :-
    (   atom(Value),
        atom_length(Value, 1)
    ->  char_code(Value, Number)
    ;   Number = Value
    ).

%!  assign(+Type, ?Target, +Value) is semidet.
%
%   Binds a free Target to Value, converted to Type. Compares a bound one with it.
assign(Type, Target, Value) :-
    (   var(Target)
    ->  converted(Type, Value, Target)
    ;   equal(Target, Value)
    ).

converted(integer, Value, Converted) :-
    as_number(Value, Number),
    (   float(Number)
    ->  Converted is round(Number)
    ;   Converted = Number
    ).
converted(char, Value, Converted) :-
    (   number(Value)
    ->  Code is round(Value),
        char_code(Converted, Code)
    ;   Converted = Value
    ).
converted(any, Value, Converted) :-
    (   float(Value),
        abs(Value) < 1.0e15,
        Value =:= round(Value)
    ->  Converted is round(Value)
    ;   Converted = Value
    ).

%!  equate(+LeftType, ?Left, +RightType, ?Right) is semidet.
%
%   `Left = Right`, without arithmetic.
equate(LeftType, Left, RightType, Right) :-
    (   var(Left)
    ->  converted(LeftType, Right, Left)
    ;   assign(RightType, Right, Left)
    ).

equal(Left, Right) :-
    (   as_numbers(Left, Right, A, B)
    ->  A =:= B
    ;   Left = Right
    ).

as_numbers(Left, Right, A, B) :-
    (   number(Left)
    ->  A = Left,
        as_number(Right, B),
        number(B)
    ;   number(Right),
        B = Right,
        as_number(Left, A),
        number(A)
    ).

%!  unequal(+Left, +Right) is semidet.
%
%   `Left <> Right`.
unequal(Left, Right) :-
    both_bound(Left, Right),
    \+ equal(Left, Right).

%!  less(+Left, +Right) is semidet.
%
%   `Left < Right`. Text is ordered by its character codes.
less(Left, Right) :-
    both_bound(Left, Right),
    (   as_numbers(Left, Right, A, B)
    ->  A < B
    ;   Left @< Right
    ).

%!  at_most(+Left, +Right) is semidet.
%
%   `Left <= Right`.
at_most(Left, Right) :-
    \+ less(Right, Left).

both_bound(Left, Right) :-
    (   nonvar(Left),
        nonvar(Right)
    ->  true
    ;   throw(error(instantiation_error, context(_, 'both sides of a comparison must be bound')))
    ).
