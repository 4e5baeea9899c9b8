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
    (   well_formed(Condition, Condition, 0, _)
    ->  run_or_wait(Condition, Goal)
    ;   domain_error(when_condition, Condition)
    ).

well_formed(Part, _, _, _), var(Part) => instantiation_error(Part).
well_formed(nonvar(_), _, _, _) => true.
well_formed(ground(_), _, _, _) => true.
well_formed(?=(_, _), _, _, _) => true.
well_formed(Part, Whole, Depth, Mark), ( Part = (_, _) ; Part = (_ ; _) ) =>
    % A path into a cycle comes back to the part marked at the last power of two (Brent).
    ( same_term(Part, Mark) -> type_error(expression, Whole) ; true ),
    Deeper is Depth + 1,
    ( Deeper /\ Depth =:= 0 -> Marked = Part ; Marked = Mark ),
    arg(1, Part, Left),
    arg(2, Part, Right),
    well_formed(Left, Whole, Deeper, Marked),
    well_formed(Right, Whole, Deeper, Marked).
well_formed(_, _, _, _) => fail.

run_or_wait(Condition, Goal) :-
    (   pending(Condition, Rest, Triggers, [])
    ->  watch_all(Triggers, waiting(_, Rest, Goal))
    ;   call(Goal)
    ).

% Fails if the condition holds. Otherwise gives what is left of it, and the variables to watch.
% What is left of ground(Term) also lists the parts of Term that are not yet known to be ground.
pending(nonvar(X), nonvar(X), [X|Tail], Tail) :-
    var(X).
pending(ground(Term), Rest, Triggers, Tail) :-
    pending(ground(Term, [Term]), Rest, Triggers, Tail).
pending(ground(Term, [Part|Parts]), Rest, Triggers, Tail) :-
    (   var(Part)
    ->  Rest = ground(Term, [Part|Parts]),
        Triggers = [Part|Tail]
    ;   term_variables(Part, Unseen, Parts),
        pending(ground(Term, Unseen), Rest, Triggers, Tail)
    ).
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
        nested_rightwards(Condition, Rotated),
        run_or_wait(Rotated, Goal)
    ).

% Brings the first part of a conjunction to the top, so that the next wake-up need not dig for it.
nested_rightwards(((First, Second), Rest), Rotated) =>
    nested_rightwards((First, Second, Rest), Rotated).
nested_rightwards(Condition, Rotated) =>
    Rotated = Condition.

attribute_goals(Variable) -->
    { get_attr(Variable, when, Suspensions) },
    residuals(Suspensions).

residuals([]) --> [].
residuals([waiting(Woken, Condition, Goal)|Earlier]) -->
    residuals(Earlier),
    (   { var(Woken) }
    ->  { Woken = true, as_written(Condition, Written) },
        [when(Written, Goal)]
    ;   []
    ).

as_written(ground(Term, _), Written) => Written = ground(Term).
as_written((A, B), Written) => Written = (Left, Right), as_written(A, Left), as_written(B, Right).
as_written((A ; B), Written) => Written = (Left ; Right), as_written(A, Left), as_written(B, Right).
as_written(Condition, Written) => Written = Condition.
