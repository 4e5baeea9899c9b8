:- module('$solutions', [bagof/3, setof/3, findnsols/4, findnsols/5, (^)/2]).

/** <module> Collecting solutions by group and in batches */

:- '$declare'(calls_goals, [
    bagof(?, ^, -), setof(?, ^, -), ^(?, 0), findnsols(+, ?, 0, -), findnsols(+, ?, 0, -, ?)]).

%!  bagof(+Template, :Goal, -Bag) is nondet.
%
%   Bag holds Template for each solution of Goal. There is one answer for each binding of the
%   variables of Goal that are neither in Template nor marked by `Var^Goal`. Fails if there are no
%   solutions.
bagof(Template, Quantified, Bag) :-
    unquantified(Quantified, user, Goal, Template, Bound),
    term_variables(Bound, Own),
    term_variables(Own-Goal, All),
    beyond(Own, All, Free),
    (   Free == []
    ->  findall(Template, Goal, Found),
        Found = [_|_],
        Bag = Found
    ;   Witness =.. [v|Free],
        findall(Witness-Template, Goal, Pairs),
        share_variables(Pairs, _),
        keysort(Pairs, [First|Sorted]),
        group(First, Sorted, Witness, Bag)
    ).

unquantified(Term, Module, Goal, Bound0, Bound) :-
    (   var(Term)
    ->  throw(error(instantiation_error, _))
    ;   Term = Variables^Inner
    ->  unquantified(Inner, Module, Goal, Variables-Bound0, Bound)
    ;   Term = _:_,
        strip_module(Term, Qualifier, Inner),
        \+ subsumes_term(_:_, Inner)
    ->  unquantified(Inner, Qualifier, Goal, Bound0, Bound)
    ;   Goal = Module:Term,
        Bound = Bound0
    ).

beyond([], Free, Free).
beyond([_|Own], [_|All], Free) :-
    beyond(Own, All, Free).

% All witnesses draw their variables from one list, so that variants become identical.
share_variables([], _).
share_variables([Witness-_|Pairs], Shared) :-
    (   ground(Witness)
    ->  true
    ;   term_variables(Witness, Shared, _)
    ),
    share_variables(Pairs, Shared).

group(Key-Value, Pairs, Witness, Bag) :-
    same_witness(Pairs, Key, Values, Rest),
    (   Rest = [Next|Later]
    ->  (   Witness = Key,
            Bag = [Value|Values]
        ;   group(Next, Later, Witness, Bag)
        )
    ;   Witness = Key,
        Bag = [Value|Values]
    ).

same_witness([], _, [], []).
same_witness([Pair|Pairs], Key, Values, Rest) :-
    Pair = Next-Value,
    (   Next == Key
    ->  Values = [Value|More],
        same_witness(Pairs, Key, More, Rest)
    ;   Values = [],
        Rest = [Pair|Pairs]
    ).

%!  setof(+Template, :Goal, -Set) is nondet.
%
%   Like bagof/3, but Set is sorted and has no duplicates.
setof(Template, Goal, Set) :-
    bagof(Template, Goal, Bag),
    sort(Bag, Set).

%!  ^(?Variables, :Goal) is nondet.
%
%   Tells bagof/3 and setof/3 not to group by Variables. Anywhere else it just calls Goal.
_^Goal :-
    (   subsumes_term(_:_^_, Goal),
        cyclic_term(Goal)
    ->  throw(error(representation_error(acyclic_term), _))
    ;   call(Goal)
    ).

%!  findnsols(+Size, @Template, :Goal, -Batch) is nondet.
%
%   Like findall/3, but gives at most Size solutions, and the next batch on backtracking.
%   Size may be count(N), whose argument can be changed between batches with nb_setarg/3.
findnsols(Size, Template, Goal, Batch) :-
    findnsols(Size, Template, Goal, Batch, []).

%!  findnsols(+Size, @Template, :Goal, -Batch, ?Tail) is nondet.
%
%   Like findnsols/4, with Batch ending in Tail.
findnsols(Size, Template, Goal, Batch, Tail) :-
    batch_size(Size, Count),
    (   Count =:= 0
    ->  Batch = Tail
    ;   copy_term(Template-Goal, Solution-Copy),
        State = batch(0, []),
        (   call_cleanup(Copy, Exhausted = true),
            remember(State, Solution, Held),
            (   Exhausted == true
            ->  !
            ;   batch_size(Size, Wanted),
                Held >= Wanted
            )
        ;   true
        ),
        arg(2, State, Newest),
        nb_setarg(1, State, 0),
        nb_setarg(2, State, []),
        oldest_first(Newest, Tail, Batch)
    ).

batch_size(Size, Count) :-
    (   nonvar(Size),
        Size = count(Count)
    ->  true
    ;   Count = Size
    ),
    must_be(integer, Count),
    (   Count < 0
    ->  domain_error(not_less_than_zero, Count)
    ;   true
    ).

% Copies only the new solution: the earlier ones already survive backtracking.
remember(State, Solution, Held) :-
    arg(1, State, Before),
    arg(2, State, Earlier),
    Held is Before + 1,
    nb_setarg(1, State, Held),
    nb_setarg(2, State, [Solution]),
    arg(2, State, Cell),
    nb_linkarg(2, Cell, Earlier).

oldest_first([], Batch, Batch).
oldest_first([Solution|Earlier], Later, Batch) :-
    oldest_first(Earlier, [Solution|Later], Batch).
