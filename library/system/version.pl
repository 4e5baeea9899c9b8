% The messages that say which versions of the system and of a program's parts are running.

:- module('$version', [version/0, version/1]).

:- dynamic version_message/1.

%!  version is det.
%
%   Prints hornbill's version, and each message given to version/1.
version :-
    current_prolog_flag(hornbill_version, Version),
    print_message(banner, format("hornbill ~w", [Version])),
    forall(version_message(Message), print_message(banner, Message)).

%!  version(+Message) is det.
%
%   Adds Message, a term for print_message/2, to what version/0 prints.
version(Message) :-
    must_be(nonvar, Message),
    ( version_message(Message) -> true ; assertz(version_message(Message)) ).
