:- module(dif, [dif/2]).

/** <module> The constraint that two terms differ

A constraint is apart(Retired, Left, Right), reduced to the bindings that would make the two terms
identical. Each variable of those bindings lists it in its attribute, newest first. When one is
bound, the constraint is retired and posted afresh, unless a glance settles it.
*/

%!  dif(@Left, @Right) is semidet.
%
%   Left and Right are different, and no later binding may make them identical.
dif(Left, Right) :-
    Left \== Right,
    (   var(Left)
    ->  watch_binding(Left, Right, apart(_, Left, Right))
    ;   var(Right)
    ->  watch(Right, apart(_, Right, Left))
    ;   unifiable(Left, Right, Bindings)
    ->  post(Bindings)
    ;   true
    ).

post([Variable = Value]) :-
    !,
    watch_binding(Variable, Value, apart(_, Variable, Value)).
post(Bindings) :-
    sides(Bindings, Constraint, [], Variables, [], Values),
    Left =.. [f|Variables],
    Right =.. [f|Values],
    Constraint = apart(_, Left, Right).

sides([], _, Variables, Variables, Values, Values).
sides([Variable = Value|Bindings], Constraint, Variables0, Variables, Values0, Values) :-
    watch_binding(Variable, Value, Constraint),
    sides(Bindings, Constraint, [Variable|Variables0], Variables, [Value|Values0], Values).

watch_binding(Variable, Value, Constraint) :-
    watch(Variable, Constraint),
    (   var(Value)
    ->  watch(Value, Constraint)
    ;   true
    ).

watch(Variable, Constraint) :-
    (   get_attr(Variable, dif, Constraints)
    ->  put_attr(Variable, dif, [Constraint|Constraints])
    ;   put_attr(Variable, dif, [Constraint])
    ).

attr_unify_hook(Constraints, Other) :-
    (   atomic(Other)
    ->  check_constant(Constraints)
    ;   reverse(Constraints, OldestFirst),
        repost_all(OldestFirst)
    ).

% With a constant on one side and a variable on the other, that variable is already watching.
check_constant([]).
check_constant([apart(Retired, Left, Right)|Constraints]) :-
    (   compound(Left)
    ->  ( stays_as_it_is(Retired, Left, Right) -> true ; repost(Retired, Left, Right) )
    ;   Left \== Right
    ),
    check_constant(Constraints).

% A constant brings no new variable to watch, so a long constraint that is still open need not be
% reduced. That would cost its whole length, many times over, at every binding.
stays_as_it_is(Retired, Left, Right) :-
    var(Retired),
    compound_name_arity(Left, _, Length),
    Length > 16,
    \+ ?=(Left, Right).

repost_all([]).
repost_all([apart(Retired, Left, Right)|Constraints]) :-
    repost(Retired, Left, Right),
    repost_all(Constraints).

repost(Retired, Left, Right) :-
    (   nonvar(Retired)
    ->  true
    ;   Retired = true,
        term_variables(Left-Right, Variables),
        drop_retired(Variables),
        dif(Left, Right)
    ).

% Only from the front of each list, which is cheap and stops repeated posting from piling up.
drop_retired([]).
drop_retired([Variable|Variables]) :-
    (   get_attr(Variable, dif, [apart(Retired, _, _)|Constraints]),
        nonvar(Retired)
    ->  (   Constraints == []
        ->  del_attr(Variable, dif)
        ;   put_attr(Variable, dif, Constraints)
        ),
        drop_retired([Variable|Variables])
    ;   drop_retired(Variables)
    ).

attribute_goals(Variable) -->
    { get_attr(Variable, dif, Constraints),
      reverse(Constraints, OldestFirst)
    },
    residuals(OldestFirst).

residuals([]) --> [].
residuals([apart(Retired, Left, Right)|Constraints]) -->
    (   { var(Retired), \+ ?=(Left, Right) }
    ->  { Retired = true },
        [dif(Left, Right)]
    ;   []
    ),
    residuals(Constraints).
