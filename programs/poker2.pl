:- module(poker2, [poker2/0, hand_counts/1]).

/** <module> The table of poker hands, by counting them all

    ?- poker2.
*/

:- use_module(lib/cards).

%!  hand_counts(-Pairs) is det.
%
%   Classifies all 2,598,960 hands. Pairs is Rank-Count, best first.
hand_counts(Pairs) :-
    deck(Deck),
    new_tally(Tally),
    Hand = [_, _, _, _, _],
    forall(combination(Hand, Deck),
           ( sorted_rank(Hand, Rank),
             count_rank(Rank, Tally) )),
    tally_pairs(Tally, Pairs).

% Cards keep the order of the deck, so every hand comes once, and sorted.
combination([], _).
combination([Card|Hand], Deck) :-
    card_and_later(Deck, Card, Later),
    combination(Hand, Later).

card_and_later([Card|Later], Card, Later).
card_and_later([_|Cards], Card, Later) :-
    card_and_later(Cards, Card, Later).

% Hands are distinct if one beats the other. Suits matter only in making a flush.
distinct_counts(Pairs) :-
    new_tally(Tally),
    forall(distinct_hand(Values, Suits),
           ( values_rank(Values, Suits, Rank),
             count_rank(Rank, Tally) )),
    tally_pairs(Tally, Pairs).

distinct_hand([A, B, C, D, E], mixed) :-
    between(2, 14, A),
    between(A, 14, B),
    between(B, 14, C),
    between(C, 14, D),
    between(D, 14, E),
    A < E.
distinct_hand(Values, one_suit) :-
    numlist(2, 14, All),
    length(Values, 5),
    combination(Values, All).

%!  poker2 is det.
%
%   Prints, for each rank, its distinct hands, frequency, probability, cumulative probability,
%   the odds against it, and a formula that gives the same frequency.
poker2 :-
    hand_counts(Counts),
    distinct_counts(Distinct),
    total(Counts, Hands),
    total(Distinct, DistinctHands),
    write_row(['Hand', 'Distinct', 'Frequency', 'Probability', 'Cumulative', 'Odds', 'Formula']),
    foldl(write_rank(Hands), Counts, Distinct, 0, _),
    write_figures('Total', DistinctHands, Hands, Hands, Hands, c(52,5)).

total(Pairs, Total) :-
    pairs_values(Pairs, Counts),
    sum_list(Counts, Total).

write_rank(Hands, Rank-Count, Rank-Distinct, Better, AsGood) :-
    AsGood is Better + Count,
    rank(Rank, _, Name),
    rank_formula(Rank, Formula),
    write_figures(Name, Distinct, Count, AsGood, Hands, Formula).

write_figures(Name, Distinct, Count, AsGood, Hands, Formula) :-
    format(string(DistinctText), "~D", [Distinct]),
    format(string(CountText), "~D", [Count]),
    percentage(Count / Hands, Probability),
    percentage(AsGood / Hands, Cumulative),
    Against is (Hands - Count) / Count,
    significant(Against, 0, AgainstText),
    string_concat(AgainstText, " : 1", Odds),
    write_row([Name, DistinctText, CountText, Probability, Cumulative, Odds, Formula]).

write_row(Cells) :-
    format("~w~t~15|~t~w~10+~t~w~11+~t~w~13+~t~w~12+~t~w~13+  ~w~n", Cells).
