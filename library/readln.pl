:- module(readln, [readln/1, readln/2, readln/5]).

/** <module> Reading a line as a list of words */

:- use_module(library(dcg/basics), [digit//1, digits//1]).

%!  readln(-Tokens) is det.
%!  readln(-Tokens, -Last) is det.
%!  readln(-Tokens, -Last, ?Stops, ?WordCodes, ?Case) is det.
%
%   Reads the current input up to one of Stops, by default a newline. Tokens are its words, numbers
%   and punctuation marks, and Last is the code that ended it, or `end_of_file`. WordCodes may
%   occur in words besides letters, by default digits and `_`. Case may be `lowercase`.
readln(Tokens) :-
    readln(Tokens, _).
readln(Tokens, Last) :-
    readln(Tokens, Last, _, _, uppercase).
readln(Tokens, Last, Stops, WordCodes, Case) :-
    codes_or_default(Stops, `\n`, StopCodes),
    codes_or_default(WordCodes, `_0123456789`, Extra),
    read_until(StopCodes, Codes, Stop),
    phrase(tokens(Extra, Case, Read), Codes),
    Tokens-Last = Read-Stop.

codes_or_default(Given, Default, Codes) :-
    (   var(Given)
    ->  Given = Default,
        Codes = Default
    ;   string_codes(Given, Codes)
    ).

read_until(Stops, Codes, Stop) :-
    get_code(Code),
    (   Code =:= -1
    ->  Codes-Stop = []-end_of_file
    ;   memberchk(Code, Stops)
    ->  Codes-Stop = [Code]-Code
    ;   Codes = [Code|Rest],
        read_until(Stops, Rest, Stop)
    ).

tokens(Extra, Case, Tokens) -->
    [Code],
    { \+ code_type(Code, graph) },
    !,
    tokens(Extra, Case, Tokens).
tokens(Extra, Case, [Token|Tokens]) -->
    token(Extra, Case, Token),
    !,
    tokens(Extra, Case, Tokens).
tokens(_, _, []) --> [].

token(_, _, Number) -->
    digit(First),
    digits(Whole),
    (   ".",
        digit(Tenths),
        digits(Rest)
    ->  { append([First|Whole], [0'., Tenths|Rest], Codes) }
    ;   { Codes = [First|Whole] }
    ),
    { number_codes(Number, Codes) }.
token(Extra, Case, Word) -->
    word(Extra, [First|Rest]),
    { atom_codes(Spelt, [First|Rest]),
      (   Case == lowercase
      ->  downcase_atom(Spelt, Word)
      ;   Word = Spelt
      )
    }.
token(_, _, Mark) -->
    [Code],
    { char_code(Mark, Code) }.

word(Extra, [Code|Codes]) -->
    [Code],
    { is_alpha(Code) ; memberchk(Code, Extra) },
    !,
    word(Extra, Codes).
word(_, []) --> [].
