:- module(hashtable,
          [ ht_del/3, ht_gen/3, ht_get/3, ht_is_hashtable/1, ht_keys/2, ht_new/1, ht_pairs/2,
            ht_put/3, ht_put/5, ht_put_new/3, ht_size/2, ht_update/4
          ]).

/** <module> Hash tables whose changes are undone on backtracking

A table is ht(Size, Buckets), where each bucket is a list of Key-Value. Keys are ground.
*/

%!  ht_new(-Table) is det.
%
%   Table is a new, empty table.
ht_new(ht(0, Buckets)) :-
    empty_buckets(8, Buckets).

empty_buckets(Capacity, Buckets) :-
    length(Empties, Capacity),
    maplist(=([]), Empties),
    Buckets =.. [buckets|Empties].

%!  ht_is_hashtable(@Term) is semidet.
%
%   Term is a table.
ht_is_hashtable(Term) :-
    subsumes_term(ht(_, _), Term).

%!  ht_size(+Table, -Size) is det.
%
%   Table has Size keys.
ht_size(ht(Size, _), Size).

bucket(Buckets, Key, Index, Bucket) :-
    must_be(ground, Key),
    term_hash(Key, Hash),
    functor(Buckets, _, Capacity),
    Index is Hash mod Capacity + 1,
    arg(Index, Buckets, Bucket).

%!  ht_get(+Table, +Key, -Value) is semidet.
%
%   Table maps Key to Value.
ht_get(ht(_, Buckets), Key, Value) :-
    bucket(Buckets, Key, _, Bucket),
    memberchk(Key-Found, Bucket),
    Value = Found.

%!  ht_put(+Table, +Key, +Value) is det.
%
%   Maps Key to Value, whether or not Table had that key.
ht_put(Table, Key, Value) :-
    ht_put(Table, Key, Value, _, _).

%!  ht_put(+Table, +Key, +Value, +Default, -Old) is det.
%
%   Like ht_put/3. Old is the value that Key had, or Default if it had none.
ht_put(Table, Key, Value, Default, Old) :-
    (   ht_update(Table, Key, Found, Value)
    ->  Old = Found
    ;   Old = Default,
        add(Table, Key-Value)
    ).

%!  ht_put_new(+Table, +Key, +Value) is semidet.
%
%   Like ht_put/3, but fails if Key is present.
ht_put_new(Table, Key, Value) :-
    \+ ht_get(Table, Key, _),
    add(Table, Key-Value).

add(Table, Pair) :-
    arg(1, Table, Before),
    arg(2, Table, Buckets),
    Size is Before + 1,
    setarg(1, Table, Size),
    store(Buckets, Pair),
    (   functor(Buckets, _, Capacity),
        Size > Capacity
    ->  unsorted_pairs(Table, Pairs),
        Larger is 4 * Capacity,
        empty_buckets(Larger, Grown),
        maplist(store(Grown), Pairs),
        setarg(2, Table, Grown)
    ;   true
    ).

store(Buckets, Key-Value) :-
    bucket(Buckets, Key, Index, Bucket),
    setarg(Index, Buckets, [Key-Value|Bucket]).

%!  ht_update(+Table, +Key, ?Old, +New) is semidet.
%
%   Changes the value of Key from Old to New.
ht_update(ht(_, Buckets), Key, Old, New) :-
    bucket(Buckets, Key, Index, Bucket),
    selectchk(Key-Old, Bucket, Others),
    setarg(Index, Buckets, [Key-New|Others]).

%!  ht_del(+Table, +Key, -Value) is semidet.
%
%   Removes Key, which had Value.
ht_del(Table, Key, Value) :-
    arg(2, Table, Buckets),
    bucket(Buckets, Key, Index, Bucket),
    selectchk(Key-Value, Bucket, Others),
    setarg(Index, Buckets, Others),
    arg(1, Table, Before),
    Size is Before - 1,
    setarg(1, Table, Size).

%!  ht_gen(+Table, ?Key, ?Value) is nondet.
%
%   Table maps Key to Value. Gives the keys in no particular order.
ht_gen(Table, Key, Value) :-
    unsorted_pairs(Table, Pairs),
    member(Key-Value, Pairs).

unsorted_pairs(ht(_, Buckets), Pairs) :-
    Buckets =.. [_|Lists],
    append(Lists, Pairs).

%!  ht_pairs(?Table, ?Pairs) is det.
%
%   Pairs holds Key-Value for each key, ascending. Makes Table if it is unbound.
ht_pairs(Table, Pairs) :-
    (   var(Table)
    ->  must_be(list(pair), Pairs),
        ht_new(Table),
        pairs_keys_values(Pairs, Keys, Values),
        maplist(ht_put(Table), Keys, Values)
    ;   unsorted_pairs(Table, Unsorted),
        keysort(Unsorted, Pairs)
    ).

%!  ht_keys(+Table, -Keys) is det.
%
%   Keys are the keys of Table, ascending.
ht_keys(Table, Keys) :-
    ht_pairs(Table, Pairs),
    pairs_keys(Pairs, Keys).
