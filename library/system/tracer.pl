:- module('$tracer',
          [ trace/0, notrace/0, notrace/1, tracing/0,
            debug/0, nodebug/0, debugging/0,
            spy/1, nospy/1, nospyall/0,
            leash/1, visible/1
          ]).

/** <module> The four-port tracer

The mode is `creep` (show every port), `leap` (show ports from the next spy point on), skip(Depth)
(show the next port at that depth or above), or `busy` while a port is being shown.
*/

:- use_module(library(execution/wording)).

:- meta_predicate spy(:), nospy(:), notrace(0).
:- dynamic spy_point/2, unleashed/1, hidden/1.

%!  trace is det.
%
%   Shows each goal at its ports: Call, Exit, Redo and Fail. At a port, h lists the commands.
trace :-
    set_mode(creep).

%!  notrace is det.
%
%   Stops tracing. Spy points still start it again.
notrace :-
    (   spy_point(_, _),
        '$observer'('$tracer')
    ->  set_mode(leap)
    ;   nodebug
    ).

%!  notrace(:Goal) is semidet.
%
%   Calls Goal once without showing its ports.
notrace(Goal) :-
    (   mode(Mode)
    ->  setup_call_cleanup(nb_setval('$trace_mode', busy), once(Goal), nb_setval('$trace_mode', Mode))
    ;   once(Goal)
    ).

%!  tracing is semidet.
%
%   Ports are being shown.
tracing :-
    mode(creep).

%!  debug is det.
%
%   Watches for spy points, and starts tracing at one.
debug :-
    (   mode(_)
    ->  true
    ;   set_mode(leap)
    ).

%!  nodebug is det.
%
%   Stops tracing and watching for spy points, so that programs run at full speed.
nodebug :-
    (   mode(_)
    ->  '$set_observer'(none)
    ;   true
    ).

%!  debugging is det.
%
%   Says whether the debugger is on, and lists the spy points.
debugging :-
    (   mode(_)
    ->  inform("The debugger is on", [])
    ;   inform("The debugger is off", [])
    ),
    forall(spy_point(Name, Arity), inform("Spy point on ~q", [Name/Arity])).

%!  spy(:Predicates) is det.
%
%   Starts tracing whenever one of Predicates is called: a Name, a Name/Arity, or a list of them.
spy(Module:Specification) :-
    forall(specified(Specification, Name, Arity), add_spy_points(Module, Name, Arity)),
    debug.

add_spy_points(Module, Name, Arity) :-
    (   current_predicate(Module:Name/Arity)
    *-> retractall(spy_point(Name, Arity)),
        assertz(spy_point(Name, Arity)),
        inform("Spy point on ~q", [Name/Arity]),
        fail
    ;   print_message(warning, format("there is no predicate ~q to spy on", [Name]))
    ).
add_spy_points(_, _, _).

%!  nospy(:Predicates) is det.
%!  nospyall is det.
%
%   Removes these spy points, or all of them.
nospy(_:Specification) :-
    forall(( specified(Specification, Name, Arity), retract(spy_point(Name, Arity)) ),
           inform("Spy point removed from ~q", [Name/Arity])).

nospyall :-
    retractall(spy_point(_, _)).

specified(Specification, Name, Arity) :-
    must_be(nonvar, Specification),
    (   is_list(Specification)
    ->  member(One, Specification),
        specified(One, Name, Arity)
    ;   Specification = Name/Arity
    ->  must_be(atom, Name)
    ;   Specification = Name//Own
    ->  Arity is Own + 2
    ;   must_be(atom, Specification),
        Name = Specification
    ).

%!  leash(+Ports) is det.
%!  visible(+Ports) is det.
%
%   Choose the ports at which the tracer waits for a command, and those that it shows. Ports is
%   +Port, -Port or a list of them; a port is call, exit, redo, fail, exception or all.
leash(Ports) :-
    switch_ports(Ports, unleashed).

visible(Ports) :-
    switch_ports(Ports, hidden).

switch_ports(Ports, Off) :-
    must_be(nonvar, Ports),
    (   is_list(Ports)
    ->  forall(member(One, Ports), switch_ports(One, Off))
    ;   (   Ports =.. [Sign, Name], memberchk(Sign, [+, -])
        ->  true
        ;   Sign = (+), Name = Ports
        ),
        must_be(oneof([call, exit, redo, fail, exception, unify, all, full]), Name),
        forall(( member(Port, [call, exit, redo, fail, exception]), memberchk(Name, [Port, all, full]) ),
               ( Fact =.. [Off, Port],
                 retractall(Fact),
                 ( Sign == (-) -> assertz(Fact) ; true ) ))
    ).

inform(Format, Arguments) :-
    print_message(informational, format(Format, Arguments)).

mode(Mode) :-
    '$observer'('$tracer'),
    nb_getval('$trace_mode', Mode).

set_mode(Mode) :-
    nb_setval('$trace_mode', Mode),
    '$set_observer'('$tracer').

observe(Node) :-
    Node = node(_:Goal, _, Depth, _, _, _),
    (   ( mode(busy) ; is_command(Goal) )
    ->  '$step_into'(Node)
    ;   catch(box(Node), '$retry'(Depth), observe(Node))
    ).

notice(_).

is_command(Goal) :-
    functor(Goal, Name, _),
    memberchk(Name, [trace, notrace, debug, nodebug, debugging, spy, nospy, nospyall, leash, visible]).

box(Node) :-
    port(call, Node),
    prolog_current_choice(Before),
    catch('$step_into'(Node), Ball, raised(Ball, Node)),
    prolog_current_choice(After),
    (   After == Before
    ->  !,
        port(exit, Node)
    ;   port(exit, Node)
    ;   port(redo, Node),
        fail
    ).
box(Node) :-
    port(fail, Node),
    fail.

raised(Ball, Node) :-
    ignore(port(exception, Node)),
    throw(Ball).

% Fails if the user asks for the goal to fail.
port(Port, Node) :-
    (   mode(Mode),
        stops(Mode, Node),
        \+ hidden(Port)
    ->  nb_setval('$trace_mode', busy),
        catch(ask(Port, Node, Command), Ball, ( set_mode(Mode), throw(Ball) )),
        set_mode(creep),
        obey(Command, Port, Node)
    ;   true
    ).

stops(creep, _).
stops(skip(Level), node(_, _, Depth, _, _, _)) :-
    Depth =< Level.
stops(leap, node(_:Goal, _, _, _, _, _)) :-
    is_spied(Goal).

is_spied(Goal) :-
    functor(Goal, Name, Arity),
    spy_point(Name, Arity).

ask(Port, Node, Command) :-
    show(Port, Node),
    (   \+ unleashed(Port),
        stream_property(user_input, tty(true))
    ->  write(user_error, ' ? '),
        get_single_char(Code),
        (   command(Keys, Given, _),
            memberchk(Code, Keys)
        ->  true
        ;   Given = help
        ),
        writeln(user_error, Given),
        (   tell_about(Given, Node)
        ->  ask(Port, Node, Command)
        ;   Command = Given
        )
    ;   nl(user_error),
        Command = creep
    ).

show(Port, Node) :-
    Node = node(Module:Goal, Place, Depth, _, _, _),
    memberchk(Port-Label, [call-'Call', exit-'Exit', redo-'Redo', fail-'Fail', exception-'Exception', goal-'Goal']),
    (   is_spied(Goal)
    ->  Mark = (*)
    ;   Mark = ' '
    ),
    current_prolog_flag(debugger_write_options, Options),
    step_labels(Node, Goal, Labels),
    term_text(Module:Goal, Labels, Options, Text),
    format(user_error, "~N ~w ~w: (~d) ~s", [Mark, Label, Depth, Text]),
    domains_text(Goal, Labels, Domains),
    forall(Domains \== "", format(user_error, "  {~s}", [Domains])),
    forall(place_source(Place, Where, _), format(user_error, "  (~s)", [Where])).

command([0'c, 0' , 0'\r, 0'\n], creep, "go to the next port (also space and Enter)").
command([0's], skip, "run this goal without showing its insides").
command([0'l], leap, "run on to the next spy point").
command([0'r], retry, "undo this goal's bindings and call it again").
command([0'f], fail, "make this goal fail").
command([0'g], goals, "list the goals that led here").
command([0'n], nodebug, "run on with the debugger off").
command([0'a, 3, 4, -1], abort, "end the query").

tell_about(help, _) :-
    forall(command([Key|_], Name, Text), format(user_error, "    ~c  ~w~t~16|~s~n", [Key, Name, Text])).
tell_about(goals, Node) :-
    forall(ancestor(Node, Ancestor), ( show(goal, Ancestor), nl(user_error) )).

ancestor(node(_, _, Depth, Parent, _, _), Ancestor) :-
    Depth > 1,
    (   Ancestor = Parent
    ;   ancestor(Parent, Ancestor)
    ).

obey(creep, _, _).
obey(skip, Port, node(_, _, Depth, _, _, _)) :-
    (   memberchk(Port, [call, redo])
    ->  set_mode(skip(Depth))
    ;   true
    ).
obey(leap, _, _) :-
    set_mode(leap).
obey(retry, _, node(_, _, Depth, _, _, _)) :-
    throw('$retry'(Depth)).
obey(nodebug, _, _) :-
    nodebug.
obey(abort, _, _) :-
    nodebug,
    abort.
