:- module(execution_pruning, [shadow/4, prunings/4]).

/** <module> Which of the user's constraints removed which values

The solver rewrites, splits and merges constraints, and keeps no reasons. So a step's propagation is
played again here, on the constraints as the user wrote them. To wake one is to post it alone, on new
variables with the present domains, and to read those back.

The solver has the last word: a value that it kept is never said to be removed, and what it removed
beyond the replay is put down to the constraints together.

The replay works on a *shadow*: a copy of the constraints made before the step. Its variables have the
attribute cell(Label, Domain, Variable), where Variable is the one that was copied.
*/

:- use_module(library(clpfd)).
:- use_module(library(execution/wording)).

%!  shadow(+Step, +Posted, +Labels, -Shadow) is det.
%
%   Step and each of Posted, which is latest first, is constraint(Goal, Text, Where).
shadow(Step, Posted, Labels, shadow(StepCopy, Copies, Shadows)) :-
    reverse(Posted, InOrder),
    term_variables(InOrder-Step, Variables),
    copy_term_nat(Variables-Step-InOrder, Shadows-StepCopy-Copies),
    maplist(attach(Labels), Variables, Shadows).

attach(Labels, Variable, Shadow) :-
    term_text(user:Variable, Labels, Label),
    fd_dom(Variable, Domain),
    put_attr(Shadow, execution_pruning, cell(Label, Domain, Variable)).

%!  prunings(+Shadow, +Cause, +Outcome, :Report) is det.
%
%   Calls Report with Cause, Text, Where, the labels of the variables and Effect for the step, and then for
%   each constraint that it woke and that removed something, until Report fails. Effect is `fails`, or a
%   list of narrowed(Label, OldDomain, NewDomain). Outcome, `true` or `false`, is the step's.
:- meta_predicate prunings(+, +, +, 5).
prunings(Shadow, Cause, Outcome, Report) :-
    ignore(\+ replay(Shadow, Cause, Outcome, Report)).

replay(shadow(Step, Posted, Shadows), Cause, Outcome, Report) :-
    Step = constraint(Goal, _, _),
    term_variables(Goal, Own),
    (   Cause == bound
    ->  include(is_settled, Own, Settled),
        maplist(final_domain, Settled, Domains),
        narrow(Settled, Domains, Effect, Changed),
        Effect \== [],
        All = Posted
    ;   revise(Goal, Outcome, Effect, Changed),
        append(Posted, [Step], All)
    ),
    report(Report, Cause, Step, Effect),
    Effect \== fails,
    include(mentions(Changed), Posted, Queue),
    wake(Queue, All, Outcome, Report),
    (   Outcome == false
    ->  Rest = fails
    ;   maplist(final_domain, Shadows, Finals),
        narrow(Shadows, Finals, Rest, _),
        Rest \== []
    ),
    call(Report, woken, "the constraints together", "", [], Rest).

report(Report, Cause, constraint(Goal, Text, Where), Effect) :-
    term_variables(Goal, Shadows),
    maplist(shadow_label, Shadows, Labels),
    call(Report, Cause, Text, Where, Labels, Effect).

shadow_label(Shadow, Label) :-
    get_attr(Shadow, execution_pruning, cell(Label, _, _)).

% Fails once a constraint has.
wake([], _, _, _).
wake([Constraint|Queue0], All, Outcome, Report) :-
    Constraint = constraint(Goal, _, _),
    revise(Goal, Outcome, Effect, Changed),
    (   Effect == []
    ->  Queue = Queue0
    ;   report(Report, woken, Constraint, Effect),
        Effect \== fails,
        include(mentions(Changed), All, Woken),
        exclude(is_among([Constraint|Queue0]), Woken, New),
        append(Queue0, New, Queue)
    ),
    wake(Queue, All, Outcome, Report).

mentions(Variables, Constraint) :-
    term_variables(Constraint, Own),
    member(Variable, Own),
    is_among(Variables, Variable),
    !.

revise(Goal, Outcome, Effect, Changed) :-
    term_variables(Goal, Shadows),
    maplist(present_domain, Shadows, Before),
    copy_term_nat(Shadows-Goal, Variables-Copy),
    (   findall(Left,
                once(( maplist(restrict, Variables, Before),
                       catch(Copy, error(_, _), true),
                       maplist(domain_or, Variables, Before, Left) )),
                [Alone])
    ->  (   Outcome == true
        ->  maplist(with_kept_values, Shadows, Alone, After)
        ;   After = Alone
        ),
        narrow(Shadows, After, Effect, Changed)
    ;   Changed = [],
        ( Outcome == true -> Effect = [] ; Effect = fails )
    ).

restrict(Variable, Domain) :-
    ( Domain == inf..sup -> true ; Variable in Domain ).

domain_or(Term, Default, Domain) :-
    ( ( var(Term) ; integer(Term) ) -> fd_dom(Term, Domain) ; Domain = Default ).

present_domain(Shadow, Domain) :-
    get_attr(Shadow, execution_pruning, cell(_, Domain, _)).

final_domain(Shadow, Domain) :-
    get_attr(Shadow, execution_pruning, cell(_, Present, Variable)),
    domain_or(Variable, Present, Domain).

% A constrained variable to which a goal that is no constraint has given a value.
is_settled(Shadow) :-
    get_attr(Shadow, execution_pruning, cell(_, Domain, Variable)),
    Domain \== inf..sup,
    integer(Variable).

with_kept_values(Shadow, Left, Domain) :-
    final_domain(Shadow, Kept),
    range_to_fdset(Left \/ Kept, fdset(Domain)).

narrow([], [], [], []).
narrow([Shadow|Shadows], [New|Domains], Effect0, Changed0) :-
    get_attr(Shadow, execution_pruning, cell(Label, Old, Variable)),
    (   fdset_subset(fdset(Old), fdset(New))
    ->  Effect0 = Effect, Changed0 = Changed
    ;   put_attr(Shadow, execution_pruning, cell(Label, New, Variable)),
        Effect0 = [narrowed(Label, Old, New)|Effect],
        Changed0 = [Shadow|Changed]
    ),
    narrow(Shadows, Domains, Effect, Changed).
