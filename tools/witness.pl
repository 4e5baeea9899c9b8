% Driven by witness.py, on SWI-Prolog: runs the queries of one fixture, and logs where their
% outcome is not what the fixture expects.
%
% Each query writes to a transcript. An answer or an error is recorded as a term, and leaves a marker
% line there, which keeps its place among the output. That gives a list of events to walk beside the
% expected lines, so output that looks like an answer is never taken for one.

:- module(witness, []).

:- use_module(library(prolog_wrap)).
:- use_module(library(time)).
:- use_module(witness_answers).

% A fixture may define any name in `user`, so this module must not look there. Nor may it use a
% lambda: once library(yall) is loaded, it changes how the fixture's own are compiled.
:- set_module(base(system)).

marker("\u0001").

% The folder named on the command line holds `steps`, with a term [Text, ErrorTerms] for each query.
replay(Seconds) :-
    current_prolog_flag(argv, Arguments),
    last(Arguments, Folder),
    maplist(directory_file_path(Folder), [steps, log, transcript], [Input, Log, Transcript]),
    read_file_to_terms(Input, Steps, []),
    asserta((user:thread_message_hook(Term, Kind, Lines) :- witness:heard(Term, Kind, Lines))),
    % A query may start the tracer, which must not wait for a key.
    leash(-all),
    wrap_predicate(system:halt(Status), witness, _, throw(witness_halted(Status))),
    forall(member([Text, ErrorTerms], Steps), step(Text, ErrorTerms, Seconds, Transcript, Log)),
    unwrap_predicate(system:halt/1, witness),
    halt(0).

step(Text, ErrorTerms, Seconds, Transcript, Log) :-
    read_query(Text, Query, Expected),
    answers_wanted(Expected, Wanted),
    open(Transcript, write, Out, [encoding(utf8)]),
    forall(member(Alias, [user_output, user_error]), set_stream(Out, alias(Alias))),
    set_output(Out),
    nb_setval(witness_transcript, Out),
    ask(Query, Wanted, Seconds),
    notrace,
    close(Out),
    events(Transcript, Events),
    exclude(is_warning, Expected, Compared),
    setup_call_cleanup(
        open(Log, append, Report),
        (   set_output(Report),
            walk(Compared, Events, ErrorTerms),
            format(Report, "done\u0000", [])
        ),
        close(Report)).

is_warning(Line) :- string_concat("warning: ", _, Line).

% Running a query

read_query(Text, Query, Expected) :-
    open_string(Text, In),
    read_string(In, 2, _Prompt),
    catch(( read_term(In, Goal, [module(user), variable_names(Bindings)]),
            Query = query(Goal, Bindings) ),
          Error,
          Query = query(throw(Error), [])),
    read_string(In, _, Rest),
    text_lines(Rest, Lines),
    ( Lines = [_EndOfQuery|Expected] -> true ; Expected = [] ).

% One more than is listed, to see that there is no other.
answers_wanted(Expected, Wanted) :-
    aggregate_all(count, ( member(Line, Expected), string_concat(_, " ;", Line) ), Continued),
    ( last(Expected, "...") -> Wanted is max(1, Continued) ; Wanted is Continued + 2 ).

ask(query(Goal, Bindings), Wanted, Seconds) :-
    Deadline is cputime + Seconds,
    catch(setup_call_cleanup(alarm(1, check_time(Deadline), Alarm),
                             answers(Goal, Bindings, Wanted),
                             remove_alarm(Alarm)),
          Ball,
          raised(Ball)).

% The limit is on processor time, so that a busy machine gives the same verdicts. The ball is not that
% of call_with_time_limit/2, which labeling/2 catches.
check_time(Deadline) :-
    (   cputime > Deadline
    ->  throw(out_of_time)
    ;   once(current_alarm(_, check_time(_), Alarm, _)),
        uninstall_alarm(Alarm),
        install_alarm(Alarm, 1)
    ).

answers(Query, Bindings, Wanted) :-
    % As at the prompt, functions on dicts become goals. Other expansions would only hide differences.
    (   acyclic_term(Query),
        sub_term(Part, Query),
        compound(Part),
        compound_name_arity(Part, '.', 2)
    ->  expand_goal(Query, Goal)
    ;   Goal = Query
    ),
    aggregate_all(count, ( limit(Wanted, user:Goal), note_answer(Bindings) ), Count),
    ( Count =:= 0 -> note(false) ; true ).

note_answer(Bindings) :-
    exclude(is_hidden, Bindings, Shown),
    % The prompt shows the CHR store too, which no variable of the query need lead to.
    ( phrase(prolog:residual_goals, Stored) -> true ; Stored = [] ),
    copy_term(Shown-Stored, Plain-PlainStored, Attached),
    append(PlainStored, Attached, Goals),
    note(answer(Plain, Goals)).

is_hidden(Name=_) :-
    current_prolog_flag(toplevel_print_anon, false),
    atom_chars(Name, ['_', Second|_]),
    \+ char_type(Second, lower).

raised(witness_halted(Status)) :- !, note(exit(Status)).
raised(Ball) :- note(error(Ball)).

% Keeps every message out of the transcript, after the fixture's own hook has had its turn.
heard(Term, Kind, Lines) :-
    (   user:message_hook(Term, Kind, Lines)
    ->  true
    ;   Kind == error
    ->  note(error(Term))
    ;   memberchk(Kind, [warning, informational, silent, banner])
    ).

note(Event) :-
    recordz(witness_event, Event),
    nb_getval(witness_transcript, Out),
    marker(Marker),
    format(Out, "~N~s~n", [Marker]).

events(Transcript, Events) :-
    read_file_to_string(Transcript, Text, [encoding(utf8)]),
    text_lines(Text, Lines),
    maplist(event, Lines, Events).

event(Line, Event) :-
    (   marker(Line)
    ->  once(recorded(witness_event, Event, Reference)),
        erase(Reference)
    ;   Event = output(Line)
    ).

text_lines(Text, Lines) :-
    atomic_list_concat(Parts, '\n', Text),
    maplist(atom_string, Parts, All),
    ( append(Lines, [""], All) -> true ; Lines = All ).

% Comparing

% Writes each disagreement between the expected lines and the events. It goes on after one for as
% long as the two stay in step, so that one difference does not hide the next.
walk([], [], _) :- !.
walk(["..."], _, _) :- !.
walk(["false."], [], _) :- !.
walk(["false."], [false], _) :- !.
walk([Line], [exit(Status)], _) :-
    format(string(Line), "exit: ~w", [Status]),
    !.
walk([Line|Lines], [error(Ball)|Events], ErrorTerms) :-
    string_concat("error: ", _, Line),
    !,
    ( ErrorTerms = [Term|Terms] -> true ; Term = "_", Terms = [] ),
    ( same_error(Term, Ball) -> true ; disagree([Line, Term], [error(Ball)]) ),
    walk(Lines, Events, Terms).
walk(Expected, [answer(Bindings, Goals)|Events], ErrorTerms) :-
    append(Own, Lines, Expected),
    read_answer(Own, Bindings, Answer),
    !,
    (   same_answer(Answer, answer(Bindings, Goals))
    ->  true
    ;   disagree(Own, [answer(Bindings, Goals)])
    ),
    walk(Lines, Events, ErrorTerms).
walk([Line|Lines], [output(Written)|Events], ErrorTerms) :-
    !,
    ( same_output(Line, Written) -> true ; disagree([Line], [output(Written)]) ),
    walk(Lines, Events, ErrorTerms).
walk(Lines, Events, _) :-
    disagree(Lines, Events).

same_output(Expected, Written) :-
    ( sub_string(Written, 0, _, _, "?-") -> Indent = " " ; Indent = "" ),
    string_concat(Indent, Written, Indented),
    plain(Expected, Plain),
    plain(Indented, Plain).

% Without the numbers of variables, and without blanks at the end.
plain(Line, Plain) :-
    string_codes(Line, Codes),
    phrase(plain(Plain0), Codes),
    !,
    Plain = Plain0.

plain([]) --> blanks.
plain([0'_|Codes]) --> "_", ( "G" ; [] ), digits, plain(Codes).
plain([Code|Codes]) --> [Code], plain(Codes).

blanks --> [].
blanks --> [Code], { code_type(Code, space) }, blanks.

digits --> [Code], { code_type(Code, digit) }, ( digits -> [] ; [] ).

disagree(Lines, Events) :-
    atomic_list_concat(Lines, ' ', Expected),
    maplist(event_text, Events, Texts),
    atomic_list_concat(Texts, ' ', Given),
    maplist(show, ["fixture", "swipl  "], [Expected, Given]).

show(Who, '') :- !, format("~s (nothing more)~n", [Who]).
show(Who, Text) :-
    ( sub_atom(Text, 0, 400, _, Shown) -> true ; Shown = Text ),
    format("~s ~w~n", [Who, Shown]).

event_text(output(Line), Line) :- !.
event_text(answer(Bindings, Goals), Text) :- !,
    append(Bindings, Goals, Parts),
    term_text(Parts, Text).
event_text(error(error(Formal, _)), Text) :- !, term_text(error:Formal, Text).
event_text(Event, Text) :- term_text(Event, Text).

term_text(Term, Text) :-
    format(string(Text), "~W", [Term, [quoted(true), cycles(true), max_depth(60), module(user)]]).
