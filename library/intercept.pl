:- module(intercept,
          [ intercept/3, intercept/4, intercept_all/4, nb_intercept_all/4, send_signal/1,
            send_silent_signal/1
          ]).

/** <module> Signals, which are like exceptions that return

A backtrackable global variable lists the handlers, innermost first.
*/

:- meta_predicate
    intercept(0, ?, 0), intercept(0, ?, 1, ?), intercept_all(?, 0, ?, -),
    nb_intercept_all(?, 0, ?, -).

%!  intercept(:Goal, ?Ball, :Handler) is nondet.
%
%   Calls Goal. A signal from it that unifies with a copy of Ball runs that copy of Handler, and
%   then Goal goes on.
intercept(Goal, Ball, Handler) :-
    intercept(Goal, Ball, without_argument(Handler), none).

without_argument(Handler, _) :-
    call(Handler).

%!  intercept(:Goal, ?Ball, :Handler, +Argument) is nondet.
%
%   Like intercept/3, where Handler also gets Argument, which is not copied.
intercept(Goal, Ball, Handler, Argument) :-
    handlers(Outer),
    with_handlers([handler(Ball-Handler, Argument)|Outer], Goal).

handlers(Handlers) :-
    (   nb_current('$intercept', Current)
    ->  Handlers = Current
    ;   Handlers = []
    ).

with_handlers(Handlers, Goal) :-
    handlers(Before),
    b_setval('$intercept', Handlers),
    call(Goal),
    b_setval('$intercept', Before).

%!  intercept_all(+Template, :Goal, ?Ball, -List) is nondet.
%
%   List holds Template for each signal from Goal that matches Ball.
intercept_all(Template, Goal, Ball, List) :-
    State = collected([]),
    intercept(Goal, Ball, collect(Template), State),
    arg(1, State, Newest),
    reverse(Newest, List).

collect(Item, State) :-
    arg(1, State, Earlier),
    setarg(1, State, [Item|Earlier]).

%!  nb_intercept_all(+Template, :Goal, ?Ball, -List) is det.
%
%   Like intercept_all/4, for all solutions of Goal, and for the branches that fail as well.
nb_intercept_all(Template, Goal, Ball, List) :-
    State = collected([]),
    forall(intercept(Goal, Ball, collect_lasting(Template), State), true),
    arg(1, State, Newest),
    reverse(Newest, List).

collect_lasting(Item, State) :-
    arg(1, State, Earlier),
    nb_setarg(1, State, [Item]),
    arg(1, State, Cell),
    nb_linkarg(2, Cell, Earlier).

%!  send_signal(+Signal) is nondet.
%
%   Runs the innermost handler for Signal.
%
%   @error unintercepted_signal(Signal) if there is none.
send_signal(Signal) :-
    deliver(Signal, throw(error(unintercepted_signal(Signal), _))).

%!  send_silent_signal(+Signal) is nondet.
%
%   Like send_signal/1, but does nothing if there is no handler.
send_silent_signal(Signal) :-
    deliver(Signal, true).

deliver(Signal, Otherwise) :-
    handlers(Handlers),
    (   append(_, [handler(Pattern, Argument)|Outer], Handlers),
        copy_term(Pattern, Signal-Handler)
    ->  with_handlers(Outer, call(Handler, Argument))
    ;   call(Otherwise)
    ).
