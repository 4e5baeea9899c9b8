:- module(clpr,
          [ {}/1, bb_inf/3, bb_inf/5, clp_type/2, dump/3, entailed/1, inf/2, inf/4, maximize/1,
            minimize/1, ordering/1, sup/2, sup/4
          ]).

/** <module> Constraints over the real numbers

As library(clpq), and with the same solver, but in floating point.
*/

:- use_module(library(clpq/answers)).
:- use_module(library(clpq/solver)).
:- use_module(library(clpr/nf_r)).

%!  entailed(+Constraints) is semidet.
%!  inf(+Expression, -Infimum) is semidet.
%!  inf(+Expression, -Infimum, +Vector, -Vertex) is semidet.
%!  sup(+Expression, -Supremum) is semidet.
%!  sup(+Expression, -Supremum, +Vector, -Vertex) is semidet.
%!  minimize(+Expression) is semidet.
%!  maximize(+Expression) is semidet.
%!  ordering(+Order) is det.
%
%   As in library(clpq), with floats.
entailed(Constraints) :- entailed(clpr, Constraints).
inf(Expression, Infimum) :- inf(Expression, Infimum, [], _).
inf(Expression, Infimum, Vector, Vertex) :- extremum(clpr, inf, Expression, Infimum, Vector, Vertex).
sup(Expression, Supremum) :- sup(Expression, Supremum, [], _).
sup(Expression, Supremum, Vector, Vertex) :- extremum(clpr, sup, Expression, Supremum, Vector, Vertex).
minimize(Expression) :- optimize(clpr, inf, Expression).
maximize(Expression) :- optimize(clpr, sup, Expression).
ordering(Order) :- ordering(clpr, Order).

%!  bb_inf(+Integers, +Expression, -Infimum) is semidet.
%!  bb_inf(+Integers, +Expression, -Infimum, -Vertex, +Tolerance) is semidet.
%
%   Infimum is that of Expression when the variables in the list Integers are within Tolerance, or
%   0.001, of whole numbers, and Vertex has those numbers. Adds no constraint.
bb_inf(Integers, Expression, Infimum) :-
    integer_infimum(clpr, Integers, Expression, Infimum, _, 0.001).

bb_inf(Integers, Expression, Infimum, Vertex, Tolerance) :-
    integer_infimum(clpr, Integers, Expression, Infimum, Vertex, Tolerance).
