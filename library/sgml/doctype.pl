:- module(sgml_doctype, [doctype_declarations/2]).

/** <module> What a DOCTYPE declares that changes the document: entities and default attributes */

:- use_module(library(dcg/basics)).

%!  doctype_declarations(+Text, -Declarations) is det.
%
%   Declarations has entity(Name, Text) and default(Element, Attribute, Text) for those in Text, the
%   inside of a DOCTYPE. The texts are as written.
doctype_declarations(Text, Declarations) :-
    string_codes(Text, Codes),
    phrase(declarations(Declarations), Codes).

declarations(Found) --> `<!--`, string(_), `-->`, !, declarations(Found).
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
defaults([Name, _, Default|Words], Element) -->
    !,
    ( { string(Default) } -> [default(Element, Name, Default)] ; [] ),
    defaults(Words, Element).
defaults(_, _) --> [].
