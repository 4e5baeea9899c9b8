% Term and goal expansion, and conditional compilation.

:- module('$expansion',
          [ expand_term/2, expand_term/4, expand_goal/2, expand_goal/4, compile_aux_clauses/1,
            compiling/0, dcg_translate_rule/4, var_property/2,
            '$load_expanding'/2, '$load_condition'/1, '$expanded_query'/2, '$load_notation'/3,
            '$call_notation'/2
          ]).

%!  expand_term(+Term, -Expanded) is det.
%!  expand_term(+Term, ?Layout, -Expanded, -NewLayout) is det.
%
%   Expanded is what the loader would make of Term: it applies term_expansion/2, translates
%   grammar rules and applies goal_expansion/2. The result may be a list of terms.
expand_term(Term, Expanded) :-
    '$current_source_module'(Module),
    expand(Module, Term, dcg_translate_rule-functions, Expanded0),
    Expanded = Expanded0.

expand_term(Term, _, Expanded, _) :-
    expand_term(Term, Expanded).

% Style is Grammar-Dots: the predicate that translates a grammar rule, and whether './2' stands for
% `functions` on dicts or is `data`.
expand(_, Term, _, Term) :-
    var(Term),
    !.
expand(Module, Term, Style, Expanded) :-
    '$expansion_hooks'(Module, term_expansion, TermHooks),
    '$expansion_hooks'(Module, goal_expansion, GoalHooks),
    apply_term_hooks(TermHooks, Term, Rewritten),
    each_term(Rewritten, finish(Style, Module, GoalHooks), Expanded).

% Each module's hook sees the output of the one before it.
apply_term_hooks([], Term, Term).
apply_term_hooks([Hook|Hooks], Term, Expanded) :-
    (   call_hook(Hook, Term, Next)
    ->  each_term(Next, apply_term_hooks(Hooks), Expanded)
    ;   apply_term_hooks(Hooks, Term, Expanded)
    ).

call_hook(Module:Name/Arity, Term, Expanded) :-
    (   Arity =:= 2
    ->  call(Module:Name, Term, Expanded)
    ;   call(Module:Name, Term, _, Expanded, _)
    ).

% Maps a term, or a list of terms to one flat list.
each_term(Terms, Step, Results) :-
    (   is_list(Terms)
    ->  each_in_list(Terms, Step, Results)
    ;   call(Step, Terms, Results)
    ).

each_in_list([], _, []).
each_in_list([Term|Terms], Step, Results) :-
    call(Step, Term, Result),
    (   is_list(Result)
    ->  append(Result, Rest, Results)
    ;   Results = [Result|Rest]
    ),
    each_in_list(Terms, Step, Rest).

finish(_, _, _, Term, Term) :-
    var(Term),
    !.
finish(Style, Module, Hooks, Place:Term, Place:Expanded) :-
    subsumes_term('$source_location'(_, _), Place),
    !,
    finish(Style, Module, Hooks, Term, Expanded).
finish(Grammar-Dots, Module, Hooks, Term, Expanded) :-
    (   Term = (_ --> _)
    ->  call(Grammar, Term, Rule)
    ;   Rule = Term
    ),
    (   Dots == functions,
        '$has_dots'(Rule)
    ->  '$clause_without_dots'(Rule, Module, Clause)
    ;   Clause = Rule
    ),
    (   Hooks \== [],
        expand_clause(Clause, Module-Hooks, Expanded)
    ->  true
    ;   Expanded = Clause
    ).

expand_clause((Head :- Body0), Scope, (Head :- Body)) :-
    goal(Body0, Scope, [], Body).
expand_clause((Left0 => Body0), Scope, (Left => Body)) :-
    (   nonvar(Left0),
        Left0 = (Head, Guard0)
    ->  goal(Guard0, Scope, [], Guard),
        Left = (Head, Guard)
    ;   Left = Left0
    ),
    goal(Body0, Scope, [], Body).
expand_clause((:- Goal0), Scope, (:- Goal)) :-
    goal(Goal0, Scope, [], Goal).
expand_clause((?- Goal0), Scope, (?- Goal)) :-
    goal(Goal0, Scope, [], Goal).

%!  expand_goal(+Goal, -Expanded) is det.
%!  expand_goal(+Goal, ?Layout, -Expanded, -NewLayout) is det.
%
%   Applies goal_expansion/2 to Goal, and to the goals among its arguments, until nothing changes.
expand_goal(Goal, Expanded) :-
    '$current_source_module'(Module),
    '$expansion_hooks'(Module, goal_expansion, Hooks),
    without_dots(Goal, Module, Plain),
    goal(Plain, Module-Hooks, [], Expanded0),
    Expanded = Expanded0.

expand_goal(Goal, _, Expanded, _) :-
    expand_goal(Goal, Expanded).

without_dots(Goal, Module, Plain) :-
    (   '$has_dots'(Goal)
    ->  '$goal_without_dots'(Goal, Module, Plain)
    ;   Plain = Goal
    ).

% Done holds the goals that this one came from, so that a hook may mention its own input.
goal(Goal, _-Hooks, _, Goal) :-
    (   \+ callable(Goal)
    ;   Hooks == []
    ),
    !.
goal(Module:Goal0, _, Done, Module:Goal) :-
    atom(Module),
    !,
    '$expansion_hooks'(Module, goal_expansion, Hooks),
    goal(Goal0, Module-Hooks, Done, Goal).
goal(Goal0, Scope, Done, Goal) :-
    Scope = _-Hooks,
    \+ ( member(Earlier, Done), Earlier == Goal0 ),
    b_setval('$expanded_goal', Goal0),
    member(Hook, Hooks),
    call_hook(Hook, Goal0, Next),
    Next \== Goal0,
    !,
    goal(Next, Scope, [Goal0|Done], Goal).
goal((Either0 ; Or0), Scope, Done, (Either ; Or)) :-
    !,
    goal(Either0, Scope, Done, Expanded),
    % An if-then that expansion has made must not take the other branch for its else.
    (   is_if_then(Expanded),
        \+ is_if_then(Either0)
    ->  Either = (Expanded, true)
    ;   Either = Expanded
    ),
    goal(Or0, Scope, Done, Or).
goal(Goal0, Scope, Done, Goal) :-
    compound(Goal0),
    Scope = Module-_,
    '$meta_modes'(Module:Goal0, Modes),
    !,
    compound_name_arguments(Goal0, Name, Arguments0),
    arguments(Modes, Arguments0, Scope, Done, Arguments),
    compound_name_arguments(Goal, Name, Arguments).
goal(Goal, _, _, Goal).

is_if_then(Goal) :-
    nonvar(Goal),
    memberchk(Goal, [(_ -> _), (_ *-> _)]).

arguments([], [], _, _, []).
arguments([Mode|Modes], [Argument0|Arguments0], Scope, Done, [Argument|Arguments]) :-
    (   argument(Mode, Argument0, Scope, Done, Expanded)
    ->  Argument = Expanded
    ;   Argument = Argument0
    ),
    arguments(Modes, Arguments0, Scope, Done, Arguments).

argument(0, Goal0, Scope, Done, Goal) :-
    !,
    goal(Goal0, Scope, Done, Goal).
argument(^, Goal0, Scope, Done, Goal) :-
    !,
    (   nonvar(Goal0),
        Goal0 = Variable^Inner0
    ->  argument(^, Inner0, Scope, Done, Inner),
        Goal = Variable^Inner
    ;   goal(Goal0, Scope, Done, Expanded),
        % Variables that the expansion brought in must not group the solutions.
        term_variables(Goal0, Old),
        term_variables(Old-Expanded, All),
        append(Old, New, All),
        (   New == []
        ->  Goal = Expanded
        ;   Goal = New^Expanded
        )
    ).
argument(Count, Closure0, Scope, Done, Closure) :-
    integer(Count),
    callable(Closure0),
    Closure0 \= _:_,
    length(Extra, Count),
    Closure0 =.. Parts0,
    append(Parts0, Extra, Whole0),
    Goal0 =.. Whole0,
    goal(Goal0, Scope, Done, Goal),
    Goal \== Goal0,
    (   Goal =.. Whole,
        append(Parts, Last, Whole),
        Last == Extra,
        term_variables(Parts, Kept),
        \+ ( member(A, Kept), member(B, Extra), A == B )
    ->  Closure =.. Parts
    ;   term_variables(Closure0, Free),
        auxiliary(Free, Extra, Goal, Closure)
    ).

% Closure, given the arguments Extra, runs Goal.
auxiliary(Free, Extra, Goal, Closure) :-
    flag('$auxiliary', Number, Number+1),
    atom_concat('__aux_expanded_', Number, Name),
    Closure =.. [Name|Free],
    append(Free, Extra, Arguments),
    Head =.. [Name|Arguments],
    compile_aux_clauses([(Head :- Goal)]).

%!  compile_aux_clauses(+Clauses) is det.
%
%   Adds Clauses, a clause or a list, to the file being loaded, without expanding them and without
%   making the predicate around them discontiguous.
compile_aux_clauses(Clauses) :-
    load_terms(Clauses, auxiliary).

%!  compiling is semidet.
%
%   A file is being compiled for later, which never happens here.
compiling :-
    fail.

%!  dcg_translate_rule(+Rule, ?Layout, -Clause, -NewLayout) is det.
%
%   As dcg_translate_rule/2. NewLayout stays unbound, which means unknown.
dcg_translate_rule(Rule, _, Clause, _) :-
    dcg_translate_rule(Rule, Clause).

%!  var_property(+Variable, ?Property) is nondet.
%
%   While a term of a file is expanded, Variable has name(Name) in the source, singleton(Bool), and
%   fresh(Bool), which is true if it occurs nowhere before the goal that is being expanded.
var_property(Variable, Property) :-
    var(Variable),
    nb_current('$expanded_term', Term-Bindings),
    variable_property(Property, Variable, Term, Bindings).

variable_property(fresh(Fresh), Variable, Term, _) :-
    (   nb_current('$expanded_goal', Goal),
        first_met(Term, Variable, Goal, goal)
    ->  Fresh = true
    ;   Fresh = false
    ).
variable_property(singleton(Singleton), Variable, Term, _) :-
    ( occurrences_of_var(Variable, Term, 1) -> Singleton = true ; Singleton = false ).
variable_property(name(Name), Variable, _, Bindings) :-
    once(( member(Found = Named, Bindings), Named == Variable )),
    Name = Found.

% Which of Variable and Goal comes first in Term, from left to right.
first_met(Term, Variable, Goal, Which) :-
    sub_term(Part, Term),
    (   Part == Variable
    ->  Found = variable
    ;   same_term(Part, Goal)
    ->  Found = goal
    ),
    !,
    Which = Found.

% The text of Term had no dot, so a './2' in it was written as a plain compound.
'$load_expanding'(Term, Bindings) :-
    ( '$has_dots'(Term) -> Dots = data ; Dots = functions ),
    load_expanded(Term, Bindings, Dots).

% Loads a term whose text has functions on dicts, or quasi-quotations.
'$load_notation'(Quotations, Term, Bindings) :-
    parse_quotations(Quotations),
    load_expanded(Term, Bindings, functions).

parse_quotations(Quotations) :-
    '$current_source_module'(Module),
    ( Quotations == [] -> true ; '$parse_quotations'(Quotations, Module) ).

% Runs a query whose text has them.
'$call_notation'(Quotations, Query) :-
    parse_quotations(Quotations),
    expand_goal(Query, Goal),
    '$current_source_module'(Module),
    call(Module:Goal).

% The global variable lets prolog_load_context/2 give the very variables of the term that a hook has.
% It is undone before the directives run, as they may load other files.
load_expanded(Term, Bindings, Dots) :-
    '$current_source_module'(Module),
    b_setval('$expanded_term', Term-Bindings),
    expand(Module, Term, '$dcg_clause'-Dots, Expanded),
    b_setval('$expanded_term', []),
    load_terms(Expanded, ordinary).

% Runs a query that was typed at the prompt, after expand_query/4 and goal expansion.
'$expanded_query'(Typed, Bindings) :-
    subsumes_term('$call_notation'(_, _), Typed),
    !,
    Typed = '$call_notation'(Quotations, Query),
    parse_quotations(Quotations),
    '$expanded_query'(Query, Bindings).
'$expanded_query'(Typed, Bindings) :-
    ( user:expand_query(Typed, Query, Bindings, _) -> true ; Query = Typed ),
    expand_goal(Query, Goal),
    '$current_source_module'(Module),
    call(Module:Goal).

load_terms(Terms, Role) :-
    (   is_list(Terms)
    ->  \+ ( member(Term, Terms), \+ '$load_term'(Term, Role) )
    ;   '$load_term'(Terms, Role)
    ).

% The test of `:- if(Goal)` or `:- elif(Goal)`. An error counts as failure.
'$load_condition'(Module:Goal) :-
    expand_goal(Goal, Expanded),
    (   call(Module:Expanded)
    ->  '$load_activate_branch'
    ;   true
    ).
