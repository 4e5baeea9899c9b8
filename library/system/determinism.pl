:- module('$determinism', ['$determinism_error'/3]).

/** <module> What comes of a goal that was promised to succeed exactly once, and did not */

% The machine calls this. Found is `fail` or `nondet`. Kind is `property`, `goal` or `guard`.
'$determinism_error'(Culprit, Found, Kind) :-
    (   Culprit = user:Shown
    ->  true
    ;   Shown = Culprit
    ),
    (   Kind == goal
    ->  true
    ;   Context = context(Shown, _)
    ),
    Error = error(determinism_error(Shown, det, Found, Kind), Context),
    current_prolog_flag(determinism_error, Action),
    (   Action == silent
    ->  true
    ;   Action == warning
    ->  print_message(warning, Error)
    ;   throw(Error)
    ).
