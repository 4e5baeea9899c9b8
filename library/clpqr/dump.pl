:- module(clpqr_dump, [dump/3]).

/** <module> dump/3, for programs that work with either CLP(Q) or CLP(R) */

:- use_module(library(clpq/answers), [dump/3]).
