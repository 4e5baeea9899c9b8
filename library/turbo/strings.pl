:- module(turbo_strings,
          [ concat/3, frontchar/3, frontstr/4, fronttoken/3, isname/1, str_len/2, str_int/2,
            str_real/2, str_char/2, char_int/2, upper_lower/2, text_term/2
          ]).

/** <module> Turbo Prolog's strings and conversions
*/

:- use_module(library(turbo/values)).

%!  concat(?Front, ?Back, ?Whole) is semidet.
%
%   Whole is Front followed by Back.
concat(Front, Back, Whole) :-
    once(atom_concat(Front, Back, Whole)).

%!  frontchar(?String, ?Char, ?Rest) is semidet.
%
%   String is Char followed by Rest.
frontchar(String, Char, Rest) :-
    (   var(String)
    ->  atom_concat(Char, Rest, String)
    ;   frontstr(1, String, Char, Rest)
    ).

%!  frontstr(+Length, +String, ?Front, ?Rest) is semidet.
%
%   String is Front, of this Length, followed by Rest.
frontstr(Length, String, Front, Rest) :-
    must_be(integer, Length),
    Length >= 0,
    sub_atom(String, 0, Length, After, Front),
    sub_atom(String, Length, After, 0, Rest).

%!  fronttoken(?String, ?Token, ?Rest) is semidet.
%
%   After any blanks, String is Token followed by Rest. A token is a name, a number without a
%   sign, or any other character.
fronttoken(String, Token, Rest) :-
    (   var(String)
    ->  atom_concat(Token, Rest, String)
    ;   atom_codes(String, Codes),
        run(space, _, Codes, Start),
        token(TokenCodes, Start, RestCodes),
        atom_codes(FoundToken, TokenCodes),
        atom_codes(FoundRest, RestCodes),
        Token-Rest = FoundToken-FoundRest
    ).

token(Codes) --> name_token(Codes), !.
token(Codes) --> numeral(Codes), !.
token([Code]) --> [Code].

name_token([First|Rest]) -->
    [First],
    { code_type(First, csymf) },
    run(csym, Rest).

numeral(Codes) -->
    digits(Whole),
    (   ".", digits(Decimals)
    ->  { Fraction = [0'.|Decimals] }
    ;   { Fraction = [] }
    ),
    (   [E], { memberchk(E, `eE`) }, sign(Sign), digits(Power)
    ->  { append([Whole, Fraction, [E], Sign, Power], Codes) }
    ;   { append(Whole, Fraction, Codes) }
    ).

sign(Sign) -->
    (   [Code], { memberchk(Code, `+-`) }
    ->  { Sign = [Code] }
    ;   { Sign = [] }
    ).

digits(Digits) -->
    run(digit, Digits),
    { Digits \== [] }.

% The longest run of characters of a type.
run(Type, Codes) -->
    (   [Code], { code_type(Code, Type) }
    ->  { Codes = [Code|Rest] },
        run(Type, Rest)
    ;   { Codes = [] }
    ).

% The whole of String, but for blanks around it.
parses_as(Grammar, String) :-
    atom_codes(String, Codes),
    run(space, _, Codes, Start),
    call(Grammar, Start, End),
    run(space, _, End, []).

signed(Unsigned, Number) -->
    sign(Sign),
    call(Unsigned, Digits),
    { append(Sign, Digits, Codes),
      catch(number_codes(Number, Codes), error(syntax_error(_), _), fail)
    }.

%!  isname(+String) is semidet.
%
%   String is a letter or `_`, followed by letters, digits and `_`.
isname(String) :-
    parses_as(name_token(_), String).

%!  str_len(?String, ?Length) is semidet.
%
%   String has Length characters. A free String becomes that many blanks.
str_len(String, Length) :-
    (   var(String),
        integer(Length)
    ->  format(atom(String), "~*c", [Length, 0'\s])
    ;   atom_length(String, Length)
    ).

%!  str_int(?String, ?Integer) is semidet.
%
%   String spells Integer.
str_int(String, Integer) :-
    number_text(digits, String, Integer).

%!  str_real(?String, ?Real) is semidet.
%
%   String spells Real.
str_real(String, Real) :-
    number_text(numeral, String, Real).

number_text(Grammar, String, Number) :-
    (   nonvar(String)
    ->  parses_as(signed(Grammar, Read), String),
        assign(any, Number, Read)
    ;   float(Number)
    ->  format(atom(String), "~11g", [Number])
    ;   must_be(integer, Number),
        format(atom(String), "~d", [Number])
    ).

%!  str_char(?String, ?Char) is semidet.
%
%   String is the one character Char.
str_char(String, Char) :-
    String = Char,
    atom_length(String, 1).

%!  char_int(?Char, ?Code) is semidet.
%
%   Char has this Code.
char_int(Char, Code) :-
    char_code(Char, Code).

%!  upper_lower(?Upper, ?Lower) is semidet.
%
%   Upper and Lower differ only in case. A free one gets the case that it is named for.
upper_lower(Upper, Lower) :-
    (   var(Upper)
    ->  upcase_atom(Lower, Upper)
    ;   var(Lower)
    ->  downcase_atom(Upper, Lower)
    ;   downcase_atom(Upper, Common),
        downcase_atom(Lower, Common)
    ).

%!  text_term(+Text, -Term) is det.
%
%   Term is what Text spells, with strings as atoms.
text_term(Text, Term) :-
    term_string(Term, Text, [double_quotes(atom)]).
