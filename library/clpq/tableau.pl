:- module(clpqr_tableau,
          [ free_node/3, basic_node/3, value/2, column/2, component/2,
            constrain//3, restrict//4, tighten//3, fix_row//1, move//3, pivot//3, exchange/2,
            can_move/3, opposite/2
          ]).

/** <module> Changes to the simplex tableau

The tableau is a set of nodes with bounds. Each basic node is a linear function of the non-basic
ones, and each non-basic node that has a bound rests at one. An equation is not stored: it makes a
non-basic node basic for good. A node whose row has no terms is fixed.

A change may push basic nodes out of their bounds, or fix them. So the nonterminals here describe
an agenda, the list of nodes to look at again, for library(clpq/feasibility).
*/

:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/rows)).

%!  free_node(+Store, +Client, -Node) is det.
%
%   Node is a new unknown.
free_node(Store, Client, Node) :-
    Store = store(Field, _, _),
    field_number(Field, 0, Zero),
    new_node(Store, Row, free, Client, Node),
    resting_row(Node, Zero, Row).

%!  basic_node(+Store, +Row, -Node) is det.
%
%   Node is a new name for Row.
basic_node(Store, Row0, Node) :-
    reduced(Row0, Row),
    new_node(Store, Row, basic, none, Node),
    Row = row(_, _, Terms),
    use_terms(Terms, Node).

use_terms([], _).
use_terms(t(_, Node, Terms), User) :-
    add_user(Node, User),
    use_terms(Terms, User).

%!  value(+Node, -Value) is det.
%
%   Value is that of Node at the current point.
value(Node, Value) :-
    row(Node, Row),
    row_value(Row, Value).

%!  column(+Node, -Entries) is det.
%
%   Entries has User-A for each basic node whose row has the term A*Node, oldest first.
column(Node, Entries) :-
    users(Node, Listed),
    sort(1, @<, Listed, Distinct),
    entries(Distinct, Node, Entries, Users),
    set_users(Node, Users).

entries([], _, [], []).
entries([User|Listed], Node, Entries, Users) :-
    arg(2, User, Row),
    coefficient(Row, Node, A),
    (   A \== 0
    ->  Entries = [User-A|MoreEntries],
        Users = [User|MoreUsers],
        entries(Listed, Node, MoreEntries, MoreUsers)
    ;   entries(Listed, Node, Entries, Users)
    ).

%!  component(+Seeds, -Nodes) is det.
%
%   Nodes are those that rows connect to any of Seeds, oldest first.
component(Seeds, Nodes) :-
    reach(Seeds, visited(_), Found),
    sort(1, @<, Found, Nodes).

reach([], _, []).
reach([Node|Pending], Visited, Found) :-
    (   mark(Node, Mark),
        Mark == Visited
    ->  reach(Pending, Visited, Found)
    ;   set_mark(Node, Visited),
        Found = [Node|More],
        neighbours(Node, Pairs),
        push_keys(Pairs, Pending, Next),
        reach(Next, Visited, More)
    ).

neighbours(Node, Pairs) :-
    (   place(Node, basic)
    ->  row(Node, row(_, _, Terms)),
        term_pairs(Terms, Pairs)
    ;   column(Node, Pairs)
    ).

push_keys([], Nodes, Nodes).
push_keys([Node-_|Pairs], Nodes0, Nodes) :-
    push_keys(Pairs, [Node|Nodes0], Nodes).

%!  constrain(+Relation, +Row, +Store)// is semidet.
%
%   Row must stand in Relation to zero.
constrain(Relation, Row, Store) -->
    { Row = row(_, Constant, Terms) },
    (   { Terms == [] }
    ->  { holds(Relation, Constant) }
    ;   { Relation == (=) }
    ->  { subject(Terms, Subject),
          % Lowest terms pay only if the equation goes into other rows than the subject's own.
          ( ( float(Constant) ; users(Subject, []) ) -> Zero = Row ; primitive(Row, Zero) )
        },
        eliminate(Subject, Zero)
    ;   { Terms = t(A, Node, []) }
    ->  { value(Node, Rest),
          quotient(Constant, A, Back),
          Limit is Rest - Back
        },
        restrict(Relation, A, Node, Limit)
    ;   { holds(<, Constant), is_at_maximum(Terms) }
    ->  []
    ;   { basic_node(Store, Row, Slack),
          Store = store(Field, _, _),
          field_number(Field, 0, Zero)
        },
        restrict(Relation, 1, Slack, Zero)
    ).

is_at_maximum([]).
is_at_maximum(t(A, Node, Terms)) :-
    \+ can_move(upper, A, Node),
    is_at_maximum(Terms).

%!  can_move(+Side, +A, +Node) is semidet.
%
%   The bounds of the non-basic Node let it move a row, in which its coefficient is A, towards Side.
can_move(Side, A, Node) :-
    arg(3, Node, Place),
    (   Place == free
    ->  true
    ;   A > 0
    ->  Place \== Side
    ;   Place == Side
    ).

%!  opposite(?Side, ?Other) is det.
%
%   One is `lower` and the other `upper`.
opposite(lower, upper).
opposite(upper, lower).

% The node that an equation is solved for. Best is one with no bounds to break and no rows to
% rewrite. After that, floats need a large coefficient to keep rounding errors small.
subject(t(A, Node, Terms), Subject) :-
    subject_cost(A, Node, Class, Cost),
    cheapest(Terms, Class, Cost, Node, Subject).

cheapest(Terms, Class0, Cost0, Best, Subject) :-
    (   Class0 > 0,
        Terms = t(A, Node, Others)
    ->  subject_cost(A, Node, Class, Cost),
        (   ( Class < Class0 ; Class =:= Class0, Cost < Cost0 )
        ->  cheapest(Others, Class, Cost, Node, Subject)
        ;   cheapest(Others, Class0, Cost0, Best, Subject)
        )
    ;   Subject = Best
    ).

subject_cost(A, Node, Class, Cost) :-
    place(Node, Place),
    users(Node, Users),
    (   Place \== free
    ->  Class = 2
    ;   Users \== []
    ->  Class = 1
    ;   Class = 0
    ),
    (   float(A)
    ->  ( A > 0.0 -> Cost is -A ; Cost = A )
    ;   length(Users, Cost)
    ).

%!  restrict(+Relation, +Sign, +Node, +Limit)// is semidet.
%
%   Sign*(Node - Limit) must stand in Relation, which is not `=`, to zero.
restrict(Relation, Sign, Node, Limit) -->
    (   { Relation == (=\=) }
    ->  { excluded(Node, Values),
          set_excluded(Node, [Limit|Values])
        },
        [Node]
    ;   { Sign > 0 }
    ->  tighten(upper, Node, bound(Limit, Relation))
    ;   tighten(lower, Node, bound(Limit, Relation))
    ).

%!  tighten(+Side, +Node, +Bound)// is semidet.
%
%   Gives Node a bound, unless it has one as tight. Fails if that crosses its other bound.
tighten(Side, Node, Bound) -->
    { Bound = bound(Limit, Relation) },
    (   { bound(Side, Node, bound(Old, OldRelation)),
          outward(Side, Limit, Old, Order),
          ( Order == (>) ; Order == (=), ( Relation == (=<) ; OldRelation == (<) ) )
        }
    ->  []
    ;   { set_bound(Side, Node, Bound),
          opposite(Side, Other),
          (   bound(Other, Node, bound(Far, _))
          ->  outward(Side, Limit, Far, Room),
              Room \== (<)
          ;   Room = (>)
          ),
          place(Node, Place)
        },
        (   { Place == basic }
        ->  [Node]
        ;   (   { Place == Other }
            ->  []
            ;   move(Node, Side, Limit)
            ),
            (   { Room == (=) }
            ->  fix(Node)
            ;   []
            )
        )
    ).

% Order is > if A lies further towards Side than B.
outward(upper, A, B, Order) :- order(Order, A, B).
outward(lower, A, B, Order) :- order(Order, B, A).

%!  move(+Node, +Place, +Value)// is det.
%
%   The non-basic Node comes to rest at Value.
move(Node, Place, Value) -->
    { value(Node, Old),
      Distance is Value - Old,
      rest(Node, Place, Value),
      column(Node, Entries)
    },
    shift_users(Entries, Distance).

rest(Node, Place, Value) :-
    resting_row(Node, Value, Row),
    set_row(Node, Row),
    set_place(Node, Place).

shift_users([], _) --> [].
shift_users([User-A|Entries], Distance) -->
    { arg(2, User, Row0),
      shift_row(Row0, A, Distance, Row)
    },
    rewrite(User, Row),
    shift_users(Entries, Distance).

rewrite(Node, Row, Agenda, Rest) :-
    setarg(2, Node, Row),
    Node = node(_, _, _, Lower, Upper, _, _, _, _),
    Row = row(_, _, Terms),
    (   Lower == none,
        Upper == none,
        Terms \== []
    ->  Agenda = Rest
    ;   Agenda = [Node|Rest]
    ).

%!  fix_row(+Node)// is det.
%
%   Fixes every node in the row of the basic Node where it rests, and so Node too.
fix_row(Node) -->
    { row(Node, Row0),
      significant(Row0, Row),
      set_row(Node, Row),
      Row = row(_, _, Terms)
    },
    fix_terms(Terms).

fix_terms([]) --> [].
fix_terms(t(_, Node, Terms)) -->
    fix(Node),
    fix_terms(Terms).

fix(Node) -->
    { row(Node, row(_, Constant, _)),
      (   float(Constant)
      ->  Displacement = row(1, 0.0, t(1.0, Node, []))
      ;   Displacement = row(1, 0, t(1, Node, []))
      )
    },
    eliminate(Node, Displacement).

%!  pivot(+Leaving, +Side, +Entering)// is det.
%
%   The basic node Leaving comes to rest at its bound on Side, and Entering, which is in its row,
%   becomes basic. If the bounds of Leaving meet, it is fixed.
pivot(Leaving, Side, Entering) -->
    { bound(Side, Leaving, bound(Limit, _)),
      row(Leaving, Row),
      opposite(Side, Other)
    },
    (   { bound(Other, Leaving, bound(Far, _)),
          order(=, Far, Limit)
        }
    ->  { constant_row(Limit, Fixed) },
        rewrite(Leaving, Fixed)
    ;   { rest(Leaving, Side, Limit) }
    ),
    replace(Leaving, Row, Entering).

%!  exchange(+Leaving, +Entering) is det.
%
%   As pivot//3, but Leaving rests at zero and bounds are ignored. For a tableau that is only read.
exchange(Leaving, Entering) :-
    row(Leaving, Row),
    row_zero(Row, Zero),
    rest(Leaving, free, Zero),
    replace(Leaving, Row, Entering, _, []).

replace(Leaving, Old, Entering) -->
    { row(Leaving, New),
      add_row(Old, -1, New, Zero)
    },
    eliminate(Entering, Zero).

% Solves Zero = 0 for Node, and puts the solution into every row that mentions it, its own too.
eliminate(Node, Zero) -->
    { coefficient(Zero, Node, B),
      users(Node, Users),
      set_users(Node, []),
      set_place(Node, basic)
    },
    substitute([Node|Users], Node, B, Zero).

substitute([], _, _, _) --> [].
substitute([User|Users], Node, B, Zero) -->
    { arg(2, User, Row0),
      coefficient(Row0, Node, A)
    },
    (   { A \== 0 }
    ->  { cancel(Row0, A, Zero, B, User, Row) },
        rewrite(User, Row)
    ;   []
    ),
    substitute(Users, Node, B, Zero).
