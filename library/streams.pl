:- module(streams, [with_output_to/3]).

/** <module> Capturing the standard streams */

:- meta_predicate with_output_to(?, 0, +).

%!  with_output_to(+Sink, :Goal, +Options) is semidet.
%
%   As with_output_to/2. With capture(Aliases), Sink also gets what Goal writes to those of
%   `user_output` and `user_error`. With color(true), Goal is told that it writes to a terminal.
with_output_to(Sink, Goal, Options) :-
    option(capture(Aliases), Options, []),
    must_be(list(oneof([user_output, user_error])), Aliases),
    option(color(IsTerminal), Options, false),
    findall(Alias-Stream, ( member(Alias, Aliases), stream_property(Stream, alias(Alias)) ), Usual),
    with_output_to(Sink, captured(Goal, IsTerminal, Usual)).

captured(Goal, IsTerminal, Usual) :-
    current_output(Capture),
    set_stream(Capture, tty(IsTerminal)),
    setup_call_cleanup(forall(member(Alias-_, Usual), set_stream(Capture, alias(Alias))),
                       once(Goal),
                       forall(member(Alias-Stream, Usual), set_stream(Stream, alias(Alias)))).
