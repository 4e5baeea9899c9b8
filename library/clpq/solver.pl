:- module(clpqr, [entailed/2, extremum/6, optimize/3, integer_infimum/6, clp_type/2]).

/** <module> Questions to the store, and the hooks of its attribute

A Direction is `inf` or `sup`. A question about an expression that is not linear waits until it is.
*/

:- use_module(library(clpq/answers)).
:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/optimum)).
:- use_module(library(clpq/posting)).
:- use_module(library(clpq/rows)).
:- use_module(library(clpq/tableau)).
:- use_module(library(clpq/variables)).

attr_unify_hook(Node, Other) :-
    unify_node(Node, Other).

attribute_goals(Var) -->
    residual_goals(Var).

project_attributes(QueryVars, _) :-
    hide_others(QueryVars).

%!  clp_type(@Var, -Field) is semidet.
%
%   Var is constrained by Field, which is `clpq` or `clpr`.
clp_type(Var, Field) :-
    get_attr(Var, clpqr, Node),
    node_field(Node, Field).

%!  entailed(+Field, +Constraints) is semidet.
%
%   The store has no solution that breaks Constraints.
entailed(Field, Constraints) :-
    negation(Constraints, Field, Negation),
    \+ post(Negation, Field).

% Calls Goal with the linear form of Expression, now or when it has one. Shown is the user's goal.
when_linear(Field, Expression, Goal, Shown) :-
    linear_form(Expression, Field, Form, Pairs),
    (   Form = linear(Constant)
    ->  call(Goal, Constant-Pairs)
    ;   term_variables(Expression, Vars),
        delay(Field, Vars, when_linear(Field, Expression, Goal, Shown), goal(Shown))
    ).

% The node Objective is least where the linear form goes furthest in Direction.
objective(Field, Direction, Constant-Pairs, Objective) :-
    store(Field, Store),
    pairs_row(Store, Constant, Pairs, Row),
    sign(Direction, Sign),
    field_number(Field, 0, Zero),
    add_row(row(1, Zero, []), Sign, Row, Signed),
    basic_node(Store, Signed, Objective).

sign(inf, 1).
sign(sup, -1).

expression_node(Field, Expression, Node) :-
    linear_form(Expression, Field, Form, Pairs),
    (   Form = linear(Constant)
    ->  objective(Field, inf, Constant-Pairs, Node)
    ;   instantiation_error(Expression)
    ).

%!  extremum(+Field, +Direction, +Expression, ?Bound, +Vector, ?Vertex) is semidet.
%
%   Bound is the infimum or supremum of Expression, and Vertex has the values of Vector there.
extremum(Field, Direction, Expression, Bound, Vector, Vertex) :-
    must_be(list, Vector),
    (   Vector == []
    ->  Shown =.. [Direction, Expression, Bound]
    ;   Shown =.. [Direction, Expression, Bound, Vector, Vertex]
    ),
    when_linear(Field, Expression, linear_extremum(Field, Direction, Bound, Vector, Vertex), Shown).

linear_extremum(Field, Direction, Bound, Vector, Vertex, Form) :-
    findall(Least-Values,
            ( objective(Field, Direction, Form, Objective),
              descend(Objective),
              value(Objective, Least),
              maplist(expression_node(Field), Vector, Nodes),
              maplist(value, Nodes, Values)
            ),
            [Least-Values]),
    sign(Direction, Sign),
    post(Bound = Sign * Least, Field),
    Vertex = Values.

%!  optimize(+Field, +Direction, +Expression) is semidet.
%
%   Expression must equal its infimum or supremum.
optimize(Field, Direction, Expression) :-
    (   Direction == inf
    ->  Shown = minimize(Expression)
    ;   Shown = maximize(Expression)
    ),
    when_linear(Field, Expression, linear_optimize(Field, Direction), Shown).

% At the optimum, any move of a node in the objective's row would make it worse.
linear_optimize(Field, Direction, Form) :-
    objective(Field, Direction, Form, Objective),
    component([Objective], Nodes),
    descend(Objective),
    fix_row(Objective, _, []),
    settle(Nodes).

%!  integer_infimum(+Field, +Integers, +Expression, ?Infimum, ?Vertex, +Tolerance) is semidet.
%
%   Infimum is that of Expression where each of Integers is within Tolerance of a whole number, and
%   Vertex has those numbers.
integer_infimum(Field, Integers, Expression, Infimum, Vertex, Tolerance) :-
    must_be(list, Integers),
    must_be(between(0.0, 0.5), Tolerance),
    (   Field == clpq
    ->  Shown = bb_inf(Integers, Expression, Infimum, Vertex)
    ;   Shown = bb_inf(Integers, Expression, Infimum, Vertex, Tolerance)
    ),
    when_linear(Field, Expression,
                linear_integer_infimum(Field, Integers, Infimum, Vertex, Tolerance), Shown).

linear_integer_infimum(Field, Integers, Infimum, Vertex, Tolerance, Form) :-
    findall(Least-Values,
            ( maplist(integer_node(Field), Integers, IntegerNodes),
              objective(Field, inf, Form, Objective),
              component([Objective|IntegerNodes], Nodes),
              (   member(Node, Nodes),
                  has_side_condition(Node)
              ->  Accept = try_point(Field, Nodes, Objective, IntegerNodes)
              ;   Accept = read_point(Objective, IntegerNodes)
              ),
              branch_and_bound(Objective, IntegerNodes, Tolerance, Accept, Least, Values)
            ),
            [Least-Values]),
    post(Infimum = Least, Field),
    Vertex = Values.

integer_node(Field, Integer, Node) :-
    (   var(Integer)
    ->  store(Field, Store),
        variable_node(Store, Integer, Node)
    ;   expression_node(Field, Integer, Node)
    ).

% Something that the search does not see, as it works with closed bounds and binds no variable.
has_side_condition(Node) :-
    (   bound(_, Node, bound(_, <))
    ;   excluded(Node, [_|_])
    ;   pending(Node, [_|_])
    ;   node_variable(Node, Var),
        \+ get_attrs(Var, att(clpqr, _, []))
    ).

read_point(Objective, Integers, Value, Vertex) :-
    value(Objective, Value),
    maplist(nearest_integer, Integers, Vertex).

nearest_integer(Node, Integer) :-
    value(Node, Value),
    Integer is round(Value).

try_point(Field, Nodes, Objective, Integers, Value, Vertex) :-
    maplist(value, Integers, Values),
    store(Field, Store),
    foldl(equate(Store), Integers, Values, _, []),
    settle(Nodes),
    descend(Objective),
    read_point(Objective, Integers, Value, Vertex).

equate(Store, Node, Value) -->
    { Constant is -Value,
      combination(Constant, [Node-1], Row)
    },
    constrain(=, Row, Store).
