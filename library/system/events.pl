% Calls a program's closures when its database changes.

:- module('$events',
          [ prolog_listen/2, prolog_listen/3, prolog_unlisten/2, '$call_listeners'/3, '$notify'/3,
            '$notify_abort'/0, '$notify_thread'/2
          ]).

:- meta_predicate prolog_listen(:, :), prolog_listen(:, :, +), prolog_unlisten(:, :).

:- dynamic listener/3.      % listener(Channel, name(Name) or nameless, Closure)

%!  prolog_listen(:Event, :Closure) is det.
%!  prolog_listen(:Event, :Closure, +Options) is det.
%
%   Has Closure called on each Event. For Name/Arity it gets an action and a context: `asserta`,
%   `assertz` or `retract` with the clause's reference, or `retractall` with start(Head) or
%   end(Head). If it fails, the change is not made. For `erase` it gets a record's reference, for
%   `thread_start` and `thread_exit` the thread, and for `abort` and `this_thread_exit` nothing. When a
%   transaction is rolled back, the action is rollback(Action).
%   Options are as(first or last), and name(Name) to replace an earlier listener.
prolog_listen(Event, Closure) :-
    prolog_listen(Event, Closure, []).

prolog_listen(Event, Closure, Options) :-
    must_be(callable, Closure),
    option(as(End), Options, first),
    must_be(oneof([first, last]), End),
    channel(Event, Channel),
    ( option(name(Name), Options) -> Label = name(Name) ; Label = nameless ),
    (   Label = name(_),
        listener(Channel, Label, _)
    ->  forall(retract(listener(Channel, Own, Old)),
               ( Own == Label -> assertz(listener(Channel, Own, Closure))
               ; assertz(listener(Channel, Own, Old))
               ))
    ;   End == first
    ->  asserta(listener(Channel, Label, Closure))
    ;   assertz(listener(Channel, Label, Closure))
    ).

%!  prolog_unlisten(:Event, :Closure) is det.
%
%   Removes the listeners to Event that unify with Closure.
prolog_unlisten(Event, Closure) :-
    channel(Event, Channel),
    retractall(listener(Channel, _, Closure)).

channel(Qualified, Channel) :-
    strip_module(Qualified, Module, Event),
    must_be(nonvar, Event),
    (   memberchk(Event, [abort, erase, _/_, _//_])
    ->  '$watch'(Module:Event, Channel)
    ;   memberchk(Event, [thread_start, thread_exit])
    ->  Channel = Event
    ;   Event == this_thread_exit
    ->  thread_self(Thread),
        Channel = exit_of(Thread)
    ;   domain_error(event, Event)
    ).

% A clause has been added already when this is called, but is not yet removed.
'$notify'(Channel, retract, Clause) =>
    '$call_listeners'(Channel, retract, Clause),
    '$erase_unheard'(Clause).
'$notify'(Channel, retractall, Head) =>
    '$call_listeners'(Channel, retractall, start(Head)),
    forall(clause(Head, _, Clause), ignore('$notify'(Channel, retract, Clause))),
    '$call_listeners'(Channel, retractall, end(Head)).
'$notify'(Channel, erase, Record) =>
    '$erase_unheard'(Record),
    forall(listener(Channel, _, Closure), ignore(call(Closure, Record))).
'$notify'(Channel, Action, Clause) =>
    (   catch('$call_listeners'(Channel, Action, Clause),
              Ball,
              ( '$erase_unheard'(Clause), throw(Ball) ))
    ->  true
    ;   '$erase_unheard'(Clause),
        fail
    ).

'$call_listeners'(Channel, Action, Context) :-
    forall(listener(Channel, _, Closure), call(Closure, Action, Context)).

'$notify_abort' :-
    forall(listener(abort, _, Closure), ignore(Closure)).

'$notify_thread'(Event, Thread) :-
    (   Event == thread_exit
    ->  forall(retract(listener(exit_of(Thread), _, Own)), ignore(Own))
    ;   true
    ),
    forall(listener(Event, _, Closure), ignore(call(Closure, Thread))).
