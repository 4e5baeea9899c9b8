:- module(json_convert,
          [(json_object)/1, json_to_prolog/2, prolog_to_json/2, op(1150, fx, json_object)]).

/** <module> Between JSON objects and a program's own terms

The JSON side is the one that json_read/2 gives, with objects as json([Name = Value, ...]).
*/

:- use_module(library(json)).

:- meta_predicate json_object(:), json_to_prolog(+, :), prolog_to_json(:, -).
:- multifile object/4.      % object(Term, Module, Fields, Constants)
:- '$declare'(definition, [(json_object)/1]).

%!  json_object(:Declarations) is det.
%
%   As a directive, `:- json_object point(x:integer, y:integer=0) + [type=point]` says that
%   point(X, Y) stands for an object with the members x and y, and the constant member type. The
%   types, the defaults and the constants are optional.
%
%   A type is one that must_be/2 knows, Name/Arity or Name for another such term, `Type1|Type2`, or
%   `null` for a member that is absent and an argument that is unbound.
json_object(Module:Declarations) :-
    (   source_location(_, _)
    ->  comma_list(Declarations, List),
        maplist(object_clause(Module), List, Clauses),
        compile_aux_clauses(Clauses)
    ;   throw(error(context_error(nodirective, json_object(Declarations)), _))
    ).

object_clause(Context, Qualified, json_convert:object(Term, Module, Fields, Constants)) :-
    strip_module(Context:Qualified, Module, Declaration),
    must_be(callable, Declaration),
    ( Declaration = Record + Constants -> true ; Record-Constants = Declaration-[] ),
    must_be(list, Constants),
    Record =.. [Name|Arguments],
    maplist(field, Arguments, Values, Fields),
    Term =.. [Name|Values].

field(Argument, Value, field(Name, Type, Default, Value)) :-
    must_be(nonvar, Argument),
    ( Argument = (Typed = Given) -> Default = default(Given) ; Typed-Default = Argument-none ),
    ( nonvar(Typed), Typed = Name:Type -> true ; Name-Type = Typed-any ),
    must_be(atom, Name).

visible_object(Module, Term, Fields, Constants) :-
    (   object(Term, Module, Fields, Constants)
    ;   Module \== user,
        object(Term, user, Fields, Constants)
    ).

% The type describes terms that stand for objects.
is_object_type(Type, Module, Term) :-
    callable(Term),
    functor(Term, Name, Arity),
    (   Type = Name/Arity
    ->  true
    ;   Type == Name,
        \+ \+ visible_object(Module, Term, _, _)
    ).

has_plain_type(Type, Value) :-
    catch(is_of_type(Type, Value), error(existence_error(type, _), _), fail).

is_list_type(list).
is_list_type(list(_)).

%!  prolog_to_json(:Term, -JSON) is det.
%
%   JSON is Term with each declared term in it made an object. A `boolean` argument may be true, on
%   or 1, or false, fail, off or 0.
%
%   @error type_error(json_term, Part) if a part is neither declared nor JSON already.
prolog_to_json(Module:Term, JSON) :-
    must_be(acyclic, Term),
    to_json(Module, Term, Converted),
    JSON = Converted.

to_json(Module, Term, JSON) :-
    must_be(nonvar, Term),
    (   is_list(Term)
    ->  maplist(to_json(Module), Term, JSON)
    ;   visible_object(Module, Term, Fields, Constants),
        foldl(member_of(Module), Fields, Members, Constants)
    ->  JSON = json(Members)
    ;   is_json_term(Term)
    ->  JSON = Term
    ;   type_error(json_term, Term)
    ).

member_of(Module, field(Name, Type, _, Value)) -->
    (   { var(Value), may_be_absent(Type) }
    ->  []
    ;   { typed_to_json(Type, Module, Value, JSON) },
        [Name = JSON]
    ).

may_be_absent(null).
may_be_absent((Either | Or)) :-
    ( may_be_absent(Either) -> true ; may_be_absent(Or) ).

typed_to_json(Type, Module, Value, JSON) :-
    (   Type = (Either | Or)
    ->  (   typed_to_json(Either, Module, Value, JSON)
        ->  true
        ;   typed_to_json(Or, Module, Value, JSON)
        )
    ;   Type == boolean
    ->  prolog_bool_to_json(Value, JSON)
    ;   ( Type == any ; is_list_type(Type), is_list(Value) ; is_object_type(Type, Module, Value) )
    ->  to_json(Module, Value, JSON)
    ;   has_plain_type(Type, Value),
        JSON = Value
    ).

prolog_bool_to_json(Value, @(Name)) :-
    must_be(nonvar, Value),
    (   memberchk(Value, [true, on, 1, @(true)])
    ->  Name = true
    ;   memberchk(Value, [false, fail, off, 0, @(false)]),
        Name = false
    ).

%!  json_to_prolog(+JSON, :Term) is det.
%
%   Term is JSON with each object that fits a declaration made a term. Of several declarations that
%   fit, the one that accounts for the most members is taken. Other members are dropped.
json_to_prolog(JSON, Module:Term) :-
    must_be(acyclic, JSON),
    from_json(Module, JSON, Converted),
    Term = Converted.

from_json(Module, JSON, Term) :-
    (   is_list(JSON)
    ->  maplist(from_json(Module), JSON, Term)
    ;   subsumes_term(json(_), JSON)
    ->  JSON = json(Members),
        maplist(converted_member(Module), Members, Converted),
        (   best_term(Module, Converted, Found)
        ->  Term = Found
        ;   Term = json(Converted)
        )
    ;   Term = JSON
    ).

converted_member(Module, Name = JSON, Name = Term) :-
    from_json(Module, JSON, Term).

% Only the rank is collected, as the members may be large.
best_term(Module, Members, Term) :-
    findall(Rank, fitting_term(Module, Members, _, Rank), Ranks),
    max_member(Best, Ranks),
    once(fitting_term(Module, Members, Term, Best)).

fitting_term(Module, Members, Term, Used-Saved) :-
    visible_object(Module, Term, Fields, Constants),
    foldl(fill_field(Module, Members), Fields, 0, Filled),
    foldl(match_constant(Members), Constants, Filled, Used),
    length(Fields, Arity),
    length(Constants, Count),
    Saved is Used - Arity - Count.

fill_field(Module, Members, field(Name, Type, Default, Value), Used0, Used) :-
    (   memberchk(Name = Found, Members)
    ->  typed_value(Type, Module, Found, Value),
        Used is Used0 + 1
    ;   ( Default = default(Value) -> true ; may_be_absent(Type) ),
        Used = Used0
    ).

match_constant(Members, Name = Constant, Used0, Used) :-
    (   memberchk(Name = Found, Members)
    ->  Found == Constant,
        Used is Used0 + 1
    ;   Used = Used0
    ).

typed_value(Type, Module, Found, Value) :-
    (   Type = (Either | Or)
    ->  ( typed_value(Either, Module, Found, Value) -> true ; typed_value(Or, Module, Found, Value) )
    ;   Type == boolean
    ->  memberchk(Found-Value, [@(true)-true, @(false)-false])
    ;   ( is_list_type(Type), is_list(Found) ; is_object_type(Type, Module, Found) )
    ->  Value = Found
    ;   has_plain_type(Type, Found),
        Value = Found
    ).
