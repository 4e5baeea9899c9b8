% Nurse rostering: 10 nurses, 14 days, shifts 0 off, 1 early, 2 late, 3 night. Fewest wishes refused.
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

model(Seed, Vars, Cost) :-
    matrix(10, 14, 0, 11, Wishes, Seed, _),     % 0..3 wishes for that shift; more is no wish
    maplist(same_length, Wishes, Rows),
    append(Rows, Vars), Vars ins 0..3,
    transpose(Rows, Days), maplist(covered, Days),
    maplist(nurse, Rows),
    append(Wishes, Ws), maplist(refused, Vars, Ws, Refusals),
    sum(Refusals, #=, Cost).

covered(Day) :- global_cardinality(Day, [0-_, 1-3, 2-2, 3-2]).

nurse(Row) :-
    maplist(is_shift(0), Row, Offs), maplist(is_shift(3), Row, Nights),
    sum(Offs, #>=, 4), sum(Offs, #=<, 5), sum(Nights, #=<, 3),
    rests(Offs), forward(Row), no_lone_day(Offs).

is_shift(K, X, B) :- B #<==> X #= K.
rests([A,B,C,D,E,F|Os]) :- !, A + B + C + D + E + F #>= 1, rests([B,C,D,E,F|Os]).
rests(_).
forward([X,Y|Xs]) :- !, Y #= 0 #\/ Y #>= X, forward([Y|Xs]).
forward(_).
no_lone_day([A,B,C|Os]) :- !, A #/\ C #==> B, no_lone_day([B,C|Os]).
no_lone_day(_).
refused(X, Wish, B) :- ( Wish =< 3 -> B #<==> X #\= Wish ; B = 0 ).
