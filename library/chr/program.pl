:- module(chr_program, [read_program/3, option_value/2, program_option/3]).

/** <module> From the CHR terms of a file to a checked program

A program is program(Module, Options, Types, Constraints, Rules). Options has Name-Value pairs, the
one in force first. A constraint is constraint(Name/Arity, Modes, Types). chr/types and chr/rules
describe the rest.

A faulty declaration or rule is reported and left out, as a clause with a syntax error is.
*/

:- use_module(library(chr/rules)).
:- use_module(library(chr/types)).
:- use_module(library(chr/messages)).

%!  read_program(+Module, +Terms, -Program) is det.
%
%   Terms has a pair Term-Place for each CHR declaration and rule of a file.
read_program(Module, Terms0, program(Module, Options, Types, Constraints, Rules)) :-
    preprocess(Module, Terms0, Terms),
    findall(chr_option(Name, Value)-Place, declared(chr_option(Name, Value), Terms, Place), Given),
    default_options(Defaults),
    fold_checked(add_option, Given, Defaults, Options),
    forall(( declared(Advice, Terms, Place), is_advice(Advice) ),
           report(informational, advice(Advice), Place)),
    findall(Type-Place, type_declaration(Terms, Type, Place), TypeDeclarations),
    read_types(TypeDeclarations, Types),
    findall(Spec-Place, constraint_spec(Terms, Spec, Place), Specs),
    fold_checked(add_constraint(Options, Types), Specs, [], Latest),
    reverse(Latest, Constraints),
    exclude(is_directive, Terms, RuleTerms),
    fold_checked(add_rule(Types, Constraints), RuleTerms, [], LatestRules),
    reverse(LatestRules, Rules).

is_directive((:- _)-_).

declared(Declaration, Terms, Place) :-
    member((:- Declaration)-Place, Terms).

% `:- chr_preprocessor(Name)` has call(Name, Terms0, Terms) rewrite all the rest.
preprocess(Module, Terms0, Terms) :-
    (   select((:- chr_preprocessor(Name))-Place, Terms0, Others)
    ->  pairs_keys(Others, Plain),
        (   call(Module:Name, Plain, Rewritten)
        ->  findall(Term-Place, member(Term, Rewritten), Terms1)
        ;   report(error, preprocessor_failed(Name), Place),
            Terms1 = Others
        ),
        preprocess(Module, Terms1, Terms)
    ;   Terms = Terms0
    ).

type_declaration(Terms, Type, Place) :-
    declared(chr_type(Type), Terms, Place).
type_declaration(Terms, --->(Name, Body), Place) :-
    declared(chr_option(Option, Value), Terms, Place),
    subsumes_term(type_definition-type(_, [_|_]), Option-Value),
    Value = type(Name, Constructors),
    semicolon_list(Body, Constructors).

%   Options

default_options(Options) :-
    Base = [debug-on, optimize-off, check_guard_bindings-on, toplevel_show_store-on,
            late_allocation-on, storage_analysis-on, guard_simplification-on, semantics-swi],
    (   (   current_prolog_flag(optimise, true)
        ;   current_prolog_flag(generate_debug_info, false)
        )
    ->  add_option(chr_option(debug, off), _, Base, Options)
    ;   Options = Base
    ).

add_option(chr_option(Name, Value), _, Options0, Options) :-
    (   \+ ( atom(Name), option_value(Name, _) )
    ->  reject(unknown_option(Name))
    ;   \+ ( option_value(Name, Allowed), subsumes_term(Allowed, Value) )
    ->  findall(Allowed, option_value(Name, Allowed), Values),
        reject(bad_option_value(Name, Value, Values))
    ;   findall(Implied, implies(Name-Value, Implied), Others),
        append([Name-Value|Others], Options0, Options)
    ).

implies(debug-on, optimize-off).
implies(debug-off, optimize-full).
implies(optimize-Level, debug-off) :-
    Level \== off.

%!  option_value(?Name, ?Value) is nondet.
%
%   chr_option/2 accepts instances of Value for Name.
option_value(optimize, Level) :-
    member(Level, [off, full, experimental]).
option_value(check_guard_bindings, Reaction) :-
    member(Reaction, [on, off, error]).
option_value(semantics, Semantics) :-
    member(Semantics, [swi, refined]).
option_value(mode, _).
option_value(type_declaration, _).
option_value(type_definition, type(_, [_|_])).
option_value(store, _/_-_).
option_value(check_unnecessary_active, Level) :-
    member(Level, [off, simplification, full]).
option_value(Name, Switch) :-
    (   member(Name, [ debug, toplevel_show_store, late_allocation, storage_analysis,
                       guard_simplification
                     ])
    ;   tuning_switch(Name)
    ),
    member(Switch, [on, off]).

% These tune SWI-Prolog's compiler, and do not change what a program means.
tuning_switch(Name) :-
    member(Name, [ check_impossible_rules, declare_stored_constraints, dynattr,
                   functional_dependency_analysis, ht_removal, inline_insertremove, line_numbers,
                   mixed_stores, occurrence_subsumption, reduced_indexing, set_semantics_rule,
                   store_counter, term_indexing, verbosity
                 ]).

is_advice(chr_declaration(_)) => true.
is_advice(chr_option(check_unnecessary_active, _)) => true.
is_advice(chr_option(store, _-Kind)) => Kind \== default.
is_advice(chr_option(Name, _)), atom(Name) => tuning_switch(Name).
is_advice(_) => fail.

%!  program_option(+Options, +Name, ?Value) is semidet.
%
%   Value is the setting in force.
program_option(Options, Name, Value) :-
    memberchk(Name-Setting, Options),
    Value = Setting.

%   Constraints

constraint_spec(Terms, Spec, Place) :-
    declared(chr_constraint(Specs), Terms, Place),
    conjuncts(Specs, List),
    member(Spec, List).

add_constraint(Options, Types, Spec, _, Constraints, [Constraint|Constraints]) :-
    read_spec(Spec, Name/Arity, Modes0, Declared0),
    (   memberchk(constraint(Name/Arity, _, _), Constraints)
    ->  reject(declared_twice(Name/Arity))
    ;   true
    ),
    from_option(Options, mode, Name/Arity, Modes0, Modes),
    from_option(Options, type_declaration, Name/Arity, Declared0, Declared),
    maplist(resolve_type(Types), Declared, Resolved),
    Constraint = constraint(Name/Arity, Modes, Resolved).

from_option(Options, Option, Name/Arity, Default, Arguments) :-
    functor(Term, Name, Arity),
    (   memberchk(Option-Term, Options)
    ->  Term =.. [_|Arguments]
    ;   Arguments = Default
    ).

read_spec(Spec, Indicator, Modes, Types) :-
    (   \+ callable(Spec)
    ->  reject(bad_constraint(Spec))
    ;   Spec = #(Plain, _StorageAdvice)
    ->  read_spec(Plain, Indicator, Modes, Types)
    ;   Spec = Name/Arity,
        integer(Arity)
    ->  (   atom(Name),
            Arity >= 0
        ->  Indicator = Name/Arity,
            findall((?)-any, between(1, Arity, _), Pairs),
            pairs_keys_values(Pairs, Modes, Types)
        ;   reject(bad_constraint(Spec))
        )
    ;   Spec =.. [Name|Arguments],
        maplist(read_argument, Arguments, Modes, Types)
    ->  length(Arguments, Arity),
        Indicator = Name/Arity
    ;   reject(bad_constraint(Spec))
    ).

read_argument(Argument, Mode, Type) :-
    nonvar(Argument),
    (   Argument =.. [Mode, Type]
    ->  true
    ;   Mode = Argument,
        Type = any
    ),
    memberchk(Mode, [+, -, ?]).

%   Rules

add_rule(Types, Constraints, Term, Place, Rules, [Rule|Rules]) :-
    (   Rules = [rule(Previous, _, _, _, _, _)|_]
    ->  Number is Previous + 1
    ;   Number = 1
    ),
    read_rule(Term, Place, Number, Constraints, Rule),
    check_rule_types(Types, Constraints, Rule).
