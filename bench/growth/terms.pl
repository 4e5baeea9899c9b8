% Terms, lists, solutions and the data structures of the library.
:- module(growth_terms, []).
:- use_module(inputs).

job(sort, N, shuffled(N, L), ( sort(L, _), msort(L, _), sort(0, @>=, L, _) )).
job(sort_compounds, N, ( shuffled(N, L), pairs_keys_values(P, L, _) ), ( keysort(P, _), sort(P, _) )).
job(predsort, N, shuffled(N, L), predsort(compare, L, _)).
job(list_to_set, N, ( shuffled(N, L), length(V, N) ), ( list_to_set(L, _), list_to_set(V, _) )).
job(flatten, N, ( numlist(1, N, L), foldl([X, A, [A, X]]>>true, L, [], T) ), flatten(T, _)).
job(append_lists, N, findall([a, b], between(1, N, _), L), append(L, _)).
job(append_split, N, numlist(1, N, L), ( append(_, [_], L), last(L, _) )).
job(length_enumerated, N, true, ( length(L, K), K == N, is_list(L) )).
job(nth_enumerated, N, numlist(1, N, L), ( forall(nth1(_, L, _), true), nth0(_, L, N) )).
job(select, N, numlist(1, N, L), forall(select(_, L, _), true)).
job(list_summaries, N, shuffled(N, L), ( sum_list(L, _), max_member(_, L), clumped(L, _), is_set(L) )).
job(arg, N, wide(N, T), ( forall(arg(_, T, _), true), each(N, I, ( arg(I, T, _), functor(T, _, _) )) )).
job(setarg, N, wide(N, T), each(N, I, nb_setarg(I, T, g(I)))).
job(copy_term, N, length(V, N), ( copy_term(V, C), V =@= C, subsumes_term(V, C), term_hash(V, _) )).
job(term_variables, N, length(V, N), ( term_variables(V, _), term_singletons(V, _), numbervars(V, 0, _) )).
job(varnumbers, N, ( length(V, N), numbervars(V, 0, _) ), varnumbers(V, _)).
job(variable_chain, N, length(V, N), ( foldl([X, X, X]>>true, V, _, _), maplist(var, V) )).
job(unifiable, N, ( length(V, N), numlist(1, N, L) ), ( unifiable(V, L, _), unify_with_occurs_check(V, L) )).
job(shared_term, N, ( numlist(1, N, L), foldl([_, A, f(A, A)]>>true, L, _, T) ),
    ( copy_term(T, C), T =@= C, T = C, T == C, acyclic_term(T), term_variables(T, _), \+ ground(T) )).
job(sub_term, N, numlist(1, N, L), ( forall(sub_term(_, L), true), mapsubterms([1, 2]>>true, L, _) )).
job(first_variable, N, length(V, N), each(N, _, ( nonground(V, _), \+ ground(V) ))).
job(early_difference, N, numlist(1, N, L), each(N, _, ( [a|L] \== [b|L], [a|L] \=@= [b|L], L == L ))).
job(global_variables, N, ( numlist(1, N, L), nb_setval(large, L) ), each(N, _, nb_getval(large, _))).
job(findall, N, true, findall(L, ( between(1, N, I), findall(I, true, L) ), _)).
job(bagof_groups, N, ( shuffled(N, L), pairs_keys_values(P, L, L) ), forall(bagof(V, member(_-V, P), _), true)).
job(bagof_open_groups, N, true, forall(bagof(I, ( between(1, N, I), K = k(I, _) ), _), nonvar(K))).
job(aggregate, N, true, ( aggregate_all(max(I, I), between(1, N, I), _), aggregate(count, J^between(1, N, J), _) )).
job(distinct, N, true, forall(distinct(I, between(1, N, I)), true)).
job(order_by, N, true, forall(limit(N, order_by([desc(I)], between(1, N, I))), true)).
job(findnsols, N, true, forall(findnsols(3, I, between(1, N, I), _), true)).
job(foreach, N, true, foreach(between(1, N, I), I > 0)).
job(long_conjunction, N, ( findall(I > 0, between(1, N, I), L), nested(left, ',', L, G) ), G).
job(long_disjunction, N, ( findall(I > 0, between(1, N, I), L), nested(right, ;, L, G) ), forall(G, true)).
job(assoc, N, shuffled(N, L), ( foldl([K, A, B]>>put_assoc(K, A, K, B), L, t, T), assoc_to_keys(T, _) )).
job(rbtrees, N, ( shuffled(N, L), rb_new(E) ), foldl([K, A, B]>>rb_insert(A, K, K, B), L, E, _)).
job(heaps, N, ( shuffled(N, L), pairs_keys_values(P, L, L) ), ( list_to_heap(P, H), heap_to_list(H, _) )).
job(nb_set, N, empty_nb_set(S), each(N, I, add_nb_set(f(I), S))).
job(hashtable, N, ( numlist(1, N, L), ht_new(T) ), maplist(ht_put(T), L, L)).
job(ord_union, N, findall([I], between(1, N, I), L), ord_union(L, _)).
job(graph_order, N, findall(I-J, ( between(1, N, I), J is I + 1 ), E),
    ( vertices_edges_to_ugraph([], E, G), transpose_ugraph(G, _), top_sort(G, _) )).
job(graph_reachable, N, ( findall(I-J, ( between(1, N, I), J is I + 1 ), E), vertices_edges_to_ugraph([], E, G) ),
    reachable(1, G, _)).
job(random_sets, N, true, ( randset(N, 1 000 000 000, _), randseq(N, 1 000 000 000, _) )).
