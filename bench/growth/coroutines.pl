% Delayed goals, exceptions and continuations.
:- module(growth_coroutines, []).
:- use_module(inputs).

% Each binding has the two terms compared again.
quadratic(when_decided).
quadratic(dif_lists).
quadratic(dif_lists_in_order).

job(freeze_many, N, length(V, N), ( maplist([X]>>freeze(X, true), V), maplist(=(1), V) )).
job(freeze_one, N, length(L, N), ( maplist(wait_on(freeze(X, true)), L), X = 1 )).
job(freeze_joined, N, length(V, N), ( maplist([X]>>freeze(X, true), V), maplist(=(Y), V), Y = 1 )).
job(when_one, N, length(L, N), ( maplist(wait_on(when(nonvar(X), true)), L), X = 1 )).
job(when_joined, N, length(V, N), ( maplist([X]>>when(nonvar(X), true), V), maplist(=(Y), V), Y = 1 )).
job(when_leftwards, N, condition(N, left, V, C), ( when(C, true), maplist(=(1), V) )).
job(when_rightwards, N, condition(N, right, V, C), ( when(C, true), maplist(=(1), V) )).
job(when_ground, N, length(V, N), ( when(ground(V), true), maplist(=(1), V) )).
job(when_decided, N, ( length(V, N), numlist(1, N, L) ), ( when(?=(V, L), true), maplist(=, V, L) )).
job(dif_one, N, numlist(1, N, L), ( maplist(dif(X), L), X = 0 )).
job(dif_variables, N, length(V, N), ( maplist(dif(X), V), maplist(=(1), V), X = 0 )).
job(dif_lists, N, ( length(V, N), numlist(1, N, L) ), ( dif([_|V], [a|L]), maplist(=, V, L) )).
job(dif_lists_in_order, N, ( length(V, N), numlist(1, N, L) ), ( dif(V, L), \+ maplist(=, V, L) )).
job(residual_goals, N, ( length(V, N), maplist(dif(_), V) ), copy_term(V, _, _)).
job(attributed_variables, N, ( length(V, N), maplist([X]>>freeze(X, true), V) ), ( term_attvars(V, _), findall(V, true, _) )).
job(residue, N, length(V, N), call_residue_vars(maplist(dif(a), V), _)).
job(nested_catch, N, true, catch(within(N, catching, throw(out)), out, true)).
job(nested_cleanup, N, true, catch(within(N, cleaning, throw(out)), out, true)).
job(nested_findall, N, true, within(N, finding, true)).
job(errors_when_deep, N, true, within(N, call, each(N, _, catch(atom_length(_, _), _, true)))).
job(shifts, N, numlist(1, N, L), resume(maplist(shift, L))).

wait_on(Goal, _) :- call(Goal).

condition(Size, Side, Vars, Condition) :-
    length(Vars, Size),
    maplist([X, nonvar(X)]>>true, Vars, Parts),
    nested(Side, ',', Parts, Condition).

% Runs Goal inside so many calls of Wrapper.
within(0, _, Goal) :- !, call(Goal).
within(Depth, Wrapper, Goal) :- Less is Depth - 1, call(Wrapper, within(Less, Wrapper, Goal)), Less >= 0.

catching(Goal) :- catch(Goal, other, true).
cleaning(Goal) :- call_cleanup(Goal, true).
finding(Goal) :- findall(x, Goal, [_]).

resume(Goal) :- reset(Goal, _, Rest), ( Rest == 0 -> true ; resume(Rest) ).
