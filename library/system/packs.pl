% Makes the libraries of packs that a program brings with it available.

:- module('$packs', [attach_packs/1, attach_packs/2, pack_attach/2]).

:- dynamic attached/2.      % attached(Name, LibraryFolder)

%!  attach_packs(+Folder) is det.
%!  attach_packs(+Folder, +Options) is det.
%
%   As pack_attach/2 for each folder in Folder that has a file `pack.pl`.
attach_packs(Folder) :-
    attach_packs(Folder, []).

attach_packs(Spec, Options) :-
    forall(( absolute_file_name(Spec, Folder, [file_type(directory), file_errors(fail)]),
             directory_member(Folder, Pack, [file_type(directory)]),
             directory_file_path(Pack, 'pack.pl', Description),
             exists_file(Description)
           ),
           pack_attach(Pack, Options)).

%!  pack_attach(+Folder, +Options) is det.
%
%   Has library(Name) look in the folder `prolog` of the pack in Folder. Options are search(last or
%   first), and duplicate(warning, keep or replace) for when a pack of that name is attached.
pack_attach(Spec, Options) :-
    absolute_file_name(Spec, Pack, [file_type(directory)]),
    file_base_name(Pack, Name),
    directory_file_path(Pack, prolog, Library),
    option(duplicate(OnDuplicate), Options, warning),
    (   attached(Name, Library)
    ->  true
    ;   attached(Name, Earlier),
        OnDuplicate \== replace
    ->  (   OnDuplicate == keep
        ->  true
        ;   print_message(warning, format("the pack ~w is attached already: ~w", [Name, Earlier]))
        )
    ;   forall(retract(attached(Name, Old)), ignore(retract(user:file_search_path(library, Old)))),
        assertz(attached(Name, Library)),
        (   option(search(first), Options)
        ->  asserta(user:file_search_path(library, Library))
        ;   assertz(user:file_search_path(library, Library))
        )
    ).
