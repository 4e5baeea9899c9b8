:- module(prolog_format, [format_spec/2, format_spec//1, format_types/2]).

/** <module> Taking the template of format/2 apart */

:- use_module(library(dcg/basics), [digits//1, string_without//2]).

%!  format_spec(+Template, -Parts) is semidet.
%!  format_spec(-Parts)// is det.
%
%   Parts holds text(String) for plain text, and escape(Argument, Colon, Action) for a directive.
%   Argument is `nothing`, `star`, number(N) or character(Code), and Colon is `colon` or `no_colon`.
format_spec(Template, Parts) :-
    text_to_string(Template, String),
    string_codes(String, Codes),
    phrase(format_spec(Found), Codes),
    Parts = Found.

format_spec([Part|Parts]) -->
    part(Part),
    !,
    format_spec(Parts).
format_spec([]) -->
    [].

part(escape(Argument, Colon, Action)) -->
    "~",
    !,
    argument(Argument),
    ( ":" -> { Colon = colon } ; { Colon = no_colon } ),
    [Code],
    { char_code(Action, Code),
      ( takes(Action, _) -> true ; existence_error(format_character, Action) )
    }.
part(text(String)) -->
    string_without(`~`, [Code|Codes]),
    { string_codes(String, [Code|Codes]) }.

argument(star) --> "*", !.
argument(character(Code)) --> "`", [Code], !.
argument(number(Number)) --> digits([Digit|Digits]), !, { number_codes(Number, [Digit|Digits]) }.
argument(nothing) --> [].

%!  format_types(+Template, -Types) is semidet.
%
%   Types holds the type, as must_be/2 names it, of each argument that Template takes.
format_types(Template, Types) :-
    format_spec(Template, Parts),
    foldl(part_types, Parts, Types, []).

part_types(text(_), Types, Types).
part_types(escape(Argument, _, Action), Types, Tail) :-
    ( Argument == star -> Types = [number|Rest] ; Types = Rest ),
    takes(Action, Own),
    append(Own, Tail, Rest).

takes(Action, Types) :-
    member(Actions-Types,
           [ 'nNt|+~'-[], ikpqw-[any], cdDIrR-[integer], eEfgG-[float], a-[atom], s-[text],
             (@)-[callable], 'W'-[any, list]
           ]),
    sub_atom(Actions, _, 1, _, Action),
    !.
