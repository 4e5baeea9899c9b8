:- module(clpqr_projection, [projection/5]).

/** <module> What the tableau says about some of its nodes

Pivoting makes as many of the kept nodes non-basic as it can. The rows of the other kept nodes are
then the equations. Every bound becomes an inequality over the non-basic nodes, from which those
that are not kept are removed by Fourier-Motzkin elimination. The solver itself finds the
inequalities that follow from the rest.

Here a constraint is Relation-Row, with every non-basic node resting at zero.
*/

:- use_module(library(clpq/feasibility)).
:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/rows)).
:- use_module(library(clpq/tableau)).

%!  projection(+Store, +Nodes, +Kept, +Effort, -Facts) is det.
%
%   Facts say of Kept all that the whole components Nodes do. A fact is fact(Kind, Constant,
%   Pairs), about the sum of Constant and Factor*Node for each Id-Factor. Kind is its relation to
%   zero, or is(Id) if it is the value of that node.
%
%   Elimination can take exponential time. If Effort is `bounded` and not `full`, a node that is
%   costly to remove stays in Facts. So does one that a disequation needs. Changes nothing.
projection(Store, Nodes, Kept, Effort, Facts) :-
    findall(Fact,
            ( project(Store, Nodes, Kept, Effort, Constraints),
              member(Constraint, Constraints),
              fact(Constraint, Fact)
            ),
            Facts).

fact(Kind-row(Denominator, Numerator, Terms), fact(Kind, Constant, Pairs)) :-
    quotient(Numerator, Denominator, Constant),
    term_pairs(Terms, NodePairs),
    maplist(id_pair(Denominator), NodePairs, Pairs).

id_pair(Denominator, Node-A, Id-Factor) :-
    id(Node, Id),
    quotient(A, Denominator, Factor).

project(Store, Nodes, Kept, Effort, Constraints) :-
    maplist(keep, Kept),
    sort(1, @<, Kept, OldestFirst),
    maplist(make_parameter, OldestFirst),
    Store = store(Field, _, _),
    field_number(Field, 0, Zero),
    maplist(rest_at(Zero), Nodes),
    convlist(equation, Kept, Equations),
    foldl(node_constraints, Nodes, Limits, []),
    maplist(clear, Nodes),
    partition(is_disequation, Limits, Disequations0, Inequalities0),
    hidden_counts(Inequalities0, Counts),
    exclude(is_avoidable(Counts), Disequations0, Disequations1),
    maplist(keep_terms, Disequations1),
    eliminate_hidden(Inequalities0, raw, Store, Effort, Inequalities),
    include(can_fail(Store, Inequalities), Disequations1, Disequations),
    append([Equations, Disequations, Inequalities], Constraints).

keep(Node) :-
    set_mark(Node, kept).

is_kept(Node) :-
    mark(Node, Mark),
    Mark == kept.

keep_terms(_-Row) :-
    row_nodes(Row, Nodes),
    maplist(keep, Nodes).

row_nodes(row(_, _, Terms), Nodes) :-
    term_pairs(Terms, Pairs),
    pairs_keys(Pairs, Nodes).

hidden_term(row(_, _, Terms), Node, A) :-
    term_pairs(Terms, Pairs),
    member(Node-A, Pairs),
    \+ is_kept(Node).

make_parameter(Node) :-
    row(Node, Row),
    (   hidden_term(Row, Hidden, _)
    ->  exchange(Node, Hidden)
    ;   true
    ).

rest_at(Zero, Node) :-
    (   place(Node, basic)
    ->  true
    ;   move(Node, free, Zero, _, [])
    ).

equation(Node, is(Id)-Row) :-
    place(Node, basic),
    id(Node, Id),
    row(Node, Row).

node_constraints(Node) -->
    (   { row(Node, row(_, _, [])) }
    ->  []
    ;   bound_constraint(lower, -1, Node),
        bound_constraint(upper, 1, Node),
        { excluded(Node, Values) },
        foldl(limit_constraint(=\=, 1, Node), Values)
    ).

bound_constraint(Side, Sign, Node) -->
    (   { bound(Side, Node, bound(Limit, Relation)) }
    ->  limit_constraint(Relation, Sign, Node, Limit)
    ;   []
    ).

limit_constraint(Relation, Sign, Node, Limit, [Relation-Row|Tail], Tail) :-
    Constant is -Sign * Limit,
    combination(Constant, [Node-Sign], Row).

% Leaves the non-basic nodes unconstrained, so that constraints can be tried out on them.
clear(Node) :-
    set_bound(lower, Node, none),
    set_bound(upper, Node, none),
    set_excluded(Node, []),
    set_users(Node, []).

is_disequation((=\=)-_).

% A hidden node that no inequality limits can always be chosen so that the disequation holds.
is_avoidable(Counts, _-Row) :-
    hidden_term(Row, Node, _),
    id(Node, Id),
    \+ memberchk(count(Id, _, _, _), Counts),
    !.

can_fail(Store, Inequalities, _-Row) :-
    \+ \+ maplist(assume(Store), [(=)-Row|Inequalities]).

% count(Id, Node, Positive, Negative) for each hidden node: how often it occurs with each sign.
hidden_counts(Constraints, Counts) :-
    foldl(occurrences, Constraints, Occurrences, []),
    sort(1, @=<, Occurrences, Sorted),
    add_counts(Sorted, Counts).

occurrences(_-row(_, _, Terms)) -->
    term_occurrences(Terms).

term_occurrences([]) --> [].
term_occurrences(t(A, Node, Terms)) -->
    { id(Node, Id) },
    (   { is_kept(Node) }
    ->  []
    ;   { A > 0 }
    ->  [count(Id, Node, 1, 0)]
    ;   [count(Id, Node, 0, 1)]
    ),
    term_occurrences(Terms).

add_counts([], []).
add_counts([count(Id, Node, Positive0, Negative0)|Counts0], Counts) :-
    (   Counts0 = [count(Id, _, Positive1, Negative1)|Others]
    ->  Positive is Positive0 + Positive1,
        Negative is Negative0 + Negative1,
        add_counts([count(Id, Node, Positive, Negative)|Others], Counts)
    ;   Counts = [count(Id, Node, Positive0, Negative0)|More],
        add_counts(Counts0, More)
    ).

% Pruning is costly, so it waits until a step is about to multiply constraints that are not pruned.
eliminate_hidden(Constraints0, State, Store, Effort, Constraints) :-
    hidden_counts(Constraints0, Counts),
    map_list_to_pairs(growth, Counts, Choices),
    (   keysort(Choices, [Growth-count(_, Node, _, _)|_]),
        (   Growth =< 2
        ;   State == pruned,
            ( Effort == full ; Growth =< 100 )
        )
    ->  split(Constraints0, Node, Positive, Negative, Others),
        foldl(combine_all(Negative), Positive, Combined, []),
        append(Others, Combined, Constraints1),
        eliminate_hidden(Constraints1, raw, Store, Effort, Constraints)
    ;   State == raw
    ->  selected(sifted(Store), Constraints0, Constraints1),
        irredundant(Store, Constraints1, Constraints2),
        eliminate_hidden(Constraints2, pruned, Store, Effort, Constraints)
    ;   Constraints = Constraints0
    ).

growth(count(_, _, Positive, Negative), Growth) :-
    Growth is Positive * Negative - Positive - Negative.

split([], _, [], [], []).
split([Relation-Row|Constraints], Node, Positive, Negative, Others) :-
    coefficient(Row, Node, A),
    (   A > 0
    ->  Positive = [A-Relation-Row|More],
        split(Constraints, Node, More, Negative, Others)
    ;   A < 0
    ->  Negative = [A-Relation-Row|More],
        split(Constraints, Node, Positive, More, Others)
    ;   Others = [Relation-Row|More],
        split(Constraints, Node, Positive, Negative, More)
    ).

combine_all(Negative, Positive) -->
    foldl(combine(Positive), Negative).

combine(A-Relation1-Row1, B-Relation2-Row2) -->
    { cancel(Row1, A, Row2, B, none, Sum) },
    (   { Sum = row(_, _, []) }
    ->  []
    ;   { primitive(Sum, Row),
          ( Relation1 == (<) -> Relation = (<) ; Relation = Relation2 )
        },
        [Relation-Row]
    ).

% Drops what follows from earlier constraints: most of what can go, in one pass.
sifted(_, [], []).
sifted(Store, [Constraint|Constraints], Needed) :-
    (   can_be_broken(Store, Constraint)
    ->  assume(Store, Constraint),
        Needed = [Constraint|More]
    ;   Needed = More
    ),
    sifted(Store, Constraints, More).

% Each half is pruned while the other is assumed, so a constraint is posted log N times, not N.
irredundant(Store, Constraints, Needed) :-
    length(Constraints, Size),
    (   Size > 1
    ->  Half is Size // 2,
        length(Front, Half),
        append(Front, Back, Constraints),
        selected(needed_given(Store, Back), Front, NeededFront),
        selected(needed_given(Store, NeededFront), Back, NeededBack),
        append(NeededFront, NeededBack, Needed)
    ;   include(can_be_broken(Store), Constraints, Needed)
    ).

needed_given(Store, Assumed, Constraints, Needed) :-
    maplist(assume(Store), Assumed),
    irredundant(Store, Constraints, Needed).

% Runs Filter and undoes what it assumed. Only flags come out of findall/3, which would copy the
% nodes. Should rounding make an assumption fail, nothing is dropped.
selected(Filter, Constraints, Needed) :-
    (   findall(Flags,
                ( call(Filter, Constraints, Found), flags(Constraints, Found, Flags) ),
                [Flags])
    ->  flagged(Flags, Constraints, Needed)
    ;   Needed = Constraints
    ).

flags([], _, []).
flags([Constraint|Constraints], Found0, [Flag|Flags]) :-
    (   Found0 = [First|Found],
        same_term(First, Constraint)
    ->  Flag = needed
    ;   Flag = redundant,
        Found = Found0
    ),
    flags(Constraints, Found, Flags).

flagged([], [], []).
flagged([Flag|Flags], [Constraint|Constraints], Needed) :-
    (   Flag == needed
    ->  Needed = [Constraint|More]
    ;   Needed = More
    ),
    flagged(Flags, Constraints, More).

can_be_broken(Store, Relation-Row) :-
    ( Relation == (<) -> Contrary = (=<) ; Contrary = (<) ),
    row_zero(Row, Zero),
    add_row(row(1, Zero, []), -1, Row, Negated),
    \+ \+ assume(Store, Contrary-Negated).

% Dividing by the largest factor makes the constraints alike in scale, which pivoting relies on.
assume(Store, Relation-row(_, Constant, Terms)) :-
    term_pairs(Terms, Pairs),
    combination(Constant, Pairs, row(Denominator0, Value, Current)),
    (   float(Value)
    ->  Denominator = 1
    ;   largest(Terms, 0, Size),
        Denominator is Denominator0 * Size
    ),
    Row = row(Denominator, Value, Current),
    constrain(Relation, Row, Store, Agenda, []),
    repair(Agenda, interior, _).
