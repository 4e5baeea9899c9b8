:- module(clpqr_feasibility, [repair/3]).

/** <module> Bringing basic nodes back within their bounds

A node that is out of bounds is pivoted to the bound that it breaks, until none is left. If nothing
in its row can move it that way, the constraints have no solution.

Between constraints the store keeps a point in the interior of its bounds: each bound is taken to
lie an infinitely small step further in. If a row then falls short by such steps alone, the node
can reach its bound but never leave it, and neither can the nodes of its row. They are fixed. This
finds every implied equality (Bromberger and Weidenbach, "Computing a complete basis for equalities
implied by a system of LRA constraints", 2016).

What is not fixed can therefore vary, and can avoid any finite number of values. So strict bounds
and disequations need checking only when a node is fixed.
*/

:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/rows)).
:- use_module(library(clpq/tableau)).

%!  repair(+Agenda, +Mode, -Fixed) is semidet.
%
%   Pivots until all nodes are within bounds, given that only those of Agenda may not be. Fixed are
%   the nodes found to have one value. Mode is `interior`, or closed(Objective), which is content
%   with a point on the boundary and keeps the node Objective minimal if it is: the dual simplex.
repair([], _, []).
repair([Node|Nodes], Mode, Fixed) :-
    repair([Node|Nodes], Mode, 0, greedy, Fixed).

repair(Agenda, Mode, Pivots, LastRule, Fixed) :-
    sort(1, @<, Agenda, Nodes),
    inspect(Nodes, Mode, Violations, Violated, Fixed, MoreFixed),
    (   Violations = [Oldest|Others]
    ->  rule(Mode, Pivots, LastRule, Violated, Rule),
        (   Rule == bland
        ->  Violation = Oldest
        ;   worst(Others, Oldest, Violation)
        ),
        mend(Violation, Rule, Next, Violated),
        Done is Pivots + 1,
        repair(Next, Mode, Done, Rule, MoreFixed)
    ;   MoreFixed = []
    ).

% A few greedy pivots are usually enough, but more of them wander. The dual simplex makes steady
% progress, and where there is no objective one is made up for it. It can still cycle on ties, so
% in the end Bland's rule takes over, which cannot: it always takes the oldest node.
rule(Mode, Pivots, LastRule, Violated, Rule) :-
    (   Pivots > 5000
    ->  Rule = bland
    ;   Mode = closed(Objective)
    ->  row(Objective, row(_, _, Costs)),
        Rule = dual(Costs)
    ;   Pivots < 4
    ->  Rule = greedy
    ;   (   LastRule = dual(Old)
        ->  term_pairs(Old, Pairs)
        ;   component(Violated, Nodes),
            convlist(distance_cost, Nodes, Pairs)
        ),
        current_terms(Pairs, Violated, Costs),
        Rule = dual(Costs)
    ).

% Any cost of leaving a bound makes the current point the cheapest. Uneven ones cause fewer ties.
distance_cost(Node, Node-Cost) :-
    place(Node, Place),
    id(Node, Id),
    Weight is 8 + Id * 5 mod 11,
    (   Place == lower
    ->  Cost = Weight
    ;   Place == upper,
        Cost is -Weight
    ).

current_terms(Pairs, [Node|_], Terms) :-
    row(Node, Own),
    row_zero(Own, Zero),
    combination(Zero, Pairs, row(_, _, Sum)),
    (   Sum == []
    ->  Terms = []
    ;   primitive(row(1, Zero, Sum), row(_, _, Terms))
    ).

inspect([], _, [], [], Fixed, Fixed).
inspect([Node|Nodes], Mode, Violations, Violated, Fixed, Tail) :-
    Node = node(_, Row, _, Lower, Upper, _, Excluded, _, _),
    Row = row(Denominator, Constant, Terms),
    (   Terms == []
    ->  is_within(Lower, Denominator, Constant, >),
        is_within(Upper, Denominator, Constant, <),
        avoids(Excluded, Denominator, Constant),
        Fixed = [Node|MoreFixed],
        inspect(Nodes, Mode, Violations, Violated, MoreFixed, Tail)
    ;   violation(Lower, lower, Node, Row, Mode, Below),
        (   Below == none
        ->  violation(Upper, upper, Node, Row, Mode, Violation)
        ;   Violation = Below
        ),
        (   Violation == none
        ->  inspect(Nodes, Mode, Violations, Violated, Fixed, Tail)
        ;   Violations = [Violation|MoreViolations],
            Violated = [Node|MoreViolated],
            inspect(Nodes, Mode, MoreViolations, MoreViolated, Fixed, Tail)
        )
    ).

is_within(none, _, _, _).
is_within(bound(Limit, Relation), Denominator, Constant, Inside) :-
    Scaled is Limit * Denominator,
    order(Order, Constant, Scaled),
    (   Order == (=)
    ->  Relation == (=<)
    ;   Order == Inside
    ).

avoids([], _, _).
avoids([Value|Values], Denominator, Constant) :-
    Scaled is Value * Denominator,
    order(Order, Constant, Scaled),
    Order \== (=),
    avoids(Values, Denominator, Constant).

% Violation is `none`, or violation(Node, Side, Gap, Denominator) if Node is beyond its bound on
% Side by Gap/Denominator. Gap is 0 if that is infinitely small.
violation(none, _, _, _, _, none).
violation(bound(Limit, _), Side, Node, row(Denominator, Constant, Terms), Mode, Violation) :-
    Scaled is Limit * Denominator,
    (   Side == lower
    ->  order(Order, Constant, Scaled)
    ;   order(Order, Scaled, Constant)
    ),
    (   Order == (>)
    ->  Violation = none
    ;   Order == (<)
    ->  Gap is abs(Scaled - Constant),
        Violation = violation(Node, Side, Gap, Denominator)
    ;   Mode == interior,
        place(Node, basic),
        steps(Terms, 0, Steps),
        ( Side == lower -> Inward = Steps ; Inward is -Steps ),
        order(<, Inward, Denominator)
    ->  Violation = violation(Node, Side, 0, Denominator)
    ;   Violation = none
    ).

% How many infinitely small steps a row gains as its nodes each take one away from their bounds.
steps([], Steps, Steps).
steps(t(A, Node, Terms), Steps0, Steps) :-
    arg(3, Node, Place),
    (   Place == lower
    ->  Steps1 is Steps0 + A
    ;   Place == upper
    ->  Steps1 is Steps0 - A
    ;   Steps1 = Steps0
    ),
    steps(Terms, Steps1, Steps).

worst([], Worst, Worst).
worst([Violation|Violations], Worst0, Worst) :-
    Violation = violation(_, _, Gap, Denominator),
    Worst0 = violation(_, _, Gap0, Denominator0),
    (   Gap * Denominator0 > Gap0 * Denominator
    ->  worst(Violations, Violation, Worst)
    ;   worst(Violations, Worst0, Worst)
    ).

mend(violation(Node, Side, Gap, _), Rule) -->
    { row(Node, Row),
      Row = row(_, _, Terms),
      opposite(Side, Towards),
      helpers(Terms, Towards, Helpers),
      sturdy(Helpers, Row, Candidates)
    },
    (   { Candidates == [] }
    ->  { Gap == 0 },
        fix_row(Node)
    ;   { entering(Rule, Candidates, Entering) },
        pivot(Node, Side, Entering)
    ).

% Node-Size for each term that can move the row Towards a side, youngest first.
helpers([], _, []).
helpers(t(A, Node, Terms), Towards, Helpers) :-
    (   can_move(Towards, A, Node)
    ->  ( A > 0 -> Size = A ; Size is -A ),
        Helpers = [Node-Size|More],
        helpers(Terms, Towards, More)
    ;   helpers(Terms, Towards, Helpers)
    ).

% Dividing by a float that is small beside the others would magnify rounding errors.
sturdy(Helpers, Row, Candidates) :-
    (   Helpers = [_-Size|Others],
        float(Size)
    ->  foldl(larger, Others, Size, Largest),
        (   is_negligible(Largest, Row)
        ->  Candidates = []
        ;   Least is Largest * 0.01,
            include(at_least(Least), Helpers, Candidates)
        )
    ;   Candidates = Helpers
    ).

larger(_-Size, Largest0, Largest) :-
    ( Size > Largest0 -> Largest = Size ; Largest = Largest0 ).

at_least(Least, _-Size) :-
    Size >= Least.

entering(bland, Helpers, Node) :-
    last(Helpers, Node-_).
entering(greedy, [Helper|Helpers], Node) :-
    strongest(Helpers, Helper, Node).
entering(dual(Costs0), [Node0-Size|Helpers], Node) :-
    cost(Costs0, Node0, Cost, Costs),
    cheapest(Helpers, Costs, Node0, Cost, Size, Node).

% A free node breaks no bound of its own, and a large coefficient means a short move.
strongest([], Node-_, Node).
strongest([Node-Size|Helpers], Node0-Size0, Best) :-
    (   (   place(Node0, free)
        ->  Size > Size0,
            place(Node, free)
        ;   ( Size > Size0 ; place(Node, free) )
        )
    ->  strongest(Helpers, Node-Size, Best)
    ;   strongest(Helpers, Node0-Size0, Best)
    ).

% The dual ratio test: the least cost for each unit that the row moves.
cheapest([], _, Node, _, _, Node).
cheapest([Node-Size|Helpers], Costs0, Node0, Cost0, Size0, Best) :-
    cost(Costs0, Node, Cost, Costs),
    Excess is Cost * Size0 - Cost0 * Size,
    (   ( Excess < 0 ; Excess =:= 0, Size >= Size0 )
    ->  cheapest(Helpers, Costs, Node, Cost, Size, Best)
    ;   cheapest(Helpers, Costs, Node0, Cost0, Size0, Best)
    ).

cost(Costs0, Node, Cost, Costs) :-
    arg(1, Node, Id),
    (   Costs0 = t(A, Other, Older)
    ->  arg(1, Other, OtherId),
        (   OtherId > Id
        ->  cost(Older, Node, Cost, Costs)
        ;   OtherId =:= Id
        ->  Cost is abs(A),
            Costs = Older
        ;   Cost = 0,
            Costs = Costs0
        )
    ;   Cost = 0,
        Costs = []
    ).
