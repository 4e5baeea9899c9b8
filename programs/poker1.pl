:- module(poker1, [poker1/0]).

/** <module> Deal one poker hand

    ?- poker1.
    ?- hand_rank([[7,club],[2,heart],[2,club],[7,spade],[7,diamond]], Rank).
    Rank = full_house.
*/

:- use_module(lib/cards).
:- reexport(lib/cards, [hand_rank/2]).

%!  poker1 is det.
%
%   Shuffles the deck, deals five cards, and shows them with their rank and its probability.
poker1 :-
    deck(Deck),
    deal(Deck, Hand),
    maplist(card_value, Cards, Hand),
    hand_rank(Cards, Rank),
    rank(Rank, _, Name),
    rank_probability(Rank, Probability),
    percentage(Probability, Percentage),
    format("Cards: ~w~nRank: ~w~nProbability: ~w~n", [Cards, Name, Percentage]).
