:- module('$pictures', []).

/** <module> Runs a query for one of the playground's pictures, and gives what happened as JSON

Each of tree/4, domains/4 and proofs/4 takes the query's text. `recording.ts` has the types of the JSON.
An error that the query raises is part of the picture, but one in its text is raised.
*/

% So that the tracer does not step through it.
:- set_module(class(library)).

:- use_module(library(execution/mistakes), [step_remark/2]).
:- use_module(library(execution/proofs), [steps/3]).
:- use_module(library(execution/recorder), [record/5]).
:- use_module(library(execution/tree)).
:- use_module(library(execution/wording)).
:- use_module(library(json), [json_write_dict/3]).
:- use_module(library(system/why), []).

% The query

read_query(Text, user:Goal, Names) :-
    split_string(Text, "", " \t\r\n\xFEFF\", [Trimmed]),
    ( string_concat("why ", Rest, Trimmed) -> Plain = Rest ; Plain = Trimmed ),
    (   \+ reads_in(user, Plain), reads_in(clpfd, Plain)
    ->  import_clpfd
    ;   true
    ),
    term_string(Read, Plain, [module(user), variable_names(Names), subterm_positions(Position)]),
    must_be_one_goal(Read, Plain, Position),
    % Expanding every query would also rewrite its constraints.
    ( sub_term(Part, Read), compound(Part), compound_name_arity(Part, '.', 2) -> expand_goal(Read, Goal) ; Goal = Read ),
    b_setval('$step_names', names(Names)).

must_be_one_goal(Goal, Text, Position) :-
    must_be(callable, Goal),
    (   Goal == end_of_file
    ->  throw(error(syntax_error('the goal is empty'), _))
    ;   arg(2, Position, End),
        sub_string(Text, End, _, 0, Rest),
        % With a term before it, the rest is a clause that ends where the goal did.
        string_concat("goal ", Rest, Padded),
        setup_call_cleanup(open_string(Padded, In), has_second_term(In), close(In))
    ->  throw(error(syntax_error('more text follows the full stop'), _))
    ;   true
    ).

has_second_term(In) :-
    catch(read(In, _), error(syntax_error(_), _), fail),
    \+ catch(read(In, end_of_file), error(syntax_error(_), _), fail).

reads_in(Module, Text) :-
    catch(term_string(_, Text, [module(Module)]), error(syntax_error(_), _), fail).

% As at the prompt, the program keeps the predicates that it defines itself.
import_clpfd :-
    module_property(clpfd, exports(Exports)),
    include(is_programs_own, Exports, Own),
    user:use_module(library(clpfd), except(Own)).

is_programs_own(Name/Arity) :-
    current_predicate(user:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(user:Head, implementation_module(user)).

% Ending is how the run ended, or `more` if it has given enough answers and might give others.
recorded(Goal, Room, Answers, Events, Ending, Error) :-
    findall(Outcome-Some, limit(Answers, record(Goal, Room, stop, Outcome, Some)), Parts),
    pairs_keys_values(Parts, Outcomes, Lists),
    append(Lists, Events),
    last(Outcomes, Last),
    ending(Last, Ending, Error).

ending(answer, more, null).
ending(false, finished, null).
ending(stopped, stopped, null).
ending(raised(Ball), raised, Message) :-
    (   ( Ball = unwind(_) ; Ball == '$aborted' )
    ->  throw(Ball)
    ;   Ball = error(_, _)
    ->  message_to_string(Ball, Message)
    ;   format(string(Message), "unhandled exception: ~q", [Ball])
    ).

json_text(Dict, Json) :-
    with_output_to(string(Json), json_write_dict(current_output, Dict, [width(0)])).

% The search tree

%!  tree(+Text, +Nodes, +Shown, -Json) is det.
%
%   Shown is `all` or `labeling`. The nodes are listed flat, parents first, so that a deep tree needs
%   no deep recursion to be read.
tree(Text, Nodes, Shown, Json) :-
    read_query(Text, Goal, _),
    recorded(Goal, room(Nodes, none, Shown), inf, Events, Ending, Error),
    events_tree(Events, Tree),
    phrase(tree_nodes(-1, edge(exit, [], Tree), 0, _), Flat),
    ( uses_clpfd -> Constrained = true ; Constrained = false ),
    json_text(_{nodes: Flat, constrained: Constrained, ending: Ending, error: Error}, Json).

uses_clpfd :-
    current_module(Module),
    module_property(Module, class(user)),
    current_op(_, _, Module:(#=)),
    !.

tree_nodes(Parent, edge(How, Changes, node(What, Edges)), Index, Next) -->
    {   way_text(How, Way, WayPlace),
        change_texts(How, Changes, Bindings),
        node_parts(What, Kind, Lines, Waiting, Place),
        ( How = decision(_) -> Decided = true ; Decided = false ),
        First is Index + 1
    },
    [ _{parent: Parent, way: Way, wayPlace: WayPlace, decided: Decided, bindings: Bindings,
        kind: Kind, lines: Lines, waiting: Waiting, place: Place} ],
    subtrees(Edges, Index, First, Next).

subtrees([], _, Next, Next) --> [].
subtrees([Edge|Edges], Parent, Index, Next) -->
    tree_nodes(Parent, Edge, Index, After),
    subtrees(Edges, Parent, After, Next).

node_parts(goal(Text, Waiting, Place), goal, [Text], Waiting, Place) :-
    !.
node_parts(answer(Changes), answer, Lines, [], "") :-
    !,
    change_texts(exit, Changes, Texts),
    ( Texts == [] -> Lines = ["true"] ; Lines = Texts ).
node_parts(What, Kind, [Text], [], Place) :-
    leaf_text(What, Text),
    (   What = removed(cut(Place))
    ->  Kind = cut
    ;   Place = "",
        once(leaf_kind(What, Kind))
    ).

leaf_kind(exception(_), error).
leaf_kind(What, failure) :- is_dead_end(What).
leaf_kind(solved(_), solved).
leaf_kind(stopped(_), stopped).
leaf_kind(_, untried).

% Domains

%!  domains(+Text, +Prunings, +Answers, -Json) is det.
domains(Text, Prunings, Answers, Json) :-
    read_query(Text, Goal, _),
    % Most of the goals that are recorded remove nothing.
    Nodes is 10 * Prunings,
    recorded(Goal, room(Nodes, Prunings, domains), Answers, Events, Ending, Error),
    maplist(domain_event, Events, Items),
    json_text(_{events: Items, ending: Ending, error: Error}, Json).

domain_event(event(_, Parent, What), Item) :-
    once(event_fields(What, Fields)),
    put_dict(parent, Fields, Parent, Item).

event_fields(narrowing(Cause, Text, Place, _, Names, Effect),
             _{kind: narrowing, cause: Cause, text: Text, place: Place, scope: Names,
               fails: Fails, changes: Changes}) :-
    (   Effect == fails
    ->  Fails = true, Changes = []
    ;   Fails = false, maplist(narrowed_fields, Effect, Changes)
    ).
event_fields(list(Label, Cells), _{kind: list, name: Name, rows: Rows}) :-
    atom_string(Label, Name),
    ( maplist(is_list, Cells) -> Lists = Cells ; Lists = [Cells] ),
    maplist(maplist(cell_fields), Lists, Rows).
event_fields(branch(_, Changes), _{kind: branch, values: Values}) :-
    findall([Name, Text], member(value(Name, Text), Changes), Values).
event_fields(answer(Changes), _{kind: answer, text: Text}) :-
    node_parts(answer(Changes), _, Lines, _, _),
    joined(Lines, ", ", Text).
event_fields(_, _{kind: other}).

narrowed_fields(narrowed(Name, Old, New), _{name: Name, from: From, to: To}) :-
    phrase(intervals(Old), From),
    phrase(intervals(New), To).

% Bounds are text, as they may be infinite, or too large for a JavaScript number.
intervals(Left \/ Right) -->
    !,
    intervals(Left),
    intervals(Right).
intervals(Interval) -->
    {   ( Interval = '..'(Low, High) -> true ; Low = Interval, High = Interval ),
        maplist(term_string, [Low, High], Bounds)
    },
    [Bounds].

cell_fields(variable(Name), _{variable: Name}) :-
    !.
cell_fields(Value, _{given: Text}) :-
    term_string(Value, Text).

% Proofs

%!  proofs(+Text, +Count, +Steps, -Json) is det.
%
%   Gives the first Count proofs, each cut down to about that many Steps, or else why there is none.
proofs(Text, Count, Steps, Json) :-
    read_query(Text, Goal, Names),
    findall(Result, limit(Count, proof_result(Goal, Names, Steps, Result)), Results),
    findall(Proof, member(proof(Proof), Results), Proofs),
    ( memberchk(failure(Failure), Results) -> true ; Failure = null ),
    ( last(Results, ended(Outcome)) -> true ; Outcome = answer ),
    ending(Outcome, Ending, Error),
    json_text(_{proofs: Proofs, failure: Failure, ending: Ending, error: Error}, Json).

proof_result(Goal, Names, Most, Result) :-
    catch('$why':explained(Goal, Names, Top, Explanation), Ball, true),
    (   nonvar(Ball)
    ->  !,
        Result = ended(raised(Ball))
    ;   with_output_to(string(Remarks), '$why':Explanation),
        (   Top == none
        ->  Result = failure(Remarks)
        ;   answer_lines(Names, Answer),
            proof_steps(Top, Most, Steps),
            Result = proof(_{answer: Answer, steps: Steps, remarks: Remarks})
        )
    ).
proof_result(_, _, _, ended(false)).

answer_lines(Names, Lines) :-
    query_labels(Labels),
    findall(Line,
            (   member(Name=Value, Names),
                \+ sub_atom(Name, 0, _, _, '_'),
                \+ ( var(Value), label_of(Labels, Value, Name) ),
                term_text(user:Value, Labels, Text),
                joined([Name, Text], " = ", Line)
            ),
            Lines).

% Level by level, so that a proof that is cut down keeps its outline.
proof_steps(Top, Most, Steps) :-
    steps(Top, Nodes, _),
    query_labels(Labels),
    foldl(enqueue(-1, Labels), Nodes, Queue, Tail),
    length(Nodes, Queued),
    Room is Most - Queued,
    queued_steps(Queue, Tail, 0, Room, Steps).

enqueue(Parent, Labels, Node, [step(Parent, Labels, Node)|Tail], Tail).

queued_steps(Queue, _, _, _, []) :-
    var(Queue),
    !.
queued_steps([step(Parent, Labels0, Node)|Queue], Tail0, Index, Room0, [Step|Steps]) :-
    Node = node(Goal, CallPlace, _, _, _, _),
    add_labels(Node, Goal, Labels0, Labels),
    term_text(Goal, Labels, Text),
    steps(Node, Below, Place),
    (   Place = place(Clause, _, _, _)
    ->  clause_place(Clause, Where),
        ( Below == [] -> Kind = fact ; Kind = rule )
    ;   place_text(CallPlace, Where),
        Kind = library
    ),
    ( step_remark(Node, Remark) -> true ; Remark = "" ),
    length(Below, Count),
    (   Count =< Room0
    ->  foldl(enqueue(Index, Labels), Below, Tail0, Tail),
        Room is Room0 - Count,
        Omitted = 0
    ;   Tail = Tail0, Room = Room0, Omitted = Count
    ),
    Step = _{parent: Parent, text: Text, kind: Kind, place: Where, remark: Remark, omitted: Omitted},
    Next is Index + 1,
    queued_steps(Queue, Tail, Next, Room, Steps).
