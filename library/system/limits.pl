:- module('$limits',
          [ call_with_inference_limit/3,
            call_with_depth_limit/3,
            call_with_time_limit/2
          ]).

/** <module> Stopping a goal that takes too long or goes too deep */

:- meta_predicate
    call_with_inference_limit(0, +, -),
    call_with_depth_limit(0, +, -).
:- '$declare'(calls_goals, call_with_time_limit(+, 0)).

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
        prolog_current_choice(After),
        (   After == Before
        ->  !,
            Outcome = !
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
%   library predicate counts as one level. The limit follows control constructs, findall/3, catch/3,
%   call/N and phrase/2,3, but not the calls that a library such as library(apply) makes.
call_with_depth_limit(Goal, Limit, Result) :-
    must_be(integer, Limit),
    Deepest = deepest(0),
    (   '$call_at_depth'(Goal, depth(1, Limit, Deepest)),
        arg(1, Deepest, Reached),
        nb_setarg(1, Deepest, 0),
        Result is max(1, Reached)
    ;   arg(1, Deepest, Reached),
        Reached > Limit,
        Result = depth_limit_exceeded
    ).
