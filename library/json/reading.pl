% Reads one JSON value off a stream, and leaves whatever follows it.
%
% Style is style(constants(True, False, Null), Strings, Objects). Strings is atom or string, and
% Objects is term or dict(TagName, DefaultTag).

:- module('$json_reading', [read_json/4]).

%!  read_json(+Stream, +Style, +AtEnd, -Value) is det.
%
%   Value is the next value. If there is none it is AtEnd, unless that is `error`.
read_json(In, Style, AtEnd, Value) :-
    next(In, Code),
    (   Code >= 0
    ->  value(Code, In, Style, Value)
    ;   AtEnd == error
    ->  refuse(In, json(unexpected_end_of_file))
    ;   Value = AtEnd
    ).

% The next code that is neither white space nor a byte-order mark.
next(In, Code) :-
    get_code(In, First),
    (   is_blank(First)
    ->  next(In, Code)
    ;   Code = First
    ).

is_blank(0'\s).
is_blank(0'\t).
is_blank(0'\n).
is_blank(0'\r).
is_blank(0xFEFF).

refuse(In, Problem) :-
    line_count(In, Line),
    line_position(In, Column),
    character_count(In, Count),
    throw(error(syntax_error(Problem), stream(In, Line, Column, Count))).

value(0'", In, style(_, Strings, _), Value) :-
    !,
    text(In, String),
    (   Strings == string
    ->  Value = String
    ;   atom_string(Value, String)
    ).
value(0'[, In, Style, Values) :-
    !,
    elements(In, Style, Values).
value(0'{, In, Style, Object) :-
    !,
    members(In, Style, Members),
    Style = style(_, _, Objects),
    object(Objects, Members, Object).
value(0't, In, style(constants(True, _, _), _, _), True) :-
    !,
    rest_of_word(`rue`, true, In).
value(0'f, In, style(constants(_, False, _), _, _), False) :-
    !,
    rest_of_word(`alse`, false, In).
value(0'n, In, style(constants(_, _, Null), _, _), Null) :-
    !,
    rest_of_word(`ull`, null, In).
value(First, In, _, Number) :-
    (   ( First == 0'- ; First >= 0'0, First =< 0'9 )
    ->  numeral(In, Rest),
        catch(number_codes(Number, [First|Rest]), error(syntax_error(_), _),
              refuse(In, illegal_number))
    ;   refuse(In, json(illegal_json))
    ).

rest_of_word([], _, _).
rest_of_word([Code|Codes], Word, In) :-
    (   get_code(In, Code)
    ->  rest_of_word(Codes, Word, In)
    ;   refuse(In, json(json_expected(Word)))
    ).

numeral(In, Codes) :-
    peek_code(In, Code),
    (   ( Code >= 0'0, Code =< 0'9 ; is_in_float(Code) )
    ->  get_code(In, _),
        Codes = [Code|Rest],
        numeral(In, Rest)
    ;   Codes = []
    ).

is_in_float(0'.).
is_in_float(0'e).
is_in_float(0'E).
is_in_float(0'+).
is_in_float(0'-).

% A comma may follow the last element or member, as SWI-Prolog allows.
elements(In, Style, Values) :-
    next(In, First),
    (   First == 0']
    ->  Values = []
    ;   Values = [Value|Rest],
        value(First, In, Style, Value),
        next(In, After),
        (   After == 0',
        ->  elements(In, Style, Rest)
        ;   After == 0']
        ->  Rest = []
        ;   refuse(In, json(illegal_array))
        )
    ).

members(In, Style, Members) :-
    next(In, First),
    (   First == 0'}
    ->  Members = []
    ;   Members = [Name = Value|Rest],
        expect(0'", First, In),
        text(In, String),
        atom_string(Name, String),
        next(In, Colon),
        expect(0':, Colon, In),
        next(In, Start),
        value(Start, In, Style, Value),
        next(In, After),
        (   After == 0',
        ->  members(In, Style, Rest)
        ;   After == 0'}
        ->  Rest = []
        ;   refuse(In, json(illegal_object))
        )
    ).

expect(Wanted, Found, In) :-
    (   Found == Wanted
    ->  true
    ;   refuse(In, json(illegal_json))
    ).

object(term, Members, json(Members)).
object(dict(Name, Default), Members, Dict) :-
    (   Name \== '',
        selectchk(Name = Text, Members, Others),
        ( atom(Text) ; string(Text) )
    ->  atom_string(Tag, Text),
        dict_create(Dict, Tag, Others)
    ;   var(Default)
    ->  dict_create(Dict, _, Members)
    ;   dict_create(Dict, Default, Members)
    ).

% The rest of a string whose opening quote has been read.
text(In, String) :-
    pieces(In, Pieces),
    (   Pieces = [Only]
    ->  String = Only
    ;   atomics_to_string(Pieces, String)
    ).

pieces(In, [Piece|Pieces]) :-
    read_string(In, "\"\\", "", Stop, Piece),
    (   Stop == 0'"
    ->  Pieces = []
    ;   Stop == -1
    ->  refuse(In, json(eof_in_string))
    ;   get_code(In, Letter),
        escape(Letter, In, Code),
        char_code(Character, Code),
        Pieces = [Character|Rest],
        pieces(In, Rest)
    ).

escape(Letter, In, Code) :-
    (   named_escape(Letter, Named)
    ->  Code = Named
    ;   Letter == 0'u
    ->  code_unit(In, Unit),
        code_point(Unit, In, Code)
    ;   refuse(In, json(illegal_string_escape))
    ).

named_escape(0'", 0'").
named_escape(0'\\, 0'\\).
named_escape(0'/, 0'/).
named_escape(0'b, 0'\b).
named_escape(0'f, 0'\f).
named_escape(0'n, 0'\n).
named_escape(0'r, 0'\r).
named_escape(0't, 0'\t).

code_unit(In, Unit) :-
    read_string(In, 4, Digits),
    string_codes(Digits, Codes),
    (   Codes = [_, _, _, _],
        foldl(hexadecimal, Codes, 0, Value)
    ->  Unit = Value
    ;   refuse(In, json(illegal_string_escape))
    ).

hexadecimal(Digit, Before, Value) :-
    code_type(Digit, xdigit(Weight)),
    Value is Before * 16 + Weight.

% A character above U+FFFF is written as two surrogates.
code_point(Unit, In, Code) :-
    (   \+ between(0xD800, 0xDFFF, Unit)
    ->  Code = Unit
    ;   Unit < 0xDC00,
        read_string(In, 2, "\\u"),
        code_unit(In, Low),
        between(0xDC00, 0xDFFF, Low)
    ->  Code is 0x10000 + (Unit - 0xD800) << 10 + (Low - 0xDC00)
    ;   refuse(In, json(illegal_surrogate_pair))
    ).
