% Goals to run when the process ends.

:- module('$halting', [at_halt/1]).

:- meta_predicate at_halt(0).
:- dynamic farewell/1.

%!  at_halt(:Goal) is det.
%
%   Runs Goal once at halt/0,1. The goal registered last runs first, except that those in the
%   directives of a file run in the order of the file.
at_halt(Goal) :-
    (   source_location(_, _)
    ->  assertz(farewell(Goal))
    ;   asserta(farewell(Goal))
    ).

% halt/1 looks for this without autoloading, so a run that registers nothing pays nothing.
system:'$at_halt' :-
    forall(retract(farewell(Goal)), '$run_reporting'(at_halt, Goal)).
