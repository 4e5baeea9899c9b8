:- module(rbtrees,
          [ is_rbtree/1, list_to_rbtree/2, ord_list_to_rbtree/2, rb_apply/4, rb_clone/3,
            rb_del_max/4, rb_del_min/4, rb_delete/3, rb_delete/4, rb_empty/1, rb_fold/4, rb_in/3,
            rb_insert/4, rb_insert_new/4, rb_keys/2, rb_lookup/3, rb_map/2, rb_map/3, rb_max/3,
            rb_min/3, rb_new/1, rb_next/4, rb_partial_map/4, rb_previous/4, rb_size/2, rb_update/4,
            rb_update/5, rb_visit/2
          ]).

/** <module> Maps from keys to values, as red-black trees

A tree is t(Leaf, Root). A node is red(Left, Key, Value, Right) or black(Left, Key, Value, Right),
and Leaf is the one black node whose children are ''. No red node has a red child, and every path
down passes equally many black nodes.
*/

:- meta_predicate
    rb_apply(+, +, 2, -), rb_fold(3, +, +, -), rb_map(?, 1), rb_map(+, 2, -),
    rb_partial_map(+, +, 2, -).

parts(red(Left, K, V, Right), red, Left, K, V, Right).
parts(black(Left, K, V, Right), black, Left, K, V, Right).

node(red, Left, K, V, Right, red(Left, K, V, Right)).
node(black, Left, K, V, Right, black(Left, K, V, Right)).

% Like parts/6, but fails on a leaf.
branch(red(Left, K, V, Right), red, Left, K, V, Right).
branch(black(Left, K, V, Right), black, Left, K, V, Right) :-
    Left \== ''.

blackened(Node, black(Left, K, V, Right)) :-
    parts(Node, _, Left, K, V, Right).

%!  rb_new(-Tree) is det.
%
%   Tree is a new, empty tree.
rb_new(t(Leaf, Leaf)) :-
    Leaf = black('', _, _, '').

%!  rb_empty(?Tree) is semidet.
%
%   Tree has no keys.
rb_empty(Tree) :-
    rb_new(Tree).

%!  rb_lookup(+Key, -Value, +Tree) is semidet.
%
%   Tree maps Key to Value.
rb_lookup(Key, Value, t(_, Root)) => lookup(Root, Key, Value).

lookup(Node, Key, Value) :-
    branch(Node, _, Left, K, V, Right),
    compare(Order, Key, K),
    (   Order == (<)
    ->  lookup(Left, Key, Value)
    ;   Order == (>)
    ->  lookup(Right, Key, Value)
    ;   Value = V
    ).

%!  rb_min(+Tree, -Key, -Value) is semidet.
%
%   Key is the least key of Tree.
rb_min(t(_, Root), Key, Value) => leftmost(Root, Key-Value).

leftmost(Node, Pair) :-
    branch(Node, _, Left, K, V, _),
    (   leftmost(Left, Less)
    ->  Pair = Less
    ;   Pair = K-V
    ).

%!  rb_max(+Tree, -Key, -Value) is semidet.
%
%   Key is the greatest key of Tree.
rb_max(t(_, Root), Key, Value) => rightmost(Root, Key-Value).

rightmost(Node, Pair) :-
    branch(Node, _, _, K, V, Right),
    (   rightmost(Right, Greater)
    ->  Pair = Greater
    ;   Pair = K-V
    ).

%!  rb_next(+Tree, +Key, -Next, -Value) is semidet.
%
%   Key is in Tree, and Next is the key after it.
rb_next(t(_, Root), Key, Next, Value) =>
    lookup(Root, Key, _),
    above(Root, Key, none, Next-Value).

above(Node, Key, Nearest, Pair) :-
    (   branch(Node, _, Left, K, V, Right)
    ->  (   K @> Key
        ->  above(Left, Key, K-V, Pair)
        ;   above(Right, Key, Nearest, Pair)
        )
    ;   Pair = Nearest
    ).

%!  rb_previous(+Tree, +Key, -Previous, -Value) is semidet.
%
%   Key is in Tree, and Previous is the key before it.
rb_previous(t(_, Root), Key, Previous, Value) =>
    lookup(Root, Key, _),
    below(Root, Key, none, Previous-Value).

below(Node, Key, Nearest, Pair) :-
    (   branch(Node, _, Left, K, V, Right)
    ->  (   K @< Key
        ->  below(Right, Key, K-V, Pair)
        ;   below(Left, Key, Nearest, Pair)
        )
    ;   Pair = Nearest
    ).

%!  rb_update(+Tree0, +Key, ?New, -Tree) is semidet.
%
%   Tree is Tree0 with Key mapped to New. Fails if Key is absent.
rb_update(Tree0, Key, New, Tree) :-
    rb_update(Tree0, Key, _, New, Tree).

%!  rb_update(+Tree0, +Key, ?Old, ?New, -Tree) is semidet.
%
%   Tree0 maps Key to Old, and Tree is the same but for mapping it to New.
rb_update(t(Leaf, Root0), Key, Old, New, Tree) =>
    update(Root0, Key, Old, New, Root),
    Tree = t(Leaf, Root).

update(Node0, Key, Old, New, Node) :-
    branch(Node0, Colour, Left, K, V, Right),
    compare(Order, Key, K),
    (   Order == (<)
    ->  node(Colour, Changed, K, V, Right, Node),
        update(Left, Key, Old, New, Changed)
    ;   Order == (>)
    ->  node(Colour, Left, K, V, Changed, Node),
        update(Right, Key, Old, New, Changed)
    ;   Old = V,
        node(Colour, Left, K, New, Right, Node)
    ).

%!  rb_apply(+Tree0, +Key, :Goal, -Tree) is semidet.
%
%   Tree is Tree0 with the value of Key changed by call(Goal, Old, New).
rb_apply(Tree0, Key, Goal, Tree) :-
    rb_update(Tree0, Key, Old, New, Tree),
    call(Goal, Old, New).

%!  rb_in(?Key, ?Value, +Tree) is nondet.
%
%   Tree maps Key to Value. Gives the keys in ascending order.
rb_in(Key, Value, t(_, Root)) => entry(Root, Key, Value).

entry(Node, Key, Value) :-
    branch(Node, _, Left, K, V, Right),
    (   entry(Left, Key, Value)
    ;   Key = K,
        Value = V
    ;   entry(Right, Key, Value)
    ).

%!  rb_insert(+Tree0, +Key, ?Value, -Tree) is det.
%
%   Tree is Tree0 with Key mapped to Value, whether or not it had that key.
rb_insert(t(Leaf, Root0), Key, Value, Tree) =>
    insert(Root0, Key, Value, replace, Grown),
    blackened(Grown, Root),
    Tree = t(Leaf, Root).

%!  rb_insert_new(+Tree0, +Key, ?Value, -Tree) is semidet.
%
%   Like rb_insert/4, but fails if Key is present.
rb_insert_new(t(Leaf, Root0), Key, Value, Tree) =>
    insert(Root0, Key, Value, refuse, Grown),
    blackened(Grown, Root),
    Tree = t(Leaf, Root).

insert(red(Left, K, V, Right), Key, Value, IfPresent, Node) :-
    compare(Order, Key, K),
    (   Order == (<)
    ->  Node = red(New, K, V, Right),
        insert(Left, Key, Value, IfPresent, New)
    ;   Order == (>)
    ->  Node = red(Left, K, V, New),
        insert(Right, Key, Value, IfPresent, New)
    ;   IfPresent == replace,
        Node = red(Left, K, Value, Right)
    ).
insert(black(Left, K, V, Right), Key, Value, IfPresent, Node) :-
    (   Left == ''
    ->  Leaf = black(Left, K, V, Right),
        Node = red(Leaf, Key, Value, Leaf)
    ;   compare(Order, Key, K),
        (   Order == (<)
        ->  insert(Left, Key, Value, IfPresent, New),
            balance_left(New, K, V, Right, Node)
        ;   Order == (>)
        ->  insert(Right, Key, Value, IfPresent, New),
            balance_right(New, Left, K, V, Node)
        ;   IfPresent == replace,
            Node = black(Left, K, Value, Right)
        )
    ).

balance_left(red(red(A, K1, V1, B), K2, V2, C), K3, V3, D, Node) :-
    !,
    Node = red(black(A, K1, V1, B), K2, V2, black(C, K3, V3, D)).
balance_left(red(A, K1, V1, red(B, K2, V2, C)), K3, V3, D, Node) :-
    !,
    Node = red(black(A, K1, V1, B), K2, V2, black(C, K3, V3, D)).
balance_left(Left, K, V, Right, black(Left, K, V, Right)).

balance_right(red(B, K2, V2, red(C, K3, V3, D)), A, K1, V1, Node) :-
    !,
    Node = red(black(A, K1, V1, B), K2, V2, black(C, K3, V3, D)).
balance_right(red(red(B, K2, V2, C), K3, V3, D), A, K1, V1, Node) :-
    !,
    Node = red(black(A, K1, V1, B), K2, V2, black(C, K3, V3, D)).
balance_right(Right, Left, K, V, black(Left, K, V, Right)).

%!  rb_delete(+Tree0, +Key, -Tree) is semidet.
%
%   Tree is Tree0 without Key. Fails if Key is absent.
rb_delete(Tree0, Key, Tree) :-
    rb_delete(Tree0, Key, _, Tree).

%!  rb_delete(+Tree0, +Key, ?Value, -Tree) is semidet.
%
%   Tree0 maps Key to Value, and Tree is the rest of it.
rb_delete(t(Leaf, Root0), Key, Value, Tree) =>
    remove(Root0, Key, Value, Rest, _),
    blackened(Rest, Root),
    Tree = t(Leaf, Root).

% Short tells whether the paths through Node pass one black node fewer than before.
remove(Node0, Key, Value, Node, Short) :-
    branch(Node0, Colour, Left, K, V, Right),
    compare(Order, Key, K),
    (   Order == (<)
    ->  remove(Left, Key, Value, New, NewShort),
        new_left(NewShort, Colour, New, K, V, Right, Node, Short)
    ;   Order == (>)
    ->  remove(Right, Key, Value, New, NewShort),
        new_right(NewShort, Colour, Left, K, V, New, Node, Short)
    ;   Value = V,
        (   leftmost(Right, NextK-NextV)
        ->  remove(Right, NextK, _, New, NewShort),
            new_right(NewShort, Colour, Left, NextK, NextV, New, Node, Short)
        ;   blackened(Left, Node),
            (   Colour == black,
                Left = black(_, _, _, _)
            ->  Short = true
            ;   Short = false
            )
        )
    ).

new_left(false, Colour, Left, K, V, Right, Node, false) :-
    node(Colour, Left, K, V, Right, Node).
new_left(true, Colour, Left, K, V, Sibling, Node, Short) :-
    parts(Sibling, SiblingColour, Near, SK, SV, Far),
    (   SiblingColour == red
    ->  new_left(true, red, Left, K, V, Near, Lower, Short),
        Node = black(Lower, SK, SV, Far)
    ;   Far = red(A, FK, FV, B)
    ->  node(Colour, black(Left, K, V, Near), SK, SV, black(A, FK, FV, B), Node),
        Short = false
    ;   Near = red(A, NK, NV, B)
    ->  node(Colour, black(Left, K, V, A), NK, NV, black(B, SK, SV, Far), Node),
        Short = false
    ;   Node = black(Left, K, V, red(Near, SK, SV, Far)),
        was_black(Colour, Short)
    ).

new_right(false, Colour, Left, K, V, Right, Node, false) :-
    node(Colour, Left, K, V, Right, Node).
new_right(true, Colour, Sibling, K, V, Right, Node, Short) :-
    parts(Sibling, SiblingColour, Far, SK, SV, Near),
    (   SiblingColour == red
    ->  new_right(true, red, Near, K, V, Right, Lower, Short),
        Node = black(Far, SK, SV, Lower)
    ;   Far = red(A, FK, FV, B)
    ->  node(Colour, black(A, FK, FV, B), SK, SV, black(Near, K, V, Right), Node),
        Short = false
    ;   Near = red(A, NK, NV, B)
    ->  node(Colour, black(Far, SK, SV, A), NK, NV, black(B, K, V, Right), Node),
        Short = false
    ;   Node = black(red(Far, SK, SV, Near), K, V, Right),
        was_black(Colour, Short)
    ).

was_black(black, true).
was_black(red, false).

%!  rb_del_min(+Tree0, -Key, -Value, -Tree) is semidet.
%
%   Key is the least key of Tree0, and Tree is the rest of it.
rb_del_min(Tree0, Key, Value, Tree) :-
    rb_min(Tree0, Key, Value),
    rb_delete(Tree0, Key, Tree).

%!  rb_del_max(+Tree0, -Key, -Value, -Tree) is semidet.
%
%   Key is the greatest key of Tree0, and Tree is the rest of it.
rb_del_max(Tree0, Key, Value, Tree) :-
    rb_max(Tree0, Key, Value),
    rb_delete(Tree0, Key, Tree).

%!  rb_visit(+Tree, -Pairs) is det.
%
%   Pairs holds Key-Value for each key, ascending.
rb_visit(t(_, Root), Pairs) => pairs(Root, Pairs, []).

pairs(Node, Pairs, Tail) :-
    (   branch(Node, _, Left, K, V, Right)
    ->  pairs(Left, Pairs, [K-V|Later]),
        pairs(Right, Later, Tail)
    ;   Pairs = Tail
    ).

%!  rb_keys(+Tree, -Keys) is det.
%
%   Keys are the keys of Tree, ascending.
rb_keys(Tree, Keys) :-
    rb_visit(Tree, Pairs),
    pairs_keys(Pairs, Keys).

%!  rb_size(+Tree, -Size) is det.
%
%   Tree has Size keys.
rb_size(Tree, Size) :-
    rb_visit(Tree, Pairs),
    length(Pairs, Size).

%!  rb_map(+Tree, :Goal) is semidet.
%
%   Goal holds for every value.
rb_map(Tree, Goal) :-
    rb_visit(Tree, Pairs),
    pairs_values(Pairs, Values),
    maplist(Goal, Values).

%!  rb_map(+Tree0, :Goal, -Tree) is nondet.
%
%   Tree has the keys of Tree0, and call(Goal, Old, New) relates their values.
rb_map(t(Leaf, Root0), Goal, Tree) =>
    Tree = t(Leaf, Root),
    map_values(Root0, Goal, Root).

map_values(Node0, Goal, Node) :-
    (   branch(Node0, Colour, Left0, K, Old, Right0)
    ->  node(Colour, Left, K, New, Right, Node),
        map_values(Left0, Goal, Left),
        call(Goal, Old, New),
        map_values(Right0, Goal, Right)
    ;   Node = Node0
    ).

%!  rb_partial_map(+Tree0, +Keys, :Goal, -Tree) is semidet.
%
%   Like rb_apply/4 for each of Keys, an ordered set.
rb_partial_map(t(Leaf, Root), Keys, Goal, Tree) =>
    is_ordset(Keys),
    foldl(apply_at(Goal), Keys, t(Leaf, Root), Tree).

apply_at(Goal, Key, Tree0, Tree) :-
    rb_apply(Tree0, Key, Goal, Tree).

%!  rb_fold(:Goal, +Tree, +Start, -End) is nondet.
%
%   Like foldl/4 over the Key-Value pairs, ascending.
rb_fold(Goal, Tree, Start, End) :-
    rb_visit(Tree, Pairs),
    foldl(Goal, Pairs, Start, End).

%!  rb_clone(+Tree, -Clone, -Pairs) is det.
%
%   Clone has the keys of Tree with unbound values, and Pairs lists it.
rb_clone(Tree, Clone, Pairs) :-
    rb_map(Tree, unrelated, Clone),
    rb_visit(Clone, Pairs).

unrelated(_, _).

%!  list_to_rbtree(+Pairs, -Tree) is det.
%
%   Tree holds the Key-Value Pairs, whose keys must differ.
list_to_rbtree(Pairs, Tree) :-
    sort(Pairs, Sorted),
    ord_list_to_rbtree(Sorted, Tree).

%!  ord_list_to_rbtree(+Pairs, -Tree) is det.
%
%   Like list_to_rbtree/2, for Pairs whose keys already ascend.
ord_list_to_rbtree(Pairs, t(Leaf, Root)) :-
    must_be(list, Pairs),
    rb_new(t(Leaf, _)),
    length(Pairs, Count),
    FullLevels is msb(Count + 1),
    build(Count, FullLevels, Leaf, Pairs, [], Root).

% The full levels are black, and the partial one below them is red.
build(Count, Levels, Leaf, Pairs, Rest, Node) :-
    (   Count =:= 0
    ->  Rest = Pairs,
        Node = Leaf
    ;   LeftCount is (Count - 1) // 2,
        RightCount is Count - LeftCount - 1,
        Below is Levels - 1,
        build(LeftCount, Below, Leaf, Pairs, [K-V|Later], Left),
        build(RightCount, Below, Leaf, Later, Rest, Right),
        (   Levels > 0
        ->  Node = black(Left, K, V, Right)
        ;   Node = red(Left, K, V, Right)
        )
    ).

%!  is_rbtree(@Term) is semidet.
%
%   Term is a well-coloured tree with ascending keys.
is_rbtree(t(_, Root)) =>
    black_height(Root, _),
    rb_keys(t(_, Root), Keys),
    is_ordset(Keys).
is_rbtree(_) => fail.

black_height(black('', _, _, ''), Height) => Height = 0.
black_height(black(Left, _, _, Right), Height) =>
    black_height(Left, Below),
    black_height(Right, Below),
    Height is Below + 1.
black_height(red(Left, _, _, Right), Height) =>
    Left \= red(_, _, _, _),
    Right \= red(_, _, _, _),
    black_height(Left, Height),
    black_height(Right, Height).
black_height(_, _) => fail.
