:- module(chr_rules, [read_rule/5, conjuncts/2, conjunction/2, map_goals/3, goal_in/2]).

/** <module> The syntax of CHR rules

A rule is rule(Number, Place, Heads, Guard, Body, History). Each head is
head(Position, Constraint, Fate, Role), where Fate is `removed` or `kept` and Role is `active` or
`passive`. The removed heads come first, which is the order in which a constraint tries them.
History is history(Name, Positions) for a rule that fires once for each choice of those heads, and
otherwise `none`.
*/

:- use_module(library(chr/messages)).

:- meta_predicate map_goals(2, +, -).

%!  read_rule(+Term, +Place, +Number, +Constraints, -Rule) is det.
%
%   Rule is what Term says. Rejects a malformed one, and one with an undeclared head.
read_rule(Term, Place, Number, Constraints, rule(Number, Place, Heads, Guard, Body, History)) :-
    (   subsumes_term(@(_, _), Term)
    ->  Term = @(_, Unnamed)
    ;   Unnamed = Term
    ),
    (   subsumes_term(pragma(_, _), Unnamed)
    ->  Unnamed = pragma(Plain, Conjunction),
        conjuncts(Conjunction, Pragmas)
    ;   Plain = Unnamed,
        Pragmas = []
    ),
    rule_parts(Plain, Removed, Kept, Right),
    guard_and_body(Right, Guard, Body),
    foldl(read_head(Constraints, removed), Removed, RemovedHeads, 1, Next),
    foldl(read_head(Constraints, kept), Kept, KeptHeads, Next, _),
    append(RemovedHeads, KeptHeads, Labelled),
    pairs_values(Labelled, Heads),
    maplist(apply_label(Place), Labelled),
    maplist(apply_pragma(Place, Labelled, Chosen), Pragmas),
    maplist(active_by_default, Heads),
    history(Removed, Chosen, Number, Heads, History).

rule_parts(Rule, Removed, Kept, Right) :-
    (   subsumes_term(<=>(\(_, _), _), Rule)
    ->  Rule = <=>(\(Before, After), Right),
        conjuncts(Before, Kept),
        conjuncts(After, Removed)
    ;   subsumes_term(<=>(_, _), Rule)
    ->  Rule = <=>(Left, Right),
        conjuncts(Left, Removed),
        Kept = []
    ;   subsumes_term(==>(\(_, _), _), Rule)
    ->  reject(propagation_removes)
    ;   subsumes_term(==>(_, _), Rule)
    ->  Rule = ==>(Left, Right),
        conjuncts(Left, Kept),
        Removed = []
    ;   reject(not_a_rule(Rule))
    ).

guard_and_body(Right, Guard, Body) :-
    (   subsumes_term('|'(_, _), Right)
    ->  Right = '|'(Guard, Body)
    ;   Guard = true,
        Body = Right
    ),
    (   goal_in((Guard, Body), Goal),
        nonvar(Goal),
        \+ callable(Goal)
    ->  reject(not_a_goal(Goal))
    ;   true
    ).

read_head(Constraints, Fate, Term, Label-head(Position, Constraint, Fate, _), Position, Next) :-
    Next is Position + 1,
    (   subsumes_term(#(_, _), Term)
    ->  Term = #(Constraint, Label)
    ;   Constraint = Term
    ),
    (   callable(Constraint)
    ->  functor(Constraint, Name, Arity)
    ;   reject(not_a_head(Constraint))
    ),
    (   memberchk(constraint(Name/Arity, _, _), Constraints)
    ->  true
    ;   findall(Declared, member(constraint(Declared, _, _), Constraints), Known),
        reject(undeclared(Name/Arity, Known))
    ).

apply_label(Place, Label-head(_, _, _, Role)) :-
    (   var(Label)
    ->  true
    ;   Label == passive
    ->  Role = passive
    ;   report(warning, unsupported_pragma(Label), Place)
    ).

apply_pragma(Place, Labelled, History, Pragma) :-
    (   var(Pragma)
    ->  reject(unknown_pragma(Pragma))
    ;   Pragma = passive(Label)
    ->  make_passive(Labelled, Label)
    ;   Pragma = mpassive(Labels),
        is_list(Labels)
    ->  maplist(make_passive(Labelled), Labels)
    ;   Pragma == no_history,
        History = none
    ->  true
    ;   Pragma = history(Name, Labels),
        ground(Name),
        is_list(Labels),
        maplist(labelled_position(Labelled), Labels, Positions),
        History = history(named(Name), Positions)
    ->  true
    ;   memberchk(Pragma, [already_in_heads, already_in_head(_)])
    ->  report(warning, unsupported_pragma(Pragma), Place)
    ;   reject(unknown_pragma(Pragma))
    ).

make_passive(Labelled, Label) :-
    labelled_head(Labelled, Label, head(_, _, _, passive)).

labelled_position(Labelled, Label, Position) :-
    labelled_head(Labelled, Label, head(Position, _, _, _)).

labelled_head(Labelled, Label, Head) :-
    (   member(Other-Found, Labelled),
        Other == Label
    ->  Head = Found
    ;   reject(unknown_label)
    ).

active_by_default(head(_, _, _, Role)) :-
    ignore(Role = active).

history(Removed, Chosen, Number, Heads, History) :-
    (   Removed \== []
    ->  History = none
    ;   nonvar(Chosen)
    ->  History = Chosen
    ;   maplist(arg(1), Heads, Positions),
        History = history(Number, Positions)
    ).

%!  conjuncts(+Conjunction, -Terms) is det.
%
%   Terms are the parts of Conjunction, however it is bracketed.
conjuncts(Conjunction, Terms) :-
    phrase(conjuncts(Conjunction), Terms).

conjuncts(Term) -->
    (   { nonvar(Term), Term = (Left, Right) }
    ->  conjuncts(Left),
        conjuncts(Right)
    ;   [Term]
    ).

%!  conjunction(+Goals, -Conjunction) is det.
%
%   Conjunction runs Goals, and has no needless `true`.
conjunction(Goals, Conjunction) :-
    phrase(foldl(conjuncts, Goals), Flat),
    exclude(==(true), Flat, Needed),
    join(Needed, Conjunction).

join([], true).
join([Goal|Goals], Conjunction) :-
    (   Goals == []
    ->  Conjunction = Goal
    ;   Conjunction = (Goal, Rest),
        join(Goals, Rest)
    ).

%!  map_goals(:Map, +Body0, -Body) is semidet.
%
%   Body is Body0 with call(Map, Goal0, Goal) applied to each goal inside its control constructs.
map_goals(Map, Body0, Body) :-
    (   control(Body0, Name, Parts0)
    ->  maplist(map_goals(Map), Parts0, Parts),
        Body =.. [Name|Parts]
    ;   call(Map, Body0, Body)
    ).

%!  goal_in(+Body, -Goal) is nondet.
%
%   Goal is one of the goals inside the control constructs of Body.
goal_in(Body, Goal) :-
    (   control(Body, _, Parts)
    ->  member(Part, Parts),
        goal_in(Part, Goal)
    ;   Goal = Body
    ).

control(Goal, Name, Parts) :-
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    memberchk(Name/Arity, [(',')/2, (;)/2, (->)/2, (*->)/2, (\+)/1]),
    compound_name_arguments(Goal, Name, Parts).
