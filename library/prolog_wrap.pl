:- module(prolog_wrap, [current_predicate_wrapper/4, unwrap_predicate/2, wrap_predicate/4]).

/** <module> Running a goal of one's own around each call of a predicate

The machine hands each call of a wrapped predicate to enter/2, with a key for the predicate.
*/

:- meta_predicate
    wrap_predicate(:, +, -, 0), unwrap_predicate(:, ?), current_predicate_wrapper(:, -, -, -).

:- dynamic
    layer/3,        % layer(Key, Number, Name), from the outside in. Numbers fall.
    run/2,          % run(Number, Head) :- Body
    written/4.      % written(Number, Head, Wrapped, Body)

%!  wrap_predicate(:Head, +Name, -Wrapped, :Body) is det.
%
%   Has each call of Head run Body instead, in which Wrapped calls what was there before. The latest
%   wrapper is the outermost, but one that has the Name of an earlier one takes its place. The
%   arguments of Head must be different variables. Its predicate need not be defined yet.
wrap_predicate(Qualified, Name, Wrapped, Goal) :-
    strip_module(Qualified, Module, Head),
    strip_module(Goal, BodyModule, Body),
    must_be(atom, Name),
    must_be(callable, Head),
    ( is_most_general_term(Head) -> true ; domain_error(most_general_term, Head) ),
    ( var(Body) -> true ; must_be(callable, Body) ),
    ignore(forget_if_abolished(Module:Head)),
    '$wrap_key'(Module:Head, true, Key),
    ( layer(Key, Number, Name) -> true ; flag('$wrapper', Number, Number + 1) ),
    ( BodyModule == Module -> Shown = Body ; Shown = Goal ),
    copy_term_nat(written(Number, Head, Wrapped, Shown), Written),
    Wrapped = call(prolog_wrap:inside(Key, Number, Head)),
    forget_body(Number),
    assertz(BodyModule:(prolog_wrap:run(Number, Head) :- Body)),
    assertz(Written),
    ( layer(Key, Number, _) -> true ; asserta(layer(Key, Number, Name)) ),
    '$set_wrapped'(Key, Head, true).

forget_if_abolished(Head) :-
    \+ '$wrap_key'(Head, false, _),
    '$wrap_key'(Head, true, Key),
    forall(retract(layer(Key, Number, _)), forget_body(Number)).

forget_body(Number) :-
    retractall(run(Number, _)),
    retractall(written(Number, _, _, _)).

%!  unwrap_predicate(:Predicate, ?Name) is semidet.
%
%   Removes the outermost wrapper whose name unifies with Name. Predicate is an indicator or a head.
unwrap_predicate(Qualified, Name) :-
    strip_module(Qualified, Module, Predicate),
    (   nonvar(Predicate), ( Predicate = _/_ ; Predicate = _//_ )
    ->  pi_head(Module:Predicate, Goal)
    ;   Goal = Module:Predicate
    ),
    '$wrap_key'(Goal, false, Key),
    once(retract(layer(Key, Number, Name))),
    forget_body(Number),
    strip_module(Goal, _, Head),
    ( layer(Key, _, _) -> true ; '$set_wrapped'(Key, Head, false) ).

%!  current_predicate_wrapper(:Head, ?Name, -Wrapped, -Body) is nondet.
%
%   Head has this wrapper, as it was given to wrap_predicate/4. The outermost comes first.
current_predicate_wrapper(Qualified, Name, Wrapped, Body) :-
    '$wrap_key'(Qualified, false, Key),
    strip_module(Qualified, _, Head),
    layer(Key, Number, Name),
    written(Number, Head, Wrapped, Body).

enter(Key, Goal) :-
    (   layer(Key, Number, _)
    ->  run(Number, Goal)
    ).

inside(Key, Outer, Goal) :-
    (   layer(Key, Number, _),
        Number < Outer
    ->  run(Number, Goal)
    ;   '$call_unwrapped'(Key, Goal)
    ).
