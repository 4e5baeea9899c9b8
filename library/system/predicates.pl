% The less common declarations, and operations on whole predicates.

:- module('$predicates',
          [ copy_predicate_clauses/2, current_functor/2, expects_dialect/1, require/1,
            '$undefined_global'/3, '$undefined_predicate'/1
          ]).

:- meta_predicate copy_predicate_clauses(:, :), require(:).

%!  current_functor(?Name, ?Arity) is nondet.
%
%   Name/Arity is a predicate of the program, or a compound term in one of its clauses.
current_functor(Name, Arity) :-
    setof(Name/Arity, program_functor(Name, Arity), Functors),
    member(Name/Arity, Functors).

program_functor(Name, Arity) :-
    current_module(Module),
    module_property(Module, class(user)),
    current_predicate(_, Module:Head),
    \+ predicate_property(Module:Head, imported_from(_)),
    (   functor(Head, Name, Arity)
    ;   clause(Module:Head, Body),
        ( sub_term(Term, Head) ; sub_term(Term, Body) ),
        compound(Term),
        compound_name_arity(Term, Name, Arity)
    ).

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

%!  require(:Indicators) is det.
%
%   Imports each of the predicates from the library that has it, whatever the flag autoload says.
%   One that is neither defined nor in a library is reported.
require(Module:Indicators) :-
    ( is_list(Indicators) -> List = Indicators ; comma_list(Indicators, List) ),
    forall(member(Indicator, List), require(Module, Indicator)).

require(Module, Indicator) :-
    must_be(ground, Indicator),
    (   Indicator = Name/Arity
    ->  true
    ;   Indicator = Name//Visible
    ->  Arity is Visible + 2
    ;   type_error(predicate_indicator, Indicator)
    ),
    (   current_predicate(Module:Name/Arity)
    ->  true
    ;   '$library_export'(Name, Arity, Library)
    ->  Module:use_module(library(Library), [Name/Arity])
    ;   print_message(error, error(existence_error(procedure, Name/Arity), _))
    ).

% Lets exception/3 define the predicate of Goal. Whatever action it answers, the call is tried again.
'$undefined_predicate'(Module:Goal) :-
    functor(Goal, Name, Arity),
    ( Module == user -> Indicator = Name/Arity ; Indicator = Module:Name/Arity ),
    ignore(user:exception(undefined_predicate, Indicator, _)),
    '$call_undefined'(Module:Goal).

% Lets exception/3 define the global variable Name. Otherwise is `fail` or `error`. A hook that asks
% for the same variable is not asked again.
'$undefined_global'(Name, Value, Otherwise) :-
    (   nb_current('$defining_globals', Open) -> true ; Open = [] ),
    (   \+ memberchk(Name, Open),
        b_setval('$defining_globals', [Name|Open]),
        user:exception(undefined_global_variable, Name, Action)
    ->  b_setval('$defining_globals', Open)
    ;   Action = Otherwise
    ),
    (   Action == retry,
        nb_current(Defined, Found),
        Defined == Name
    ->  Value = Found
    ;   Action \== fail,
        Otherwise == error,
        existence_error(variable, Name)
    ).

%!  expects_dialect(+Dialect) is det.
%
%   The file is written for Dialect, which is swi, or one whose library(dialect/Dialect) the program
%   brings.
expects_dialect(Dialect) :-
    (   Dialect == swi
    ->  true
    ;   exists_source(library(dialect/Dialect))
    ->  '$current_source_module'(Module),
        use_module(Module:library(dialect/Dialect))
    ;   print_message(error, not_provided(library(dialect/Dialect)))
    ).
