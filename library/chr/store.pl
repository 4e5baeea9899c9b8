:- module(chr_store,
          [ is_removed/1, suspension_constraint/3, suspensions/3, shared_state/1, key_hash/3
          ]).

/** <module> The constraint store while a CHR program runs

A stored constraint is a suspension, `Name(State, Id, History, Argument..., Hash...)`:

  - State is 0 if no binding can wake it, a positive integer if one can, `busy` while one of its own
    guards runs, and `removed` in the end;
  - Id grows with time, and is never used twice, not even after backtracking, because findall/3 can
    bring a copy of a suspension back;
  - History records the propagation rules that have fired with it;
  - there is a Hash for each index of the constraint.

Each compiled file has a store in a backtrackable global variable: `store(Shared, History, ...)`,
and then for each constraint a list of its suspensions, a countdown, a list with an
index(TableSlot, HashField, KeyFields) for each index, and the tables of those. Everything is
changed by setarg/3, so backtracking restores it. The compiled clauses do the common steps in line,
and call this module for the rest.

Invariant: lists and buckets are newest first. So an index only leaves out partners that could not
match, and never changes the order in which rules fire.

A removed suspension that is deep in a list stays there, as taking it out would copy the list. When
the countdown runs out, tidy/2 drops those and resizes the tables, which takes constant time for
each insertion or removal on average.

A table is `table(Size, Buckets, Freshness)`, or `none` while the constraint has few suspensions or
one whose key is not ground. Lookups then use the whole list. So no mode needs to be declared.
*/

%!  is_removed(+Suspension) is semidet.
%
%   A rule has taken Suspension out of the store.
is_removed(Suspension) :-
    arg(1, Suspension, State),
    State == removed.

%!  suspension_constraint(+Suspension, +Arity, ?Constraint) is semidet.
%
%   Constraint is the goal that Suspension stands for.
suspension_constraint(Suspension, Arity, Constraint) :-
    functor(Suspension, Name, _),
    functor(Goal, Name, Arity),
    share_arguments(Arity, Suspension, Goal),
    Constraint = Goal.

share_arguments(0, _, _) :-
    !.
share_arguments(Position, Suspension, Goal) :-
    Field is Position + 3,
    arg(Field, Suspension, Argument),
    arg(Position, Goal, Argument),
    Previous is Position - 1,
    share_arguments(Previous, Suspension, Goal).

%!  suspensions(+Key, +Slot, -Suspensions) is det.
%
%   Suspensions is the list at Slot in the store called Key. It may hold removed ones.
suspensions(Key, Slot, Suspensions) :-
    (   nb_current(Key, Store)
    ->  arg(Slot, Store, Suspensions)
    ;   Suspensions = []
    ).

%!  shared_state(-Shared) is det.
%
%   Shared is shared(NextId, Tracing), which all stores have in common and backtracking leaves
%   alone.
shared_state(Shared) :-
    (   nb_current('$chr', Shared)
    ->  true
    ;   nb_setval('$chr', shared(1, off)),
        nb_getval('$chr', Shared)
    ).

% Makes the store called Key, for constraints that each have a list of Indexes.
open_store(Key, Indexes, Store) :-
    shared_state(Shared),
    foldl(empty_slots, Indexes, Slots, []),
    Store =.. [store, Shared, _History|Slots],
    b_setval(Key, Store).

empty_slots(Indexes, [[], Countdown, Indexes|Slots], Rest) :-
    few(Countdown),
    same_length(Indexes, Tables),
    maplist(=(none), Tables),
    append(Tables, Rest, Slots).

% So many suspensions are searched about as fast as they are hashed.
few(8).

%   Removal

% A suspension in the list at Slot has just been marked as removed.
unlist(Store, Slot) :-
    arg(Slot, Store, Suspensions),
    (   Suspensions = [First|Others],
        arg(1, First, removed)
    ->  skip_removed(Others, Rest),
        setarg(Slot, Store, Rest)
    ;   Suspensions = [First, Second|Others],
        arg(1, Second, removed)
    ->  skip_removed(Others, Rest),
        setarg(Slot, Store, [First|Rest])
    ;   Counter is Slot + 1,
        arg(Counter, Store, Countdown),
        (   Countdown > 2
        ->  Left is Countdown - 2,
            setarg(Counter, Store, Left)
        ;   tidy(Store, Slot)
        )
    ).

skip_removed(Suspensions, Rest) :-
    (   Suspensions = [First|Others],
        arg(1, First, removed)
    ->  skip_removed(Others, Rest)
    ;   Rest = Suspensions
    ).

% A suspension with this Hash has just been marked as removed.
unhash(Table, Hash) :-
    Table = table(Size, Buckets, _),
    Place is Hash mod Size + 1,
    arg(Place, Buckets, Bucket),
    (   Bucket = [First|Rest],
        arg(1, First, removed)
    ->  setarg(Place, Buckets, Rest)
    ;   few(Depth),
        without_removed(Bucket, Depth, Rest)
    ->  setarg(Place, Buckets, Rest)
    ;   setarg(3, Table, stale)
    ).

without_removed([First|Others], Depth, Rest) :-
    (   arg(1, First, removed)
    ->  Rest = Others
    ;   Depth > 0,
        Deeper is Depth - 1,
        Rest = [First|More],
        without_removed(Others, Deeper, More)
    ).

%   Tidying

tidy(Store, Slot) :-
    arg(Slot, Store, Suspensions),
    alive(Suspensions, Alive, 0, Count),
    setarg(Slot, Store, Alive),
    Described is Slot + 2,
    arg(Described, Store, Indexes),
    % Where lookups go through tables, removed suspensions in the list cost less than tidying does.
    ( Indexes == [] -> Patience = 1 ; Patience = 2 ),
    few(Few),
    Counter is Slot + 1,
    Countdown is Patience * Count + Few,
    setarg(Counter, Store, Countdown),
    tidy_tables(Indexes, Store, Alive, Count).

alive([], [], Count, Count).
alive([Suspension|Suspensions], Alive, Count0, Count) :-
    (   arg(1, Suspension, removed)
    ->  alive(Suspensions, Alive, Count0, Count)
    ;   Count1 is Count0 + 1,
        Alive = [Suspension|More],
        alive(Suspensions, More, Count1, Count)
    ).

tidy_tables([], _, _, _).
tidy_tables([index(Slot, HashField, KeyFields)|Indexes], Store, Alive, Count) :-
    (   arg(Slot, Store, table(Size, _, fresh)),
        Count =< Size
    ->  true
    ;   few(Few),
        Count >= Few,
        hash_all(Alive, HashField, KeyFields)
    ->  new_table(Alive, Count, HashField, Table),
        setarg(Slot, Store, Table)
    ;   setarg(Slot, Store, none)
    ),
    tidy_tables(Indexes, Store, Alive, Count).

hash_all([], _, _).
hash_all([Suspension|Suspensions], HashField, KeyFields) :-
    arg(HashField, Suspension, Hash),
    (   nonvar(Hash)
    ->  true
    ;   hash_fields(KeyFields, Suspension, 0, Hash)
    ),
    hash_all(Suspensions, HashField, KeyFields).

hash_fields([], _, Hash, Hash).
hash_fields([Field|Fields], Suspension, Hash0, Hash) :-
    arg(Field, Suspension, Key),
    (   integer(Key)
    ->  Part = Key
    ;   term_hash(Key, Part),
        nonvar(Part)
    ),
    Hash1 is Hash0 * 1021 + Part,
    hash_fields(Fields, Suspension, Hash1, Hash).

%!  key_hash(+Keys, -Goal, -Hash) is det.
%
%   For the compiler: Goal fails unless Keys are ground, and otherwise leaves the expression Hash
%   with the value that hash_fields/4 gives a suspension with those keys.
key_hash([Key|Keys], Goal, Hash) :-
    part_hash(Key, First, Part),
    foldl(add_key, Keys, First-Part, Goal-Hash).

add_key(Key, Before-Hash, (Before, Goal)-(Hash * 1021 + Part)) :-
    part_hash(Key, Goal, Part).

part_hash(Key, Goal, Part) :-
    (   var(Key)
    ->  Goal = ( integer(Key) -> Part = Key ; term_hash(Key, Part), nonvar(Part) )
    ;   ground(Key)
    ->  Goal = true,
        hash_fields([1], key(Key), 0, Part)
    ;   Goal = ( term_hash(Key, Part), nonvar(Part) )
    ).

% An integer is its own hash, so the size is a prime: keys in even steps then fill all the buckets.
new_table(Alive, Count, HashField, table(Size, Buckets, fresh)) :-
    Least is 3 * Count \/ 1,
    next_prime(Least, 3, Size),
    empty_buckets(Size, Empty),
    Buckets =.. [buckets|Empty],
    reverse(Alive, Oldest),
    fill(Oldest, HashField, Size, Buckets).

next_prime(Odd, Divisor, Prime) :-
    (   Divisor * Divisor > Odd,
        Odd =\= 1021
    ->  Prime = Odd
    ;   Odd mod Divisor =:= 0
    ->  Next is Odd + 2,
        next_prime(Next, 3, Prime)
    ;   Next is Divisor + 2,
        next_prime(Odd, Next, Prime)
    ).

empty_buckets(0, []) :-
    !.
empty_buckets(Count, [[]|Buckets]) :-
    Left is Count - 1,
    empty_buckets(Left, Buckets).

fill([], _, _, _).
fill([Suspension|Suspensions], HashField, Size, Buckets) :-
    arg(HashField, Suspension, Hash),
    Place is Hash mod Size + 1,
    arg(Place, Buckets, Bucket),
    setarg(Place, Buckets, [Suspension|Bucket]),
    fill(Suspensions, HashField, Size, Buckets).

%   The propagation history

% Adds Firing to History, and fails if it is there already. A history is a binary tree with unbound
% leaves, in which the bits of Hash choose the way. The newest constraint of a firing keeps it, so
% that a long-lived constraint does not gather an entry for each partner that has come and gone.
first_firing(History, Hash, Firing) :-
    (   var(History)
    ->  History = fired(Firing, _, _)
    ;   History = fired(Other, Even, Odd),
        Other \== Firing,
        Rest is Hash >> 1,
        (   Hash /\ 1 =:= 0
        ->  first_firing(Even, Rest, Firing)
        ;   first_firing(Odd, Rest, Firing)
        )
    ).
