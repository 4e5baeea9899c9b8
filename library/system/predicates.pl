% The less common declarations, and operations on whole predicates.

:- module('$predicates',
          [ (@)/2, copy_predicate_clauses/2, compile_predicates/1, det/1, expects_dialect/1,
            non_terminal/1, redefine_system_predicate/1, require/1, (volatile)/1
          ]).

:- meta_predicate copy_predicate_clauses(:, :).

%!  @(+Goal, +Module) is nondet.
%
%   Calls Goal in Module.
@(Goal, Module) :-
    call(Module:Goal).

%!  copy_predicate_clauses(:From, :To) is det.
%
%   Adds the clauses of the predicate From to To, which becomes dynamic. Both are Name/Arity.
%
%   @error existence_error(procedure, From) if From is not defined.
copy_predicate_clauses(FromModule:FromName/Arity, ToModule:ToName/ToArity) :-
    (   Arity == ToArity
    ->  true
    ;   domain_error(compatible_procedure, ToName/ToArity)
    ),
    length(Arguments, Arity),
    From =.. [FromName|Arguments],
    To =.. [ToName|Arguments],
    (   predicate_property(FromModule:From, defined)
    ->  dynamic(ToModule:ToName/Arity),
        forall(clause(FromModule:From, Body), assertz(FromModule:(ToModule:To :- Body)))
    ;   existence_error(procedure, FromName/Arity)
    ).

%!  compile_predicates(+Indicators) is det.
%!  det(+Indicators) is det.
%!  non_terminal(+Indicators) is det.
%!  redefine_system_predicate(+Head) is det.
%!  require(+Indicators) is det.
%!  volatile(+Indicators) is det.
%
%   Accepted so that programs which use them load. They change nothing that a correct program sees.
compile_predicates(_).

det(_).

non_terminal(_).

redefine_system_predicate(_).

require(_).

volatile(_).

%!  expects_dialect(+Dialect) is det.
%
%   The file is written for Dialect, which must be swi.
expects_dialect(Dialect) :-
    (   Dialect == swi
    ->  true
    ;   print_message(error, not_provided(library(dialect/Dialect)))
    ).
