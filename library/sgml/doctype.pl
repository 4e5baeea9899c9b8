:- module(sgml_doctype, [doctype_declarations/2]).

/** <module> What a DOCTYPE declares that changes the document: entities, attributes and layout */

:- use_module(library(dcg/basics)).

%!  doctype_declarations(+Text, -Declarations) is det.
%
%   Text is the inside of a DOCTYPE. Declarations has entity(Name, Text) and
%   default(Element, Attribute, Text), with the texts as written; list(Element, Attribute) for an
%   attribute that holds several names; and no_text(Element) for an element that holds only others.
doctype_declarations(Text, Declarations) :-
    string_codes(Text, Codes),
    phrase(declarations(Declarations), Codes).

declarations(Found) --> `<!--`, string(_), `-->`, !, declarations(Found).
declarations([no_text(Element)|Found]) -->
    `<!ELEMENT`, blanks, word(Element), blanks, `(`, string_without(`#>`, _), `>`,
    !,
    declarations(Found).
declarations(Found) -->
    `<!`, words(Words), `>`,
    !,
    { phrase(declared(Words), Found, More) },
    declarations(More).
declarations(Found) --> [_], !, declarations(Found).
declarations([]) --> [].

% A word is an atom, and what was between quotes is a string.
words([Word|Words]) --> blanks, word(Word), !, words(Words).
words([]) --> blanks.

word(Text) -->
    [Quote], { memberchk(Quote, `"'`) },
    !,
    string_without([Quote], Codes), [Quote],
    { string_codes(Text, Codes) }.
word(choices) --> `(`, !, string_without(`)>`, _), `)`.
word(Word) --> string_without(` \t\r\n"'(>`, [Code|Codes]), { atom_codes(Word, [Code|Codes]) }.

declared(['ENTITY', Name, Text]) --> { string(Text) }, !, [entity(Name, Text)].
declared(['ATTLIST', Element|Words]) --> !, defaults(Words, Element).
declared(_) --> [].

defaults([Name, 'NOTATION'|Words], Element) --> !, defaults([Name|Words], Element).
defaults([Name, Type, '#FIXED'|Words], Element) --> !, defaults([Name, Type|Words], Element).
defaults([Name, Type, Default|Words], Element) -->
    !,
    ( { memberchk(Type, ['ENTITIES', 'IDREFS', 'NMTOKENS']) } -> [list(Element, Name)] ; [] ),
    ( { string(Default) } -> [default(Element, Name, Default)] ; [] ),
    defaults(Words, Element).
defaults(_, _) --> [].
