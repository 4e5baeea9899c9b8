% Arithmetic. The size of a big number is a hundred times that of the job, in bits.
:- module(growth_numbers, []).
:- use_module(inputs).

quadratic(harmonic_sum).
quadratic(big_gcd).

job(sum_leftwards, N, ( numlist(1, N, L), nested(left, +, L, E) ), _ is E).
job(sum_rightwards, N, ( numlist(1, N, L), nested(right, +, L, E) ), _ is E).
job(big_product, N, big(N, X), _ is X * (X + 1)).
job(big_quotient, N, ( big(N, X), Y is X * X + 5 ), _ is Y // X).
job(big_root, N, big(N, X), nth_integer_root_and_remainder(3, X, _, _)).
job(big_gcd, N, ( big(N, X), Y is 7 ** (35 * N) ), _ is gcd(X, Y)).
job(big_digits, N, big(N, X), ( atom_number(A, X), atom_number(A, _), format(atom(_), "~D", [X]) )).
job(big_bits, N, big(N, X), each(N, I, bit(X, I))).
job(big_comparison, N, big(N, X), each(N, I, above(X, I))).
job(big_order, N, big(N, X), each(N, I, compare(>, X, I))).
job(big_types, N, big(N, X), each(N, _, ( integer(X), rational(X), \+ float(X), must_be(integer, X) ))).
job(big_fraction, N, big(N, X), ( R is (X rdiv 2) ** 2, _ is float(R / R), _ is truncate(R) )).
job(harmonic_sum, N, numlist(1, N, L), foldl([I, A, B]>>(B is A + 1 rdiv I), L, 0, _)).
job(decimals, N, true, format(atom(_), "~*f", [N, 1r7])).

big(Size, X) :- X is 3 ** (63 * Size).

bit(X, I) :- _ is getbit(X, I) + (X /\ 1) + msb(X) + X mod 2.

above(X, I) :- X > I.
