% Paths, and work on whole directory trees.

:- module(files_ex,
          [ chmod/2,
            copy_directory/2,
            copy_file/2,
            delete_directory_and_contents/1,
            delete_directory_contents/1,
            directory_file_path/3,
            directory_member/3,
            ensure_directory/1,
            link_file/3,
            make_directory_path/1,
            relative_file_name/3,
            set_time_file/3
          ]).

%!  directory_file_path(?Directory, ?File, ?Path) is semidet.
%
%   Path is File within Directory. An absolute File is its own Path.
directory_file_path(Directory, File, Path) :-
    nonvar(Directory),
    nonvar(File),
    !,
    (   ( is_absolute_file_name(File) ; Directory == '.' )
    ->  Path = File
    ;   with_slash(Directory, Prefix),
        atom_concat(Prefix, File, Path)
    ).
directory_file_path(Directory, File, Path) :-
    nonvar(Directory),
    !,
    with_slash(Directory, Prefix),
    atom_concat(Prefix, File, Path).
directory_file_path(Directory, File, Path) :-
    nonvar(File),
    !,
    atom_concat(Prefix, File, Path),
    atom_concat(Directory, /, Prefix).
directory_file_path(Directory, File, Path) :-
    file_directory_name(Path, Directory),
    file_base_name(Path, File).

with_slash(Directory, Prefix) :-
    (   sub_atom(Directory, _, 1, 0, /)
    ->  Prefix = Directory
    ;   atom_concat(Directory, /, Prefix)
    ).

%!  relative_file_name(?Path, +From, ?Relative) is det.
%
%   Relative leads to Path from the directory of the file From, or from From itself if
%   that ends in a slash. If Path is on another drive of Windows, Relative is absolute.
relative_file_name(Path, From, Relative) :-
    (   sub_atom(From, _, 1, 0, /)
    ->  Start = From
    ;   file_directory_name(From, Start)
    ),
    (   nonvar(Path)
    ->  steps(Path, To),
        steps(Start, Here),
        ( on_different_drives(Here, To) -> Route = To ; route(Here, To, Route) ),
        atomic_list_concat(Route, /, Relative)
    ;   directory_file_path(Start, Relative, Joined),
        absolute_file_name(Joined, Path)
    ).

steps(Path, Steps) :-
    absolute_file_name(Path, Absolute),
    atomic_list_concat(Parts, /, Absolute),
    exclude(==(''), Parts, Steps).

on_different_drives([Here|_], [Drive|_]) :-
    current_prolog_flag(windows, true),
    sub_atom(Drive, 1, 1, 0, :),
    Here \== Drive.

route([Step|Here], [Step|To], Route) :-
    !,
    route(Here, To, Route).
route(Here, To, Route) :-
    findall('..', member(_, Here), Route, To).

%!  make_directory_path(+Directory) is det.
%
%   Creates Directory and any of its parents that are missing.
make_directory_path(Directory) :-
    file_directory_name(Directory, Parent),
    (   ( exists_directory(Parent) ; Parent == Directory )
    ->  true
    ;   make_directory_path(Parent)
    ),
    ensure_directory(Directory).

%!  ensure_directory(+Directory) is det.
%
%   Creates Directory unless it exists.
ensure_directory(Directory) :-
    (   exists_directory(Directory)
    ->  true
    ;   make_directory(Directory)
    ).

%!  directory_member(+Directory, -Path, +Options) is nondet.
%
%   Path is an entry of Directory. The options are recursive(Bool), hidden(Bool),
%   extensions(List), matches(Pattern), exclude(Pattern), exclude_directory(Pattern),
%   access(Mode), file_type(Type), follow_links(Bool) and file_errors(error, warning or fail). A
%   link back to a directory that is being searched is not entered.
directory_member(Directory, Path, Options) :-
    directory_member(Directory, [], Path, Options).

directory_member(Directory, Above, Path, Options) :-
    option(file_errors(OnError), Options, warning),
    Error = error(_, _),
    catch(entry(Directory, Name, Entry), Error, unreadable(OnError, Error)),
    \+ ( memberchk(hidden(false), Options), sub_atom(Name, 0, 1, _, '.') ),
    (   forall(member(Option, Options), admits(Option, Name, Entry)),
        Path = Entry
    ;   memberchk(recursive(true), Options),
        (   is_real_directory(Entry)
        ->  true
        ;   \+ memberchk(follow_links(false), Options),
            exists_directory(Entry),
            \+ ( member(Searched, [Directory|Above]), same_file(Searched, Entry) )
        ),
        \+ ( memberchk(exclude_directory(Pattern), Options), wildcard_match(Pattern, Name) ),
        directory_member(Entry, [Directory|Above], Path, Options)
    ).

unreadable(error, Error) :- throw(Error).
unreadable(warning, Error) :- print_message(warning, Error), fail.

admits(extensions(Allowed), Name, _) :-
    !,
    member(Extension, Allowed),
    file_name_extension(_, Extension, Name).
admits(matches(Pattern), Name, _) :- !, wildcard_match(Pattern, Name).
admits(exclude(Pattern), Name, _) :- !, \+ wildcard_match(Pattern, Name).
admits(access(Mode), _, Path) :- !, access_file(Path, Mode).
admits(file_type(directory), _, Path) :- !, exists_directory(Path).
admits(file_type(regular), _, Path) :- !, exists_file(Path).
admits(file_type(source), Name, Path) :- !, admits(file_type(prolog), Name, Path).
admits(file_type(Type), Name, _) :-
    Type \== txt,
    !,
    prolog_file_type(Extension, Type),
    file_name_extension(_, Extension, Name).
admits(_, _, _).

entry(Directory, Name, Path) :-
    directory_files(Directory, Names),
    member(Name, Names),
    \+ memberchk(Name, ['.', '..']),
    directory_file_path(Directory, Name, Path).

is_real_directory(Path) :-
    exists_directory(Path),
    \+ read_link(Path, _, _).

%!  copy_file(+From, +To) is det.
%
%   Copies the bytes of From to the file To, or into the directory To.
%
%   @error permission_error if that would overwrite From itself.
copy_file(From, To) :-
    (   exists_directory(To)
    ->  file_base_name(From, Name),
        directory_file_path(To, Name, Target)
    ;   Target = To
    ),
    (   same_file(From, Target)
    ->  throw(error(permission_error(copy, file, From), context(copy_file/2, 'Same file')))
    ;   true
    ),
    setup_call_cleanup(
        open(From, read, In, [type(binary)]),
        setup_call_cleanup(
            open(Target, write, Out, [type(binary)]),
            copy_stream_data(In, Out),
            close(Out)),
        close(In)).

%!  copy_directory(+From, +To) is det.
%
%   Copies all that From holds into To, which is created if need be.
copy_directory(From, To) :-
    findall(Name-Path, entry(From, Name, Path), Entries),
    ensure_directory(To),
    forall(member(Name-Path, Entries),
           (   directory_file_path(To, Name, Target),
               (   exists_directory(Path)
               ->  copy_directory(Path, Target)
               ;   copy_file(Path, Target)
               )
           )).

%!  delete_directory_and_contents(+Directory) is det.
%
%   Removes Directory with all it holds. A link is removed, and what it leads to is kept.
delete_directory_and_contents(Directory) :-
    (   read_link(Directory, _, _)
    ->  delete_file(Directory)
    ;   delete_directory_contents(Directory),
        delete_directory(Directory)
    ).

%!  delete_directory_contents(+Directory) is det.
%
%   Removes all that Directory holds.
delete_directory_contents(Directory) :-
    forall(entry(Directory, _, Path),
           (   is_real_directory(Path)
           ->  delete_directory_and_contents(Path)
           ;   delete_file(Path)
           )).

%!  link_file(+Target, +Link, +Type) is det.
%
%   Makes Link another name for Target. Type is `hard` or `symbolic`.
link_file(Target, Link, Type) :-
    must_be(atom, Type),
    (   memberchk(Type-IsSymbolic, [hard-false, symbolic-true])
    ->  '$link_file'(Target, Link, IsSymbolic)
    ;   domain_error(link_type, Type)
    ).

%!  chmod(+File, +Change) is det.
%
%   Gives File the permissions Mode, adds them with +Mode or takes them away with -Mode. Mode is an
%   integer, `suid`, `sgid`, `svtx`, a name such as `ugx` or `rw`, or a list of these.
chmod(File, Change) :-
    must_be(ground, Change),
    (   Change = +Mode
    ->  mode_bits(Mode, Set),
        Cleared = 0
    ;   Change = -Mode
    ->  mode_bits(Mode, Cleared),
        Set = 0
    ;   mode_bits(Change, Set),
        Cleared = 0o7777
    ),
    '$change_permissions'(File, Cleared, Set).

mode_bits(Mode, Bits) :-
    (   integer(Mode)
    ->  Bits = Mode
    ;   is_list(Mode)
    ->  maplist(mode_bits, Mode, Each),
        foldl([One, Others, All]>>(All is One \/ Others), Each, 0, Bits)
    ;   memberchk(Mode-Bits, [suid-0o4000, sgid-0o2000, svtx-0o1000])
    ->  true
    ;   atom(Mode),
        atom_chars(Mode, Letters),
        append(Who, What, Letters),
        letter_bits(Who, [u-0o100, g-0o010, o-0o001], Classes),
        letter_bits(What, [r-4, w-2, x-1], Rights)
    ->  ( Who == [] -> Bits is 0o111 * Rights ; Bits is Classes * Rights )
    ;   domain_error(posix_file_mode, Mode)
    ).

letter_bits([], _, 0).
letter_bits([Letter|Letters], Table, Bits) :-
    memberchk(Letter-Bit, Table),
    letter_bits(Letters, Table, Others),
    Bits is Bit \/ Others.

%!  set_time_file(+File, -Old, +New) is det.
%
%   Old and New are lists of access(Time) and modified(Time): those that File had, and those that it
%   gets. A new Time may be `now`.
set_time_file(File, Old, New) :-
    ( var(Old) -> Old = [access(_), modified(_)] ; true ),
    forall(( member(Times, [Old, New]), must_be(list, Times), member(Time, Times) ),
           ( ( Time = access(_) ; Time = modified(_) ) -> true ; domain_error(file_time, Time) )),
    new_time(access(_), New, Accessed),
    new_time(modified(_), New, Modified),
    '$swap_file_times'(File, [WasAccessed, WasModified], Accessed, Modified),
    subset(Old, [access(WasAccessed), modified(WasModified)]).

new_time(Option, Options, Stamp) :-
    (   memberchk(Option, Options)
    ->  arg(1, Option, Time),
        ( Time == now -> get_time(Stamp) ; Stamp is float(Time) )
    ;   true
    ).
