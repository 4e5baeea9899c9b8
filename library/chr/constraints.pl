:- module(chr_constraints, [program_clauses//1]).

/** <module> The clauses of a CHR program, but for those of its rules

A constraint c/N becomes a predicate that finds the store and calls `'$chr c/N call'`, as the bodies
of rules do directly. That checks the types and tries the first occurrence. Each occurrence goes on
to the next, and after the last the constraint is stored. chr/occurrences writes those.
*/

:- use_module(library(chr/plan)).
:- use_module(library(chr/access)).
:- use_module(library(chr/occurrences)).
:- use_module(library(chr/rules)).
:- use_module(library(chr/types)).

%!  program_clauses(+Plan)// is det.
%
%   All the clauses that a file's CHR program becomes. They may share variables.
program_clauses(Plan) -->
    { Plan = plan(Key, program(_, _, Types, Constraints, _), Layouts, _) },
    [Key:types(Types)],
    foldl(registration(Plan), Layouts),
    attribute_hooks(Plan),
    foldl(constraint_clauses(Plan), Constraints).

registration(Plan, layout(Name/Arity, Slot, _, _)) -->
    { Plan = plan(Key, program(Module, _, _, _, _), _, _),
      (   plan_option(Plan, toplevel_show_store, on)
      ->  Shown = true
      ;   Shown = false
      )
    },
    [chr_runtime:stored_at(Module, Key, Name, Arity, Slot, Shown)].

% The store is shown as a whole, so a variable has no goals of its own.
attribute_hooks(Plan) -->
    { Plan = plan(Key, _, Layouts, _),
      finding_store(Plan, Store, Find),
      convlist(waking(Store), Layouts, Pairs),
      pairs_keys_values(Pairs, Lists, Wakings),
      conjunction([chr_variables:rebind(Watchers, Value, Key, Lists), Find|Wakings], Body)
    },
    [ (Key:attr_unify_hook(Watchers, Value) :- Body),
      Key:attribute_goals(_, Goals, Goals)
    ].

waking(Store, layout(Name/Arity, _, watch(_, _, _), _), List-Goal) :-
    functor(Constraint, Name, Arity),
    helper_goal(Constraint, wake, [List, Store], Goal).

constraint_clauses(Plan, constraint(Name/Arity, _, Types)) -->
    { functor(Constraint, Name, Arity),
      finding_store(Plan, Store, Find),
      call_goal(Plan, Constraint, Store, Call)
    },
    [(:- '$load_revisit'(end)), (Constraint :- Find, Call)],
    (   { starts_directly(Plan) }
    ->  []
    ;   { activation(Plan, Constraint, Types, Store, Activate) },
        [(Call :- Activate)]
    ),
    wake_clauses(Plan, Constraint),
    storing_clauses(Plan, Constraint),
    occurrence_clauses(Plan, Constraint).

activation(Plan, Constraint, Types, Store, Goal) :-
    Constraint =.. [_|Arguments],
    (   plan_option(Plan, debug, on)
    ->  plan_key(Plan, Key),
        maplist(type_check_goal(Key), Types, Arguments, Checks)
    ;   Checks = []
    ),
    ensure_stored(Constraint, Store, Suspension, Insert),
    occurrence_goal(Constraint, 1, Store, Suspension, First),
    (   plan_option(Plan, late_allocation, on)
    ->  Plain = First
    ;   Plain = (Insert, First)
    ),
    traced(Plan, call, Constraint, Suspension, First, Traced),
    when_tracing(Plan, Store, (Insert, Traced), Plain, Start),
    append(Checks, [Start], Goals),
    conjunction(Goals, Goal).

traced(plan(_, program(Module, _, _, _, _), _, _), Port, Constraint, Suspension, Goal, Traced) :-
    Traced = chr_tracer:activation(Port, Constraint-Suspension, Module:Goal).

wake_clauses(Plan, Constraint) -->
    (   { plan_layout(Plan, Constraint, layout(_, _, watch(_, _, _), _)) }
    ->  { helper_goal(Constraint, wake, [[], _], Done),
          helper_goal(Constraint, wake, [[Suspension|Others], Store], Head),
          helper_goal(Constraint, wake, [Others, Store], Rest),
          suspension(Plan, Constraint, fields(State, _, _), _, Term),
          occurrence_goal(Constraint, 1, Store, Suspension, First),
          traced(Plan, wake, Constraint, Suspension, First, Traced),
          when_tracing(Plan, Store, Traced, First, Start),
          (   stops_when_woken(Plan)
          ->  Wake = ( Next is State + 1, setarg(1, Suspension, Next), Start )
          ;   Wake = Start
          )
        },
        [ Done,
          (Head :- Suspension = Term, ( integer(State) -> Wake ; true ), Rest)
        ]
    ;   []
    ).
