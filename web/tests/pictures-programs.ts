// Programs for the tests of the pictures, which name their lines by number.

export const PARTY = String.raw`friend(ann, bob).
friend(ann, cy).
friend(bob, cy).
friend(bob, di).
busy(bob).
knows(X, Y) :- friend(X, Y).
knows(X, Z) :- friend(X, Y), friend(Y, Z).
guest(G) :- \+ busy(G), knows(ann, G).
invited(G) :- knows(ann, G), !, \+ busy(G).
free(G) :- knows(ann, G), \+ busy(G).
bits([]).
bits([B|Bs]) :- member(B, [0, 1]), bits(Bs).
`;

export const QUEENS = String.raw`:- use_module(library(clpfd)).
queens(N, Qs) :- length(Qs, N), Qs ins 1..N, safe(Qs), label(Qs).
safe([]).
safe([Q|Qs]) :- apart(Qs, Q, 1), safe(Qs).
apart([], _, _).
apart([Q|Qs], Q0, D) :- Q0 #\= Q, abs(Q0 - Q) #\= D, E is D + 1, apart(Qs, Q0, E).
small(Rows) :-
    Rows = [[1,B,C,D], [E,F,G,2], [I,3,K,L], [M,N,O,P]],
    append(Rows, Cells), Cells ins 1..4,
    maplist(all_different, Rows),
    transpose(Rows, Columns), maplist(all_different, Columns),
    maplist(all_different, [[1,B,E,F], [C,D,G,2], [I,3,M,N], [K,L,O,P]]),
    label(Cells).
`;
