:- module(sgml,
          [ iri_xml_namespace/2, iri_xml_namespace/3, load_structure/3, load_xml/3, load_xml_file/2,
            xml_is_dom/1, xml_name/1, xml_name/2, xml_quote_attribute/2, xml_quote_attribute/3,
            xml_quote_cdata/2, xml_quote_cdata/3, xsd_number_string/2
          ]).

/** <module> Reading XML

A document is a list of element(Name, Attributes, Content), pi(Text) and texts. An attribute is
Name = Value. Nothing but the document is ever opened: an external DTD or entity is not read.
*/

:- use_module(library(sgml/tree)).
:- use_module(library(sgml_write/escapes)).

%!  load_xml_file(+File, -Document) is det.
%!  load_xml(+Source, -Document, +Options) is det.
%
%   Reads Source: a file, a stream, stream(Stream) or string(Text). The options are:
%
%     - dialect(xmlns), to have names as Namespace:Local; xmlns(Namespace) and
%       xmlns(Prefix, Namespace) declare one, keep_prefix(true) gives ns(Prefix, Namespace), and
%       qualify_attributes(true) puts an attribute with no prefix in its element's namespace;
%     - space(preserve, strict, sgml, default or remove), for what to do with white space;
%     - cdata(atom or string) and attribute_value(atom or string);
%     - entity(Name, Text), ignore_doctype(Bool) and defaults(Bool);
%     - max_errors(Count), by default 50, and syntax_errors(print or quiet). A mistake is reported and
%       repaired, until there are more than Count. file(Name) and line(Number) are for the reports.
load_xml_file(File, Document) :-
    load_xml(File, Document, []).

load_xml(Source, Document, Options) :-
    must_be(list, Options),
    append(Options, [dialect(xml)], All),
    load_structure(Source, Document, All).

%!  load_structure(+Source, -Document, +Options) is det.
%
%   As load_xml/3, if the option dialect or the start of the document says that it is XML.
%
%   @error domain_error(xml_dialect, Dialect) for SGML and HTML.
load_structure(Source, Document, Given) :-
    must_be(list, Given),
    maplist(must_be_provided, Given),
    source_text(Source, Text, Name),
    option(dialect(Dialect), Given, sgml),
    (   (   memberchk(Dialect, [xml, xmlns])
        ;   Dialect == sgml,
            sub_string(Text, 0, _, _, "<?xml")
        )
    ->  append(Given, [file(Name)], Options),
        document(Text, Options, Read),
        Document = Read
    ;   throw(error(domain_error(xml_dialect, Dialect), context(_, 'only XML can be read')))
    ).

must_be_provided(Option) :-
    (   member(Absent, [call(_, _), dtd(_), offset(_), parse(_), system_entities(true)]),
        subsumes_term(Absent, Option)
    ->  throw(error(domain_error(xml_option, Option), context(_, 'that option is not provided')))
    ;   true
    ).

source_text(Source, _, _), var(Source) =>
    instantiation_error(Source).
source_text(string(Given), Text, Name) =>
    text_to_string(Given, Text),
    Name = text.
source_text(stream(In), Text, Name) =>
    ( stream_property(In, file_name(File)) -> Name = File ; Name = stream ),
    ( stream_property(In, encoding(octet)) -> use_declared_encoding(In) ; true ),
    read_string(In, _, Text).
source_text(In, Text, Name), is_stream(In) =>
    source_text(stream(In), Text, Name).
source_text(Spec, Text, Name) =>
    absolute_file_name(Spec, File, [access(read)]),
    setup_call_cleanup(open(File, read, In, [encoding(octet), bom(true), newline(posix)]),
                       source_text(stream(In), Text, Name),
                       close(In)).

use_declared_encoding(In) :-
    peek_string(In, 120, Start),
    string_lower(Start, Lower),
    (   split_string(Lower, ">", "", [Declaration|_]),
        sub_string(Declaration, 0, _, _, "<?xml"),
        split_string(Declaration, "\"'", " \t\r\n=", Parts),
        append(_, ["encoding", Name|_], Parts),
        \+ memberchk(Name, ["utf-8", "us-ascii"])
    ->  (   Name == "iso-8859-1"
        ->  set_stream(In, encoding(iso_latin_1))
        ;   existence_error(encoding, Name)
        )
    ;   set_stream(In, encoding(utf8))
    ).

%!  xml_is_dom(@Term) is semidet.
%
%   Term is an element, or a list of what an element may hold.
xml_is_dom(Term) :-
    acyclic_term(Term),
    ( is_list(Term) -> maplist(is_node, Term) ; subsumes_term(element(_, _, _), Term), is_node(Term) ).

is_node(element(Name, Attributes, Content)) =>
    is_name(Name),
    is_list(Attributes),
    maplist(is_attribute, Attributes),
    is_list(Content),
    maplist(is_node, Content).
is_node(pi(Text)) => atomic(Text).
is_node(Text) => ( atom(Text) -> true ; string(Text) ).

is_attribute(Name = Value) => is_name(Name), ( atomic(Value) -> true ; is_list(Value) ).
is_attribute(_) => fail.

is_name(Space:Local) => ground(Space), atom(Local).
is_name(Name) => atom(Name).

%!  xml_quote_cdata(+Text, -Quoted) is det.
%!  xml_quote_cdata(+Text, -Quoted, +Encoding) is det.
%!  xml_quote_attribute(+Text, -Quoted) is det.
%!  xml_quote_attribute(+Text, -Quoted, +Encoding) is det.
%
%   Quoted is Text made fit to stand between tags, or between double quotes in one. Characters outside
%   Encoding, which is ascii (the default), iso_latin_1, utf8 or unicode, become references too.
xml_quote_cdata(Text, Quoted) :-
    xml_quote_cdata(Text, Quoted, ascii).

xml_quote_cdata(Text, Quoted, Encoding) :-
    quoted(content_text, Text, Encoding, Quoted).

xml_quote_attribute(Text, Quoted) :-
    xml_quote_attribute(Text, Quoted, ascii).

xml_quote_attribute(Text, Quoted, Encoding) :-
    quoted(attribute_text, Text, Encoding, Quoted).

quoted(Escape, Text, Encoding, Quoted) :-
    must_be(atomic, Text),
    highest_code(Encoding, Highest),
    call(Escape, Text, Escaped),
    atom_codes(Escaped, Codes),
    maplist(within(Highest), Codes, Pieces),
    atomic_list_concat(Pieces, Atom),
    ( atom_string(Atom, String), String == Text -> Quoted = Text ; Quoted = Atom ).

within(Highest, Code, Piece) :-
    ( Code =< Highest -> char_code(Piece, Code) ; format(atom(Piece), "&#~d;", [Code]) ).

highest_code(Encoding, Highest) :-
    must_be(atom, Encoding),
    (   memberchk(Encoding-Found, [ascii-0x7F, iso_latin_1-0xFF, utf8-0x10FFFF, unicode-0x10FFFF])
    ->  Highest = Found
    ;   domain_error(encoding, Encoding)
    ).

%!  xml_name(+Text) is semidet.
%!  xml_name(+Text, +Encoding) is semidet.
%
%   Text can name an element or an attribute, in Encoding or else in ASCII.
xml_name(Text) :-
    xml_name(Text, ascii).

xml_name(Text, Encoding) :-
    highest_code(Encoding, Highest),
    atom_codes(Text, [First|Codes]),
    ( First == 0': -> true ; starts_name(First) ),
    forall(member(Code, [First|Codes]), ( Code =< Highest, ( Code == 0': ; is_in_name(Code) ) )).

starts_name(Code) :-
    code_type(Code, csymf).

is_in_name(Code) :-
    ( code_type(Code, csym) -> true ; memberchk(Code, [0'-, 0'., 0xB7]) ).

%!  iri_xml_namespace(+IRI, -Namespace) is det.
%!  iri_xml_namespace(+IRI, -Namespace, -Local) is det.
%
%   Local is the longest end of IRI that is a name without a colon, and Namespace is the rest.
iri_xml_namespace(IRI, Namespace) :-
    iri_xml_namespace(IRI, Namespace, _).

iri_xml_namespace(IRI, Namespace, Local) :-
    atom_codes(IRI, Codes),
    foldl(extend_name, Codes, [], Reversed),
    length(Reversed, Length),
    sub_atom(IRI, Before, Length, 0, Local),
    sub_atom(IRI, 0, Before, _, Namespace).

extend_name(Code, Name, Longer) :-
    (   ( Name == [] -> starts_name(Code) ; is_in_name(Code) )
    ->  Longer = [Code|Name]
    ;   Longer = []
    ).

%!  xsd_number_string(?Number, ?String) is det.
%
%   String is Number as XML Schema writes it.
%
%   @error syntax_error(xsd_number) if String is no such number.
xsd_number_string(Number, String) :-
    (   nonvar(String)
    ->  atom_codes(String, Codes),
        (   phrase(xsd_number(Read), Codes)
        ->  Number = Read
        ;   throw(error(syntax_error(xsd_number), _))
        )
    ;   integer(Number)
    ->  number_string(Number, String)
    ;   must_be(number, Number),
        xsd_float(Number, String)
    ).

xsd_number(Number) --> `NaN`, { Number is nan }.
xsd_number(Number) --> sign(Sign), `INF`, { Sign == `-` -> Number is -inf ; Number is inf }.
xsd_number(Number) --> sign(Sign), digits([D|Ds]), { append(Sign, [D|Ds], All), number_codes(Number, All) }.
xsd_number(Number) -->
    sign(Sign), digits(Whole), ( `.` -> digits(Fraction) ; { Fraction = [] } ),
    { Whole-Fraction \== []-[] },
    (   ( `e` ; `E` )
    ->  sign(ExponentSign), digits([D|Ds])
    ;   { ExponentSign-[D|Ds] = []-`0` }
    ),
    { append([Sign, `0`, Whole, `.`, Fraction, `0e`, ExponentSign, [D|Ds]], All),
      number_codes(Number, All)
    }.

sign(Sign) --> ( `-` -> { Sign = `-` } ; `+` -> { Sign = [] } ; { Sign = [] } ).

digits(Digits) -->
    ( [Digit], { between(0'0, 0'9, Digit) } -> { Digits = [Digit|More] }, digits(More) ; { Digits = [] } ).

% One digit before the point, and the fewest after it that read back as Number.
xsd_float(Number, String) :-
    (   Number =\= Number
    ->  String = "NaN"
    ;   abs(Number) =:= inf
    ->  ( Number > 0 -> String = "INF" ; String = "-INF" )
    ;   between(1, 17, Places),
        format(string(Text), "~*e", [Places, Number]),
        number_string(Back, Text),
        Back =:= float(Number)
    ->  split_string(Text, "e", "+", [Digits, Power]),
        number_string(Exponent, Power),
        format(string(String), "~wE~d", [Digits, Exponent])
    ).
