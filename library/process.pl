:- module(process,
          [ is_process/1, process_create/3, process_group_kill/1, process_group_kill/2,
            process_id/1, process_id/2, process_kill/1, process_kill/2, process_release/1,
            process_set_method/1, process_wait/2, process_wait/3
          ]).

/** <module> Running programs

No shell is involved, so each argument reaches the program as it is.
*/

:- multifile user:file_search_path/2, prolog:error_message//1.

user:file_search_path(path, Folder) :-
    getenv('PATH', Path),
    ( current_prolog_flag(windows, true) -> Separator = (;) ; Separator = (:) ),
    atomic_list_concat(Folders, Separator, Path),
    member(Folder, Folders),
    Folder \== ''.

prolog:error_message(process_error(Program, exit(Code))) -->
    ['~w ended with exit status ~w'-[Program, Code]].
prolog:error_message(process_error(Program, killed(Signal))) -->
    ['~w was killed by signal ~w'-[Program, Signal]].

%!  process_create(+Program, +Arguments, +Options) is det.
%
%   Starts Program, such as path(ls). An argument is atomic, file(Spec), or a list of those to join.
%   The options stdin(To), stdout(To) and stderr(To) take `std`, `null`, pipe(Stream) or
%   pipe(Stream, Options). Others are cwd(Folder), env(Pairs), environment(Pairs), detached(Bool),
%   priority(Number) and process(PID). With no PID and no pipe, it waits, and the status must be 0.
process_create(Program, Arguments, Options) :-
    ( current_prolog_flag(windows, true) -> Extensions = ['', exe, com, bat, cmd] ; Extensions = [''] ),
    absolute_file_name(Program, File, [access(execute), extensions(Extensions)]),
    must_be(list, Arguments),
    maplist(argument_text, Arguments, Texts),
    (   option(cwd(Folder), Options)
    ->  (   absolute_file_name(Folder, Directory, [file_type(directory), file_errors(fail)])
        ->  true
        ;   existence_error(directory, Folder)
        )
    ;   true
    ),
    environment(Options, Inherits, Names, Values),
    connections(Options, Specs, Connections),
    option(detached(IsDetached), Options, false),
    ( option(priority(Priority), Options) -> must_be(between(-20, 19), Priority) ; true ),
    ( option(process(Wanted), Options) -> must_be(var, Wanted), Unasked = false ; Unasked = true ),
    Launch = launch(File, Texts, Directory, Inherits, Names, Values, Connections,
                    IsDetached, Priority, Unasked),
    '$process_start'(Launch, PID, Pipes),
    maplist(connect, Specs, Pipes),
    (   Unasked == false -> Wanted = PID
    ;   var(PID) -> true
    ;   setup_call_catcher_cleanup(true, process_wait(PID, Status), Catcher, give_up(Catcher, PID)),
        ( Status == exit(0) -> true ; throw(error(process_error(File, Status), _)) )
    ).

% Nobody else knows the process, so it must not outlive an interrupt or a time limit.
give_up(Catcher, PID) :-
    ( Catcher = exception(_) -> process_kill(PID, kill), process_wait(PID, _) ; true ).

argument_text(Argument, Text) :-
    ( is_list(Argument) -> Parts = Argument ; Parts = [Argument] ),
    maplist(part_text, Parts, Texts),
    atomics_to_string(Texts, Text).

part_text(Part, Text) :-
    (   nonvar(Part),
        Part = file(Spec)
    ->  ( atomic(Spec) -> atom_string(Spec, Name) ; absolute_file_name(Spec, Name) ),
        prolog_to_os_filename(Name, Text)
    ;   must_be(atomic, Part),
        Text = Part
    ).

environment(Options, Inherits, Names, Values) :-
    (   option(env(Pairs), Options)
    ->  Inherits = false,
        (   option(environment(More), Options)
        ->  permission_error(redefine, environment, environment(More))
        ;   true
        )
    ;   Inherits = true,
        option(environment(Pairs), Options, [])
    ),
    must_be(list, Pairs),
    maplist(variable, Pairs, Names, Values).

variable(Pair, Name, Value) :-
    ( Pair = (Left=Right) -> true ; type_error(env_variable, Pair) ),
    maplist(argument_text, [Left, Right], [Name, Value]).

connections(Options, [In, Out, Error], [ToIn, ToOut, ToError]) :-
    option(stdin(In), Options, std),
    option(stdout(Out), Options, std),
    option(stderr(Error), Options, std),
    maplist(connection, [In, Out, Error], [ToIn, ToOut, Own]),
    (   ToOut-Own == pipe-pipe,
        arg(1, Out, Stream),
        arg(1, Error, Same),
        Stream == Same
    ->  ToError = stdout
    ;   ToError = Own
    ).

connection(Spec, Connection) :-
    must_be(nonvar, Spec),
    (   memberchk(Spec, [std, null]) -> Connection = Spec
    ;   ( Spec = pipe(Stream) ; Spec = pipe(Stream, _) ) -> must_be(var, Stream), Connection = pipe
    ;   domain_error(process_stream, Spec)
    ).

connect(Spec, Stream) :-
    (   var(Stream) -> true
    ;   Spec = pipe(Stream, Options) -> maplist(set_stream(Stream), Options)
    ;   Spec = pipe(Stream)
    ).

%!  process_wait(+PID, -Status) is det.
%!  process_wait(+PID, -Status, +Options) is det.
%
%   Status is exit(Code) or killed(Signal), or `timeout` if the option timeout(Seconds) ran out
%   first.
process_wait(PID, Status) :-
    process_wait(PID, Status, []).

process_wait(PID, Status, Options) :-
    ( option(release(false), Options) -> domain_error(true, false) ; true ),
    option(timeout(Seconds), Options, infinite),
    get_time(Now),
    ( Seconds == infinite -> Deadline = inf ; Deadline is Now + Seconds ),
    wait_until(Deadline, 0.0001, PID, Found),
    Status = Found.

% Most programs end at once, so the first sleeps are short.
wait_until(Deadline, Pause, PID, Status) :-
    (   '$process_ending'(PID, Status) -> true
    ;   get_time(Now), Now >= Deadline -> Status = timeout
    ;   sleep(Pause),
        Longer is min(Pause * 1.25, 0.01),
        wait_until(Deadline, Longer, PID, Status)
    ).

%!  process_release(+PID) is det.
%
%   Waits for the process, whatever its status.
process_release(PID) :-
    process_wait(PID, _).

%!  process_kill(+PID) is det.
%!  process_kill(+PID, +Signal) is det.
%
%   Sends Signal, by default `term`, to the process. It may also be written `'SIGTERM'` or 15.
process_kill(PID) :-
    process_kill(PID, term).

process_kill(PID, Signal) :-
    signal(PID, Signal, false).

%!  process_group_kill(+PID) is det.
%!  process_group_kill(+PID, +Signal) is det.
%
%   As process_kill/1,2, for the whole group of the process.
process_group_kill(PID) :-
    process_group_kill(PID, term).

process_group_kill(PID, Signal) :-
    signal(PID, Signal, true).

signal(PID, Signal, WholeGroup) :-
    downcase_atom(Signal, Lower),
    ( atom_concat(sig, Name, Lower) -> true ; Name = Lower ),
    '$process_signal'(PID, Name, WholeGroup).

%!  process_id(-PID) is det.
%!  process_id(+Process, -PID) is det.
%
%   PID is the number of this process, or of Process, which is that number itself.
process_id(PID) :-
    current_prolog_flag(pid, PID).

process_id(PID, PID).

%!  is_process(@Term) is semidet.
%
%   Term could be the number of a process.
is_process(Term) :-
    integer(Term),
    Term > 0.

%!  process_set_method(+Method) is det.
%
%   Accepts `spawn`, `fork` or `vfork`. They differ only in speed, and the fastest is always used.
process_set_method(Method) :-
    must_be(oneof([spawn, fork, vfork]), Method).
