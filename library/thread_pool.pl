:- module(thread_pool,
          [ current_thread_pool/1, thread_create_in_pool/4, thread_pool_create/3,
            thread_pool_destroy/1, thread_pool_property/2
          ]).

/** <module> Limiting how many threads of one kind run at once

A pool has a queue with one message for each free place. A thread takes one before it is started, and
puts it back when it ends. The hook thread_pool:create_pool/1 may make a pool when it is first used.
*/

:- meta_predicate thread_create_in_pool(+, 0, -, :), thread_pool_create(+, +, :).
:- multifile create_pool/1.

:- dynamic
    pool/4,         % pool(Name, Size, Places, Options)
    inside/2.       % inside(Places, Thread)

%!  thread_pool_create(+Pool, +Size, +Options) is det.
%
%   Makes a pool for up to Size threads, which get Options. With backlog(Count), no more than Count
%   calls may wait for a place.
thread_pool_create(Pool, Size, Options) :-
    must_be(ground, Pool),
    must_be(nonneg, Size),
    message_queue_create(Places),
    forall(between(1, Size, _), thread_send_message(Places, place)),
    with_mutex(thread_pool,
               (   pool(Pool, _, _, _)
               ->  permission_error(create, thread_pool, Pool)
               ;   assertz(pool(Pool, Size, Places, Options))
               )).

%!  thread_pool_destroy(+Pool) is det.
%
%   Forgets Pool. Its threads go on, and calls that are waiting for a place get an existence error.
thread_pool_destroy(Pool) :-
    must_be(ground, Pool),
    (   retract(pool(Pool, _, Places, _))
    ->  message_queue_destroy(Places)
    ;   existence_error(thread_pool, Pool)
    ).

%!  current_thread_pool(?Pool) is nondet.
%
%   Pool exists.
current_thread_pool(Pool) :-
    pool(Pool, _, _, _).

%!  thread_pool_property(?Pool, ?Property) is nondet.
%
%   Pool has Property: options(Options), free(Count), size(Count), members(Threads), running(Count)
%   or backlog(Count).
thread_pool_property(Pool, Property) :-
    pool(Pool, Size, Places, _:Options),
    message_queue_property(Places, size(Free)),
    findall(Thread, inside(Places, Thread), Members),
    length(Members, Running),
    backlog(Places, Waiting),
    All = [options(Options), free(Free), size(Size), members(Members), running(Running),
           backlog(Waiting)],
    ( var(Property) -> member(Property, All) ; memberchk(Property, All) ).

backlog(Places, Count) :-
    ( message_queue_property(Places, waiting(Waiting)) -> Count = Waiting ; Count = 0 ).

%!  thread_create_in_pool(+Pool, :Goal, -Thread, +Options) is det.
%
%   As thread_create/3, once Pool has a free place. Options override those of the pool.
%
%   @error resource_error(threads_in_pool(Pool)) if there is none and the option wait(false) is given,
%          or if the backlog is full.
thread_create_in_pool(Pool, Goal, Thread, Module:Own) :-
    existing(Pool, Places, Home:Shared),
    (   option(at_exit(Hook), Own) -> AtExit = Module:Hook
    ;   option(at_exit(Hook), Shared) -> AtExit = Home:Hook
    ;   AtExit = true
    ),
    append(Own, Shared, Options),
    take_place(Pool, Places, Options),
    catch(with_mutex(thread_pool,
                     ( thread_create(Goal, Thread, [at_exit(leave(Places, AtExit))|Options]),
                       assertz(inside(Places, Thread)) )),
          Ball,
          ( give_back(Places), throw(Ball) )).

existing(Pool, Places, Options) :-
    must_be(ground, Pool),
    (   pool(Pool, _, Places, Options)
    ->  true
    ;   with_mutex(thread_pool, ( pool(Pool, _, _, _) ; create_pool(Pool) )),
        pool(Pool, _, Places, Options)
    ->  true
    ;   existence_error(thread_pool, Pool)
    ).

take_place(Pool, Places, Options) :-
    (   thread_get_message(Places, _, [timeout(0)])
    ->  true
    ;   option(wait(true), Options, true),
        option(backlog(Most), Options, infinite),
        ( Most == infinite -> true ; backlog(Places, Waiting), Waiting < Most )
    ->  catch(thread_get_message(Places, _),
              error(existence_error(message_queue, _), _),
              existence_error(thread_pool, Pool))
    ;   resource_error(threads_in_pool(Pool))
    ).

leave(Places, AtExit) :-
    thread_self(Thread),
    with_mutex(thread_pool, retractall(inside(Places, Thread))),
    give_back(Places),
    call(AtExit).

give_back(Places) :-
    catch(thread_send_message(Places, place), error(existence_error(_, _), _), true).
