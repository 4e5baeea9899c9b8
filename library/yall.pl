:- module(yall,
          [ (>>)/2, (>>)/3, (>>)/4, (>>)/5, (>>)/6, (>>)/7, (>>)/8, (>>)/9,
            (/)/2, (/)/3, (/)/4, (/)/5, (/)/6, (/)/7, (/)/8, (/)/9,
            is_lambda/1, lambda_calls/2, lambda_calls/3
          ]).

/** <module> Lambda expressions

`Free/[X1, ...]>>Goal` is built in. This file adds `Free/Goal`, a lambda without parameters, and
the predicates that inspect lambdas.
*/

:- meta_predicate
    /(?, 0), /(?, 1, ?), /(?, 2, ?, ?), /(?, 3, ?, ?, ?), /(?, 4, ?, ?, ?, ?),
    /(?, 5, ?, ?, ?, ?, ?), /(?, 6, ?, ?, ?, ?, ?, ?), /(?, 7, ?, ?, ?, ?, ?, ?, ?).

%!  /(+Free, :Goal) is nondet.
%
%   Calls a copy of Goal that shares only the variables in Free, a term `{X, ...}`. Further
%   arguments are added to the copy.
/(Free, Goal) :-
    fresh_goal(Free, Goal, Copy),
    call(Copy).
/(Free, Goal, A) :-
    fresh_goal(Free, Goal, Copy),
    call(Copy, A).
/(Free, Goal, A, B) :-
    fresh_goal(Free, Goal, Copy),
    call(Copy, A, B).
/(Free, Goal, A, B, C) :-
    fresh_goal(Free, Goal, Copy),
    call(Copy, A, B, C).
/(Free, Goal, A, B, C, D) :-
    fresh_goal(Free, Goal, Copy),
    call(Copy, A, B, C, D).
/(Free, Goal, A, B, C, D, E) :-
    fresh_goal(Free, Goal, Copy),
    call(Copy, A, B, C, D, E).
/(Free, Goal, A, B, C, D, E, F) :-
    fresh_goal(Free, Goal, Copy),
    call(Copy, A, B, C, D, E, F).
/(Free, Goal, A, B, C, D, E, F, G) :-
    fresh_goal(Free, Goal, Copy),
    call(Copy, A, B, C, D, E, F, G).

fresh_goal(Free, Goal, Copy) :-
    (   is_free(Free)
    ->  copy_term_nat(Free-Goal, Free-Copy)
    ;   must_be(nonvar, Free),
        type_error(lambda_free, Free)
    ).

is_free(Free) :-
    nonvar(Free),
    (   Free = {_}
    ->  true
    ;   Free == {}
    ).

%!  is_lambda(@Term) is semidet.
%
%   Term is a well-formed lambda expression.
is_lambda(Term) :-
    nonvar(Term),
    (   Term = (Head>>Body)
    ->  parameters(Head, _)
    ;   Term = Free/Body,
        is_free(Free)
    ),
    strip_module(Body, _, Goal),
    callable(Goal).

parameters(Head, Parameters) :-
    (   nonvar(Head),
        Head = Free/Parameters
    ->  is_free(Free)
    ;   Parameters = Head
    ),
    is_list(Parameters).

%!  lambda_calls(+Call, -Goal) is det.
%
%   Goal is what Call, a lambda with its arguments as in `>>(Parameters, Body, A1, ...)`, runs.
lambda_calls(Call, Goal) :-
    compound_name_arguments(Call, Name, [Head, Body|Arguments]),
    compound_name_arguments(Lambda, Name, [Head, Body]),
    lambda_calls(Lambda, Arguments, Goal).

%!  lambda_calls(+Lambda, +Arguments, -Goal) is det.
%
%   Goal is what Lambda runs when called with Arguments, a list or a number of arguments.
lambda_calls(Lambda, Count, Goal), integer(Count) =>
    length(Arguments, Count),
    lambda_calls(Lambda, Arguments, Goal).
lambda_calls(Free/Body, Arguments, Goal) =>
    fresh_goal(Free, Body, Copy),
    extend_goal(Copy, Arguments, Goal).
lambda_calls(Head>>Body, Arguments, Goal) =>
    (   nonvar(Head),
        Head = Free/Parameters
    ->  true
    ;   Free = {},
        Parameters = Head
    ),
    must_be(list, Parameters),
    fresh_goal(Free, Parameters-Body, Bound-Copy),
    (   append(Bound, Extra, Arguments)
    ->  extend_goal(Copy, Extra, Goal)
    ;   domain_error(lambda_parameters, Head>>Body)
    ).
