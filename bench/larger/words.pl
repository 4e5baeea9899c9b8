% Text handling: make N words, join and split them, count them, and group the anagrams.

answer(N, Distinct-Commonest-Groups) :-
    numlist(1, N, Numbers),
    maplist(word, Numbers, Words),
    atomic_list_concat(Words, ' ', Text),
    split_string(Text, " ", "", Strings),
    maplist(normal, Strings, Normals),
    msort(Normals, Sorted),
    clumped(Sorted, Counts),
    length(Counts, Distinct),
    aggregate_all(max(Count), member(_-Count, Counts), Commonest),
    findall(Letters-Word, ( member(Word-_, Counts), letters(Word, Letters) ), Pairs),
    aggregate_all(count, bagof(Word, member(_Letters-Word, Pairs), _), Groups).

word(N, Word) :-
    Seed is N * N mod 30011,
    format(atom(Digits), "~d", [Seed]),
    atom_chars(Digits, Chars),
    maplist(syllable, Chars, Syllables),
    atomic_list_concat(Syllables, Word).

syllable(Char, Syllable) :-
    char_type(Char, digit(Weight)),
    nth0(Weight, ['Ka', lo, mi, 'Ra', ne, su, ti, 'Vo', be, a], Syllable).

normal(String, Atom) :-
    string_lower(String, Lower),
    (   sub_string(Lower, Before, _, 0, "a")
    ->  sub_atom(Lower, 0, Before, _, Atom)
    ;   atom_string(Atom, Lower)
    ).

letters(Word, Letters) :-
    atom_codes(Word, Codes),
    msort(Codes, Sorted),
    atom_codes(Letters, Sorted).
