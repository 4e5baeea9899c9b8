% An interpreter for a small imperative language, running a program that counts primes and sums
% greatest common divisors. The store is an association list.

:- op(800, xfx, <-).

answer(Limit, Primes-Sum) :-
    program(Limit, Program),
    run(Program, [], Store),
    value(primes, Store, Primes),
    value(sum, Store, Sum).

program(Limit,
        [ primes <- 0, sum <- 0, n <- 2,
          while(n < Limit,
                [ d <- 2, prime <- 1,
                  while(and(d*d < n+1, prime = 1),
                        [ if(n mod d = 0, [prime <- 0], [d <- d+1]) ]),
                  primes <- primes+prime,
                  a <- n, b <- 360,
                  while(not(b = 0), [t <- a mod b, a <- b, b <- t]),
                  sum <- (sum+a) mod 10007,
                  n <- n+1 ]) ]).

run([], Store, Store).
run([Statement|Statements], Store0, Store) :-
    execute(Statement, Store0, Store1),
    run(Statements, Store1, Store).

execute(Name <- Expression, Store0, Store) :-
    evaluate(Expression, Store0, Value),
    update(Store0, Name, Value, Store).
execute(if(Test, Then, Else), Store0, Store) :-
    (   holds(Test, Store0)
    ->  run(Then, Store0, Store)
    ;   run(Else, Store0, Store)
    ).
execute(while(Test, Body), Store0, Store) :-
    (   holds(Test, Store0)
    ->  run(Body, Store0, Store1),
        execute(while(Test, Body), Store1, Store)
    ;   Store = Store0
    ).

holds(A < B, Store) :- evaluate(A, Store, X), evaluate(B, Store, Y), X < Y.
holds(A = B, Store) :- evaluate(A, Store, X), evaluate(B, Store, Y), X =:= Y.
holds(and(A, B), Store) :- holds(A, Store), holds(B, Store).
holds(not(A), Store) :- \+ holds(A, Store).

evaluate(N, _, N) :- integer(N), !.
evaluate(Name, Store, Value) :- atom(Name), !, value(Name, Store, Value).
evaluate(A+B, Store, Z) :- evaluate(A, Store, X), evaluate(B, Store, Y), Z is X+Y.
evaluate(A*B, Store, Z) :- evaluate(A, Store, X), evaluate(B, Store, Y), Z is X*Y.
evaluate(A mod B, Store, Z) :- evaluate(A, Store, X), evaluate(B, Store, Y), Z is X mod Y.

value(Name, [Name=Value|_], Value) :- !.
value(Name, [_|Store], Value) :- value(Name, Store, Value).

update([], Name, Value, [Name=Value]).
update([Name=_|Store], Name, Value, [Name=Value|Store]) :- !.
update([Other|Store0], Name, Value, [Other|Store]) :- update(Store0, Name, Value, Store).
