:- module(clpb_bdd,
          [ new_diagrams/1, constant/2, level_node/3, ite/5, negation/3, quantify/5, store/2,
            restore/4, fold_nodes/5
          ]).

/** <module> Reduced, ordered binary decision diagrams

A live node is n(Id, Level, Low, High). Ids 0 and 1 are the constants, whose level is below all
others. Nodes are unique within one set of tables, so equal functions have equal ids. The tables
last for one operation of library(clpb); between operations a diagram is stored as a ground list of
node(Level, Low, High), children first and the root last. There, nodes are numbered from 2, and a
constant is stored as just 0 or 1.
*/

:- meta_predicate fold_nodes(4, +, +, +, -).

%!  new_diagrams(-Tables) is det.
%
%   Tables holds no nodes yet.
new_diagrams(tables(Unique, Computed)) :-
    new_table(Unique),
    new_table(Computed).

% A table maps three integers to a value. An empty bucket is an unbound argument.
new_table(table(0, 256, Buckets)) :-
    functor(Buckets, buckets, 256).

lookup(table(_, Capacity, Buckets), A, B, C, Value) :-
    Index is (((A * 12582917 + B * 4256249 + C * 741457) >> 3) /\ (Capacity - 1)) + 1,
    arg(Index, Buckets, Bucket),
    search(Bucket, A, B, C, Value).

search(Bucket, A, B, C, Value) :-
    nonvar(Bucket),
    Bucket = entry(A1, B1, C1, Found, Rest),
    (   A == A1,
        B == B1,
        C == C1
    ->  Value = Found
    ;   search(Rest, A, B, C, Value)
    ).

enter(Table, A, B, C, Value) :-
    Table = table(Before, Capacity, Buckets),
    Count is Before + 1,
    setarg(1, Table, Count),
    put(Capacity, Buckets, A, B, C, Value),
    (   Count > Capacity
    ->  Larger is 4 * Capacity,
        functor(Grown, buckets, Larger),
        Buckets =.. [_|Chains],
        move_all(Chains, Larger, Grown),
        setarg(2, Table, Larger),
        setarg(3, Table, Grown)
    ;   true
    ).

put(Capacity, Buckets, A, B, C, Value) :-
    Index is (((A * 12582917 + B * 4256249 + C * 741457) >> 3) /\ (Capacity - 1)) + 1,
    arg(Index, Buckets, Bucket),
    at_end(Bucket, entry(A, B, C, Value, _)).

at_end(Bucket, Entry) :-
    (   var(Bucket)
    ->  Bucket = Entry
    ;   arg(5, Bucket, Rest),
        at_end(Rest, Entry)
    ).

move_all([], _, _).
move_all([Chain|Chains], Capacity, Buckets) :-
    (   var(Chain)
    ->  move_all(Chains, Capacity, Buckets)
    ;   Chain = entry(A, B, C, Value, Rest),
        put(Capacity, Buckets, A, B, C, Value),
        move_all([Rest|Chains], Capacity, Buckets)
    ).

%!  constant(?Bit, ?Node) is semidet.
%
%   Node is the constant function Bit.
constant(0, n(0, 0x10000000, -, -)).
constant(1, n(1, 0x10000000, -, -)).

%!  level_node(+Tables, +Level, -Node) is det.
%
%   Node is true when the variable at Level is.
level_node(Tables, Level, Node) :-
    constant(0, Zero),
    constant(1, One),
    node(Tables, Level, Zero, One, Node).

node(tables(Unique, _), Level, Low, High, Node) :-
    Low = n(LowId, _, _, _),
    High = n(HighId, _, _, _),
    (   LowId == HighId
    ->  Node = Low
    ;   lookup(Unique, Level, LowId, HighId, Known)
    ->  Node = Known
    ;   arg(1, Unique, Count),
        Id is Count + 2,
        Node = n(Id, Level, Low, High),
        enter(Unique, Level, LowId, HighId, Node)
    ).

%!  ite(+Tables, +If, +Then, +Else, -Node) is det.
%
%   Node is Then where If is true, and Else elsewhere.
ite(Tables, If, Then, Else, Node) :-
    If = n(IfId, IfLevel, IfLow, IfHigh),
    Then = n(ThenId, ThenLevel, _, _),
    Else = n(ElseId, ElseLevel, _, _),
    (   IfId == 0
    ->  Node = Else
    ;   ( IfId == 1 ; ThenId == ElseId )
    ->  Node = Then
    ;   ThenId == 1,
        ElseId == 0
    ->  Node = If
    ;   IfLevel < ThenLevel,
        IfLevel < ElseLevel,
        IfLow = n(0, _, _, _),
        IfHigh = n(1, _, _, _)
    ->  node(Tables, IfLevel, Else, Then, Node)
    ;   arg(2, Tables, Computed),
        (   lookup(Computed, IfId, ThenId, ElseId, Known)
        ->  Node = Known
        ;   Top is min(IfLevel, min(ThenLevel, ElseLevel)),
            cofactors(If, Top, If0, If1),
            cofactors(Then, Top, Then0, Then1),
            cofactors(Else, Top, Else0, Else1),
            ite(Tables, If0, Then0, Else0, Low),
            ite(Tables, If1, Then1, Else1, High),
            node(Tables, Top, Low, High, Node),
            enter(Computed, IfId, ThenId, ElseId, Node)
        )
    ).

cofactors(Node, Top, Low, High) :-
    (   Node = n(_, Top, Low0, High0)
    ->  Low = Low0,
        High = High0
    ;   Low = Node,
        High = Node
    ).

%!  negation(+Tables, +Node, -Negated) is det.
%
%   Negated is true where Node is false.
negation(Tables, Node, Negated) :-
    constant(0, Zero),
    constant(1, One),
    ite(Tables, Node, Zero, One, Negated).

%!  quantify(+Tables, +Quantifier, +Levels, +Node, -Result) is det.
%
%   Result is Node with the variables in the bit set Levels bound by Quantifier, `some` or `all`.
quantify(Tables, Quantifier, Levels, Node, Result) :-
    (   Levels =:= 0
    ->  Result = Node
    ;   store(Node, Stored),
        constant(0, Zero),
        constant(1, One),
        fold_nodes(quantified(Tables, Quantifier, Levels), Stored, Zero, One, Result)
    ).

quantified(Tables, Quantifier, Levels, Level, Low, High, Node) :-
    (   getbit(Levels, Level) =:= 0
    ->  node(Tables, Level, Low, High, Node)
    ;   Quantifier == some
    ->  constant(1, One),
        ite(Tables, Low, One, High, Node)
    ;   constant(0, Zero),
        ite(Tables, Low, High, Zero, Node)
    ).

%!  store(+Node, -Stored) is det.
%
%   Stored is the diagram under Node, apart from any tables.
store(Node, Stored) :-
    Node = n(Id, _, _, _),
    (   Id < 2
    ->  Stored = Id
    ;   % A node is made after its children, so none of them has a greater id.
        functor(Numbers, numbers, Id),
        store(Node, Numbers, _, 2, _, Stored, [])
    ).

store(n(Id, Level, Low, High), Numbers, Number, Next0, Next, Nodes, Tail) :-
    (   (   Id < 2
        ->  Number = Id
        ;   arg(Id, Numbers, Number),
            nonvar(Number)
        )
    ->  Next = Next0,
        Nodes = Tail
    ;   store(Low, Numbers, LowNumber, Next0, Next1, Nodes, Middle),
        store(High, Numbers, HighNumber, Next1, Number, Middle, Last),
        Last = [node(Level, LowNumber, HighNumber)|Tail],
        arg(Id, Numbers, Number),
        Next is Number + 1
    ).

%!  restore(+Tables, +Stored, +Inputs, -Node) is det.
%
%   Node is Stored with argument N of Inputs, a node, in place of the variable at level N.
restore(Tables, Stored, Inputs, Node) :-
    constant(0, Zero),
    constant(1, One),
    fold_nodes(restored(Tables, Inputs), Stored, Zero, One, Node).

restored(Tables, Inputs, Level, Low, High, Node) :-
    arg(Level, Inputs, Input),
    ite(Tables, Input, High, Low, Node).

%!  fold_nodes(:Combine, +Stored, +Zero, +One, -Value) is det.
%
%   Gives the constants the values Zero and One, and each node, from the bottom up, the value from
%   call(Combine, Level, LowValue, HighValue, Value). Value is that of the root.
fold_nodes(Combine, Stored, Zero, One, Value) :-
    (   Stored == 0
    ->  Value = Zero
    ;   Stored == 1
    ->  Value = One
    ;   same_length(Stored, Slots),
        Values =.. [values, Zero, One|Slots],
        fold_each(Stored, Slots, Combine, Values),
        last(Slots, Value)
    ).

fold_each([], [], _, _).
fold_each([node(Level, Low, High)|Nodes], [Value|Slots], Combine, Values) :-
    LowSlot is Low + 1,
    HighSlot is High + 1,
    arg(LowSlot, Values, LowValue),
    arg(HighSlot, Values, HighValue),
    call(Combine, Level, LowValue, HighValue, Value),
    fold_each(Nodes, Slots, Combine, Values).
