% Starting and ending threads and engines, and asking about them. docs/threads.md has an overview.

:- module('$threads',
          [ current_engine/1, engine_create/3, engine_create/4, engine_next_reified/2, engine_self/1,
            thread_at_exit/1, thread_create/2, thread_create/3, thread_idle/2,
            (thread_initialization)/1, thread_join/1, thread_property/2, thread_setconcurrency/2,
            thread_statistics/2, thread_statistics/3
          ]).

:- meta_predicate
    engine_create(?, 0, ?), engine_create(?, 0, -, +), thread_at_exit(0), thread_create(0, -),
    thread_create(0, -, :), thread_idle(0, +), thread_initialization(0).

:- dynamic opening/1.       % opening(Goal), for each new thread and engine to run

%!  thread_create(:Goal, -Thread) is det.
%!  thread_create(:Goal, -Thread, +Options) is det.
%
%   Starts a thread that calls a copy of Goal once. Thread is its alias or its handle. Options are
%   alias(Name), at_exit(Goal), detached(Bool), debug(Bool), inherit_from(Thread),
%   queue_max_size(Count) and stack_limit(Bytes).
thread_create(Goal, Thread) :-
    thread_create(Goal, Thread, []).

thread_create(Goal, Thread, Module:Options) :-
    must_be_goal(Goal),
    alias_option(Thread, Options, Alias),
    option(at_exit(AtExit), Options, true),
    must_be_goal(Module:AtExit),
    option(queue_max_size(Size), Options, 0),
    must_be(nonneg, Size),
    option(detached(Detached), Options, false),
    spawn(thread_main(Goal, Module:AtExit), false, Alias, Detached, Options, Created),
    ( Size > 0 -> '$queue_limit'(Created, Size) ; true ),
    ( var(Thread) -> Thread = Created ; true ).

must_be_goal(Qualified) :-
    strip_module(Qualified, _, Goal),
    ( callable(Goal) -> true ; must_be(callable, Goal) ).

% The name may be bound only if an alias is given.
alias_option(Name, Options, Alias) :-
    must_be(list, Options),
    (   option(alias(Alias), Options)
    ->  must_be(atom, Alias)
    ;   must_be(var, Name)
    ).

spawn(Goal, IsEngine, Alias, Detached, [], Task) =>
    inherited_limit(Limit),
    '$spawn'(call(Goal, Limit), IsEngine, Alias, _, Detached, true, Task).
spawn(Goal, IsEngine, Alias, Detached, Options, Task) =>
    option(debug(Debug), Options, true),
    option(inherit_from(Parent), Options, _),
    (   ( option(stack_limit(Limit), Options) ; option(stack(Limit), Options) ),
        Limit \== inf,
        Limit \== infinite
    ->  must_be(nonneg, Limit)
    ;   inherited_limit(Limit)
    ),
    '$spawn'(call(Goal, Limit), IsEngine, Alias, Parent, Detached, Debug, Task).

inherited_limit(Limit) :-
    ( thread_self(main) -> Limit = none ; current_prolog_flag(stack_limit, Limit) ).

% A cleanup does the ending, because abort/0 and thread_exit/1 get past any catch/3.
thread_main(Goal, AtExit, Limit) :-
    nb_setval('$at_exit', [AtExit]),
    setup_call_catcher_cleanup(true, run_thread(Goal, Limit), Reason, end_thread(Reason, Goal)).

run_thread(Goal, Limit) :-
    begin(Limit),
    tell_listeners(thread_start),
    call(Goal),
    !.

begin(Limit) :-
    '$begin_task',
    ( Limit == none -> true ; set_prolog_flag(stack_limit, Limit) ),
    forall(opening(Goal), ignore(Goal)).

end_thread(Reason, Goal) :-
    status(Reason, Found),
    '$thread_outcome'(Found, Status),
    catch(report_end(Status, Goal), _, true),
    run_exit_hooks,
    reporting(tell_listeners(thread_exit)),
    '$end_thread'.

status(exit, Status) => Status = true.
status(fail, Status) => Status = false.
status(Exception, Status) => Status = Exception.

% Nobody can ask a detached thread how it went.
report_end(Status, Goal) :-
    (   ( Status == false ; Status = exception(Ball), Ball \== '$aborted' ),
        thread_self(Thread),
        thread_property(Thread, detached(true))
    ->  print_message(warning, abnormal_thread_completion(Goal, Status))
    ;   true
    ).

% If prolog_listen/2 has not been loaded, nobody listens.
tell_listeners(Event) :-
    (   current_predicate('$events':listener/3)
    ->  thread_self(Thread),
        '$notify_thread'(Event, Thread)
    ;   true
    ).

run_exit_hooks :-
    (   nb_current('$at_exit', [Hook|Hooks])
    ->  nb_setval('$at_exit', Hooks),
        reporting(Hook),
        run_exit_hooks
    ;   true
    ).

reporting(Goal) :-
    ignore(catch(Goal, Ball, print_message(warning, unhandled_exception(Ball)))).

%!  thread_at_exit(:Goal) is det.
%
%   Has the running thread call Goal when it ends, for whatever reason. The latest such goal runs first.
%   The main thread ends at halt/1.
thread_at_exit(Goal) :-
    must_be_goal(Goal),
    (   nb_current('$at_exit', Hooks)
    ->  true
    ;   Hooks = [],
        ( thread_self(main) -> at_halt(run_exit_hooks) ; true )
    ),
    nb_setval('$at_exit', [Goal|Hooks]).

%!  thread_initialization(:Goal) is semidet.
%
%   Calls Goal now, and at the start of each later thread and engine.
thread_initialization(Goal) :-
    must_be_goal(Goal),
    assertz(opening(Goal)),
    once(Goal).

%!  thread_join(+Thread) is det.
%
%   As thread_join/2, for a thread that is expected to succeed.
%
%   @error thread_error(Thread, Status) if it has not.
thread_join(Thread) :-
    thread_join(Thread, Status),
    ( Status == true -> true ; throw(error(thread_error(Thread, Status), _)) ).

%!  thread_property(?Thread, ?Property) is nondet.
%
%   The thread or engine has Property: id(Number), alias(Name), status(Status), detached(Bool),
%   debug(Bool), engine(Bool), thread(Thread) for a running engine, or size(Bytes). Status is
%   `running`, `suspended`, or as thread_join/2 gives it.
thread_property(Thread, Property) :-
    '$object_property'(thread, Thread, Property,
                       [id, alias, status, detached, debug, engine, thread, size, system_thread_id,
                        affinity]).

%!  thread_statistics(+Thread, +Key, -Value) is det.
%
%   As statistics/2. For cputime and inferences it gives Thread's own share, where the time is that
%   for which it has had the core.
thread_statistics(Thread, Key, Value) :-
    '$thread_usage'(Thread, Seconds, Inferences),
    (   Key == cputime -> Value = Seconds
    ;   Key == inferences -> Value = Inferences
    ;   statistics(Key, Value)
    ).

%!  thread_statistics(?Thread, -Statistics) is nondet.
%
%   Statistics is a dict with the keys id, status and time, for each thread that is running.
thread_statistics(Thread, Statistics) :-
    thread_property(Thread, status(running)),
    '$thread_usage'(Thread, Seconds, Inferences),
    statistics(epoch, Epoch),
    dict_pairs(Time, time, [cpu-Seconds, epoch-Epoch, inferences-Inferences]),
    dict_pairs(Statistics, thread, [id-Thread, status-running, time-Time]).

%!  thread_idle(:Goal, +Duration) is semidet.
%
%   Calls Goal once, which is expected to wait. If Duration is `long`, collects garbage first.
thread_idle(Goal, Duration) :-
    must_be(oneof([short, long]), Duration),
    ( Duration == long -> garbage_collect ; true ),
    once(Goal).

%!  thread_setconcurrency(-Old, +New) is det.
%
%   Old is 0, which says that the number of threads that run at once cannot be set.
thread_setconcurrency(0, New) :-
    must_be(integer, New).

%!  engine_create(+Template, :Goal, ?Engine) is det.
%!  engine_create(+Template, :Goal, -Engine, +Options) is det.
%
%   Makes an engine, whose answers are those of a copy of Template for each solution of Goal. If Engine
%   is an atom, that is its alias. Options are alias(Name) and stack_limit(Bytes).
engine_create(Template, Goal, Engine) :-
    must_be_goal(Goal),
    spawn(engine_main(Template, Goal), true, Engine, false, [], Engine).

engine_create(Template, Goal, Engine, Options) :-
    must_be_goal(Goal),
    must_be(list, Options),
    option(alias(Alias), Options, Engine),
    spawn(engine_main(Template, Goal), true, Alias, false, Options, Engine).

engine_main(Template, Goal, Limit) :-
    setup_call_catcher_cleanup(true, run_engine(Template, Goal, Limit), Reason, end_engine(Reason)).

run_engine(Template, Goal, Limit) :-
    begin(Limit),
    call(Goal),
    engine_yield(Template),
    fail.

end_engine(Reason) :-
    run_exit_hooks,
    '$end_engine'(Reason).

%!  engine_next_reified(+Engine, -Outcome) is det.
%
%   As engine_next/2. Outcome is the(Answer), no or exception(Ball).
engine_next_reified(Engine, Outcome) :-
    catch(( engine_next(Engine, Answer) -> Found = the(Answer) ; Found = no ),
          Ball,
          Found = exception(Ball)),
    Outcome = Found.

%!  engine_self(-Engine) is semidet.
%
%   Engine is the running engine. Fails in a thread.
engine_self(Engine) :-
    thread_self(Engine),
    is_engine(Engine).

%!  current_engine(?Engine) is nondet.
%
%   Engine is an engine that has not come to its end.
current_engine(Engine) :-
    ( var(Engine) -> true ; is_thread(Engine) ),
    thread_property(Engine, engine(true)).
