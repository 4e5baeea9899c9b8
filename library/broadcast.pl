:- module(broadcast,
          [ broadcast/1, broadcast_request/1, listen/2, listen/3, listening/3, unlisten/1,
            unlisten/2, unlisten/3
          ]).

/** <module> Messages to whoever listens

The latest listener is the first to hear.
*/

:- meta_predicate listen(+, 0), listen(+, +, 0), unlisten(+, +, 0).
:- dynamic channel/3.       % channel(Template, Listener, Goal)

%!  listen(+Template, :Goal) is det.
%!  listen(+Listener, +Template, :Goal) is det.
%
%   Goal is called for each message that unifies with Template. Listener, by default the module of
%   Goal, is a name for unlisten/1. Listening twice in the same way counts once.
listen(Template, Goal) :-
    strip_module(Goal, Module, _),
    listen(Module, Template, Goal).

listen(Listener, Template, Goal) :-
    (   channel(OldTemplate, OldListener, OldGoal),
        OldTemplate-OldListener-OldGoal =@= Template-Listener-Goal
    ->  true
    ;   asserta(channel(Template, Listener, Goal))
    ).

%!  unlisten(?Listener) is det.
%!  unlisten(?Listener, ?Template) is det.
%!  unlisten(?Listener, ?Template, :Goal) is det.
%
%   Undoes each call of listen/3 whose arguments unify with these.
unlisten(Listener) :-
    retractall(channel(_, Listener, _)).

unlisten(Listener, Template) :-
    retractall(channel(Template, Listener, _)).

unlisten(Listener, Template, Goal) :-
    retractall(channel(Template, Listener, Goal)).

%!  listening(?Listener, ?Template, ?Goal) is nondet.
%
%   listen/3 was called with these arguments. Goal is qualified with its module.
listening(Listener, Template, Goal) :-
    channel(Template, Listener, Goal).

%!  broadcast(+Message) is det.
%
%   Runs the goal of each listener to Message, through all its solutions, and undoes the bindings.
broadcast(Message) :-
    forall(broadcast_request(Message), true).

%!  broadcast_request(+Message) is nondet.
%
%   The goal of a listener to Message succeeds.
broadcast_request(Message) :-
    channel(Message, _, Goal),
    call(Goal).
