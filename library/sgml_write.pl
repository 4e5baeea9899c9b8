:- module(sgml_write,
          [html_write/2, html_write/3, sgml_write/2, sgml_write/3, xml_write/2, xml_write/3]).

/** <module> Writing a document as XML, HTML or SGML

A document is element(Name, Attributes, Content), a text, pi(Text), or a list of these. An attribute
is Name = Value. In XML a name may be Namespace:Local.

The options are header(Bool), layout(Bool), indent(Columns), net(Bool) for the short form of an
element, nsmap(Prefix = Namespace list), and doctype(Name), public(Id) and system(Id).
*/

:- use_module(library(sgml_write/escapes)).

%!  xml_write(+Document, +Options) is det.
%!  xml_write(+Stream, +Document, +Options) is det.
%
%   Writes Document as XML, with a header that names the stream's encoding.
xml_write(Document, Options) :-
    xml_write(current_output, Document, Options).

xml_write(Stream, Document, Options) :-
    (   option(header(false), Options)
    ->  true
    ;   once(stream_property(Stream, encoding(Encoding))),
        xml_encoding(Encoding, Name),
        format(Stream, '<?xml version="1.0" encoding="~w"?>~n~n', [Name])
    ),
    document(xml, Stream, Document, Options).

xml_encoding(iso_latin_1, Name) => Name = 'ISO-8859-1'.
xml_encoding(utf16be, Name) => Name = 'UTF-16BE'.
xml_encoding(utf16le, Name) => Name = 'UTF-16LE'.
xml_encoding(_, Name) => Name = 'UTF-8'.

%!  html_write(+Document, +Options) is det.
%!  html_write(+Stream, +Document, +Options) is det.
%
%   Writes Document as HTML, where `br` and its like have no end tag.
html_write(Document, Options) :-
    html_write(current_output, Document, Options).

html_write(Stream, Document, Options) :-
    document(html, Stream, Document, Options).

%!  sgml_write(+Document, +Options) is det.
%!  sgml_write(+Stream, +Document, +Options) is det.
%
%   Writes Document as SGML without a DTD.
sgml_write(Document, Options) :-
    sgml_write(current_output, Document, Options).

sgml_write(Stream, Document, Options) :-
    document(sgml, Stream, Document, Options).

% Below, Style is style(Stream, Dialect, Layout, Short), and Map holds the prefixes in scope.
document(Dialect, Stream, Document, Options) :-
    ( is_list(Document) -> Nodes = Document ; Nodes = [Document] ),
    option(layout(Layout), Options, true),
    option(indent(Indent), Options, 0),
    option(nsmap(Map), Options, []),
    ( Dialect == xml -> option(net(Short), Options, true) ; option(net(Short), Options, false) ),
    with_entities(Stream,
                  ( doctype(Stream, Nodes, Options),
                    indent(Stream, Indent),
                    maplist(node(style(Stream, Dialect, Layout, Short), Indent, Map), Nodes)
                  )).

doctype(Stream, Nodes, Options) :-
    (   once(( member(Option, [doctype(_), public(_), system(_)]), option(Option, Options) )),
        ( option(doctype(Name), Options) ; memberchk(element(Name, _, _), Nodes) )
    ->  option(system(System), Options, -),
        (   option(public(Public), Options)
        ->  format(Stream, '<!DOCTYPE ~w PUBLIC "~w"', [Name, Public]),
            ( System == (-) -> true ; format(Stream, ' "~w"', [System]) )
        ;   System == (-)
        ->  format(Stream, '<!DOCTYPE ~w []', [Name])
        ;   format(Stream, '<!DOCTYPE ~w SYSTEM "~w"', [Name, System])
        ),
        format(Stream, '>~n~n', [])
    ;   true
    ).

node(Style, Indent, Map0, element(Name, Given, Content)) =>
    must_be(list, Given),
    must_be(list, Content),
    namespaces(Name, Given, Map0, Attributes, Map),
    written_name(Name, Map, Tag),
    Style = style(Stream, _, _, _),
    format(Stream, '<~w', [Tag]),
    attributes(Attributes, Style, Indent, Map),
    content(Content, Tag, Style, Indent, Map).
node(style(Stream, _, _, _), _, _, pi(Text)) =>
    ( sub_atom(Text, _, _, _, '?>') -> domain_error(processing_instruction, Text) ; true ),
    format(Stream, '<?~w?>', [Text]).
node(style(Stream, _, _, _), _, _, Text), ( atom(Text) ; string(Text) ) =>
    content_text(Text, Escaped),
    write(Stream, Escaped).
node(_, _, _, Other) =>
    must_be(nonvar, Other),
    type_error(sgml_content, Other).

content([], _, style(Stream, xml, _, true), _, _) =>
    write(Stream, '/>').
content([], Tag, style(Stream, html, _, _), _, _), is_void(Tag) =>
    write(Stream, >).
content([Text], _, style(Stream, sgml, _, true), _, _), atom(Text), \+ sub_atom(Text, _, _, _, /) =>
    content_text(Text, Escaped),
    format(Stream, '/~w/', [Escaped]).
content(Texts, Tag, style(Stream, html, _, _), _, _), memberchk(Tag, [script, style]) =>
    atomic_list_concat(Texts, Text),
    raw_text(Tag, Text),
    format(Stream, '>~w</~w>', [Text, Tag]).
content(Content, Tag, Style, Indent, Map) =>
    Style = style(Stream, _, Layout, _),
    write(Stream, >),
    (   Layout == true,
        exclude(is_blank, Content, [First|Rest]),
        maplist(subsumes_term(element(_, _, _)), [First|Rest])
    ->  Inner is Indent + 2,
        forall(member(Element, [First|Rest]),
               ( new_line(Stream, Inner), node(Style, Inner, Map, Element) )),
        new_line(Stream, Indent)
    ;   maplist(node(Style, Indent, Map), Content)
    ),
    format(Stream, '</~w>', [Tag]).

is_void(Tag) :-
    memberchk(Tag,
              [area, base, br, col, embed, hr, img, input, link, meta, param, source, track, wbr]).

is_blank(Text) :-
    ( atom(Text) ; string(Text) ),
    split_string(Text, "", " \t\r\n", [""]).

% Attributes that take 60 characters or more get a line each.
attributes(Attributes, style(Stream, _, Layout, _), Indent, Map) :-
    maplist(attribute(Map), Attributes, Texts, Widths),
    sum_list(Widths, Width),
    (   Layout == true,
        Width > 60
    ->  Inner is Indent + 4,
        forall(member(Text, Texts), ( new_line(Stream, Inner), write(Stream, Text) ))
    ;   forall(member(Text, Texts), format(Stream, ' ~w', [Text]))
    ).

attribute(Map, Name = Value, Text, Width) =>
    exclude(subsumes_term('' = _), Map, Prefixes),
    written_name(Name, Prefixes, Written),
    (   is_list(Value)
    ->  atomic_list_concat(Value, ' ', Plain)
    ;   must_be(atomic, Value),
        Plain = Value
    ),
    atom_codes(Plain, Codes),
    maplist(attribute_character, Codes, Pieces),
    atomic_list_concat(Pieces, Escaped),
    format(string(Text), '~w="~w"', [Written, Escaped]),
    atom_length(Written, NameWidth),
    length(Codes, ValueWidth),
    Width is NameWidth + ValueWidth + 4.
attribute(_, Other, _, _) =>
    type_error(sgml_attribute, Other).

% A parser turns a plain line break or tab in a value into a space.
attribute_character(0'", Piece) => Piece = '&quot;'.
attribute_character(0'<, Piece) => Piece = '&lt;'.
attribute_character(0'&, Piece) => Piece = '&amp;'.
attribute_character(Code, Piece), Code < 0'\s => format(atom(Piece), '&#x~16R;', [Code]).
attribute_character(Code, Piece) => char_code(Piece, Code).

% Map adds the prefixes that the element declares, and Attributes declares any that its names lack.
namespaces(Name, Given, Map0, Attributes, Map) :-
    convlist(declared_prefix, Given, Declared),
    append(Declared, Map0, Map1),
    findall(Key, member(Key = _, Given), Keys),
    foldl(declare_missing(attribute), Keys, Given-Map1, Partly),
    declare_missing(element, Name, Partly, Attributes-Map).

declared_prefix(xmlns = Namespace, '' = Namespace).
declared_prefix(xmlns:Prefix = Namespace, Prefix = Namespace).

% The default namespace does not apply to attributes.
declare_missing(Kind, Name, Attributes0-Map0, Attributes-Map) :-
    (   subsumes_term(_:_, Name),
        Name = Namespace:_,
        \+ memberchk(Namespace, [xml, xmlns]),
        \+ ( member(Known = Namespace, Map0), Kind-Known \== attribute-'' )
    ->  gensym(xns, Prefix),
        Attributes = [xmlns:Prefix = Namespace|Attributes0],
        Map = [Prefix = Namespace|Map0]
    ;   Attributes-Map = Attributes0-Map0
    ).

written_name(Namespace:Local, Map, Written) =>
    ( memberchk(Known = Namespace, Map) -> Prefix = Known ; Prefix = Namespace ),
    ( Prefix == '' -> Written = Local ; atomic_list_concat([Prefix, Local], :, Written) ).
written_name(Name, _, Written) =>
    must_be(atom, Name),
    Written = Name.

new_line(Stream, Column) :-
    nl(Stream),
    indent(Stream, Column).

indent(Stream, Column) :-
    divmod(Column, 8, Tabs, Spaces),
    format(Stream, '~*c~*c', [Tabs, 0'\t, Spaces, 0'\s]).
