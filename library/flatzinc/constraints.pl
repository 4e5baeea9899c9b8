:- module(flatzinc_constraints, [is_known/1, post/1]).

/** <module> The constraints of FlatZinc, in terms of library(clpfd)

A truth value is 0 or 1, and a set is set(Domain). Those whose names start with hornbill_ are what
the MiniZinc library in bindings/minizinc turns global constraints into.
*/

:- use_module(library(clpfd)).
:- use_module(library(clp/modelling)).

%!  is_known(+Constraint) is semidet.
%
%   Constraint has the name and the number of arguments of one that post/1 knows.
is_known(Constraint) :- ( meaning(Constraint, _) -> true ; reified(Constraint, _, _) ).

%!  post(+Constraint) is semidet.
%
%   Posts a constraint whose arguments are values and variables.
post(Constraint) :-
    (   meaning(Constraint, Goal)
    ->  call(Goal)
    ;   reified(Constraint, Formula, Truth),
        truth_of(Formula, Truth)
    ).

% Any constraint that is a formula may have _reif after its name, and its truth as a last argument.
reified(Constraint, Formula, Truth) :-
    Constraint =.. [Name|Arguments],
    atom_concat(Plain, '_reif', Name),
    append(Operands, [Truth], Arguments),
    Inner =.. [Plain|Operands],
    meaning(Inner, Formula),
    !.

truth_of(linear(Weights, Vars, Relation, Total), Truth) =>
    foldl(add_term, Weights, Vars, 0, Sum),
    Formula =.. [Relation, Sum, Total],
    Truth #<==> Formula.
truth_of(either(Ayes, Noes), Truth) =>
    as_linear(Ayes, Noes, Linear),
    truth_of(Linear, Truth).
truth_of(Formula, Truth) =>
    Truth #<==> Formula.

add_term(Weight, Var, Sum, Sum + Weight * Var).

meaning(int_eq(X, Y), X #= Y).
meaning(int_ne(X, Y), X #\= Y).
meaning(int_le(X, Y), X #=< Y).
meaning(int_lt(X, Y), X #< Y).
meaning(int_lin_eq(Weights, Vars, Total), linear(Weights, Vars, #=, Total)).
meaning(int_lin_ne(Weights, Vars, Total), linear(Weights, Vars, #\=, Total)).
meaning(int_lin_le(Weights, Vars, Total), linear(Weights, Vars, #=<, Total)).
meaning(int_abs(X, Z), Z #= abs(X)).
meaning(int_plus(X, Y, Z), Z #= X + Y).
meaning(int_times(X, Y, Z), Z #= X * Y).
meaning(int_div(X, Y, Z), Z #= X // Y).
meaning(int_mod(X, Y, Z), Z #= X rem Y).
meaning(int_max(X, Y, Z), Z #= max(X, Y)).
meaning(int_min(X, Y, Z), Z #= min(X, Y)).
meaning(int_pow(X, Y, Z), power(X, Y, Z)).
meaning(set_in(X, set(Domain)), X in Domain).
meaning(bool2int(P, X), P #= X).
meaning(bool_eq(P, Q), P #= Q).
meaning(bool_le(P, Q), P #=< Q).
meaning(bool_lt(P, Q), P #< Q).
meaning(bool_not(P, Q), P + Q #= 1).
meaning(bool_xor(P, Q), P + Q #= 1).
meaning(bool_xor(P, Q, R), R #<==> P #\ Q).
meaning(bool_and(P, Q, R), R #<==> P #/\ Q).
meaning(bool_or(P, Q, R), R #<==> P #\/ Q).
meaning(bool_clause(Ayes, Noes), either(Ayes, Noes)).
meaning(bool_lin_eq(Weights, Vars, Total), linear(Weights, Vars, #=, Total)).
meaning(bool_lin_le(Weights, Vars, Total), linear(Weights, Vars, #=<, Total)).
meaning(array_bool_or(Ps, R), truth_of(either(Ps, []), R)).
meaning(array_bool_and(Ps, R), all_true(Ps, R)).
meaning(array_bool_xor(Ps), foldl(parity, Ps, 0, 1)).
meaning(array_int_element(Index, Items, Value), element(Index, Items, Value)).
meaning(array_bool_element(Index, Items, Value), element(Index, Items, Value)).
meaning(array_var_int_element(Index, Items, Value), element(Index, Items, Value)).
meaning(array_var_bool_element(Index, Items, Value), element(Index, Items, Value)).
meaning(array_int_maximum(Max, Vars), maximum(Max, Vars)).
meaning(array_int_minimum(Min, Vars), minimum(Min, Vars)).
meaning(hornbill_all_different(Vars), all_different(Vars)).
meaning(hornbill_circuit(Successors), circuit(Successors)).
meaning(hornbill_subcircuit(Successors), subcircuit(Successors)).
meaning(hornbill_table(Vars, Cells), table_of(Vars, Cells)).
meaning(hornbill_cumulative(Starts, Lengths, Uses, Limit), resource(Starts, Lengths, Uses, Limit)).
meaning(hornbill_diffn(Xs, Ys, Widths, Heights), rectangles(Xs, Ys, Widths, Heights)).

linear(Weights, Vars, Relation, Total) :- scalar_product(Weights, Vars, Relation, Total).

either(Ayes, Noes) :- as_linear(Ayes, Noes, Linear), call(Linear).

as_linear(Ayes, Noes, linear(Weights, Vars, #>=, Least)) :-
    append(Ayes, Noes, Vars),
    findall(Weight, ( member(_, Ayes), Weight = 1 ; member(_, Noes), Weight = -1 ), Weights),
    length(Noes, Count),
    Least is 1 - Count.

all_true(Ps, Truth) :-
    findall(1, member(_, Ps), Ones),
    length(Ps, Count),
    truth_of(linear(Ones, Ps, #>=, Count), Truth).

parity(P, Odd0, Odd) :- Odd #<==> Odd0 #\ P.

% MiniZinc rounds a negative power towards zero.
power(X, Y, Z) :-
    (   fd_inf(Y, Least), Least \== inf, Least >= 0
    ->  Z #= X ^ Y
    ;   Power #= X ^ abs(Y),
        Y #>= 0 #==> Z #= Power,
        Y #< 0 #==> Z #= 1 // Power
    ).

table_of(Vars, Cells) :- rows(Cells, Vars, Rows), tuples_in([Vars], Rows).

rows([], _, []).
rows([Cell|Cells], Vars, [Row|Rows]) :-
    same_length(Vars, Row),
    append(Row, Rest, [Cell|Cells]),
    rows(Rest, Vars, Rows).

resource(Starts, Lengths, Uses, Limit) :-
    maplist(task, Starts, Lengths, Uses, Tasks),
    cumulative(Tasks, [limit(Limit)]).

task(Start, Length, Use, task(Start, Length, _, Use, _)).

rectangles(Xs, Ys, Widths, Heights) :-
    transpose([Xs, Widths, Ys, Heights], Rows),
    maplist(rectangle, Rows, Rectangles),
    disjoint2(Rectangles).

rectangle([X, Width, Y, Height], r(X, Width, Y, Height)).
