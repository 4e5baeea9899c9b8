:- module(execution_proofs, [no_proofs/1, draw_proof/1, compare_with/2, proof_step/2, steps/3]).

/** <module> Drawing a proof for why/1, and finding where two proofs of one answer part

A proof is the stepper's tree of nodes. Of an earlier proof only its *course* is kept: for each step in
order, where it stands and which way it took. That is clause(Clause), answer(Number) for a library call,
or `through` for one that only calls its goals.
*/

:- use_module(library(nb_rbtrees)).
:- use_module(library(rbtrees)).
:- use_module(library(execution/mistakes)).
:- use_module(library(execution/wording)).

max_lines(60).
max_levels(10).
% Two proofs with fewer steps can be compared at a glance.
long_proof(10).

%!  no_proofs(-Earlier) is det.
no_proofs(earlier(0, Courses, [])) :-
    rb_new(Courses).

%!  draw_proof(+Top) is det.
draw_proof(Top) :-
    format("~N"),
    max_lines(Most),
    query_labels(Labels),
    steps(Top, Steps, _),
    max_levels(Deepest),
    levels_that_fit(Steps, Most, Deepest, Fitting),
    Levels is max(2, Fitting),
    foldl(draw("", "", Levels), Steps, Most-Labels, Left-_),
    ( Left < 0 -> format("... and more~n") ; true ).

% A large proof is shown to the same depth throughout, so that its outline is whole.
levels_that_fit(Nodes, Room, Deepest, Levels) :-
    length(Nodes, Count),
    (   Deepest > 0, Count =< Room
    ->  maplist(steps, Nodes, Lists, _),
        append(Lists, Below),
        Left is Room - Count,
        Less is Deepest - 1,
        levels_that_fit(Below, Left, Less, Further),
        Levels is Further + 1
    ;   Levels = 0
    ).

%!  steps(+Node, -Steps, -Place) is det.
%
%   Steps are those that proved Node, in the clause at Place, which is `none` for a library call.
steps(node(_, _, _, _, Children, _), Steps, Place) :-
    reverse(Children, InOrder),
    (   InOrder = [Place|Steps], Place = place(_, _, _, _)
    ->  true
    ;   Steps = InOrder,
        Place = none
    ).

%!  proof_step(+Top, -Node) is nondet.
%
%   Node is each step under Top, in the order of the calls.
proof_step(Top, Node) :-
    all_steps(Top, Nodes),
    member(Node, Nodes).

all_steps(Top, Nodes) :-
    steps(Top, Steps, _),
    in_order(Steps, Nodes).

in_order([], []).
in_order([Node|Later], [Node|Nodes]) :-
    steps(Node, Steps, _),
    append(Steps, Later, Pending),
    in_order(Pending, Nodes).

draw(Lead, Indent, Levels, Node, Room0-Labels0, State) :-
    Room is Room0 - 1,
    (   Room >= 0
    ->  arg(1, Node, Goal),
        add_labels(Node, Goal, Labels0, Labels),
        term_text(Goal, Labels, Text),
        steps(Node, Steps, Place),
        ( Place = place(Clause, _, _, _) -> clause_place(Clause, Where) ; Where = "" ),
        with_place(Text, Where, Placed),
        ( step_remark(Node, Remark) -> joined([Placed, Remark], "  % ", Line) ; Line = Placed ),
        (   Levels =:= 1, Steps \== []
        ->  format("~s~s  ...~n", [Lead, Line]),
            State = Room-Labels
        ;   format("~s~s~n", [Lead, Line]),
            Below is Levels - 1,
            draw_all(Steps, Indent, Below, Room-Labels, State)
        )
    ;   State = Room-Labels0
    ).

draw_all([], _, _, State, State).
draw_all([Step|Steps], Indent, Levels, State0, State) :-
    (   Steps == []
    ->  Marks = ["└─ ", "   "]
    ;   Marks = ["├─ ", "│  "]
    ),
    maplist(string_concat(Indent), Marks, [Lead, Further]),
    draw(Lead, Further, Levels, Step, State0, State1),
    draw_all(Steps, Indent, Levels, State1, State).

%!  compare_with(+Earlier, +Top) is det.
%
%   Says where the proof under Top parts from an earlier one, and adds it to Earlier, where it outlives
%   backtracking. An answer is what the prompt shows: the values of the named variables, with their
%   constraints.
compare_with(Earlier, Top) :-
    Earlier = earlier(Before, Courses, Previous),
    Number is Before + 1,
    nb_setarg(1, Earlier, Number),
    query_names(Names),
    (   acyclic_term(Names)
    ->  copy_term(Names, Answer, Constraints),
        variant_sha1(Answer-Constraints, Key),
        all_steps(Top, Nodes),
        maplist(course, Nodes, Course),
        (   nb_rb_get_node(Courses, Key, Entry)
        ->  nb_rb_node_value(Entry, Old-OldCourse),
            format("This is proof ~d. Proof ~d gave the same answer.~n", [Number, Old]),
            parting(OldCourse, Course, Nodes, Old),
            nb_rb_set_node_value(Entry, Number-Course)
        ;   nb_rb_insert(Courses, Key, Number-Course),
            (   long_proof(Long), length(Previous, Length), Length >= Long
            ->  format("This is proof ~d. Proof ~d gave another answer.~n", [Number, Before]),
                parting(Previous, Course, Nodes, Before)
            ;   true
            )
        ),
        nb_setarg(3, Earlier, Course)
    ;   true
    ).

course(Node, Spot-Way) :-
    Node = node(_, Place, _, _, Children, Note),
    place_spot(Place, Spot),
    (   last(Children, place(Clause, _, _, _))
    ->  Way = clause(Clause)
    ;   Children == [], nonvar(Note)
    ->  Note = note(_, Count),
        Way = answer(Count)
    ;   Way = through
    ).

parting([Same|Olds], [Step|Steps], [_|Nodes], Old) :-
    Same == Step,
    !,
    parting(Olds, Steps, Nodes, Old).
parting([Spot-OldWay|_], [Spot-Way|_], [Node|_], Old) :-
    way_text(OldWay, OldText),
    way_text(Way, Text),
    !,
    placed_text(Node, Goal),
    format("They part at ~s~n  proof ~d took ~s~n  this one takes ~s~n", [Goal, Old, OldText, Text]).
parting(_, _, Nodes, _) :-
    (   Nodes = [Node|_]
    ->  placed_text(Node, Goal),
        format("They part at a `;`, after which this one calls ~s~n", [Goal])
    ;   format("They part at a `;`.~n")
    ).

way_text(answer(Number), Text) :-
    format(string(Text), "its answer number ~d", [Number]).
way_text(clause(Clause), Text) :-
    ( nth_clause(_, Number, Clause) -> format(string(Name), "clause ~d", [Number]) ; Name = "a retracted clause" ),
    clause_place(Clause, Where),
    with_place(Name, Where, Text).
