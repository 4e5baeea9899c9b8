:- module(clpb,
          [ op(300, fy, ~), op(500, yfx, #),
            labeling/1, random_labeling/2, sat/1, sat_count/2, taut/2, weighted_maximum/3
          ]).

/** <module> Constraints over the truth values 0 and 1

An expression is 0, 1, a variable, an atom (which stands for both values), `~E`, `E + E`, `E * E`,
`E # E`, `Var^E`, a comparison (`=:=`, `=\=`, `=<`, `>=`, `<`, `>`), `+(List)`, `*(List)`, or
card(Counts, List), where Counts holds integers and ranges From-To.

Connected variables share one group(Superseded, Inputs, Diagram): a stored decision diagram whose
level N stands for element N of Inputs. A variable's attribute is var(Age, Group). Every operation
reads the groups it touches afresh, with whatever their inputs have since been bound to, and orders
the levels with the atoms first and then the variables by age.
*/

:- use_module(library(clpb/bdd)).
:- use_module(library(clpb/consequences)).
:- use_module(library(clpb/residuals)).

%!  sat(+Expr) is semidet.
%
%   Expr must be true. Binds the variables that have only one value left, and unifies those that
%   must be equal.
sat(Expr) :-
    must_be(acyclic, Expr),
    phrase(conjuncts(Expr), Conjuncts),
    maplist(post([]), Conjuncts).

conjuncts(Expr) -->
    (   { nonvar(Expr), Expr = Left*Right }
    ->  conjuncts(Left),
        conjuncts(Right)
    ;   [Expr]
    ).

post(Groups, Expr) :-
    problem(Groups, Expr, Context, Inputs, Known, Wanted),
    conjunction(Context, Known, Wanted, Node),
    satisfiable(Context, Node),
    store(Node, Diagram),
    maplist(join(group(_, Inputs, Diagram)), Inputs),
    consequences(Diagram, Inputs, Variables, Values),
    maplist(leave, Variables),
    Variables = Values.

join(Group, Input) :-
    (   get_attr(Input, clpb, level(Age, _))
    ->  put_attr(Input, clpb, var(Age, Group))
    ;   true
    ).

leave(Variable) :-
    del_attr(Variable, clpb).

attr_unify_hook(var(_, Group), Other) :-
    (   arg(1, Group, Superseded),
        nonvar(Superseded)
    ->  true
    ;   must_be(acyclic, Other),
        post([Group], Other+1)
    ).

% Known is what the store says about the variables of Expr, and Wanted is Expr itself. Leaves the
% attribute level(Age, Level) on the variables, for the caller to replace or undo.
problem(Groups0, Expr, Context, Inputs, Known, Wanted) :-
    gather([Expr], Groups0, Groups, Leaves, []),
    partition(atom, Leaves, AtomLeaves, VariableLeaves),
    sort(AtomLeaves, Atoms),
    term_variables(VariableLeaves, Variables),
    map_list_to_pairs(age, Variables, Aged),
    keysort(Aged, ByAge),
    length(Atoms, AtomCount),
    foldl(place, ByAge, AtomCount, _),
    pairs_values(ByAge, Ordered),
    append(Atoms, Ordered, Inputs),
    new_diagrams(Tables),
    Context = context(Tables, Atoms),
    constant(1, One),
    foldl(add_group(Context), Groups, One, Known),
    diagram(Context, Expr, Wanted).

% Takes in the leaves of the expressions and the groups of those leaves until none is new.
gather([], [], []) --> !.
gather([], [group(Superseded, Inputs, Diagram)|Pending], Groups) -->
    !,
    (   { nonvar(Superseded) }
    ->  gather([], Pending, Groups)
    ;   { Superseded = true,
          Groups = [Inputs-Diagram|Others]
        },
        gather(Inputs, Pending, Others)
    ).
gather([Expr|Exprs], Pending, Groups) -->
    (   { get_attr(Expr, clpb, var(_, Group)) }
    ->  [Expr],
        gather(Exprs, [Group|Pending], Groups)
    ;   { var(Expr) ; atom(Expr) }
    ->  [Expr],
        gather(Exprs, Pending, Groups)
    ;   { operands(Expr, Operands) }
    ->  { append(Operands, Exprs, Next) },
        gather(Next, Pending, Groups)
    ;   { domain_error(clpb_expr, Expr) }
    ).

operands(0, []).
operands(1, []).
operands(~Expr, [Expr]).
operands(+(List), List) :- must_be(list, List).
operands(*(List), List) :- must_be(list, List).
operands(card(Counts, List), List) :- must_be(list(ground), Counts), must_be(list, List).
operands(Variable^Expr, [Variable, Expr]).
operands(Expr, [Left, Right]) :-
    compound(Expr),
    compound_name_arguments(Expr, Name, [Left, Right]),
    connective(Name, _, _).

% The value of Left op Right when Left is 1, and when it is 0.
connective(+, 1, right).
connective(*, right, 0).
connective(#, not_right, right).
connective(=\=, not_right, right).
connective(=:=, right, not_right).
connective(=<, right, 1).
connective(>=, 1, not_right).
connective(<, 0, right).
connective(>, not_right, 0).

age(Variable, Age) :-
    (   get_attr(Variable, clpb, var(Known, _))
    ->  Age = Known
    ;   flag('$clpb_age', Age, Age + 1)
    ).

place(Age-Variable, Above, Level) :-
    Level is Above + 1,
    put_attr(Variable, clpb, level(Age, Level)).

add_group(Context, Inputs-Diagram, Node0, Node) :-
    maplist(diagram(Context), Inputs, Nodes),
    Array =.. [inputs|Nodes],
    Context = context(Tables, _),
    restore(Tables, Diagram, Array, Restored),
    conjunction(Context, Node0, Restored, Node).

diagram(context(Tables, _), Variable, Node), var(Variable) =>
    get_attr(Variable, clpb, level(_, Level)),
    level_node(Tables, Level, Node).
diagram(context(Tables, Atoms), Atom, Node), atom(Atom) =>
    once(nth1(Level, Atoms, Atom)),
    level_node(Tables, Level, Node).
diagram(_, Bit, Node), integer(Bit) =>
    constant(Bit, Node).
diagram(Context, ~Expr, Node) =>
    diagram(Context, Expr#1, Node).
diagram(Context, +(List), Node) =>
    from_last(Context, List, Nodes),
    constant(0, Zero),
    foldl(combine(Context, +), Nodes, Zero, Node).
diagram(Context, *(List), Node) =>
    from_last(Context, List, Nodes),
    constant(1, One),
    foldl(combine(Context, *), Nodes, One, Node).
diagram(Context, card(Counts, List), Node) =>
    from_last(Context, List, Nodes),
    length(List, Length),
    numlist(0, Length, Totals),
    maplist(allowed(Counts), Totals, Row),
    foldl(count_one(Context), Nodes, Row, [Node]).
diagram(Context, Variable^Expr, Node) =>
    diagram(Context, Expr, Body),
    (   get_attr(Variable, clpb, level(_, Level))
    ->  Context = context(Tables, _),
        Levels is 1 << Level,
        quantify(Tables, some, Levels, Body, Node)
    ;   Node = Body
    ).
diagram(Context, Expr, Node) =>
    compound_name_arguments(Expr, Name, [Left, Right]),
    diagram(Context, Left, LeftNode),
    diagram(Context, Right, RightNode),
    combine(Context, Name, LeftNode, RightNode, Node).

% Building from the lowest level up adds each operand on top of the diagram so far.
from_last(Context, Exprs, Nodes) :-
    maplist(diagram(Context), Exprs, Unsorted),
    sort(2, @>=, Unsorted, Nodes).

combine(context(Tables, _), Name, Left, Right, Node) :-
    connective(Name, IfOne, IfZero),
    branch(IfOne, Tables, Right, Then),
    branch(IfZero, Tables, Right, Else),
    ite(Tables, Left, Then, Else, Node).

branch(0, _, _, Node) :- constant(0, Node).
branch(1, _, _, Node) :- constant(1, Node).
branch(right, _, Right, Right).
branch(not_right, Tables, Right, Node) :- negation(Tables, Right, Node).

conjunction(Context, Left, Right, Node) :-
    combine(Context, *, Left, Right, Node).

allowed(Counts, Total, Node) :-
    (   member(Count, Counts),
        (   Count = From-To
        ->  between(From, To, Total)
        ;   must_be(integer, Count),
            Count =:= Total
        )
    ->  constant(1, Node)
    ;   constant(0, Node)
    ).

% Element K of a row is the answer given that K of the operands not yet counted are true.
count_one(context(Tables, _), Operand, [First|Rest], Row) :-
    foldl(count_step(Tables, Operand), Rest, Row, First, _).

count_step(Tables, Operand, OneMore, Node, Same, OneMore) :-
    ite(Tables, Operand, OneMore, Same, Node).

% Whatever values the atoms take, the variables can make Node true.
satisfiable(context(_, Atoms), Node) :-
    (   Atoms == []
    ->  \+ constant(0, Node)
    ;   length(Atoms, Count),
        store(Node, Diagram),
        fold_nodes(answerable(Count), Diagram, 0, 1, Answerable),
        Answerable =:= 1
    ).

answerable(AtomCount, Level, Low, High, Value) :-
    (   Level =< AtomCount
    ->  Value is Low /\ High
    ;   Value is Low \/ High
    ).

%!  taut(+Expr, -Truth) is semidet.
%
%   Truth is 1 if the constraints so far make Expr always true, and 0 if they make it impossible.
%   Fails otherwise.
taut(Expr, Truth) :-
    must_be(acyclic, Expr),
    findall(Found, truth(Expr, Found), [Truth]).

truth(Expr, Truth) :-
    problem([], Expr, Context, _, Known, Wanted),
    conjunction(Context, Known, Wanted, Node),
    (   \+ satisfiable(Context, Node)
    ->  Truth = 0
    ;   arg(1, Known, Id),
        arg(1, Node, Id),
        Truth = 1
    ).

%!  labeling(+Variables) is nondet.
%
%   Gives Variables values that satisfy the constraints, 0 before 1, the oldest variable first.
labeling(Variables) :-
    unlabelled(Variables, Open),
    map_list_to_pairs(age, Open, Aged),
    keysort(Aged, ByAge),
    pairs_values(ByAge, Ordered),
    maplist(label, Ordered).

unlabelled(Variables, Open) :-
    must_be(list, Variables),
    (   member(Culprit, Variables),
        nonvar(Culprit),
        \+ constant(Culprit, _)
    ->  domain_error(clpb_variable, Culprit)
    ;   term_variables(Variables, Open)
    ).

label(0).
label(1).

%!  sat_count(+Expr, -Count) is det.
%
%   Count assignments to the variables of Expr make it true and satisfy the constraints.
sat_count(Expr, Count) :-
    must_be(acyclic, Expr),
    findall(Found, count_solutions(Expr, Found), [Count]).

count_solutions(Expr, Count) :-
    problem([], Expr, Context, Inputs, Known, Wanted),
    conjunction(Context, Known, Wanted, Node),
    Context = context(Tables, Atoms),
    term_variables(Expr, Variables),
    foldl(add_level, Variables, 0, Own),
    length(Atoms, AtomCount),
    length(Inputs, InputCount),
    AtomLevels is (2 << AtomCount) - 2,
    Others is (2 << InputCount) - 2 - AtomLevels - Own,
    quantify(Tables, some, Others, Node, Projected),
    quantify(Tables, all, AtomLevels, Projected, Result),
    store(Result, Diagram),
    Assignments is 1 << popcount(Own),
    fold_nodes(half_of_each, Diagram, 0, Assignments, Count).

add_level(Variable, Levels0, Levels) :-
    get_attr(Variable, clpb, level(_, Level)),
    Levels is Levels0 \/ (1 << Level).

half_of_each(_, Low, High, Count) :-
    Count is (Low + High) >> 1.

%!  random_labeling(+Seed, +Variables) is det.
%
%   Seeds the random generator, and gives Variables one of their solutions, each as likely as any.
random_labeling(Seed, Variables) :-
    unlabelled(Variables, Open),
    set_random(seed(Seed)),
    maplist(random_label(Open), Open).

random_label(All, Variable) :-
    (   nonvar(Variable)
    ->  true
    ;   sat_count(+[1|All], Total),
        sat_count(Variable * +[1|All], WithOne),
        (   random(Total) < WithOne
        ->  Variable = 1
        ;   Variable = 0
        )
    ).

%!  weighted_maximum(+Weights, +Variables, -Maximum) is nondet.
%
%   Gives Variables each solution that makes the sum of Weight * Variable as great as it can be.
weighted_maximum(Weights, Variables, Maximum) :-
    must_be(list(integer), Weights),
    unlabelled(Variables, Open),
    best_total(Weights, Variables, Maximum),
    maplist(label_optimally(Weights, Variables, Maximum), Open).

label_optimally(Weights, Variables, Maximum, Variable) :-
    label(Variable),
    best_total(Weights, Variables, Maximum).

best_total(Weights, Variables, Total) :-
    findall(Found, heaviest_path(Weights, Variables, Found), [Total]).

% Starts from the total if nothing were constrained, and takes off the least that any path loses.
heaviest_path(Weights, Variables, Total) :-
    problem([], +[1|Variables], _, Inputs, Known, _),
    maplist(weight(Weights, Variables), [1|Inputs], [Fixed|LevelWeights]),
    foldl(add_gain, LevelWeights, Fixed, Ideal),
    Array =.. [weights|LevelWeights],
    store(Known, Diagram),
    fold_nodes(least_loss(Array), Diagram, none, 0, Loss),
    Total is Ideal - Loss.

weight(Weights, Variables, Input, Weight) :-
    foldl(add_weight(Input), Weights, Variables, 0, Weight).

add_weight(Input, Weight, Variable, Sum0, Sum) :-
    (   Variable == Input
    ->  Sum is Sum0 + Weight
    ;   Sum = Sum0
    ).

add_gain(Weight, Sum0, Sum) :-
    Sum is Sum0 + max(Weight, 0).

least_loss(Weights, Level, Low, High, Loss) :-
    arg(Level, Weights, Weight),
    (   Low == none
    ->  Loss is High + max(-Weight, 0)
    ;   High == none
    ->  Loss is Low + max(Weight, 0)
    ;   Loss is min(Low + max(Weight, 0), High + max(-Weight, 0))
    ).

attribute_goals(Variable) -->
    { get_attr(Variable, clpb, var(_, Group)) },
    (   { arg(1, Group, Shown), nonvar(Shown) }
    ->  []
    ;   { problem([Group], 1, _, Inputs, Known, _),
          store(Known, Diagram),
          maplist(leave, Inputs)
        },
        residuals(Diagram, Inputs)
    ).
