% Runs what the native loader cannot: directives, expansion hooks and messages.
%
% The loader reads and adds clauses until it needs one of these, and hands over a goal to run.
% Every run that consults a file with a directive parses this module, so it stays small.

:- module('$load_driver',
          ['$load_on'/2, '$load_directive'/1, '$run_reporting'/2, '$load_init'/2, '$run_main'/0]).

% Runs Action, and then the rest of the loads that are open above Depth.
'$load_on'(Depth, Action) :-
    call_cleanup(steps(Depth, Action), Reason, '$load_abandon'(Depth, Reason)).

steps(_, Action) :-
    perform(Action),
    fail.
steps(Depth, _) :-
    repeat,
    (   '$load_step'(Depth, Action)
    ->  perform(Action),
        fail
    ;   !
    ).

% An error is reported, and loading goes on, unless the loader asks to end with it. Any other
% exception ends the load.
perform('$end_load'(Error)) :-
    !,
    throw(Error).
perform(Action) :-
    catch(Action, error(Formal, Context), print_message(error, error(Formal, Context))),
    !.

interrupts_load('$aborted').
interrupts_load(unwind(_)).
interrupts_load(time_limit_exceeded).
interrupts_load(time_limit_exceeded(_)).

'$load_directive'(Goal) :-
    '$run_reporting'(directive, Goal).

'$run_reporting'(Context, Goal) :-
    (   perform(Goal)
    ->  true
    ;   print_message(warning, goal_failed(Context, Goal))
    ).

'$load_init'(Goal, Place) :-
    (   catch(Goal, Ball, report_init(Goal, Ball, Place))
    ->  true
    ;   print_message(warning, initialization_failure(Goal, Place))
    ).

report_init(Goal, Ball, Place) :-
    (   interrupts_load(Ball)
    ->  throw(Ball)
    ;   print_message(error, initialization_error(Goal, Ball, Place))
    ).

% Runs the goal of initialization(Goal, main), if there is one, and halts.
'$run_main' :-
    '$main_goal'(Goal, Place),
    !,
    (   catch(Goal, Ball, (report_init(Goal, Ball, Place), halt(2)))
    ->  halt
    ;   print_message(error, initialization_failure(Goal, Place)),
        halt(1)
    ).
'$run_main'.
