:- module(prolog_operator,
          [pop_operators/0, pop_operators/1, push_op/3, push_operators/1, push_operators/2]).

/** <module> Operators that are defined for a while */

:- meta_predicate push_op(+, +, :), push_operators(:), push_operators(:, -).
:- dynamic pushed/1.        % pushed(Undo), latest first

%!  push_operators(:Operators) is det.
%!  push_operators(:Operators, -Undo) is det.
%
%   Defines each op(Priority, Type, Names) of the list Operators, until pop_operators/0 or
%   pop_operators(Undo). If one of them is in error, none is defined.
push_operators(Operators) :-
    push_operators(Operators, Undo),
    asserta(pushed(Undo)).

push_operators(Module:Operators, Undo) :-
    must_be(list, Operators),
    foldl(single_names(Module), Operators, Definitions, []),
    maplist(present_definition, Definitions, Present),
    catch(maplist(call, Definitions), Error, ( restore_changed(Present), throw(Error) )),
    Undo = Present.

single_names(Module, Operator) -->
    { must_be(nonvar, Operator) },
    (   { Operator = op(Priority, Type, Qualified) }
    ->  { strip_module(Module:Qualified, Home, Plain),
          ( Plain = [_|_] -> Names = Plain ; Names = [Plain] )
        },
        foldl(single_name(Priority, Type, Home), Names)
    ;   { type_error(operator_definition, Operator) }
    ).

single_name(Priority, Type, Module, Qualified) -->
    { strip_module(Module:Qualified, Home, Name) },
    [op(Priority, Type, Home:Name)].

% A definition replaces the one of its class, and the priority 0 removes it.
present_definition(op(_, Type, Name), Present) :-
    must_be(atom, Type),
    (   class(Type, Class),
        class(OldType, Class),
        current_op(Priority, OldType, Name)
    ->  Present = op(Priority, OldType, Name)
    ;   Present = op(0, Type, Name)
    ).

class(fx, prefix).
class(fy, prefix).
class(xfx, infix).
class(xfy, infix).
class(yfx, infix).
class(xf, postfix).
class(yf, postfix).

% The definition that was refused cannot be put back either, and need not be.
restore_changed(Definitions) :-
    forall(( member(Definition, Definitions), \+ present_definition(Definition, Definition) ),
           Definition).

%!  push_op(+Priority, +Type, :Names) is det.
%
%   As op/3, but undone together with the latest push_operators/1.
push_op(Priority, Type, Names) :-
    push_operators([op(Priority, Type, Names)], Own),
    (   retract(pushed(Earlier))
    ->  append(Own, Earlier, Undo)
    ;   Undo = Own
    ),
    asserta(pushed(Undo)).

%!  pop_operators is semidet.
%!  pop_operators(+Undo) is det.
%
%   Undoes the latest push_operators/1, and fails if there is none; or undoes the
%   push_operators/2 that gave Undo.
pop_operators :-
    once(retract(pushed(Undo))),
    pop_operators(Undo).

pop_operators(Undo) :-
    must_be(list, Undo),
    maplist(call, Undo).
