% Running a goal with its output going to a term.

:- module('$capture', [with_output_to/2, '$format_call'/3]).

:- '$declare'(calls_goals, [
    with_output_to(?, 0),
    '$format_call'(0, +, -)]).

%!  with_output_to(+Sink, :Goal) is semidet.
%
%   Runs Goal once, and gives what it writes to the current output to Sink, which is
%   atom(A), string(S), codes(Cs), codes(Cs, Tail), chars(Cs) or chars(Cs, Tail), or a stream.
with_output_to(Sink, Goal) :-
    (   is_stream(Sink)
    ->  current_output(Previous),
        setup_call_cleanup(set_output(Sink), once(Goal), set_output(Previous))
    ;   capture(Sink, 0, Goal)
    ).

'$format_call'(Goal, Column, Text) :-
    capture(string(Text), Column, without_bindings(Goal)).

without_bindings(Goal) :-
    \+ \+ Goal.

capture(Sink, Column, Goal) :-
    setup_call_cleanup(
        '$begin_capture'(Sink, Column, Memory, Previous),
        run_into(Goal, Memory, Sink),
        '$end_capture'(Memory, Previous)).

run_into(Goal, Memory, Sink) :-
    call(Goal),
    !,
    '$captured'(Memory, Sink).
