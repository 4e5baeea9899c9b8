% Writes JSON, laid out as SWI-Prolog does it: on one line what fits, and else an item a line.
%
% Page is page(Stream, Constants, Width, Step, Tab, Options). Indent is the column of the items
% around the one being written, or `flat` inside something that is known to fit.

:- module('$json_writing', [constant_name/3, write_json/4]).

%!  write_json(+Stream, +Value, +Constants, +Options) is det.
%
%   Writes Value. Constants is constants(True, False, Null).
write_json(Out, Value, Constants, Options) :-
    must_be(acyclic, Value),
    setting(width(Width), nonneg, 72, Options),
    setting(step(Step), positive_integer, 2, Options),
    setting(tab(Tab), positive_integer, 8, Options),
    setting(indent(Indent), nonneg, 0, Options),
    value(Value, page(Out, Constants, Width, Step, Tab, Options), Indent).

setting(Option, Type, Default, Options) :-
    option(Option, Options, Default),
    arg(1, Option, Value),
    must_be(Type, Value).

%!  constant_name(+Constants, @Term, -Name) is semidet.
%
%   Term stands for the constant Name.
constant_name(constants(True, False, Null), Term, Name) :-
    (   Term == True
    ->  Name = true
    ;   Term == False
    ->  Name = false
    ;   Term == Null
    ->  Name = null
    ).

% Member is Name = Value, Name-Value or Name(Value).
name_and_value(Key = Term, Name, Value) => Name = Key, Value = Term.
name_and_value(Key - Term, Name, Value) => Name = Key, Value = Term.
name_and_value(Member, Name, Value) =>
    compound(Member),
    compound_name_arguments(Member, Name, [Value]).

value(Value, Page, Indent) :-
    Page = page(Out, Constants, _, _, _, Options),
    (   var(Value)
    ->  instantiation_error(Value)
    ;   json:json_write_hook(Value, Out, Indent, Options)
    ->  true
    ;   container(Value, Page, Kind, Items)
    ->  bracketed(Kind, Items, Page, Indent)
    ;   constant_name(Constants, Value, Name)
    ->  write(Out, Name)
    ;   number(Value)
    ->  numeral(Value, Numeral),
        write(Out, Numeral)
    ;   as_text(Value, Options, Text)
    ->  quoted(Text, Out)
    ;   type_error(json_term, Value)
    ).

container(Value, Page, Kind, Items) :-
    (   is_list(Value)
    ->  Kind = array,
        Items = Value
    ;   Value = json(Items)
    ->  Kind = object,
        must_be(list, Items)
    ;   is_dict(Value, Tag)
    ->  Kind = object,
        ( json:json_dict_pairs(Value, Pairs) -> true ; dict_pairs(Value, _, Pairs) ),
        arg(6, Page, Options),
        (   nonvar(Tag),
            option(tag(Name), Options),
            Name \== ''
        ->  Items = [Name - #(Tag)|Pairs]
        ;   Items = Pairs
        )
    ).

numeral(Number, Numeral) :-
    (   integer(Number)
    ->  Numeral = Number
    ;   float(Number),
        float_class(Number, Class),
        memberchk(Class, [infinite, nan])
    ->  type_error(json_term, Number)
    ;   Numeral is float(Number)
    ).

as_text(Value, Options, Text) :-
    (   ( atom(Value) ; string(Value) )
    ->  Text = Value
    ;   Value = #(Term)
    ->  as_text(Term, [serialize_unknown(true)], Text)
    ;   option(serialize_unknown(true), Options),
        term_string(Value, Text)
    ).

brackets(array, '[', ']').
brackets(object, '{', '}').

bracketed(Kind, Items, Page, Indent) :-
    Page = page(Out, _, Width, Step, _, _),
    brackets(Kind, Open, Close),
    (   Indent \== flat,
        line_position(Out, Column),
        Column =< Indent
    ->  true
    ;   put_char(Out, ' ')
    ),
    put_char(Out, Open),
    (   (   Indent == flat
        ;   Width =:= 0
        ;   Room is Width - Indent,
            items_fit(Items, Kind, Page, Room, _)
        )
    ->  items(Items, Kind, Page, flat),
        ( Kind == array, Items \== [] -> put_char(Out, ' ') ; true )
    ;   Inner is Indent + Step,
        items(Items, Kind, Page, Inner),
        new_line(Page, Indent)
    ),
    put_char(Out, Close).

items([], _, _, _).
items([Item|Items], Kind, Page, Indent) :-
    arg(1, Page, Out),
    ( Indent == flat -> true ; new_line(Page, Indent) ),
    item(Kind, Item, Page, Indent),
    (   Items == []
    ->  true
    ;   Indent == flat
    ->  write(Out, ', ')
    ;   put_char(Out, ',')
    ),
    items(Items, Kind, Page, Indent).

item(array, Value, Page, Indent) :-
    value(Value, Page, Indent).
item(object, Member, Page, Indent) :-
    member_parts(Member, Name, Value),
    arg(1, Page, Out),
    quoted(Name, Out),
    put_char(Out, :),
    value(Value, Page, Indent).

member_parts(Member, Name, Value) :-
    (   name_and_value(Member, Name, Value)
    ->  ( atomic(Name) -> true ; must_be(text, Name) )
    ;   must_be(nonvar, Member),
        type_error(pair, Member)
    ).

new_line(page(Out, _, _, _, Tab, _), Indent) :-
    Tabs is Indent // Tab,
    Spaces is Indent mod Tab,
    format(Out, "~n~*c~*c", [Tabs, 0'\t, Spaces, 0'\s]).

% Counts down the columns that are left, and fails once there are none, so that a large value is
% not gone through at each level. Like SWI-Prolog, it leaves out escapes and some spaces.
items_fit(Items, Kind, Page, Room0, Room) :-
    (   Items == []
    ->  take(2, Room0, Room)
    ;   foldl(item_fits(Kind, Page), Items, Room0, Room)
    ).

item_fits(array, Page, Value, Room0, Room) :-
    take(2, Room0, Room1),
    fits(Value, Page, Room1, Room).
item_fits(object, Page, Member, Room0, Room) :-
    member_parts(Member, Name, Value),
    string_length(Name, Length),
    take(Length + 6, Room0, Room1),
    fits(Value, Page, Room1, Room).

fits(Value, Page, Room0, Room) :-
    must_be(nonvar, Value),
    arg(2, Page, Constants),
    (   container(Value, Page, Kind, Items)
    ->  items_fit(Items, Kind, Page, Room0, Room)
    ;   (   constant_name(Constants, Value, Name)
        ->  Text-Quotes = Name-0
        ;   number(Value)
        ->  Text-Quotes = Value-0
        ;   atomic(Value)
        ->  Text-Quotes = Value-2
        ;   term_string(Value, Text),
            Quotes = 2
        ),
        string_length(Text, Length),
        take(Length + Quotes, Room0, Room)
    ).

take(Columns, Room0, Room) :-
    Room is Room0 - Columns,
    Room >= 0.

quoted(Text, Out) :-
    string_codes(Text, Codes),
    escaped(Codes, Escaped),
    format(Out, "\"~s\"", [Escaped]).

% `</` is broken up so that the text can stand inside an HTML script element.
escaped([], []).
escaped([Code|Codes], Escaped) :-
    (   Code > 0'\\
    ->  Escaped = [Code|Rest]
    ;   letter(Code, Letter)
    ->  Escaped = [0'\\, Letter|Rest]
    ;   Code < 0'\s
    ->  format(codes(Escaped, Rest), "\\u~|~`0t~16r~4+", [Code])
    ;   Code == 0'<,
        Codes = [0'/|_]
    ->  Escaped = [Code, 0'\\|Rest]
    ;   Escaped = [Code|Rest]
    ),
    escaped(Codes, Rest).

letter(0'", 0'").
letter(0'\\, 0'\\).
letter(0'\b, 0'b).
letter(0'\f, 0'f).
letter(0'\n, 0'n).
letter(0'\r, 0'r).
letter(0'\t, 0't).
