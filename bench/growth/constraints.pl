% Each way to post constraints over the integers, and to search.
:- module(growth_constraints, []).
:- use_module(inputs).
:- use_module(library(clpfd)).

% Each value that is taken leaves every other domain, or there is a constraint for each pair.
quadratic(all_different_known).
quadratic(all_different_labelled).
quadratic(all_different_wide).
quadratic(all_different_scattered).
quadratic(all_distinct).
quadratic(circuit).
quadratic(serialized).
quadratic(disjoint2).
% Each step of the search has a propagator, or the choice of variable, look at all the variables.
quadratic(first_fail).
quadratic(sum).
quadratic(reified_count).
quadratic(cardinality).
quadratic(lex_chain).

job(domains, N, length(V, N), ( V ins 0..9, label(V) )).
job(domain_union, N, ( evens(N, L), nested(left, \/, L, D) ), ( X in D, fd_dom(X, _) )).
job(holes, N, evens(N, L), ( X in 0..1 000 000 000, maplist(#\=(X), L) )).
job(holes_unbounded, N, ( evens(N, L), random_permutation(L, R) ), maplist(#\=(_), R)).
job(values, N, true, ( X in 1..N, forall(indomain(X), true) )).
job(scattered_values, N, ( evens(N, L), maplist([I, J]>>(J is 1000 * I), L, W), list_to_fdset(W, S) ),
    ( X in_set S, forall(indomain(X), true) )).
job(rising_bound, N, numlist(1, N, L), maplist(#>(_), L)).
job(star, N, vars(N, 0..9, V), ( maplist(#=<(X), V), X = 0, label(V) )).
job(successors, N, length(V, N), ( foldl([X, P, X]>>(X #= P + 1), V, F, _), F = 0 )).
job(equalities, N, vars(N, 0..9, V), ( maplist(#=(X), V), X = 0 )).
job(unified, N, ( vars(N, 0..9, V), maplist([X]>>(X #< _), V) ), ( maplist(=(Y), V), Y = 0 )).
job(chain, N, vars(N, 0..9, V), ( chain(V, #=<), label(V) )).
job(sum, N, vars(N, 0..1, V), ( sum(V, #=, N // 2), label(V) )).
job(sum_expression, N, ( vars(N, 0..9, V), nested(left, +, V, E) ), E #= _).
job(scalar_product, N, ( vars(N, 0..9, V), numlist(1, N, C) ), ( scalar_product(C, V, #=<, N), label(V) )).
job(maximum, N, ( vars(N, 0..9, V), nested(left, max, V, E) ), ( _ #= E, label(V) )).
job(reified_count, N, vars(N, 0..9, V), ( maplist([X, B]>>(B #<==> X #= 3), V, Bs), sum(Bs, #=, 2), label(V) )).
job(reified_values, N, ( numlist(1, N, L), X in 1..N ), ( maplist(is_value(X), L, _), X = 1 )).
job(disjunction, N, ( vars(N, 0..9, V), maplist([X, X #= 3]>>true, V, L), nested(left, #\/, L, E) ), ( E, label(V) )).
job(all_different, N, vars(N, 1..1 000 000 000, V), all_different(V)).
job(all_different_known, N, ( vars(N, 0..1 000 000 000, V), evens(N, L), append(L, V, All) ), all_different(All)).
job(all_different_labelled, N, vars(N, 1..N, V), ( all_different(V), label(V) )).
job(all_different_wide, N, vars(N, 1..1 000 000 000, V), ( all_different(V), label(V) )).
job(all_different_scattered, N, ( vars(N, 0..1 000 000 000, V), evens(N, L) ), ( all_different(V), V = L )).
job(all_distinct, N, vars(N, 1..N, V), all_distinct(V)).
job(all_distinct_wide, N, vars(N, 1..1 000 000 000, V), all_distinct(V)).
job(element, N, shuffled(N, L), ( element(I, L, X), X #> N // 2, indomain(I) )).
job(element_variables, N, vars(N, 0..9, V), ( element(I, V, 3), indomain(I), label(V) )).
job(tuples, N, ( shuffled(N, L), findall([I, X], nth1(I, L, X), R) ), ( tuples_in([[A, B]], R), label([A, B]) )).
job(many_tuples, N, findall([_, _], between(1, N, _), T), ( tuples_in(T, [[0, 1], [1, 0]]), maplist(label, T) )).
job(cardinality, N, vars(N, 1..3, V), ( global_cardinality(V, [1-_, 2-_, 3-1]), label(V) )).
job(circuit, N, length(V, N), circuit(V)).
job(lex_chain, N, ( vars(N, 0..1, A), vars(N, 0..1, B) ), ( lex_chain([A, B]), label(B), label(A) )).
job(automaton, N, vars(N, 0..1, V),
    ( automaton(V, [source(a), sink(a)], [arc(a, 0, a), arc(a, 1, b), arc(b, 0, a)]), label(V) )).
job(serialized, N, ( vars(N, 0..1 000 000, V), findall(2, between(1, N, _), D) ), serialized(V, D)).
job(cumulative, N, ( vars(N, 0..1 000 000, V), maplist([S, task(S, 2, _, 1, _)]>>true, V, T) ), cumulative(T, [limit(2)])).
job(disjoint2, N, ( vars(N, 0..999, V), maplist([X, r(X, 2, Y, 2)]>>(Y in 0..999), V, R) ), disjoint2(R)).
job(first_fail, N, vars(N, 0..9, V), labeling([ff], V)).
job(label_frozen, N, vars(N, 0..9, V), ( maplist([X]>>freeze(X, true), V), label(V) )).
job(label_singly, N, vars(N, 0..9, V), maplist(indomain, V)).
job(residual_constraints, N, ( vars(N, 0..9, V), chain(V, #=<) ), copy_term(V, _, _)).
job(copied_constraints, N, ( vars(N, 0..9, V), chain(V, #=<) ), ( findall(V, true, [C]), label(C) )).

vars(Size, Domain, Vars) :- length(Vars, Size), Vars ins Domain.

evens(Size, Evens) :- findall(Even, ( between(1, Size, I), Even is 2 * I ), Evens).

is_value(X, Value, Truth) :- Truth #<==> X #= Value.
