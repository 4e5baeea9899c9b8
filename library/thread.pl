:- module(thread,
          [ concurrent/3, concurrent_and/2, concurrent_and/3, concurrent_forall/2,
            concurrent_forall/3, concurrent_maplist/2, concurrent_maplist/3, concurrent_maplist/4,
            first_solution/3
          ]).

/** <module> Work that could be shared between threads, done in sequence */

:- meta_predicate
    concurrent(+, :, +), concurrent_and(0, 0), concurrent_and(0, 0, +), concurrent_forall(0, 0),
    concurrent_forall(0, 0, +), concurrent_maplist(1, +), concurrent_maplist(2, ?, ?),
    concurrent_maplist(3, ?, ?, ?), first_solution(-, :, +).

%!  concurrent(+Workers, :Goals, +Options) is semidet.
%
%   Runs each of Goals once.
concurrent(Workers, Module:Goals, _) :-
    must_be(positive_integer, Workers),
    must_be(list(callable), Goals),
    maplist(once_in(Module), Goals).

once_in(Module, Goal) :-
    once(Module:Goal).

%!  concurrent_and(:Generator, :Test) is nondet.
%!  concurrent_and(:Generator, :Test, +Options) is nondet.
%
%   The conjunction of the two goals.
concurrent_and(Generator, Test) :-
    call(Generator),
    call(Test).
concurrent_and(Generator, Test, _) :-
    concurrent_and(Generator, Test).

%!  concurrent_forall(:Generator, :Test) is semidet.
%!  concurrent_forall(:Generator, :Test, +Options) is semidet.
%
%   The same as forall/2.
concurrent_forall(Generator, Test) :-
    forall(Generator, Test).
concurrent_forall(Generator, Test, _) :-
    forall(Generator, Test).

%!  concurrent_maplist(:Goal, +Xs) is semidet.
%!  concurrent_maplist(:Goal, +Xs, ?Ys) is semidet.
%!  concurrent_maplist(:Goal, +Xs, ?Ys, ?Zs) is semidet.
%
%   Like maplist/2,3,4, with only the first solution for each element.
concurrent_maplist(Goal, Xs) :-
    maplist(first(Goal), Xs).
concurrent_maplist(Goal, Xs, Ys) :-
    maplist(first(Goal), Xs, Ys).
concurrent_maplist(Goal, Xs, Ys, Zs) :-
    maplist(first(Goal), Xs, Ys, Zs).

first(Goal, X) :- call(Goal, X), !.
first(Goal, X, Y) :- call(Goal, X, Y), !.
first(Goal, X, Y, Z) :- call(Goal, X, Y, Z), !.

%!  first_solution(-Answer, :Goals, +Options) is semidet.
%
%   Answer is as the first of Goals binds it. With on_fail(continue) or on_error(continue), the
%   next goal is tried after a failure or an error.
first_solution(Answer, Module:Goals, Options) :-
    must_be(list(callable), Goals),
    findall(Answer, first_success(Goals, Module, Options), [Answer]).

first_success([Goal|Goals], Module, Options) :-
    (   catch(Module:Goal, error(Formal, Context), true)
    ->  (   var(Formal)
        ->  true
        ;   Goals \== [],
            option(on_error(continue), Options)
        ->  first_success(Goals, Module, Options)
        ;   throw(error(Formal, Context))
        )
    ;   option(on_fail(continue), Options),
        first_success(Goals, Module, Options)
    ).
