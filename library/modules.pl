:- module(modules, [in_temporary_module/3]).

/** <module> Modules that last for one goal */

:- meta_predicate in_temporary_module(?, 0, 0).

%!  in_temporary_module(?Module, :Setup, :Goal) is nondet.
%
%   Calls Setup once and then Goal, with Module a module that did not exist. When Goal has no more
%   answers, the module's predicates, and the files that were loaded into it, are removed.
%
%   @error permission_error(make_temporary, module, Module) if Module has predicates.
in_temporary_module(Module, Setup, Goal) :-
    setup_call_cleanup(make_module(Module), ( once(Setup), Goal ), empty_module(Module)).

make_module(Module) :-
    (   var(Module)
    ->  flag('$temporary_modules', Count, Count + 1),
        atom_concat('tmp-', Count, Module)
    ;   current_predicate(_, Module:_)
    ->  permission_error(make_temporary, module, Module)
    ;   true
    ),
    set_module(Module:base(user)).

empty_module(Module) :-
    forall(( source_file_property(File, load_context(Module, _, _)),
             \+ source_file_property(File, module(_))
           ),
           '$unload'(File)),
    forall(current_predicate(Module:Name/Arity), abolish(Module:Name/Arity)).
