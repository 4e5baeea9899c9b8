:- module('$stepping',
          [ '$step_call'/1,
            '$step_query'/1,
            '$step_into'/2,
            '$observe'/4,
            '$observer'/1,
            '$set_observer'/1,
            '$step_into'/1,
            '$current_step'/1,
            '$constraint'/2
          ]).

/** <module> The stepper: runs the user's clauses a goal at a time

It is the one interpreter behind the tracer, why/1, library(execution) and call_with_depth_limit/3. It
leaves control to the machine: the clauses for a call are run as one disjunction, so that cuts keep
their meaning, with each goal wrapped in a call of step/2. That is given the goal's place, which is
one of:

  - place(Clause, Path, Names, Body), where Path leads from the goal back to the root of the clause.
    Clause is `query` for a query. In a Path, `closure` stands for being called by the goal there;
  - `library` for a call that a library makes;
  - depth(Depth, Limit, Deepest) under a depth limit, which no observer sees. '$step_at_depth'/2 runs
    the usual goals there by itself.

While there is an observer, the machine sends every call of a user's predicate here. An observer is a
module with two predicates.

observe(Node) must call '$step_into'(Node) to run a goal. A Node is node(Module:Goal, Place, Depth,
Parent, Children, Note). Children grows, latest first, and shrinks again on backtracking. Note is
the observer's own.

notice(What) hears of control: clause(Place) once a head has matched, cut(Place) before a cut,
fork(Goal, Place) before a disjunction or if-then-else, and way(Name, Others) as each part of that is
entered. If it fails for a cut, the cut is not made.
*/

:- meta_predicate '$step_query'(:), '$observe'(+, :, +, -).

'$observer'(Observer) :-
    (   nb_current('$observer', Current)
    ->  Observer = Current
    ;   Observer = none
    ).

'$set_observer'(Observer) :-
    nb_setval('$observer', Observer),
    (   Observer == none
    ->  '$set_observed'(false)
    ;   '$set_observed'(true)
    ).

'$step_call'(Goal) :-
    (   '$observer'(none)
    ->  step_into(Goal, library)
    ;   step(Goal, library)
    ).

'$step_query'(Module:Query) :-
    wrap_called(Query, Module, place(query, [1], [], Query), Wrapped),
    call(Module:Wrapped).

% Calls Goal, whose variables have these Names, under Observer. Top is the parent of its goals. What
% follows each answer runs as it would have before.
'$observe'(Observer, Goal, Names, Top) :-
    '$observer'(Old),
    '$current_step'(Outer),
    (   nb_current('$step_names', OuterNames)
    ->  true
    ;   OuterNames = none
    ),
    Top = node(top, library, 0, none, [], _),
    b_setval('$step', Top),
    b_setval('$step_names', names(Names)),
    setup_call_cleanup('$set_observer'(Observer), '$step_query'(Goal),
                       ( hand_back(Observer, Old), HasEnded = true )),
    b_setval('$step', Outer),
    b_setval('$step_names', OuterNames),
    (   HasEnded == true
    ->  true
    ;   hand_back(Observer, Old)
    ;   '$set_observer'(Observer),
        fail
    ).

hand_back(Observer, Old) :-
    (   ( '$observer'(Observer) ; '$observer'(none) )
    ->  '$set_observer'(Old)
    ;   true
    ).

step(Goal, Place) :-
    Place = depth(_, _, _),
    !,
    '$step_at_depth'(Goal, Place).
step(Goal, Place) :-
    '$observer'(Observer),
    (   Observer == none
    ->  call(Goal)
    ;   '$current_step'(Parent),
        arg(3, Parent, Above),
        Depth is Above + 1,
        Node = node(Goal, Place, Depth, Parent, [], _),
        arg(5, Parent, Siblings),
        setarg(5, Parent, [Node|Siblings]),
        b_setval('$step', Node),
        Observer:observe(Node),
        b_setval('$step', Parent)
    ).

'$current_step'(Node) :-
    (   nb_current('$step', Current)
    ->  Node = Current
    ;   Node = node(top, library, 0, none, [], _)
    ).

'$step_into'(node(Goal, Place, _, _, _, _)) :-
    step_into(Goal, Place).

'$step_into'(Goal, Place) :-
    step_into(Goal, Place).

step_into(Qualified, Place) :-
    strip_module(Qualified, Module, Goal),
    (   ( \+ callable(Goal) ; Goal = _:_ )
    ->  call(Module:Goal)
    ;   '$qualified_goal'(Module:Goal, Call)
    ->  '$steppable_clauses'(Call, Clauses),
        '$stepped_predicate'(Call, SingleSided, Det),
        (   SingleSided == true
        ->  Last = '$no_clause_left'(Call)
        ;   Last = fail
        ),
        alternatives(Clauses, Call, Place, Last, Body),
        % Other observers leave choice points of their own.
        (   Det == true,
            ( '$observer'(none) ; '$observer'('$tracer') )
        ->  '$call_det'(Call, Body)
        ;   call(Body)
        )
    ;   '$goal_arguments'(Module:Goal, Positions)
    ->  Goal =.. [Name|Arguments0],
        wrap_arguments(Arguments0, 0, Positions, Module, Place, Arguments),
        Stepped =.. [Name|Arguments],
        call(Module:Stepped)
    ;   is_observed(Place),
        with_stepped_closure(Module:Goal, Stepped)
    ->  call(Module:Stepped)
    ;   call(Module:Goal)
    ).

is_observed(Place) :-
    Place \= depth(_, _, _),
    \+ '$observer'(none).

% A lambda or a constraint that is passed to maplist/3 and the like is the user's own text, so its
% calls are steps, though no predicate of the user's is called.
with_stepped_closure(Module:Goal, Stepped) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [Closure|Arguments]),
    memberchk(Name, [call, maplist, foldl, include, exclude]),
    predicate_property(Module:Goal, implementation_module(Home)),
    memberchk(Home, [system, apply]),
    callable(Closure),
    length(Arguments, Count),
    Count =< 6,
    (   Closure = (Parameters>>Body)
    ->  Wrapped = (Parameters>>('$stepping':closure(Module:Body)))
    ;   extended(Closure, Arguments, Called),
        ( '$constraint'(Module:Called, _) ; with_stepped_closure(Module:Called, _) )
    ->  Wrapped = '$stepping':closure(Module:Closure)
    ),
    compound_name_arguments(Stepped, Name, [Wrapped|Arguments]).

closure(Closure) :- step_closure(Closure, []).
closure(Closure, A) :- step_closure(Closure, [A]).
closure(Closure, A, B) :- step_closure(Closure, [A, B]).
closure(Closure, A, B, C) :- step_closure(Closure, [A, B, C]).
closure(Closure, A, B, C, D) :- step_closure(Closure, [A, B, C, D]).
closure(Closure, A, B, C, D, E) :- step_closure(Closure, [A, B, C, D, E]).
closure(Closure, A, B, C, D, E, F) :- step_closure(Closure, [A, B, C, D, E, F]).

step_closure(Qualified, Arguments) :-
    strip_module(Qualified, Module, Closure),
    (   callable(Closure)
    ->  extended(Closure, Arguments, Goal)
    ;   Goal =.. [call, Closure|Arguments]
    ),
    '$current_step'(node(_, Outer, _, _, _, _)),
    inside(Outer, closure, Place),
    wrap_called(Goal, Module, Place, Wrapped),
    call(Module:Wrapped).

extended(Closure, [], Closure) :- !.
extended(Closure, Arguments, Goal) :-
    (   compound(Closure)
    ->  compound_name_arguments(Closure, Name, Given)
    ;   Name = Closure, Given = []
    ),
    lists:append(Given, Arguments, All),
    compound_name_arguments(Goal, Name, All).

% Goal posts a constraint or labels variables: Kind is `post` or `search`.
'$constraint'(Module:Goal, Kind) :-
    compound(Goal),
    Goal \= _:_,
    predicate_property(Module:Goal, implementation_module(Library)),
    memberchk(Library, [clpfd, clpfd_modelling, dif]),
    compound_name_arity(Goal, Name, _),
    (   memberchk(Name, [label, labeling, indomain])
    ->  Kind = search
    ;   \+ sub_atom(Name, _, _, _, fd),
        \+ memberchk(Name, [transpose, empty_interval, unsatisfiable_core]),
        Kind = post
    ).

wrap_arguments([], _, _, _, _, []).
wrap_arguments([Argument0|Arguments0], Position, Positions, Module, Place, [Argument|Arguments]) :-
    (   memberchk(Position, Positions)
    ->  inside(Place, Position, Inner),
        wrap_called(Argument0, Module, Inner, Argument)
    ;   Argument = Argument0
    ),
    Next is Position + 1,
    wrap_arguments(Arguments0, Next, Positions, Module, Place, Arguments).

alternatives([], _, _, Last, Last).
alternatives([Clause|Clauses], Call, Outer, Last, Alternatives) :-
    alternative(Clause, Call, Outer, First),
    (   Clauses == [],
        Last == fail
    ->  Alternatives = First
    ;   Alternatives = (First ; Rest),
        alternatives(Clauses, Call, Outer, Last, Rest)
    ).

alternative(Clause, _:Goal, Outer, (Enter, Wrapped)) :-
    (   \+ is_observed(Outer)
    ->  '$runnable_clause'(Clause, false, Head, Module:Body, SingleSided, _),
        Place = Outer,
        Enter = Unify
    ;   '$runnable_clause'(Clause, true, Head, Module:Body, SingleSided, Names),
        as_written(Body, Written),
        Place = place(Clause, [1], Names, Written),
        Enter = (Unify, '$stepping':chosen(Place))
    ),
    (   SingleSided == true
    ->  Unify = (subsumes_term(Head, Goal), Goal = Head)
    ;   Unify = (Goal = Head)
    ),
    wrap(Body, Module, Place, Wrapped).

% The oldest child of a node says which clause it is running.
chosen(Place) :-
    '$current_step'(Node),
    setarg(5, Node, [Place]),
    notify(clause(Place)).

notify(What) :-
    '$observer'(Observer),
    (   Observer == none
    ->  true
    ;   Observer:notice(What)
    ).

% A goal that call/1 is given. One that it would refuse is left for it to refuse.
wrap_called(Goal, Module, Place, Wrapped) :-
    (   var(Goal)
    ->  Wrapped = Goal
    ;   '$checked_goal'(Goal, Checked)
    ->  wrap(Checked, Module, Place, Wrapped)
    ;   Wrapped = Goal
    ).

% Goal has been checked, so it has no variable in the place of a goal.
wrap(!, _, Place, ( '$stepping':notify(cut(Place)) -> ! ; true )) :-
    Place = place(_, _, _, _),
    !.
wrap(Goal, _, _, Goal) :-
    ( Goal == ! ; Goal == true ),
    !.
wrap((Rebuild, Goal), Module, Place, (Rebuild, Wrapped)) :-
    Rebuild = '$rebuild'(_, _),
    !,
    wrap(Goal, Module, Place, Wrapped).
wrap(\+ Goal, Module, Place, '$stepping':step(Module:(\+ Written), Place)) :-
    Place = place(_, _, _, _),
    !,
    as_written(Goal, Written).
wrap(Module:Goal, _, Place, Wrapped) :-
    atom(Module),
    !,
    inside(Place, 1, Inner),
    wrap(Goal, Module, Inner, Inside),
    Wrapped = Module:Inside.
wrap(Goal, Module, Place, Wrapped) :-
    wrap_parts(Goal, Module, Place, Plain),
    !,
    (   Place = place(_, _, _, _),
        with_ways(Plain, Ways)
    ->  as_written(Goal, Written),
        Wrapped = ('$stepping':notify(fork(Module:Written, Place)), Ways)
    ;   Wrapped = Plain
    ).
wrap(Goal, Module, Place, '$stepping':step(Module:Goal, Place)).

wrap_parts(Goal, Module, Place, Wrapped) :-
    Goal =.. [Name, Left0, Right0],
    memberchk(Name, [',', ;, ->, *->, '|']),
    inside(Place, 0, LeftPlace),
    inside(Place, 1, RightPlace),
    (   ( Name == (;) ; Name == '|' ),
        ( Left0 = (_ -> _) ; Left0 = (_ *-> _) )
    ->  wrap_parts(Left0, Module, LeftPlace, Left)
    ;   wrap(Left0, Module, LeftPlace, Left)
    ),
    wrap(Right0, Module, RightPlace, Right),
    Wrapped =.. [Name, Left, Right].

with_ways('|'(Left, Right), Ways) :-
    !,
    with_ways((Left ; Right), Ways).
with_ways((Left0 ; Right0), (Left ; Right)) :-
    !,
    (   with_condition(Left0, [else], Left)
    ->  way(else, [], Right0, Right)
    ;   way(either, [or], Left0, Left),
        way(or, [], Right0, Right)
    ).
with_ways(Goal, Ways) :-
    with_condition(Goal, [], Ways).

with_condition(Goal, Others, Ways) :-
    Goal =.. [Arrow, If0, Then],
    memberchk(Arrow, [->, *->]),
    way(if, Others, If0, If),
    Ways =.. [Arrow, If, Then].

way(Name, Others, Goal, ('$stepping':notify(way(Name, Others)), Goal)).

% In a program that uses nb_setarg/3, each goal of a body follows a '$rebuild'/2 that makes its
% arguments. Written is the body without those, to be shown.
as_written(Body, Written) :-
    (   var(Body)
    ->  Written = Body
    ;   subsumes_term(('$rebuild'(_, _), _), Body)
    ->  Body = ('$rebuild'(Template, [Values|_]), Rebuilt),
        copy_term(Template, [Values|Goal]),
        ( Rebuilt = Module:_ -> Written = Module:Goal ; Written = Goal )
    ;   compound(Body),
        compound_name_arguments(Body, Name, Parts),
        memberchk(Name, [',', ;, ->, *->, '|', \+])
    ->  all_as_written(Parts, WrittenParts),
        compound_name_arguments(Written, Name, WrittenParts)
    ;   Written = Body
    ).

all_as_written([], []).
all_as_written([Part|Parts], [Written|Rest]) :-
    as_written(Part, Written),
    all_as_written(Parts, Rest).

inside(place(Clause, Path, Names, Body), Position, place(Clause, [Position|Path], Names, Body)) :- !.
inside(Place, _, Place).
