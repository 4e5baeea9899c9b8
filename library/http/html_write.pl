:- module(html_write,
          [ html//1, html_begin//1, html_current_option/1, html_end//1, (html_meta)/1, html_post//2,
            html_print_length/2, html_quoted//1, html_quoted_attribute//1, html_receive//1,
            html_receive//2, html_root_attribute//2, html_set_options/1, page//1, page//2, page//3,
            print_html/1, print_html/2, reply_html_page/2, reply_html_page/3, xhtml_ns//2,
            op(1150, fx, html_meta)
          ]).

/** <module> Making HTML from terms

html//1 turns a term into a list of tokens, which print_html/1 writes. A token is a text that is
ready to print, nl(Count) for line breaks, cdata(Tag, Texts) for the inside of a script or a style,
or mailbox(Id, Message), by which one part of a page sends HTML to another.

A program may add clauses to html_write:expand//1, for its own kinds of term, and to
html_write:layout/3, for its own elements.
*/

:- use_module(library(sgml_write/escapes)).

:- meta_predicate
    html(:, ?, ?), html_meta(:), html_post(+, :, ?, ?), html_receive(+, 3, ?, ?), page(:, ?, ?),
    page(:, :, ?, ?), page(+, :, :, ?, ?), reply_html_page(:, :), reply_html_page(+, :, :).

:- multifile expand//1, expand_attribute_value//1, layout/3.
:- dynamic setting/1.

%!  html(:Spec)// is det.
%
%   The tokens of Spec, which is a list or one of: a text, which is escaped; Format-Arguments;
%   Tag(Content); Tag(Attributes, Content); &(Entity); \NonTerminal; or \List, whose texts are not
%   escaped. An attribute is Name(Value), Name = Value or Name. A value is a text, a list of words,
%   A + B, Format-Arguments, encode(Text), or Path + Parameters for a URL with a query.
html(Qualified) -->
    { strip_module(Qualified, Module, Spec) },
    spec(Spec, Module).

spec(Spec, _) --> { var(Spec), instantiation_error(Spec) }.
spec([], _) --> !.
spec([Spec|Specs], Module) --> !, spec(Spec, Module), spec(Specs, Module).
spec(Spec, _) --> expand(Spec), !.
spec(Text, _) --> { atomic(Text) }, !, html_quoted(Text).
spec(Module:Spec, _) --> !, spec(Spec, Module).
spec(Format-Arguments, Module) -->
    !,
    { Module:format(atom(Text), Format, Arguments) },
    html_quoted(Text).
spec(\Items, Module) --> { is_list(Items) }, !, foldl(raw(Module), Items).
spec(\NonTerminal, Module) --> !, ( call(Module:NonTerminal) -> [] ; untranslated(\NonTerminal) ).
spec(&(Entity), _) -->
    !,
    { integer(Entity) -> Template = "&#~d;" ; Template = "&~w;" },
    { markup_name(html_entity, Entity), format(string(Text), Template, [Entity]) },
    [Text].
spec(element(Tag, Attributes, Content), Module) --> !, element(Tag, Attributes, Content, Module).
spec(Spec, Module) -->
    { compound_name_arguments(Spec, Tag, Arguments) },
    (   { Arguments = [Attributes], layout(Tag, _, empty) }
    ->  element(Tag, Attributes, [], Module)
    ;   { Arguments = [Content] }
    ->  element(Tag, [], Content, Module)
    ;   { Arguments = [Attributes, Content] }
    ->  element(Tag, Attributes, Content, Module)
    ;   untranslated(Spec)
    ).

untranslated(Spec) -->
    { print_message(error, format("cannot make HTML of ~p", [Spec])) }.

raw(_, Item) --> { var(Item), instantiation_error(Item) }.
raw(Module, \NonTerminal) --> !, call(Module:NonTerminal).
raw(Module, Format-Arguments) --> !, { Module:format(string(Text), Format, Arguments) }, [Text].
raw(Module, Items) --> { is_list(Items) }, !, foldl(raw(Module), Items).
raw(_, Text) --> { must_be(atomic, Text) }, [Text].

element(Tag, Attributes, Content, _) -->
    { Content == [], is_xhtml, \+ layout(Tag, _, empty) },
    !,
    open_tag(Tag, Attributes),
    ['/>'].
element(Tag, Attributes, Content, Module) -->
    start_tag(Tag, Attributes),
    (   { memberchk(Tag, [script, style]) }
    ->  { phrase(script_text(Module, Content), Texts) },
        [cdata(Tag, Texts)]
    ;   spec(Content, Module)
    ),
    html_end(Tag).

script_text(Module, Content) -->
    (   { is_list(Content) }
    ->  foldl(script_text(Module), Content)
    ;   { subsumes_term(\_, Content) }
    ->  spec(Content, Module)
    ;   raw(Module, Content)
    ).

%!  html_begin(+Element)// is det.
%!  html_end(+Element)// is det.
%
%   The start tag and the end tag of Element, which is Tag or Tag(Attribute, ...).
html_begin(Element) -->
    { Element =.. [Tag|Attributes] },
    start_tag(Tag, Attributes).

html_end(Element) -->
    { functor(Element, Tag, _), markup_name(html_tag, Tag), breaks(Tag, _, Around) },
    ( { Tag == head } -> html_receive(head, in_order) ; [] ),
    (   { Around == empty }
    ->  []
    ;   { Around = Before-After }
    ->  [nl(Before), '</', Tag, >, nl(After)]
    ;   ['</', Tag, >]
    ).

start_tag(Tag, Attributes) -->
    open_tag(Tag, Attributes),
    { breaks(Tag, Around, End) },
    ( { End == empty, is_xhtml } -> ['/>'] ; [>] ),
    ( { Around = _-After } -> [nl(After)] ; [] ).

% A start tag, up to its last bracket.
open_tag(Tag, Attributes) -->
    { markup_name(html_tag, Tag), breaks(Tag, Around, _) },
    ( { Around = Before-_ } -> [nl(Before)] ; [] ),
    [<, Tag],
    ( { is_list(Attributes) } -> foldl(attribute, Attributes) ; attribute(Attributes) ),
    ( { Tag == html } -> html_receive(html_begin) ; [] ).

breaks(Tag, Start, End) :-
    ( layout(Tag, Start0, End0) -> Start-End = Start0-End0 ; Start-End = (-)-(-) ).

attribute(Attribute) --> { var(Attribute), instantiation_error(Attribute) }.
attribute(Name = Value) --> !, [' '], attribute_name(Name), ['="'], value(Value), ['"'].
attribute(Prefix:Attribute) -->
    { compound(Attribute), compound_name_arguments(Attribute, Name, [Value]) },
    !,
    attribute(Prefix:Name = Value).
attribute(Name) --> { atom(Name) }, !, [' '], attribute_name(Name).
attribute(Attribute) -->
    (   { compound(Attribute), compound_name_arguments(Attribute, Name, [Value]) }
    ->  attribute(Name = Value)
    ;   { type_error(attribute, Attribute) }
    ).

attribute_name(Name) --> { var(Name), instantiation_error(Name) }.
attribute_name(Prefix:Name) --> !, attribute_name(Prefix), [:], attribute_name(Name).
attribute_name(Name) --> { markup_name(html_attribute, Name) }, [Name].

value(Value) --> { var(Value), instantiation_error(Value) }.
value([]) --> !.
value([Word|Words]) --> !, value(Word), ( { Words == [] } -> [] ; [' '], value(Words) ).
value(Path + Parameters) --> { is_list(Parameters) }, !, value(Path), query(Parameters, ?).
value(Front + Back) --> !, value(Front), value(Back).
value(encode(Text)) --> !, encoded(value, Text).
value(Value) --> expand_attribute_value(Value), !.
value(Format-Arguments) --> !, { format(string(Text), Format, Arguments) }, value(Text).
value(Text) --> html_quoted_attribute(Text).

query([], _) --> [].
query([Parameter|Parameters], Separator) -->
    { Parameter = (Name = Value) -> true ; Parameter =.. [Name, Value] },
    [Separator], encoded(form, Name), [=], encoded(form, Value),
    query(Parameters, '&amp;').

% Text as a part of a URL's query.
encoded(Style, Text) -->
    { atom_string(Text, String),
      string_bytes(String, Bytes, utf8),
      maplist(encoded_byte(Style), Bytes, Pieces),
      atomic_list_concat(Pieces, Encoded)
    },
    [Encoded].

% The punctuation that stays, and how any other byte is written.
encoding(value, `-.~/?@!$'()*,`, "%~`0t~16R~3|").
encoding(form, `-.~`, "%~`0t~16r~3|").

encoded_byte(Style, Byte, Piece) :-
    encoding(Style, Plain, Template),
    (   Byte < 128,
        ( code_type(Byte, csym) ; memberchk(Byte, Plain) )
    ->  char_code(Piece, Byte)
    ;   format(atom(Piece), Template, [Byte])
    ).

%!  html_quoted(+Text)// is det.
%
%   Text, with `<`, `>` and `&` escaped.
html_quoted(Text) -->
    { must_be(atomic, Text), content_text(Text, Escaped) },
    [Escaped].

%!  html_quoted_attribute(+Text)// is det.
%
%   As html_quoted//1, escaping the double quote too.
html_quoted_attribute(Text) -->
    { must_be(atomic, Text), attribute_text(Text, Escaped) },
    [Escaped].

%!  html_meta(:Heads) is det.
%
%   As meta_predicate/1, where `html` marks an argument that is passed on to html//1.
html_meta(Module:Heads) :-
    forall(( comma_list(Heads, List), member(Head, List) ),
           ( mapargs(html_mode, Head, Plain), meta_predicate(Module:Plain) )).

html_mode(Mode, Plain) :-
    ( Mode == html -> Plain = (:) ; Plain = Mode ).

%!  html_post(+Id, :Spec)// is det.
%
%   Sends Spec to the place where html_receive//1,2 has Id. The end of `head` receives `head`.
html_post(Id, Module:Spec) -->
    [mailbox(Id, post(Module, Spec))].

%!  html_receive(+Id)// is det.
%!  html_receive(+Id, :Handler)// is det.
%
%   What is posted to Id goes here, sorted and without repeats. Handler is a non-terminal that gets
%   the list of each Module:Spec instead, in the order posted.
html_receive(Id) -->
    html_receive(Id, sorted).

html_receive(Id, Handler) -->
    [mailbox(Id, accept(Handler, _))].

sorted(Posts) --> { sort(Posts, Specs) }, html(Specs).

% Posts of the form gathered(NonTerminal, Item) make one call of NonTerminal, with all their items.
in_order(Posts) -->
    { list_to_set(Posts, Distinct), maplist(gathered_spec(Distinct), Distinct, Repeated) },
    { list_to_set(Repeated, Specs) },
    html(Specs).

gathered_spec(Posts, Post, Spec) :-
    (   Post = Module:gathered(NonTerminal, _)
    ->  findall(Item, member(Module:gathered(NonTerminal, Item), Posts), Items),
        Call =.. [NonTerminal, Items],
        Spec = Module:(\Call)
    ;   Spec = Post
    ).

%!  html_root_attribute(+Name, +Value)// is det.
%
%   Gives the `html` element an attribute.
html_root_attribute(Name, Value) -->
    html_post(html_begin, \attribute(Name = Value)).

%!  xhtml_ns(+Prefix, +Namespace)// is det.
%
%   In XHTML, declares a namespace on the `html` element.
xhtml_ns(Prefix, Namespace) -->
    ( { is_xhtml } -> html_root_attribute(xmlns:Prefix, Namespace) ; [] ).

%!  page(:Content)// is det.
%!  page(:Head, :Body)// is det.
%!  page(+Style, :Head, :Body)// is det.
%
%   A whole document. The non-terminals head(Style, Head) and body(Style, Body), or head//1 and
%   body//1, make its two elements if the caller's module or `user` defines them.
page(Content) -->
    { html_current_option(doctype(Type)) },
    ( { Type == '' } -> [] ; ['<!DOCTYPE ', Type, >] ),
    { is_xhtml -> Attributes = [xmlns('http://www.w3.org/1999/xhtml')] ; Attributes = [] },
    html(html(Attributes, Content)).

page(Head, Body) -->
    page(default, Head, Body).

page(Style, Head, Body) -->
    { html_current_option(content_type(Type)),
      Meta = meta(['http-equiv'('content-type'), content(Type)])
    },
    page([ \page_part(head, Style, Head, head([Head, \html_post(head, Meta)])),
           \page_part(body, Style, Body, body(Body))
         ]).

page_part(Name, Style, Module:Spec, Usual) -->
    (   { member(Arguments, [[Style, Module:Spec], [Module:Spec]]),
          length([_, _|Arguments], Arity),
          current_predicate(Module:Name/Arity),
          Hook =.. [Name|Arguments]
        },
        call(Module:Hook)
    ->  []
    ;   html(Usual)
    ).

%!  reply_html_page(:Head, :Body) is det.
%!  reply_html_page(+Style, :Head, :Body) is det.
%
%   Prints a `Content-type` line and a page, as a CGI script does.
reply_html_page(Head, Body) :-
    reply_html_page(default, Head, Body).

reply_html_page(Style, Head, Body) :-
    html_current_option(content_type(Type)),
    phrase(page(Style, Head, Body), Tokens),
    format("Content-type: ~w~n~n", [Type]),
    print_html(Tokens).

%!  html_set_options(+Options) is det.
%
%   Sets dialect(html4, html5, xhtml or xhtml5), doctype(Text) or content_type(Text). The last two
%   follow the dialect unless they are set.
html_set_options(Options) :-
    must_be(list(compound), Options),
    forall(member(Option, Options),
           ( must_be_setting(Option),
             same_functor(Option, Old),
             retractall(setting(Old)),
             assertz(setting(Option))
           )).

must_be_setting(dialect(Dialect)) => must_be(oneof([html, html4, html5, xhtml, xhtml5]), Dialect).
must_be_setting(doctype(Text)) => must_be(atomic, Text).
must_be_setting(content_type(Text)) => must_be(atomic, Text).
must_be_setting(Option) => domain_error(html_option, Option).

%!  html_current_option(?Option) is nondet.
%
%   Option is a setting of html_set_options/1.
html_current_option(dialect(Dialect)) :-
    ( setting(dialect(Set)) -> Dialect = Set ; Dialect = html5 ).
html_current_option(doctype(Type)) :-
    (   setting(doctype(Set))
    ->  Type = Set
    ;   html_current_option(dialect(Dialect)),
        doctype(Dialect, Type)
    ).
html_current_option(content_type(Type)) :-
    (   setting(content_type(Set))
    ->  Type = Set
    ;   is_xhtml
    ->  Type = 'application/xhtml+xml; charset=UTF-8'
    ;   Type = 'text/html; charset=UTF-8'
    ).

doctype(Dialect, Type), memberchk(Dialect, [html, html4]) =>
    Type = 'HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN" \c
            "http://www.w3.org/TR/html4/loose.dtd"'.
doctype(xhtml, Type) =>
    Type = 'html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" \c
            "http://www.w3.org/TR/xhtml1/DTD/xhtml1-transitional.dtd"'.
doctype(_, Type) =>
    Type = html.

is_xhtml :-
    setting(dialect(Dialect)),
    memberchk(Dialect, [xhtml, xhtml5]).

%!  print_html(+Tokens) is det.
%!  print_html(+Stream, +Tokens) is det.
%
%   Delivers what Tokens post, and writes them. Line breaks that meet count as the longest of them.
print_html(Tokens) :-
    current_output(Stream),
    print_html(Stream, Tokens).

print_html(Stream, Tokens) :-
    must_be(list, Tokens),
    \+ \+ ( deliver(Tokens), with_entities(Stream, write_tokens(Tokens, 0, Stream)) ).

%!  html_print_length(+Tokens, -Length) is det.
%
%   print_html/1 writes Length characters for Tokens.
html_print_length(Tokens, Length) :-
    with_output_to(string(Text), print_html(Tokens)),
    string_length(Text, Length).

% Fills each receiver with its handler's tokens. Those may post in turn, to the receivers still
% empty, so the two that every page has go last.
deliver(Tokens) :-
    include(is_mail, Tokens, Mail),
    deliver_mail(Mail).

deliver_mail(Mail) :-
    (   member(Later, [[head, html_begin], [html_begin], []]),
        member(mailbox(Id, accept(Handler, Received)), Mail),
        var(Received),
        \+ memberchk(Id, Later)
    ->  convlist(posted_to(Id), Mail, Posts),
        once(call(Handler, Posts, Received, [])),
        include(is_mail, Received, New),
        append(Mail, New, All),
        deliver_mail(All)
    ;   true
    ).

is_mail(mailbox(_, _)).

posted_to(Id, mailbox(Id, post(Module, Spec)), Module:Spec).

% Breaks is the number of line breaks that are due.
write_tokens([], Breaks, Stream) :-
    write_breaks(Breaks, Stream).
write_tokens([Token|Tokens], Breaks, Stream) :-
    (   Token = nl(Count)
    ->  Due is max(Breaks, Count)
    ;   write_breaks(Breaks, Stream),
        write_token(Token, Stream),
        Due = 0
    ),
    write_tokens(Tokens, Due, Stream).

write_breaks(Count, Stream) :-
    ( Count =:= 0 -> true ; format(Stream, "~*c", [Count, 0'\n]) ).

write_token(mailbox(_, accept(_, Tokens)), Stream) => write_tokens(Tokens, 0, Stream).
write_token(mailbox(_, _), _) => true.
write_token(cdata(Tag, Tokens), Stream) =>
    with_output_to(string(Text), write_tokens(Tokens, 0, current_output)),
    raw_text(Tag, Text),
    write(Stream, Text).
write_token(Text, Stream) => write(Stream, Text).

% layout(Tag, Start, End) gives the line breaks around an element's two tags, as Before-After, or `-`
% for none. An element that has no end tag has `empty` for End.
layout(address, 2-1, 1-2).
layout(area, 1-0, empty).
layout(base, 1-1, empty).
layout(blockquote, 2-1, 1-2).
layout(body, 1-1, 1-1).
layout(br, 0-1, empty).
layout(caption, 1-1, 1-1).
layout(center, 2-1, 1-2).
layout(col, 0-0, empty).
layout(dd, 0-0, -).
layout(div, 1-0, 0-1).
layout(dl, 2-1, 1-2).
layout(dt, 1-0, -).
layout(form, 2-1, 1-2).
layout(frame, 1-1, empty).
layout(frameset, 2-1, 1-2).
layout(h1, 2-0, 0-2).
layout(h2, 2-0, 0-2).
layout(h3, 2-0, 0-2).
layout(h4, 2-0, 0-2).
layout(head, 1-1, 1-1).
layout(hr, 1-1, empty).
layout(html, 1-1, 1-1).
layout(iframe, 1-1, 1-1).
layout(img, 0-0, empty).
layout(input, 0-0, empty).
layout(li, 1-0, 0-1).
layout(link, 1-1, empty).
layout(map, 1-1, 1-1).
layout(meta, 1-1, empty).
layout(ol, 2-1, 1-2).
layout(option, 1-0, 0-1).
layout(p, 2-1, -).
layout(param, 1-0, empty).
layout(pre, 2-1, 0-2).
layout(script, 1-1, 1-1).
layout(select, 1-1, 1-1).
layout(style, 1-1, 1-1).
layout((table), 2-1, 1-2).
layout(td, 0-0, 0-0).
layout(textarea, 1-1, 0-1).
layout(title, 1-0, 0-1).
layout(tr, 1-0, 0-1).
layout(ul, 1-1, 1-1).
