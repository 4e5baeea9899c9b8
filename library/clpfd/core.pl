:- module(clpfd_core, [smallest_core/3]).

/** <module> Why there is no solution: a few of the posted goals that have none by themselves

The goals are refuted by posting them and labeling their variables, so whatever the solver can
refute has a core, with numbers of any size. The set is then halved recursively, as in Junker's
QuickXplain, which takes a number of trials that grows with the logarithm of its size.

Invariant: a goal is dropped only once the rest have been refuted. So running out of time gives a core
that is right, if larger than it need be.
*/

:- use_module(library(clpfd)).

%!  smallest_core(+Pairs, +Milliseconds, -Verdict) is det.
%
%   Pairs are Key-Goal, where each Goal has its module and has not been called. Verdict is
%   `satisfiable`, `unknown`, raised(Error), or core(Few, Extent). Few are some of Pairs, in order, and
%   Extent is `minimal` unless a trial ran out of time. No variable is bound or constrained.
smallest_core(Pairs, Milliseconds, Verdict) :-
    foldl(numbered, Pairs, Items, 1, _),
    get_time(Start),
    Seconds is Milliseconds / 1000,
    trial(Items, Seconds, Outcome),
    (   Outcome == refuted
    ->  get_time(Now),
        % One hard trial must not take the time of all the others.
        Allowance is max(Seconds / 20, 2 * (Now - Start)),
        Deadline is Start + Seconds,
        Budget = budget(Deadline, Allowance, minimal),
        needed(Items, [], Budget, Needed),
        pairs_values(Needed, Few),
        arg(3, Budget, Extent),
        Verdict = core(Few, Extent)
    ;   Verdict = Outcome
    ).

numbered(Pair, Number-Pair, Number, Next) :- Next is Number + 1.

% Kept and Items have no solution together. Nor have Kept and Needed, which are some of Items.
needed(Items, Kept, Budget, Needed) :-
    length(Items, Count),
    (   Count =< 1
    ->  Needed = Items
    ;   Half is Count // 2,
        length(Early, Half),
        append(Early, Late, Items),
        needed_beside(Early, Late, Kept, Budget, NeededLate),
        (   NeededLate == []
        ->  needed(Early, Kept, Budget, Needed)
        ;   needed_beside(NeededLate, Early, Kept, Budget, NeededEarly),
            append(NeededEarly, NeededLate, Needed)
        )
    ).

needed_beside(Added, Items, Kept0, Budget, Needed) :-
    Budget = budget(Deadline, Allowance, _),
    get_time(Now),
    (   Now >= Deadline
    ->  nb_setarg(3, Budget, partial),
        Needed = Items
    ;   append(Added, Kept0, Unordered),
        keysort(Unordered, Kept),
        Seconds is min(Allowance, Deadline - Now),
        trial(Kept, Seconds, Outcome),
        ( memberchk(Outcome, [refuted, satisfiable]) -> true ; nb_setarg(3, Budget, partial) ),
        ( Outcome == refuted -> Needed = [] ; needed(Items, Kept, Budget, Needed) )
    ).

% Outcome is refuted, satisfiable, unknown or raised(Error). A goal may raise an error for want of one
% that was left out, which proves nothing.
trial(Items, Seconds, Outcome) :-
    get_time(Start),
    Limit is max(Seconds, 0.001),
    catch(call_with_time_limit(Limit, outcome(Items, Outcome)), Ball, true),
    (   var(Ball) -> true
    ;   Ball = error(_, _) -> Outcome = raised(Ball)
    ;   Ball == time_limit_exceeded, get_time(Now), Now - Start > Limit - 0.001 -> Outcome = unknown
    ;   throw(Ball)
    ).

outcome(Items, Outcome) :-
    pairs_values(Items, Pairs),
    pairs_values(Pairs, Goals),
    ( \+ ( maplist(call, Goals), label_finite(Goals) ) -> Outcome = refuted ; Outcome = satisfiable ).

% A variable with no bounds may get them once the others have values.
label_finite(Term) :-
    term_variables(Term, Vars),
    partition(is_finite, Vars, Finite, Infinite),
    ( Finite == [] -> true ; labeling([free], Finite), label_finite(Infinite) ).

is_finite(Var) :- fd_var(Var), \+ fd_size(Var, sup).
