:- module(yaml, [yaml_read/2, yaml_write/2, yaml_write/3]).

/** <module> YAML documents as lists and dicts

A clause for yaml:tagged(Tag, String, Value) converts the scalars that have a tag.
*/

:- use_module(library(dcg/basics), [digit//1, digits//1]).

:- multifile tagged/3, prolog:error_message//1.

prolog:error_message(yaml_error(_, Problem)) --> ['invalid YAML: ~w'-[Problem]].

%!  yaml_read(+Input, -Term) is semidet.
%
%   Term is the document in Input, which is a stream, string(Text) or a file. A mapping is a dict,
%   and a scalar a number, `true`, `false`, `null`, a string, or tag(Tag, String). Fails if there
%   are several documents.
yaml_read(Input, Term) :-
    must_be(nonvar, Input),
    (   Input = string(Text) -> true
    ;   is_stream(Input) -> read_string(Input, _, Text)
    ;   read_file_to_string(Input, Text, [encoding(utf8)])
    ),
    '$yaml_parse'(Text, Events),
    (   Events = [document|Body]
    ->  empty_assoc(Anchors),
        node(Found, Anchors, _, Body, Rest),
        Rest == [],
        Term = Found
    ;   true
    ).

node(Term, Anchors0, Anchors) --> [Event], node(Event, Term, Anchors0, Anchors).

node(alias(Name), Term, Anchors, Anchors) -->
    { get_assoc(Name, Anchors, Term) -> true ; existence_error(anchor, Name) }.
node(scalar(Name, Tag, String), Term, Anchors0, Anchors) -->
    { scalar_value(Tag, String, Term), anchored(Name, Term, Anchors0, Anchors) }.
node(sequence(Name, Tag), Term, Anchors0, Anchors) -->
    { anchored(Name, Term, Anchors0, Anchors1) },
    items(Items, Anchors1, Anchors),
    { with_tag(Tag, seq, Items, Term) }.
node(mapping(Name, Tag), Term, Anchors0, Anchors) -->
    { anchored(Name, Term, Anchors0, Anchors1) },
    entries(Pairs, Anchors1, Anchors),
    { dict_pairs(Dict, yaml, Pairs), with_tag(Tag, map, Dict, Term) }.

anchored(Name, Term, Anchors0, Anchors) :-
    ( Name == [] -> Anchors = Anchors0 ; put_assoc(Name, Anchors0, Term, Anchors) ).

with_tag(Tag, Usual, Value, Term) :-
    ( ( Tag == [] ; standard_tag(Usual, Tag) ) -> Term = Value ; Term = tag(Tag, Value) ).

standard_tag(Name, Tag) :-
    atom_concat('tag:yaml.org,2002:', Name, Tag).

items([], Anchors, Anchors) --> [end], !.
items([Item|Items], Anchors0, Anchors) -->
    node(Item, Anchors0, Anchors1), items(Items, Anchors1, Anchors).

entries([], Anchors, Anchors) --> [end], !.
entries([Key-Value|Pairs], Anchors0, Anchors) -->
    node(Name, Anchors0, Anchors1),
    { string(Name) -> atom_string(Key, Name) ; Key = Name },
    node(Value, Anchors1, Anchors2),
    entries(Pairs, Anchors2, Anchors).

scalar_value([], String, Value) :- !, ( implied(String, Found) -> Value = Found ; Value = String ).
scalar_value(Tag, String, Value) :- tagged(Tag, String, Value), !.
scalar_value(Tag, String, Value) :- standard_tag(Name, Tag), standard_value(Name, String, Value), !.
scalar_value(Tag, String, tag(Tag, String)).

standard_value(str, String, String).
standard_value(null, String, null) :- ( String == "" ; implied(String, null) ).
standard_value(bool, String, Value) :- implied(String, Value), memberchk(Value, [true, false]).
standard_value(int, String, Value) :- implied(String, Value), integer(Value).
standard_value(float, String, Value) :-
    implied(String, Number),
    ( float(Number) -> Value = Number ; integer(Number), Value is float(Number) ).
standard_value(binary, String, Bytes) :-
    split_string(String, " \n", "", Lines),
    atomics_to_string(Lines, Encoded),
    base64_encoded(Bytes, Encoded, [encoding(iso_latin_1)]).

% The value of a scalar without a tag, if that is not the string itself.
implied(String, Value) :-
    (   word(Spellings, Meaning),
        memberchk(String, Spellings)
    ->  ( Meaning = float(Expression) -> Value is Expression ; Value = Meaning )
    ;   string_code(1, String, First),
        memberchk(First, `-.0123456789`),
        string_codes(String, Codes),
        phrase(numeral(Prolog), Codes),
        catch(number_codes(Number, Prolog), error(syntax_error(_), _), fail)
    ->  Value = Number
    ).

word(["null", "Null", "NULL", "~"], null).
word(["true", "True", "TRUE"], true).
word(["false", "False", "FALSE"], false).
word([".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"], float(inf)).
word(["-.inf", "-.Inf", "-.INF"], float(-inf)).
word([".nan", ".NaN", ".NAN"], float(nan)).

% Codes spell the same number in Prolog.
numeral([0'0, Base|Digits], [0'0, Base|Digits], []) :-
    memberchk(Base, `xo`),
    forall(member(Digit, Digits), code_type(Digit, xdigit(_))).
numeral(Codes) -->
    ( "-" -> { Sign = `-` } ; { Sign = [] } ),
    digits(Whole),
    ( "." -> digits(Fraction) ; { Fraction = [] } ),
    exponent(Exponent),
    {   Whole \= [0'0, _|_],
        Whole-Fraction \== []-[],
        (   Fraction-Exponent == []-[]
        ->  append(Sign, Whole, Codes)
        ;   append([Sign, `0`, Whole, `.`, Fraction, `0`, Exponent], Codes)
        )
    }.

exponent(Codes) -->
    (   ( "e" | "E" )
    ->  ( "-" -> { Sign = 0'- } ; ( "+" | [] ), { Sign = 0'+ } ),
        digit(First),
        digits(Rest),
        { Codes = [0'e, Sign, First|Rest] }
    ;   { Codes = [] }
    ).

%!  yaml_write(+Stream, +Term) is det.
%!  yaml_write(+Stream, +Term, +Options) is det.
%
%   Writes Term as a document. The options are Booleans: `canonical`, `unicode`, `implicit` (no
%   `---` and `...`), and `factorize`, which writes equal collections once. A cyclic term is always
%   factorized.
yaml_write(Stream, Term) :-
    yaml_write(Stream, Term, []).

yaml_write(Stream, Term, Options) :-
    option(canonical(IsCanonical), Options, false),
    option(unicode(IsUnicode), Options, true),
    option(implicit(IsImplicit), Options, true),
    empty_assoc(None),
    (   ( option(factorize(true), Options) ; cyclic_term(Term) )
    ->  phrase(events(Term, None, _), Events),
        foldl(name_anchor, Events, 1, _)
    ;   phrase(events(Term, unshared, _), Events)
    ),
    '$yaml_emit'(Events, IsCanonical, IsUnicode, IsImplicit, String),
    write(Stream, String).

% Seen maps each collection so far to its anchor, which becomes used(Name) when it is met again.
events(Term, Seen0, Seen) -->
    { must_be(nonvar, Term) },
    (   { collection(Term, Kind, Tag, Members) }
    ->  (   { Seen0 \== unshared, get_assoc(Term, Seen0, Anchor) }
        ->  { Anchor = used(Name), Seen = Seen0 },
            [alias(Name)]
        ;   { ( Seen0 == unshared -> Seen1 = Seen0 ; put_assoc(Term, Seen0, Anchor, Seen1) ),
              Start =.. [Kind, Anchor, Tag]
            },
            [Start], all_events(Members, Seen1, Seen), [end]
        )
    ;   { scalar_text(Term, Tag, String), Seen = Seen0 },
        [scalar([], Tag, String)]
    ).

all_events([], Seen, Seen) --> [].
all_events([Term|Terms], Seen0, Seen) -->
    events(Term, Seen0, Seen1), all_events(Terms, Seen1, Seen).

collection(List, sequence, [], List) :- is_list(List).
collection(Dict, mapping, [], Members) :-
    is_dict(Dict),
    dict_pairs(Dict, _, Pairs),
    foldl(key_and_value, Pairs, Members, []).
collection(tag(Tag, Term), Kind, Tag, Members) :-
    atom(Tag), nonvar(Term), collection(Term, Kind, [], Members).

key_and_value(Key-Value) --> [Key, Value].

name_anchor(Event, Number0, Number) :-
    (   compound(Event),
        arg(1, Event, Anchor),
        nonvar(Anchor),
        Anchor = used(Name)
    ->  atom_concat(a, Number0, Name),
        setarg(1, Event, Name),
        Number is Number0 + 1
    ;   Number = Number0
    ).

scalar_text(Term, Tag, String) :-
    (   string(Term)
    ->  String = Term,
        ( implied(Term, _) -> standard_tag(str, Tag) ; Tag = [] )
    ;   float(Term),
        word([Spelling|_], float(Expression)),
        Special is Expression,
        ( Term == Special ; float_class(Term, nan), float_class(Special, nan) )
    ->  Tag-String = []-Spelling
    ;   atomic(Term)
    ->  Tag = [],
        atom_string(Term, String)
    ;   Term = tag(Tag, Text),
        atom(Tag),
        atomic(Text)
    ->  atom_string(Text, String)
    ;   tagged(Tag, Text, Term)
    ->  atom_string(Text, String)
    ;   type_error(yaml_scalar, Term)
    ).
