:- module(execution_recorder, [record/5]).

/** <module> The observer that turns a run into events

library(execution) describes the events. Two terms hold the state of a run:

  - The *log* outlives backtracking. It is log(Run, Last, Nodes, Prunings, Open, Reason, End, Shown):
    the key of its events, the latest id, the room that is left, the event that is waiting for a child,
    what is cutting, whether recording has stopped, and which goals are recorded.
  - The *cursor* is undone by backtracking, and so says where in the tree the run is. It is
    at(Id, Labels, Domains, Posted, Level, Inside): the latest event on this branch, the variables
    that were unbound then with their domains, the constraints, the number of decisions, and the
    innermost library call.

A failure is not seen when it happens. It shows when the next event does not hang from the one that was
waiting. To see a cut, a branch that has alternatives pushes a choice point with a cleanup: whatever
removes those alternatives also removes that, be it `!`, `->`, once/1 or an exception.
*/

:- use_module(library(execution/decisions)).
:- use_module(library(execution/lists)).
:- use_module(library(execution/pruning)).
:- use_module(library(execution/wording)).

:- meta_predicate record(0, +, +, -, -).
:- dynamic logged/2.

max_pending(4).
max_removed(4).

%!  record(:Goal, +Room, +WhenFull, -Outcome, -Events) is multi.
%
%   Calls Goal. Outcome is `answer` for each answer, and at last `false`, `stopped` or raised(Ball).
%   Events are those since the previous outcome. Room is room(Nodes, Prunings, Shown); with `none` for
%   the second, prunings are not worked out. Shown is `all`, or `labeling` for only that and the first
%   goal. WhenFull is `stop`, or `run_on` without recording.
%
%   Shown may also be `domains`, for the playground's picture. Then only the goals that may narrow a
%   domain are recorded. A pruning is narrowing(Cause, Text, Where, Level, Labels, Effect), with the labels
%   of the constraint's variables and with domains as terms. Before variables first get a domain,
%   list(Name, Cells) gives the list or grid that holds them, with variable(Label) for each open cell.
record(Goal, room(Nodes, Prunings, Shown), WhenFull, Outcome, Events) :-
    flag('$recording', Run, Run + 1),
    Log = log(Run, 0, Nodes, Prunings, none, commit, recording(WhenFull), Shown),
    call_cleanup(( outcome(Goal, Log, Outcome),
                   findall(Event, retract(logged(Run, Event)), Events) ),
                 ( nb_setarg(7, Log, closed), retractall(logged(Run, _)) )).

outcome(Goal, Log, Outcome) :-
    catch(answer(Goal, Log), Ball, true),
    (   var(Ball)
    ->  Outcome = answer
    ;   !,
        ( Ball == '$record_full' -> Outcome = stopped ; Outcome = raised(Ball) )
    ).
outcome(_, Log, false) :-
    close_open(Log, none).

answer(Goal, Log) :-
    query_names(Names),
    query_labels(Labels),
    term_variables(Goal, Variables),
    include(names_one_of(Variables), Names, Own),
    (   nb_current('$record', Outer)
    ->  true
    ;   Outer = none
    ),
    b_setval('$record', Log-at(0, Labels, [], [], 0, none)),
    '$observe'(execution_recorder, Goal, Names, _),
    (   is_recording
    ->  answer_changes(Goal, Own, Changes),
        ignore(add_node(answer(Changes), none, _))
    ;   true
    ),
    b_setval('$record', Outer).

names_one_of(Variables, _=Value) :-
    term_variables(Value, Own),
    member(Variable, Own),
    is_among(Variables, Variable),
    !.

% The log

% Inside a tabled goal the state is `quiet`. A program that catches every ball is stopped again.
is_recording :-
    b_getval('$record', Log-_),
    arg(7, Log, End),
    (   End == full(stop)
    ->  throw('$record_full')
    ;   End = recording(_)
    ).

emit(Log, Parent, What, Id) :-
    Log = log(Run, Last, _, _, _, _, _, _),
    Id is Last + 1,
    nb_setarg(2, Log, Id),
    assertz(logged(Run, event(Id, Parent, What))).

% Adds an event under the cursor's. If nothing comes to hang from it, Leaf will.
add(What, Leaf, Id) :-
    b_getval('$record', Log-at(Parent, _, _, _, _, _)),
    close_open(Log, Parent),
    emit(Log, Parent, What, Id),
    nb_setarg(6, Log, commit),
    (   Leaf == none
    ->  true
    ;   nb_setarg(5, Log, Id-Leaf)
    ).

close_open(Log, Parent) :-
    (   arg(5, Log, Id-Leaf), Id \== Parent
    ->  emit(Log, Id, Leaf, _)
    ;   true
    ),
    nb_setarg(5, Log, none).

add_node(What, Leaf, Id) :-
    take_room(3, nodes),
    add(What, Leaf, Id).

% Fails if there is none, and the goal is to run on.
take_room(Position, Unit) :-
    b_getval('$record', Log-_),
    arg(Position, Log, Room),
    (   Room > 0
    ->  Left is Room - 1,
        nb_setarg(Position, Log, Left)
    ;   add(stopped(Unit), none, _),
        arg(7, Log, recording(WhenFull)),
        nb_setarg(7, Log, full(WhenFull)),
        '$set_observer'(none),
        is_recording
    ).

cursor(Cursor) :-
    b_getval('$record', _-Cursor).

set_cursor(Cursor) :-
    b_getval('$record', Log-_),
    b_setval('$record', Log-Cursor).

move_to(Id, Labels0) :-
    cursor(at(_, _, _, Posted, Level, Inside)),
    open_labels(Labels0, Labels),
    Labels = labels(Pairs, _),
    maplist(pair_domain, Pairs, Domains),
    set_cursor(at(Id, Labels, Domains, Posted, Level, Inside)).

pair_domain(_=Variable, Domain) :-
    ( domain_of(Variable, Found) -> Domain = Found ; Domain = '..'(inf, sup) ).

% Goals and branches

% Fails if the log is full.
add_goal(Node, Step) :-
    Node = node(Module:Goal, Place, _, _, _, _),
    max_pending(Most),
    Enough is Most + 1,
    pending_goals(Node, Enough, Found),
    ( length(Pending, Most), append(Pending, [_], Found) -> More = ["…"] ; Pending = Found, More = [] ),
    cursor(at(_, Labels0, _, _, _, _)),
    label_all(Node, Goal-Pending, Labels0, Labels),
    maplist(text_in(Module, Labels), [Goal|Pending], [Text|Some]),
    append(Some, More, Texts),
    place_text(Place, Where),
    add_node(goal(Text, Texts, Where), failure, Id),
    move_to(Id, Labels),
    Step = constraint(Module:Goal, Text, Where).

label_all(Node, Term, Labels0, Labels) :-
    add_labels(Node, Term, Labels0, Named),
    invent_labels(Term, Named, Labels).

text_in(Module, Labels, Term, Text) :-
    term_text(Module:Term, Labels, Text).

% Others are the ways that the cursor's goal has left. Scope names the variables that are new.
add_branch(How, Others, Scope) :-
    b_getval('$record', Log-at(Goal, Labels0, Domains, _, _, Inside)),
    Labels0 = labels(Pairs, _),
    label_all(Scope, Pairs, Labels0, Labels),
    foldl(change(Labels), Pairs, Domains, Changes, []),
    (   How == returns, Changes == []
    ->  true
    ;   ( Inside == none -> Leaf = failure ; Leaf = solved(Inside) ),
        ( How == returns -> Shown = exit ; Shown = How ),
        add(branch(Shown, Changes), Leaf, Id),
        move_to(Id, Labels)
    ),
    (   Others == []
    ->  true
    ;   setup_call_catcher_cleanup(true, ( true ; fail ), Catcher, lose(Catcher, Log, Goal, Others))
    ).

change(Labels, Label=Value, Old, Changes, Tail) :-
    atom_string(Label, Name),
    (   \+ ( var(Value), label_of(Labels, Value, Label) )
    ->  term_text(user:Value, Labels, Text),
        Changes = [value(Name, Text)|Tail]
    ;   domain_of(Value, New), New \== Old
    ->  domain_text(New, Text),
        Changes = [domain(Name, Text)|Tail]
    ;   Changes = Tail
    ).

% With no named variable to show, the answer is the goal itself.
answer_changes(Goal, Names, Changes) :-
    cursor(at(_, Labels0, _, _, _, _)),
    invent_labels(Names, Labels0, Labels),
    (   Names == []
    ->  term_text(Goal, Labels, Text),
        Changes = [holds(Text)]
    ;   findall('..'(inf, sup), member(_, Names), Domains),
        foldl(change(Labels), Names, Domains, Changes, [])
    ).

lose(Catcher, Log, Goal, Ways) :-
    (   Catcher \== fail, \+ arg(7, Log, closed), \+ arg(7, Log, full(run_on))
    ->  max_removed(Most),
        (   length(Front, Most), append(Front, [_|_], Ways)
        ->  append(Few, [_], Front),
            append(Few, [others], Shown)
        ;   Shown = Ways
        ),
        arg(6, Log, Reason),
        forall(member(Way, Shown),
               (   describe(Way, How),
                   ( Catcher == ! -> What = removed(How, Reason) ; What = untried(How) ),
                   emit(Log, Goal, What, _)
               ))
    ;   true
    ).

describe(clause(Clause), clause(Number, Where)) :-
    !,
    ( nth_clause(_, Found, Clause) -> Number = Found ; Number = 0 ),
    clause_place(Clause, Where).
describe(How, How).

% What the stepper calls

observe(Node) :-
    (   is_recording, is_showing(labeling)
    ->  observe_labeling(Node)
    ;   is_recording, is_showing(domains), arg(1, Node, Goal), \+ may_narrow(Goal)
    ->  step_library(Node, _)
    ;   is_recording,
        add_list(Node),
        add_goal(Node, Step)
    ->  run(Node, Step)
    ;   '$step_into'(Node)
    ).

is_showing(Shown) :-
    b_getval('$record', Log-_),
    arg(8, Log, Shown).

% The goals that are left out make one branch, with all that they did to the variables to be labeled.
observe_labeling(Node) :-
    arg(1, Node, Goal),
    cursor(at(Id, Labels0, Known, Posted, Level, _)),
    (   '$constraint'(Goal, search)
    ->  label_all(Node, Goal, Labels0, Labels),
        Labels = labels(Pairs, _),
        same_length(Pairs, Domains),
        append(Known, New, Domains),
        maplist(=('..'(inf, sup)), New),
        set_cursor(at(Id, Labels, Domains, Posted, Level, "labeling/2")),
        ( Id =:= 0 -> true ; add_branch(exit, [], Node) ),
        add_goal(Node, Step),
        run(Node, Step)
    ;   ( Id =:= 0 -> add_goal(Node, _) ; true ),
        step_library(Node, _)
    ).

notice(What) :-
    (   is_recording, ( is_showing(all) ; is_showing(domains), What = clause(_) )
    ->  '$current_step'(Node),
        noticed(What, Node)
    ;   true
    ).

noticed(clause(Place), Node) :-
    Place = place(Clause, _, _, _),
    (   arg(6, Node, Note), nonvar(Note)
    ->  Note = calling(Ways, Shadow),
        ( append(_, [clause(Clause)|Others], Ways) -> true ; Others = [] ),
        describe(clause(Clause), How),
        clause_scope(Node, Place, Scope),
        add_branch(How, Others, Scope),
        add_prunings(Shadow, bound, true)
    ;   true
    ).
noticed(cut(Place), Node) :-
    clause_scope(Node, Place, Scope0),
    Scope0 = node(_, _, Depth, _, _, _),
    Scope = node(user:!, Place, Depth, Node, [], _),
    (   add_goal(Scope, constraint(_, _, Where))
    ->  add_branch(exit, [], Scope),
        b_getval('$record', Log-_),
        nb_setarg(6, Log, cut(Where))
    ;   true
    ).
noticed(fork(Goal, Place), Node) :-
    clause_scope(Node, Place, node(_, _, Depth, _, _, _)),
    ignore(add_goal(node(Goal, Place, Depth, Node, [], _), _)).
noticed(way(Name, Others), Node) :-
    add_branch(Name, Others, Node).

run(Node, Step) :-
    Node = node(Module:Goal, _, _, _, _, Note),
    (   callable(Goal), '$steppable_clauses'(Module:Goal, Clauses)
    ->  b_getval('$record', Log-_),
        arg(3, Log, Room),
        max_removed(Most),
        Enough is Room + Most + 2,
        findall(clause(Clause), limit(Enough, ( member(Clause, Clauses), may_match(Goal, Clause) )), Ways),
        shadow_of(Step, Shadow),
        Note = calling(Ways, Shadow),
        '$step_into'(Node)
    ;   '$constraint'(Module:Goal, search),
        labeling_plan(Goal, Options, Variables)
    ->  label(Options, Variables, Node, Step)
    ;   run_library(Node, Step)
    ).

may_match(Goal, Clause) :-
    '$runnable_clause'(Clause, false, Head, _, SingleSided, _),
    ( SingleSided == true -> subsumes_term(Head, Goal) ; unifiable(Head, Goal, _) ).

run_library(Node, Step) :-
    Node = node(Goal, _, _, _, _, _),
    cursor(at(Id, Labels, Domains, Posted0, Level, Outer)),
    shadow_of(Step, Shadow),
    (   '$constraint'(Goal, post)
    ->  Cause = posted,
        with_wording(Step, Labels, Worded),
        Posted = [Worded|Posted0]
    ;   Posted = Posted0,
        ( is_equation_of_domains(Goal) -> Cause = posted ; Cause = bound )
    ),
    indicator(Goal, Inside),
    set_cursor(at(Id, Labels, Domains, Posted, Level, Inside)),
    (   catch(step_library(Node, Others), Ball, raised(Ball, Id))
    *-> cursor(at(Now, Labels1, Domains1, Posted1, Level1, _)),
        set_cursor(at(Now, Labels1, Domains1, Posted1, Level1, Outer)),
        (   \+ is_recording
        ->  true
        ;   Now == Id
        ->  add_branch(exit, Others, Node),
            add_prunings(Shadow, Cause, true)
        ;   add_branch(returns, [], Node)
        )
    ;   Cause == posted,
        add_prunings(Shadow, Cause, false),
        fail
    ).

is_equation_of_domains(_:Goal) :-
    nonvar(Goal),
    Goal = (Left = Right),
    unifiable(Left, Right, Bindings),
    member(Variable=Value, Bindings),
    domain_of(Variable, _),
    % Giving a variable one more name removes nothing.
    ( nonvar(Value) ; domain_of(Value, _) ),
    !.

indicator(_:Goal, Text) :-
    (   callable(Goal)
    ->  ( compound(Goal) -> compound_name_arity(Goal, Name, Arity) ; Name = Goal, Arity = 0 ),
        format(string(Text), "~q/~d", [Name, Arity])
    ;   Text = "call/1"
    ).

% Tabling suspends and resumes its goals, which no tree can show.
step_library(Node, Others) :-
    Node = node(Goal, _, _, _, _, _),
    prolog_current_choice(Before),
    (   Goal = _:Plain, callable(Plain), predicate_property(Goal, tabled)
    ->  b_getval('$record', State),
        b_setval('$record', quiet),
        '$step_into'(Node),
        b_setval('$record', State)
    ;   '$step_into'(Node)
    ),
    prolog_current_choice(After),
    ( After == Before -> Others = [] ; Others = [others] ).

raised(Ball, Id) :-
    (   b_getval('$record', Log-at(_, Labels, _, _, _, _)),
        arg(5, Log, Id-_)
    ->  ( subsumes_term(error(_, _), Ball) -> arg(1, Ball, Shown) ; Shown = Ball ),
        term_text(user:Shown, Labels, Text),
        add(exception(Text), none, _)
    ;   true
    ),
    throw(Ball).

% Constraints

label(Options, Variables, Node, constraint(_, _, Where)) :-
    (   decisions(Options, Variables, Decisions)
    ->  cursor(at(Id, Labels, Domains, Posted, Above, Inside)),
        Level is Above + 1,
        set_cursor(at(Id, Labels, Domains, Posted, Level, Inside)),
        maplist(text_in(clpfd, Labels), Decisions, Texts),
        decide(Decisions, Texts, Node, Where),
        (   ground(Variables)
        ->  true
        ;   is_recording,
            add_goal(Node, Step)
        ->  label(Options, Variables, Node, Step)
        ;   clpfd:labeling(Options, Variables)
        )
    ;   add_branch(exit, [], Node)
    ).

decide([Decision|Decisions], [Text|Texts], Node, Where) :-
    (   Decisions == []
    ->  take(Decision, Text, [], Node, Where)
    ;   findall(decision(Other), member(Other, Texts), Others),
        take(Decision, Text, Others, Node, Where)
    ;   decide(Decisions, Texts, Node, Where)
    ).

take(Decision, Text, Others, Node, Where) :-
    (   is_recording
    ->  shadow_of(constraint(clpfd:Decision, Text, Where), Shadow),
        (   clpfd:Decision
        ->  add_branch(decision(Text), Others, Node),
            add_prunings(Shadow, decided, true)
        ;   add(branch(decision(Text), []), failure, Id),
            cursor(at(_, Labels, _, _, _, _)),
            move_to(Id, Labels),
            add_prunings(Shadow, decided, false),
            fail
        )
    ;   clpfd:Decision
    ).

% Only a constraint, or a goal with constrained variables, can prune.
shadow_of(Step, Shadow) :-
    b_getval('$record', Log-at(_, Labels, _, Posted, _, _)),
    arg(1, Step, Goal),
    (   \+ arg(4, Log, none),
        ( '$constraint'(Goal, post) ; \+ term_attvars(Goal, []) )
    ->  maplist(as_named_now(Labels), Posted, Constraints),
        shadow(Step, Constraints, Labels, Shadow)
    ;   Shadow = none
    ).

% A constraint keeps its text as its variables get values. But one of them may be unified with an older
% variable, and then goes by that one's label. So it comes with a copy, from which to write it again.
with_wording(Step, Labels, worded(Step, Variables, Names, Copies-Copy)) :-
    arg(1, Step, Goal),
    term_variables(Goal, Variables),
    maplist(label_or(Labels), Variables, _, Names),
    copy_term_nat(Variables-Goal, Copies-Copy).

as_named_now(Labels, worded(Step, Variables, Old, Copies-Copy), Constraint) :-
    maplist(label_or(Labels), Variables, Old, Names),
    (   Names == Old
    ->  Constraint = Step
    ;   Step = constraint(Goal, _, Where),
        maplist(naming, Names, Copies, Pairs),
        term_text(Copy, labels(Pairs, _), Text),
        Constraint = constraint(Goal, Text, Where)
    ).

label_or(Labels, Term, Default, Label) :-
    ( var(Term), label_of(Labels, Term, Found) -> Label = Found ; var(Default) -> Label = '_' ; Label = Default ).

naming(Name, Variable, Name=Variable).

add_prunings(Shadow, Cause, Outcome) :-
    (   Shadow \== none, is_recording
    ->  prunings(Shadow, Cause, Outcome, add_pruning)
    ;   true
    ).

add_pruning(Cause, Text, Where, Labels, Effect) :-
    take_room(4, prunings),
    b_getval('$record', Log-at(Parent, _, _, _, Level, _)),
    (   is_showing(domains)
    ->  What = narrowing(Cause, Text, Where, Level, Labels, Effect)
    ;   ( Effect == fails -> Worded = fails ; maplist(narrowed_text, Effect, Worded) ),
        What = pruning(Cause, Text, Where, Level, Worded)
    ),
    emit(Log, Parent, What, _).

narrowed_text(narrowed(Label, Old, New), narrowed(Label, From, To)) :-
    maplist(domain_text, [Old, New], [From, To]).

% A predicate of the user's narrows a domain only if the head of a clause binds a constrained variable.
may_narrow(Goal) :-
    '$constraint'(Goal, _),
    !.
may_narrow(Module:Goal) :-
    \+ term_attvars(Goal, []),
    (   callable(Goal), '$steppable_clauses'(Module:Goal, Clauses)
    ->  member(Clause, Clauses),
        '$runnable_clause'(Clause, false, Head, _, _, _),
        copy_term_nat(Goal, Copy),
        term_variables(Goal, Variables),
        term_variables(Copy, Copies),
        Head = Copy,
        pairs_keys_values(Pairs, Variables, Copies),
        convlist(constrained_copy, Pairs, Constrained),
        term_variables(Constrained, Free),
        Free \== Constrained
    ;   true
    ),
    !.

constrained_copy(Variable-Copy, Copy) :-
    attvar(Variable).

add_list(Node) :-
    (   is_showing(domains), holding_list(Node, Name, List, Own)
    ->  b_getval('$record', Log-at(Id, Labels0, Domains, Posted, Level, Inside)),
        foldl(add_label, Own, Labels0, Labels1),
        label_all(Node, List, Labels1, Labels),
        set_cursor(at(Id, Labels, Domains, Posted, Level, Inside)),
        labelled_cells(Labels, List, Cells),
        emit(Log, Id, list(Name, Cells), _)
    ;   true
    ).
