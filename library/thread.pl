:- module(thread,
          [ call_in_thread/2, concurrent/3, concurrent_and/2, concurrent_and/3, concurrent_forall/2,
            concurrent_forall/3, concurrent_maplist/2, concurrent_maplist/3, concurrent_maplist/4,
            first_solution/3
          ]).

/** <module> Sharing work between threads

Threads take turns on one core, so they help only when goals wait, or when any one of them may be the
first to end. With one worker, which is what the flag `cpu_count` asks for, no thread is started.
*/

:- meta_predicate
    call_in_thread(+, 0), concurrent(+, :, +), concurrent_and(0, 0), concurrent_and(0, 0, +),
    concurrent_forall(0, 0), concurrent_forall(0, 0, +), concurrent_maplist(1, +),
    concurrent_maplist(2, ?, ?), concurrent_maplist(3, ?, ?, ?), first_solution(-, :, +).

%!  concurrent(+Workers, :Goals, +Options) is semidet.
%
%   Runs each of Goals once, in up to Workers threads, which are made with Options. The first failure
%   or exception stops the others.
concurrent(Workers, Module:Goals, Options) :-
    must_be(positive_integer, Workers),
    must_be(list(callable), Goals),
    (   Workers =:= 1
    ->  maplist(once_in(Module), Goals)
    ;   length(Goals, Length),
        Count is min(Workers, Length),
        maplist(term_variables, Goals, Variables),
        findall(Number-Bindings,
                sharing(Count, Options, Number-Bindings,
                        job(Goals, Variables, Number, Goal, Bindings), once(Module:Goal), stop),
                Results),
        keysort(Results, Ordered),
        pairs_values(Ordered, Variables)
    ).

once_in(Module, Goal) :-
    once(Module:Goal).

job(Goals, Variables, Number, Goal, Bindings) :-
    pairs_keys_values(Jobs, Goals, Variables),
    nth1(Number, Jobs, Goal-Bindings).

%!  concurrent_and(:Generator, :Test) is nondet.
%!  concurrent_and(:Generator, :Test, +Options) is nondet.
%
%   The conjunction of the two goals, with Test run in threads(Count) threads. The answers may come in
%   any order.
concurrent_and(Generator, Test) :-
    concurrent_and(Generator, Test, []).

concurrent_and(Generator, Test, Options) :-
    workers(Options, Count),
    (   Count =:= 1
    ->  call(Generator),
        call(Test)
    ;   term_variables(Generator-Test, Variables),
        sharing(Count, [], Variables, Generator, Test, continue)
    ).

%!  concurrent_forall(:Generator, :Test) is semidet.
%!  concurrent_forall(:Generator, :Test, +Options) is semidet.
%
%   As forall/2, with Test run in threads(Count) threads.
concurrent_forall(Generator, Test) :-
    concurrent_forall(Generator, Test, []).

concurrent_forall(Generator, Test, Options) :-
    workers(Options, Count),
    (   Count =:= 1
    ->  forall(Generator, Test)
    ;   \+ sharing(Count, [], failed, Generator, \+ Test, continue)
    ).

workers(Options, Count) :-
    ( option(threads(Count), Options) -> true ; current_prolog_flag(cpu_count, Count) ),
    must_be(positive_integer, Count).

%!  concurrent_maplist(:Goal, +Xs) is semidet.
%!  concurrent_maplist(:Goal, +Xs, ?Ys) is semidet.
%!  concurrent_maplist(:Goal, +Xs, ?Ys, ?Zs) is semidet.
%
%   Like maplist/2,3,4, with only the first solution for each element, in `cpu_count` threads.
concurrent_maplist(Goal, Xs) :-
    (   is_shared(Xs, Count)
    ->  maplist(goal(Goal), Xs, Goals),
        concurrent(Count, Goals, [])
    ;   maplist(first(Goal), Xs)
    ).
concurrent_maplist(Goal, Xs, Ys) :-
    (   is_shared(Xs, Count)
    ->  maplist(goal(Goal), Xs, Ys, Goals),
        concurrent(Count, Goals, [])
    ;   maplist(first(Goal), Xs, Ys)
    ).
concurrent_maplist(Goal, Xs, Ys, Zs) :-
    (   is_shared(Xs, Count)
    ->  maplist(goal(Goal), Xs, Ys, Zs, Goals),
        concurrent(Count, Goals, [])
    ;   maplist(first(Goal), Xs, Ys, Zs)
    ).

is_shared(Xs, Count) :-
    workers([], Count),
    Count > 1,
    is_list(Xs),
    Xs = [_, _|_].

goal(Goal, X, call(Goal, X)).
goal(Goal, X, Y, call(Goal, X, Y)).
goal(Goal, X, Y, Z, call(Goal, X, Y, Z)).

first(Goal, X) :- call(Goal, X), !.
first(Goal, X, Y) :- call(Goal, X, Y), !.
first(Goal, X, Y, Z) :- call(Goal, X, Y, Z), !.

% Gives Template for each solution of Generator and Test. One thread makes the jobs, and Count others
% do them. With OnFailure = stop, there are no more answers after the first Test that fails.
sharing(Count, Options, Template, Generator, Test, OnFailure) :-
    Count > 0,
    Room is 4 * Count,
    message_queue_create(Jobs, [max_size(Room)]),
    length(Workers, Count),
    maplist(=(work(Jobs, OnFailure)), Workers),
    Goals = [hand_out(Jobs, Count, Generator, Template-Test)|Workers],
    length(Goals, Running),
    with_threads(Goals, Options, Replies, answers(Replies, Running, Template)).

hand_out(Jobs, Count, Generator, Job, _) :-
    forall(Generator, thread_send_message(Jobs, Job)),
    forall(between(1, Count, _), thread_send_message(Jobs, done)).

work(Jobs, OnFailure, Replies) :-
    repeat,
    thread_get_message(Jobs, Job),
    (   Job = Template-Test
    ->  (   call(Test)
        *-> thread_send_message(Replies, answer(Template)),
            fail
        ;   OnFailure == stop,
            !,
            fail
        )
    ;   !
    ).

answers(Replies, Running, Template) :-
    Running > 0,
    thread_get_message(Replies, Reply),
    (   Reply = answer(Answer)
    ->  ( Template = Answer ; answers(Replies, Running, Template) )
    ;   Reply = exception(Ball)
    ->  throw(Ball)
    ;   Reply == true,
        Left is Running - 1,
        answers(Replies, Left, Template)
    ).

% Calls Goal while a thread runs each of Closures with the queue Replies, to which it also sends how it
% ended. However Goal ends, the threads are stopped.
with_threads(Closures, Options, Replies, Goal) :-
    message_queue_create(Replies, [max_size(64)]),
    start_all(Closures, Options, Replies, Goal).

start_all([], _, _, Goal) :-
    call(Goal).
start_all([Closure|Closures], Options, Replies, Goal) :-
    setup_call_cleanup(thread_create(reporting(Closure, Replies), Thread, Options),
                       start_all(Closures, Options, Replies, Goal),
                       stop(Thread)).

reporting(Closure, Replies) :-
    catch(( call(Closure, Replies) -> Status = true ; Status = false ), Ball, Status = exception(Ball)),
    thread_send_message(Replies, Status).

stop(Thread) :-
    catch(thread_signal(Thread, abort), error(existence_error(_, _), _), true),
    thread_join(Thread, _).

%!  first_solution(-Answer, :Goals, +Options) is semidet.
%
%   Runs each of Goals in a thread of its own. The first to end stops the others, and Answer is as it
%   binds it. With on_fail(continue) or on_error(continue), one that ends in that way does not count,
%   unless it is the last. Other options are those of thread_create/3.
first_solution(Answer, Module:Goals, Options) :-
    must_be(list(callable), Goals),
    select_option(on_fail(OnFail), Options, Rest, stop),
    select_option(on_error(OnError), Rest, ThreadOptions, stop),
    maplist(must_be(oneof([stop, continue])), [OnFail, OnError]),
    maplist(solver(Module, Answer), Goals, Solvers),
    length(Goals, Running),
    with_threads(Solvers, ThreadOptions, Replies, first_reply(Replies, Running, OnFail-OnError, Found)),
    Answer = Found.

solver(Module, Answer, Goal, solve(Module:Goal, Answer)).

solve(Goal, Answer, Replies) :-
    once(Goal),
    thread_send_message(Replies, answer(Answer)).

first_reply(Replies, Running, OnFail-OnError, Answer) :-
    Running > 0,
    thread_get_message(Replies, Reply),
    Left is Running - 1,
    (   Reply = answer(Found)
    ->  Answer = Found
    ;   Reply = exception(Ball),
        ( OnError == stop ; Left =:= 0 )
    ->  throw(Ball)
    ;   ( Reply == false -> OnFail == continue ; true ),
        first_reply(Replies, Left, OnFail-OnError, Answer)
    ).

%!  call_in_thread(+Thread, :Goal) is semidet.
%
%   Interrupts Thread to call Goal once, and waits for the outcome.
call_in_thread(Thread, Goal) :-
    (   thread_self(Thread)
    ->  once(Goal)
    ;   message_queue_create(Replies),
        term_variables(Goal, Variables),
        thread_signal(Thread, reporting(solve(Goal, Variables), Replies)),
        first_reply(Replies, 1, stop-stop, Variables)
    ).
