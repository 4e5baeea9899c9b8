% Kirchhoff's laws on a square grid of resistors, N nodes wide. The answer is the current, in
% microamperes, that one volt drives from corner to corner.

:- use_module(library(clpr)).

answer(N, Microamperes) :-
    Count is N * N,
    functor(Volts, volts, Count),
    findall(A-B, wire(N, A, B), Wires),
    maplist(resistor(Volts), Wires, Flows),
    Last is Count - 1,
    numlist(2, Last, Inner),
    maplist(balanced(Flows), Inner),
    foldl(outflow(1), Flows, 0, Total),
    arg(1, Volts, 1),
    arg(Count, Volts, 0),
    {Current = Total},
    Microamperes is round(Current * 1000000).

wire(N, A, B) :-
    Count is N * N,
    between(1, Count, A),
    (   A mod N =\= 0,
        B is A + 1
    ;   B is A + N,
        B =< Count
    ).

resistor(Volts, A-B, flow(A, B, Current)) :-
    arg(A, Volts, From),
    arg(B, Volts, To),
    Ohms is 1 + (A * 7 + B * 3) mod 5,
    {From - To = Current * Ohms}.

balanced(Flows, Node) :-
    foldl(outflow(Node), Flows, 0, Sum),
    {Sum = 0}.

outflow(Node, flow(A, B, Current), Sum0, Sum) :-
    (   A =:= Node
    ->  Sum = Sum0 + Current
    ;   B =:= Node
    ->  Sum = Sum0 - Current
    ;   Sum = Sum0
    ).
