% compare.py adds this to each model.

% The generator. Its state is threaded as in a grammar.
rand(Low, High, X, S0, S) :-
    S is (S0 * 1103515245 + 12345) mod 2147483648,
    X is Low + (S >> 16) mod (High - Low + 1).
rands(N, Low, High, Xs) --> { length(Xs, N) }, foldl(rand(Low, High), Xs).
matrix(Rows, Columns, Low, High, Xss) --> { length(Xss, Rows) }, foldl(rands(Columns, Low, High), Xss).
shuffle(Xs, Ys) -->
    { length(Xs, N) }, rands(N, 0, 32767, Keys),
    { pairs_keys_values(Pairs, Keys, Xs), keysort(Pairs, Sorted), pairs_values(Sorted, Ys) }.
phrase_state((A, B), Seed) :- !, call(A, Seed, S), phrase_state(B, S).
phrase_state(A, Seed) :- call(A, Seed, _).
