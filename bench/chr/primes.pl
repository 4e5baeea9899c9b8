% The sieve of Eratosthenes up to N: scans of the whole store, with an arithmetic guard.

:- use_module(library(chr)).
:- chr_option(debug, off).
:- chr_option(optimize, full).

:- chr_constraint candidates(+int), prime(+int).

candidates(1) <=> true.
candidates(N) <=> prime(N), M is N - 1, candidates(M).
prime(Factor) \ prime(Multiple) <=> Multiple mod Factor =:= 0 | true.

answer(N, Count) :-
    candidates(N),
    aggregate_all(count, find_chr_constraint(prime(_)), Count).
