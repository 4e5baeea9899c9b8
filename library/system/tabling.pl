% Declaring tabled predicates, and asking about their tables. The evaluation itself is native.

:- module('$tabling',
          [ (table)/1, untable/1, current_table/2, not_exists/1, call_delays/2,
            abolish_module_tables/1, '$table_modes'/2, '$tripwire'/3
          ]).

:- meta_predicate table(:), untable(:), current_table(:, -), not_exists(0), call_delays(0, -).
:- multifile prolog:tripwire/2.
:- dynamic moded/3.     % moded(Module, Head, Declaration)
:- '$declare'(definition, [(table)/1]).

%!  table(:Specification) is det.
%
%   Makes predicates remember their answers, so that each call is computed once and left recursion
%   ends. Specification is Name/Arity, Name//Arity, or several of them joined by commas.
%
%   A head such as `cost(_, _, min)` keeps one answer for each value of the unbound arguments. The
%   modes are `min`, `max`, `sum`, `first`, `last`, `lattice(Join/3)` and `po(Keeps/2)`.
%
%   `Specification as Options` takes one of these, or several in brackets: `incremental` or
%   `monotonic`, to follow changes to the dynamic predicates that are declared so; `subsumptive`, to
%   answer a call from the table of a more general one; `max_answers(Count)`; `subgoal_abstract(Size)`;
%   `answer_abstract(Size)`; `dynamic`; `shared`; and the defaults `opaque`, `variant` and `private`.
table(Module:Specification) :-
    must_be(acyclic, Specification),
    findall(Option, default_option(Option), Defaults),
    forall(declared(Specification, Module, Defaults, Head, Options), table(Head, Options)).

default_option(incremental) :- current_prolog_flag(table_incremental, true).
default_option(shared) :- current_prolog_flag(table_shared, true).
default_option(subsumptive) :- current_prolog_flag(table_subsumptive, true).

% The options come latest first.
table(Head, Reversed) :-
    table_options(Reversed, [], Options),
    catch('$table'(Head, Options), error(Formal, _),
          throw(error(Formal, context(system:(table)/1, _)))),
    (   memberchk(dynamic, Reversed)
    ->  make_dynamic(Head)
    ;   true
    ),
    note_modes(Head).

table_options([], Options, Options).
table_options([Option|Earlier], Later, Options) :-
    (   Option == (dynamic)
    ->  table_options(Earlier, Later, Options)
    ;   table_options(Earlier, [Option|Later], Options)
    ).

make_dynamic(Module:Head) :-
    functor(Head, Name, Arity),
    dynamic(Module:Name/Arity),
    (   ( predicate_property(Module:Head, incremental) ; predicate_property(Module:Head, monotonic) )
    ->  dynamic(Module:Name/Arity as incremental)
    ;   true
    ).

note_modes(Module:Declaration) :-
    functor(Declaration, Name, Arity),
    functor(Head, Name, Arity),
    retractall(moded(Module, Head, _)),
    ( Head =@= Declaration -> true ; assertz(moded(Module, Head, Declaration)) ).

% The declaration of a table that has modes, ready to be written.
'$table_modes'(Module:Head, Declaration) :-
    moded(Module, Head, Declaration),
    numbervars(Declaration, 0, _, [singletons(true)]).

%!  untable(:Specification) is det.
%
%   Undoes table/1.
untable(Module:Specification) :-
    must_be(acyclic, Specification),
    forall(declared(Specification, Module, [], Head, _), '$untable'(Head)).

declared(Specification, _, _, _, _) :-
    var(Specification),
    !,
    throw(error(instantiation_error, context(system:(table)/1, _))).
declared([], _, _, _, _) :-
    !,
    fail.
declared(Specification, Module, Options0, Head, Options) :-
    ( Specification = (First, Rest) ; Specification = [First|Rest] ),
    !,
    (   declared(First, Module, Options0, Head, Options)
    ;   declared(Rest, Module, Options0, Head, Options)
    ).
declared(Module:Specification, _, Options0, Head, Options) :-
    !,
    declared(Specification, Module, Options0, Head, Options).
declared(Specification as More, Module, Options0, Head, Options) :-
    !,
    options(More, Options0, Options1),
    declared(Specification, Module, Options1, Head, Options).
declared(Specification, Module, Options, Module:Head, Options) :-
    head(Specification, Head).

head(Name/Arity, Head) :-
    !,
    functor(Head, Name, Arity).
head(Name//Visible, Head) :-
    !,
    Arity is Visible + 2,
    functor(Head, Name, Arity).
head(Head, Head) :-
    callable(Head),
    !.
head(Other, _) :-
    throw(error(type_error(table_declaration, Other), context(system:(table)/1, _))).

options(Option, Options0, Options) :-
    (   var(Option)
    ->  throw(error(instantiation_error, context(system:(table)/1, _)))
    ;   Option = (First, Rest)
    ->  options(First, Options0, Options1),
        options(Rest, Options1, Options)
    ;   Options = [Option|Options0]
    ).

%!  current_table(:Goal, -Table) is nondet.
%
%   A variant of Goal has a table; or, if Goal is unbound, it is each call that has one.
current_table(Module:Goal, Table) :-
    (   var(Goal)
    ->  tabled_head(Module:Head),
        '$tabled_goals'(Module:Head, Tables),
        member(Table-Goal, Tables)
    ;   '$variant_table'(Module:Goal, Table-Subgoal),
        strip_module(Goal, _, Plain),
        Subgoal =@= Plain
    ).

tabled_head(Module:Head) :-
    current_predicate(_, Module:Head),
    predicate_property(Module:Head, tabled).

%!  abolish_module_tables(+Module) is det.
%
%   Forgets the tables of Module's predicates.
abolish_module_tables(Module) :-
    forall(tabled_head(Module:Head), abolish_table_subgoals(Module:Head)).

%!  not_exists(:Goal) is semidet.
%
%   As tnot/1, for a goal that need not be tabled.
not_exists(Goal) :-
    (   predicate_property(tabled_call(_), tabled)
    ->  true
    ;   '$table'(tabled_call(_), [])
    ),
    tnot(tabled_call(Goal)).

tabled_call(Goal) :-
    call(Goal).

%!  call_delays(:Goal, -Condition) is nondet.
%
%   Calls Goal. Condition is `true` for an answer that is true, and `undefined` for one that depends
%   on its own negation.
call_delays(Goal, Condition) :-
    ( nb_current('$undefined', Outer) -> true ; Outer = false ),
    b_setval('$undefined', false),
    call(Goal),
    b_getval('$undefined', Inner),
    b_setval('$undefined', Outer),
    (   Inner == true
    ->  Condition = undefined
    ;   Condition = true
    ).

% The table of Subgoal has hit the limit that the flag Wire sets.
'$tripwire'(Wire, Action, Subgoal) :-
    (   prolog:tripwire(Wire, Subgoal)
    ->  true
    ;   Action == warning
    ->  print_message(warning, format("the table of ~p is past the limit ~w", [Subgoal, Wire]))
    ;   throw(error(resource_error(tripwire(Wire, Subgoal)), _))
    ).
