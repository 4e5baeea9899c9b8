% Handlers for the operating system's signals. They are kept but never run, and setting one says so:
% a program that only tidies up on Ctrl-C can then still do its work.

:- module('$process_signals', [current_signal/3, on_signal/3]).

:- meta_predicate on_signal(+, :, :), current_signal(?, ?, :).
:- dynamic handler/2.       % handler(Number, Handler)

%!  on_signal(+Signal, -Old, :New) is semidet.
%
%   Replaces the handler Old of Signal, a name such as `int` or a number, by New. hornbill never
%   runs a handler, and warns of each but `default`.
on_signal(Signal, Module:Old, Qualified) :-
    signal_number(Signal, Number),
    current_signal(Name, Number, Module:Old),
    strip_module(Qualified, Home, New),
    must_be(atom, New),
    (   current_signal(Name, Number, Home:New)
    ->  true
    ;   retractall(handler(Number, _)),
        (   New == default
        ->  true
        ;   assertz(handler(Number, Home:New)),
            print_message(warning,
                          format("hornbill runs no signal handlers: `~w` keeps its usual effect", [Name]))
        )
    ).

%!  current_signal(?Name, ?Number, :Handler) is nondet.
%
%   The signal with this Name and Number has Handler, which at first is `default`.
current_signal(Name, Number, Module:Handler) :-
    names(Names),
    ( nonvar(Name) -> once(nth1(Number, Names, Name)) ; nth1(Number, Names, Name) ),
    ( handler(Number, Home:Plain) -> true ; Plain = default ),
    (   ( Home == Module ; memberchk(Plain, [debug, default, ignore, throw]) )
    ->  Handler = Plain
    ;   Handler = Home:Plain
    ).

signal_number(Signal, Number) :-
    ( integer(Signal) -> true ; atom(Signal) -> true ; type_error(signal_name, Signal) ),
    downcase_atom(Signal, Lower),
    names(Names),
    (   nth1(Number, Names, Name),
        ( Signal == Number ; Lower == Name ; atom_concat(sig, Name, Lower) )
    ->  true
    ;   domain_error(signal, Signal)
    ).

% In the order of their numbers on Linux.
names([ hup, int, quit, ill, trap, abrt, bus, fpe, kill, usr1, segv, usr2, pipe, alrm, term, stkflt,
        chld, cont, stop, tstp, ttin, ttou, urg, xcpu, xfsz, vtalrm, prof, winch, io, pwr, sys
      ]).
