% Reporting the time and memory that goals use.

:- module(prolog_statistics, [call_time/2, call_time/3, time/1, statistics/0]).

:- meta_predicate call_time(0, -), call_time(0, -, -).
:- '$declare'(calls_goals, [time(0)]).

%!  time(:Goal) is nondet.
%
%   Calls Goal. After each answer, and when it fails or throws, reports on user_error the
%   inferences and the time used since the call or the last answer.
time(Goal) :-
    reading(Start),
    Last = last(Start),
    (   catch(call_cleanup(Goal, Finished = true), Ball, (report(Last), throw(Ball))),
        report(Last),
        (   Finished == true
        ->  !
        ;   restart_on_redo(Last)
        )
    ;   report(Last),
        fail
    ).

%!  call_time(:Goal, -Time) is nondet.
%!  call_time(:Goal, -Time, -Result) is nondet.
%
%   As time/1, giving the dict time{cpu: Seconds, inferences: Count, wall: Seconds} in place of a
%   report. Result is `true` for an answer, and `false` once Goal has failed.
call_time(Goal, Time) :-
    call_time(Goal, Time, Result),
    Result == true.

call_time(Goal, Time, Result) :-
    reading(Start),
    Last = last(Start),
    (   call_cleanup(Goal, Finished = true),
        used_since(Last, Wall, Cpu, Inferences),
        ( Finished == true -> ! ; restart_on_redo(Last) ),
        Result = true
    ;   used_since(Last, Wall, Cpu, Inferences),
        Result = false
    ),
    dict_pairs(Time, time, [cpu-Cpu, inferences-Inferences, wall-Wall]).

restart_on_redo(_).
restart_on_redo(Last) :-
    reading(Now),
    nb_setarg(1, Last, Now),
    fail.

reading(reading(Wall, Cpu, Inferences)) :-
    get_time(Wall),
    statistics(cputime, Cpu),
    statistics(inferences, Inferences).

used_since(last(reading(Wall0, Cpu0, Inferences0)), Wall, Cpu, Inferences) :-
    reading(reading(Wall1, Cpu1, Inferences1)),
    Wall is Wall1 - Wall0,
    Cpu is Cpu1 - Cpu0,
    Inferences is Inferences1 - Inferences0.

report(Last) :-
    used_since(Last, Wall, Cpu, Inferences),
    Share is min(100, round(100 * Cpu / max(Wall, 1.0e-9))),
    Lips is round(Inferences / max(Cpu, 1.0e-9)),
    format(user_error, "~N% ~D inferences, ~3f CPU in ~3f seconds (~d% CPU, ~d Lips)~n",
           [Inferences, Cpu, Wall, Share, Lips]).

%!  statistics is det.
%
%   Reports on user_error the time and memory used so far.
statistics :-
    reading(reading(_, Cpu, Inferences)),
    format(user_error, "~N% ~3f seconds of CPU time for ~D inferences~n", [Cpu, Inferences]),
    forall(memory_area(Key, Name),
           (   statistics(Key, Bytes),
               format(user_error, "% ~w~t~D bytes~44|~n", [Name, Bytes])
           )),
    statistics(garbage_collection, [Collections, Freed, Milliseconds|_]),
    format(user_error, "% ~D garbage collections freed ~D bytes in ~3d seconds~n",
           [Collections, Freed, Milliseconds]).

memory_area(globalused, 'Terms').
memory_area(localused, 'Calls and choices').
memory_area(trailused, 'Trail').
memory_area(heapused, 'Clauses and atoms').
memory_area(stack_limit, 'Limit').
