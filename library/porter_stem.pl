:- module(porter_stem, [atom_to_stem_list/2, porter_stem/2, tokenize_atom/2, unaccent_atom/2]).

/** <module> Splitting English text into words, and finding their stems

The stems are those of M. F. Porter, "An algorithm for suffix stripping" (1980), with his later rules
for -bli and -logi. The rules work on a word's letters in reverse, so that a suffix is a prefix.
*/

%!  tokenize_atom(+Text, -Tokens) is det.
%
%   Tokens are the words of Text, its numbers, and each other character that is not white space.
tokenize_atom(Text, Tokens) :-
    atom_codes(Text, Codes),
    phrase(tokens(Found), Codes),
    Tokens = Found.

tokens(Tokens) --> [Code], { code_type(Code, space) }, !, tokens(Tokens).
tokens([Token|Tokens]) --> token(Token), !, tokens(Tokens).
tokens([]) --> [].

token(Number) -->
    ( "-" -> { Codes = [0'-|Whole] } ; { Codes = Whole } ),
    digits(Whole, Fraction),
    ( ".", digits(Decimals, Exponent) -> { Fraction = [0'.|Decimals] } ; { Fraction = Exponent } ),
    (   ( "e" ; "E" ), ( "-", { Sign = 0'- } ; ( "+" ; [] ), { Sign = 0'+ } ), digits(Power, [])
    ->  { Exponent = [0'e, Sign|Power] }
    ;   { Exponent = [] }
    ),
    { number_codes(Number, Codes) }.
token(Atom) -->
    [Code],
    ( { is_word_code(Code) } -> word(Codes) ; { Codes = [] } ),
    { atom_codes(Atom, [Code|Codes]) }.

digits([Digit|Digits], Tail) -->
    [Digit],
    { between(0'0, 0'9, Digit) },
    ( digits(Digits, Tail) -> [] ; { Digits = Tail } ).

word([Code|Codes]) --> [Code], { is_word_code(Code) }, !, word(Codes).
word([]) --> [].

is_word_code(Code) :-
    Code \== 0'_,
    code_type(Code, alnum).

%!  unaccent_atom(+Text, -Plain) is det.
%
%   The atom Plain is Text without the accents of ISO Latin-1.
unaccent_atom(Text, Plain) :-
    atom_chars(Text, Chars),
    maplist(unaccented, Chars, Parts),
    atomic_list_concat(Parts, Plain).

unaccented(Char, Plain) :-
    (   Char @> '~',
        accents(Plain, Accented),
        sub_atom(Accented, _, 1, _, Char)
    ->  true
    ;   Plain = Char
    ).

accents(Plain, Accented) :-
    member(Plain-Accented,
           [ a-'àáâãäå', ae-'æ', c-'ç', e-'èéêë', i-'ìíîï', n-'ñ', o-'òóôõö', ss-'ß', u-'ùúûü',
             y-'ýÿ', 'A'-'ÀÁÂÃÄÅ', 'AE'-'Æ', 'C'-'Ç', 'E'-'ÈÉÊË', 'I'-'ÌÍÎÏ', 'N'-'Ñ', 'O'-'ÒÓÔÕÖ',
             'U'-'ÙÚÛÜ', 'Y'-'Ý'
           ]).

%!  atom_to_stem_list(+Text, -Stems) is det.
%
%   Stems has the stem of each word of Text, and its numbers.
atom_to_stem_list(Text, Stems) :-
    tokenize_atom(Text, Tokens),
    convlist(token_stem, Tokens, Stems).

token_stem(Token, Stem) :-
    (   number(Token)
    ->  Stem = Token
    ;   atom_codes(Token, [First|_]),
        is_word_code(First),
        porter_stem(Token, Stem)
    ).

%!  porter_stem(+Word, -Stem) is det.
%
%   Stem is Word in lower case, without accents and without its English endings.
porter_stem(Word, Stem) :-
    downcase_atom(Word, Lower),
    unaccent_atom(Lower, Plain),
    atom_chars(Plain, Letters),
    reverse(Letters, Reversed),
    (   Letters = [_, _, _|_]
    ->  foldl(step, [plural, participle, y, derived, adjective, residual, e, l], Reversed, Shorter)
    ;   Shorter = Reversed
    ),
    reverse(Shorter, Kept),
    atom_chars(Stem, Kept).

step(Step, Word, Result) :-
    ( rewritten(Step, Word, Changed) -> Result = Changed ; Result = Word ).

rewritten(plural, Word, Result) :-
    replaced([sses-ss, ies-i, ss-ss, s-''], Word, _, Result).
rewritten(participle, Word, Result) :-
    (   replaced([eed-ee], Word, Stem, Result)
    ->  measure(Stem, Measure),
        Measure > 0
    ;   replaced([ed-'', ing-''], Word, Stem, _),
        has_vowel(Stem),
        mended(Stem, Result)
    ).
rewritten(y, [y|Stem], [i|Stem]) :-
    has_vowel(Stem).
rewritten(derived, Word, Result) :-
    replaced([ ational-ate, tional-tion, enci-ence, anci-ance, izer-ize, bli-ble, alli-al,
               entli-ent, eli-e, ousli-ous, ization-ize, ation-ate, ator-ate, alism-al, iveness-ive,
               fulness-ful, ousness-ous, aliti-al, iviti-ive, biliti-ble, logi-log
             ],
             Word, Stem, Result),
    \+ measure(Stem, 0).
rewritten(adjective, Word, Result) :-
    replaced([icate-ic, ative-'', alize-al, iciti-ic, ical-ic, ful-'', ness-''], Word, Stem, Result),
    \+ measure(Stem, 0).
rewritten(residual, Word, Stem) :-
    once(( member(Suffix,
                  [ al, ance, ence, er, ic, able, ible, ant, ement, ment, ent, ion, ou, ism, ate,
                    iti, ous, ive, ize
                  ]),
           suffixed(Stem, Suffix, Word)
         )),
    ( Suffix == ion -> ( Stem = [s|_] ; Stem = [t|_] ) ; true ),
    measure(Stem, Measure),
    Measure > 1.
rewritten(e, [e|Stem], Stem) :-
    measure(Stem, Measure),
    ( Measure > 1 ; Measure =:= 1, \+ ends_short(Stem) ).
rewritten(l, [l, l|Stem], [l|Stem]) :-
    measure([l|Stem], Measure),
    Measure > 1.

% What is left of a word after -ed or -ing.
mended(Stem, Result) :-
    (   member(Ending, [at, bl, iz]),
        suffixed(_, Ending, Stem)
    ->  Result = [e|Stem]
    ;   Stem = [Letter, Letter|Rest],
        kinds(Stem, [consonant|_])
    ->  ( memberchk(Letter, [l, s, z]) -> Result = Stem ; Result = [Letter|Rest] )
    ;   measure(Stem, 1),
        ends_short(Stem)
    ->  Result = [e|Stem]
    ;   Result = Stem
    ).

% Only the first rule whose suffix the word has is tried.
replaced(Rules, Word, Stem, Result) :-
    member(Old-New, Rules),
    suffixed(Stem, Old, Word),
    !,
    suffixed(Stem, New, Result).

suffixed(Stem, Suffix, Word) :-
    atom_chars(Suffix, Letters),
    reverse(Letters, Reversed),
    append(Reversed, Stem, Word).

% A y is a vowel after a consonant.
kinds([], []).
kinds([Letter|Earlier], [Kind|Kinds]) :-
    kinds(Earlier, Kinds),
    (   ( memberchk(Letter, [a, e, i, o, u]) ; Letter == y, Kinds = [consonant|_] )
    ->  Kind = vowel
    ;   Kind = consonant
    ).

has_vowel(Stem) :-
    kinds(Stem, Kinds),
    memberchk(vowel, Kinds).

% How often a consonant follows a vowel.
measure(Stem, Measure) :-
    kinds(Stem, Kinds),
    aggregate_all(count, nextto(consonant, vowel, Kinds), Count),
    Measure = Count.

ends_short([Last|Earlier]) :-
    \+ memberchk(Last, [w, x, y]),
    kinds([Last|Earlier], [consonant, vowel, consonant|_]).
