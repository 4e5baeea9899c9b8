:- module(record,
          [(record)/1, current_record/2, current_record_predicate/2, op(1150, fx, record)]).

/** <module> Compound terms whose arguments have names */

:- meta_predicate record(:), current_record(?, :), current_record_predicate(?, :).
:- multifile declared/4, error:has_type/2.     % declared(Name, Module, Declaration, Indicators)
:- '$declare'(definition, [(record)/1]).

%!  record(:Declarations) is det.
%
%   As a directive, `:- record point(x:integer=0, y)` defines default_point/1, is_point/1,
%   make_point/2,3, point_data/3, set_point_field/3 and set_point_fields/3,4, and for each field
%   point_x/2, set_x_of_point/2,3 and nb_set_x_of_point/2. A field's type and default are optional.
record(Module:Declarations) :-
    (   source_location(_, _)
    ->  comma_list(Declarations, List),
        maplist(define(Module), List)
    ;   throw(error(context_error(nodirective, record(Declarations)), _))
    ).

define(Module, Declaration) :-
    must_be(compound, Declaration),
    compound_name_arguments(Declaration, Name, Arguments),
    foldl(field, Arguments, Fields, 1, _),
    findall(Clause, record_clause(Name, Fields, Module, Clause), Clauses),
    findall(Functor/Arity,
            ( member((Head :- _), Clauses), functor(Head, Functor, Arity) ),
            Indicators0),
    list_to_set(Indicators0, Indicators),
    compile_aux_clauses([record:declared(Name, Module, Declaration, Indicators)|Clauses]).

field(Argument, field(Position, Name, Type, Default), Position, Next) :-
    Next is Position + 1,
    must_be(nonvar, Argument),
    ( Argument = (Typed = Default) -> true ; Typed = Argument ),
    ( nonvar(Typed), Typed = Name:Type -> true ; Name-Type = Typed-any ),
    must_be(atom, Name).

record_clause(Name, Fields, Module, (Head :- Body)) :-
    length(Fields, Arity),
    functor(Record, Name, Arity),
    (   whole(Name, Fields, Module, Record, Parts, Arguments, Body)
    ;   member(Field, Fields),
        part(Name, Field, Module, Record, Parts, Arguments, Body)
    ),
    goal(Parts, Arguments, Head).

goal(Parts, Arguments, Goal) :-
    atomic_list_concat(Parts, '_', Name),
    Goal =.. [Name|Arguments].

% Each answer is a clause: the parts of its name, its arguments and its body.
whole(Name, Fields, Module, Record, [is, Name], [Term],
      (nonvar(Term), Term = Record, record:fit(Fields, Module, Record))).
whole(Name, Fields, _, Record, [default, Name], [Record], true) :-
    maplist(arg(4), Fields, Defaults),
    Record =.. [Name|Defaults].
whole(Name, _, _, _, [make, Name], [Values, New], Make) :-
    goal([make, Name], [Values, New, []], Make).
whole(Name, _, _, _, [make, Name], [Values, New, Rest], (Default, Set)) :-
    goal([default, Name], [Old], Default),
    goal([set, Name, fields], [Values, Old, New, Rest], Set).
whole(Name, Fields, _, Record, [Name, data], [Key, Record, Value], true) :-
    member(field(Position, Key, _, _), Fields),
    arg(Position, Record, Value).
whole(Name, _, _, _, [set, Name, fields], [Values, Old, New], Set) :-
    goal([set, Name, fields], [Values, Old, New, []], Set).
whole(Name, _, Module, _, [set, Name, fields], [Values, Old, New, Rest],
      record:set_fields(Values, Module:Set, Old, New, Rest)) :-
    goal([set, Name, field], [], Set).
whole(Name, Fields, _, _, [set, Name, field], [Named, Old, New], Set) :-
    member(field(_, Key, _, _), Fields),
    Named =.. [Key, Value],
    goal([set, Key, of, Name], [Value, Old, New], Set).

part(Name, field(Position, Key, _, _), _, Record, [Name, Key], [Record, Value], true) :-
    arg(Position, Record, Value).
part(Name, field(Position, Key, Type, _), Module, Record, Parts, Arguments, Body) :-
    change(Position, Record, Value, Verb, Arguments, Change),
    Parts = [Verb, Key, of, Name],
    (   Type == any
    ->  Body = Change
    ;   Body = (record:require_type(Type, Module, Value), Change)
    ).

change(Position, _, Value, set, [Value, Record], setarg(Position, Record, Value)).
change(Position, Old, Value, set, [Value, Old, New], true) :-
    Old =.. [Name|Before],
    nth1(Position, Before, _, Others),
    nth1(Position, After, Value, Others),
    New =.. [Name|After].
change(Position, _, Value, nb_set, [Value, Record], nb_setarg(Position, Record, Value)).

set_fields([], _, Record, Record, []).
set_fields([Value|Values], Set, Old, New, Rest) :-
    (   call(Set, Value, Old, Next)
    ->  Rest = Others
    ;   Next = Old,
        Rest = [Value|Others]
    ),
    set_fields(Values, Set, Next, New, Others).

fit(Fields, Module, Record) :-
    forall(( member(field(Position, _, Type, _), Fields), arg(Position, Record, Value) ),
           ( field_type(Type, Module, Actual), is_of_type(Actual, Value) )).

require_type(Type, Module, Value) :-
    field_type(Type, Module, Actual),
    must_be(Actual, Value).

% The name of a record is a type in the module that declares it.
field_type(Type, Module, Actual) :-
    (   atom(Type),
        declared(Type, Module, _, _)
    ->  Actual = record(Module:Type)
    ;   Type = list(Element)
    ->  Actual = list(Inner),
        field_type(Element, Module, Inner)
    ;   Actual = Type
    ).

error:has_type(record(Module:Name), Term) :-
    goal([is, Name], [Term], Test),
    call(Module:Test).

%!  current_record(?Name, :Declaration) is nondet.
%
%   The record Name was declared as Declaration.
current_record(Name, Module:Declaration) :-
    declared(Name, Module, Declaration, _).

%!  current_record_predicate(?Name, :Indicator) is nondet.
%
%   Indicator is one of the predicates that were made for the record Name.
current_record_predicate(Name, Module:Indicator) :-
    declared(Name, Module, _, Indicators),
    member(Indicator, Indicators).
