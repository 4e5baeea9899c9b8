:- module(turbo_writing, [write_values/1, write_formatted/2, formatted/3]).

/** <module> Turbo Prolog's write, writef and format
*/

:- use_module(library(turbo/values)).

%!  write_values(+Values) is det.
%
%   Writes each value without quotes, a real to eleven digits, and a free variable as `_`.
write_values(Values) :-
    must_be(acyclic, Values),
    maplist(write_value, Values).

write_value(Value) :-
    (   var(Value)
    ->  write('_')
    ;   float(Value)
    ->  format("~11g", [Value])
    ;   atomic(Value)
    ->  write(Value)
    ;   Value = [_|_]
    ->  write('['),
        write_separated(Value),
        write(']')
    ;   compound_name_arguments(Value, Name, Arguments),
        format("~w(", [Name]),
        write_separated(Arguments),
        write(')')
    ).

write_separated([]).
write_separated([Value|Rest]) :-
    write_value(Value),
    (   Rest == []
    ->  true
    ;   nonvar(Rest),
        Rest = [_|_]
    ->  write(','),
        write_separated(Rest)
    ;   write('|'),
        write_value(Rest)
    ).

%!  write_formatted(+Format, +Values) is det.
%
%   Writes Format with a value in place of each `%`. A `%` may be followed by `-` to align left,
%   a width, `.` and a precision, and one of the letters `f e g d u x c s`.
write_formatted(Format, Values) :-
    formatted(Text, Format, Values),
    write(Text).

%!  formatted(-Text, +Format, +Values) is det.
%
%   Text is what write_formatted/2 would write.
formatted(Text, Format, Values) :-
    atom_codes(Format, Codes),
    with_output_to(atom(Written), write_fields(Codes, Values)),
    Text = Written.

% A percent sign that has no value stands for itself, and so does a pair of them.
write_fields([], _).
write_fields([Code|Codes], Values) :-
    (   Code == 0'%,
        Codes = [0'%|Later],
        \+ has_value_for_each([Code|Codes], Values)
    ->  put_char('%'),
        write_fields(Later, Values)
    ;   Code == 0'%,
        Values = [Value|Others]
    ->  field(Side, Width, Precision, Letter, Codes, Later),
        with_output_to(string(Text), write_field(Letter, Precision, Value)),
        write_padded(Side, Width, Text),
        write_fields(Later, Others)
    ;   put_code(Code),
        write_fields(Codes, Values)
    ).

has_value_for_each(Codes, Values) :-
    include(==(0'%), Codes, Signs),
    same_length(Signs, Values).

field(Side, Width, Precision, Letter) -->
    (   "-", natural(Width) -> { Side = left }
    ;   natural(Width) -> { Side = right }
    ;   { Side = right, Width = 0 }
    ),
    (   ".", natural(Precision) -> []
    ;   { Precision = none }
    ),
    (   [Code], { memberchk(Code, `fegduxcs`) } -> { char_code(Letter, Code) }
    ;   { Letter = none }
    ).

natural(Number) -->
    digits([First|Rest]),
    { number_codes(Number, [First|Rest]) }.

digits(Digits) -->
    (   [Digit], { between(0'0, 0'9, Digit) }
    ->  { Digits = [Digit|Rest] },
        digits(Rest)
    ;   { Digits = [] }
    ).

write_field(Letter, Precision, Value) :-
    (   number(Value),
        real_notation(Letter, Precision, Notation, Digits)
    ->  atom_concat('~*', Notation, Format),
        Real is float(Value),
        format(Format, [Digits, Real])
    ;   atomic(Value),
        whole_notation(Letter, Type, Format)
    ->  assign(Type, Whole, Value),
        format(Format, [Whole])
    ;   atom(Value),
        integer(Precision),
        sub_atom(Value, 0, Precision, _, Start)
    ->  write(Start)
    ;   write_values([Value])
    ).

real_notation(none, Precision, f, Precision) :-
    integer(Precision).
real_notation(Letter, Precision, Letter, Digits) :-
    memberchk(Letter, [f, e, g]),
    (   integer(Precision)
    ->  Digits = Precision
    ;   Letter == e,
        Digits = 6
    ).

whole_notation(d, integer, "~w").
whole_notation(u, integer, "~w").
whole_notation(x, integer, "~16r").
whole_notation(c, char, "~w").

write_padded(Side, Width, Text) :-
    string_length(Text, Length),
    Padding is max(0, Width - Length),
    (   Side == left
    ->  write(Text), tab(Padding)
    ;   tab(Padding), write(Text)
    ).
