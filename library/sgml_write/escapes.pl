:- module(markup_escapes,
          [attribute_text/2, content_text/2, markup_name/2, raw_text/2, with_entities/2]).

/** <module> Keeping text from being taken for markup, in HTML and XML */

:- meta_predicate with_entities(+, 0).

%!  content_text(+Text, -Escaped) is det.
%
%   Escaped is the atomic Text, made fit to stand between tags.
content_text(Text, Escaped) :-
    foldl(replace, [(&)-'&amp;', (<)-'&lt;', (>)-'&gt;'], Text, Escaped).

%!  attribute_text(+Text, -Escaped) is det.
%
%   Escaped is the atomic Text, made fit to stand between double quotes in a tag.
attribute_text(Text, Escaped) :-
    content_text(Text, Content),
    replace('"'-'&quot;', Content, Escaped).

replace(Character-Entity, Text, Replaced) :-
    (   sub_atom(Text, _, 1, _, Character)
    ->  split_string(Text, Character, "", Parts),
        atomic_list_concat(Parts, Entity, Replaced)
    ;   Replaced = Text
    ).

%!  markup_name(+Kind, @Name) is det.
%
%   Name can be written as it is, as the name of a tag, an attribute or an entity.
%
%   @error domain_error(Kind, Name) if it would be read as more than that.
markup_name(Kind, Name) :-
    must_be(atomic, Name),
    atom_string(Name, Text),
    (   split_string(Text, " \t\n\r\f<>&\"'/=;!?", "", [Text]),
        Text \== ""
    ->  true
    ;   domain_error(Kind, Name)
    ).

%!  raw_text(+Tag, +Text) is det.
%
%   Text can be the content of an element such as `script`, in which nothing can be escaped.
%
%   @error domain_error(cdata, Text) if it would close the element, or keep it from being closed.
raw_text(Tag, Text) :-
    atom_concat('</', Tag, End),
    (   ( sub_atom_icasechk(Text, _, End) ; hides_end_tag(Text) )
    ->  domain_error(cdata, Text)
    ;   true
    ).

% After `<!--` and then `<script`, a browser passes over the next `</script>`.
hides_end_tag(Text) :-
    once(sub_string(Text, Start, _, _, "<!--")),
    sub_string(Text, Start, _, 0, Rest),
    sub_atom_icasechk(Rest, _, '<script').

%!  with_entities(+Stream, :Goal) is semidet.
%
%   Calls Goal once, while Stream writes the characters that its encoding lacks as `&#N;`.
with_entities(Stream, Goal) :-
    once(stream_property(Stream, representation_errors(Usual))),
    setup_call_cleanup(set_stream(Stream, representation_errors(xml)),
                       once(Goal),
                       set_stream(Stream, representation_errors(Usual))).
