:- module(chr_variables, []).

/** <module> The variables of stored constraints

Each compiled file has an attribute of its own, named as its store is. The value is
`watchers(List...)`, with a list of suspensions for each constraint that a binding can wake. The
lists also serve as the index for partners that share a variable.

The order of a list decides which partner a rule meets first, and programs come to depend on it. It
is that of SWI-Prolog: a new constraint goes in front, and a binding sorts the list oldest first.
*/

% Suspension goes in list Number of Count on each variable.
attach([], _, _, _, _).
attach([Variable|Variables], Key, Number, Count, Suspension) :-
    (   get_attr(Variable, Key, Watchers)
    ->  arg(Number, Watchers, Suspensions),
        setarg(Number, Watchers, [Suspension|Suspensions])
    ;   lists_with_one(Count, Number, Suspension, Lists),
        Watchers =.. [watchers|Lists],
        put_attr(Variable, Key, Watchers)
    ),
    attach(Variables, Key, Number, Count, Suspension).

lists_with_one(0, _, _, []) :-
    !.
lists_with_one(Count, Number, Suspension, [List|Lists]) :-
    (   Number =:= 1
    ->  List = [Suspension]
    ;   List = []
    ),
    Left is Count - 1,
    Next is Number - 1,
    lists_with_one(Left, Next, Suspension, Lists).

% A suspension in list Number of these variables has just been marked as removed.
detach([], _, _).
detach([Variable|Variables], Key, Number) :-
    (   get_attr(Variable, Key, Watchers)
    ->  arg(Number, Watchers, Suspensions),
        without_removed(Suspensions, Rest),
        setarg(Number, Watchers, Rest),
        (   Rest == [],
            all_empty(1, Watchers)
        ->  del_attr(Variable, Key)
        ;   true
        )
    ;   true
    ),
    detach(Variables, Key, Number).

without_removed([], []).
without_removed([First|Others], Rest) :-
    (   arg(1, First, removed)
    ->  Rest = Others
    ;   Rest = [First|More],
        without_removed(Others, More)
    ).

all_empty(Number, Watchers) :-
    (   arg(Number, Watchers, List)
    ->  List == [],
        Next is Number + 1,
        all_empty(Next, Watchers)
    ;   true
    ).

% One of Terms that is a variable, or else the first variable inside them.
first_variable(Terms, Variable) :-
    term_variables(Terms, [First|_]),
    (   member(Variable, Terms),
        var(Variable)
    ->  true
    ;   Variable = First
    ).

% Suspensions is list Number of a variable.
watching(Variable, Key, Number, Suspensions) :-
    (   get_attr(Variable, Key, Watchers)
    ->  arg(Number, Watchers, Suspensions)
    ;   Suspensions = []
    ).

%   Binding

% A variable with Watchers has been bound to Value, whose variables take them over. Woken has the
% lists of suspensions that must try their rules again.
rebind(Watchers, Value, Key, Woken) :-
    Watchers =.. [_|Lists],
    oldest_first(Lists, Sorted),
    (   var(Value)
    ->  hand_over(Value, Key, Sorted, Woken)
    ;   term_variables(Value, Variables),
        hand_over_all(Variables, Key, Sorted),
        Woken = Sorted
    ).

hand_over_all([], _, _).
hand_over_all([Variable|Variables], Key, Lists) :-
    hand_over(Variable, Key, Lists, _),
    hand_over_all(Variables, Key, Lists).

hand_over(Variable, Key, Lists, Merged) :-
    (   get_attr(Variable, Key, Own)
    ->  Own =.. [_|OwnLists],
        maplist(append, Lists, OwnLists, Both),
        oldest_first(Both, Merged)
    ;   Merged = Lists
    ),
    Watchers =.. [watchers|Merged],
    put_attr(Variable, Key, Watchers).

oldest_first([], []).
oldest_first([List|Lists], [Sorted|More]) :-
    (   List == []
    ->  Sorted = []
    ;   alive(List, Alive),
        sort(2, @<, Alive, Sorted)
    ),
    oldest_first(Lists, More).

% When one unification binds several variables, a rule woken by the first can remove a constraint
% that the others, bound already, still list.
alive([], []).
alive([Suspension|Suspensions], Alive) :-
    (   arg(1, Suspension, removed)
    ->  alive(Suspensions, Alive)
    ;   Alive = [Suspension|More],
        alive(Suspensions, More)
    ).

%   Guards

% While a guard runs, the variables of the rule's heads are locked. Binding one fails, or with the
% Reaction `error` raises one.
lock(Term, Reaction, Variables) :-
    term_variables(Term, Variables),
    lock_all(Variables, Reaction).

lock_all([], _).
lock_all([Variable|Variables], Reaction) :-
    put_attr(Variable, chr_variables, Reaction),
    lock_all(Variables, Reaction).

unlock([]).
unlock([Variable|Variables]) :-
    del_attr(Variable, chr_variables),
    unlock(Variables).

attr_unify_hook(error, Value) :-
    throw(error(permission_error(bind, head_variable, Value),
                context(_, 'a CHR guard may not bind the variables of the heads'))).

attribute_goals(_) --> [].
