% A register machine that sums the numbers up to N: joins of four heads on a small store.

:- use_module(library(chr)).
:- chr_option(debug, off).
:- chr_option(optimize, full).

:- chr_type operation ---> add ; subtract ; jump ; jump_if_zero.
:- chr_constraint cell(+int, +int), instruction(+int, +operation, +int, +int), counter(+int).

instruction(L, add, From, To), cell(From, Y) \ cell(To, X), counter(L) <=>
    Z is X + Y, cell(To, Z), Next is L + 1, counter(Next).
instruction(L, subtract, From, To), cell(From, Y) \ cell(To, X), counter(L) <=>
    Z is X - Y, cell(To, Z), Next is L + 1, counter(Next).
instruction(L, jump, _, Target) \ counter(L) <=> counter(Target).
instruction(L, jump_if_zero, Cell, Target), cell(Cell, X) \ counter(L) <=>
    ( X =:= 0 -> Next = Target ; Next is L + 1 ), counter(Next).
counter(_) <=> true.

answer(N, Sum) :-
    cell(1, 1), cell(2, N), cell(3, 0),
    instruction(1, jump_if_zero, 2, 5),
    instruction(2, add, 2, 3),
    instruction(3, subtract, 1, 2),
    instruction(4, jump, 0, 1),
    counter(1),
    once(find_chr_constraint(cell(3, Sum))).
