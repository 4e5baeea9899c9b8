:- module(pairs,
          [ group_pairs_by_key/2, map_list_to_pairs/3, pairs_keys/2, pairs_keys_values/3,
            pairs_values/2, transpose_pairs/2
          ]).

/** <module> Lists of Key-Value pairs */

:- meta_predicate map_list_to_pairs(2, +, -).

%!  pairs_keys_values(?Pairs, ?Keys, ?Values) is det.
%
%   Pairs joins Keys and Values position by position. Any one of the three gives the length.
pairs_keys_values([], [], []).
pairs_keys_values([Key-Value|Pairs], [Key|Keys], [Value|Values]) :-
    pairs_keys_values(Pairs, Keys, Values).

%!  pairs_keys(?Pairs, ?Keys) is det.
%
%   Keys are the left sides of Pairs.
pairs_keys([], []).
pairs_keys([Key-_|Pairs], [Key|Keys]) :-
    pairs_keys(Pairs, Keys).

%!  pairs_values(?Pairs, ?Values) is det.
%
%   Values are the right sides of Pairs.
pairs_values([], []).
pairs_values([_-Value|Pairs], [Value|Values]) :-
    pairs_values(Pairs, Values).

%!  group_pairs_by_key(+Pairs, -Groups) is det.
%
%   Groups holds Key-Values for each run of neighbours with the same key. Sort Pairs first.
group_pairs_by_key([], []).
group_pairs_by_key([Key-Value|Pairs], [Key-[Value|Values]|Groups]) :-
    same_key(Pairs, Key, Values, Rest),
    group_pairs_by_key(Rest, Groups).

same_key(Pairs, Key, Values, Rest) :-
    (   Pairs = [Next-Value|Later],
        Next == Key
    ->  Values = [Value|More],
        same_key(Later, Key, More, Rest)
    ;   Values = [],
        Rest = Pairs
    ).

%!  transpose_pairs(+Pairs, -Transposed) is det.
%
%   Transposed holds Value-Key for each pair, sorted on Value.
transpose_pairs(Pairs, Transposed) :-
    pairs_keys_values(Pairs, Keys, Values),
    pairs_keys_values(Flipped, Values, Keys),
    keysort(Flipped, Transposed).

%!  map_list_to_pairs(:KeyOf, +List, -Pairs) is det.
%
%   Pairs holds Key-X for each X in List, where call(KeyOf, X, Key) gives the key.
map_list_to_pairs(KeyOf, List, Pairs) :-
    keyed(List, KeyOf, Pairs).

keyed([], _, []).
keyed([X|Xs], KeyOf, [Key-X|Pairs]) :-
    call(KeyOf, X, Key),
    keyed(Xs, KeyOf, Pairs).
