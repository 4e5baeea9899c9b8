:- module(cards,
          [ deck/1, deal/2, card_value/2, hand_rank/2, sorted_rank/2, values_rank/3,
            rank/3, rank_formula/2, rank_probability/2, percentage/2, significant/3,
            new_tally/1, count_rank/2, tally_pairs/2
          ]).

/** <module> Five-card poker hands

People write a card as `[ace,heart]`. Inside, it is `14-heart`, so that sorting a hand puts its
values in order, and each rank of hand is a pattern of five sorted values.
*/

%!  deck(-Cards) is det.
%
%   Cards is the 52 Value-Suit pairs, sorted.
deck(Cards) :-
    findall(Value-Suit, (face_value(_, Value), suit(Suit)), Cards).

suit(club).
suit(diamond).
suit(heart).
suit(spade).

face_value(Value, Value) :- between(2, 10, Value).
face_value(jack, 11).
face_value(queen, 12).
face_value(king, 13).
face_value(ace, 14).

%!  card_value(?Card, ?Pair) is semidet.
%
%   Card, as `[Face,Suit]`, is the Value-Suit Pair. One of them must be given.
card_value([Face, Suit], Value-Suit) :-
    suit(Suit),
    face_value(Known, Value),
    Known = Face,
    !.

%!  deal(+Deck, -Hand) is det.
%
%   Shuffles Deck and takes the top five cards.
deal(Deck, [A, B, C, D, E]) :-
    random_permutation(Deck, [A, B, C, D, E|_]).

%!  hand_rank(+Cards, -Rank) is det.
%
%   Rank is the best that five Cards, like `[ace,heart]` and in any order, can claim.
%
%   @error domain_error if Cards is not five different cards.
hand_rank(Cards, Rank) :-
    must_be(list, Cards),
    maplist(checked_card, Cards, Pairs),
    sort(Pairs, Sorted),
    (   length(Cards, 5),
        length(Sorted, 5)
    ->  sorted_rank(Sorted, Rank)
    ;   domain_error(five_different_cards, Cards)
    ).

checked_card(Card, Pair) :-
    must_be(ground, Card),
    (   card_value(Card, Pair)
    ->  true
    ;   throw(error(domain_error(card, Card),
                    context(_, 'a card is like [10,club], [jack,diamond] or [ace,spade]')))
    ).

%!  sorted_rank(+Hand, -Rank) is det.
%
%   Rank is that of five sorted Value-Suit pairs.
sorted_rank([A-Suit, B-Suit, C-Suit, D-Suit, E-Suit], Rank) :-
    !,
    values_rank([A, B, C, D, E], one_suit, Rank).
sorted_rank([A-_, B-_, C-_, D-_, E-_], Rank) :-
    values_rank([A, B, C, D, E], mixed, Rank).

%!  values_rank(+Values, +Suits, -Rank) is det.
%
%   Rank is that of five sorted Values, whose Suits are `one_suit` or `mixed`.
values_rank(Values, Suits, Rank) :-
    matches(Suits, Values, Best),
    !,
    Rank = Best.

% The definitions of the ranks. A hand has the first that it matches.
matches(one_suit, [10,11,12,13,14], royal_flush).
matches(one_suit, Values,           straight_flush) :- consecutive(Values).
matches(one_suit, _,                flush).
matches(mixed,    [X,X,X,X,_],      four_of_a_kind).
matches(mixed,    [_,X,X,X,X],      four_of_a_kind).
matches(mixed,    [X,X,X,Y,Y],      full_house).
matches(mixed,    [X,X,Y,Y,Y],      full_house).
matches(mixed,    [X,X,X,_,_],      three_of_a_kind).
matches(mixed,    [_,X,X,X,_],      three_of_a_kind).
matches(mixed,    [_,_,X,X,X],      three_of_a_kind).
matches(mixed,    [X,X,Y,Y,_],      two_pair).
matches(mixed,    [X,X,_,Y,Y],      two_pair).
matches(mixed,    [_,X,X,Y,Y],      two_pair).
matches(mixed,    [X,X,_,_,_],      one_pair).
matches(mixed,    [_,X,X,_,_],      one_pair).
matches(mixed,    [_,_,X,X,_],      one_pair).
matches(mixed,    [_,_,_,X,X],      one_pair).
matches(mixed,    Values,           straight) :- consecutive(Values).
matches(mixed,    _,                high_card).

% The values are all different here. An ace may be low, but a straight does not wrap around.
consecutive([2,3,4,5,14]).
consecutive([Low,_,_,_,High]) :- High - Low =:= 4.

%!  rank(?Rank, ?Place, ?Name) is nondet.
%
%   The ranks, best first.
rank(royal_flush,      1, 'Royal flush').
rank(straight_flush,   2, 'Straight flush').
rank(four_of_a_kind,   3, 'Four of a kind').
rank(full_house,       4, 'Full house').
rank(flush,            5, 'Flush').
rank(straight,         6, 'Straight').
rank(three_of_a_kind,  7, 'Three of a kind').
rank(two_pair,         8, 'Two pair').
rank(one_pair,         9, 'One pair').
rank(high_card,       10, 'High card').

%!  rank_formula(?Rank, ?Formula) is nondet.
%
%   Formula counts the hands of Rank: the ways to choose the values, times the ways to choose
%   the suits. c(N,K) is the binomial coefficient.
rank_formula(royal_flush,     c(4,1)).
rank_formula(straight_flush,  (10-1)*c(4,1)).
rank_formula(four_of_a_kind,  13*12*c(4,1)).
rank_formula(full_house,      13*12*c(4,3)*c(4,2)).
rank_formula(flush,           (c(13,5)-10)*c(4,1)).
rank_formula(straight,        10*(4^5-4)).
rank_formula(three_of_a_kind, 13*c(12,2)*c(4,3)*4^2).
rank_formula(two_pair,        c(13,2)*11*c(4,2)^2*4).
rank_formula(one_pair,        13*c(12,3)*c(4,2)*4^3).
rank_formula(high_card,       (c(13,5)-10)*(4^5-4)).

%!  rank_probability(?Rank, -Probability) is nondet.
%
%   Probability, from 0 to 1, is that of being dealt a hand of Rank.
rank_probability(Rank, Probability) :-
    rank_formula(Rank, Formula),
    formula_value(Formula / c(52,5), Probability).

formula_value(Formula, Value) :-
    (   integer(Formula)
    ->  Value = Formula
    ;   Formula = c(N, K)
    ->  binomial(N, K, Value)
    ;   Formula =.. [Operator|Operands],
        maplist(formula_value, Operands, Values),
        Expression =.. [Operator|Values],
        Value is Expression
    ).

binomial(N, K, Ways) :-
    (   K =:= 0
    ->  Ways = 1
    ;   Fewer is K - 1,
        binomial(N, Fewer, FewerWays),
        Ways is FewerWays * (N - Fewer) // K
    ).

%!  percentage(+Fraction, -Text) is det.
%
%   Text shows Fraction as a percentage with four decimals, or more if it is tiny.
percentage(Fraction, Text) :-
    Percent is 100 * Fraction,
    significant(Percent, 4, Digits),
    string_concat(Digits, "%", Text).

%!  significant(+Number, +Decimals, -Text) is det.
%
%   Text shows Number with at least this many Decimals, and at least three significant digits.
significant(Number, Decimals, Text) :-
    (   Number =:= 0
    ->  Shown = Decimals
    ;   Shown is max(Decimals, 2 - floor(log10(Number)))
    ),
    Scaled is round(Number * 10^Shown),
    format(string(Text), "~*D", [Shown, Scaled]).

%!  new_tally(-Tally) is det.
%
%   Tally has a counter at 0 for each rank.
new_tally(Tally) :-
    findall(0, rank(_, _, _), Zeros),
    Tally =.. [tally|Zeros].

%!  count_rank(+Rank, +Tally) is det.
%
%   Adds one to the counter of Rank. Backtracking does not undo it, so millions of hands can be
%   counted without keeping any.
count_rank(Rank, Tally) :-
    rank(Rank, Place, _),
    arg(Place, Tally, Before),
    After is Before + 1,
    nb_setarg(Place, Tally, After).

%!  tally_pairs(+Tally, -Pairs) is det.
%
%   Pairs is Rank-Count for every rank, best first.
tally_pairs(Tally, Pairs) :-
    findall(Rank-Count, (rank(Rank, Place, _), arg(Place, Tally, Count)), Pairs).
