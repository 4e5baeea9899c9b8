:- module(clpfd_composite, []).

/** <module> The constraints of library(clpfd) that are built from others

An automaton is a chain of tables, one for each symbol, over the state before, the symbol, the state
after and the arc taken. A chain has no cycles, so narrowing each table narrows the whole exactly.
*/

:- use_module(library(clpfd)).

ordered(Order, X, Y) :-
    [X, Y] ins inf..sup,
    (   nonvar(Order)
    ->  order_holds(Order, X, Y)
    ;   X #< Y #<==> #(Less),
        X #> Y #<==> #(Greater),
        Greater - Less #= #(Sign),
        freeze(Sign, compare(Order, Sign, 0)),
        freeze(Order, order_holds(Order, X, Y))
    ).

order_holds(<, X, Y) :- X #< Y.
order_holds(=, X, X).
order_holds(>, X, Y) :- X #> Y.

priced(Vars, Pairs, Options) :-
    must_be(list, Options),
    (   memberchk(cost(Cost, Matrix), Options)
    ->  must_be(list(list(integer)), Matrix),
        pairs_keys(Pairs, Keys),
        maplist(price(Keys), Vars, Matrix, Prices),
        sum(Prices, #=, #(Cost))
    ;   true
    ).

price(Keys, Var, Prices, Price) :-
    transpose([Keys, Prices], Rows),
    tuples_in([[Var, Price]], Rows).

accepted(Items, Template, Symbols, Nodes, Arcs, Counters, Initials, Finals) :-
    maplist(must_be(list), [Symbols, Nodes, Arcs, Counters, Initials]),
    ( var(Items) -> Items = Symbols ; must_be(list, Items) ),
    maplist(arc_parts(Counters), Arcs, Moves, Updates),
    findall(Node, (member(End, Nodes), arg(1, End, Node)), Ends),
    findall(Node, (member(move(From, _, To), Moves), member(Node, [From, To])), Passed, Ends),
    sort(Passed, States),
    numbered(States, Numbers),
    foldl(row(Numbers), Moves, Rows, 1, _),
    foldl(step, Symbols, Steps, First, Last),
    among(source, Nodes, Numbers, First),
    among(sink, Nodes, Numbers, Last),
    (   Counters == []
    ->  maplist(without_arc, Steps, Tuples),
        maplist(without_arc, Rows, Transitions),
        tuples_in(Tuples, Transitions),
        Finals = Initials
    ;   tuples_in(Steps, Rows),
        foldl(count(rules(Template, Counters, Updates)), Items, Steps, Initials, Finals)
    ).

arc_parts(Counters, Arc, move(From, Symbol, To), Update) :-
    (   Arc = arc(From, Symbol, To)
    ->  Update = Counters
    ;   Arc = arc(From, Symbol, To, Update)
    ).

numbered(States, Numbers) :-
    findall(State-Number, nth0(Number, States, State), Pairs),
    list_to_assoc(Pairs, Numbers).

row(Numbers, move(From, Symbol, To), [Arc, Before, Symbol, After], Arc, Next) :-
    get_assoc(From, Numbers, Before),
    get_assoc(To, Numbers, After),
    Next is Arc + 1.

step(Symbol, [_Arc, Before, Symbol, After], Before, After).

without_arc([_Arc|Transition], Transition).

among(Role, Nodes, Numbers, State) :-
    End =.. [Role, Node],
    findall(Number, (member(End, Nodes), get_assoc(Node, Numbers, Number)), Allowed),
    list_to_fdset(Allowed, Set),
    State in_set Set.

% Only the variables of the template and the counters are renamed: others belong to the caller.
count(rules(Template, Counters, Updates), Item, [Arc|_], Old, New) :-
    term_variables(Template-Counters, Local),
    term_variables(Local-Updates, All),
    append(Local, Shared, All),
    copy_term_nat(Shared-Template-Counters-Updates, Shared-Item-Old-Expressions),
    transpose(Expressions, ByCounter),
    maplist(chosen(Arc), ByCounter, New).

chosen(Arc, Expressions, Value) :-
    maplist(value_of, Expressions, Values),
    element(Arc, Values, Value).

value_of(Expression, Value) :-
    ( var(Expression) -> #(Expression) #= #(Value) ; Expression #= #(Value) ).
