:- module(pio, []).

/** <module> Input through grammars: another name for library(pure_input) */

:- reexport(library(pure_input)).
