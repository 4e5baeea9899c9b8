:- module(arithmetic, [arithmetic_function/1, arithmetic_expression_value/2]).

/** <module> A program's own arithmetic functions

A call of such a function is moved out of its expression while the clause is loaded, so is/2 itself
never sees one.
*/

:- meta_predicate arithmetic_function(:), arithmetic_expression_value(:, -).
:- multifile function/3.    % function(Name, Arity, Module)
:- '$declare'(definition, [arithmetic_function/1]).

%!  arithmetic_function(:Indicator) is det.
%
%   As a directive, `:- arithmetic_function(twice/1)` lets the clauses after it use twice(X) in
%   is/2 and in comparisons. The predicate twice/2 computes it.
arithmetic_function(Module:Indicator) :-
    (   \+ source_location(_, _)
    ->  throw(error(context_error(nodirective, arithmetic_function(Indicator)), _))
    ;   Indicator = Name/Arity
    ->  must_be(atom, Name),
        must_be(nonneg, Arity),
        compile_aux_clauses([arithmetic:function(Name, Arity, Module)])
    ;   type_error(predicate_indicator, Indicator)
    ).

%!  arithmetic_expression_value(:Expression, -Value) is det.
%
%   As is/2, for an expression that is built at run time and may hold the program's functions.
arithmetic_expression_value(Module:Expression, Value) :-
    must_be(acyclic, Expression),
    phrase(calls(Module, Expression, Plain), Goals),
    maplist(call_in(Module), Goals),
    Value is Plain.

call_in(Module, Goal) :-
    call(Module:Goal).

% The goals that compute the program's functions, after which Plain has the value of Expression.
calls(Module, Expression, Plain) -->
    (   { callable(Expression), Expression \= [_|_], Expression =.. [Name|Arguments] }
    ->  (   { length(Arguments, Arity), is_function(Module, Name, Arity) }
        ->  foldl(value(Module), Arguments, Values),
            { append(Values, [Plain], All), Goal =.. [Name|All] },
            [Goal]
        ;   foldl(calls(Module), Arguments, Plains),
            { Plain =.. [Name|Plains] }
        )
    ;   { Plain = Expression }
    ).

value(Module, Expression, Value) -->
    calls(Module, Expression, Plain),
    ( { callable(Plain) } -> [Value is Plain] ; { Value = Plain } ).

is_function(Module, Name, Arity) :-
    function(Name, Arity, Home),
    (   memberchk(Home, [Module, user])
    ->  true
    ;   Computed is Arity + 1,
        functor(Head, Name, Computed),
        predicate_property(Module:Head, imported_from(Home))
    ).

% Term is an expression that is/2 knows, apart from its variables. Packs ask this by name.
evaluable(Term) :-
    (   ( var(Term) ; number(Term) ; Term = [_] )
    ->  true
    ;   callable(Term),
        current_arithmetic_function(Term),
        forall(( compound(Term), arg(_, Term, Argument) ), evaluable(Argument))
    ).

evaluates(Value is Right, Module, Value is Plain) -->
    !,
    calls(Module, Right, Plain).
evaluates(Comparison, Module, Plain) -->
    { Comparison =.. [Name|Sides], Sides = [_, _], memberchk(Name, [=:=, =\=, <, >, =<, >=]) },
    foldl(calls(Module), Sides, Plains),
    { Plain =.. [Name|Plains] }.

system:goal_expansion(Goal, Expanded) :-
    prolog_load_context(module, Module),
    phrase(evaluates(Goal, Module, Plain), Goals, [Plain]),
    Goals = [_, _|_],
    comma_list(Expanded, Goals).
