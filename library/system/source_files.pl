% Finding source files, and the ways to load them beyond consult/1 and use_module/1,2.

:- module('$source_files',
          [ absolute_file_name/3, expand_file_search_path/2, exists_source/1, exists_source/2,
            load_files/1, load_files/2, autoload/1, autoload/2, make/0, source_file/1,
            source_file/2, source_file_property/2, unload_file/1, prolog_file_type/2,
            '$load_each'/3, '$load_alias'/3, '$load_user'/1, '$warn_undefined'/0
          ]).

:- meta_predicate
    load_files(:), load_files(:, +), autoload(:), autoload(:, +), source_file(:, ?).

%!  absolute_file_name(+Spec, -Path, +Options) is nondet.
%
%   Path is the absolute name of Spec: text, Folder/Name, or Alias(Name) for an alias of
%   file_search_path/2. Options: extensions(List), file_type(Type), access(Mode),
%   relative_to(FileOrFolder), file_errors(error or fail), solutions(first or all), expand(Bool).
%
%   @error existence_error(source_sink, Spec) if no file fits.
absolute_file_name(Spec, Options, Path) :-
    is_list(Options),
    \+ is_list(Path),
    !,
    absolute_file_name(Spec, Path, Options).
absolute_file_name(Spec, Path, Options) :-
    must_be(ground, Spec),
    must_be(list, Options),
    (   fitting_file(Spec, Options, Found)
    *-> (   memberchk(solutions(all), Options)
        ->  true
        ;   !
        ),
        Path = Found
    ;   \+ memberchk(file_errors(fail), Options),
        existence_error(source_sink, Spec)
    ).

fitting_file(Spec, Options, Path) :-
    compound(Spec),
    \+ memberchk(file_type(directory), Options),
    '$bundled_library'(Spec, Path).
fitting_file(Spec, Options, Path) :-
    expand_file_search_path(Spec, Pattern),
    (   memberchk(expand(true), Options)
    ->  expand_file_name(Pattern, Names),
        member(Name, Names)
    ;   Name = Pattern
    ),
    base_folder(Options, Folder),
    extension(Options, Extension),
    file_name_extension(Name, Extension, File),
    '$absolute_path'(Folder, File, Path),
    has_type(Options, Path),
    forall(member(access(Mode), Options), access_file(Path, Mode)).

base_folder(Options, Folder) :-
    (   memberchk(relative_to(Place), Options)
    ->  (   exists_directory(Place)
        ->  Folder = Place
        ;   file_directory_name(Place, Folder)
        )
    ;   prolog_load_context(directory, Here)
    ->  (   Folder = Here
        ;   absolute_file_name('.', Folder),
            Folder \== Here
        )
    ;   Folder = '.'
    ).

extension(Options, Extension) :-
    (   memberchk(extensions(Extensions), Options)
    ->  member(Extension, Extensions)
    ;   memberchk(file_type(Type), Options),
        memberchk(Type, [prolog, source])
    ->  (   prolog_file_type(Extension, prolog)
        ;   Extension = ''
        )
    ;   Extension = ''
    ).

has_type(Options, Path) :-
    (   memberchk(file_type(directory), Options)
    ->  exists_directory(Path)
    ;   memberchk(access(Mode), Options),
        Mode \== none
    ->  \+ exists_directory(Path)
    ;   true
    ).

%!  prolog_file_type(?Extension, ?Type) is nondet.
%
%   Files with Extension are of Type.
prolog_file_type(pl, prolog).
prolog_file_type(prolog, prolog).

%!  expand_file_search_path(+Spec, -Name) is nondet.
%
%   Name is a file name that Spec may stand for, with the aliases of file_search_path/2 replaced.
expand_file_search_path(Spec, Name) :-
    expand_aliases(Spec, 0, Name).

expand_aliases(Spec, Depth, Name) :-
    compound(Spec),
    compound_name_arguments(Spec, Alias, [Inner]),
    !,
    (   Depth > 20
    ->  throw(error(resource_error(file_search_path_depth), _))
    ;   Deeper is Depth + 1
    ),
    alias_folder(Alias, FolderSpec),
    expand_aliases(FolderSpec, Deeper, Folder),
    '$path_text'(Folder/Inner, Name).
expand_aliases(Spec, _, Name) :-
    '$path_text'(Spec, Name).

alias_folder(Alias, Folder) :-
    user:file_search_path(Alias, Folder).
alias_folder(library, Folder) :-
    user:library_directory(Folder).

%!  exists_source(+Spec) is semidet.
%!  exists_source(+Spec, -Path) is semidet.
%
%   Spec names a file or a library that can be loaded.
exists_source(Spec) :-
    exists_source(Spec, _).

exists_source(Spec, Path) :-
    absolute_file_name(Spec, Path, [file_type(prolog), access(read), file_errors(fail)]).

%!  load_files(:Files) is det.
%!  load_files(:Files, +Options) is det.
%
%   Loads a file or a list of them. Options: if(true, changed, not_loaded or exists),
%   imports(all, a list or except(List)), reexport(Bool), and stream(Input),
%   which reads the text from Input and takes Files as its name.
load_files(Files) :-
    load_files(Files, []).

load_files(Module:Files, Options) :-
    must_be(list, Options),
    option(if(If), Options, true),
    option(imports(Imports), Options, all),
    option(reexport(Reexport), Options, false),
    (   option(stream(Input), Options)
    ->  read_string(Input, _, Text),
        Module:'$load_text'(Files, Text)
    ;   If == exists,
        \+ is_list(Files),
        \+ exists_source(Files)
    ->  true
    ;   '$load'(Module, Files, how(If, Imports, Reexport))
    ).

%!  autoload(:File) is det.
%!  autoload(:File, +Imports) is det.
%
%   The same as use_module/1,2.
autoload(File) :-
    use_module(File).

autoload(File, Imports) :-
    use_module(File, Imports).

% A file that is missing is reported, and does not stop the others.
'$load_each'(Module, Files, How) :-
    (   is_list(Files)
    ->  must_be(acyclic, Files),
        load_each(Files, Module, How)
    ;   must_be(list, Files)
    ).

load_each([], _, _).
load_each([File|Files], Module, How) :-
    (   is_list(File)
    ->  load_each(File, Module, How)
    ;   catch('$load'(Module, File, How),
              error(Formal, Context),
              print_message(error, error(Formal, Context)))
    ),
    load_each(Files, Module, How).

'$load_alias'(Module, Spec, How) :-
    (   exists_source(Spec, Path)
    ->  '$load'(Module, Path, How)
    ;   existence_error(source_sink, Spec)
    ).

% `[user]`: the program is typed, and ends with the input or with `end_of_file.`
'$load_user'(Module) :-
    flag('$user_sources', Count, Count+1),
    Number is Count + 1,
    atom_concat('user://', Number, Name),
    setup_call_cleanup(prompt(Old, '|: '), Module:'$load_typed'(Name), prompt(_, Old)).

%!  make is det.
%
%   Loads again every file that has changed since it was loaded, and warns of calls to predicates
%   that are not defined.
make :-
    '$changed_files'(Changed),
    forall(member(Module:File, Changed), '$load'(Module, File, how(changed, all, false))),
    '$warn_undefined'.

%!  unload_file(+Spec) is det.
%
%   Removes the clauses that were loaded from the file Spec.
unload_file(Spec) :-
    (   absolute_file_name(Spec, File, [file_type(prolog), solutions(all)]),
        source_file(File)
    ->  '$unload'(File)
    ;   true
    ).

%!  source_file(?File) is nondet.
%!  source_file(:Head, ?File) is nondet.
%
%   File is the absolute name of a loaded file, or of one that has clauses for Head.
source_file(File) :-
    '$source_file'(File, _).

source_file(Head, File) :-
    Head = _:Plain,
    (   var(Plain)
    ->  current_predicate(_, Head),
        \+ predicate_property(Head, imported_from(_))
    ;   true
    ),
    '$predicate_files'(Head, Files),
    member(File, Files).

%!  source_file_property(?File, ?Property) is nondet.
%
%   The loaded File has Property: module(Module), modified(Time) or
%   load_context(Module, Place, Options).
source_file_property(File, Property) :-
    '$source_file'(File, Properties),
    member(Property, Properties).

'$warn_undefined' :-
    '$undefined_calls'(Messages),
    forall(member(Message, Messages), print_message(warning, Message)).
