:- module(execution,
          [ search_tree/1, search_tree/2, propagation/1, propagation/2, execution_events/3 ]).

/** <module> Showing what a goal did

A run is recorded as a list of events, which are plain data. The search tree, as text or as a picture,
and the list of prunings are views that know nothing but those events.
*/

:- use_module(library(execution/recorder)).
:- use_module(library(execution/svg)).
:- use_module(library(execution/text)).
:- use_module(library(execution/tree)).

:- meta_predicate
    search_tree(0), search_tree(0, +), propagation(0), propagation(0, +), execution_events(0, +, -).

default_nodes(60).
default_lines(200).
% A goal that runs long between its constraints is not followed for ever.
nodes_per_line(25).

%!  search_tree(:Goal) is det.
%!  search_tree(:Goal, +FileOrOptions) is det.
%
%   Runs Goal for all its answers, and draws the search: each goal with those that wait for it, the
%   clause and the bindings on each branch, answers, failures, and what a cut removed. Given a file
%   such as 'tree.svg', it draws a picture there. The options are file(File), nodes(Count) to
%   stop after another number of goals and answers than 60, and only(labeling) to leave out all but
%   the decisions of labeling. Goal's variables stay unbound.
search_tree(Goal) :-
    search_tree(Goal, []).

search_tree(Goal, FileOrOptions) :-
    (   is_of_type(codes, FileOrOptions), FileOrOptions \== []
    ->  atom_codes(Name, FileOrOptions),
        Options = [file(Name)]
    ;   is_list(FileOrOptions)
    ->  Options = FileOrOptions
    ;   Options = [file(FileOrOptions)]
    ),
    check_options(Options, [file, nodes, only], search_tree_option),
    default_nodes(Default),
    option(nodes(Nodes), Options, Default),
    option(only(Shown), Options, all),
    whole_run(Goal, room(Nodes, none, Shown), Events, Outcome),
    events_tree(Events, Tree),
    (   option(file(File), Options)
    ->  setup_call_cleanup(open(File, write, Out, [encoding(utf8)]),
                           write_svg(Out, Tree, Nodes),
                           close(Out))
    ;   write_tree(Tree)
    ),
    forall(Outcome == stopped,
           format("~NStopped at ~D nodes: the search goes on. For more, give the option nodes(N).~n", [Nodes])),
    forall(( Shown == all, is_mostly_posting(Events) ),
           format("~NTo draw just the decisions of labeling, give the option only(labeling).~n")),
    forall(Outcome = raised(Ball), throw(Ball)).

% Many goals come before the first decision, and they give variables domains.
is_mostly_posting(Events) :-
    ( append(Before, [event(_, _, branch(decision(_), _))|_], Events) -> true ; Before = Events ),
    aggregate_all(count, member(event(_, _, goal(_, _, _)), Before), Goals),
    Goals > 15,
    member(event(_, _, branch(_, Changes)), Before),
    memberchk(domain(_, _), Changes),
    !.

%!  propagation(:Goal) is nondet.
%!  propagation(:Goal, +Options) is nondet.
%
%   Calls Goal. Before each answer, lists the constraints that were posted or woken, with the values
%   that each removed, and the decisions of labeling. After 200 lines, or lines(Count), Goal runs on
%   unseen.
propagation(Goal) :-
    propagation(Goal, []).

propagation(Goal, Options) :-
    check_options(Options, [lines], propagation_option),
    default_lines(Default),
    option(lines(Lines), Options, Default),
    nodes_per_line(Share),
    Nodes is max(Lines, Default) * Share,
    record(Goal, room(Nodes, Lines, all), run_on, Outcome, Events),
    write_prunings(Events),
    (   Outcome = raised(Ball)
    ->  throw(Ball)
    ;   Outcome == answer
    ).

%!  execution_events(:Goal, +Options, -Events) is det.
%
%   Runs Goal for all its answers. Events are ground terms event(Id, Parent, What), in the order in
%   which they happened; the manual lists them. The options are nodes(Count), as for search_tree/2,
%   and prunings(Count), to have up to that many of those that propagation/1 shows. An error that
%   Goal raises ends the events.
execution_events(Goal, Options, Events) :-
    check_options(Options, [nodes, prunings], execution_events_option),
    default_nodes(Default),
    option(nodes(Nodes), Options, Default),
    option(prunings(Prunings), Options, none),
    whole_run(Goal, room(Nodes, Prunings, all), Found, Outcome),
    % Any other ball, such as that of a time limit, is meant for a caller.
    forall(( Outcome = raised(Ball), Ball \= error(_, _) ), throw(Ball)),
    Events = Found.

whole_run(Goal, Room, Events, Outcome) :-
    strip_module(Goal, _, Plain),
    must_be(callable, Plain),
    findall(End-Some, record(Goal, Room, stop, End, Some), Parts),
    pairs_keys_values(Parts, Outcomes, Lists),
    append(Lists, Events),
    last(Outcomes, Outcome).

check_options(Options, Names, Domain) :-
    must_be(list, Options),
    forall(member(Option, Options),
           (   must_be(nonvar, Option),
               Option =.. [Name, Value],
               memberchk(Name, Names)
           ->  check_value(Name, Value)
           ;   domain_error(Domain, Option)
           )).

% Requiring the extension keeps a slip from overwriting the program.
check_value(file, File) :-
    !,
    must_be(text, File),
    (   file_name_extension(_, Extension, File), downcase_atom(Extension, svg)
    ->  true
    ;   throw(error(domain_error(picture_file, File),
                    context(search_tree/2, 'the picture is SVG, so end its name with .svg')))
    ).
check_value(only, What) :-
    !,
    must_be(oneof([labeling]), What).
check_value(_, Count) :-
    must_be(positive_integer, Count).
