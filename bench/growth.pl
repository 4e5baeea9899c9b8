/** <module> A hunt for jobs that grow faster than they should

Times each job in growth/ at a size and at ten times that. A job should take ten times as long, or a
hundred if it is declared quadratic. One that takes over four times what it should is marked, and
makes the exit status 1. Arguments choose the families or jobs to run:

    hornbill bench/growth.pl
    hornbill bench/growth.pl -- text all_different

A job is job(Name, Size, Setup, Goal), in the module of its family, and only Goal is timed. The size is
doubled until the time can be measured, so a job needs no tuning for the machine.
*/
:- module(growth, []).

:- use_module(growth/constraints, []).
:- use_module(growth/coroutines, []).
:- use_module(growth/database, []).
:- use_module(growth/numbers, []).
:- use_module(growth/streams, []).
:- use_module(growth/terms, []).
:- use_module(growth/text, []).

:- initialization(main, main).

family(terms, growth_terms).
family(text, growth_text).
family(numbers, growth_numbers).
family(streams, growth_streams).
family(database, growth_database).
family(coroutines, growth_coroutines).
family(constraints, growth_constraints).

main :-
    current_prolog_flag(argv, Wanted),
    forall(( member(Name, Wanted), \+ chosen([Name], _, _) ), existence_error(job, Name)),
    findall(Name, ( chosen(Wanted, Module, Name), \+ grows_as_it_should(Module, Name) ), Marked),
    (   Marked == []
    ->  true
    ;   format("~nMarked: ~w~n", [Marked]),
        halt(1)
    ).

chosen(Wanted, Module, Name) :-
    family(Family, Module),
    Module:job(Name, _, _, _),
    once(( Wanted == [] ; memberchk(Family, Wanted) ; memberchk(Name, Wanted) )).

grows_as_it_should(Module, Name) :-
    ( catch(Module:quadratic(Name), _, fail) -> Allowed = 400 ; Allowed = 40 ),
    catch(measure(Module, Name, Allowed, Size, Small, Large), Problem, true),
    (   nonvar(Problem)
    ->  format("~w~t~28|~W~n", [Name, Problem, [quoted(true), max_depth(4)]]),
        fail
    ;   Ratio is Large / Small,
        ( Ratio > Allowed -> Mark = '  too steep' ; Mark = '' ),
        format("~w~t~28|~t~D~9+~t~4f s~11+~t~4f s~11+~t~0fx~7+~w~n",
               [Name, Size, Small, Large, Ratio, Mark]),
        Mark == ''
    ).

% The larger run is stopped soon after it has shown itself too steep.
measure(Module, Name, Allowed, Size, Small, Large) :-
    measurable(Module, Name, 25, Size, Small),
    Larger is 10 * Size,
    Limit is 2 * Allowed * Small,
    seconds(Module, Name, Larger, Limit, Large).

measurable(Module, Name, Size, Enough, Seconds) :-
    aggregate_all(min(Time), ( between(1, 2, _), seconds(Module, Name, Size, 10, Time) ), Best),
    (   ( Best > 0.002 ; Size > 10 000 )
    ->  Enough = Size,
        Seconds is max(Best, 0.0005)
    ;   Double is 2 * Size,
        measurable(Module, Name, Double, Enough, Seconds)
    ).

seconds(Module, Name, Size, Limit, Seconds) :-
    Module:job(Name, Size, Setup, Goal),
    findall(Time, once(( Module:Setup, timed(Module:Goal, Limit, Time) )), Times),
    ( Times = [Seconds] -> true ; throw(failed) ).

% The limit is on processor time, and an alarm is not, so a run that was kept waiting is tried again.
timed(Goal, Limit, Seconds) :-
    member(Patience, [2, 20, 200]),
    Wait is Patience * Limit,
    Start is cputime,
    catch(( call_with_time_limit(Wait, Goal), Ended = true ), time_limit_exceeded, true),
    Seconds is cputime - Start,
    ( Ended == true ; Seconds > Limit ).
