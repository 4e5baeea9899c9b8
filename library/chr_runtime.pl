:- module(chr_runtime,
          [ chr_leash/1, chr_notrace/0, chr_show_store/1, chr_trace/0, current_chr_constraint/1,
            find_chr_constraint/1
          ]).

/** <module> Looking at the constraint store of CHR programs

These are apart from library(chr) so that they are autoloaded: a program that imports a solver can
look at its store without taking on the operators of CHR.
*/

:- use_module(library(chr/store)).
:- use_module(library(chr/tracer)).

:- meta_predicate current_chr_constraint(:).

% Each compiled file adds stored_at(Module, Key, Name, Arity, Slot, Shown) for each constraint: the
% global variable Key holds its store, and argument Slot of that lists its suspensions.
:- multifile stored_at/6.
:- dynamic stored_at/6.

%!  find_chr_constraint(?Constraint) is nondet.
%
%   Constraint is in the CHR store of some module. Constraints come in the order of their
%   declarations, and those of one name newest first.
find_chr_constraint(Constraint) :-
    in_store(_, Constraint).

%!  current_chr_constraint(:Constraint) is nondet.
%
%   As find_chr_constraint/1, for one module. With `Module:Constraint`, Module may be unbound.
current_chr_constraint(Qualified) :-
    innermost(Qualified, Module, Constraint),
    in_store(Module, Constraint).

innermost(Outer:Term, Module, Constraint) :-
    (   nonvar(Term),
        Term = _:_
    ->  innermost(Term, Module, Constraint)
    ;   Module = Outer,
        Constraint = Term
    ).

in_store(Module, Constraint) :-
    (   var(Constraint)
    ->  true
    ;   functor(Constraint, Name, Arity)
    ),
    stored_at(Module, Key, Name, Arity, Slot, _),
    suspensions(Key, Slot, Suspensions),
    member(Suspension, Suspensions),
    \+ is_removed(Suspension),
    suspension_constraint(Suspension, Arity, Constraint).

%!  chr_show_store(+Module) is det.
%
%   Prints the constraints in the CHR store of Module, one on each line.
chr_show_store(Module) :-
    must_be(atom, Module),
    forall(in_store(Module, Constraint), ( print(Constraint), nl )).

% The goals must share variables with the answer, so they cannot be gathered by findall/3.
whole_store -->
    { current_prolog_flag(chr_toplevel_show_store, true),
      findall(at(Module, Key, Arity, Slot), stored_at(Module, Key, _, Arity, Slot, true), Places)
    },
    foldl(stored_goals, Places).

stored_goals(at(Module, Key, Arity, Slot)) -->
    { suspensions(Key, Slot, Suspensions),
      exclude(is_removed, Suspensions, Alive)
    },
    foldl(stored_goal(Module, Arity), Alive).

stored_goal(Module, Arity, Suspension) -->
    { suspension_constraint(Suspension, Arity, Constraint) },
    [Module:Constraint].

%!  chr_trace is det.
%!  chr_notrace is det.
%
%   Starts or stops showing what CHR constraints and rules do. Files with the option `debug` off are
%   not traced.
chr_trace :-
    set_tracing(on).

chr_notrace :-
    set_tracing(off).

%!  chr_leash(+Ports) is det.
%
%   The CHR tracer waits for a key at Ports: a list of call, exit, fail, redo, wake, insert, remove,
%   try and apply, or one of `none`, `off`, `default`, `full` and `all`.
chr_leash(Ports) :-
    set_leash(Ports).
