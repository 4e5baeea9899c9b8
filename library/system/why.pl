:- module('$why', [why/1, '$why'/2]).

/** <module> Explaining why a goal fails, or how it succeeds

The goal runs under the stepper. A step that has no answer at all is *blamed*, unless it is under a
negation. The blame goes to its parent, which keeps for each clause the step that came furthest. If the
parent has no answer either, it passes on the deepest of those. So a failure that was recovered from is
never given as the cause.

The note of a step is note(Blames, Answers). A blame is blame(Clause, Progress, Step, Failure): Step is
the text of the child, and Failure is that of the deepest goal below it. It is all text, as the
variables are unbound again by the time that it is shown.
*/

:- use_module(library(execution/mistakes)).
:- use_module(library(execution/proofs)).
:- use_module(library(execution/wording)).

:- meta_predicate why(0), '$why'(0, +).
:- dynamic cut_at/2, has_warned/0.
:- multifile prolog:error_message//1.

% At the first depth and each time that doubles, it looks for signs that the recursion has no end.
suspect_depth(1000).
max_depth(200_000).
max_callers(5).
max_blames(12).
max_cuts(8).
suspect_answers(100).

prolog:error_message(no_verdict(Depth)) -->
    ['why gave up at depth ~D, and cannot say whether the goal is true'-[Depth]].

%!  why(:Goal) is semidet.
%
%   Calls Goal once. If it succeeds, draws its proof. If it fails, shows the clauses that were tried
%   and the deepest goal that failed, a cut that removed the way to an answer, and for constraints a
%   small set that cannot hold together. At the prompt it can be written `why Goal.`, and `;` gives
%   the next proof.
%
%   @error no_verdict(Depth) if it gives up on a recursion that does not seem to end.
why(Goal) :-
    query_names(Names),
    once('$why'(Goal, Names)).

% The prompt calls this, with the query's variable names.
'$why'(Goal, Names) :-
    explained(Goal, Names, Top, Explanation),
    (   Top == none
    ->  call(Explanation),
        fail
    ;   with_names(Names, draw_proof(Top)),
        call(Explanation)
    ).

% Top is each proof in turn, or `none` if Goal fails. Explanation is a goal that writes what there is to
% say besides. The playground calls this too, and draws the proof in its own way.
explained(Goal, Names, Top, Explanation) :-
    retractall(cut_at(_, _)),
    retractall(has_warned),
    copy_term(Goal-Names, Unrun),
    no_proofs(Earlier),
    Run = run(none),
    (   catch(watch(Goal, Names, Run, Top), '$too_deep', true)
    *-> has_not_given_up(Run),
        Explanation = ( with_names(Names, compare_with(Earlier, Top)), explain_refusal(Top, Unrun) )
    ;   has_not_given_up(Run),
        Top = none,
        Explanation = explain_failure(Run, Unrun)
    ).

% Run is run(Outcome). It holds the query's blames, or gave_up(Depth, Lines).
watch(Goal, Names, Run, Top) :-
    b_setval('$why', explain(Run)),
    '$observe'('$why', Goal, Names, Top).

% The program may have caught the ball.
has_not_given_up(run(Outcome)) :-
    (   Outcome = gave_up(Depth, Lines)
    ->  format("~NThe calls were nested ~D deep and had not ended. The latest were:~n", [Depth]),
        write_lines("", Lines),
        throw(error(no_verdict(Depth), _))
    ;   true
    ).

% What the stepper calls

observe(Node) :-
    b_getval('$why', Mode),
    arg(1, Mode, Run),
    check_depth(Node, Run),
    Node = node(Goal, _, _, _, _, Note),
    Note = note([], 0),
    ( has_no_end(Goal), \+ has_warned -> placed_text(Node, Endless) ; Endless = none ),
    (   Mode = quiet(_)
    ->  '$step_into'(Node),
        ( Endless == none -> true ; count_answer(Node) )
    ;   ( expects_failures(Goal) -> b_setval('$why', quiet(Run)) ; true ),
        '$step_into'(Node)
    *-> b_setval('$why', Mode),
        count_answer(Node)
    ;   blame(Node, Run),
        fail
    ),
    warn_of_no_end(Endless, Note).

% The program may yet find what it is looking for, so this is no reason to give up.
warn_of_no_end(Endless, note(_, Answers)) :-
    (   Endless \== none, suspect_answers(Answers), \+ has_warned
    ->  assertz(has_warned),
        format("~NThis goal has given ~d answers and has no last one, as it tries lists of every length:~n  ~s~n",
               [Answers, Endless])
    ;   true
    ).

count_answer(node(_:Goal, Place, _, _, Children, Note)) :-
    (   Children == []
    ->  arg(2, Note, Before),
        Count is Before + 1,
        nb_setarg(2, Note, Count)
    ;   Goal = once(_)
    ->  note_cut(Place, "The call of once/1")
    ;   true
    ).

notice(What) :-
    ( What = cut(Place) -> note_cut(Place, "The cut") ; true ).

note_cut(Place, Name) :-
    (   Place = place(Clause, Path, _, _),
        b_getval('$why', explain(_)),
        \+ cut_at(Clause-Path, _)
    ->  ( place_source(Place, Where, _) -> joined([Name, Where], " at ", Text) ; Text = Name ),
        asserta(cut_at(Clause-Path, Text))
    ;   true
    ).

expects_failures(Module:Goal) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    (   memberchk(Name/Arity, [(\+)/1, not/1, ignore/1, findall/3, findall/4, include/3, exclude/3, partition/4])
    ->  true
    ;   predicate_property(Module:Goal, tabled)
    ).

check_depth(Node, Run) :-
    arg(3, Node, Depth),
    suspect_depth(Suspect),
    (   arg(1, Run, gave_up(_, _))
    ->  throw('$too_deep')
    ;   Depth mod Suspect =:= 0,
        ( popcount(Depth // Suspect) =:= 1 ; max_depth(Depth) ),
        findall(Hint, once(endless_because(Node, Hint)), Hints),
        ( Hints \== [] ; max_depth(Depth) )
    ->  latest_calls(Node, 4, Lines, Hints),
        nb_setarg(1, Run, gave_up(Depth, Lines)),
        throw('$too_deep')
    ;   true
    ).

latest_calls(Node, Most, Lines, Tail) :-
    (   Most > 0
    ->  placed_text(Node, Call),
        string_concat("  ", Call, Line),
        Lines = [Line|Rest],
        arg(4, Node, Parent),
        Fewer is Most - 1,
        latest_calls(Parent, Fewer, Rest, Tail)
    ;   Lines = Tail
    ).

% Blame

blame(Node, Run) :-
    Node = node(Goal, Place, Depth, Parent, _, note(Own, _)),
    Parent = node(_, _, _, _, Siblings, ParentNote),
    ( Depth =:= 1 -> Holder = Run ; Holder = ParentNote ),
    ( arg(1, Holder, Blames), is_list(Blames) -> true ; Blames = [] ),
    ( Place = place(Clause, Back, _, _) -> reverse(Back, Path) ; Clause = library, Path = [] ),
    length(Siblings, Count),
    ( deepest(Own, Below) -> arg(1, Below, Reached) ; Below = none, Reached = Depth ),
    (   selectchk(blame(Clause, Progress, _, Old), Blames, Others)
    ->  outranks(Goal, (Path-Count)-Reached, Progress, Old)
    ;   at_most_blames(Blames, Others)
    ),
    !,
    step_text(Node, Text),
    failure(Node, Text, Below, Failure),
    (   Depth =:= 1
    ->  clause_lines(Node, Own, Lines),
        Step = Text-Lines
    ;   Step = Text-[]
    ),
    append(Others, [blame(Clause, Path-Count, Step, Failure)], New),
    nb_setarg(1, Holder, New).
blame(_, _).

% A `fail` in the else-part only passes on what went wrong in the condition.
outranks(_:Goal, Rank, Progress, Old) :-
    Old = failure(Depth, _, _, _, Cause, _),
    Rank = _-Reached,
    Rank @> Progress-Depth,
    \+ ( ( Goal == fail ; Goal == false ), ( Depth > Reached ; Cause = constraint(_, _) ) ).

at_most_blames(Blames, Kept) :-
    (   max_blames(Most), length(Blames, Most)
    ->  deepest(Blames, Failure),
        once(( select(blame(_, _, _, Other), Blames, Kept), Other \== Failure ; Blames = [_|Kept] ))
    ;   Kept = Blames
    ).

% Of two that are as deep, the one whose clause came further.
deepest([Blame|Blames], Failure) :-
    foldl(deeper, Blames, Blame, blame(_, _, _, Failure)).

deeper(Blame, Best0, Best) :-
    maplist(reach, [Blame, Best0], [Reach, Greatest]),
    ( Reach @> Greatest -> Best = Blame ; Best = Best0 ).

reach(blame(_, _-Count, _, Failure), Depth-Count) :-
    arg(1, Failure, Depth).

% A failure is failure(Depth, Text, Lines, Callers, Cause, Hints). Cause is `no_clause`, `other`, or
% constraint(Spot, Kind), where Spot lets a second run find the step again. Hints are Topic-Text.
failure(Node, Text, none, failure(Depth, Text, Lines, [], Cause, Hints)) :-
    !,
    Node = node(Goal, Place, Depth, _, _, _),
    findall(Line, context_line(Node, Line), Lines),
    findall(Topic-Hint, fails_because(Node, Topic, Hint), Hints),
    (   is_refused_by_constraints(Goal, Kind)
    ->  place_spot(Place, Spot),
        Cause = constraint(Spot-Depth, Kind)
    ;   has_no_matching_clause(Goal)
    ->  Cause = no_clause
    ;   Cause = other
    ).
failure(Node, Text, Below, Failure) :-
    Below = failure(Depth, Deepest, Lines, Callers0, Cause, Hints0),
    (   max_callers(Most), length(Callers0, Most)
    ->  Failure = Below
    ;   Node = node(_, Place, _, _, _, note(Own, _)),
        place_text(Place, Where),
        with_place(Text, Where, Caller),
        append(Callers0, [Caller], Callers),
        foldl(add_callers_hint(Node, Own), [mix, lost], Hints0, Hints1),
        (   Callers0 == [], arg(3, Node, Level), Level > 1, near_miss(Node, Miss)
        ->  append(Hints1, [head-Miss], Hints)
        ;   Hints = Hints1
        ),
        Failure = failure(Depth, Deepest, Lines, Callers, Cause, Hints)
    ).

add_callers_hint(Node, Blames, Topic, Hints0, Hints) :-
    (   \+ memberchk(Topic-_, Hints0),
        (   member(blame(_, _, _, Other), Blames), arg(6, Other, Some), memberchk(Topic-Hint, Some)
        ;   inherited_hint(Node, Topic, Hint)
        )
    ->  append(Hints0, [Topic-Hint], Hints)
    ;   Hints = Hints0
    ).

context_line(node(_, Place, _, _, _, _), Line) :-
    place_source(Place, Where, Source),
    format(string(Line), "at ~s: ~s", [Where, Source]).
context_line(Node, Line) :-
    Node = node(Module:_, Place, _, _, _, _),
    Place = place(_, _, Names, _),
    include(has_value, Names, Valued),
    ( place_source(Place, _, Source) -> include(is_named_in(Source), Valued, Bound) ; Bound = Valued ),
    Bound \== [],
    step_labels(Node, Bound, Labels),
    findall(Binding, ( member(Name=Value, Bound),
                       brief_text(Module:Value, Labels, 36, Text),
                       joined([Name, Text], " = ", Binding) ),
            Bindings),
    joined(Bindings, ", ", All),
    query_names(Query),
    (   member(Name=_, Bound), memberchk(Name=Other, Query), var(Other)
    ->  string_concat("with this clause's ", All, Line)
    ;   string_concat("with ", All, Line)
    ).
context_line(Node, Line) :-
    arg(1, Node, Goal),
    \+ term_attvars(Goal, []),
    step_labels(Node, Goal, Labels),
    domains_text(Goal, Labels, Domains),
    Domains \== "",
    string_concat("where ", Domains, Line).
context_line(Node, Line) :-
    arg(1, Node, Goal),
    has_no_matching_clause(Goal),
    mismatch_lines(Node, Lines),
    member(Line, Lines).

has_value(_=Value) :-
    nonvar(Value).

is_named_in(Source, Name=_) :-
    sub_atom(Source, Before, Length, _, Name),
    \+ ( ( At is Before - 1 ; At is Before + Length ), At >= 0,
         sub_atom(Source, At, 1, _, Char), char_type(Char, csym) ),
    !.

clause_lines(Node, Blames, Lines) :-
    arg(1, Node, Goal),
    max_blames(Most),
    (   Goal = _:Plain, callable(Plain),
        '$defining_clauses'(Goal, Most, [Clause|Clauses])
    ->  maplist(clause_line(Node, Blames), [Clause|Clauses], Lines)
    ;   has_no_matching_clause(Goal)
    ->  mismatch_lines(Node, Lines)
    ;   Lines = []
    ).

clause_line(Node, Blames, Clause, Line) :-
    (   memberchk(blame(Clause, _, Text-_, _), Blames)
    ->  string_concat("fails at ", Text, Verdict)
    ;   head_mismatch(Node, Clause, Verdict)
    ->  true
    ;   Verdict = "is not reached, because of a cut"
    ),
    clause_verdict(Clause, Verdict, Line).

% Reports

explain_failure(run(Blames), Unrun) :-
    forall(( is_list(Blames), last(Blames, blame(_, _, Text-Lines, Failure)) ),
           (   format("~N~s fails.~n", [Text]),
               write_lines("  ", Lines),
               explain_deepest(Failure, Unrun)
           )),
    max_cuts(Most),
    findall(Spot-Cut, limit(Most, cut_at(Spot, Cut)), Cuts),
    (   Cuts == []
    ->  true
    ;   second_run(explain_cuts(Unrun, Cuts))
    ).

explain_deepest(failure(Depth, Text, Lines, Callers, Cause, Hints), Unrun) :-
    (   Depth > 1
    ->  ( Cause == no_clause -> Ending = ": no clause matches it" ; Ending = "" ),
        format("The deepest goal that failed is ~s~s.~n", [Text, Ending]),
        write_lines("  ", Lines),
        write_lines("  called from ", Callers)
    ;   true
    ),
    pairs_values(Hints, Advice),
    write_lines("", Advice),
    (   Cause = constraint(Spot, _)
    ->  second_run(explain_conflict(Unrun, Spot))
    ;   true
    ).

% A program may succeed only by saying that its constraints have no solution.
explain_refusal(Top, Unrun) :-
    (   limit(60, proof_step(Top, node(_, _, Depth, _, Children, Note))),
        nonvar(Note),
        Note = note(Blames, _),
        last(Children, place(Clause, _, _, _)),
        memberchk(blame(Clause, _, Text-_, Failure), Blames),
        Failure = failure(Reached, _, _, _, constraint(_, Kind), _),
        ( Reached > Depth + 1 ; Kind == search ),
        \+ ( member(node(_, Place, _, _, _, _), Children), is_at(Place, Blames) )
    ->  format("On the way, ~s failed.~n", [Text]),
        explain_deepest(Failure, Unrun)
    ;   true
    ).

% The blamed step has since succeeded.
is_at(place(Clause, Back, _, _), Blames) :-
    reverse(Back, Path),
    memberchk(blame(Clause, Path-_, _, _), Blames).

% Most explanations need none, nor the solver that it loads.
second_run(Goal) :-
    use_module(library(execution/rerun), []),
    execution_rerun:Goal.

write_lines(Lead, Lines) :-
    forall(member(Line, Lines), format("~s~s~n", [Lead, Line])).
