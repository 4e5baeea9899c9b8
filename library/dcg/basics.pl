:- module(dcg_basics,
          [ alpha_to_lower//1, atom//1, blank//0, blanks//0, blanks_to_nl//0,
            digit//1, digits//1, eol//0, eos//0, float//1, integer//1, nonblank//1, nonblanks//1,
            number//1, prolog_var_name//1, remainder//1, string//1, string_without//2, white//0,
            whites//0, xdigit//1, xdigits//1, xinteger//1
          ]).

/** <module> Grammar rules for blanks, numbers and stretches of text

They work on lists of character codes. Those for numbers and atoms write as well as read.
*/

%!  string_without(+Stops, -Codes)// is det.
%
%   Codes is all that comes before the first of Stops, a string or a list of codes.
string_without(Stops, Codes) -->
    (   { string(Stops) }
    ->  { string_codes(Stops, StopCodes) },
        up_to(StopCodes, Codes)
    ;   up_to(Stops, Codes)
    ).

up_to(Stops, [Code|Codes]) --> [Code], { \+ memberchk(Code, Stops) }, !, up_to(Stops, Codes).
up_to(_, []) --> [].

%!  string(-Codes)// is nondet.
%
%   Codes is any stretch of the input, shortest first.
string([]) --> [].
string([Code|Codes]) --> [Code], string(Codes).

%!  remainder(-Codes)// is det.
%
%   Codes is all the rest of the input.
remainder(Codes, Codes, []).

%!  eos// is semidet.
%
%   The end of the input.
eos([], []).

%!  eol// is semidet.
%
%   A line ending, or the end of the input.
eol --> "\n", !.
eol --> "\r\n", !.
eol --> eos.

%!  blank// is semidet.
%
%   One character of white space, which may be a newline.
blank --> [Code], { nonvar(Code), code_type(Code, space) }.

%!  blanks// is det.
%
%   All the white space here, if any.
blanks --> blank, !, blanks.
blanks --> [].

%!  blanks_to_nl// is semidet.
%
%   White space up to and including the end of the line.
blanks_to_nl --> "\n", !.
blanks_to_nl --> blank, !, blanks_to_nl.
blanks_to_nl --> eos.

%!  white// is semidet.
%
%   A space or a tab.
white --> [Code], { nonvar(Code), code_type(Code, white) }.

%!  whites// is det.
%
%   All the spaces and tabs here, if any.
whites --> white, !, whites.
whites --> [].

%!  nonblank(-Code)// is semidet.
%
%   One visible character.
nonblank(Code) --> [Code], { code_type(Code, graph) }.

%!  nonblanks(-Codes)// is det.
%
%   All the visible characters here, if any.
nonblanks([Code|Codes]) --> nonblank(Code), !, nonblanks(Codes).
nonblanks([]) --> [].

csym(Code) --> [Code], { code_type(Code, csym) }.

csyms([Code|Codes]) --> csym(Code), !, csyms(Codes).
csyms([]) --> [].

%!  alpha_to_lower(?Lower)// is semidet.
%
%   A letter, whose lower case is Lower.
alpha_to_lower(Lower) -->
    [Code],
    {   var(Code)
    ->  Code = Lower
    ;   is_alpha(Code),
        to_lower(Code, Lower)
    }.

%!  digit(?Code)// is semidet.
%
%   One decimal digit.
digit(Code) -->
    [Code],
    {   integer(Code)
    ->  Code >= 0'0,
        Code =< 0'9
    ;   code_type(Code, digit)
    }.

%!  digits(?Codes)// is det.
%
%   All the decimal digits here, if any.
digits([Code|Codes]) --> digit(Code), !, digits(Codes).
digits([]) --> [].

%!  integer(?Integer)// is semidet.
%
%   Decimal digits with an optional sign.
integer(Integer) -->
    (   { nonvar(Integer) }
    ->  formatted("~d", Integer)
    ;   signed_digits(Codes, []),
        { number_codes(Integer, Codes) }
    ).

formatted(Format, Value, Codes, Tail) :-
    format(codes(Text, Rest), Format, [Value]),
    Codes-Tail = Text-Rest.

signed_digits(Codes, Tail) -->
    (   "-"
    ->  { Codes = [0'-|Digits] }
    ;   "+"
    ->  { Codes = Digits }
    ;   { Codes = Digits }
    ),
    some_digits(Digits, Tail).

some_digits([Code|Codes], Tail) -->
    digit(Code),
    !,
    (   some_digits(Codes, Tail)
    ->  []
    ;   { Codes = Tail }
    ).

%!  number(?Number)// is semidet.
%
%   An integer, with an optional fraction and an optional exponent.
number(Number) -->
    (   { nonvar(Number) }
    ->  formatted("~w", Number)
    ;   signed_digits(Codes, Fraction),
        (   ".",
            some_digits(Digits, Exponent)
        ->  { Fraction = [0'.|Digits] }
        ;   { Fraction = Exponent }
        ),
        (   ( "e" ; "E" )
        ->  { Exponent = [0'e|Power] },
            signed_digits(Power, [])
        ;   { Exponent = [] }
        ),
        { number_codes(Number, Codes) }
    ).

%!  float(?Float)// is semidet.
%
%   A number with a fraction or an exponent.
float(Float) --> number(Float), { float(Float) }.

%!  xdigit(?Weight)// is semidet.
%
%   One hexadecimal digit, worth Weight.
xdigit(Weight) --> [Code], { code_type(Code, xdigit(Weight)) }.

%!  xdigits(?Weights)// is det.
%
%   All the hexadecimal digits here, if any.
xdigits([Weight|Weights]) --> xdigit(Weight), !, xdigits(Weights).
xdigits([]) --> [].

%!  xinteger(?Integer)// is semidet.
%
%   Hexadecimal digits.
xinteger(Integer) -->
    (   { nonvar(Integer) }
    ->  formatted("~16r", Integer)
    ;   xdigit(First),
        xdigits(Weights),
        { foldl(shift_in, Weights, First, Integer) }
    ).

shift_in(Weight, Before, After) :-
    After is Before * 16 + Weight.

%!  atom(+Atom)// is det.
%
%   The text of Atom, which must be given.
atom(Atom) --> { must_be(nonvar, Atom) }, formatted("~w", Atom).

%!  prolog_var_name(-Name)// is semidet.
%
%   The name of a Prolog variable.
prolog_var_name(Name) -->
    [First],
    { code_type(First, prolog_var_start) },
    !,
    csyms(Rest),
    { atom_codes(Name, [First|Rest]) }.
