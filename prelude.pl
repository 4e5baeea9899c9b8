% The part of the system written in Prolog that every run needs.

%!  halt is erroneous.
%!  halt(+Status) is erroneous.
%
%   Runs the goals given to at_halt/1, flushes all output and exits with Status. Without one it is
%   0, or 1 if the flag on_error or on_warning is status and there was such a message.
halt :-
    '$exit_status'(Status),
    halt(Status).

halt(Status) :-
    '$may_halt'(Status),
    (   current_predicate('$at_halt'/0)
    ->  '$at_halt'
    ;   true
    ),
    '$halt'(Status).

:- '$declare'(calls_goals, [
    setup_call_cleanup(0, 0, 0),
    setup_call_catcher_cleanup(0, 0, ?, 0),
    call_cleanup(0, 0),
    call_cleanup(0, ?, 0)]).

%!  setup_call_cleanup(:Setup, :Goal, :Cleanup) is nondet.
%
%   Calls Setup once, then Goal. Cleanup runs once when Goal has no more answers: it failed, threw,
%   was cut, or exited without a choice point.
setup_call_cleanup(Setup, Goal, Cleanup) :-
    setup_call_catcher_cleanup(Setup, Goal, _, Cleanup).

%!  setup_call_catcher_cleanup(:Setup, :Goal, ?Catcher, :Cleanup) is nondet.
%
%   As setup_call_cleanup/3, but Cleanup runs only if Catcher unifies with the reason: exit, fail, !,
%   exception(Ball) or external_exception(Ball).
setup_call_catcher_cleanup(Setup, Goal, Catcher, Cleanup) :-
    '$call_cleanup'(Setup, Goal, Catcher, Cleanup).

%!  call_cleanup(:Goal, :Cleanup) is nondet.
%!  call_cleanup(:Goal, ?Catcher, :Cleanup) is nondet.
%
%   As setup_call_catcher_cleanup/4 with nothing to set up.
call_cleanup(Goal, Cleanup) :-
    '$call_cleanup'(Goal, _, Cleanup).

call_cleanup(Goal, Catcher, Cleanup) :-
    '$call_cleanup'(Goal, Catcher, Cleanup).

% The libraries in the binary are searched straight after this clause. So a folder that is added
% with asserta/1 or library_directory/1 can hide one of them, and any other cannot.
user:file_search_path(library, Folder) :-
    user:library_directory(Folder).
