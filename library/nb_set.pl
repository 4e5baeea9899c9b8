:- module(nb_set,
          [ add_nb_set/2, add_nb_set/3, empty_nb_set/1, gen_nb_set/2, nb_set_to_list/2,
            size_nb_set/2
          ]).

/** <module> Sets that survive backtracking

A set is nb_set(Buckets, Size), a hash table of copies in which variants count as equal. A bucket is
`[]` or entry(Hash, Key, Bucket), and is only ever changed by nb_setarg/3 and nb_linkarg/3.
*/

:- '$declare'(mutates, [add_nb_set/2, add_nb_set/3]).

%!  empty_nb_set(?Set) is semidet.
%
%   Set is a new set, or one that is still empty.
empty_nb_set(Set) :-
    (   var(Set)
    ->  duplicate_term(nb_set(buckets([], [], [], [], [], [], [], []), 0), Set)
    ;   Set = nb_set(_, 0)
    ).

%!  add_nb_set(+Key, +Set) is det.
%
%   Adds a copy of Key to Set, unless a variant is there.
add_nb_set(Key, Set) :-
    add_nb_set(Key, Set, _).

%!  add_nb_set(+Key, +Set, ?New) is semidet.
%
%   Like add_nb_set/2. New is `true` if Key was absent and `false` if not; with `false` given,
%   this only tests.
add_nb_set(Key, Set, New) :-
    key_hash(Key, Hash),
    arg(1, Set, Buckets),
    functor(Buckets, _, Capacity),
    Index is Hash mod Capacity + 1,
    arg(Index, Buckets, Bucket),
    (   holds(Bucket, Hash, Key)
    ->  New = false
    ;   New = true,
        nb_setarg(Index, Buckets, entry(Hash, Key, [])),
        arg(Index, Buckets, Entry),
        nb_linkarg(3, Entry, Bucket),
        arg(2, Set, Before),
        Size is Before + 1,
        nb_setarg(2, Set, Size),
        (   Size > Capacity
        ->  grow(Set, Buckets, Capacity)
        ;   true
        )
    ).

key_hash(Key, Hash) :-
    term_hash(Key, GroundHash),
    (   nonvar(GroundHash)
    ->  Hash = GroundHash
    ;   copy_term_nat(Key, Copy),
        numbervars(Copy, 0, _),
        term_hash(Copy, Hash)
    ).

holds(entry(EntryHash, EntryKey, Bucket), Hash, Key) :-
    (   EntryHash == Hash,
        EntryKey =@= Key
    ->  true
    ;   holds(Bucket, Hash, Key)
    ).

grow(Set, Old, OldCapacity) :-
    Capacity is 4 * OldCapacity,
    length(Empties, Capacity),
    maplist(=([]), Empties),
    Fresh =.. [buckets|Empties],
    nb_setarg(1, Set, Fresh),
    arg(1, Set, Buckets),
    forall(arg(_, Old, Bucket), move(Bucket, Buckets, Capacity)).

move(Entry, Buckets, Capacity) :-
    (   Entry = entry(Hash, _, _)
    ->  arg(3, Entry, Rest),
        move(Rest, Buckets, Capacity),
        Index is Hash mod Capacity + 1,
        arg(Index, Buckets, Bucket),
        nb_linkarg(3, Entry, Bucket),
        nb_linkarg(Index, Buckets, Entry)
    ;   true
    ).

%!  nb_set_to_list(+Set, -Keys) is det.
%
%   Keys is the ordered set of the elements of Set.
nb_set_to_list(nb_set(Buckets, _), Keys) :-
    Buckets =.. [_|List],
    foldl(bucket_keys, List, Unsorted, []),
    sort(Unsorted, Keys).

bucket_keys([], Tail, Tail).
bucket_keys(entry(_, Key, Bucket), [Key|Keys], Tail) :-
    bucket_keys(Bucket, Keys, Tail).

%!  gen_nb_set(+Set, ?Key) is nondet.
%
%   Key is in Set. Gives the keys in ascending order.
gen_nb_set(Set, Key) :-
    nb_set_to_list(Set, Keys),
    member(Key, Keys).

%!  size_nb_set(+Set, -Size) is det.
%
%   Set has Size elements.
size_nb_set(nb_set(_, Size), Size).
