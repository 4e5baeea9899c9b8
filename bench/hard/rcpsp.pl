% Project scheduling: 30 tasks, precedences, 4 resources of capacity 22. Least makespan.
:- use_module(library(clpfd)).
:- use_module(library(lists)).
:- use_module(library(apply)).
:- use_module(library(pairs)).

answer(Seed, Result) :-
    (   model(Seed, Vars, Cost),
        once(labeling([ff,min(Cost)], Vars))
    ->  Result = Cost
    ;   Result = unsat
    ).

model(Seed, Starts, Cost) :-
    phrase_state((rands(30, 1, 10, Ds), matrix(4, 30, 1, 10, Uses), matrix(30, 30, 0, 99, Dice)), Seed),
    sum_list(Ds, Horizon),
    length(Starts, 30), Starts ins 0..Horizon,
    maplist(end, Starts, Ds, Ends),
    findall(I-J, (nth1(I, Dice, Row), nth1(J, Row, R), I < J, R < 15), Arcs),
    maplist(precedes(Starts, Ends), Arcs),
    maplist(resource(Starts, Ds, Ends), Uses),
    maximum(Ends, Cost).

end(S, D, E) :- E #= S + D.
precedes(Starts, Ends, I-J) :- nth1(I, Ends, E), nth1(J, Starts, S), E #=< S.
resource(Starts, Ds, Ends, Uses) :- tasks(Starts, Ds, Ends, Uses, Tasks), cumulative(Tasks, [limit(22)]).
tasks([], [], [], [], []).
tasks([S|Ss], [D|Ds], [E|Es], [U|Us], [task(S,D,E,U,_)|Ts]) :- tasks(Ss, Ds, Es, Us, Ts).

maximum([X|Xs], Max) :- foldl(larger, Xs, X, Max).
larger(X, Y, Z) :- Z #= max(X, Y).
