:- module(clpfd,
          [ op(760, yfx, #<==>), op(750, xfy, #==>), op(750, yfx, #<==), op(740, yfx, #\/),
            op(730, yfx, #\), op(720, yfx, #/\), op(710, fy, #\),
            op(700, xfx, #=), op(700, xfx, #\=), op(700, xfx, #<), op(700, xfx, #=<),
            op(700, xfx, #>), op(700, xfx, #>=),
            op(700, xfx, in), op(700, xfx, ins), op(700, xfx, in_set), op(450, xfx, ..),
            (in)/2, (ins)/2, (#=)/2, (#\=)/2, (#<)/2, (#=<)/2, (#>)/2, (#>=)/2,
            (#<==>)/2, (#==>)/2, (#<==)/2, (#\/)/2, (#/\)/2, (#\)/2, (#\)/1,
            sum/3, scalar_product/4, chain/2, zcompare/3,
            all_different/1, all_distinct/1, element/3, tuples_in/2, circuit/1, lex_chain/1,
            global_cardinality/2, global_cardinality/3, cumulative/1, cumulative/2,
            serialized/2, disjoint2/1, automaton/3, automaton/8,
            indomain/1, label/1, labeling/2, fd_statistics/0,
            fd_var/1, fd_dom/2, fd_inf/2, fd_sup/2, fd_size/2, fd_degree/2, transpose/2,
            (in_set)/2, fd_set/2, is_fdset/1, empty_fdset/1, empty_interval/2, fdset_parts/4,
            fdset_interval/3, fdset_singleton/2, fdset_min/2, fdset_max/2, fdset_size/2,
            list_to_fdset/2, fdset_to_list/2, range_to_fdset/2, fdset_to_range/2,
            fdset_add_element/3, fdset_del_element/3, fdset_member/2, fdset_eq/2,
            fdset_subset/2, fdset_disjoint/2, fdset_intersect/2, fdset_intersection/3,
            fdset_subtract/3, fdset_union/2, fdset_union/3, fdset_complement/2
          ]).

/** <module> Constraints over the integers

The solver is native, and these predicates mostly hand their arguments to it. Every program that
uses constraints reads this file, so longer definitions are in clpfd/, and load when first called.
*/

attr_unify_hook(Attribute, Other) :- '$fd_bound'(Attribute, Other).

% One variable speaks for all those connected to it, which then have nothing left to say.
attribute_goals(Var, Goals, Tail) :-
    '$fd_residuals'(Var, Goals, Tail, Shown),
    release(Shown).

release([]).
release([Var|Vars]) :- del_attr(Var, clpfd), release(Vars).

% Programs define constraints of their own through these five, which they call with clpfd: in front.
:- multifile run_propagator/2.

% On integers the compiler does these as plain arithmetic.
:- '$declare'(constraint(=), (#=)/2).
:- '$declare'(constraint(\=), (#\=)/2).
:- '$declare'(constraint(<), (#<)/2).
:- '$declare'(constraint(=<), (#=<)/2).
:- '$declare'(constraint(>), (#>)/2).
:- '$declare'(constraint(>=), (#>=)/2).

make_propagator(Constraint, propagator(Constraint, _State)).

init_propagator(Var, Propagator) :- call_part(custom, attach(Var, Propagator)).

trigger_once(propagator(Constraint, State)) :-
    ( State == dead -> true ; run_propagator(Constraint, State) ).

kill(dead).

%!  in(?Var, +Domain) is semidet.
%
%   Var is in Domain: an integer, Low..High, or Domain \/ Domain. Low may be inf, and High sup.
Var in Domain :- '$fd_in'(Var, Domain).

%!  ins(+Vars, +Domain) is semidet.
%
%   Each of Vars is in Domain.
Vars ins Domain :- '$fd_ins'(Vars, Domain).

%!  #=(?X, ?Y) is semidet.
%
%   The integer expressions X and Y are equal. Unlike is/2, it works in every direction.
X #= Y :- '$fd_equal'(X, Y).

%!  #\=(?X, ?Y) is semidet.
%
%   The integer expressions X and Y differ.
X #\= Y :- '$fd_unequal'(X, Y).

%!  #<(?X, ?Y) is semidet.
%
%   The integer expression X is less than Y.
X #< Y :- '$fd_less'(X, Y).

%!  #=<(?X, ?Y) is semidet.
%
%   The integer expression X is at most Y.
X #=< Y :- '$fd_at_most'(X, Y).

%!  #>(?X, ?Y) is semidet.
%
%   The integer expression X is greater than Y.
X #> Y :- '$fd_less'(Y, X).

%!  #>=(?X, ?Y) is semidet.
%
%   The integer expression X is at least Y.
X #>= Y :- '$fd_at_most'(Y, X).

%!  #<==>(?P, ?Q) is semidet.
%
%   P and Q are both true or both false. Each is a comparison, `X in Domain`, tuples_in/2, a
%   combination of those, or a truth value: 0, 1 or a variable.
P #<==> Q :- '$fd_formula'(P #<==> Q).

%!  #==>(?P, ?Q) is semidet.
%
%   If P is true then so is Q.
P #==> Q :- '$fd_formula'(P #==> Q).

%!  #<==(?P, ?Q) is semidet.
%
%   If Q is true then so is P.
P #<== Q :- '$fd_formula'(P #<== Q).

%!  #\/(?P, ?Q) is semidet.
%
%   P is true, or Q is, or both are.
P #\/ Q :- '$fd_formula'(P #\/ Q).

%!  #/\(?P, ?Q) is semidet.
%
%   P and Q are both true.
P #/\ Q :- '$fd_formula'(P #<==> 1), '$fd_formula'(Q #<==> 1).

%!  #\(?P, ?Q) is semidet.
%
%   Exactly one of P and Q is true.
P #\ Q :- '$fd_formula'(P #\ Q).

%!  #\(?P) is semidet.
%
%   P is false.
#\ P :- '$fd_formula'(P #<==> 0).

%!  sum(+Vars, +Relation, ?Total) is semidet.
%
%   The sum of Vars stands in Relation, such as #= or #=<, to the expression Total.
sum(Vars, Relation, Total) :- '$fd_sum'(Vars, Relation, Total).

%!  scalar_product(+Weights, +Vars, +Relation, ?Total) is semidet.
%
%   As sum/3, with each variable multiplied by the integer at its place in Weights.
scalar_product(Weights, Vars, Relation, Total) :-
    '$fd_scalar_product'(Weights, Vars, Relation, Total).

%!  chain(+Vars, +Relation) is semidet.
%
%   Each of Vars stands in Relation to the next: #=, #<, #=<, #> or #>=.
chain(Vars, Relation) :- '$fd_chain'(Vars, Relation).

%!  zcompare(?Order, ?X, ?Y) is semidet.
%
%   Order is <, = or >, as the integer X compares with Y. Any of them may be unknown.
zcompare(Order, X, Y) :-
    (   integer(X), integer(Y)
    ->  compare(Found, X, Y), Order = Found
    ;   composite(ordered(Order, X, Y))
    ).

%!  all_different(+Vars) is semidet.
%
%   No two of Vars are equal. Once one is known, its value is removed from the others.
all_different(Vars) :- '$fd_all_different'(Vars).

%!  all_distinct(+Vars) is semidet.
%
%   As all_different/1, but removes every value that cannot be part of an assignment.
all_distinct(Vars) :- '$fd_all_distinct'(Vars).

%!  element(?Index, +Items, ?Value) is semidet.
%
%   Value is the item at Index, counting from 1. Items are integers or variables.
element(Index, Items, Value) :- '$fd_element'(Index, Items, Value).

%!  tuples_in(+Tuples, +Rows) is semidet.
%
%   Each list of variables in Tuples equals one of the lists of integers in Rows.
tuples_in(Tuples, Rows) :- '$fd_tuples_in'(Tuples, Rows).

%!  circuit(+Successors) is semidet.
%
%   Going from each position to the one it holds, counting from 1, is one tour of them all.
circuit(Successors) :- '$fd_circuit'(Successors).

%!  lex_chain(+Lists) is semidet.
%
%   Each of Lists is lexicographically at most the next.
lex_chain(Lists) :- '$fd_lex_chain'(Lists).

%!  global_cardinality(+Vars, +Pairs) is semidet.
%
%   For each Key-Count in Pairs, Count of Vars equal the integer Key. No other value occurs.
global_cardinality(Vars, Pairs) :- '$fd_cardinality'(Vars, Pairs).

%!  global_cardinality(+Vars, +Pairs, +Options) is semidet.
%
%   With the option cost(Cost, Matrix), Cost is the sum over Vars of the entry in the variable's
%   row and its key's column.
global_cardinality(Vars, Pairs, Options) :-
    '$fd_cardinality'(Vars, Pairs),
    composite(priced(Vars, Pairs, Options)).

%!  cumulative(+Tasks) is semidet.
%
%   As cumulative/2 with a limit of 1.
cumulative(Tasks) :- '$fd_cumulative'(Tasks, 1).

%!  cumulative(+Tasks, +Options) is semidet.
%
%   Each task is task(Start, Duration, End, Use, Name). With the option limit(Limit), the uses of
%   the tasks that run at any one time add up to at most Limit.
cumulative(Tasks, Options) :-
    must_be(list, Options),
    (   Options = [] -> Limit = 1
    ;   Options = [limit(Limit)] -> true
    ;   domain_error(cumulative_options_empty_or_limit, Options)
    ),
    '$fd_cumulative'(Tasks, Limit).

%!  serialized(+Starts, +Durations) is semidet.
%
%   The tasks with these starts and these integer durations do not overlap.
serialized(Starts, Durations) :- '$fd_serialized'(Starts, Durations).

%!  disjoint2(+Rectangles) is semidet.
%
%   Rectangles, each a term such as r(X, Width, Y, Height), do not overlap.
disjoint2(Rectangles) :- '$fd_disjoint'(Rectangles).

%!  automaton(+Symbols, +Nodes, +Arcs) is semidet.
%
%   Symbols lead from a source(Node) to a sink(Node) of Nodes, along Arcs: arc(From, Integer, To).
automaton(Symbols, Nodes, Arcs) :- automaton(Symbols, _, Symbols, Nodes, Arcs, [], [], _).

%!  automaton(?Items, ?Template, +Symbols, +Nodes, +Arcs, +Counters, +Initials, ?Finals) is semidet.
%
%   As automaton/3, with counters that go from Initials to Finals. An arc(From, Integer, To, Values)
%   sets them to expressions in the variables of Counters, which stand for their old values, and
%   in those of Template, which stand for the parts of that step's element of Items.
automaton(Items, Template, Symbols, Nodes, Arcs, Counters, Initials, Finals) :-
    composite(accepted(Items, Template, Symbols, Nodes, Arcs, Counters, Initials, Finals)).

composite(Goal) :- call_part(composite, Goal).

call_part(Part, Goal) :-
    atom_concat(clpfd_, Part, Module),
    (   current_predicate(_, Module:Goal)
    ->  true
    ;   use_module(library(clpfd/Part), [])
    ),
    Module:Goal.

%!  indomain(?Var) is nondet.
%
%   Var is each value of its finite domain, in ascending order.
indomain(Var) :- '$fd_search'([], [Var], none).

%!  label(+Vars) is nondet.
%
%   Gives Vars values that satisfy their constraints: left to right, and in ascending order.
%
%   @error instantiation_error if a domain is infinite.
label(Vars) :- '$fd_search'([], Vars, none).

%!  labeling(+Options, +Vars) is nondet.
%
%   As label/1. Options choose the next variable (leftmost, ff, ffc, min, max, dom_wdeg,
%   random_variable(Seed)), the order of values (up, down, random_value(Seed)) and the branching
%   (step, enum, bisect). With min(Expr) or max(Expr), the best solutions come first. `free`
%   waives any other order, which can be far faster, and threads(N) lets a hard search use N cores.
%   With time_out(Milliseconds, Status) it succeeds once, with the best solution found in that time.
%   Status is optimal or feasible, or, with Vars left unbound, unsatisfiable or unknown.
labeling(Options, Vars) :-
    '$fd_options'(Options, Vars, Costs, Limit),
    (   Costs-Limit == []-none
    ->  '$fd_search'(Options, Vars, none)
    ;   call_part(optimum, label(Limit, Costs, Options, Vars))
    ).

%!  fd_statistics is det.
%
%   Prints how many search nodes, failures and propagations there have been.
fd_statistics :-
    '$fd_statistics'(Nodes, Failures, Propagations, _),
    format("% ~D nodes, ~D failures, ~D propagations~n", [Nodes, Failures, Propagations]).

%!  fd_var(@Term) is semidet.
%
%   Term is a constrained variable.
fd_var(Term) :- get_attr(Term, clpfd, _).

%!  fd_dom(?Var, -Domain) is det.
%
%   Domain is the present domain of Var.
fd_dom(Var, Domain) :- '$fd_reflect'(dom, Var, Domain).

%!  fd_inf(?Var, -Low) is det.
%
%   Low is the least value left for Var, or inf.
fd_inf(Var, Low) :- '$fd_reflect'(inf, Var, Low).

%!  fd_sup(?Var, -High) is det.
%
%   High is the greatest value left for Var, or sup.
fd_sup(Var, High) :- '$fd_reflect'(sup, Var, High).

%!  fd_size(?Var, -Size) is det.
%
%   Size is the number of values left for Var, or sup.
fd_size(Var, Size) :- '$fd_reflect'(size, Var, Size).

%!  fd_degree(?Var, -Degree) is det.
%
%   Degree is the number of constraints that still act on Var.
fd_degree(Var, Degree) :- '$fd_degree'(Var, Degree).

%!  transpose(+Rows, ?Columns) is semidet.
%
%   Columns are those of the matrix Rows, a list of lists of one length.
transpose(Rows, Columns) :- '$transpose'(Rows, Columns).

% An FD set is fdset(Domain), with the domain as fd_dom/2 writes it; 1..0 is the empty one.

%!  in_set(?Var, +Set) is semidet.
%
%   Var is in the FD set Set.
Var in_set fdset(Domain) :- '$fd_in'(Var, Domain).

%!  fd_set(?Var, -Set) is det.
%
%   Set is the present domain of Var, as an FD set.
fd_set(Var, fdset(Domain)) :- fd_dom(Var, Domain).

%!  range_to_fdset(+Domain, -Set) is det.
%
%   Set is the FD set of the values in Domain.
range_to_fdset(Domain, fdset(Normal)) :- '$fd_domain'(dom, Domain, Normal).

%!  fdset_to_range(+Set, -Domain) is det.
%
%   Domain has the values of Set.
fdset_to_range(fdset(Normal), Domain) :-
    ( Normal = Value..Value -> Domain = Value ; Domain = Normal ).

%!  is_fdset(@Term) is semidet.
%
%   Term is an FD set.
is_fdset(Term) :-
    ground(Term),
    Term = fdset(Domain),
    catch(range_to_fdset(Domain, Term), error(domain_error(_, _), _), fail).

%!  empty_fdset(?Set) is semidet.
%
%   Set has no elements.
empty_fdset(fdset(1..0)).

%!  empty_interval(+Low, +High) is semidet.
%
%   No integer lies from Low to High.
empty_interval(Low, High) :-
    ( Low == sup -> true ; High == inf -> true ; '$fd_domain'(size, Low..High, 0) ).

%!  fdset_parts(?Set, ?Low, ?High, ?Rest) is semidet.
%
%   Low..High is the first interval of Set, and the set Rest has the others.
fdset_parts(Set, Low, High, Rest) :- call_part(sets, parts(Set, Low, High, Rest)).

%!  fdset_interval(?Set, ?Low, ?High) is semidet.
%
%   Set has the integers from Low to High, at least one.
fdset_interval(fdset(Low..High), Low, High) :- \+ empty_interval(Low, High).

%!  fdset_singleton(?Set, ?Value) is semidet.
%
%   Value is the only element of Set.
fdset_singleton(fdset(Value..Value), Value) :- integer(Value).

%!  fdset_min(+Set, -Low) is semidet.
%
%   Low is the least element of Set, or inf.
fdset_min(fdset(Domain), Low) :- Domain \== 1..0, '$fd_domain'(inf, Domain, Low).

%!  fdset_max(+Set, -High) is semidet.
%
%   High is the greatest element of Set, or sup.
fdset_max(fdset(Domain), High) :- Domain \== 1..0, '$fd_domain'(sup, Domain, High).

%!  fdset_size(+Set, -Size) is det.
%
%   Size is the number of elements of Set, or sup.
fdset_size(fdset(Domain), Size) :- '$fd_domain'(size, Domain, Size).

%!  list_to_fdset(+Values, -Set) is det.
%
%   Set has the integers in the list Values.
list_to_fdset(Values, Set) :- call_part(sets, from_list(Values, Set)).

%!  fdset_to_list(+Set, -Values) is semidet.
%
%   Values are the elements of the finite Set, ascending.
fdset_to_list(Set, Values) :-
    \+ fdset_size(Set, sup),
    findall(Value, fdset_member(Value, Set), Values).

%!  fdset_member(?Value, +Set) is nondet.
%
%   Value is an element of Set.
fdset_member(Value, Set) :- Value in_set Set, indomain(Value).

%!  fdset_add_element(+Set0, +Value, -Set) is semidet.
%
%   Set is Set0 with the integer Value.
fdset_add_element(fdset(A), Value, Set) :- integer(Value), range_to_fdset(A \/ Value, Set).

%!  fdset_del_element(+Set0, +Value, -Set) is semidet.
%
%   Set is Set0 without the integer Value.
fdset_del_element(fdset(A), Value, Set) :- integer(Value), range_to_fdset(\ (\ A \/ Value), Set).

%!  fdset_eq(+Set1, +Set2) is semidet.
%
%   The sets have the same elements.
fdset_eq(fdset(A), fdset(B)) :- A == B.

%!  fdset_subset(+Set1, +Set2) is semidet.
%
%   Every element of Set1 is in Set2.
fdset_subset(Set1, Set2) :- fdset_subtract(Set1, Set2, fdset(1..0)).

%!  fdset_disjoint(+Set1, +Set2) is semidet.
%
%   The sets have no element in common.
fdset_disjoint(Set1, Set2) :- fdset_intersection(Set1, Set2, fdset(1..0)).

%!  fdset_intersect(+Set1, +Set2) is semidet.
%
%   The sets have an element in common.
fdset_intersect(Set1, Set2) :- fdset_intersection(Set1, Set2, Common), Common \== fdset(1..0).

%!  fdset_intersection(+Set1, +Set2, -Set) is det.
%
%   Set has the elements that are in both.
fdset_intersection(fdset(A), fdset(B), Set) :- range_to_fdset(\ (\ A \/ \ B), Set).

%!  fdset_subtract(+Set1, +Set2, -Set) is det.
%
%   Set has the elements of Set1 that are not in Set2.
fdset_subtract(fdset(A), fdset(B), Set) :- range_to_fdset(\ (\ A \/ B), Set).

%!  fdset_union(+Set1, +Set2, -Set) is det.
%
%   Set has the elements that are in either.
fdset_union(fdset(A), fdset(B), Set) :- range_to_fdset(A \/ B, Set).

%!  fdset_union(+Sets, -Set) is det.
%
%   Set has the elements that are in any of Sets.
fdset_union(Sets, Set) :- call_part(sets, from_sets(Sets, Set)).

%!  fdset_complement(+Set, -Complement) is det.
%
%   Complement has the integers that are not in Set.
fdset_complement(fdset(A), Complement) :- range_to_fdset(\ A, Complement).
