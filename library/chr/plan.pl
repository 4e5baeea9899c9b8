:- module(chr_plan,
          [ plan_program/2, plan_key/2, plan_option/3, plan_layout/3, stores_before_guard/3,
            stores_before_body/2
          ]).

/** <module> What the CHR compiler works out before it writes clauses

A plan is plan(Key, Program, Layouts, Trees). Key names the store and the attribute. Trees pairs
each constraint's Name/Arity with its tries: see chr/search.

A layout says where a constraint is kept: layout(Name/Arity, Slot, Watch, Indexes).

  - Slot is the argument of the store that has its list.
  - Watch is watch(Number, Count, Positions) if binding a variable at those positions wakes it. It
    is then in list Number of Count on the variable. Otherwise Watch is `none`.
  - Indexes has an index(Positions, TableSlot, HashField) for each way in which it is looked up.
*/

:- use_module(library(chr/program)).
:- use_module(library(chr/purity)).
:- use_module(library(chr/search)).

%!  plan_program(+Program, -Plan) is det.
%
%   Plan is as the module's header describes.
plan_program(Program, plan(Key, Program, Layouts, Trees)) :-
    Program = program(Module, Options, _, Constraints, Rules),
    flag('$chr_programs', Serial, Serial + 1),
    format(atom(Key), '$chr ~w ~d', [Module, Serial]),
    maplist(arg(1), Constraints, Indicators),
    include(is_never_stored(Program), Indicators, Fleeting),
    maplist(tree(Program, Fleeting), Indicators, Trees),
    maplist(watched_positions(Rules), Constraints, Watched),
    exclude(==([]), Watched, Wakeable),
    length(Wakeable, Count),
    foldl(watch(Count), Watched, Watches, 1, _),
    foldl(layout(Options, Trees), Indicators, Watches, Layouts, 3, _).

tree(Program, Fleeting, Indicator, Indicator-Tries) :-
    search_tree(Program, Indicator, Fleeting, Tries).

%!  plan_key(+Plan, -Key) is det.
%!  plan_option(+Plan, +Name, ?Value) is semidet.
%!  plan_layout(+Plan, +Constraint, -Layout) is semidet.
%
%   The parts of a plan. Constraint is a goal.
plan_key(plan(Key, _, _, _), Key).

plan_option(plan(_, program(_, Options, _, _, _), _, _), Name, Value) :-
    program_option(Options, Name, Value).

plan_layout(plan(_, _, Layouts, _), Constraint, Layout) :-
    functor(Constraint, Name, Arity),
    Layout = layout(Name/Arity, _, _, _),
    memberchk(Layout, Layouts).

%   Storing late

% The active constraint goes into the store only when something could notice that it is missing.
% Many are removed before that, and cost no more than a call.

%!  stores_before_guard(+Options, +Rule, +GuardKind) is semidet.
%
%   The guard may look at the store, or must not be run again for a firing in the history.
stores_before_guard(Options, rule(_, _, _, _, _, History), Kind) :-
    (   History \== none
    ->  Kind \== test
    ;   Kind == open,
        program_option(Options, debug, on)
    ).

%!  stores_before_body(+Rule, +Head) is semidet.
%
%   The constraint that is active as Head must be in the store when the body runs.
stores_before_body(rule(_, _, Heads, Guard, Body, History), head(_, _, kept, _)) :-
    (   History \== none
    ->  true
    ;   \+ is_quiet(Body, Heads-Guard)
    ).

% A constraint that some rule always removes before it is stored can never be a partner.
is_never_stored(Program, Indicator) :-
    Program = program(_, Options, _, _, _),
    program_option(Options, late_allocation, on),
    program_option(Options, storage_analysis, on),
    search_tree(Program, Indicator, [], Tries),
    member(Try, Tries),
    (   may_store(Options, Try)
    ->  !,
        fail
    ;   Try = try(head(_, Constraint, removed, _), fire(rule(_, _, _, Guard, _, _), _, _)),
        Guard == true,
        is_most_general_term(Constraint)
    ),
    !.

may_store(Options, Try) :-
    fired_in([Try], fire(Rule, [Head|_], Kind)),
    (   stores_before_guard(Options, Rule, Kind)
    ;   stores_before_body(Rule, Head)
    ).

%   Layouts

% A binding matters only in an argument that some head or guard looks at.
watched_positions(Rules, constraint(Name/Arity, Modes, _), Positions) :-
    findall(Position,
            ( nth1(Position, Modes, Mode),
              Mode \== (+),
              once(is_examined(Rules, Name/Arity, Position))
            ),
            Positions).

is_examined(Rules, Name/Arity, Position) :-
    member(rule(_, _, Heads, Guard, _, _), Rules),
    member(head(_, Constraint, _, _), Heads),
    functor(Constraint, Name, Arity),
    arg(Position, Constraint, Argument),
    \+ ( var(Argument), occurrences_of_var(Argument, Heads-Guard, 1) ).

watch(Count, Positions, Watch, Number, Next) :-
    (   Positions == []
    ->  Watch = none,
        Next = Number
    ;   Watch = watch(Number, Count, Positions),
        Next is Number + 1
    ).

layout(Options, Trees, Name/Arity, Watch, Layout, Slot, Next) :-
    Layout = layout(Name/Arity, Slot, Watch, Indexes),
    (   memberchk(store-(Name/Arity-default), Options)
    ->  Keys = []
    ;   findall(Positions, looked_up_by(Trees, Name/Arity, Positions), Found),
        sort(Found, Keys)
    ),
    FirstTable is Slot + 3,
    FirstHash is Arity + 4,
    foldl(index, Keys, Indexes, FirstTable-FirstHash, Next-_).

looked_up_by(Trees, Indicator, Positions) :-
    member(_-Tries, Trees),
    search_in(Tries, search(Indicator, _, Keys, _)),
    pairs_keys(Keys, Positions),
    Positions \== [].

index(Positions, index(Positions, Slot, Field), Slot-Field, NextSlot-NextField) :-
    NextSlot is Slot + 1,
    NextField is Field + 1.
