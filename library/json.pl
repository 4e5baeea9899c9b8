:- module(json,
          [ atom_json_dict/3, atom_json_term/3, is_json_term/1, is_json_term/2, json_read/2,
            json_read/3, json_read_dict/2, json_read_dict/3, json_write/2, json_write/3,
            json_write_dict/2, json_write_dict/3
          ]).

/** <module> JSON, as terms or as dicts

| JSON | As a term | As a dict |
|---|---|---|
| object | json([Name = Value, ...]) | a dict |
| string | an atom | a string |
| true, false, null | @(true), @(false), @(null) | true, false, null |

An array is a list. The options true(Term), false(Term) and null(Term) choose other constants.
*/

:- use_module(library(json/reading)).
:- use_module(library(json/writing)).

:- multifile json_write_hook/4, json_dict_pairs/2.

%!  json_read(+Stream, -Term) is det.
%!  json_read(+Stream, -Term, +Options) is det.
%
%   Reads one value, and nothing after it. value_string_as(atom|string) says what a string becomes,
%   and end_of_file(Term) what to give, in place of an error, if only white space is left.
json_read(Stream, Term) :-
    json_read(Stream, Term, []).

json_read(Stream, Term, Options) :-
    read_as(term, Stream, Term, Options).

%!  json_read_dict(+Stream, -Value) is det.
%!  json_read_dict(+Stream, -Value, +Options) is det.
%
%   As json_read/3, with objects as dicts. With tag(Name), the member Name gives the tag of its
%   dict; default_tag(Tag) is for the others.
json_read_dict(Stream, Value) :-
    json_read_dict(Stream, Value, []).

json_read_dict(Stream, Value, Options) :-
    read_as(dict, Stream, Value, Options).

read_as(Form, Stream, Value, Options) :-
    constants(Form, Options, Constants),
    reading_defaults(Form, Options, Default, Objects),
    option(value_string_as(Strings), Options, Default),
    one_of([atom, string], Strings),
    option(end_of_file(AtEnd), Options, error),
    read_json(Stream, style(Constants, Strings, Objects), AtEnd, Read),
    Value = Read.

reading_defaults(term, _, atom, term).
reading_defaults(dict, Options, string, dict(Name, Default)) :-
    option(tag(Name), Options, ''),
    option(default_tag(Default), Options, _).

constants(Form, Options, constants(True, False, Null)) :-
    constant(Form, Options, true, True),
    constant(Form, Options, false, False),
    constant(Form, Options, null, Null).

constant(Form, Options, Name, Term) :-
    ( Form == term -> Default = @(Name) ; Default = Name ),
    Option =.. [Name, Term],
    option(Option, Options, Default).

one_of(Choices, Choice) :-
    must_be(atom, Choice),
    (   memberchk(Choice, Choices)
    ->  true
    ;   type_error(oneof(Choices), Choice)
    ).

%!  json_write(+Stream, +Term) is det.
%!  json_write(+Stream, +Term, +Options) is det.
%
%   Writes Term, which may hold dicts too. A member may also be Name-Value or Name(Value), and
%   #(Any) is written as a string, as is any other term with serialize_unknown(true). What is wider
%   than width(Columns) takes several lines, laid out by indent(Columns), step(Columns) and
%   tab(Columns); width(0) keeps to one. With tag(Name), the tag of a dict is its member Name.
%
%   json:json_write_hook(+Term, +Stream, +State, +Options) may write a term itself, and
%   json:json_dict_pairs(+Dict, -Pairs) may order the members of a dict.
json_write(Stream, Term) :-
    json_write(Stream, Term, []).

json_write(Stream, Term, Options) :-
    write_as(term, Stream, Term, Options).

%!  json_write_dict(+Stream, +Value) is det.
%!  json_write_dict(+Stream, +Value, +Options) is det.
%
%   As json_write/3, where the atoms true, false and null are the constants.
json_write_dict(Stream, Value) :-
    json_write_dict(Stream, Value, []).

json_write_dict(Stream, Value, Options) :-
    write_as(dict, Stream, Value, Options).

write_as(Form, Stream, Value, Options) :-
    constants(Form, Options, Constants),
    write_json(Stream, Value, Constants, Options).

%!  atom_json_term(?Text, ?Term, +Options) is det.
%
%   Text is Term in JSON. If Text is unbound, as(atom|string|codes|chars) says what it becomes.
atom_json_term(Text, Term, Options) :-
    convert(term, Text, Term, Options).

%!  atom_json_dict(?Text, ?Value, +Options) is det.
%
%   As atom_json_term/3, with objects as dicts.
atom_json_dict(Text, Value, Options) :-
    convert(dict, Text, Value, Options).

convert(Form, Text, Value, Options) :-
    (   nonvar(Text)
    ->  text_to_string(Text, String),
        setup_call_cleanup(open_string(String, In), read_as(Form, In, Value, Options), close(In))
    ;   option(as(Type), Options, atom),
        one_of([atom, string, codes, chars], Type),
        Sink =.. [Type, Text],
        with_output_to(Sink, ( current_output(Out), write_as(Form, Out, Value, Options) ))
    ).

%!  is_json_term(@Term) is semidet.
%!  is_json_term(@Term, +Options) is semidet.
%
%   Term is JSON in the form that json_read/3 gives.
is_json_term(Term) :-
    is_json_term(Term, []).

is_json_term(Term, Options) :-
    constants(term, Options, Constants),
    acyclic_term(Term),
    is_value(Constants, Term).

is_value(Constants, Term) :-
    nonvar(Term),
    (   is_list(Term)
    ->  maplist(is_value(Constants), Term)
    ;   Term = json(Members)
    ->  is_list(Members),
        maplist(is_member(Constants), Members)
    ;   atomic(Term)
    ->  true
    ;   constant_name(Constants, Term, _)
    ).

is_member(Constants, Member) :-
    nonvar(Member),
    Member = (Name = Value),
    ( atom(Name) -> true ; string(Name) ),
    is_value(Constants, Value).
