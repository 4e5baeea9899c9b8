:- module(aggregate,
          [ aggregate/3, aggregate/4, aggregate_all/3, aggregate_all/4, foreach/2,
            free_variables/4
          ]).

/** <module> Counting, summing and comparing solutions

A specification is `count`, `sum(Expr)`, `max(Expr)`, `min(Expr)`, `max(Expr, Witness)`,
`min(Expr, Witness)`, `bag(Term)`, `set(Term)`, or any other compound whose arguments are of these
forms. Each is split into a term to collect for every solution and a way to reduce the collection.
*/

:- '$declare'(calls_goals, [
    aggregate(?, ^, -), aggregate(?, ?, ^, -), aggregate_all(?, 0, -), aggregate_all(?, ?, 0, -),
    foreach(0, 0)]).

%!  aggregate_all(+Spec, :Goal, -Result) is semidet.
%
%   Result sums up all solutions of Goal as Spec says: `count`, `sum(Expr)`, `max(Expr)`,
%   `min(Expr)`, `max(Expr, Witness)`, `min(Expr, Witness)`, `bag(Term)` or `set(Term)`.
%   A maximum or minimum of no solutions fails.
aggregate_all(Spec, _, _) :-
    var(Spec),
    !,
    instantiation_error(Spec).
aggregate_all(count, Goal, Count) :-
    !,
    State = total(_),
    nb_setarg(1, State, 0),
    (   call(Goal),
        arg(1, State, Before),
        After is Before + 1,
        nb_setarg(1, State, After),
        fail
    ;   arg(1, State, Count)
    ).
aggregate_all(sum(Expr), Goal, Sum) :-
    !,
    State = total(_),
    nb_setarg(1, State, 0),
    (   call(Goal),
        arg(1, State, Before),
        After is Before + Expr,
        nb_setarg(1, State, After),
        fail
    ;   arg(1, State, Sum)
    ).
aggregate_all(Spec, Goal, Result) :-
    extreme(Spec, Item, Reducer),
    !,
    State = best(_),
    (   call(Goal),
        arg(1, State, Best),
        (   var(Best)
        ->  first(Reducer, Item, Better)
        ;   step(Reducer, Item, Best, Better),
            Better \== Best
        ),
        nb_setarg(1, State, Better),
        fail
    ;   arg(1, State, Best),
        nonvar(Best),
        Result = Best
    ).
aggregate_all(Spec, Quantified, Result) :-
    split(Spec, Item, Reducer),
    unquantified(Quantified, Goal),
    findall(Item, Goal, Items),
    reduce(Reducer, Items, Result).

unquantified(Quantified, Goal) :-
    strip_module(Quantified, Module, Plain),
    (   nonvar(Plain),
        Plain = _^Inner
    ->  unquantified(Module:Inner, Goal)
    ;   Goal = Module:Plain
    ).

%!  aggregate_all(+Spec, +Key, :Goal, -Result) is semidet.
%
%   Like aggregate_all/3, over one solution for each distinct Key, in the order of the keys.
aggregate_all(Spec, Key, Quantified, Result) :-
    split(Spec, Item, Reducer),
    unquantified(Quantified, Goal),
    findall(Key-Item, Goal, Pairs),
    sort(Pairs, Distinct),
    pairs_values(Distinct, Items),
    reduce(Reducer, Items, Result).

%!  aggregate(+Spec, :Goal, -Result) is nondet.
%
%   Like aggregate_all/3, with an answer for each binding of the free variables as in bagof/3.
aggregate(Spec, Goal, Result) :-
    split(Spec, Item, Reducer),
    bagof(Item, Goal, Items),
    reduce(Reducer, Items, Result).

%!  aggregate(+Spec, +Key, :Goal, -Result) is nondet.
%
%   Like aggregate/3, where solutions that agree on Key and on the value count once.
aggregate(Spec, Key, Goal, Result) :-
    split(Spec, Item, Reducer),
    setof(Key-Item, Goal, Pairs),
    pairs_values(Pairs, Items),
    reduce(Reducer, Items, Result).

split(Spec, Item, Reducer) :-
    (   var(Spec)
    ->  instantiation_error(Spec)
    ;   simple(Spec, Item, Reducer)
    ->  true
    ;   compound(Spec)
    ->  compound_name_arguments(Spec, Name, Specs),
        maplist(split_argument, Specs, Items, Reducers),
        compound_name_arguments(Item, Name, Items),
        Reducer = each(Name, Reducers)
    ;   bad_spec(Spec)
    ).

split_argument(Spec, Item, Reducer) :-
    (   nonvar(Spec),
        simple(Spec, Item, Reducer)
    ->  true
    ;   bad_spec(Spec)
    ).

bad_spec(Spec), var(Spec) => instantiation_error(Spec).
bad_spec(Spec), callable(Spec) => domain_error(aggregate_template, Spec).
bad_spec(Spec) => type_error(aggregate_template, Spec).

simple(count, 1, count).
simple(sum(Expr), Expr, sum).
simple(bag(Term), Term, bag).
simple(set(Term), Term, set).
simple(Spec, Item, extreme(Reducer)) :-
    extreme(Spec, Item, Reducer).

extreme(max(Expr), Expr, max).
extreme(min(Expr), Expr, min).
extreme(max(Expr, Witness), Expr-Witness, max_witness).
extreme(min(Expr, Witness), Expr-Witness, min_witness).

reduce(count, Items, Count) :-
    length(Items, Count).
reduce(sum, Items, Sum) :-
    sum_list(Items, Sum).
reduce(bag, Items, Items).
reduce(set, Items, Set) :-
    sort(Items, Set).
reduce(extreme(Reducer), [Item|Items], Result) :-
    first(Reducer, Item, Start),
    foldl(step(Reducer), Items, Start, Best),
    Result = Best.
reduce(each(Name, Reducers), Rows, Result) :-
    foldl(reduce_column(Rows), Reducers, Results, 1, _),
    compound_name_arguments(Result, Name, Results).

reduce_column(Rows, Reducer, Result, Column, Next) :-
    maplist(arg(Column), Rows, Items),
    reduce(Reducer, Items, Result),
    Next is Column + 1.

first(max, Expr, Value) :- Value is Expr.
first(min, Expr, Value) :- Value is Expr.
first(max_witness, Expr-Witness, max(Value, Witness)) :- Value is Expr.
first(min_witness, Expr-Witness, min(Value, Witness)) :- Value is Expr.

step(max, Expr, Best, Better) :-
    Better is max(Best, Expr).
step(min, Expr, Best, Better) :-
    Better is min(Best, Expr).
step(max_witness, Expr-Witness, Best, Better) :-
    Best = max(Record, _),
    Value is Expr,
    (   Value > Record
    ->  Better = max(Value, Witness)
    ;   Better = Best
    ).
step(min_witness, Expr-Witness, Best, Better) :-
    Best = min(Record, _),
    Value is Expr,
    (   Value < Record
    ->  Better = min(Value, Witness)
    ;   Better = Best
    ).

%!  foreach(:Generator, :Goal) is nondet.
%
%   Calls Goal once for each solution of Generator, as one conjunction. Unlike forall/2, it keeps
%   the bindings of the variables that Goal does not share with Generator.
foreach(Generator, Goal) :-
    term_variables(Generator, Own),
    term_variables(Own-Goal, All),
    append(Own, Shared, All),
    findall(Own, Generator, Solutions),
    copy_term_nat(Own-Shared-Goal, Pattern),
    call_instances(Solutions, Shared, Pattern).

call_instances([], _, _).
call_instances([Solution|Solutions], Shared, Pattern) :-
    copy_term(Pattern, Solution-Shared-Goal),
    call(Goal),
    call_instances(Solutions, Shared, Pattern).

%!  free_variables(:Goal, +Template, +Known, -Free) is det.
%
%   Free is Known followed by the variables of Goal that bagof/3 would group by: those not in
%   Template, not under `\+`, and not bound by `^` or by an inner bagof/3 or setof/3.
free_variables(Goal, Template, Known, Free) :-
    free_in(Template, Goal, Found, []),
    term_variables(Known-Found, Free).

free_in(Bound, Term) -->
    (   { var(Term) }
    ->  (   { contains_var(Term, Bound) }
        ->  []
        ;   [Term]
        )
    ;   { binder(Term, Variables, Inner) }
    ->  free_in(Variables-Bound, Inner)
    ;   { compound(Term) }
    ->  { compound_name_arguments(Term, _, Arguments) },
        foldl(free_in(Bound), Arguments)
    ;   []
    ).

binder(\+ _, [], []).
binder(not(_), [], []).
binder(Variables^Goal, Variables, Goal).
binder(setof(Template, Goal, Set), Template, Goal-Set).
binder(bagof(Template, Goal, Bag), Template, Goal-Bag).
