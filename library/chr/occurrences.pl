:- module(chr_occurrences,
          [ occurrence_clauses//2, occurrence_goal/5, call_goal/4, starts_directly/1,
            stops_when_woken/1
          ]).

/** <module> The clauses that try a rule for the active constraint

An occurrence is a predicate that matches the active constraint, with a loop inside it for each
partner. For `a(X) \ b(X, Y) <=> Y > 0 | c(Y)`, with a/1 active, they are in outline:

    a_1(X, Store, S) :- <look up b/2 by X>, a_1_1(Candidates, X, Store, S).

    a_1_1([], X, Store, S) :- a_2(X, Store, S).
    a_1_1([B|Bs], X, Store, S) :-
        (   <B is alive, and is b(X, Y)>, Y > 0
        ->  <remove B>, <store a(X) as S>, c(Y),
            ( <S is alive> -> a_1_1(Bs, X, Store, S) ; true )
        ;   a_1_1(Bs, X, Store, S)
        ).

Every step is a last call, so the search leaves no choice point, and a body that removes the active
constraint runs in constant stack. S is unbound until the active constraint is stored.

A head that has been matched is a match(Head, Suspension, Resume), where the goal Resume goes on to
the next try or candidate. Lists of them have the latest first.
*/

:- use_module(library(chr/plan)).
:- use_module(library(chr/access)).
:- use_module(library(chr/purity)).
:- use_module(library(chr/rules)).
:- use_module(library(chr/search)).
:- use_module(library(chr/history)).

%!  call_goal(+Plan, +Constraint, ?Store, -Goal) is det.
%
%   Goal calls Constraint when the Store is at hand.
call_goal(Plan, Constraint, Store, Goal) :-
    (   starts_directly(Plan)
    ->  occurrence_goal(Constraint, 1, Store, _, Goal)
    ;   Constraint =.. [_|Arguments],
        append(Arguments, [Store], All),
        helper_goal(Constraint, call, All, Goal)
    ).

%!  starts_directly(+Plan) is semidet.
%
%   A new constraint has nothing to do before its first occurrence.
starts_directly(Plan) :-
    plan_option(Plan, debug, off),
    plan_option(Plan, late_allocation, on).

%!  occurrence_goal(+Constraint, +Number, ?Store, ?Suspension, -Goal) is det.
%
%   Goal tries the occurrences of Constraint from Number on.
occurrence_goal(Constraint, Number, Store, Suspension, Goal) :-
    Constraint =.. [_|Arguments],
    append(Arguments, [Store, Suspension], All),
    helper_goal(Constraint, Number, All, Goal).

%!  stops_when_woken(+Plan) is semidet.
%
%   A constraint that is woken by the body of its own rule has then tried all its rules, and need
%   not go on afterwards. A guard with side effects can tell, so this is done only when optimising.
stops_when_woken(Plan) :-
    \+ plan_option(Plan, optimize, off).

%!  occurrence_clauses(+Plan, +Constraint)// is det.
%
%   The clauses for all the occurrences of the most general goal Constraint.
occurrence_clauses(Plan, Constraint) -->
    { Plan = plan(_, _, _, Trees),
      functor(Constraint, Name, Arity),
      memberchk(Name/Arity-Tries, Trees)
    },
    occurrences(Tries, 1, Plan, Constraint).

occurrences([], Number, _, Constraint) -->
    { occurrence_goal(Constraint, Number, Store, Suspension, Head),
      ensure_stored(Constraint, Store, Suspension, Insert)
    },
    [(Head :- Insert)].
occurrences([Try|Tries], Number, Plan, Constraint) -->
    { copy_term(Constraint, Active),
      Next is Number + 1
    },
    occurrence(Try, Number, context(Plan, Active, _Store, _Suspension)),
    occurrences(Tries, Next, Plan, Constraint).

% The context is what stays the same through the loops of one occurrence.
occurrence(try(Head, Next), Number, Context) -->
    { Context = context(Plan, Active, Store, Suspension),
      occurrence_goal(Active, Number, Store, Suspension, Goal),
      Following is Number + 1,
      occurrence_goal(Active, Following, Store, Suspension, Resume),
      match_head(Head, Active, [], Known, Tests),
      Plan = plan(_, program(_, Options, _, _, _), _, _),
      (   fired_in([try(Head, Next)], fire(Rule, _, Kind)),
          stores_before_guard(Options, Rule, Kind)
      ->  ensure_stored(Active, Store, Suspension, Insert),
          Body = (Insert, Step)
      ;   Body = Step
      )
    },
    at_rule(try(Head, Next)),
    [(Goal :- Body)],
    step(Next, Tests, [match(Head, Suspension, Resume)], Known, Number, Context, Step).

% Step is the goal that runs the Tests of the latest of Matches, and then fires or searches. Known
% are the rule's variables that have values. Job names the predicate that Step is in.
step(fire(Rule, Heads, Kind), Tests, Shared, _, _, Context, Step) -->
    { reverse(Heads, Latest),
      maplist(with_own_head, Latest, Shared, Matches),
      firing(Context, Rule, Kind, Matches, Tests, Step)
    }.
step(search(Indicator, Links, Keys, Tries), Tests, Matches, Known, Outer, Context, Step) -->
    { Context = context(Plan, Active, Store, _),
      Matches = [match(_, Latest, Retreat)|_],
      early_tests(Plan, Tries, Known, Early),
      append(Tests, Early, Conditions),
      lookup(Plan, search(Indicator, Links, Keys, Tries), Store, Candidates, Lookup),
      phrase(foldl(examined, Tries), Examined),
      shared_variables(Known, Examined, Needed),
      term_variables(Retreat-Latest-Needed, Carried),
      atom_concat(Outer, '.1', Job),
      helper_goal(Active, Job, [Candidates|Carried], Enter),
      if_then_else(Conditions, (Lookup, Enter), Retreat, Step),
      helper_goal(Active, Job, [[]|Carried], Exhausted),
      helper_goal(Active, Job, [[Suspension|Others]|Carried], Loop),
      helper_goal(Active, Job, [Others|Carried], Advance)
    },
    [(Exhausted :- Retreat)],
    candidate(Tries, Loop, Outer-1, Suspension-Advance, Matches, Known, Context).

% The clause for Goal makes the first of the tries on a candidate, and each further try has its own.
candidate([try(Head, Next)|Tries], Goal, Outer-Number, Suspension-Advance, Matches, Known0,
          Context) -->
    { Context = context(Plan, Active, _, _),
      Following is Number + 1,
      (   Tries == []
      ->  Resume = Advance
      ;   Advance =.. [_|Carried],
          atomic_list_concat([Outer, Following], '.', NextJob),
          helper_goal(Active, NextJob, [Suspension|Carried], Resume)
      ),
      match_partner(Plan, Head, Matches, Known0, Known, Term, Tests),
      atomic_list_concat([Outer, Number], '.', Job)
    },
    [(Goal :- Suspension = Term, Step)],
    step(Next, Tests, [match(Head, Suspension, Resume)|Matches], Known, Job, Context, Step),
    (   { Tries == [] }
    ->  []
    ;   { Tries = [Try|_] },
        at_rule(Try),
        candidate(Tries, Resume, Outer-Following, Suspension-Advance, Matches, Known0, Context)
    ).

% An error in the clauses that follow is then shown at the rule that they come from.
at_rule(Try) -->
    { once(fired_in([Try], fire(rule(_, Place, _, _, _, _), _, _))) },
    [(:- '$load_revisit'(Place))].

% Rules that share a search may differ in what they do with the constraints found.
with_own_head(Head, match(_, Suspension, Resume), match(Head, Suspension, Resume)).

examined(try(Head, Next)) -->
    [Head],
    (   { Next = search(_, _, _, Tries) }
    ->  foldl(examined, Tries)
    ;   { Next = fire(rule(_, _, _, Guard, Body, _), _, _) },
        [Guard, Body]
    ).

if_then_else(Tests, Then, Else, Goal) :-
    conjunction(Tests, Condition),
    (   Condition == true
    ->  Goal = Then
    ;   Goal = ( Condition -> Then ; Else )
    ).

% The leading tests of the guard that can be decided already save the search for more partners.
early_tests(Plan, Tries, Known, Tests) :-
    (   plan_option(Plan, guard_simplification, on),
        aggregate_all(count, fired_in(Tries, _), 1),
        fired_in(Tries, fire(rule(_, _, _, Guard, _, _), _, _))
    ->  conjuncts(Guard, Goals),
        leading_tests(Goals, Known, Tests)
    ;   Tests = []
    ).

leading_tests(Goals, Known, Tests) :-
    (   Goals = [Goal|Others],
        early_test(Goal, Test)
    ->  term_variables(Goal, Variables),
        (   maplist(is_among(Known), Variables)
        ->  Tests = [Test|More]
        ;   Tests = More
        ),
        leading_tests(Others, Known, More)
    ;   Tests = []
    ).

%   Matching

match_partner(Plan, Head, Earlier, Known0, Known, Term, [integer(State)|Tests]) :-
    Head = head(_, Pattern, _, _),
    functor(Pattern, Name, Arity),
    functor(Stored, Name, Arity),
    suspension(Plan, Stored, fields(State, Id, _), _, Term),
    match_head(Head, Stored, Known0, Known, Matching),
    convlist(distinct_test(Name/Arity, Id), Earlier, Distinct),
    append(Matching, Distinct, Tests).

distinct_test(Name/Arity, Id, match(head(_, Other, _, _), Suspension, _), Test) :-
    functor(Other, Name, Arity),
    Test = (\+ ( nonvar(Suspension), arg(2, Suspension, Id) )).

% Tests succeed if Actual is an instance of the head, and bind nothing in it. The head's new
% variables become the variables that hold their values.
match_head(head(_, Pattern, _, _), Actual, Known0, Known, Tests) :-
    Pattern =.. [_|Patterns],
    Actual =.. [_|Values],
    phrase(match_all(Patterns, Values, Known0, Known), Tests).

match_all([], [], Known, Known) --> [].
match_all([Pattern|Patterns], [Value|Values], Known0, Known) -->
    match(Pattern, Value, Known0, Known1),
    match_all(Patterns, Values, Known1, Known).

match(Pattern, Value, Known0, Known) -->
    (   { var(Pattern), \+ is_among(Known0, Pattern) }
    ->  { Pattern = Value,
          Known = [Value|Known0]
        }
    ;   { compound(Pattern) }
    ->  { compound_name_arguments(Pattern, Name, Patterns),
          same_length(Patterns, Values),
          compound_name_arguments(Shape, Name, Values)
        },
        [nonvar(Value), Value = Shape],
        match_all(Patterns, Values, Known0, Known)
    ;   [Value == Pattern],
        { Known = Known0 }
    ).

%   Firing

firing(Context, Rule, Kind, Matches, Tests, Goal) :-
    Context = context(Plan, Active, Store, Suspension),
    Matches = [match(_, _, Skip)|_],
    last(Matches, match(Head, _, _)),
    guard_goal(Context, Rule, Kind, Guard),
    history_test(Plan, Rule, Kind, Matches, Store, IsNew),
    (   stores_before_body(Rule, Head)
    ->  ensure_stored(Active, Store, Suspension, Insert)
    ;   Insert = true
    ),
    commit(Context, Rule, Head, Matches, Commit),
    % The history needs the active constraint stored, which a mere test can spare us.
    (   Kind == test
    ->  append(Tests, [Guard], Conditions),
        if_then_else([IsNew], Commit, Skip, Fire)
    ;   append(Tests, [IsNew, Guard], Conditions),
        Fire = Commit
    ),
    conjunction([Insert, Fire], Then),
    if_then_else(Conditions, Then, Skip, Goal).

% While a guard runs other code, the active constraint is neither woken nor found as a partner.
guard_goal(context(Plan, _, _, Suspension), rule(_, _, Heads, Guard, _, _), Kind, Goal) :-
    Plan = plan(_, program(_, _, _, Constraints, _), _, _),
    open_variables(Constraints, Heads, Open),
    shared_variables(Guard, Open, Exposed),
    locking(Plan, Exposed, Guard, Locked),
    Hidden = (   (   var(Suspension)
                 ->  true
                 ;   arg(1, Suspension, State),
                     setarg(1, Suspension, busy)
                 ),
                 ( Locked -> true ),
                 ( var(Suspension) -> true ; setarg(1, Suspension, State) )
             ),
    (   ( Kind == test ; Kind == unifying, Exposed == [] )
    ->  Goal = Guard
    ;   Kind == unifying
    ->  all_atomic(Exposed, Atomic),
        Goal = ( ( Atomic -> true ; ground(Exposed) ) -> Guard ; Hidden )
    ;   Goal = Hidden
    ).

locking(Plan, Exposed, Guard, Goal) :-
    plan_option(Plan, check_guard_bindings, Reaction),
    (   ( Exposed == [] ; Reaction == off )
    ->  Goal = Guard
    ;   all_atomic(Exposed, Atomic),
        Goal = ( ( Atomic -> Locks = [] ; chr_variables:lock(Exposed, Reaction, Locks) ),
                 Guard,
                 chr_variables:unlock(Locks)
               )
    ).

commit(Context, Rule, Head, Matches, Goal) :-
    Context = context(Plan, _, Store, _),
    Rule = rule(_, _, _, Guard, Written, _),
    maplist(traced_head, Matches, Heads),
    when_tracing(Plan, Store, chr_tracer:firing(Heads, Guard, Written), true, Trace),
    convlist(removal(Head, Store), Matches, Removals),
    map_goals(body_goal(Plan, Store), Written, Body),
    continuing(Context, Rule, Head, Matches, Body, Run),
    append([Trace|Removals], [Run], Goals),
    conjunction(Goals, Goal).

traced_head(match(head(Position, Constraint, Fate, _), Suspension, _), Traced) :-
    functor(Constraint, Name, Arity),
    Traced = head(Position, Fate, Name/Arity, Suspension).

removal(ActiveHead, Store, match(Head, Suspension, _), Goal) :-
    Head = head(_, Constraint, removed, _),
    helper_goal(Constraint, remove, [Suspension, Store], Remove),
    (   Head == ActiveHead
    ->  Goal = ( var(Suspension) -> true ; Remove )
    ;   Goal = Remove
    ).

body_goal(Plan, Store, Written, Goal) :-
    (   callable(Written),
        plan_layout(Plan, Written, _)
    ->  call_goal(Plan, Written, Store, Goal)
    ;   Goal = Written
    ).

continuing(context(Plan, Active, _, Suspension), Rule, Head, Matches, Body, Goal) :-
    reverse(Matches, [Own|Partners]),
    resuming(Partners, Own, Plan, Resume),
    (   Head = head(_, _, removed, _)
    ->  Goal = Body
    ;   \+ stores_before_body(Rule, Head)
    ->  Goal = (Body, Resume)
    ;   stops_when_woken(Plan),
        plan_layout(Plan, Active, layout(_, _, watch(_, _, _), _))
    ->  Goal = ( arg(1, Suspension, State), Body, ( arg(1, Suspension, State) -> Resume ; true ) )
    ;   Goal = ( Body, ( arg(1, Suspension, removed) -> true ; Resume ) )
    ).

% A kept constraint goes on with the outermost partner that the rule has removed, or else with the
% innermost. SWI-Prolog does not look whether the body has removed a partner outside that loop.
resuming([], match(_, _, Resume), _, Resume).
resuming([Match|Inner], _, Plan, Goal) :-
    Match = match(head(_, _, Fate, _), Suspension, Resume),
    (   ( Fate == removed ; Inner == [] )
    ->  Goal = Resume
    ;   plan_option(Plan, semantics, refined)
    ->  Goal = ( arg(1, Suspension, removed) -> Resume ; Deeper ),
        resuming(Inner, Match, Plan, Deeper)
    ;   resuming(Inner, Match, Plan, Goal)
    ).
