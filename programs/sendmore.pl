:- module(sendmore, [sendmore/1, sendmore_m1/1]).

/** <module> SEND + MORE = MONEY, column by column

       C4 C3 C2 C1
           S  E  N  D
     +     M  O  R  E
     ----------------
        M  O  N  E  Y

If M may be 0 there are 25 solutions. With M = 1 there is one.
*/

:- use_module(library(clpfd)).

%!  sendmore(?Letters) is nondet.
%
%   Letters is [S,E,N,D,M,O,R,Y], eight different digits that make the sum right. A word may
%   start with 0.
sendmore(Letters) :-
    Letters = [S, E, N, D, M, O, R, Y],
    Letters ins 0..9,
    [C1, C2, C3, C4] ins 0..1,
    all_different(Letters),
    D + E      #= Y + 10*C1,
    N + R + C1 #= E + 10*C2,
    E + O + C2 #= N + 10*C3,
    S + M + C3 #= O + 10*C4,
    M #= C4,
    label(Letters).

%!  sendmore_m1(?Letters) is nondet.
%
%   As sendmore/1, with M = 1.
sendmore_m1(Letters) :-
    Letters = [_, _, _, _, 1, _, _, _],
    sendmore(Letters).
