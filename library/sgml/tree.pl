:- module(sgml_tree, [document/3]).

/** <module> From the text of an XML document to its tree

Reading is reading(Options, Declarations, Mistakes), where Mistakes counts them. A Scope is
scope(Open, Space, Namespaces): the names of the open elements, innermost first, the treatment of white
space, and Prefix-Namespace pairs, or `none` if names are left as they are.
*/

:- use_module(library(sgml/doctype)).

%!  document(+Text, +Options, -Content) is det.
%
%   Content is the tree of Text. Options are those of load_xml/3.
document(Text, Options, Content) :-
    option(space(Space), Options, preserve),
    must_be(oneof([preserve, strict, sgml, default, remove]), Space),
    option(line(Line), Options, 1),
    ( Space == strict -> Lines = Text ; replaced("\r\n", "\n", Text, Lines) ),
    '$xml_events'(Lines, Line, Written),
    declarations(Written, Options, Declarations),
    Reading = reading(Options, Declarations, mistakes(0)),
    phrase(resolved(Written, Reading, []), Events),
    first_namespaces(Options, Namespaces),
    content(Events, Reading, scope([], Space, Namespaces), Items, []),
    exclude(is_blank, Items, Outermost),
    maplist(typed_item(Reading), Outermost, Content).

replaced(Old, New, Text, Result) :-
    (   sub_string(Text, _, _, _, Old)
    ->  atomic_list_concat(Parts, Old, Text),
        atomic_list_concat(Parts, New, Atom),
        atom_string(Atom, Result)
    ;   Result = Text
    ).

declarations(Events, Options, Declarations) :-
    findall(entity(Name, Text), member(entity(Name, Text), Options), Given),
    (   \+ option(ignore_doctype(true), Options),
        memberchk(doctype(Doctype), Events)
    ->  doctype_declarations(Doctype, Declared)
    ;   Declared = []
    ),
    ( option(defaults(false), Options) -> exclude(is_default, Declared, Kept) ; Kept = Declared ),
    append(Given, Kept, Declarations).

is_default(default(_, _, _)).

first_namespaces(Options, Namespaces) :-
    (   option(dialect(xmlns), Options)
    ->  findall(Prefix-Namespace,
                ( member(xmlns(Namespace), Options), Prefix = ''
                ; member(xmlns(Prefix, Namespace), Options)
                ),
                Namespaces)
    ;   Namespaces = none
    ).

mistake(reading(Options, _, Mistakes), Line, Format, Arguments) :-
    arg(1, Mistakes, Before),
    Count is Before + 1,
    nb_setarg(1, Mistakes, Count),
    format(atom(Message), Format, Arguments),
    option(max_errors(Limit), Options, 50),
    option(file(File), Options),
    (   Limit >= 0,
        Count > Limit
    ->  throw(error(syntax_error(Message), file(File, Line, 0, 0)))
    ;   option(syntax_errors(quiet), Options)
    ->  true
    ;   print_message(warning, format("~w:~d: ~w", [File, Line, Message]))
    ).

%   References

% Within lists the entities being replaced, none of which may come up again.
resolved([], _, _) --> [].
resolved([Event|Events], Reading, Within) -->
    resolved_event(Event, Reading, Within),
    resolved(Events, Reading, Within).

resolved_event(reference(Name, Line), Reading, Within) -->
    !,
    (   { character(Name, Text) }
    ->  [text(Text)]
    ;   { entity(Name, Reading, Within, Line, Text) }
    ->  { '$xml_events'(Text, Line, Events) },
        resolved(Events, Reading, [Name|Within])
    ;   []
    ).
resolved_event(problem(Message, Line), Reading, _) --> !, { mistake(Reading, Line, "~w", [Message]) }.
resolved_event(doctype(_), _, _) --> !.
resolved_event(Event, _, _) --> [Event].

character(Name, Text) :-
    (   memberchk(Name-Known, [lt-"<", gt-">", amp-"&", quot-"\"", apos-"'"])
    ->  Text = Known
    ;   atom_codes(Name, [0'#|Numeral]),
        ( Numeral = [0'x|Digits] -> Base = 16 ; Base-Digits = 10-Numeral ),
        foldl(add_digit(Base), Digits, 0, Code),
        Code > 0,
        \+ between(0xD800, 0xDFFF, Code),
        string_codes(Text, [Code])
    ).

add_digit(Base, Digit, Before, Value) :-
    code_type(Digit, xdigit(Weight)),
    Weight < Base,
    Value is Before * Base + Weight,
    Value =< 0x10FFFF.

entity(Name, Reading, Within, Line, Text) :-
    Reading = reading(_, Declarations, _),
    (   memberchk(Name, Within)
    ->  mistake(Reading, Line, "the entity &~w; refers to itself", [Name]),
        fail
    ;   memberchk(entity(Name, Declared), Declarations)
    ->  atom_string(Declared, Text)
    ;   mistake(Reading, Line, "unknown entity &~w;", [Name]),
        fail
    ).

% In an attribute, each white space character that is written out becomes a space.
attribute_text(Written, Reading, Within, Line, Text) :-
    split_string(Written, "\t\n\r", "", Words),
    ( Words = [Spaced] -> true ; atomic_list_concat(Words, ' ', Spaced) ),
    split_string(Spaced, "&", "", [First|Others]),
    (   Others == []
    ->  Text = First
    ;   maplist(after_ampersand(Reading, Within, Line), Others, Pieces),
        atomics_to_string([First|Pieces], Text)
    ).

after_ampersand(Reading, Within, Line, Part, Piece) :-
    (   once(sub_string(Part, Length, 1, After, ";"))
    ->  sub_atom(Part, 0, Length, _, Name),
        sub_string(Part, _, After, 0, Rest),
        (   character(Name, Text)
        ->  true
        ;   entity(Name, Reading, Within, Line, Written)
        ->  attribute_text(Written, Reading, [Name|Within], Line, Text)
        ;   Text = ""
        ),
        string_concat(Text, Rest, Piece)
    ;   string_concat("&", Part, Piece)
    ).

%   Elements

% Items are what comes before the end of the innermost open element, and Rest starts at that end.
content([], _, _, [], []).
content([Event|Events], Reading, Scope, Items, Rest) :-
    item(Event, Events, Reading, Scope, Items, Rest).

item(text(First), Events, Reading, Scope, [Text|Items], Rest) :-
    following_texts(Events, Others, After),
    ( Others == [] -> Text = First ; atomics_to_string([First|Others], Text) ),
    content(After, Reading, Scope, Items, Rest).
item(pi(Text), Events, Reading, Scope, [pi(Text)|Items], Rest) :-
    content(Events, Reading, Scope, Items, Rest).
item(start(Tag, Written, Line), Events, Reading, Scope, [Element|Items], Rest) :-
    element(Tag, Written, Line, Events, Reading, Scope, Element, After),
    content(After, Reading, Scope, Items, Rest).
item(end(Tag, Line), Events, Reading, Scope, Items, Rest) :-
    Scope = scope(Open, _, _),
    (   memberchk(Tag, Open)
    ->  Items = [],
        Rest = [end(Tag, Line)|Events]
    ;   mistake(Reading, Line, "</~w> closes nothing", [Tag]),
        content(Events, Reading, Scope, Items, Rest)
    ).

following_texts(Events, Texts, Rest) :-
    (   Events = [text(Text)|Others]
    ->  Texts = [Text|More],
        following_texts(Others, More, Rest)
    ;   Texts-Rest = []-Events
    ).

element(Tag, Written, Line, Events, Reading, Outer, element(Name, Attributes, Content), After) :-
    with_defaults(Reading, Tag, Written, Complete),
    maplist(attribute_value(Reading, Line), Complete, Pairs),
    inner_scope(Outer, Tag, Pairs, Scope),
    Scope = scope(_, Space, Namespaces),
    expanded_name(element, Namespaces, Reading, Line, Tag, Name),
    maplist(attribute(Tag, Namespaces, Reading, Line), Pairs, Attributes),
    content(Events, Reading, Scope, Items, Rest),
    (   Rest = [end(Tag, _)|After]
    ->  true
    ;   mistake(Reading, Line, "<~w> is not closed", [Tag]),
        After = Rest
    ),
    ( is_declared(Reading, no_text(Tag)) -> exclude(is_blank, Items, Meant) ; Meant = Items ),
    spaced(Space, Meant, Spaced),
    maplist(typed_item(Reading), Spaced, Content).

is_declared(reading(_, Declarations, _), Declaration) :-
    memberchk(Declaration, Declarations).

with_defaults(reading(_, Declarations, _), Tag, Written, Complete) :-
    (   memberchk(default(Tag, _, _), Declarations)
    ->  findall(Name = Text,
                ( member(default(Tag, Name, Text), Declarations), \+ memberchk(Name = _, Written) ),
                Defaults),
        append(Written, Defaults, Complete)
    ;   Complete = Written
    ).

attribute_value(Reading, Line, Name = Written, Name = Text) :-
    attribute_text(Written, Reading, [], Line, Text).

attribute(Tag, Namespaces, Reading, Line, Written = Text, Name = Value) :-
    Reading = reading(Options, _, _),
    (   memberchk(qualify_attributes(true), Options),
        Namespaces \== none,
        \+ sub_atom(Written, _, _, _, :),
        expanded_name(element, Namespaces, Reading, Line, Tag, Namespace:_)
    ->  Name = Namespace:Written
    ;   expanded_name(attribute, Namespaces, Reading, Line, Written, Name)
    ),
    (   is_declared(Reading, list(Tag, Written))
    ->  split_string(Text, " ", " ", Parts),
        exclude(==(""), Parts, Words),
        maplist(atom_string, Value, Words)
    ;   typed(attribute_value(string), Reading, Text, Value)
    ).

typed_item(Reading, Item, Typed) :-
    ( string(Item) -> typed(cdata(string), Reading, Item, Typed) ; Typed = Item ).

typed(KeepsString, reading(Options, _, _), Text, Typed) :-
    ( memberchk(KeepsString, Options) -> Typed = Text ; atom_string(Typed, Text) ).

inner_scope(scope(Open, Space0, Namespaces0), Tag, Pairs, scope([Tag|Open], Space, Namespaces)) :-
    (   memberchk('xml:space' = Text, Pairs),
        atom_string(Asked, Text),
        memberchk(Asked, [preserve, sgml, default, remove])
    ->  Space = Asked
    ;   Space = Space0
    ),
    (   Namespaces0 == none
    ->  Namespaces = none
    ;   foldl(declare_namespace, Pairs, Namespaces0, Namespaces)
    ).

%   Namespaces

declare_namespace(Name = Text, Outer, Namespaces) :-
    (   ( Name == xmlns -> Prefix = '' ; atom_concat('xmlns:', Prefix, Name) )
    ->  atom_string(Namespace, Text),
        Namespaces = [Prefix-Namespace|Outer]
    ;   Namespaces = Outer
    ).

% An attribute with no prefix is in no namespace.
expanded_name(Kind, Namespaces, Reading, Line, Written, Name) :-
    (   Namespaces == none
    ->  Name = Written
    ;   once(sub_atom(Written, Before, 1, After, :))
    ->  sub_atom(Written, 0, Before, _, Prefix),
        sub_atom(Written, _, After, 0, Local),
        (   memberchk(Prefix, [xml, xmlns])
        ->  qualified(Reading, '', Prefix, Local, Name)
        ;   memberchk(Prefix-Namespace, Namespaces)
        ->  qualified(Reading, Prefix, Namespace, Local, Name)
        ;   mistake(Reading, Line, "the prefix ~w is not declared", [Prefix]),
            qualified(Reading, Prefix, Prefix, Local, Name)
        )
    ;   Kind == element,
        memberchk(''-Namespace, Namespaces),
        Namespace \== ''
    ->  qualified(Reading, '', Namespace, Written, Name)
    ;   Name = Written
    ).

qualified(reading(Options, _, _), Prefix, Namespace, Local, Name) :-
    (   memberchk(keep_prefix(true), Options)
    ->  Name = ns(Prefix, Namespace):Local
    ;   Name = Namespace:Local
    ).

%   White space

spaced(preserve, Items, Items).
spaced(strict, Items, Items).
spaced(remove, Items, Spaced) :-
    exclude(is_blank, Items, Others),
    maplist(on_text(trimmed), Others, Spaced).
spaced(sgml, Items, Spaced) :-
    exclude(is_blank, Items, Meant),
    without_outer_breaks(Meant, Spaced).
spaced(default, Items, Spaced) :-
    spaced(sgml, Items, Inner),
    maplist(on_text(collapsed), Inner, Spaced).

on_text(Change, Item, Changed) :-
    ( string(Item) -> call(Change, Item, Changed) ; Changed = Item ).

is_blank(Item) :-
    string(Item),
    split_string(Item, "", " \t\r\n", [""]).

without_outer_breaks(Items, Inner) :-
    (   Items = [First|Others],
        string(First),
        string_concat("\n", Start, First)
    ->  Started = [Start|Others]
    ;   Started = Items
    ),
    (   append(Front, [Last], Started),
        string(Last),
        string_concat(End, "\n", Last)
    ->  append(Front, [End], Inner)
    ;   Inner = Started
    ).

trimmed(Text, Trimmed) :-
    normalize_space(string(Trimmed), Text).

% The marks keep a space at either end from being trimmed.
collapsed(Text, Collapsed) :-
    atomics_to_string([<, Text, >], Marked),
    trimmed(Marked, Trimmed),
    sub_string(Trimmed, 1, _, 1, Collapsed).
