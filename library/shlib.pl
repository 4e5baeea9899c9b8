:- module(shlib,
          [ current_foreign_library/2, load_foreign_library/1, load_foreign_library/2,
            use_foreign_library/1, use_foreign_library/2
          ]).

/** <module> Shared objects written for SWI-Prolog's C interface, which cannot be loaded

A program that has Prolog code to fall back on catches the same error as where the object is missing.
*/

%!  load_foreign_library(+File) is erroneous.
%!  load_foreign_library(+File, +Entry) is erroneous.
%!  use_foreign_library(+File) is erroneous.
%!  use_foreign_library(+File, +Entry) is erroneous.
%
%   Raises shared_object(open, Message).
load_foreign_library(File) :-
    must_be(nonvar, File),
    format(atom(Message), "cannot load ~q: hornbill does not load foreign libraries", [File]),
    throw(error(shared_object(open, Message), context(_, Message))).

load_foreign_library(File, _) :-
    load_foreign_library(File).

use_foreign_library(File) :-
    load_foreign_library(File).

use_foreign_library(File, _) :-
    load_foreign_library(File).

%!  current_foreign_library(?File, ?Predicates) is failure.
%
%   File is a foreign library that has been loaded, which none can be.
current_foreign_library(_, _) :-
    fail.
