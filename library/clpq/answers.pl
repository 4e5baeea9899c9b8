:- module(clpqr_answers, [residual_goals//1, hide_others/1, dump/3, ordering/2]).

/** <module> The store as constraints that a person can read

A group is a set of nodes that rows or delayed goals connect. Each is projected on its own.
*/

:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/polynomials)).
:- use_module(library(clpq/projection)).
:- use_module(library(clpq/tableau)).
:- use_module(library(clpq/variables)).

%!  residual_goals(+Var)// is det.
%
%   Goals for the whole group of Var. Its variables lose their attribute, so it is described once.
residual_goals(Var) -->
    { group(Var, Group),
      Group = group(_, Nodes, Delayed),
      convlist(node_variable, Nodes, Vars),
      describe(Group, Vars, bounded, Keyed),
      in_order(Keyed, Constraints),
      convlist(delayed_goal, Delayed, Goals),
      maplist(forget, Vars)
    },
    (   { Constraints == [] }
    ->  []
    ;   { comma_list(Conjunction, Constraints) },
        [{Conjunction}]
    ),
    Goals.

delayed_goal(goal(Goal), Goal).

forget(Var) :-
    del_attr(Var, clpqr).

%!  hide_others(+QueryVars) is det.
%
%   Turns into slacks the variables that only linear constraints connect to QueryVars, so that an
%   answer leaves them out.
hide_others(QueryVars) :-
    term_attvars(QueryVars, Reachable),
    maplist(other_uses, Reachable, Uses),
    term_variables(QueryVars-Uses, Shown),
    term_variables(Shown-Reachable, All),
    append(Shown, Hidden, All),
    maplist(hide, Hidden).

other_uses(Var, Uses) :-
    get_attrs(Var, Attributes),
    attribute_uses(Attributes, Var, Uses).

attribute_uses([], _, []).
attribute_uses(att(Module, Value, Attributes), Var, [Use|Uses]) :-
    (   Module == clpqr
    ->  pending(Value, Use)
    ;   Use = Var-Value
    ),
    attribute_uses(Attributes, Var, Uses).

hide(Var) :-
    get_attr(Var, clpqr, Node),
    set_client(Node, none),
    forget(Var).

%!  dump(+Targets, ?Names, -Constraints) is semidet.
%
%   Constraints are those on the variables Targets, written with Names in their place.
dump(Targets, Names, Constraints) :-
    must_be(list(var), Targets),
    findall(Plain,
            ( foldl(dump_group(Targets), Targets, Keyed, []),
              in_order(Keyed, Found),
              copy_term_nat(Targets-Found, Plain)
            ),
            [Names-Constraints]).

dump_group(Targets, Var, Keyed, Tail) :-
    (   get_attr(Var, clpqr, _)
    ->  group(Var, Group),
        describe(Group, Targets, full, Own),
        append(Own, Tail, Keyed),
        Group = group(_, Nodes, _),
        convlist(node_variable, Nodes, Vars),
        maplist(forget, Vars)
    ;   Keyed = Tail
    ).

in_order(Keyed, Constraints) :-
    sort(Keyed, Sorted),
    pairs_values(Sorted, Constraints).

% group(Store, Nodes, Delayed), where Delayed says how each waiting goal is shown. Those goals are
% marked as woken on the way, so this is for a store that is about to be given up.
group(Var, group(Store, Nodes, Delayed)) :-
    get_attr(Var, clpqr, Node),
    node_field(Node, Field),
    store(Field, Store),
    grow([Var], Store, visited(_), Found, Delayed),
    sort(1, @<, Found, Nodes).

grow([], _, _, [], []).
grow([Var|Vars], Store, Visited, Nodes, Delayed) :-
    variable_node(Store, Var, Node),
    (   mark(Node, Mark),
        Mark == Visited
    ->  grow(Vars, Store, Visited, Nodes, Delayed)
    ;   component([Node], Component),
        foldl(visit(Visited), Component, Shown, []),
        append(Component, MoreNodes, Nodes),
        append(Shown, MoreDelayed, Delayed),
        term_variables(Shown-Vars, Next),
        grow(Next, Store, Visited, MoreNodes, MoreDelayed)
    ).

visit(Visited, Node) -->
    { set_mark(Node, Visited),
      pending(Node, Delayed)
    },
    foldl(take_delayed, Delayed).

take_delayed(delayed(true, _, Shown)) -->
    [Shown].

% Keyed has Key-Constraint for what the group says of Targets and its delayed goals' variables.
describe(group(Store, Nodes, Delayed), Targets, Effort, Keyed) :-
    wishes(Nodes, Wishes),
    term_variables(Targets-Delayed, Wanted),
    preferred(Wishes, Wanted, Preferred),
    term_variables(Preferred-Wanted, Ranked),
    maplist(unnamed, Nodes, Names),
    foldl(rank, Ranked, 1, Unranked),
    foldl(rank_hidden, Names, Unranked, _),
    convlist(group_node, Wanted, Kept),
    projection(Store, Nodes, Kept, Effort, Facts),
    list_to_assoc(Names, ById),
    Store = store(Field, _, _),
    maplist(fact_constraint(Field, ById), Facts, Linear),
    convlist(delayed_constraint(Field), Delayed, Nonlinear),
    foldl(keyed_last, Nonlinear, Last, 1, _),
    append(Linear, Last, Keyed),
    maplist(unmark, Nodes).

% While a group is described, each of its nodes is marked name(Rank, Var).
unnamed(Node, Id-Name) :-
    id(Node, Id),
    Name = name(_, _),
    set_mark(Node, Name).

unmark(Node) :-
    set_mark(Node, []).

group_node(Var, Node) :-
    get_attr(Var, clpqr, Node),
    mark(Node, name(_, _)).

rank(Var, Rank, Next) :-
    (   group_node(Var, Node)
    ->  mark(Node, name(Rank, Var))
    ;   true
    ),
    Next is Rank + 1.

rank_hidden(_-name(Rank, _), Free, Next) :-
    ignore(Rank = Free),
    Next is Free + 1.

keyed_last(Constraint, key(0, Place, 0)-Constraint, Place, Next) :-
    Next is Place + 1.

% The keys give the order of SWI-Prolog in the common cases: by leading variable, last first.
fact_constraint(Field, ById, fact(Kind, Constant, Pairs), key(Lead, Class, Tie)-Constraint) :-
    maplist(ranked_term(ById), Pairs, Ranked),
    keysort(Ranked, Sorted),
    pairs_values(Sorted, Terms),
    (   Sorted = [Rank-_|_]
    ->  Lead is -Rank
    ;   Lead = 0
    ),
    (   Kind = is(Id)
    ->  get_assoc(Id, ById, name(SubjectRank, Subject)),
        Class = 0,
        Tie is -SubjectRank,
        ( holds(=, Constant) -> Sum = Terms ; Sum = [[]-Constant|Terms] ),
        polynomial_term(Field, Sum, Expression),
        Constraint = (Subject = Expression)
    ;   Terms = [_-First|Others],
        maplist(divided(First), Terms, Scaled),
        Negated is -Constant,
        quotient(Negated, First, Limit),
        polynomial_term(Field, Scaled, Expression),
        ( First < 0 -> reversed(Kind, Relation) ; Relation = Kind ),
        ( Others == [] -> Class = 2 ; Class = 1 ),
        once(nth1(Tie, [=\=, >=, >, =<, <], Relation)),
        Constraint =.. [Relation, Expression, Limit]
    ).

ranked_term(ById, Id-Factor, Rank-([Var-1]-Factor)) :-
    get_assoc(Id, ById, name(Rank, Var)).

divided(Divisor, Monomial-A, Monomial-B) :-
    quotient(A, Divisor, B).

reversed(=<, >=).
reversed(<, >).
reversed(=\=, =\=).

% A polynomial is ordered by the age of its variables. It is made over new ones, whose ages follow
% the nodes, so that the order does not depend on where the variables happen to lie in memory.
delayed_constraint(Field, constraint(Relation, Difference), Constraint) :-
    term_variables(Difference, Vars),
    map_list_to_pairs(variable_id, Vars, Pairs),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Ordered),
    copy_term_nat(Ordered-Difference, Copies-Copy),
    same_length(Ordered, Fresh),
    msort(Fresh, ByAge),
    copy_term(Copies-Copy, ByAge-Renamed),
    polynomial(Renamed, Field, Polynomial),
    polynomial_term(Field, Polynomial, Expression),
    ByAge = Ordered,
    field_number(Field, 0, Zero),
    Constraint =.. [Relation, Expression, Zero].

variable_id(Var, Id) :-
    get_attr(Var, clpqr, Node),
    id(Node, Id).

%!  ordering(+Field, +Specification) is det.
%
%   Notes that answers should write sums in the order of a list, or as in `A < B` or `B > A`.
ordering(Field, Specification) :-
    (   var(Specification)
    ->  instantiation_error(Specification)
    ;   ( Specification = (A < B) ; Specification = (B > A) )
    ->  List = [A, B]
    ;   must_be(list, Specification),
        List = Specification
    ),
    include(var, List, Vars),
    store(Field, Store),
    maplist(add_note(Store, ordering(Vars)), Vars).

wishes(Nodes, Wishes) :-
    maplist(notes, Nodes, Lists),
    append(Lists, Notes),
    convlist(wish, Notes, Repeated),
    list_to_set(Repeated, Wishes).

wish(ordering(List), Vars) :-
    term_variables(List, Vars).

% Preferred are those of Wanted that a wish names, in an order that grants every wish.
preferred(Wishes0, Wanted, Preferred) :-
    exclude(==([]), Wishes0, Wishes),
    (   Wishes == []
    ->  Preferred = []
    ;   member([Var|_], Wishes),
        \+ ( member([_|Later], Wishes), contains_var(Var, Later) )
    ->  maplist(exclude(==(Var)), Wishes, Remaining),
        (   contains_var(Var, Wanted)
        ->  Preferred = [Var|More]
        ;   Preferred = More
        ),
        preferred(Remaining, Wanted, More)
    ;   throw(unsatisfiable_ordering)
    ).
