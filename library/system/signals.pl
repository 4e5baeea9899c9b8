% Runs the goals that thread_signal/2 and alarms have sent to the running thread.

:- module('$signals', [sig_block/1, sig_pending/1, sig_remove/2, sig_unblock/1, '$run_signals'/0]).

:- meta_predicate sig_block(:), sig_remove(:, -), sig_unblock(:), sig_pending(:).

'$run_signals' :-
    '$review_signals'(false),
    (   pending(Number, Goal),
        \+ is_blocked(Goal)
    ->  '$drop_signal'(Number),
        ignore(Goal),
        '$run_signals'
    ;   true
    ).

pending(Number, Goal) :-
    pending_after(0, Number, Goal).

pending_after(Earlier, Number, Goal) :-
    '$next_signal'(Earlier, First, Own),
    (   Number-Goal = First-Own
    ;   pending_after(First, Number, Goal)
    ).

is_blocked(Goal) :-
    blocked(Patterns),
    member(Pattern, Patterns),
    subsumes_term(Pattern, Goal).

blocked(Patterns) :-
    ( nb_current('$blocked_signals', Found) -> Patterns = Found ; Patterns = [] ).

%!  sig_pending(-Goals) is det.
%
%   Goals are the signals that the running thread has yet to run, oldest first.
sig_pending(Module:Goals) :-
    findall(Goal, ( pending(_, Qualified), as_seen_from(Module, Qualified, Goal) ), Goals).

as_seen_from(Module, Own:Plain, Goal) :-
    ( Own == Module -> Goal = Plain ; Goal = Own:Plain ).

%!  sig_remove(:Pattern, -Goals) is det.
%
%   Takes back the pending signals that unify with Pattern. Goals are those signals.
sig_remove(Pattern, Goals) :-
    Pattern = Module:_,
    sig_atomic(findall(Goal, removed(Pattern, Module, Goal), Found)),
    Goals = Found.

removed(Pattern, Module, Goal) :-
    pending(Number, Qualified),
    \+ Qualified \= Pattern,
    '$drop_signal'(Number),
    as_seen_from(Module, Qualified, Goal).

%!  sig_block(:Pattern) is det.
%!  sig_unblock(:Pattern) is det.
%
%   Keeps the signals that are instances of Pattern pending, or lifts each such block whose pattern is
%   an instance of this one.
sig_block(Pattern) :-
    blocked(Patterns),
    nb_setval('$blocked_signals', [Pattern|Patterns]).

sig_unblock(Pattern) :-
    blocked(Patterns),
    exclude(subsumes_term(Pattern), Patterns, Kept),
    nb_setval('$blocked_signals', Kept),
    '$review_signals'(true).
