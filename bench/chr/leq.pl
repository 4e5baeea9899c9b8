% A ring of N variables under less-or-equal, which collapses into one: variables, wake-ups, history.

:- use_module(library(chr)).
:- chr_option(debug, off).
:- chr_option(optimize, full).

:- chr_constraint leq/2.

reflexivity  @ leq(X, X) <=> true.
antisymmetry @ leq(X, Y), leq(Y, X) <=> X = Y.
idempotence  @ leq(X, Y) \ leq(X, Y) <=> true.
transitivity @ leq(X, Y), leq(Y, Z) ==> leq(X, Z).

answer(N, Distinct) :-
    length([First|Others], N),
    foldl(below, Others, First, Last),
    leq(Last, First),
    term_variables(Others, Variables),
    length(Variables, Distinct).

below(Next, Previous, Next) :-
    leq(Previous, Next).
