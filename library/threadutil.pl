:- module(thread_util, [join_threads/0, threads/0]).

/** <module> Looking after threads from the prompt */

%!  threads is det.
%
%   Prints each thread with its status.
threads :-
    forall(( thread_property(Thread, status(Status)), \+ is_engine(Thread) ),
           format("~p~t~30| ~p~n", [Thread, Status])).

%!  join_threads is det.
%
%   Joins the threads that have ended, and prints how each did.
join_threads :-
    forall(( thread_property(Thread, status(Status)),
             \+ memberchk(Status, [running, suspended]),
             thread_property(Thread, detached(false)) ),
           ( thread_join(Thread, _), format("~p~t~30| ~p~n", [Thread, Status]) )).
