:- module(freeze, [freeze/2]).

/** <module> Delaying a goal until a variable is bound

The attribute is a qualified goal, or '$and'(Earlier, Later) of two attributes.
*/

:- meta_predicate freeze(?, 0).

%!  freeze(@Variable, :Goal) is nondet.
%
%   Runs Goal as soon as Variable is bound, which may be now.
freeze(Variable, Goal) :-
    (   nonvar(Variable)
    ->  call(Goal)
    ;   suspend(Variable, Goal)
    ).

suspend(Variable, Goals) :-
    (   get_attr(Variable, freeze, Earlier)
    ->  put_attr(Variable, freeze, '$and'(Earlier, Goals))
    ;   put_attr(Variable, freeze, Goals)
    ).

attr_unify_hook(Goals, Other) :-
    (   nonvar(Other)
    ->  thaw(Goals)
    ;   suspend(Other, Goals)
    ).

thaw(Goals) :-
    (   Goals = '$and'(Earlier, Later)
    ->  thaw(Earlier),
        thaw(Later)
    ;   call(Goals)
    ).

attribute_goals(Variable) -->
    { get_attr(Variable, freeze, Goals) },
    residuals(Goals, Variable).

residuals(Goals, Variable) -->
    (   { Goals = '$and'(Earlier, Later) }
    ->  residuals(Earlier, Variable),
        residuals(Later, Variable)
    ;   [freeze(Variable, Goals)]
    ).
