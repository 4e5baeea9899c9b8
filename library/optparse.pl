:- module(optparse, [opt_arguments/3, opt_help/2, opt_parse/4, opt_parse/5]).

/** <module> Command-line options, from a list that describes them

A specification is a list with, for each option, a list of opt(Key) and any of type(Type),
default(Value), shortflags(Letters), longflags(Names), meta(Name) and help(TextOrLines). The types
are `boolean`, `atom`, `integer`, `float` and `term`; optparse:parse_type/3 adds others.
*/

:- multifile parse_type/3.

%!  opt_arguments(+Specification, -Options, -Positional) is det.
%
%   As opt_parse/4, for the program's own arguments.
opt_arguments(Specification, Options, Positional) :-
    current_prolog_flag(argv, Arguments),
    opt_parse(Specification, Arguments, Options, Positional).

%!  opt_parse(+Specification, +Arguments, -Options, -Positional) is det.
%!  opt_parse(+Specification, +Arguments, -Options, -Positional, +Settings) is det.
%
%   Options holds Key(Value) for the defaults and then for the flags in Arguments. Settings are
%   output_functor(Name), for Name(Key, Value), duplicated_flags(keeplast, keepfirst or keepall),
%   and allow_empty_flag_spec(false), which refuses an option that has no flag.
%
%   @error existence_error(commandline_option, Flag) for a flag that is not described.
opt_parse(Specification, Arguments, Options, Positional) :-
    opt_parse(Specification, Arguments, Options, Positional, []).

opt_parse(Specification, Arguments, Options, Positional, Settings) :-
    require_specification(Specification),
    forall(( option(allow_empty_flag_spec(false), Settings),
             member(Described, Specification),
             \+ help_row(Described, _)
           ),
           throw(error(domain_error(non_empty_flag_spec, Described), _))),
    must_be(list(atomic), Arguments),
    scan(Arguments, Specification, Given, Rest),
    option(duplicated_flags(Keep), Settings, keeplast),
    must_be(oneof([keepall, keepfirst, keeplast]), Keep),
    kept(Keep, Given, Kept),
    findall(Key-Default,
            ( member(Described, Specification),
              memberchk(opt(Key), Described),
              \+ memberchk(Key-_, Kept),
              default(Described, Default)
            ),
            Pairs, Kept),
    option(output_functor(Functor), Settings, 'OPTION'),
    maplist(output(Functor), Pairs, Options),
    Positional = Rest.

require_specification(Specification) :-
    must_be(list(list(compound)), Specification),
    forall(( member(Described, Specification), \+ memberchk(opt(_), Described) ),
           existence_error(opt, Described)),
    forall(( member(Described, Specification), member(Item, Described), \+ describes(Item) ),
           domain_error(opt_spec, Item)).

describes(Item) :-
    memberchk(Item, [opt(_), type(_), default(_), shortflags(_), longflags(_), meta(_), help(_)]).

default(Described, Value) :-
    ( memberchk(default(Default), Described), Default \== '_' -> Value = Default ; true ).

kept(keepall, Pairs, Pairs).
kept(keepfirst, Pairs, Kept) :-
    findall(Key-Value, distinct(Key, member(Key-Value, Pairs)), Kept).
kept(keeplast, Pairs, Kept) :-
    reverse(Pairs, Backwards),
    kept(keepfirst, Backwards, Firsts),
    reverse(Firsts, Kept).

output(Functor, Key-Value, Option) :-
    ( Functor == 'OPTION' -> Option =.. [Key, Value] ; Option =.. [Functor, Key, Value] ).

scan([], _, [], []).
scan([Argument|Arguments], Specification, Pairs, Positional) :-
    (   flag_parts(Argument, Flag, Attached)
    ->  flag_value(Specification, Flag, Attached, Arguments, Pair, Rest),
        Pairs = [Pair|More],
        scan(Rest, Specification, More, Positional)
    ;   Positional = [Argument|Others],
        scan(Arguments, Specification, Pairs, Others)
    ).

% Attached is [Text] if the argument holds the value too, and else [].
flag_parts(Argument, Flag, Attached) :-
    (   atom_concat(--, Long, Argument)
    ->  starts_with_letter(Long, _, _),
        (   once(sub_atom(Long, Before, 1, After, =))
        ->  sub_atom(Long, 0, Before, _, Flag),
            sub_atom(Long, _, After, 0, Text),
            Attached = [Text]
        ;   Flag-Attached = Long-[]
        )
    ;   atom_concat(-, Short, Argument),
        starts_with_letter(Short, Flag, Text),
        (   sub_atom(Text, 0, _, _, =)
        ->  syntax_error('disallowed: <shortflag>=<value>')
        ;   exclude(==(''), [Text], Attached)
        )
    ).

starts_with_letter(Atom, Letter, Rest) :-
    sub_atom(Atom, 0, 1, Left, Letter),
    char_type(Letter, csymf),
    sub_atom(Atom, 1, Left, 0, Rest).

flag_value(Specification, Flag, Attached, Arguments, Key-Value, Rest) :-
    (   described(Specification, Flag, Key, Type)
    ->  value_text(Attached, Arguments, Type, Text, Rest),
        value(Type, Text, Value)
    ;   atom_concat('no-', Positive, Flag),
        described(Specification, Positive, Key, boolean)
    ->  Value-Rest = false-Arguments
    ;   existence_error(commandline_option, Flag)
    ).

described(Specification, Flag, Key, Type) :-
    member(Described, Specification),
    ( memberchk(shortflags(Flags), Described) ; memberchk(longflags(Flags), Described) ),
    memberchk(Flag, Flags),
    memberchk(opt(Key), Described),
    option(type(Type), Described, term).

value_text([Text], Arguments, _, Text, Arguments).
value_text([], Arguments, Type, Text, Rest) :-
    (   Arguments = [Text|Rest],
        ( Type == boolean -> memberchk(Text, [true, false]) ; \+ flag_parts(Text, _, _) )
    ->  true
    ;   Rest = Arguments,
        ( Type == boolean -> Text = true ; Text = '' )
    ).

value(Type, Text, Value) :-
    atom_codes(Text, Codes),
    (   parse_type(Type, Codes, Value)
    ->  true
    ;   parsed(Type, Codes, Value)
    ->  true
    ;   type_error(flag_value, Type)
    ).

parsed(atom, Codes, Atom) :- atom_codes(Atom, Codes).
parsed(boolean, `true`, true).
parsed(boolean, `false`, false).
parsed(float, Codes, Float) :- number_codes(Float, Codes), float(Float).
parsed(integer, Codes, Integer) :- number_codes(Integer, Codes), integer(Integer).
parsed(term, Codes, Term) :- string_codes(Text, Codes), term_string(Term, Text).

%!  opt_help(+Specification, -Help) is det.
%
%   Help is an atom with a line or more for each option that has a flag.
opt_help(Specification, Help) :-
    require_specification(Specification),
    convlist(help_row, Specification, Rows),
    foldl(widest, Rows, [0, 0, 0], Widths),
    with_output_to(atom(Help), forall(member(Row, Rows), write_row(Row, Widths))).

% The long flags of a row but the last have a line of their own.
help_row(Described, row(Longs, [Last, Shorts, Value], Text)) :-
    option(longflags(Names), Described, []),
    option(shortflags(Letters), Described, []),
    Names-Letters \== []-[],
    maplist(atom_concat(--), Names, Flags),
    ( append(Longs, [Last], Flags) -> true ; Longs-Last = []-'' ),
    maplist(atom_concat(-), Letters, Dashed),
    atomic_list_concat(Dashed, ',', Shorts),
    ( memberchk(meta(Meta), Described) -> atom_concat(Meta, :, Label) ; Label = '' ),
    option(type(Type), Described, term),
    default(Described, Default),
    ignore(Default = '_'),
    format(atom(Value), "~w~w=~w", [Label, Type, Default]),
    option(help(Text), Described, '').

widest(row(Longs, [Last|Cells], _), [Long0|Widths0], [Long|Widths]) :-
    foldl(wider, [Last|Longs], Long0, Long),
    maplist(wider, Cells, Widths0, Widths).

wider(Text, Width0, Width) :-
    atom_length(Text, Length),
    Width is max(Width0, Length).

write_row(row(Longs, Cells, Text), Widths) :-
    forall(member(Long, Longs), format("~w,~n", [Long])),
    foldl(write_cell, Cells, Widths, 0, Column),
    (   Text = [First|Later]
    ->  maplist(atom_concat('  '), Later, Indented),
        Lines = [First|Indented]
    ;   split_string(Text, " ", " ", Words),
        Room is max(20, 78 - Column),
        wrapped(Words, Room, Lines)
    ),
    format(atom(Break), "~n~*c", [Column, 0'\s]),
    atomic_list_concat(Lines, Break, Joined),
    format("~w~n", [Joined]).

write_cell(Cell, Width, Start, End) :-
    End is Start + Width + 2,
    format("~w~t~*|", [Cell, End]).

wrapped([Line], _, [Line]) :- !.
wrapped([Line, Word|Words], Room, Lines) :-
    atomic_list_concat([Line, Word], ' ', Longer),
    (   atom_length(Longer, Length),
        Length =< Room
    ->  wrapped([Longer|Words], Room, Lines)
    ;   Lines = [Line|Rest],
        atom_concat('  ', Word, Next),
        wrapped([Next|Words], Room, Rest)
    ).
