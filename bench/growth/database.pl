% Clauses, records, flags, loading and tables. Each run has a module of its own.
:- module(growth_database, []).
:- use_module(inputs).

job(assert, N, fresh(M), each(N, I, ( assertz(M:p(I)), asserta(M:p(I)) ))).
job(assert_and_look, N, fresh(M), each(N, I, ( assertz(M:p(a, I)), M:p(_, I) ))).
job(retract_by_key, N, facts(N, I, p(I, a), M), each(N, J, retract(M:p(J, _)))).
job(queue, N, facts(N, I, p(I), M), each(N, _, ( once(retract(M:p(X))), assertz(M:p(X)) ))).
job(counter_among_facts, N, facts(N, I, p(I, 0), M), each(N, _, ( retract(M:p(1, X)), assertz(M:p(1, X)) ))).
job(retractall_by_key, N, facts(N, I, p(a, I), M), each(N, J, retractall(M:p(_, J)))).
job(string_keys, N, facts(N, I, p(S), number_string(I, S), M), each(N, J, ( number_string(J, T), M:p(T) ))).
job(deep_keys, N, facts(N, I, p(f(g([a, I]))), M), each(N, J, M:p(f(g([a, J]))))).
job(partial_keys, N, facts(N, I, p(f(I, a)), M), each(N, J, M:p(f(J, _)))).
job(keys_with_variables, N, facts(N, I, p(f(I, _)), M), each(N, J, M:p(f(J, a)))).
job(clause_references, N, facts(N, I, p(I), M), forall(clause(M:p(_), _, R), ( instance(R, _), erase(R) ))).
job(nth_clause, N, facts(N, I, p(I), M), forall(nth_clause(M:p(_), _, _), true)).
job(clause_count, N, facts(N, I, p(I), M), each(N, _, predicate_property(M:p(_), number_of_clauses(_)))).
job(many_predicates, N, fresh(M), each(N, I, ( atom_concat(p, I, P), assertz(M:P), M:P, current_predicate(M:P/0) ))).
job(predicates_by_name, N, facts(N, I, P, atom_concat(p, I, P), M), each(N, _, current_predicate(M:p1/_))).
job(many_modules, N, fresh(F), each(N, I, ( atomic_list_concat([F, I], '_', M), assertz(M:p), M:p ))).
job(long_clause, N, ( fresh(M), length(V, N), maplist([X, X = a]>>true, V, L), nested(right, ',', L, B) ),
    ( assertz(M:(p(V) :- B)), each(30, _, M:p(_)) )).
job(records, N, fresh(K), ( each(N, I, recordz(K, I)), each(N, _, once(( recorded(K, _, R), erase(R) ))) )).
job(first_record, N, ( fresh(K), each(N, I, recorda(K, I)) ), each(N, _, once(recorded(K, _)))).
job(record_keys, N, true, each(N, I, ( recorda(I, a), once(recorded(I, _)) ))).
job(flags, N, true, each(N, I, ( atom_concat(k, I, K), flag(K, X, X + 1), nb_setval(K, I) ))).
job(tries, N, trie_new(T), ( each(N, I, trie_insert(T, f(I), I)), each(N, J, trie_lookup(T, f(J), _)) )).
job(listing, N, facts(N, I, p(I), M), with_output_to(string(_), listing(M:p/1))).
job(load_facts, N, source(N, "p(~d).~n", F), load_files(F, [])).
job(load_predicates, N, source(N, "p~d :- true.~n", F), load_files(F, [])).
job(load_directives, N, source(N, ":- dynamic p~d/1.~n", F), load_files(F, [])).
job(load_grammar, N, source(N, "p(~d) --> \"a\", ( [b] ; [] ).~n", F), load_files(F, [])).
job(load_lambdas, N, source(N, "p(L) :- maplist([X]>>(X > ~d), L).~n", F), load_files(F, [])).
job(load_again, N, ( source(N, "p~d :- true.~n", F), load_files(F, []) ), load_files(F, [])).
job(table_answers, N, abolish_all_tables, forall(upto(N, _), true)).
job(table_calls, N, abolish_all_tables, down(N)).
job(table_cycle, N, abolish_all_tables, ring(N, 0)).
job(table_lattice, N, abolish_all_tables, least(N, _)).
job(table_negation, N, abolish_all_tables, ignore(wins(N))).

:- meta_predicate facts(+, -, +, 0, -).

facts(Size, I, Fact, Module) :- facts(Size, I, Fact, true, Module).
facts(Size, I, Fact, Goal, Module) :- fresh(Module), each(Size, I, ( Goal, assertz(Module:Fact) )).

source(Size, Format, Module:File) :-
    fresh(Module),
    tmp_file_stream(text, File, Out),
    each(Size, I, format(Out, Format, [I])),
    close(Out).

:- table upto/2, down/1, ring/2, least(_, min), wins/1.

upto(_, 1).
upto(Size, Next) :- upto(Size, I), I < Size, Next is I + 1.

down(I) :- ( I =:= 0 -> true ; J is I - 1, down(J) ).

ring(Size, I) :- J is (I + 1) mod Size, ring(Size, J).
ring(_, 0).

least(Size, Size).
least(Size, Less) :- least(Size, I), I > 0, Less is I - 1.

wins(I) :- I > 0, J is I - 1, tnot(wins(J)).
