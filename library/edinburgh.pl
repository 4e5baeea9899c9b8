:- module(edinburgh,
          [display/1, display/2, fileerrors/2, reconsult/1, unknown/2]).

/** <module> Predicates of DEC-10 Prolog and C-Prolog */

:- meta_predicate reconsult(:), unknown(:, :).

%!  display(+Term) is det.
%!  display(+Stream, +Term) is det.
%
%   Writes Term with no operators, and with lists and braces as the compounds they are.
display(Term) :-
    current_output(Stream),
    display(Stream, Term).
display(Stream, Term) :-
    must_be(acyclic, Term),
    functional(Stream, Term).

functional(Stream, Term) :-
    (   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        format(Stream, "~q(", [Name]),
        foldl(argument(Stream), Arguments, '', _),
        write(Stream, ')')
    ;   writeq(Stream, Term)
    ).

argument(Stream, Term, Separator, ',') :-
    write(Stream, Separator),
    functional(Stream, Term).

%!  unknown(:Old, :New) is det.
%
%   Reads and sets what calling an undefined predicate does: `trace` raises an error, `fail` fails.
unknown(_:Old, Module:New) :-
    Module:current_prolog_flag(unknown, Before),
    (   Before == fail
    ->  Old = fail
    ;   Old = trace
    ),
    (   New == trace
    ->  Module:set_prolog_flag(unknown, error)
    ;   Module:set_prolog_flag(unknown, New)
    ).

%!  reconsult(:Files) is det.
%
%   Another name for consult/1.
reconsult(Files) :- consult(Files).

%!  fileerrors(-Old, +New) is det.
%
%   Reads and sets the flag fileerrors: whether a file that cannot be opened raises an error.
fileerrors(Old, New) :-
    current_prolog_flag(fileerrors, Old),
    set_prolog_flag(fileerrors, New).
