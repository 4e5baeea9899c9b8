:- module(simplex,
          [ assignment/2, constraint/3, constraint/4, constraint_add/4, gen_state/1,
            gen_state_clpr/1, gen_state_clpr/2, maximize/3, minimize/3, objective/2,
            shadow_price/3, transportation/4, variable_value/3
          ]).

/** <module> Linear and integer programs

A program is built up in a state, and then solved. Its variables are terms such as `x` or `x(1)`,
and are never negative. A sum is a list of `Coefficient*Variable` or `Variable`.

An open state is program(Field, Tolerance, Constraints, Integers), latest first. A constraint is
constraint(Label, Pairs, Relation, Limit), where Label is `unnamed` or named(Name) and Pairs holds
Variable-Coefficient. A solved state is solved(Objective, Values, Prices). The work is done by the
tableau of library(clpq).
*/

:- use_module(library(clpq/feasibility)).
:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/optimum)).
:- use_module(library(clpq/rows)).
:- use_module(library(clpq/tableau)).

%!  gen_state(-State) is det.
%
%   State is a program with no constraints, to be solved in rational numbers.
gen_state(program(clpq, 0, [], [])).

%!  gen_state_clpr(-State) is det.
%!  gen_state_clpr(+Options, -State) is det.
%
%   As gen_state/1, in floating point. The option eps(Tolerance), by default 1.0e-6, says how far
%   from a whole number an integral variable may be.
gen_state_clpr(State) :-
    gen_state_clpr([], State).

gen_state_clpr(Options, program(clpr, Tolerance, [], [])) :-
    option(eps(Tolerance), Options, 1.0e-6),
    must_be(between(0.0, 0.5), Tolerance).

%!  constraint(+Constraint, +State0, -State) is det.
%!  constraint(+Name, +Constraint, +State0, -State) is det.
%
%   Adds `Sum =< Number`, `Sum >= Number`, `Sum = Number` or integral(Variable). Name is for
%   shadow_price/3 and constraint_add/4.
constraint(Constraint, State0, State) :-
    add_constraint(unnamed, Constraint, State0, State).

constraint(Name, Constraint, State0, State) :-
    add_constraint(named(Name), Constraint, State0, State).

add_constraint(Label, Constraint, State0, State) :-
    open_state(State0, Field, Tolerance, Constraints, Integers),
    must_be(nonvar, Constraint),
    (   Constraint = integral(Variable)
    ->  State = program(Field, Tolerance, Constraints, [Variable|Integers])
    ;   Constraint =.. [Relation, Sum, Right],
        memberchk(Relation, [=, =<, >=])
    ->  sum_pairs(Field, Sum, Pairs),
        evaluated(Field, Right, Limit),
        Added = constraint(Label, Pairs, Relation, Limit),
        State = program(Field, Tolerance, [Added|Constraints], Integers)
    ;   domain_error(simplex_constraint, Constraint)
    ).

open_state(State, Field, Tolerance, Constraints, Integers) :-
    must_be(nonvar, State),
    (   State = program(Field, Tolerance, Constraints, Integers)
    ->  true
    ;   type_error(unsolved_simplex_state, State)
    ).

solved_state(State, Objective, Values, Prices) :-
    must_be(nonvar, State),
    (   State = solved(Objective, Values, Prices)
    ->  true
    ;   type_error(solved_simplex_state, State)
    ).

sum_pairs(Field, Sum, Pairs) :-
    must_be(list, Sum),
    maplist(summand_pair(Field), Sum, Pairs).

summand_pair(Field, Summand, Variable-Coefficient) :-
    (   var(Summand)
    ->  instantiation_error(Summand)
    ;   Summand = Factor * Variable
    ->  evaluated(Field, Factor, Coefficient)
    ;   Variable = Summand,
        field_number(Field, 1, Coefficient)
    ).

evaluated(Field, Expression, Value) :-
    Number is Expression,
    field_number(Field, Number, Value).

%!  constraint_add(+Name, +Sum, +State0, -State) is semidet.
%
%   Adds Sum to the left side of the constraint called Name. Fails if there is none.
constraint_add(Name, Sum, State0, program(Field, Tolerance, Constraints, Integers)) :-
    open_state(State0, Field, Tolerance, Constraints0, Integers),
    sum_pairs(Field, Sum, Added),
    once(select(constraint(named(Name), Pairs0, Relation, Limit), Constraints0,
                constraint(named(Name), Pairs, Relation, Limit), Constraints)),
    append(Pairs0, Added, Pairs).

%!  minimize(+Sum, +State0, -State) is semidet.
%!  maximize(+Sum, +State0, -State) is semidet.
%
%   State is the program solved for the least, or greatest, value of Sum. Fails if the program has
%   no solution or Sum has no bound.
minimize(Sum, State0, State) :-
    solve(1, Sum, State0, State).

maximize(Sum, State0, State) :-
    solve(-1, Sum, State0, State).

%!  objective(+State, -Value) is det.
%
%   Value is the optimum of the solved program.
objective(State, Value) :-
    solved_state(State, Value0, _, _),
    Value = Value0.

%!  variable_value(+State, +Variable, -Value) is det.
%
%   Value is that of Variable at the optimum; 0 if the program does not mention it.
variable_value(State, Variable, Value) :-
    solved_state(State, _, Values, _),
    (   get_assoc(Variable, Values, Found)
    ->  Value = Found
    ;   Value = 0
    ).

%!  shadow_price(+State, +Name, -Price) is semidet.
%
%   Price is what the optimum gains for each unit added to the right side of the constraint called
%   Name. Fails if there is none.
shadow_price(State, Name, Price) :-
    solved_state(State, _, _, Prices),
    memberchk(Name-Found, Prices),
    Price = Found.

% Minimises Sign*Sum.
solve(Sign, Sum, State, solved(Optimum, Values, Prices)) :-
    open_state(State, Field, Tolerance, Latest, LatestIntegers),
    reverse(Latest, Constraints),
    reverse(LatestIntegers, Integers),
    sum_pairs(Field, Sum, Costs),
    program_variables(Costs, Constraints, Integers, Variables),
    findall(Least-Point,
            optimum(Field, Tolerance, Variables, Constraints, Integers, Sign, Costs, Least, Point),
            [Least-point(Numbers, Rates)]),
    quotient(Least, Sign, Optimum),
    pairs_keys_values(Pairs, Variables, Numbers),
    list_to_assoc(Pairs, Values),
    convlist(constraint_name, Constraints, Names),
    maplist(price(Sign), Names, Rates, Prices).

program_variables(Costs, Constraints, Integers, Variables) :-
    maplist(arg(2), Constraints, Sums),
    append([Costs|Sums], Pairs),
    pairs_keys(Pairs, Mentioned),
    append(Mentioned, Integers, Repeated),
    list_to_set(Repeated, Variables).

constraint_name(constraint(named(Name), _, _, _), Name).

price(Sign, Name, Rate, Name-Price) :-
    quotient(Rate, Sign, Price).

optimum(Field, Tolerance, Variables, Constraints, Integers, Sign, Costs, Least, Point) :-
    store(Field, Store),
    field_number(Field, 0, Zero),
    maplist(variable_node(Store, Zero), Variables, Nodes),
    pairs_keys_values(Pairs, Variables, Nodes),
    list_to_assoc(Pairs, ByName),
    Tableau = tableau(Store, Zero, ByName),
    sum_row(Tableau, Sign, Costs, Row),
    basic_node(Store, Row, Objective),
    foldl(post(Tableau), Constraints, SlackLists, Agenda, []),
    exclude(==([]), SlackLists, Slacks),
    repair(Agenda, closed(Objective), _),
    maplist(named_node(ByName), Integers, IntegerNodes),
    maplist(integral, IntegerNodes),
    branch_and_bound(Objective, IntegerNodes, Tolerance, point(Objective, Nodes, Slacks),
                     Least, Point).

variable_node(Store, Zero, _, Node) :-
    free_node(Store, none, Node),
    tighten(lower, Node, bound(Zero, =<), _, []).

named_node(ByName, Variable, Node) :-
    get_assoc(Variable, ByName, Node).

integral(Node) :-
    set_client(Node, integral).

sum_row(tableau(_, Zero, ByName), Sign, Pairs, Row) :-
    maplist(node_pair(ByName, Sign), Pairs, NodePairs),
    combination(Zero, NodePairs, Row).

node_pair(ByName, Sign, Variable-Coefficient, Node-Factor) :-
    named_node(ByName, Variable, Node),
    Factor is Sign * Coefficient.

% A named constraint has a node of its own for each of its bounds, whose cost in the final tableau
% is its price. The two bounds of an equation on one node would fix it, and so lose that cost.
post(Tableau, constraint(Label, Pairs, Relation, Limit), Slacks) -->
    { Tableau = tableau(Store, _, ByName),
      sides(Relation, Sides)
    },
    (   { Label == unnamed, Pairs = [Variable-A], A > 0 }
    ->  { Slacks = [],
          named_node(ByName, Variable, Node),
          quotient(Limit, A, Scaled)
        },
        foldl(limit(Scaled, Node), Sides)
    ;   { sum_row(Tableau, 1, Pairs, Row) },
        (   { Label == unnamed }
        ->  { Slacks = [],
              basic_node(Store, Row, Node)
            },
            foldl(limit(Limit, Node), Sides)
        ;   foldl(slack(Store, Row, Limit), Sides, Slacks)
        )
    ).

sides(=<, [upper]).
sides(>=, [lower]).
sides(=, [lower, upper]).

slack(Store, Row, Limit, Side, Node) -->
    { basic_node(Store, Row, Node) },
    limit(Limit, Node, Side).

limit(Limit, Node, Side) -->
    tighten(Side, Node, bound(Limit, =<)).

point(Objective, Nodes, Slacks, Least, point(Numbers, Rates)) :-
    value(Objective, Least),
    maplist(node_number, Nodes, Numbers),
    row(Objective, Row),
    maplist(rate(Row), Slacks, Rates).

node_number(Node, Number) :-
    value(Node, Value),
    (   client(Node, integral)
    ->  Number is round(Value)
    ;   Number = Value
    ).

rate(Row, Slacks, Rate) :-
    Row = row(Denominator, _, _),
    row_zero(Row, Zero),
    maplist(coefficient(Row), Slacks, Costs),
    sum_list([Zero|Costs], Cost),
    quotient(Cost, Denominator, Rate).

%!  transportation(+Supplies, +Demands, +Costs, -Plan) is det.
%
%   Plan is the cheapest way to meet Demands from Supplies, which have the same total. Costs and Plan
%   have a row for each supply and a column for each demand. Whole amounts give a whole plan.
transportation(Supplies, Demands, Costs, Plan) :-
    amounts_total(Supplies, Total),
    (   amounts_total(Demands, Total)
    ->  true
    ;   domain_error(demands_with_total(Total), Demands)
    ),
    length(Supplies, Height),
    length(Demands, Width),
    must_be(list(list), Costs),
    (   length(Costs, Height),
        maplist(same_length(Demands), Costs)
    ->  true
    ;   domain_error(matrix(Height, Width), Costs)
    ),
    findall(Amounts, cheapest_plan(Supplies, Demands, Costs, Amounts), [Found]),
    Plan = Found.

amounts_total(Amounts, Total) :-
    must_be(list(number), Amounts),
    (   member(Amount, Amounts),
        Amount < 0
    ->  domain_error(not_less_than_zero, Amount)
    ;   maplist(field_number(clpq), Amounts, Exact),
        sum_list(Exact, Total)
    ).

cheapest_plan(Supplies, Demands, Costs, Plan) :-
    store(clpq, Store),
    maplist(maplist(route(Store)), Costs, Rows, PricedRows),
    append(PricedRows, Priced),
    combination(0, Priced, Cost),
    basic_node(Store, Cost, Objective),
    foldl(take_column, Demands, Columns, Rows, _),
    foldl(total(Store), Rows, Supplies, Agenda, ColumnAgenda),
    foldl(total(Store), Columns, Demands, ColumnAgenda, []),
    repair(Agenda, closed(Objective), _),
    descend(Objective),
    maplist(maplist(value), Rows, Plan).

route(Store, Cost, Node, Node-Price) :-
    variable_node(Store, 0, _, Node),
    evaluated(clpq, Cost, Price).

take_column(_, Column, Rows, Rests) :-
    maplist(first_and_rest, Rows, Column, Rests).

first_and_rest([First|Rest], First, Rest).

total(Store, Nodes, Amount) -->
    { maplist(unit_pair, Nodes, Pairs),
      combination(0, Pairs, Row),
      basic_node(Store, Row, Node),
      field_number(clpq, Amount, Limit)
    },
    foldl(limit(Limit, Node), [lower, upper]).

unit_pair(Node, Node-1).

%!  assignment(+Costs, -Matrix) is det.
%
%   Matrix has one 1 in each row and column, and 0 elsewhere, placed where the entries of the square
%   matrix Costs have the least sum.
assignment(Costs, Matrix) :-
    must_be(list, Costs),
    same_length(Costs, Ones),
    maplist(=(1), Ones),
    transportation(Ones, Ones, Costs, Matrix).
