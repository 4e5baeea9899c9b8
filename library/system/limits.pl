:- module('$limits',
          [ call_with_inference_limit/3,
            call_with_depth_limit/3,
            call_with_time_limit/2
          ]).

/** <module> Stopping a goal that takes too long or goes too deep */

:- meta_predicate
    call_with_inference_limit(0, +, -),
    call_with_depth_limit(0, +, -),
    call_with_time_limit(+, 0).

%!  call_with_time_limit(+Seconds, :Goal) is semidet.
%
%   Calls Goal once.
%
%   @throws time_limit_exceeded if that takes longer than Seconds of wall time.
call_with_time_limit(Seconds, Goal) :-
    '$set_alarm'(Seconds, Alarm),
    call_cleanup(once(Goal), '$remove_alarm'(Alarm)).

%!  call_with_inference_limit(:Goal, +Limit, -Result) is nondet.
%
%   Calls Goal, allowing Limit inferences for each answer. Result is ! after the last answer, true
%   if more may follow, or inference_limit_exceeded.
call_with_inference_limit(Goal, Limit, Result) :-
    '$limit_inferences'(Limit, Outer, Own),
    catch(within_inferences(Goal, Limit, Outer, Outcome),
          Ball,
          inferences_ended(Ball, Outer, Own, Outcome)),
    Result = Outcome.

within_inferences(Goal, Limit, Outer, Outcome) :-
    (   prolog_current_choice(Before),
        call(Goal),
        '$restore_inference_limit'(Outer),
        prolog_current_choice(After)
    *-> (   After == Before
        ->  Outcome = !
        ;   Outcome = true
        ;   '$limit_inferences'(Limit, _, _),
            fail
        )
    ;   '$restore_inference_limit'(Outer),
        fail
    ).

inferences_ended(Ball, Outer, Own, Ball) :-
    '$restore_inference_limit'(Outer),
    (   Ball == inference_limit_exceeded,
        Own == true
    ->  true
    ;   throw(Ball)
    ).

%!  call_with_depth_limit(:Goal, +Limit, -Result) is nondet.
%
%   Calls Goal, failing each call that is nested more than Limit deep. Result is the deepest level
%   reached, or depth_limit_exceeded if Goal fails and the limit was met. A call of a built-in or
%   library predicate counts as one level.
call_with_depth_limit(Module:Goal, Limit, Result) :-
    must_be(integer, Limit),
    Deepest = deepest(0),
    (   descend_opaque(Goal, Module, level(1, Limit, Deepest)),
        arg(1, Deepest, Reached),
        nb_setarg(1, Deepest, 0),
        Result is max(1, Reached)
    ;   arg(1, Deepest, Reached),
        Reached > Limit,
        Result = depth_limit_exceeded
    ).

descend_opaque(Goal, Module, Level) :-
    prolog_current_choice(Cut),
    descend(Goal, Module, Level, Cut).

descend(Goal, _, _, _) :-
    var(Goal),
    !,
    instantiation_error(Goal).
descend(true, _, _, _) :- !.
descend(!, _, _, Cut) :- !,
    prolog_cut_to(Cut).
descend((A, B), Module, Level, Cut) :- !,
    descend(A, Module, Level, Cut),
    descend(B, Module, Level, Cut).
descend((If -> Then ; Else), Module, Level, Cut) :- !,
    (   descend_opaque(If, Module, Level)
    ->  descend(Then, Module, Level, Cut)
    ;   descend(Else, Module, Level, Cut)
    ).
descend((If *-> Then ; Else), Module, Level, Cut) :- !,
    (   descend_opaque(If, Module, Level)
    *-> descend(Then, Module, Level, Cut)
    ;   descend(Else, Module, Level, Cut)
    ).
descend((A ; B), Module, Level, Cut) :- !,
    (   descend(A, Module, Level, Cut)
    ;   descend(B, Module, Level, Cut)
    ).
descend((If -> Then), Module, Level, Cut) :- !,
    descend((If -> Then ; fail), Module, Level, Cut).
descend(\+ Goal, Module, Level, _) :- !,
    \+ descend_opaque(Goal, Module, Level).
descend(call(Goal), Module, Level, _) :- !,
    descend_opaque(Goal, Module, Level).
descend(Module:Goal, _, Level, Cut) :- !,
    descend(Goal, Module, Level, Cut).
descend(Goal, Module, level(Depth, Limit, Deepest), _) :-
    (   arg(1, Deepest, Reached),
        Depth > Reached
    ->  nb_setarg(1, Deepest, Depth)
    ;   true
    ),
    Depth =< Limit,
    (   is_users(Module:Goal, Home)
    ->  Deeper is Depth + 1,
        prolog_current_choice(Cut),
        clause(Home:Goal, Body),
        descend(Body, Home, level(Deeper, Limit, Deepest), Cut)
    ;   call(Module:Goal)
    ).

is_users(Goal, Home) :-
    predicate_property(Goal, number_of_clauses(_)),
    \+ predicate_property(Goal, meta_predicate(_)),
    \+ predicate_property(Goal, tabled),
    predicate_property(Goal, implementation_module(Home)),
    module_property(Home, class(user)).
