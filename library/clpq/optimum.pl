:- module(clpqr_optimum, [descend/1, branch_and_bound/6]).

/** <module> The least value of a node

Both searches take strict bounds as if they were not, which gives the infimum, and leave the
tableau at a point on the boundary.
*/

:- use_module(library(clpq/feasibility)).
:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/rows)).
:- use_module(library(clpq/tableau)).

:- meta_predicate branch_and_bound(+, +, +, 2, -, -).

%!  descend(+Objective) is semidet.
%
%   Moves to a point where Objective, a basic node without bounds, is least: the primal simplex.
%   Fails if there is no least value.
descend(Objective) :-
    descend(Objective, 0).

% Stalled counts the pivots since the point last moved. Only those can cycle, so after many of them
% Bland's rule takes over until it moves again.
descend(Objective, Stalled) :-
    row(Objective, Row),
    Row = row(_, _, Terms),
    (   Stalled < 50
    ->  Rule = greedy
    ;   Rule = bland
    ),
    improving(Terms, Rule, none, 0, Entering, A),
    (   ( Entering == none ; is_negligible(A, Row) )
    ->  true
    ;   (   A < 0
        ->  Side = upper
        ;   Side = lower
        ),
        first_stop(Entering, Side, Rule, stop(Node, Reached, Gap, _)),
        (   same_term(Node, Entering)
        ->  bound(Side, Node, bound(Limit, _)),
            move(Node, Side, Limit, _, [])
        ;   pivot(Node, Reached, Entering, _, [])
        ),
        (   Gap > 0
        ->  descend(Objective, 0)
        ;   Longer is Stalled + 1,
            descend(Objective, Longer)
        )
    ).

improving([], _, Node, A, Node, A).
improving(t(A, Node, Terms), Rule, Node0, A0, Best, BestA) :-
    (   can_move(lower, A, Node),
        ( abs(A) >= abs(A0) ; Rule == bland )
    ->  improving(Terms, Rule, Node, A, Best, BestA)
    ;   improving(Terms, Rule, Node0, A0, Best, BestA)
    ).

% The ratio test. As Entering moves towards Side, stop(Node, Reached, Gap, Speed) says that Node
% meets its bound on the side Reached after a distance of Gap/Speed.
first_stop(Entering, Side, Rule, Stop) :-
    row(Entering, row(Speed, _, _)),
    (   stop(Entering, Side, Speed, Own)
    ->  true
    ;   Own = none
    ),
    column(Entering, Entries),
    opposite(Side, Other),
    earliest(Entries, Side, Other, Rule, Own, Stop).

earliest([], _, _, _, Stop, Stop).
earliest([User-A|Entries], Side, Other, Rule, Stop0, Stop) :-
    (   (   A > 0
        ->  stop(User, Side, A, Stop1)
        ;   Speed is -A,
            stop(User, Other, Speed, Stop1)
        ),
        is_earlier(Stop0, Stop1, Rule),
        row(User, Row),
        \+ is_negligible(A, Row)
    ->  earliest(Entries, Side, Other, Rule, Stop1, Stop)
    ;   earliest(Entries, Side, Other, Rule, Stop0, Stop)
    ).

stop(Node, Side, Speed, stop(Node, Side, Gap, Speed)) :-
    bound(Side, Node, bound(Limit, _)),
    row(Node, row(Denominator, Constant, _)),
    (   Side == upper
    ->  Room is Limit * Denominator - Constant
    ;   Room is Constant - Limit * Denominator
    ),
    (   order(>, Room, 0)
    ->  Gap = Room
    ;   Gap = 0
    ).

% Letting a float pass its bound by a hair favours large pivots.
is_earlier(none, _, _).
is_earlier(stop(_, _, Gap0, Speed0), stop(_, _, Gap, Speed), Rule) :-
    (   float(Speed)
    ->  Later is (Gap + 1.0e-10) * Speed0 - (Gap0 + 1.0e-10) * Speed
    ;   Later is Gap * Speed0 - Gap0 * Speed
    ),
    (   Later =:= 0
    ->  Rule == greedy,
        Speed > Speed0
    ;   Later < 0
    ).

%!  branch_and_bound(+Objective, +Integers, +Tolerance, :Accept, -Least, -Result) is semidet.
%
%   Least is the least value of the node Objective at which the nodes Integers are within Tolerance
%   of whole numbers. Leaves the tableau as it was.
%
%   At each such point that may be the best, call(Accept, Value, Result) gives the value that it
%   really has, or fails to refuse it. That is how constraints that the search cannot see are kept.
branch_and_bound(Objective, Integers, Tolerance, Accept, Least, Result) :-
    Best = best(none),
    \+ ( descend(Objective),
         branch(search(Objective, Integers, Tolerance, Accept, Best))
       ),
    Best = best(Least-Result).

% Always fails in the end, with what it found in Best.
branch(Search) :-
    Search = search(Objective, Integers, Tolerance, Accept, Best),
    value(Objective, Bound),
    improves(Bound, Best),
    (   fractional(Integers, Tolerance, Node, Value)
    ->  Below is floor(Value),
        Above is Below + 1,
        (   limit(upper, Node, Below, Agenda, [])
        ;   limit(lower, Node, Above, Agenda, [])
        )
    ;   \+ ( once(call(Accept, Actual, Result)),
             improves(Actual, Best),
             nb_setarg(1, Best, Actual-Result),
             fail
           ),
        improves(Bound, Best),
        around_point(Integers, Agenda, [])
    ),
    repair(Agenda, closed(Objective), _),
    descend(Objective),
    branch(Search).

improves(Value, best(Incumbent)) :-
    (   Incumbent = Least-_
    ->  order(<, Value, Least)
    ;   true
    ).

fractional([Node0|Nodes], Tolerance, Node, Value) :-
    row(Node0, row(Denominator, Constant, _)),
    (   (   float(Constant)
        ->  abs(Constant - round(Constant)) > max(Tolerance, 1.0e-9)
        ;   Constant rem Denominator =\= 0
        )
    ->  Node = Node0,
        (   float(Constant)
        ->  Value = Constant
        ;   Value is Constant div Denominator
        )
    ;   fractional(Nodes, Tolerance, Node, Value)
    ).

% The point was refused, so the search goes on at the other whole points: those that first differ
% from it at each node in turn.
around_point(Integers) -->
    { maplist(value, Integers, Values) },
    differ(Integers, Values).

differ([Node|Nodes], [Value|Values]) -->
    (   { Below is round(Value) - 1 },
        limit(upper, Node, Below)
    ;   { Above is round(Value) + 1 },
        limit(lower, Node, Above)
    ;   limit(lower, Node, Value),
        limit(upper, Node, Value),
        differ(Nodes, Values)
    ).

limit(Side, Node, Number) -->
    { row(Node, row(_, Constant, _)),
      (   float(Constant)
      ->  Limit is float(Number)
      ;   Limit = Number
      )
    },
    tighten(Side, Node, bound(Limit, =<)).
