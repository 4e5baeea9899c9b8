:- module(check, [check/0, list_undefined/0]).

/** <module> Looking for mistakes in the program that is loaded */

%!  check is det.
%!  list_undefined is det.
%
%   Warns of each call to a predicate that is not defined.
check :-
    list_undefined.

list_undefined :-
    '$warn_undefined'.
