:- module(poker3, [poker3/0, poker3/1, simulate/2]).

/** <module> Poker probabilities by experiment

    ?- poker3.
    ?- set_random(seed(7)), poker3([100, 5000]).

The second query prints the same table every time.
*/

:- use_module(lib/cards).

%!  simulate(+Deals, -Pairs) is det.
%
%   Shuffles the deck and deals a hand, Deals times. Pairs is Rank-Count, best first.
simulate(Deals, Pairs) :-
    must_be(nonneg, Deals),
    deck(Deck),
    new_tally(Tally),
    forall(between(1, Deals, _), deal_and_count(Deck, Tally)),
    tally_pairs(Tally, Pairs).

deal_and_count(Deck, Tally) :-
    deal(Deck, Hand),
    msort(Hand, Sorted),
    sorted_rank(Sorted, Rank),
    count_rank(Rank, Tally).

%!  poker3 is det.
%
%   As poker3/1, for 100 to 1,000,000 deals.
poker3 :-
    poker3([100, 1000, 10000, 100000, 1000000]).

%!  poker3(+Sizes) is det.
%
%   Runs one experiment for each number of deals in Sizes. Prints the results beside the theory,
%   a summary, and how many deals a good estimate of each hand needs.
poker3(Sizes) :-
    must_be(list(positive_integer), Sizes),
    maplist(experiment, Sizes, Experiments),
    write_table(Experiments),
    write_summary(Experiments),
    write_sample_sizes.

experiment(Deals, Deals-Pairs) :-
    simulate(Deals, Pairs).

% The rows of the table. Five of a kind needs a joker, and a royal flush is a straight flush.
category(0, 'Five of a kind', []).
category(1, 'Straight flush', [royal_flush, straight_flush]).
category(Number, Name, [Rank]) :-
    rank(Rank, Place, Name),
    Place > 2,
    Number is Place - 1.

theoretical(Ranks, Probability) :-
    maplist(rank_probability, Ranks, Probabilities),
    sum_list(Probabilities, Probability).

experimental(Ranks, Deals-Pairs, Probability) :-
    findall(Count, (member(Rank, Ranks), memberchk(Rank-Count, Pairs)), Counts),
    sum_list(Counts, Seen),
    Probability is Seen / Deals.

% Fails for a hand that cannot occur, as nothing is relative to 0.
relative_difference(Ranks, Experiment, Difference) :-
    theoretical(Ranks, Expected),
    Expected > 0,
    experimental(Ranks, Experiment, Observed),
    Difference is abs(Observed - Expected) / Expected.

write_table(Experiments) :-
    format("~t~28|"),
    forall(member(Deals-_, Experiments),
           ( format(string(Heading), "N=~d", [Deals]),
             write_cell(20, Heading) )),
    format("~nC Hand~t~17|"),
    write_cell(11, 'Theory'),
    forall(member(_, Experiments), ( write_cell(11, 'Observed'), write_cell(9, 'Diff.') )),
    nl,
    forall(category(Number, Name, Ranks), write_row(Number, Name, Ranks, Experiments)).

write_row(Number, Name, Ranks, Experiments) :-
    format("~d ~w~t~17|", [Number, Name]),
    theoretical(Ranks, Expected),
    percentage(Expected, Theory),
    write_cell(11, Theory),
    maplist(write_result(Ranks), Experiments),
    nl.

write_result(Ranks, Experiment) :-
    experimental(Ranks, Experiment, Observed),
    percentage(Observed, Percentage),
    write_cell(11, Percentage),
    (   relative_difference(Ranks, Experiment, Difference)
    ->  format(string(Text), "~1f%", [100 * Difference])
    ;   Text = "-"
    ),
    write_cell(9, Text).

write_cell(Width, Text) :-
    format(string(Cell), "~t~w~*|", [Text, Width]),
    write(Cell).

% An estimate is good if it is within this fraction of the truth, 95 times in 100.
tolerance(0.1).
z_score(1.96).

write_summary(Experiments) :-
    format("~nSummary. Diff. is |Observed - Theory| / Theory.~n"),
    maplist(summarise, Experiments),
    format("The difference shrinks with the square root of N: ten times closer takes a hundred~n"),
    format("times the deals. The rarer the hand, the more deals it needs.~n").

summarise(Experiment) :-
    findall(Difference,
            ( category(_, _, Ranks), relative_difference(Ranks, Experiment, Difference) ),
            Differences),
    tolerance(Tolerance),
    include(>=(Tolerance), Differences, Close),
    length(Differences, Possible),
    length(Close, Good),
    sum_list(Differences, Sum),
    Experiment = Deals-_,
    format("N=~d: the mean difference is ~1f%, and ~d of the ~d possible hands are within ~0f%.~n",
           [Deals, 100 * Sum / Possible, Good, Possible, 100 * Tolerance]).

write_sample_sizes :-
    tolerance(Tolerance),
    format("~nSample size for an estimate within ~0f%, with 95% confidence:~n", [100 * Tolerance]),
    forall(( category(_, Name, Ranks), sample_size(Ranks, Deals) ),
           format("~w~t~15|~t~D~13+~n", [Name, Deals])).

% The count of a hand is binomial, so its relative standard error is sqrt((1-P) / (P*N)).
sample_size(Ranks, Deals) :-
    theoretical(Ranks, P),
    P > 0,
    tolerance(Tolerance),
    z_score(Z),
    Deals is ceiling((Z / Tolerance)^2 * (1 - P) / P).
