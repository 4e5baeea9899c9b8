:- module(prolog_debug,
          [ assertion/1, debug/1, debug/3, debug_message_context/1, debugging/1, debugging/2,
            list_debug_topics/0, list_debug_topics/1, nodebug/1
          ]).

/** <module> Assertions, and messages that are switched on by topic */

:- meta_predicate assertion(0), debug(+, +, :).
:- multifile prolog:assertion_failed/2.

% topic(Topic, Streams): the topic is off when it has no streams.
:- dynamic topic/2, time_format/1.

%!  assertion(:Goal) is det.
%
%   Checks that Goal succeeds, and keeps none of its bindings.
%
%   @error assertion_error(Reason, Goal), where Reason is `fail` or what Goal raised.
assertion(Goal) :-
    (   \+ \+ catch(Goal, Ball, violated(Ball, Goal))
    ->  true
    ;   violated(fail, Goal)
    ).

violated(Reason, Goal) :-
    (   passes_through(Reason)
    ->  throw(Reason)
    ;   prolog:assertion_failed(Reason, Goal)
    ->  true
    ;   throw(error(assertion_error(Reason, Goal), _))
    ).

passes_through('$aborted').
passes_through(unwind(_)).
passes_through(time_limit_exceeded).
passes_through(error(assertion_error(_, _), _)).

%!  debug(+Topic) is det.
%
%   Switches Topic on. `Topic > Output` sends it to a stream, or appends it to a file.
debug(Spec) :-
    (   nonvar(Spec),
        Spec = (Topic > Output)
    ->  (   is_stream(Output)
        ->  Stream = Output
        ;   open(Output, append, Stream)
        )
    ;   Topic = Spec,
        Stream = user_error
    ),
    (   \+ topic(Topic, _)
    ->  assertz(topic(Topic, [Stream]))
    ;   change_streams(Topic, union([Stream]))
    ).

%!  nodebug(+Topic) is det.
%
%   Switches off every topic that unifies with Topic.
nodebug(Topic) :-
    change_streams(Topic, intersection([])).

change_streams(Topic, Change) :-
    forall(retract(topic(Topic, Old)),
           ( call(Change, Old, New), assertz(topic(Topic, New)) )).

%!  debugging(?Topic) is nondet.
%
%   Topic is on.
debugging(Topic) :-
    topic(Topic, [_|_]).

%!  debugging(?Topic, ?On) is nondet.
%
%   Topic has been named to debug/1, and On tells whether it is on now.
debugging(Topic, On) :-
    topic(Topic, Streams),
    (   Streams == []
    ->  On = false
    ;   On = true
    ).

%!  debug(+Topic, +Format, :Arguments) is det.
%
%   Prints a line as format/2 would, if Topic is on.
debug(Topic, Format, Arguments) :-
    (   \+ debugging(Topic)
    ->  true
    ;   \+ \+ ( topic(Topic, [First|Rest]),
                forall(member(Stream, [First|Rest]), report(Stream, Format, Arguments))
              )
    ).

report(Stream, Format, Module:Arguments) :-
    format(Stream, "~N% ", []),
    (   time_format(Clock)
    ->  get_time(Now),
        format_time(string(Time), Clock, Now),
        format(Stream, "[~w] ", [Time])
    ;   true
    ),
    Module:format(Stream, Format, Arguments),
    nl(Stream),
    flush_output(Stream).

%!  debug_message_context(+Change) is det.
%
%   `+time` or +time(Format) starts each message with the time of day, and `-time` stops that.
debug_message_context(+time) => debug_message_context(+time('%T.%3f')).
debug_message_context(+time(Format)) => retractall(time_format(_)), assertz(time_format(Format)).
debug_message_context(-time) => retractall(time_format(_)).
debug_message_context(Change) => must_be(oneof([+thread, -thread, +time, -time]), Change).

%!  list_debug_topics is det.
%
%   Prints the known topics, and whether each is on.
list_debug_topics :-
    list_debug_topics([]).

%!  list_debug_topics(+Options) is det.
%
%   Like list_debug_topics/0, narrowed by active(Boolean), output(Stream) and search(Text). A text
%   alone stands for search(Text).
list_debug_topics(Given) :-
    ( is_list(Given) -> Options = Given ; Options = [search(Given)] ),
    option(active(On), Options, _),
    option(search(Part), Options, ''),
    forall(( debugging(Topic, On),
             forall(option(output(To), Options), ( topic(Topic, Streams), memberchk(To, Streams) )),
             format(atom(Text), "~p", [Topic]),
             sub_atom_icasechk(Text, _, Part)
           ),
           format(user_error, "% ~w~t~32| ~w~n", [Text, On])).
