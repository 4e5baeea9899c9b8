:- module(random,
          [ getrand/1, maybe/0, maybe/1, maybe/2, random/1, random/3, random_between/3,
            random_member/2, random_numlist/4, random_perm2/4, random_permutation/2,
            random_select/3, random_subseq/3, randseq/3, randset/3, setrand/1
          ]).

/** <module> Random choices

All of them draw on the engine's one generator, which set_random/1 seeds.
*/

%!  random(+Low, +High, -X) is det.
%
%   X is at least Low and below High: an integer if both bounds are, otherwise a float.
random(Low, High, X) :-
    (   integer(Low),
        integer(High)
    ->  X is Low + random(High - Low)
    ;   must_be(number, Low),
        must_be(number, High),
        X is Low + (High - Low) * random_float
    ).

%!  getrand(-State) is det.
%
%   State is the generator's present state, for setrand/1.
getrand(State) :-
    random_property(state(State)).

%!  setrand(+State) is det.
%
%   Takes the generator back to a State from getrand/1.
setrand(State) :-
    set_random(state(State)).

%!  maybe is semidet.
%
%   Succeeds half of the time.
maybe :-
    random(2) =:= 0.

%!  maybe(+Probability) is semidet.
%
%   Succeeds with Probability, a number from 0 to 1.
maybe(Probability) :-
    must_be(between(0.0, 1.0), Probability),
    random_float < Probability.

%!  maybe(+K, +N) is semidet.
%
%   Succeeds K times out of N.
maybe(K, N) :-
    must_be(nonneg, K),
    must_be(nonneg, N),
    (   K =< N
    ->  random(N) < K
    ;   domain_error(not_less_than_zero, N-K)
    ).

%!  random_perm2(?A, ?B, ?X, ?Y) is semidet.
%
%   X and Y are A and B, swapped half of the time.
random_perm2(A, B, X, Y) :-
    (   maybe
    ->  X-Y = A-B
    ;   X-Y = B-A
    ).

%!  random_numlist(+Probability, +Low, +High, -List) is det.
%
%   List holds each integer from Low to High with Probability, in ascending order.
random_numlist(Probability, Low, High, List) :-
    findall(X, (between(Low, High, X), maybe(Probability)), List).

%!  random_subseq(+List, -Chosen, -Rest) is det.
%!  random_subseq(-List, +Chosen, +Rest) is det.
%
%   Each element of List is in Chosen or in Rest with equal chance, in its original order.
random_subseq(List, Chosen, Rest) :-
    (   is_list(List)
    ->  partition(tossed, List, Chosen, Rest)
    ;   must_be(list, Chosen),
        must_be(list, Rest),
        length(Chosen, ChosenCount),
        length(Rest, RestCount),
        interleave(ChosenCount, RestCount, Chosen, Rest, List)
    ).

tossed(_) :-
    maybe.

interleave(XCount, YCount, Xs, Ys, List) :-
    (   XCount =:= 0
    ->  List = Ys
    ;   random(XCount + YCount) < XCount
    ->  Xs = [X|MoreXs],
        List = [X|More],
        Left is XCount - 1,
        interleave(Left, YCount, MoreXs, Ys, More)
    ;   Ys = [Y|MoreYs],
        List = [Y|More],
        Left is YCount - 1,
        interleave(XCount, Left, Xs, MoreYs, More)
    ).

%!  randset(+Count, +Max, -Set) is semidet.
%
%   Set is an ordered set of Count integers from 1 to Max. Fails if Count exceeds Max.
randset(Count, Max, Set) :-
    must_be(nonneg, Count),
    must_be(integer, Max),
    Count =< Max,
    From is Max - Count + 1,
    empty_assoc(None),
    sample(From, Max, None, Chosen),
    assoc_to_keys(Chosen, Set).

% Floyd's sampling: one draw for each element, however large Max is.
sample(Top, Max, Chosen0, Chosen) :-
    (   Top > Max
    ->  Chosen = Chosen0
    ;   random_between(1, Top, Drawn),
        (   get_assoc(Drawn, Chosen0, _)
        ->  put_assoc(Top, Chosen0, true, Chosen1)
        ;   put_assoc(Drawn, Chosen0, true, Chosen1)
        ),
        Next is Top + 1,
        sample(Next, Max, Chosen1, Chosen)
    ).

%!  randseq(+Count, +Max, -List) is semidet.
%
%   List holds Count different integers from 1 to Max, in random order.
randseq(Count, Max, List) :-
    randset(Count, Max, Set),
    random_permutation(Set, List).
