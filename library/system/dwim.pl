% Names that differ by a slip of the fingers.

:- module('$dwim', [dwim_match/2, dwim_match/3, dwim_predicate/2]).

:- meta_predicate dwim_predicate(:, -).

%!  dwim_match(+Name1, +Name2) is semidet.
%!  dwim_match(+Name1, +Name2, -Difference) is semidet.
%
%   One name may be a misspelling of the other. Difference is `equal`, `mismatched_char`,
%   `transposed_char`, `inserted_char`, `separated`, as in `existsFile` and `exists_file`, or
%   `transposed_word`. Very short names match only if they are equal.
dwim_match(Name1, Name2) :-
    dwim_match(Name1, Name2, _).

dwim_match(Name1, Name2, Difference) :-
    atom_chars(Name1, Chars1),
    atom_chars(Name2, Chars2),
    once(difference(Chars1, Chars2, Found)),
    Difference = Found.

difference(Chars, Chars, equal).
difference(Chars1, Chars2, Difference) :-
    Chars1 = [_, _, _|_],
    Chars2 = [_, _, _|_],
    after_common_start(Chars1, Chars2, Rest1, Rest2),
    slip(Rest1, Rest2, Difference).
difference(Chars1, Chars2, Difference) :-
    words(Chars1, Words1),
    words(Chars2, Words2),
    Words1 = [_, _|_],
    after_common_start(Words1, Words2, Rest1, Rest2),
    (   Rest1-Rest2 == []-[]
    ->  Difference = separated
    ;   slip(Rest1, Rest2, transposed_char),
        Difference = transposed_word
    ).

after_common_start([Same|These], [Same|Those], Rest1, Rest2) :-
    !,
    after_common_start(These, Those, Rest1, Rest2).
after_common_start(Rest1, Rest2, Rest1, Rest2).

slip([_|Rest], [_|Rest], mismatched_char).
slip([A, B|Rest], [B, A|Rest], transposed_char).
slip([_|Rest], Rest, inserted_char).
slip(Rest, [_|Rest], inserted_char).

% A word starts at a capital, and after anything but a letter or a digit.
words(Chars, Words) :-
    foldl(spaced, Chars, Spaced, []),
    split_string(Spaced, " ", " ", Parts),
    exclude(==(""), Parts, Words).

spaced(Char) -->
    (   { char_type(Char, upper) }
    ->  { downcase_atom(Char, Lower) },
        [' ', Lower]
    ;   { Char \== '_', char_type(Char, alnum) }
    ->  [Char]
    ;   [' ']
    ).

%!  dwim_predicate(:Goal, -Meant) is nondet.
%
%   Meant is Module:Head for a predicate whose name matches Goal's by dwim_match/2.
dwim_predicate(Module:Goal, Module:Meant) :-
    functor(Goal, Written, _),
    current_predicate(Name, Module:Meant),
    dwim_match(Written, Name).
