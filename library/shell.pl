:- module(shell, [cd/0, cd/1, ls/0, ls/1, pwd/0]).

/** <module> Finding one's files from the prompt */

%!  cd is det.
%!  cd(+Folder) is det.
%
%   Makes Folder, or the home folder, the working one.
cd :-
    cd(~).

cd(Folder) :-
    absolute_file_name(Folder, Path),
    working_directory(_, Path).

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
