:- module(shell,
          [cd/0, cd/1, dirs/0, ls/0, ls/1, mv/2, popd/0, pushd/0, pushd/1, pwd/0, rm/1]).

/** <module> Finding one's files from the prompt */

:- dynamic pushed/1.

%!  cd is det.
%!  cd(+Folder) is det.
%
%   Makes Folder, or the home folder, the working one.
cd :-
    cd(~).

cd(Folder) :-
    absolute_file_name(Folder, Path),
    working_directory(_, Path).

%!  pushd is semidet.
%!  pushd(+Folder) is det.
%!  popd is semidet.
%
%   pushd/1 goes to Folder and remembers the working folder, to which popd/0 goes back. pushd/0
%   exchanges the two. Both warn and fail if no folder is remembered.
pushd :-
    take_pushed(Folder),
    pushd(Folder).

pushd(Folder) :-
    working_directory(Old, Old),
    cd(Folder),
    asserta(pushed(Old)).

popd :-
    take_pushed(Folder),
    cd(Folder).

take_pushed(Folder) :-
    (   retract(pushed(Folder))
    ->  true
    ;   print_message(warning, format("no folder has been pushed", [])),
        fail
    ).

%!  dirs is det.
%
%   Prints on user_error the working folder, and those that pushd/1 remembers.
dirs :-
    pwd,
    forall(pushed(Folder), format(user_error, "% ~w~n", [Folder])).

%!  mv(+File, +Target) is det.
%
%   Renames File, or moves it into Target if that is a folder.
mv(File, Target) :-
    maplist(absolute_file_name, [File, Target], [From, Place]),
    (   exists_directory(Place)
    ->  file_base_name(From, Name),
        directory_file_path(Place, Name, To)
    ;   To = Place
    ),
    rename_file(From, To).

%!  rm(+File) is det.
%
%   Removes File.
rm(File) :-
    absolute_file_name(File, Path),
    delete_file(Path).

%!  pwd is det.
%
%   Prints the working folder on user_error.
pwd :-
    working_directory(Folder, Folder),
    format(user_error, "~N% ~w~n", [Folder]).

%!  ls is det.
%!  ls(+Pattern) is semidet.
%
%   Prints on user_error the files that match Pattern, or that are in it if it is a folder. Without
%   Pattern, those of the working folder. The name of a folder ends in `/`. If nothing matches,
%   it warns and fails.
ls :-
    ls('.').

ls(Pattern) :-
    '$path_text'(Pattern, Text),
    expand_file_name(Text, Matches),
    (   Matches = [Folder],
        exists_directory(Folder)
    ->  directory_files(Folder, All),
        exclude(is_hidden, All, Names)
    ;   Folder = '.',
        include(exists, Matches, Names),
        (   Names == []
        ->  print_message(warning, format("nothing matches ~w", [Text])),
            fail
        ;   true
        )
    ),
    msort(Names, Sorted),
    forall(member(Name, Sorted), print_name(Folder, Name)).

is_hidden(Name) :-
    sub_atom(Name, 0, _, _, '.').

exists(Name) :-
    access_file(Name, exist).

print_name(Folder, Name) :-
    directory_file_path(Folder, Name, Path),
    ( exists_directory(Path) -> Mark = (/) ; Mark = '' ),
    format(user_error, "~N% ~w~w~n", [Name, Mark]).
