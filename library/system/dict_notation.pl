% Turns functional notation on dicts into plain goals: `p(D.x)` becomes `'.'(D, x, V), p(V)`.
%
% A function is evaluated just before the innermost goal that holds it, so control constructs,
% meta-arguments and lambdas are looked into. Those of a head are evaluated before the body.

:- module('$dict_notation', ['$clause_without_dots'/3, '$goal_without_dots'/3]).

'$clause_without_dots'(Clause0, Module, Clause) :-
    clause_(Clause0, Module, Clause).

'$goal_without_dots'(Goal0, Module, Goal) :-
    goal(Goal0, Module, Goal).

clause_(Module:Clause0, _, Clause), atom(Module) =>
    Clause = Module:Plain,
    clause_(Clause0, Module, Plain).
clause_((:- Goal0), Module, Clause) =>
    Clause = (:- Goal),
    goal(Goal0, Module, Goal).
clause_((?- Goal0), Module, Clause) =>
    Clause = (?- Goal),
    goal(Goal0, Module, Goal).
clause_((Left0 => Body0), Module, Clause) =>
    Clause = (Left => Body),
    (   nonvar(Left0),
        Left0 = (Head0, Guard0)
    ->  Left = (Head, Guard),
        goal(Guard0, Module, Guard)
    ;   Head0 = Left0,
        Left = Head
    ),
    rule(Head0, Body0, Module, Head, Body).
clause_((Head0 :- Body0), Module, Clause) =>
    Clause = (Head :- Body),
    rule(Head0, Body0, Module, Head, Body).
clause_(Fact, Module, Clause) =>
    clause_((Fact :- true), Module, Clause).

rule(Head0, Body0, Module, Head, Body) :-
    goal(Body0, Module, Goal),
    (   nonvar(Head0),
        Head0 = (Left := Result0),
        function_head(Left, Result, Called)
    ->  phrase(evaluated(Result0, Result), After)
    ;   is_dot(Head0, _, _)
    ->  domain_error(dict_function_definition, Head0)
    ;   Called = Head0,
        After = []
    ),
    phrase(evaluated(Called, Head), Goals, [Goal|After]),
    exclude(==(true), Goals, Needed),
    conjunction(Needed, Body).

% `Dict.name(Arguments) := Result` defines name(Arguments, Dict, Result).
function_head(Left, Result, Head) :-
    (   subsumes_term(_:_, Left)
    ->  Left = Module:Inner,
        Head = Module:Plain,
        function_head(Inner, Result, Plain)
    ;   is_dot(Left, Dict, Function),
        must_be(compound, Function),
        compound_name_arguments(Function, Name, Given),
        append(Given, [Dict, Result], Arguments),
        compound_name_arguments(Head, Name, Arguments)
    ).

is_dot(Term, Dict, Function) :-
    compound(Term),
    Term = '.'(Dict, Function).

conjunction([], true).
conjunction([Goal|Goals], Conjunction) :-
    (   Goals == []
    ->  Conjunction = Goal
    ;   Conjunction = (Goal, Rest),
        conjunction(Goals, Rest)
    ).

goal(Goal0, _, Goal), \+ '$has_dots'(Goal0) =>
    Goal = Goal0.
goal((First0, Second0), Module, Goal) =>
    goal(First0, Module, First),
    goal(Second0, Module, Second),
    (   First == First0
    ->  Goal = (First, Second)
    ;   joined(First, Second, Goal)
    ).
goal(Module:Goal0, _, Goal), atom(Module) =>
    Goal = Module:Plain,
    goal(Goal0, Module, Plain).
goal(Goal0, Module, Goal) =>
    phrase(called(Goal0, Module, Plain), Goals, [Plain]),
    conjunction(Goals, Goal).

joined((First, Second), Last, Goal) =>
    Goal = (First, Rest),
    joined(Second, Last, Rest).
joined(First, Last, Goal) =>
    Goal = (First, Last).

% The grammar rules below describe the goals that must run first.
called(Goal0, _, call(Goal)) -->
    { is_dot(Goal0, _, _) },
    !,
    evaluated(Goal0, Goal).
called(Goal0, Module, Goal) -->
    { Goal0 \= _:_,
      '$meta_modes'(Module:Goal0, Modes)
    },
    !,
    { compound_name_arguments(Goal0, Name, Arguments0) },
    foldl(argument(Module), Modes, Arguments0, Arguments),
    { compound_name_arguments(Goal, Name, Arguments) }.
called(Goal0, _, Goal) -->
    evaluated(Goal0, Goal).

argument(_, _, Term, Term) -->
    { \+ '$has_dots'(Term) },
    !.
argument(Module, Count, Parameters0>>Body0, Parameters>>Body) -->
    { integer(Count),
      takes_all(Parameters0, Count)
    },
    !,
    evaluated(Parameters0, Parameters),
    { goal(Body0, Module, Body) }.
argument(Module, 0, Goal0, Goal) -->
    !,
    { goal(Goal0, Module, Goal) }.
argument(Module, ^, Variables0^Goal0, Variables^Goal) -->
    !,
    evaluated(Variables0, Variables),
    argument(Module, ^, Goal0, Goal).
argument(Module, ^, Goal0, New^Goal) -->
    !,
    % The variables that hold the values must not group the solutions.
    { goal(Goal0, Module, Goal),
      term_variables(Goal0, Old),
      term_variables(Old-Goal, All),
      append(Old, New, All)
    }.
argument(_, _, Term0, Term) -->
    evaluated(Term0, Term).

% A lambda with these parameters passes none of Count arguments on to its body.
takes_all(Parameters, Count) :-
    (   subsumes_term(_/_, Parameters)
    ->  Parameters = _/List
    ;   List = Parameters
    ),
    is_list(List),
    length(List, Count).

% Term is Term0 with a variable for each function, innermost first.
evaluated(Term0, Term) -->
    (   { \+ compound(Term0) }
    ->  { Term = Term0 }
    ;   { Term0 = '.'(Dict0, Function0) }
    ->  evaluated(Dict0, Dict),
        evaluated(Function0, Function),
        ['.'(Dict, Function, Term)]
    ;   { compound_name_arguments(Term0, Name, Arguments0),
          same_length(Arguments0, Arguments),
          compound_name_arguments(Term, Name, Arguments)
        },
        foldl(evaluated, Arguments0, Arguments)
    ).
