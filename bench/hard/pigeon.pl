% An understaffed roster: 10 people, 14 days, 3 posts a day, 4 duties each at most, never two days running.
:- use_module(library(clpfd)).
:- use_module(library(lists)).
:- use_module(library(apply)).
:- use_module(library(pairs)).

answer(Seed, Result) :-
    (   model(Seed, Vars, Cost),
        once(labeling([ff,min(Cost)], Vars))
    ->  Result = sat
    ;   Result = unsat
    ).

model(Seed, Vars, 0) :-
    matrix(14, 2, 1, 10, Absent, Seed, _),
    maplist(day, Absent, Days), append(Days, Vars),
    rested(Days),
    numlist(1, 10, People), maplist(workload(Vars), People).

day(Absent, Posts) :-
    length(Posts, 3), Posts ins 1..10, all_different(Posts), maplist(avoids(Absent), Posts).
avoids(Absent, X) :- maplist(#\=(X), Absent).
rested([A,B|Days]) :- !, append(A, B, Both), all_different(Both), rested([B|Days]).
rested(_).
workload(Vars, Person) :- maplist(is_person(Person), Vars, Bs), sum(Bs, #=<, 4).
is_person(Person, X, B) :- B #<==> X #= Person.
