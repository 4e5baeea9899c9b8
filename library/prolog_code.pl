:- module(prolog_code,
          [ body_term_calls/2, comma_list/2, extend_goal/3, head_name_arity/3, is_control_goal/1,
            is_predicate_indicator/1, mkconj/3, mkdisj/3, most_general_goal/2, pi_head/2,
            semicolon_list/2
          ]).

/** <module> Building and taking apart goals */

:- meta_predicate body_term_calls(:, -).

%!  body_term_calls(:Body, -Goal) is nondet.
%
%   Goal is Body, or a goal that it calls through control constructs and meta-predicates.
body_term_calls(Module:Body, Goal) :-
    called(Body, Module, Module, Goal).

called(Body, Module, Home, Goal) :-
    strip_module(Module:Body, Inner, Plain),
    callable(Plain),
    (   ( Inner == Home -> Goal = Plain ; Goal = Inner:Plain )
    ;   predicate_property(Inner:Plain, meta_predicate(Modes)),
        arg(Position, Modes, Mode),
        arg(Position, Plain, Argument),
        nonvar(Argument),
        argument_goal(Mode, Argument, Called),
        called(Called, Inner, Home, Goal)
    ).

argument_goal(Count, Closure, Goal) :-
    integer(Count),
    callable(Closure),
    length(Extra, Count),
    extend_goal(Closure, Extra, Goal).
argument_goal(^, Argument, Goal) :-
    ( nonvar(Argument), Argument = _^Inner -> argument_goal(^, Inner, Goal) ; Goal = Argument ).
argument_goal(//, Body, Goal) :-
    dcg_translate_rule((body --> Body), (_ :- Goal)).

%!  comma_list(?Conjunction, ?Goals) is semidet.
%
%   Goals lists the parts of Conjunction, however it is nested.
comma_list(Conjunction, Goals) :-
    operands(',', Conjunction, Goals).

%!  semicolon_list(?Disjunction, ?Goals) is semidet.
%
%   Goals lists the branches of Disjunction, however it is nested.
semicolon_list(Disjunction, Goals) :-
    operands(;, Disjunction, Goals).

operands(Operator, Term, List) :-
    (   var(Term),
        is_list(List)
    ->  List = [First|Rest],
        joined(Rest, First, Operator, Term)
    ;   parts(Term, Operator, List, [])
    ).

joined([], Last, _, Last).
joined([Next|Rest], First, Operator, Term) :-
    compound_name_arguments(Term, Operator, [First, Right]),
    joined(Rest, Next, Operator, Right).

parts(Term, Operator) -->
    (   { compound(Term),
          compound_name_arguments(Term, Operator, [Left, Right])
        }
    ->  parts(Left, Operator),
        parts(Right, Operator)
    ;   [Term]
    ).

%!  mkconj(+A, +B, -Conjunction) is det.
%
%   Conjunction is (A, B), leaving out a side that is `true`.
mkconj(true, B, Conjunction) => Conjunction = B.
mkconj(A, true, Conjunction) => Conjunction = A.
mkconj((A1, A2), B, Conjunction) =>
    mkconj(A2, B, Rest),
    mkconj(A1, Rest, Conjunction).
mkconj(A, B, Conjunction) => Conjunction = (A, B).

%!  mkdisj(+A, +B, -Disjunction) is det.
%
%   Disjunction is (A ; B), leaving out a side that is `false` or `fail`.
mkdisj(A, B, Disjunction) :-
    (   is_false(A)
    ->  Disjunction = B
    ;   is_false(B)
    ->  Disjunction = A
    ;   Disjunction = (A ; B)
    ).

is_false(Goal) :-
    (   Goal == false
    ->  true
    ;   Goal == fail
    ).

%!  extend_goal(+Closure, +Arguments, -Goal) is det.
%
%   Goal is Closure with Arguments added, as call/N would run it.
extend_goal(Closure, [], Goal) => Goal = Closure.
extend_goal(Closure, Arguments, Goal), var(Closure) => Goal =.. [call, Closure|Arguments].
extend_goal(Module:Closure, Arguments, Goal) =>
    Goal = Module:Extended,
    extend_goal(Closure, Arguments, Extended).
extend_goal(Closure, Arguments, Goal) =>
    must_be(callable, Closure),
    (   atom(Closure)
    ->  compound_name_arguments(Goal, Closure, Arguments)
    ;   compound_name_arguments(Closure, Name, Given),
        append(Given, Arguments, All),
        compound_name_arguments(Goal, Name, All)
    ).

%!  pi_head(?Indicator, ?Head) is det.
%
%   Head is a most general call of the predicate Name/Arity or Name//Arity.
pi_head(Module:Indicator, Head) =>
    Head = Module:Plain,
    pi_head(Indicator, Plain).
pi_head(Indicator, Module:Head) =>
    Indicator = Module:Plain,
    pi_head(Plain, Head).
pi_head(Name//Count, Head) =>
    Arity is Count + 2,
    functor(Head, Name, Arity).
pi_head(Indicator, Head) =>
    (   Indicator = Name/Arity
    ->  functor(Head, Name, Arity)
    ;   type_error(predicate_indicator, Indicator)
    ).

%!  head_name_arity(?Head, ?Name, ?Arity) is det.
%
%   Like functor/3, where Head and Name may carry a module.
head_name_arity(Head, Name, Arity) :-
    (   (   nonvar(Head),
            Head = Module:Plain
        ;   nonvar(Name),
            Name = Module:PlainName
        )
    ->  Head = Module:Plain,
        Name = Module:PlainName,
        functor(Plain, PlainName, Arity)
    ;   functor(Head, Name, Arity)
    ).

%!  most_general_goal(+Goal, -General) is det.
%
%   General calls the same predicate as Goal, with fresh arguments.
most_general_goal(Goal, General) :-
    head_name_arity(Goal, Name, Arity),
    head_name_arity(General, Name, Arity).

%!  is_control_goal(@Goal) is semidet.
%
%   Goal is a conjunction, disjunction, if-then or negation.
is_control_goal(Goal) :-
    nonvar(Goal),
    \+ \+ memberchk(Goal, [(_, _), (_ ; _), (_ -> _), (_ *-> _), '|'(_, _), \+ _]).

%!  is_predicate_indicator(@Term) is semidet.
%
%   Term is Name/Arity or Name//Arity, perhaps with a module.
is_predicate_indicator(Module:Term) => atom(Module), is_predicate_indicator(Term).
is_predicate_indicator(Name/Arity) => atom(Name), is_of_type(nonneg, Arity).
is_predicate_indicator(Name//Arity) => atom(Name), is_of_type(nonneg, Arity).
is_predicate_indicator(_) => fail.
