% Disjunctive scheduling: N jobs each visit three machines, and all orders that could meet a
% deadline are tried. The answer is how many do, and the shortest time.

:- use_module(library(clpr)).

answer(N, Count-Shortest) :-
    numlist(1, N, Jobs),
    {End =< 8 * N + 2},
    foldl(job(End), Jobs, Tasks, []),
    findall(Time, ( ordered(Tasks), inf(End, Time) ), Times),
    length(Times, Count),
    min_list(Times, Least),
    Shortest is round(Least).

job(End, Job, Tasks, Tail) :-
    foldl(task(Job), [0, 1, 2], Own, 0, Finish),
    {Finish =< End},
    append(Own, Tail, Tasks).

task(Job, Step, task(Machine, Start, Length), Ready, Start + Length) :-
    Machine is (Job + Step) mod 3,
    Length is 2 + (Job * 5 + Step * Step * 3) mod 7,
    {Start >= Ready}.

ordered([]).
ordered([Task|Tasks]) :-
    maplist(apart(Task), Tasks),
    ordered(Tasks).

apart(task(Machine1, Start1, Length1), task(Machine2, Start2, Length2)) :-
    (   Machine1 =:= Machine2
    ->  {Start1 + Length1 =< Start2 ; Start2 + Length2 =< Start1}
    ;   true
    ).
