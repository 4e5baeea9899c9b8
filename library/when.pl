:- module(when, [when/2]).

/** <module> Delaying a goal until a condition holds

A suspension is waiting(Woken, Condition, Goal), listed newest first on just enough variables that
the condition cannot become true without binding one of them.
*/

:- meta_predicate when(+, 0).

%!  when(@Condition, :Goal) is nondet.
%
%   Runs Goal once Condition holds. It is built from nonvar(X), ground(X) and ?=(X, Y) with `,`
%   and `;`.
when(Condition, Goal) :-
    (   \+ acyclic_skeleton(Condition, [])
    ->  type_error(expression, Condition)
    ;   well_formed(Condition)
    ->  run_or_wait(Condition, Goal)
    ;   domain_error(when_condition, Condition)
    ).

acyclic_skeleton(Condition, Above) :-
    (   nonvar(Condition),
        (   Condition = (Left, Right)
        ;   Condition = (Left ; Right)
        )
    ->  \+ ( member(Outer, Above), same_term(Outer, Condition) ),
        acyclic_skeleton(Left, [Condition|Above]),
        acyclic_skeleton(Right, [Condition|Above])
    ;   true
    ).

well_formed(Condition), var(Condition) => instantiation_error(Condition).
well_formed(nonvar(_)) => true.
well_formed(ground(_)) => true.
well_formed(?=(_, _)) => true.
well_formed((Left, Right)) => well_formed(Left), well_formed(Right).
well_formed((Left ; Right)) => well_formed(Left), well_formed(Right).
well_formed(_) => fail.

run_or_wait(Condition, Goal) :-
    (   pending(Condition, Rest, Triggers, [])
    ->  watch_all(Triggers, waiting(_, Rest, Goal))
    ;   call(Goal)
    ).

% Fails if the condition holds. Otherwise gives what is left of it, and the variables to watch.
pending(nonvar(X), nonvar(X), [X|Tail], Tail) :-
    var(X).
pending(ground(Term), ground(Term), [X|Tail], Tail) :-
    term_variables(Term, [X|_]).
pending(?=(X, Y), ?=(X, Y), Triggers, Tail) :-
    unifiable(X, Y, Bindings),
    Bindings \== [],
    term_variables(Bindings, Triggers, Tail).
pending((Left, Right), Rest, Triggers, Tail) :-
    (   pending(Left, LeftRest, Triggers, Tail)
    ->  Rest = (LeftRest, Right)
    ;   pending(Right, Rest, Triggers, Tail)
    ).
pending((Left ; Right), (LeftRest ; RightRest), Triggers, Tail) :-
    pending(Left, LeftRest, Triggers, Middle),
    pending(Right, RightRest, Middle, Tail).

watch_all([], _).
watch_all([Variable|Variables], Suspension) :-
    (   get_attr(Variable, when, Earlier)
    ->  without_woken(Earlier, Live),
        put_attr(Variable, when, [Suspension|Live])
    ;   put_attr(Variable, when, [Suspension])
    ),
    watch_all(Variables, Suspension).

without_woken(Suspensions, Live) :-
    (   Suspensions = [waiting(Woken, _, _)|Rest],
        nonvar(Woken)
    ->  without_woken(Rest, Live)
    ;   Live = Suspensions
    ).

attr_unify_hook(Suspensions, _) :-
    wake(Suspensions).

wake([]).
wake([waiting(Woken, Condition, Goal)|Earlier]) :-
    wake(Earlier),
    (   nonvar(Woken)
    ->  true
    ;   Woken = true,
        run_or_wait(Condition, Goal)
    ).

attribute_goals(Variable) -->
    { get_attr(Variable, when, Suspensions) },
    residuals(Suspensions).

residuals([]) --> [].
residuals([waiting(Woken, Condition, Goal)|Earlier]) -->
    residuals(Earlier),
    (   { var(Woken) }
    ->  { Woken = true },
        [when(Condition, Goal)]
    ;   []
    ).
