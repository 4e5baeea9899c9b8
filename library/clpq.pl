:- module(clpq,
          [ {}/1, bb_inf/3, bb_inf/4, clp_type/2, dump/3, entailed/1, inf/2, inf/4, maximize/1,
            minimize/1, ordering/1, sup/2, sup/4
          ]).

/** <module> Constraints over the rational numbers

The arithmetic is exact. The solver, in the folder `clpq`, also serves library(clpr) and
library(simplex).
*/

:- use_module(library(clpq/answers)).
:- use_module(library(clpq/posting)).
:- use_module(library(clpq/solver)).

%!  {}(+Constraints) is nondet.
%
%   Constraints must hold. They compare expressions with `=`, `=:=`, `=\=`, `<`, `>`, `=<` or `>=`,
%   and are joined by `,` and `;`. A variable that is left with one value is bound to it.
{Constraints} :-
    post(Constraints, clpq).

%!  entailed(+Constraints) is semidet.
%
%   Constraints hold in every solution of the linear constraints posted so far.
entailed(Constraints) :-
    entailed(clpq, Constraints).

%!  inf(+Expression, -Infimum) is semidet.
%!  inf(+Expression, -Infimum, +Vector, -Vertex) is semidet.
%
%   Infimum is the greatest lower bound of Expression, and Vertex has the values there of the
%   variables in the list Vector. Fails if there is no bound. Adds no constraint.
inf(Expression, Infimum) :-
    extremum(clpq, inf, Expression, Infimum, [], _).

inf(Expression, Infimum, Vector, Vertex) :-
    extremum(clpq, inf, Expression, Infimum, Vector, Vertex).

%!  sup(+Expression, -Supremum) is semidet.
%!  sup(+Expression, -Supremum, +Vector, -Vertex) is semidet.
%
%   As inf/2 and inf/4, for the least upper bound.
sup(Expression, Supremum) :-
    extremum(clpq, sup, Expression, Supremum, [], _).

sup(Expression, Supremum, Vector, Vertex) :-
    extremum(clpq, sup, Expression, Supremum, Vector, Vertex).

%!  minimize(+Expression) is semidet.
%!  maximize(+Expression) is semidet.
%
%   Expression must equal its infimum, or its supremum. Fails if it cannot reach it.
minimize(Expression) :-
    optimize(clpq, inf, Expression).

maximize(Expression) :-
    optimize(clpq, sup, Expression).

%!  bb_inf(+Integers, +Expression, -Infimum) is semidet.
%!  bb_inf(+Integers, +Expression, -Infimum, -Vertex) is semidet.
%
%   Infimum is that of Expression when the variables in the list Integers are whole numbers, and
%   Vertex has their values there. Adds no constraint.
bb_inf(Integers, Expression, Infimum) :-
    integer_infimum(clpq, Integers, Expression, Infimum, _, 0).

bb_inf(Integers, Expression, Infimum, Vertex) :-
    integer_infimum(clpq, Integers, Expression, Infimum, Vertex, 0).

%!  ordering(+Order) is det.
%
%   Answers and dump/3 write the variables of a sum in Order: a list of them, `A < B` or `B > A`.
ordering(Order) :-
    ordering(clpq, Order).
