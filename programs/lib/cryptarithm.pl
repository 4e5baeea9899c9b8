:- module(cryptarithm, [solve_sum/1]).

/** <module> Sums of words

A puzzle is `As + Bs = Cs`, three lists of letters (variables) and digits. Different letters
stand for different digits. The sum is stated as it is done on paper, one equation for each
column, so the numbers stay small however long the words are.
*/

:- use_module(library(clpfd)).

%!  solve_sum(+Puzzle) is nondet.
%
%   Binds the letters of Puzzle to each solution, in ascending order. No word starts with 0.
%   Only if that leaves no solution may the longest words do so.
%
%   @error domain_error or type_error if Puzzle is not a sum of three words.
solve_sum(Puzzle) :-
    puzzle_words(Puzzle, Words),
    term_variables(Words, Letters),
    length(Letters, Count),
    Count =< 10,
    Letters ins 0..9,
    all_different(Letters),
    maplist(reverse, Words, [As, Bs, Cs]),
    columns(As, Bs, Cs, 0),
    (   maplist(no_leading_zero, Words),
        label(Letters)
    *-> true
    ;   exclude(longest_of(Words), Words, Shorter),
        maplist(no_leading_zero, Shorter),
        label(Letters)
    ).

% The words are reversed, units first. One that has run out counts as 0.
columns([], [], [], Carry) :-
    !,
    Carry = 0.
columns(As0, Bs0, Cs0, CarryIn) :-
    next_digit(As0, A, As),
    next_digit(Bs0, B, Bs),
    next_digit(Cs0, C, Cs),
    CarryOut in 0..1,
    A + B + CarryIn #= C + 10*CarryOut,
    columns(As, Bs, Cs, CarryOut).

next_digit([], 0, []).
next_digit([Digit|Digits], Digit, Digits).

no_leading_zero([First|_]) :-
    First #\= 0.

longest_of(Words, Word) :-
    length(Word, Length),
    forall(member(Other, Words), (length(Other, OtherLength), OtherLength =< Length)).

puzzle_words(Puzzle, [As, Bs, Cs]) :-
    (   subsumes_term(_ + _ = _, Puzzle)
    ->  Puzzle = (As + Bs = Cs),
        maplist(check_word, [As, Bs, Cs])
    ;   throw(error(domain_error(puzzle, Puzzle),
                    context(_, 'write it like [A,M]+[P,M]=[D,A,Y]')))
    ).

check_word(Word) :-
    (   is_list(Word),
        Word \== []
    ->  maplist(check_letter, Word)
    ;   throw(error(type_error(word, Word),
                    context(_, 'a word is a list of one or more letters, like [D,A,Y]')))
    ).

check_letter(Letter) :-
    (   var(Letter)
    ->  true
    ;   integer(Letter),
        between(0, 9, Letter)
    ->  true
    ;   throw(error(domain_error(letter_or_digit, Letter),
                    context(_, 'use a capital letter or a digit from 0 to 9')))
    ).
