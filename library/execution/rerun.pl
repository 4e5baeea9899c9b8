:- module(execution_rerun, [explain_cuts/2, explain_conflict/2]).

/** <module> Running a goal again for why/1, with one thing changed

To see whether a cut is to blame, the goal runs without it. To find constraints that contradict each
other, it runs with them collected rather than posted, so that they still have their variables. It then
goes on for a while past the contradiction: a clue that is twice in a sudoku's last block makes some
column fail before that block is reached, and the block is the better explanation.

Such a run writes nothing, and ends at the first step that could have another side effect. Its state
is rerun(Mode, Result), where Result outlives backtracking and balls, which the program might catch.
*/

:- use_module(library(execution/conflict)).
:- use_module(library(execution/effects)).
:- use_module(library(execution/wording)).

max_inferences(5_000_000).
max_seconds(15).
core_milliseconds(10_000).
% Beyond this many constraints, only the step that is known to fail is tested.
max_tested(200).
% An explanation of up to this many lines is good enough not to look ahead.
few_lines(4).
max_steps_ahead(20_000).

%!  explain_cuts(+Goal-Names, +Cuts) is det.
%
%   Names the first of Cuts, each Spot-Text, without which Goal gets further.
explain_cuts(Goal-Names, Cuts) :-
    (   member(Spot-Cut, Cuts),
        \+ ( Spot = Clause-_, Clause \== query, '$runnable_clause'(Clause, false, _, _, true, _) ),
        without_cut(Goal, Names, Spot, Finding)
    ->  format("~s ~s~n", [Cut, Finding])
    ;   true
    ).

% The second argument of the mode goes from `before` to `passed`, and to `retried` at the next failure.
without_cut(Goal, Names, Spot, Finding) :-
    max_inferences(Most),
    State = rerun(without(Spot, before), none),
    (   call_with_inference_limit(rerun(Goal, Names, State), Most, Outcome),
        Outcome \== inference_limit_exceeded,
        arg(2, State, none)
    ->  b_setval('$step_names', names(Names)),
        query_labels(Labels),
        term_text(Goal, Labels, Text),
        string_concat("removed the way to an answer. Without it, this holds: ", Text, Finding)
    ;   State = rerun(without(_, retried), effect(Text)),
        format(string(Finding), "removed a way that leads to ~s, which has a side effect and was not tried.", [Text])
    ).

%!  explain_conflict(+Goal-Names, +Spot) is det.
%
%   Lists a few constraints that make Goal fail at Spot. The mode is collect(Spot, Found, Steps), with
%   the best explanation so far, and the number of steps since there has been one.
explain_conflict(Goal-Names, Spot) :-
    max_seconds(Seconds),
    Mode = collect(Spot, none, 0),
    State = rerun(Mode, none),
    get_time(Start),
    catch(\+ \+ ignore(call_with_time_limit(Seconds, rerun(Goal, Names, State))), time_limit_exceeded,
          out_of_time(Start, Seconds, State)),
    ( arg(2, Mode, none) -> arg(2, State, Result) ; arg(2, Mode, Result) ),
    (   Result = lines(Lines)
    ->  forall(member(Line, Lines), format("~s~n", [Line]))
    ;   Result = effect(Text)
    ->  format("Finding the constraints to blame would mean calling ~s again, so they are not listed.~n", [Text])
    ;   Result == out_of_time
    ->  format("The constraints to blame were not found in time.~n")
    ;   true
    ).

% The limit may be one of the caller's.
out_of_time(Start, Seconds, State) :-
    get_time(Now),
    ( Now - Start > Seconds - 0.01 -> nb_setarg(2, State, out_of_time) ; throw(time_limit_exceeded) ).

rerun(Goal, Names, State) :-
    b_setval('$rerun', State),
    b_setval('$collected', []),
    catch(once('$observe'(execution_rerun, Goal, Names, _)), Ball, is_for_a_caller(Ball)).

is_for_a_caller(Ball) :-
    memberchk(Ball, [time_limit_exceeded, inference_limit_exceeded]),
    throw(Ball).

finish(State, Result) :-
    nb_setarg(2, State, Result),
    throw('$rerun_ended').

notice(What) :-
    \+ ( What = cut(Place), is_left_out(Place) ).

is_left_out(Place) :-
    b_getval('$rerun', rerun(Mode, _)),
    Mode = without(Spot, _),
    place_spot(Place, Spot),
    advance(Mode, before, passed).

advance(Mode, From, To) :-
    ( arg(2, Mode, From) -> nb_setarg(2, Mode, To) ; true ).

observe(Node) :-
    b_getval('$rerun', State),
    State = rerun(Mode, Result),
    Node = node(Module:Goal, Place, Depth, Parent, _, _),
    (   Result \== none
    ->  finish(State, Result)
    ;   stand_in(Module:Goal, Silent)
    ->  call(Silent)
    ;   \+ is_harmless(Module:Goal)
    ->  step_text(Node, Text),
        finish(State, effect(Text))
    ;   Mode = collect(_, lines(_), _)
    ->  look_ahead(Node, State)
    ;   Mode = collect(Target, _, _)
    ->  place_spot(Place, Spot),
        ( Target == Spot-Depth -> IsTarget = true ; IsTarget = false ),
        collect(Node, IsTarget, State)
    ;   Goal = once(Inner), is_left_out(Place)
    ->  '$step_into'(node(Module:call(Inner), Place, Depth, Parent, [], _))
    ;   '$step_into'(Node)
    *-> true
    ;   advance(Mode, passed, retried),
        fail
    ).

collect(Node, IsTarget, State) :-
    arg(1, Node, Goal),
    b_getval('$collected', Earlier),
    (   '$constraint'(Goal, search)
    ->  ( IsTarget == true -> blame(Earlier, State) ; true ),
        post(Earlier),
        call(Goal)
    ;   ( '$constraint'(Goal, post) ; IsTarget == true, Goal = _:(_ = _) )
    ->  b_setval('$collected', [Node|Earlier]),
        (   IsTarget == true
        ->  \+ \+ post(Earlier),
            ( Goal = _:Plain, repeated_item(Plain, _, _, _) -> blame([Node], State) ; true ),
            test([Node|Earlier], State)
        ;   max_tested(Most), length(Earlier, Count), Count < Most
        ->  \+ \+ post([Node|Earlier])
        ;   true
        )
    ;   IsTarget == true
    ->  \+ \+ post(Earlier),
        '$step_into'(Node),
        test(Earlier, State)
    ;   \+ '$steppable_clauses'(Goal, _), \+ '$goal_arguments'(Goal, _)
    ->  % The goal may need a value that propagation would have found.
        catch('$step_into'(Node), error(instantiation_error, _), ( post(Earlier), '$step_into'(Node) ))
    ;   '$step_into'(Node)
    ).

test(Nodes, State) :-
    (   \+ post(Nodes)
    ->  conflict(Nodes, Result),
        Result \== satisfiable,
        (   Result = lines(Lines), length(Lines, Count), few_lines(Few), Count > Few
        ->  arg(1, State, Mode),
            nb_setarg(2, Mode, Result),
            ( true ; finish(State, ended) )
        ;   finish(State, Result)
        )
    ;   true
    ).

look_ahead(Node, State) :-
    arg(1, State, Mode),
    arg(1, Node, Goal),
    arg(3, Mode, Steps),
    Next is Steps + 1,
    nb_setarg(3, Mode, Next),
    (   ( max_steps_ahead(Steps) ; '$constraint'(Goal, search) )
    ->  finish(State, ended)
    ;   \+ '$constraint'(Goal, post)
    ->  '$step_into'(Node)
    ;   Goal = _:Plain, repeated_item(Plain, _, _, _),
        conflict([Node], Result), Result = lines(_)
    ->  nb_setarg(2, Mode, Result),
        finish(State, ended)
    ;   true
    ).

% Succeeds only if the constraints have a solution.
blame(Latest, State) :-
    conflict(Latest, Result),
    ( Result == satisfiable -> true ; finish(State, Result) ).

conflict(Latest, Result) :-
    reverse(Latest, Nodes),
    core_milliseconds(Milliseconds),
    conflict_lines(Nodes, Milliseconds, Result).

post([]).
post([node(Goal, _, _, _, _, _)|Earlier]) :-
    post(Earlier),
    call(Goal).
