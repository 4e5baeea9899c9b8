:- module(settings,
          [ convert_setting_text/3, current_setting/1, list_settings/0, list_settings/1,
            load_settings/1, load_settings/2, restore_setting/1, save_settings/0, save_settings/1,
            set_setting/2, set_setting_default/2, setting/2, setting/4, setting_property/2
          ]).

/** <module> Typed settings of an application

A setting belongs to a module. Its value is the one that was set, or else its default. A change is
announced by broadcast/1, as settings(changed(Module:Name, Old, New)).
*/

:- use_module(library(broadcast)).

:- meta_predicate
    setting(:, ?), setting(:, +, +, +), set_setting(:, +), set_setting_default(:, +),
    restore_setting(:), current_setting(:).
:- multifile declared/6.    % declared(Name, Module, Type, Default, Comment, File:Line)
:- dynamic
    value/3,                % value(Name, Module, Value)
    new_default/3,          % new_default(Name, Module, Default)
    default_file/1,
    unsaved/0.

%!  setting(:Name, +Type, +Default, +Comment) is det.
%
%   As a directive, declares a setting. Type is one that must_be/2 knows. Default may be env(Name),
%   env(Name, Otherwise) or setting(Other). It may compute with those for a number, and join them
%   with `+` for an atom.
setting(Module:Name, Type, Default, Comment) :-
    (   source_location(File, Line)
    ->  true
    ;   throw(error(context_error(nodirective, setting(Module:Name, Type, Default, Comment)), _))
    ),
    must_be(atom, Name),
    (   declared(Name, Module, OldType, OldDefault, _, _)
    ->  (   OldType-OldDefault =@= Type-Default
        ->  true
        ;   permission_error(redefine, setting, Module:Name)
        )
    ;   check_default(Default, Module, Type),
        atom_string(Text, Comment),
        compile_aux_clauses([settings:declared(Name, Module, Type, Default, Text, File:Line)])
    ).

% What a default refers to need not exist until the setting is read.
check_default(Default, Module, Type) :-
    catch(evaluate(Default, Module, Type, _), error(existence_error(Kind, Culprit), Context),
          (   memberchk(Kind, [environment_variable, setting])
          ->  true
          ;   throw(error(existence_error(Kind, Culprit), Context))
          )).

%!  setting(:Name, ?Value) is nondet.
%
%   The setting Name has Value. Raises an existence error if Name is ground and not declared.
setting(Module:Name, Value) :-
    (   ground(Module:Name)
    ->  setting_type(Module:Name, Module:Name, Type)
    ;   declared(Name, Module, Type, _, _, _)
    ),
    (   value(Name, Module, Found)
    ->  true
    ;   default_value(Module:Name, Type, Found)
    ),
    Value = Found.

setting_type(Module:Name, Culprit, Type) :-
    must_be(atom, Name),
    (   declared(Name, Module, Found, _, _, _)
    ->  Type = Found
    ;   existence_error(setting, Culprit)
    ).

default(Module:Name, Default) :-
    (   new_default(Name, Module, Found)
    ->  true
    ;   once(declared(Name, Module, _, Found, _, _))
    ),
    Default = Found.

default_value(Module:Name, Type, Value) :-
    default(Module:Name, Default),
    evaluate(Default, Module, Type, Value).

evaluate(Default, Module, Type, Value) :-
    (   \+ compound(Default)
    ->  Value = Default
    ;   environment(Default, Text)
    ->  convert_setting_text(Type, Text, Value)
    ;   Default = env(_, Otherwise)
    ->  evaluate(Otherwise, Module, Type, Value)
    ;   Default = setting(Other)
    ->  referenced(Module, Other, Value)
    ;   numeric(Type, Conversion)
    ->  mapsubterms(operand(Module), Default, Expression),
        number_value(Conversion, Expression, Value)
    ;   Type == atom,
        Default = Left + Right
    ->  maplist(part(Module), [Left, Right], Parts),
        atomic_list_concat(Parts, Value)
    ;   Value = Default
    ),
    must_be(Type, Value).

environment(env(Name), Text) :-
    (   getenv(Name, Text)
    ->  true
    ;   existence_error(environment_variable, Name)
    ).
environment(env(Name, _), Text) :-
    getenv(Name, Text).

referenced(Context, Reference, Value) :-
    strip_module(Context:Reference, Module, Name),
    setting(Module:Name, Value).

is_reference(env(_)).
is_reference(env(_, _)).
is_reference(setting(_)).

operand(Module, Reference, Number) :-
    compound(Reference),
    is_reference(Reference),
    evaluate(Reference, Module, number, Number).

part(Module, Part, Text) :-
    (   \+ compound(Part)
    ->  Text = Part
    ;   Part = setting(Other)
    ->  referenced(Module, Other, Text)
    ;   evaluate(Part, Module, atom, Text)
    ).

numeric(number, +).
numeric(float, float).
numeric(integer, round).
numeric(nonneg, round).
numeric(positive_integer, round).
numeric(negative_integer, round).
numeric(between(_, _), +).

number_value(Conversion, Expression, Value) :-
    Converted =.. [Conversion, Expression],
    Value is Converted.

%!  convert_setting_text(+Type, +Text, -Value) is det.
%
%   Value is what Text, as from the environment or a form, means for a setting of Type.
convert_setting_text(Type, Text, Value) :-
    (   ( Type == atom ; Type == boolean )
    ->  atom_string(Found, Text)
    ;   Type == string
    ->  text_to_string(Text, Found)
    ;   term_to_atom(Term, Text),
        (   numeric(Type, Conversion)
        ->  number_value(Conversion, Term, Found)
        ;   Found = Term
        )
    ),
    must_be(Type, Found),
    Value = Found.

%!  set_setting(:Name, +Value) is det.
%
%   Gives a setting a value of its type, until the program ends or, after save_settings/0, for good.
set_setting(Module:Name, Value) :-
    setting_type(Module:Name, Name, Type),
    must_be(Type, Value),
    change(Module:Name, assertz(value(Name, Module, Value))).

%!  restore_setting(:Name) is det.
%
%   Gives a setting its default again.
restore_setting(Module:Name) :-
    must_be(atom, Name),
    (   value(Name, Module, _)
    ->  change(Module:Name, true)
    ;   true
    ).

change(Module:Name, Store) :-
    known_value(Module:Name, Old),
    retractall(value(Name, Module, _)),
    call(Store),
    known_value(Module:Name, New),
    (   Old =@= New
    ->  true
    ;   ( unsaved -> true ; assertz(unsaved) ),
        broadcast(settings(changed(Module:Name, Old, New)))
    ).

% Value stays unbound if the default refers to something that does not exist.
known_value(Setting, Value) :-
    catch(setting(Setting, Value), error(existence_error(_, _), _), true).

%!  set_setting_default(:Name, +Default) is det.
%
%   Replaces the default of a setting.
set_setting_default(Module:Name, Default) :-
    setting_type(Module:Name, Module:Name, Type),
    check_default(Default, Module, Type),
    retractall(new_default(Name, Module, _)),
    assertz(new_default(Name, Module, Default)).

%!  current_setting(:Name) is nondet.
%
%   Name is a declared setting.
current_setting(Module:Name) :-
    declared(Name, Module, _, _, _, _).

%!  setting_property(?Setting, ?Property) is nondet.
%
%   Setting, which is Module:Name, has comment(Atom), type(Type), default(Default) or
%   source(File:Line).
setting_property(Module:Name, Property) :-
    declared(Name, Module, Type, _, Comment, Source),
    default(Module:Name, Default),
    Properties = [comment(Comment), type(Type), default(Default), source(Source)],
    (   var(Property)
    ->  member(Property, Properties)
    ;   memberchk(Property, Properties)
    ).

%!  load_settings(+File) is det.
%!  load_settings(+File, +Options) is det.
%
%   Sets what save_settings/1 wrote to File, if it exists. The first File is the one for
%   save_settings/0. A setting that is not declared is kept until it is, or with the option
%   undefined(error) is left out with a warning.
load_settings(File) :-
    load_settings(File, []).

load_settings(File, Options) :-
    option(undefined(Undefined), Options, load),
    must_be(oneof([load, error]), Undefined),
    absolute_file_name(File, Path),
    (   exists_file(Path)
    ->  read_file_to_terms(Path, Terms, [encoding(utf8)]),
        forall(member(Term, Terms),
               catch(load_term(Term, Undefined), error(Formal, Context),
                     print_message(warning, error(Formal, Context))))
    ;   true
    ),
    (   default_file(_)
    ->  true
    ;   assertz(default_file(Path))
    ).

load_term(Term, Undefined) :-
    (   Term = setting(Module:Name, Value),
        atom(Module)
    ->  (   Undefined == load,
            \+ current_setting(Module:Name)
        ->  retractall(value(Name, Module, _)),
            assertz(value(Name, Module, Value))
        ;   set_setting(Module:Name, Value)
        )
    ;   type_error(setting, Term)
    ).

%!  save_settings is semidet.
%!  save_settings(+File) is semidet.
%
%   Writes the settings that differ from their defaults to File, and fails if it cannot be written.
%   Without File, writes to the file first loaded, and only if a setting has changed.
save_settings :-
    (   \+ unsaved
    ->  true
    ;   default_file(File)
    ->  save_settings(File),
        retractall(unsaved)
    ;   throw(error(context_error(settings, no_default_file), _))
    ).

save_settings(File) :-
    absolute_file_name(File, Path),
    access_file(Path, write),
    setup_call_cleanup(open(Path, write, Out, [encoding(utf8)]), write_settings(Out), close(Out)).

write_settings(Out) :-
    format(Out, "/*  Saved settings~n*/~n", []),
    forall(is_modified(Module:Name, Value),
           (   nl(Out),
               forall(( declared(Name, Module, _, _, Comment, _),
                        split_string(Comment, "\n", "\r", Lines),
                        member(Line, Lines)
                      ),
                      format(Out, "%\t~w~n", [Line])),
               write_term(Out, setting(Module:Name, Value),
                          [quoted(true), spacing(next_argument), fullstop(true), nl(true)])
           )).

is_modified(Module:Name, Value) :-
    value(Name, Module, Value),
    \+ ( declared(Name, Module, Type, _, _, _),
         catch(default_value(Module:Name, Type, Default), error(existence_error(_, _), _), fail),
         Default =@= Value
       ).

%!  list_settings is det.
%!  list_settings(?Module) is det.
%
%   Writes a table of the settings of all modules, or of Module.
list_settings :-
    list_settings(_).

list_settings(Module) :-
    format("~`=t~72|~nName~t~26|Value (*=modified) Comment~n~`=t~72|~n"),
    forall(declared(Name, Module, _, _, Comment, _),
           (   known_value(Module:Name, Value),
               ( is_modified(Module:Name, _) -> Mark = (*) ; Mark = '' ),
               format("~w:~w~t ~26|~q~w~t ~41|~w~n", [Module, Name, Value, Mark, Comment])
           )).
