:- module(nf_r, [{}/1]).

/** <module> The home of CLP(R)'s {}/1

Meta-interpreters tell a constraint from a goal of their own by asking whether it is
imported_from(nf_r), so the module has the name that it has in SWI-Prolog.
*/

:- use_module(library(clpq/posting)).

%!  {}(+Constraints) is nondet.
%
%   As in library(clpq), with floats.
{Constraints} :-
    post(Constraints, clpr).
