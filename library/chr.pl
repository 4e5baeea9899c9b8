:- module(chr,
          [ op(1200, xfx, @), op(1190, xfx, pragma), op(1180, xfx, ==>), op(1180, xfx, <=>),
            op(1150, fx, chr_constraint), op(1150, fx, chr_type), op(1150, fx, chr_declaration),
            op(1150, fx, chr_preprocessor), op(1150, fx, constraints), op(1150, fx, handler),
            op(1150, fx, rules), op(1150, fx, ?), op(1130, xfx, --->), op(1100, xfx, \),
            op(500, yfx, #)
          ]).

/** <module> Constraint Handling Rules

The declarations and rules of a file are set aside as it is read, and at its end they are compiled
into ordinary clauses. The parts, in the order that they work:

  - chr/program, chr/rules and chr/types read and check what was set aside;
  - chr/search and chr/plan decide how rules find their partners and how constraints are stored;
  - chr/constraints, chr/occurrences, chr/history and chr/access write the clauses;
  - chr/store, chr/variables and chr/tracer are what those clauses call.

library(chr_runtime) has the predicates that look at the store.
*/

:- reexport(library(chr_runtime),
            [chr_leash/1, chr_notrace/0, chr_show_store/1, chr_trace/0, find_chr_constraint/1]).
:- use_module(library(chr/program)).
:- use_module(library(chr/plan)).
:- use_module(library(chr/constraints)).
:- use_module(library(chr/messages)).

:- create_prolog_flag(chr_toplevel_show_store, true, [type(boolean), keep(true)]).

% What residual_goals/1 would add. As a clause, it lets this library load without running Prolog.
:- multifile '$coroutines':'$goal_collector'/1.
:- dynamic '$coroutines':'$goal_collector'/1.

'$coroutines':'$goal_collector'(chr_runtime:whole_store).

:- multifile system:term_expansion/2.

:- dynamic set_aside/3.     % set_aside(Source, Term, Place): see report/3 for places

% The heads are spelled out so that the loader passes over all other terms without running Prolog.
system:term_expansion((Name @ Rule), []) :- chr:take((Name @ Rule)).
system:term_expansion((Rule pragma Pragmas), []) :- chr:take((Rule pragma Pragmas)).
system:term_expansion((Heads <=> Body), []) :- chr:take((Heads <=> Body)).
system:term_expansion((Heads ==> Body), []) :- chr:take((Heads ==> Body)).
system:term_expansion((:- chr_constraint Specs), []) :- chr:take((:- chr_constraint Specs)).
system:term_expansion((:- chr_option(Name, Value)), []) :- chr:take((:- chr_option(Name, Value))).
system:term_expansion((:- chr_type Type), []) :- chr:take((:- chr_type Type)).
system:term_expansion((chr_type Type), []) :- chr:take((:- chr_type Type)).
system:term_expansion((:- chr_declaration Advice), []) :- chr:take((:- chr_declaration Advice)).
system:term_expansion((:- chr_preprocessor Name), []) :- chr:take((:- chr_preprocessor Name)).
system:term_expansion((:- constraints Specs), []) :- chr:take_old((constraints Specs)).
system:term_expansion((constraints Specs), []) :- chr:take_old((constraints Specs)).
system:term_expansion((handler Name), []) :- chr:take_old((handler Name)).
system:term_expansion((rules Names), []) :- chr:take_old((rules Names)).
system:term_expansion((:- handler Name), []) :- chr:take_old((handler Name)).
system:term_expansion(option(Name, Value), []) :- chr:take_old(option(Name, Value)).
system:term_expansion(end_of_file, Clauses) :- chr:compile_source(Clauses).

% The spellings of older systems are everyday names, so only what looks like CHR is taken for it.
take_old(Term) :-
    old_spelling(Term, Modern),
    uses_chr,
    (   Modern == none
    ->  print_message(warning, chr(no_effect(Term)))
    ;   print_message(warning, chr(old_spelling(Term, Modern))),
        take((:- Modern))
    ).

old_spelling((constraints Specs), (chr_constraint Specs)) :-
    comma_list(Specs, [First|_]),
    subsumes_term(_/_, First).
old_spelling((handler Name), none) :-
    atom(Name).
old_spelling((rules _), none) :-
    has_started.
old_spelling(option(Name, Value), chr_option(Name, Value)) :-
    atom(Name),
    once(option_value(Name, _)).

has_started :-
    prolog_load_context(source, Source),
    once(set_aside(Source, _, _)).

uses_chr :-
    prolog_load_context(module, Module),
    current_op(_, fx, Module:(chr_constraint)).

take(Term) :-
    uses_chr,
    prolog_load_context(source, Source),
    source_location(File, Line),
    (   File == Source
    ->  '$load_span'(Place),
        forget_abandoned_load(Source, Place)
    ;   Place = included(File, Line)
    ),
    assertz(set_aside(Source, Term, Place)).

% A load that was interrupted never came to its end, where what it set aside is cleared.
forget_abandoned_load(Source, Start-_) :-
    (   set_aside(Source, _, _-End),
        End > Start
    ->  retractall(set_aside(Source, _, _))
    ;   true
    ).

compile_source(Clauses) :-
    has_started,
    prolog_load_context(source, Source),
    prolog_load_context(module, Module),
    findall(Term-Place, retract(set_aside(Source, Term, Place)), Terms),
    read_program(Module, Terms, Program),
    plan_program(Program, Plan),
    phrase(program_clauses(Plan), Shared),
    maplist(copy_term, Shared, Separate),
    append(Separate, [(:- '$load_revisit'(end)), end_of_file], Clauses).
