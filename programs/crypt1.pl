:- module(crypt1, [puzzle1/1]).

/** <module> Cryptarithms, one solution at a time

    ?- puzzle1([S,E,N,D]+[M,O,R,E]=[M,O,N,E,Y]).
    Solution: [9,5,6,7]+[1,0,8,5]=[1,0,6,5,2]
*/

:- use_module(lib/cryptarithm).

%!  puzzle1(+Puzzle) is nondet.
%
%   Solves `As + Bs = Cs` and prints the solution. Backtracking gives the others, ascending.
puzzle1(Puzzle) :-
    solve_sum(Puzzle),
    format("Solution: ~w~n", [Puzzle]).
