% Changes to dynamic predicates that are made as a whole or not at all, and the goals of undo/1.

:- module('$transactions',
          [ current_transaction/1, snapshot/1, transaction/1, transaction/2, transaction/3,
            transaction_updates/1, '$run_undo_goals'/1
          ]).

:- meta_predicate
    transaction(0), transaction(0, +), transaction(0, 0, +), snapshot(0), current_transaction(:).

%!  transaction(:Goal) is semidet.
%!  transaction(:Goal, +Options) is semidet.
%
%   Calls Goal once. If it fails or throws, its changes to dynamic predicates are taken back. Other
%   threads see them only when it has succeeded, and it does not see theirs. With bulk(true), the
%   listeners of prolog_listen/2 are called only at the end.
transaction(Goal) :-
    transact(Goal, Goal, true, false).

transaction(Goal, Options) :-
    must_be(list, Options),
    option(bulk(Bulk), Options, false),
    must_be(boolean, Bulk),
    (   Bulk == true
    ->  transact(Goal, in_bulk(Goal), true, true)
    ;   transaction(Goal)
    ).

in_bulk(Goal) :-
    once(Goal),
    '$transaction_changes'(Changes),
    forall(member(change(Channel, Action, Clause), Changes),
           '$call_listeners'(Channel, Action, Clause)).

%!  transaction(:Goal, :Constraint, +Mutex) is semidet.
%
%   As transaction/1. After Goal it locks Mutex, and commits only if Constraint holds. Constraint
%   sees what other threads have committed meanwhile, and may make changes too.
transaction(Goal, Constraint, Mutex) :-
    Locked = locked(false),
    call_cleanup(transact(Goal, constrained(Goal, Constraint, Mutex, Locked), true, false),
                 ( Locked = locked(true), mutex_unlock(Mutex) )).

constrained(Goal, Constraint, Mutex, Locked) :-
    once(Goal),
    setup_call_cleanup(( mutex_lock(Mutex), nb_setarg(1, Locked, true) ), true, true),
    '$transaction_catch_up',
    call(Constraint).

%!  snapshot(:Goal) is semidet.
%
%   As transaction/1, but the changes are always taken back.
snapshot(Goal) :-
    transact(Goal, Goal, false, false).

transact(Goal, Body, Commits, Bulk) :-
    open_goals(Outer),
    b_setval('$transactions', [Goal|Outer]),
    call_cleanup('$transaction'(Body, Commits, Bulk), report_rollback),
    b_setval('$transactions', Outer).

open_goals(Goals) :-
    ( nb_current('$transactions', Open) -> Goals = Open ; Goals = [] ).

report_rollback :-
    '$rolled_back'(Changes),
    Changes \== [],
    forall(member(change(Channel, Action, Clause), Changes),
           ignore('$call_listeners'(Channel, rollback(Action), Clause))).

%!  current_transaction(:Goal) is nondet.
%
%   Goal is that of a transaction or snapshot which this call is inside, the innermost first. It
%   names its module if that is not the caller's.
current_transaction(Module:Goal) :-
    open_goals(Goals),
    member(Qualified, Goals),
    strip_module(Qualified, Own, Plain),
    ( Own = Module -> Goal = Plain ; Goal = Own:Plain ).

%!  transaction_updates(-Updates) is semidet.
%
%   Updates are the changes that the innermost transaction would commit now: asserta(Clause),
%   assertz(Clause) and erased(Clause), each with a clause's reference. Fails outside a transaction.
transaction_updates(Updates) :-
    '$transaction_changes'(Changes),
    maplist(update, Changes, Found),
    Updates = Found.

update(change(_, retract, Clause), Update) => Update = erased(Clause).
update(change(_, Action, Clause), Update) => Update =.. [Action, Clause].

% All the goals run, and then the first exception is thrown.
'$run_undo_goals'(Goals) :-
    findall(Ball, ( b_setval('$undoing', true), member(Goal, Goals), throws(Goal, Ball) ), Balls),
    ( Balls = [First|_] -> throw(First) ; true ).

throws(Goal, Ball) :-
    catch(( once(Goal), fail ), Ball, true).
