% Making message queues and mutexes, asking about them, and waiting for the database.

:- module('$queues',
          [ message_queue_create/1, message_queue_create/2, message_queue_property/2,
            message_queue_set/2, mutex_create/1, mutex_create/2, mutex_property/2,
            mutex_statistics/0, mutex_unlock_all/0, thread_update/2, thread_wait/2,
            '$object_property'/4
          ]).

:- meta_predicate thread_update(0, :), thread_wait(0, :).

%!  message_queue_create(?Queue) is det.
%!  message_queue_create(-Queue, +Options) is det.
%
%   Makes a message queue. An atom for Queue, or the option alias(Name), names it. With
%   max_size(Count), senders wait while it holds that many messages.
message_queue_create(Queue) :-
    message_queue_create(Queue, []).

message_queue_create(Queue, Options) :-
    alias(message_queue, Queue, Options, Alias),
    option(max_size(Size), Options, 0),
    must_be(integer, Size),
    ( Size < 0 -> domain_error(not_less_than_zero, Size) ; true ),
    '$queue_create'(Alias, Queue),
    '$queue_limit'(Queue, Size).

alias(Kind, Name, Options, Alias) :-
    must_be(list, Options),
    option(alias(Alias), Options, Name),
    ( ( var(Alias) ; atom(Alias) ) -> true ; type_error(Kind, Alias) ).

%!  message_queue_property(?Queue, ?Property) is nondet.
%
%   Queue has Property: alias(Name), size(Count), max_size(Count), or waiting(Threads) if any do.
message_queue_property(Queue, Property) :-
    '$object_property'(message_queue, Queue, Property, [alias, size, max_size, waiting]).

%!  message_queue_set(+Queue, +Property) is det.
%
%   Changes max_size(Count), for which 0 means no limit.
message_queue_set(Queue, Property) :-
    must_be(nonvar, Property),
    (   Property = max_size(Size)
    ->  '$queue_limit'(Queue, Size)
    ;   domain_error(message_queue_property, Property)
    ).

%!  mutex_create(?Mutex) is det.
%!  mutex_create(-Mutex, +Options) is det.
%
%   Makes a mutex. An atom for Mutex, or the option alias(Name), names it.
mutex_create(Mutex) :-
    mutex_create(Mutex, []).

mutex_create(Mutex, Options) :-
    alias(mutex, Mutex, Options, Alias),
    '$mutex_create'(Alias, Mutex).

%!  mutex_property(?Mutex, ?Property) is nondet.
%
%   Mutex has Property: alias(Name), status(unlocked) or status(locked(Thread, Times)).
mutex_property(Mutex, Property) :-
    '$object_property'(mutex, Mutex, Property, [alias, status]).

%!  mutex_statistics is det.
%
%   Prints how often each mutex has been locked, and how often a thread has found it held by another.
mutex_statistics :-
    Row = "~w~t~30|~t~w~10+~t~w~12+~n",
    format(Row, ['Mutex', 'Locks', 'Collisions']),
    forall(( mutex_property(Mutex, status(_)), '$mutex_tally'(Mutex, Locks, Collisions) ),
           format(Row, [Mutex, Locks, Collisions])).

%!  mutex_unlock_all is det.
%
%   Unlocks every mutex that the running thread holds.
mutex_unlock_all :-
    thread_self(Thread),
    forall(( mutex_property(Mutex, status(locked(Thread, Times))), between(1, Times, _) ),
           mutex_unlock(Mutex)).

% Another thread may free an object while they are being enumerated.
'$object_property'(Kind, Name, Property, Known) :-
    (   ( var(Property) ; compound(Property), functor(Property, Key, 1), memberchk(Key, Known) )
    ->  true
    ;   atom_concat(Kind, '_property', Domain),
        domain_error(Domain, Property)
    ),
    (   var(Name)
    ->  '$objects'(Kind, Names),
        member(Name, Names),
        catch('$object_properties'(Kind, Name, All), error(existence_error(_, _), _), fail)
    ;   '$object_properties'(Kind, Name, All)
    ),
    ( var(Property) -> member(Property, All) ; memberchk(Property, All) ).

%!  thread_wait(:Goal, :Options) is semidet.
%
%   Waits until Goal holds, trying it again after changes to the database, after thread_update/2 and
%   after retry_every(Seconds), by default 1. Fails after timeout(Seconds) or at deadline(Stamp).
%   With wait_preds(Indicators), only changes to those predicates count, and only additions for
%   +Indicator and removals for -Indicator; modified(List) then gives the ones that have changed.
thread_wait(Goal, Qualified) :-
    strip_module(Qualified, Caller, Options),
    must_be(list, Options),
    (   ( current_transaction(_:_) ; nb_current('$waiting', true) )
    ->  strip_module(Goal, _, Plain),
        permission_error(thread, wait, Plain)
    ;   true
    ),
    option(module(Module), Options, Caller),
    option(wait_preds(Indicators), Options, []),
    must_be(list, Indicators),
    maplist(watch(Module), Indicators, Watches),
    option(db(AnyChange), Options, _),
    ( var(AnyChange), Watches == [] -> AnyChange = true ; true ),
    option(retry_every(Period), Options, 1),
    option(modified(Modified), Options, _),
    get_time(Now),
    foldl(deadline(Now), Options, inf, Deadline),
    findall(Indicator, member(watch(Indicator, _, _, _, _), Watches), All),
    attempt(wait(Goal, Modified, AnyChange, Period, Deadline), Watches, All).

deadline(Now, timeout(Seconds), Latest, Deadline) => Deadline is min(Latest, Now + Seconds).
deadline(_, deadline(Stamp), Latest, Deadline) => Deadline is min(Latest, Stamp).
deadline(_, _, Latest, Deadline) => Deadline = Latest.

% watch(Indicator, Head, Direction, Generation, Count): it had Count clauses in that generation.
watch(Caller, Qualified, watch(Shown, Head, Direction, Generation, Count)) :-
    strip_module(Caller:Qualified, Module, Item),
    must_be(nonvar, Item),
    (   Item =.. [Direction, Indicator], memberchk(Direction, [+, -])
    ->  true
    ;   Indicator = Item,
        Direction = both
    ),
    pi_head(Module:Indicator, Head),
    ( Module == user -> Shown = Indicator ; Shown = Module:Indicator ),
    '$clause_counts'(Head, 0, Generation, _, Count).

attempt(Wait, Watches, Changed) :-
    Wait = wait(Goal, Modified, _, Period, _),
    '$switches'(Switches),
    (   Modified = Changed,
        b_setval('$waiting', true),
        with_mutex('$database_wait', Goal)
    ->  b_setval('$waiting', false)
    ;   get_time(Now),
        ( Period == inf -> Retry = inf ; Retry is Now + Period ),
        await(Wait, Watches, Switches, Retry)
    ).

await(Wait, Watches, Switches, Retry) :-
    Wait = wait(_, _, AnyChange, _, Deadline),
    get_time(Before),
    Before < Deadline,
    End is min(Retry, Deadline),
    ( End =:= inf -> Seconds is inf ; Seconds is float(End - Before) ),
    flag('$database_updates', Updates, Updates),
    '$await_change'(Switches, Seconds),
    '$switches'(Later),
    foldl(look_again, Watches, Renewed, Changed, []),
    get_time(Now),
    (   (   AnyChange == true ; Changed \== [] ; Now >= Retry
        ;   \+ flag('$database_updates', Updates, Updates)
        )
    ->  attempt(Wait, Renewed, Changed)
    ;   await(Wait, Renewed, Later, Retry)
    ).

look_again(watch(Shown, Head, Direction, Since, Had), watch(Shown, Head, Direction, Now, Has),
           Changed, Rest) :-
    '$clause_counts'(Head, Since, Now, Kept, Added),
    Has is Kept + Added,
    (   ( Added > 0, Direction \== (-) ; Kept < Had, Direction \== (+) )
    ->  Changed = [Shown|Rest]
    ;   Changed = Rest
    ).

%!  thread_update(:Goal, :Options) is semidet.
%
%   Calls Goal once, while no goal of thread_wait/2 runs, and then has those tried again. With
%   notify(signal), one such thread is woken, and the others only if the database has changed.
thread_update(Goal, _:Options) :-
    must_be(list, Options),
    option(notify(Whom), Options, broadcast),
    must_be(oneof([broadcast, signal]), Whom),
    with_mutex('$database_wait', Goal),
    flag('$database_updates', Count, Count + 1),
    ( Whom == broadcast -> '$announce_change'(true) ; '$announce_change'(false) ).
