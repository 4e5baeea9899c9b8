% Finding source files, and the ways to load them beyond consult/1 and use_module/1,2.

:- module('$source_files',
          [ absolute_file_name/3, expand_file_search_path/2, exists_source/1, exists_source/2,
            load_files/1, load_files/2, autoload/1, autoload/2, make/0, source_file/1,
            source_file/2, source_file_property/2, unload_file/1, prolog_file_type/2,
            '$load_each'/3, '$load_alias'/3, '$load_pattern'/3, '$load_hooked'/3, '$load_include'/1,
            '$load_user'/1, '$warn_undefined'/0
          ]).

:- multifile prolog:make_hook/2.
:- meta_predicate
    load_files(:), load_files(:, +), autoload(:), autoload(:, +), source_file(:, ?).
:- '$declare'(definition, [load_files/1, load_files/2, autoload/1, autoload/2]).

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
absolute_file_name(Spec, Path, Given) :-
    must_be(ground, Spec),
    must_be(list, Given),
    maplist(plain_option, Given, Options),
    (   fitting_file(Spec, Options, Found)
    *-> note_search(Spec, Found),
        (   memberchk(solutions(all), Options)
        ->  true
        ;   !
        ),
        Path = Found
    ;   \+ memberchk(file_errors(fail), Options),
        existence_error(source_sink, Spec)
    ).

plain_option(Given, Option) :-
    must_be(nonvar, Given),
    ( Given = (Name = Value) -> Option =.. [Name, Value] ; Option = Given ).

note_search(Spec, Found) :-
    (   compound(Spec),
        current_prolog_flag(verbose_file_search, true)
    ->  print_message(informational, format("file search: ~q is ~q", [Spec, Found]))
    ;   true
    ).

fitting_file(Spec, Options, Path) :-
    (   compound(Spec),
        \+ memberchk(file_type(directory), Options),
        '$bundled_library'(Spec, Bundled, IsStandard)
    ->  Spec = library(Name),
        (   earlier_library_folder(IsStandard, Folder),
            expand_file_search_path(Folder, Expanded),
            '$path_text'(Expanded/Name, File),
            file_at(File, Options, Path),
            exists_file(Path)
        ;   Path = Bundled
        )
    ;   expand_file_search_path(Spec, File),
        file_at(File, Options, Path)
    ).

% Folder is searched before the libraries in the binary. Those that SWI-Prolog has stand after the
% clause of file_search_path/2 that the prelude gives, and the others after all clauses.
earlier_library_folder(IsStandard, Folder) :-
    clause(user:file_search_path(library, Folder), Body),
    (   IsStandard == true,
        strip_module(Body, _, Goal),
        subsumes_term(library_directory(_), Goal)
    ->  !
    ;   true
    ),
    call(user:Body).

file_at(Pattern, Options, Path) :-
    (   (   memberchk(expand(true), Options)
        ;   current_prolog_flag(file_name_variables, true)
        )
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
        \+ memberchk(Type, [directory, regular, txt])
    ->  (   type_extension(Type, Extension)
        *-> true
        ;   domain_error(file_type, Type)
        )
    ;   Extension = ''
    ).

type_extension(source, Extension) :-
    !,
    type_extension(prolog, Extension).
type_extension(Type, Extension) :-
    findall(Known, prolog_file_type(Known, Type), Extensions),
    Extensions \== [],
    ( member(Extension, Extensions) ; Extension = '' ).

%!  prolog_file_type(?Extension, ?Type) is nondet.
%
%   Files with Extension are of Type. A program may add clauses in `user`.
prolog_file_type(Extension, Type) :-
    (   member(Extension-Type, [pl-prolog, prolog-prolog, qlf-qlf, so-executable])
    ;   Hook = prolog_file_type(Extension, Type),
        \+ predicate_property(user:Hook, built_in),
        user:Hook
    ).

has_type(Options, Path) :-
    (   memberchk(file_type(directory), Options)
    ->  exists_directory(Path)
    ;   memberchk(file_type(regular), Options)
    ->  \+ exists_directory(Path)
    ;   memberchk(access(Mode), Options),
        Mode \== none
    ->  \+ exists_directory(Path)
    ;   true
    ).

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
    user:file_search_path(Alias, FolderSpec),
    expand_aliases(FolderSpec, Deeper, Folder),
    '$path_text'(Folder/Inner, Name).
expand_aliases(Spec, _, Name) :-
    '$path_text'(Spec, Name).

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
%   imports(all, a list or except(List)), module(Name), encoding(Name), modified(Time), dialect(Name)
%   and stream(Input), which reads the text from Input and takes Files as its name. These take a
%   Boolean: reexport, expand, must_be_module, redefine_module, silent, optimise, check_script and
%   scope_settings. A syntax error is reported and passed over, but syntax_errors(error) raises it
%   and syntax_errors(quiet) says nothing.
load_files(Files) :-
    load_files(Files, []).

load_files(Qualified, Options) :-
    strip_module(Qualified, Module, Files),
    must_be(list, Options),
    forall(( member(Option, [sandboxed(true), format(qlf)]), option(Option, Options) ),
           throw(error(permission_error(load, option, Option), context(_, 'not provided')))),
    forall(option(dialect(Dialect), Options), expects_dialect(Dialect)),
    (   option(stream(Input), Options)
    ->  forall(option(encoding(Encoding), Options), set_stream(Input, encoding(Encoding))),
        read_string(Input, _, Text),
        Module:'$load_text'(Files, Text, Options)
    ;   is_list(Files),
        ( option(if(exists), Options) ; option(must_be_module(true), Options) )
    ->  forall(member(File, Files), load_files(Module:File, Options))
    ;   option(if(exists), Options),
        \+ exists_source(Files)
    ->  true
    ;   option(must_be_module(true), Options),
        exists_source(Files, Path),
        exists_file(Path),
        first_term(Path, First),
        \+ header_exports(First, _)
    ->  domain_error(module_header, First)
    ;   '$load'(Module, Files, Options)
    ).

% The term of a source file that must declare its module, if it has one.
first_term(Path, Term) :-
    setup_call_cleanup(open(Path, read, In), first_term_in(In, Term), close(In)).

first_term_in(In, Term) :-
    ( peek_string(In, 2, "#!") -> skip(In, 0'\n) ; true ),
    read_term(In, Read, []),
    (   ( Read = (:- encoding(_)) ; Read = (:- expects_dialect(_)) )
    ->  first_term_in(In, Term)
    ;   Term = Read
    ).

header_exports((:- module(_, Exports)), Exports).
header_exports((:- module(_, Exports, _)), Exports).

%!  autoload(:File) is det.
%!  autoload(:File, +Imports) is det.
%
%   As use_module/1,2, but a file is loaded only when one of its predicates is first needed. It is
%   loaded at once if it is a bundled library, or if the flag autoload is `false` or `user`.
autoload(Module:Spec) :-
    (   is_list(Spec)
    ->  forall(member(One, Spec), autoload(Module:One))
    ;   loads_at_once(Spec)
    ->  use_module(Module:Spec)
    ;   exists_source(Spec, Path)
    ->  (   first_term(Path, First),
            header_exports(First, Exports)
        ->  exclude(subsumes_term(op(_, _, _)), Exports, Imports),
            autoload(Module:Path, Imports)
        ;   use_module(Module:Path)
        )
    ;   print_message(warning, error(existence_error(source_sink, Spec), _))
    ).

autoload(Module:Spec, Imports) :-
    (   (   loads_at_once(Spec)
        ;   \+ is_list(Imports)
        ;   memberchk(op(_, _, _), Imports)
        )
    ->  use_module(Module:Spec, Imports)
    ;   ( exists_source(Spec, Path) -> true ; Path = Spec ),
        forall(member(Import, Imports), declare_autoload(Module, Path, Import))
    ).

loads_at_once(Spec) :-
    (   current_prolog_flag(autoload, Setting),
        memberchk(Setting, [false, user])
    ;   '$bundled_library'(Spec, _, _)
    ),
    !.

declare_autoload(Module, Path, Import) :-
    (   Import = (Exported as Name)
    ->  Exported =.. [Slash, _, Arity],
        Local =.. [Slash, Name, Arity]
    ;   Local = Import
    ),
    Load = '$load_each'(Module, [Path], [if(not_loaded), imports([Import])]),
    '$declare_autoload'(Module:Local, system:Load).

% A file that is missing is reported, and does not stop the others.
'$load_each'(Module, Files, Options) :-
    (   is_list(Files)
    ->  must_be(acyclic, Files),
        load_each(Files, Module, Options)
    ;   must_be(list, Files)
    ).

load_each([], _, _).
load_each([File|Files], Module, Options) :-
    (   is_list(File)
    ->  load_each(File, Module, Options)
    ;   catch('$load'(Module, File, Options),
              error(Formal, Context),
              print_message(error, error(Formal, Context)))
    ),
    load_each(Files, Module, Options).

'$load_alias'(Module, Spec, Options) :-
    (   exists_source(Spec, Path)
    ->  '$load'(Module, Path, ['$past_hook'(true)|Options])
    ;   existence_error(source_sink, Spec)
    ).

% A name with wildcards or environment variables in it.
'$load_pattern'(Module, Spec, Options) :-
    '$path_text'(Spec, Pattern),
    expand_file_name(Pattern, Names),
    (   ( Names == [] ; memberchk(Pattern, Names) )
    ->  existence_error(source_sink, Spec)
    ;   '$load'(Module, Names, [expand(false), '$past_hook'(true)|Options])
    ).

'$load_hooked'(Module, Spec, Options) :-
    (   user:prolog_load_file(Module:Spec, Options)
    ->  true
    ;   '$load'(Module, Spec, ['$past_hook'(true)|Options])
    ).

'$load_include'(Spec) :-
    absolute_file_name(Spec, Path, [file_type(prolog), access(read)]),
    '$load_term'((:- include(Path)), ordinary).

% `[user]`: the program is typed, and ends with the input or with `end_of_file.`
'$load_user'(Module) :-
    flag('$user_sources', Count, Count+1),
    Number is Count + 1,
    atom_concat('user://', Number, Name),
    setup_call_cleanup(prompt(Old, '|: '), Module:'$load_interactive'(Name), prompt(_, Old)).

%!  make is det.
%
%   Loads again every file that has changed since it was loaded, and warns of calls to predicates
%   that are not defined. prolog:make_hook(When, Files) is called `before` and `after`.
make :-
    '$changed_files'(Changed),
    findall(File, member(_:File, Changed), Files),
    ignore(prolog:make_hook(before, Files)),
    forall(member(Module:File, Changed), '$load'(Module, File, [if(changed)])),
    ( prolog:make_hook(after, Files) -> true ; '$warn_undefined' ).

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
    '$source_file'(File).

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
%   The loaded File has Property: module(Module), modified(Time), load_context(Module, Place, []),
%   includes(Part, Time), included_in(Whole, Line), load_count(Count) or number_of_clauses(Count).
source_file_property(Spec, Property) :-
    (   ground(Spec),
        \+ '$source_property'(Spec, _)
    ->  exists_source(Spec, File)
    ;   File = Spec
    ),
    '$source_property'(File, Property).

'$warn_undefined' :-
    '$undefined_calls'(Messages),
    forall(member(Message, Messages), print_message(warning, Message)).
