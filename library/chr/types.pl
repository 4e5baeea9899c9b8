:- module(chr_types, [read_types/2, resolve_type/3, check_rule_types/3, type_check_goal/4]).

/** <module> The types of CHR constraints

The types of a program are a list of data(Type, Constructors) and alias(Type, Other). Rules are
checked against them when they are compiled, and with the option `debug` on, so is each call.
*/

:- use_module(library(chr/rules)).
:- use_module(library(chr/messages)).

% built_in(?Type, ?Value, -Test)
built_in(any, _, true).
built_in(chr_identifier, _, true).
built_in(chr_identifier(_), _, true).
built_in(int, Value, integer(Value)).
built_in(natural, Value, (integer(Value), Value >= 0)).
built_in(dense_int, Value, (integer(Value), Value >= 0)).
built_in(float, Value, float(Value)).
built_in(number, Value, number(Value)).
built_in(chr_enum(Values), Value, (nonvar(Value), memberchk(Value, Values))).

%   Declarations

%!  read_types(+Declarations, -Types) is det.
%
%   Declarations has a pair Declaration-Place for each use of chr_type/1.
read_types(Declarations, Types) :-
    fold_checked(add_type, Declarations, [], Placed),
    pairs_keys(Placed, Written),
    fold_checked(add_resolved(Written), Placed, [], Types).

add_type(Declaration, Place, Placed, [Definition-Place|Placed]) :-
    definition(Declaration, Definition),
    Definition =.. [_, Type, Body],
    (   callable(Type),
        Type =.. [_|Parameters],
        term_variables(Type-Body, Variables),
        Variables == Parameters
    ->  true
    ;   reject(bad_type(Declaration))
    ),
    (   \+ \+ ( built_in(Type, _, _) ; member(Other-_, Placed), arg(1, Other, Type) )
    ->  reject(type_defined_twice(Type))
    ;   true
    ).

definition(Declaration, Definition) :-
    (   subsumes_term(--->(_, _), Declaration)
    ->  Declaration = --->(Type, Body),
        phrase(alternatives(Body), Constructors),
        Definition = data(Type, Constructors)
    ;   subsumes_term(_ == _, Declaration)
    ->  Declaration = (Type == Other),
        Definition = alias(Type, Other)
    ;   Definition = data(Declaration, [])
    ).

alternatives(Body) -->
    (   { var(Body) }
    ->  { reject(bad_type(Body)) }
    ;   { Body = (Left ; Right) }
    ->  alternatives(Left),
        alternatives(Right)
    ;   [Body]
    ).

add_resolved(Written, alias(Type, Other), _, Types, [alias(Type, Resolved)|Types]) :-
    expand(Written, [], Other, Resolved).
add_resolved(Written, data(Type, Constructors), _, Types, [data(Type, Resolved)|Types]) :-
    maplist(expand_arguments(Written, []), Constructors, Resolved).

%!  resolve_type(+Types, +Type, -Resolved) is det.
%
%   Resolved is the type of a constraint's argument, without aliases. Rejects an unknown one.
resolve_type(Types, Type, Resolved) :-
    (   ground(Type)
    ->  expand(Types, [], Type, Resolved)
    ;   reject(open_type(Type))
    ).

% Inside holds the aliases that are being expanded.
expand(Types, Inside, Type, Resolved) :-
    (   ( var(Type) ; built_in(Type, _, _) )
    ->  Resolved = Type
    ;   expand_arguments(Types, Inside, Type, Plain),
        functor(Type, Name, Arity),
        (   instance_of(Types, alias(Plain, Other))
        ->  (   memberchk(Name/Arity, Inside)
            ->  reject(cyclic_alias(Type))
            ;   expand(Types, [Name/Arity|Inside], Other, Resolved)
            )
        ;   instance_of(Types, data(Plain, _))
        ->  Resolved = Plain
        ;   reject(unknown_type(Type))
        )
    ).

expand_arguments(Types, Inside, Term, Resolved) :-
    (   compound(Term)
    ->  mapargs(expand(Types, Inside), Term, Resolved)
    ;   Resolved = Term
    ).

instance_of(Types, Definition) :-
    member(General, Types),
    \+ General \= Definition,
    !,
    copy_term(General, Definition).

% Value, which is bound, has the outer form of Type. Its arguments must have the types they are
% paired with in Parts.
fits(Types, Type, Value, Parts) :-
    (   built_in(Type, Value, Test)
    ->  call(Test),
        Parts = []
    ;   instance_of(Types, data(Type, Constructors)),
        member(Constructor, Constructors),
        same_functor(Constructor, Value)
    ->  Constructor =.. [_|ArgumentTypes],
        Value =.. [_|Arguments],
        pairs_keys_values(Parts, Arguments, ArgumentTypes)
    ).

%   Checking rules

%!  check_rule_types(+Types, +Constraints, +Rule) is det.
%
%   Rejects a rule whose heads, or the constraints in whose body, cannot have the declared types.
check_rule_types(Types, Constraints, rule(_, _, Heads, _, Body, _)) :-
    maplist(arg(2), Heads, HeadGoals),
    conjuncts(Body, BodyGoals),
    append(HeadGoals, BodyGoals, Goals),
    foldl(check_goal(Types, Constraints), Goals, [], _).

% Uses has a use(Variable, Type, Goal) for each variable met so far.
check_goal(Types, Constraints, Goal, Uses0, Uses) :-
    (   callable(Goal),
        functor(Goal, Name, Arity),
        memberchk(constraint(Name/Arity, _, ArgumentTypes), Constraints)
    ->  Goal =.. [_|Arguments],
        pairs_keys_values(Parts, Arguments, ArgumentTypes),
        foldl(check_part(Types, Goal), Parts, Uses0, Uses)
    ;   Uses = Uses0
    ).

check_part(Types, Goal, Value-Type, Uses0, Uses) :-
    (   var(Value)
    ->  (   member(use(Variable, Other, Earlier), Uses0),
            Variable == Value,
            \+ overlap(Type, Other)
        ->  reject(type_clash(Value, Other, Earlier, Type, Goal))
        ;   Uses = [use(Value, Type, Goal)|Uses0]
        )
    ;   fits(Types, Type, Value, Parts)
    ->  foldl(check_part(Types, Goal), Parts, Uses0, Uses)
    ;   reject(wrong_type(Value, Type, Goal))
    ).

overlap(Type, Other) :-
    (   member(Either, [Type, Other]),
        memberchk(Either, [any, chr_identifier, chr_identifier(_), chr_enum(_)])
    ->  true
    ;   member(Family, [[int, natural, dense_int, number], [float, number]]),
        subset([Type, Other], Family)
    ->  true
    ;   Type =.. [Name|Parameters],
        Other =.. [Name|Others],
        maplist(overlap, Parameters, Others)
    ).

%   Checking calls

%!  type_check_goal(+Key, +Type, ?Value, -Goal) is det.
%
%   Goal checks Value when it runs. The program's types must be in a fact `Key:types(Types)`.
type_check_goal(Key, Type, Value, Goal) :-
    Check = chr_types:check(Key, Value-Type),
    (   built_in(Type, Value, Test)
    ->  (   Test == true
        ->  Goal = true
        ;   Goal = ( Test -> true ; Check )
        )
    ;   Goal = Check
    ).

check(Key, Part) :-
    Key:types(Types),
    check_parts([Part], Types).

check_parts([], _).
check_parts([Value-Type|Parts], Types) :-
    (   Type == any
    ->  Rest = Parts
    ;   var(Value)
    ->  check_later(Value, Type-Types),
        Rest = Parts
    ;   fits(Types, Type, Value, Inner)
    ->  append(Inner, Parts, Rest)
    ;   throw(error(type_error(Type, Value), context(_, 'CHR Runtime Type Error')))
    ),
    check_parts(Rest, Types).

check_later(Variable, Check) :-
    (   get_attr(Variable, chr_types, Checks)
    ->  (   memberchk(Check, Checks)
        ->  true
        ;   put_attr(Variable, chr_types, [Check|Checks])
        )
    ;   put_attr(Variable, chr_types, [Check])
    ).

attr_unify_hook([], _).
attr_unify_hook([Type-Types|Checks], Value) :-
    check_parts([Value-Type], Types),
    attr_unify_hook(Checks, Value).

attribute_goals(_) --> [].
