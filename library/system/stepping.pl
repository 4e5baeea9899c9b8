:- module('$stepping',
          [ '$step_call'/1,
            '$step_query'/1,
            '$step_to_depth'/3,
            '$observer'/1,
            '$set_observer'/1,
            '$step_into'/1
          ]).

/** <module> The stepper: runs the user's clauses a goal at a time

It is the one interpreter behind the tracer, why/1 and call_with_depth_limit/3. It leaves control to
the machine: the clauses for a call are run as one disjunction, so that cuts keep their meaning, with
each goal wrapped in a call of step/2. That is given the goal's place, which is one of:

  - `query`, or `library` for a call that a library makes;
  - place(Clause, Path, Names), where Path leads from the goal back to the root of the clause;
  - depth(Depth, Limit, Deepest) under a depth limit, which no observer sees.

An observer is a module that defines observe(Node), which must call '$step_into'(Node) to run the goal.
While there is one, the machine sends every call of a user's predicate here. A Node is
node(Module:Goal, Place, Depth, Parent, Children). Children grows, latest first, and shrinks again on
backtracking.
*/

:- meta_predicate '$step_query'(:).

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
    wrap_called(Query, Module, query, Wrapped),
    call(Module:Wrapped).

% Calls Goal, failing each call that lies deeper than Limit. The deepest level that is tried is kept
% in the argument of Deepest.
'$step_to_depth'(Module:Goal, Limit, Deepest) :-
    wrap_called(Goal, Module, depth(1, Limit, Deepest), Wrapped),
    call(Module:Wrapped).

step(Goal, depth(Depth, Limit, Deepest)) :-
    !,
    (   ( Goal = _:(\+ _) ; Goal = _:call(_) )
    ->  Deeper = Depth
    ;   (   arg(1, Deepest, Reached),
            Depth > Reached
        ->  nb_setarg(1, Deepest, Depth)
        ;   true
        ),
        Depth =< Limit,
        Deeper is Depth + 1
    ),
    step_into(Goal, depth(Deeper, Limit, Deepest)).
step(Goal, Place) :-
    '$observer'(Observer),
    (   Observer == none
    ->  call(Goal)
    ;   current_node(Parent),
        arg(3, Parent, Above),
        Depth is Above + 1,
        Node = node(Goal, Place, Depth, Parent, []),
        arg(5, Parent, Siblings),
        setarg(5, Parent, [Node|Siblings]),
        b_setval('$step', Node),
        Observer:observe(Node),
        b_setval('$step', Parent)
    ).

current_node(Node) :-
    (   nb_current('$step', Current)
    ->  Node = Current
    ;   Node = node(top, query, 0, none, [])
    ).

'$step_into'(node(Goal, Place, _, _, _)) :-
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
        % why/1 leaves choice points of its own, to notice failures.
        (   Det == true,
            \+ '$observer'('$why')
        ->  '$call_det'(Call, Body)
        ;   call(Body)
        )
    ;   '$goal_arguments'(Module:Goal, Positions)
    ->  Goal =.. [Name|Arguments0],
        wrap_arguments(Arguments0, 0, Positions, Module, Place, Arguments),
        Stepped =.. [Name|Arguments],
        call(Module:Stepped)
    ;   call(Module:Goal)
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
    (   ( Outer = depth(_, _, _) ; '$observer'(none) )
    ->  '$runnable_clause'(Clause, false, Head, Module:Body, SingleSided, _),
        Place = Outer,
        Enter = Unify
    ;   '$runnable_clause'(Clause, true, Head, Module:Body, SingleSided, Names),
        Place = place(Clause, [1], Names),
        Enter = (Unify, '$stepping':chosen(Place))
    ),
    (   SingleSided == true
    ->  Unify = (subsumes_term(Head, Goal), Goal = Head)
    ;   Unify = (Goal = Head)
    ),
    wrap(Body, Module, Place, Wrapped).

% The oldest child of a node says which clause it is running.
chosen(Place) :-
    current_node(Node),
    setarg(5, Node, [Place]).

% A goal that call/1 is given. One that it would refuse is left for it to refuse.
wrap_called(Goal, Module, Place, Wrapped) :-
    (   var(Goal)
    ->  Wrapped = Goal
    ;   '$checked_goal'(Goal, Checked)
    ->  wrap(Checked, Module, Place, Wrapped)
    ;   Wrapped = Goal
    ).

% Goal has been checked, so it has no variable in the place of a goal.
wrap(Goal, _, _, Goal) :-
    ( Goal == ! ; Goal == true ; Goal = '$rebuild'(_, _) ),
    !.
wrap(Module:Goal, _, Place, Wrapped) :-
    atom(Module),
    !,
    inside(Place, 1, Inner),
    wrap(Goal, Module, Inner, Inside),
    Wrapped = Module:Inside.
wrap(Goal, Module, Place, Wrapped) :-
    Goal =.. [Name, Left0, Right0],
    memberchk(Name, [',', ;, ->, *->, '|']),
    !,
    inside(Place, 0, LeftPlace),
    inside(Place, 1, RightPlace),
    wrap(Left0, Module, LeftPlace, Left),
    wrap(Right0, Module, RightPlace, Right),
    Wrapped =.. [Name, Left, Right].
wrap(Goal, Module, Place, '$stepping':step(Module:Goal, Place)).

inside(place(Clause, Path, Names), Position, place(Clause, [Position|Path], Names)) :- !.
inside(Place, _, Place).
