:- module('$coroutines',
          [copy_term/3, frozen/2, call_residue_vars/2, residual_goals/1, '$copy_answer'/3]).

/** <module> Turning attributes back into goals

A module describes its attribute through attribute_goals//1. That may bind variables and change
attributes, for instance to show a shared constraint once, so it always runs inside findall/3.
*/

:- meta_predicate call_residue_vars(0, -), residual_goals(2).

:- multifile '$goal_collector'/1.
:- dynamic '$goal_collector'/1.

%!  copy_term(+Term, -Copy, -Goals) is det.
%
%   Copy is a copy of Term without attributes, and calling Goals would put them back.
copy_term(Term, Copy, Goals) :-
    term_attvars(Term, Variables),
    (   Variables == []
    ->  Goals = [],
        copy_term(Term, Copy)
    ;   findall(Plain, plain_copy(Variables, Term, Plain), [Copy-Goals])
    ).

% As copy_term/3, for the values of a query's variables. First each module that has an attribute
% among them may simplify its constraints, through project_attributes(QueryVariables, Constrained).
% The goals of residual_goals/1 come in front.
'$copy_answer'(Values, Copy, Goals) :-
    findall(Collector, '$goal_collector'(Collector), Collectors),
    findall(Plain,
            ( project(Values),
              collected(Collectors, Global, []),
              term_attvars(Values-Global, Variables),
              plain_copy(Variables, Values-Global, Plain)
            ),
            [Copy-GlobalCopy-Attached]),
    append(GlobalCopy, Attached, Goals).

project(Values) :-
    term_variables(Values, Asked),
    term_attvars(Asked, Constrained),
    findall(Module,
            ( member(Variable, Constrained),
              get_attrs(Variable, Attributes),
              attribute_values(Attributes, Pairs),
              member(Module-_, Pairs)
            ),
            Found),
    sort(Found, Modules),
    project_modules(Modules, Asked, Constrained).

project_modules([], _, _).
project_modules([Module|Modules], Asked, Constrained) :-
    (   current_predicate(Module:project_attributes/2),
        Module:project_attributes(Asked, Constrained)
    ->  true
    ;   true
    ),
    project_modules(Modules, Asked, Constrained).

plain_copy(Variables, Term, Plain) :-
    residuals(Variables, Goals, []),
    copy_term_nat(Term-Goals, Plain).

residuals([]) --> [].
residuals([Variable|Variables]) -->
    (   { get_attrs(Variable, Attributes) }
    ->  attribute_residuals(Attributes, Variable)
    ;   []
    ),
    residuals(Variables).

attribute_residuals([], _) --> [].
attribute_residuals(att(Module, Value, Attributes), Variable) -->
    (   { \+ get_attr(Variable, Module, _) }
    ->  []
    ;   { current_predicate(Module:attribute_goals/3) },
        described(Module, Variable)
    ->  []
    ;   [put_attr(Variable, Module, Value)]
    ),
    attribute_residuals(Attributes, Variable).

described(Module, Variable, Goals, Tail) :-
    Module:attribute_goals(Variable, Goals, Tail).

%!  residual_goals(:NonTerminal) is det.
%
%   A directive: each later answer also shows the goals that NonTerminal describes. This is for
%   constraints that are kept in global variables, which the query's own variables do not lead to.
residual_goals(NonTerminal) :-
    must_be(callable, NonTerminal),
    (   \+ prolog_load_context(source, _)
    ->  throw(error(context_error(nodirective, residual_goals(NonTerminal)), _))
    ;   '$goal_collector'(NonTerminal)
    ->  true
    ;   assertz('$goal_collector'(NonTerminal))
    ).

collected([]) --> [].
collected([Collector|Collectors]) -->
    (   call(Collector)
    ->  []
    ;   []
    ),
    collected(Collectors).

%!  frozen(@Term, -Goal) is det.
%
%   Goal is the conjunction of all that waits on the variables of Term, or `true`.
frozen(Term, Goal) :-
    term_attvars(Term, Variables),
    maplist(get_attrs, Variables, Attributes),
    term_variables(Variables-Attributes, Involved),
    findall(Plain, plain_copy(Variables, Involved, Plain), [Copies-Goals]),
    maplist(identify, Copies, Involved),
    sort(Goals, Distinct),
    (   Distinct == []
    ->  Goal = true
    ;   comma_list(Conjunction, Distinct),
        Goal = Conjunction
    ).

% A copy that is bound was a module's private mark, which must stay unbound in the original.
identify(Copy, Original) :-
    (   var(Copy)
    ->  Copy = Original
    ;   true
    ).

%!  call_residue_vars(:Goal, -Variables) is nondet.
%
%   Calls Goal. Variables are those it left with new or changed attributes, whether or not they can be
%   reached from Goal.
call_residue_vars(Goal, Variables) :-
    term_attvars(Goal, Earlier),
    maplist(snapshot, Earlier, Snapshots),
    '$list_attributed',
    ( nb_current('$attributed', Outer) -> true ; Outer = [] ),
    b_setval('$attributed', [start]),
    call(Goal),
    b_getval('$attributed', Made),
    ( Outer == [] -> Kept = [] ; append(Made, Outer, Kept) ),
    b_setval('$attributed', Kept),
    include(var, Made, Unbound),
    reverse(Unbound, InOrder),
    term_attvars(Goal-InOrder, Later),
    exclude(unchanged(Snapshots), Later, Variables).

snapshot(Variable, Variable-Values) :-
    get_attrs(Variable, Attributes),
    attribute_values(Attributes, Values).

attribute_values([], []).
attribute_values(att(Module, Value, Attributes), [Module-Value|Values]) :-
    attribute_values(Attributes, Values).

unchanged(Snapshots, Variable) :-
    snapshot(Variable, Now),
    member(Before, Snapshots),
    Before == Now,
    !.
