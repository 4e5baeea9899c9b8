:- module(assoc,
          [ assoc_to_keys/2, assoc_to_list/2, assoc_to_values/2, del_assoc/4, del_max_assoc/4,
            del_min_assoc/4, empty_assoc/1, gen_assoc/3, get_assoc/3, get_assoc/5, is_assoc/1,
            list_to_assoc/2, map_assoc/2, map_assoc/3, max_assoc/3, min_assoc/3,
            ord_list_to_assoc/2, put_assoc/4
          ]).

/** <module> Maps from keys to values, as AVL trees

A tree is `t` or t(Key, Value, Tilt, Left, Right). Tilt is `<` if Left is one level deeper, `>` if
Right is, and `-` if neither. Keys are compared in the standard order of terms.
*/

:- meta_predicate map_assoc(1, ?), map_assoc(2, ?, ?).

%!  empty_assoc(?Assoc) is semidet.
%
%   Assoc has no keys.
empty_assoc(t).

require_assoc(Assoc) :-
    (   var(Assoc)
    ->  instantiation_error(Assoc)
    ;   Assoc = t(_, _, _, _, _)
    ->  true
    ;   Assoc == t
    ->  true
    ;   type_error(assoc, Assoc)
    ).

%!  get_assoc(+Key, +Assoc, -Value) is semidet.
%
%   Assoc maps Key to Value.
get_assoc(Key, Assoc, Value) :-
    (   nonvar(Assoc),
        Assoc = t(_, _, _, _, _)
    ->  lookup(Assoc, Key, Value)
    ;   Assoc \== t,
        must_be(nonvar, Assoc),
        type_error(btree, Assoc)
    ).

lookup(t(K, V, _, Left, Right), Key, Value) :-
    compare(Order, Key, K),
    (   Order == (<)
    ->  lookup(Left, Key, Value)
    ;   Order == (>)
    ->  lookup(Right, Key, Value)
    ;   Value = V
    ).

%!  get_assoc(+Key, +Assoc0, ?Old, -Assoc, ?New) is semidet.
%
%   Assoc0 maps Key to Old, and Assoc is the same but for mapping it to New.
get_assoc(Key, Assoc0, Old, Assoc, New) :-
    get_assoc(Key, Assoc0, Old),
    put_assoc(Key, Assoc0, New, Assoc).

%!  gen_assoc(?Key, +Assoc, ?Value) is nondet.
%
%   Assoc maps Key to Value. Gives the keys in ascending order.
gen_assoc(Key, Assoc, Value) :-
    require_assoc(Assoc),
    (   ground(Key)
    ->  lookup(Assoc, Key, Value)
    ;   entry(Assoc, Key, Value)
    ).

entry(t(K, V, _, Left, Right), Key, Value) :-
    (   entry(Left, Key, Value)
    ;   Key = K,
        Value = V
    ;   entry(Right, Key, Value)
    ).

%!  put_assoc(+Key, +Assoc0, +Value, -Assoc) is det.
%
%   Assoc is Assoc0 with Key mapped to Value, whether or not it had that key.
put_assoc(Key, Assoc0, Value, Assoc) :-
    require_assoc(Assoc0),
    insert(Assoc0, Key, Value, Tree, _),
    Assoc = Tree.

insert(t, Key, Value, t(Key, Value, -, t, t), true).
insert(t(K, V, Tilt, Left, Right), Key, Value, Tree, Grew) :-
    compare(Order, Key, K),
    (   Order == (<)
    ->  insert(Left, Key, Value, New, Deeper),
        (   Deeper == false
        ->  Tree = t(K, V, Tilt, New, Right),
            Grew = false
        ;   tilt_left(Tilt, K, V, New, Right, Tree),
            (   Tilt == (-)
            ->  Grew = true
            ;   Grew = false
            )
        )
    ;   Order == (>)
    ->  insert(Right, Key, Value, New, Deeper),
        (   Deeper == false
        ->  Tree = t(K, V, Tilt, Left, New),
            Grew = false
        ;   tilt_right(Tilt, K, V, Left, New, Tree),
            (   Tilt == (-)
            ->  Grew = true
            ;   Grew = false
            )
        )
    ;   Tree = t(K, Value, Tilt, Left, Right),
        Grew = false
    ).

% Rebuilds a node whose left side has gained a level on its right side.
tilt_left(>, K, V, Left, Right, t(K, V, -, Left, Right)).
tilt_left(-, K, V, Left, Right, t(K, V, <, Left, Right)).
tilt_left(<, K, V, t(LK, LV, Tilt, Outer, Inner), Right, Tree) :-
    (   Tilt == (<)
    ->  Tree = t(LK, LV, -, Outer, t(K, V, -, Inner, Right))
    ;   Tilt == (-)
    ->  Tree = t(LK, LV, >, Outer, t(K, V, <, Inner, Right))
    ;   Inner = t(IK, IV, InnerTilt, A, B),
        shared_out(InnerTilt, LeftTilt, RightTilt),
        Tree = t(IK, IV, -, t(LK, LV, LeftTilt, Outer, A), t(K, V, RightTilt, B, Right))
    ).

tilt_right(<, K, V, Left, Right, t(K, V, -, Left, Right)).
tilt_right(-, K, V, Left, Right, t(K, V, >, Left, Right)).
tilt_right(>, K, V, Left, t(RK, RV, Tilt, Inner, Outer), Tree) :-
    (   Tilt == (>)
    ->  Tree = t(RK, RV, -, t(K, V, -, Left, Inner), Outer)
    ;   Tilt == (-)
    ->  Tree = t(RK, RV, <, t(K, V, >, Left, Inner), Outer)
    ;   Inner = t(IK, IV, InnerTilt, A, B),
        shared_out(InnerTilt, LeftTilt, RightTilt),
        Tree = t(IK, IV, -, t(K, V, LeftTilt, Left, A), t(RK, RV, RightTilt, B, Outer))
    ).

% The tilts of the two nodes that take over the children of a node lifted by a double rotation.
shared_out(<, -, >).
shared_out(-, -, -).
shared_out(>, <, -).

%!  del_assoc(+Key, +Assoc0, ?Value, -Assoc) is semidet.
%
%   Assoc0 maps Key to Value, and Assoc is the rest of it.
del_assoc(Key, Assoc0, Value, Assoc) :-
    require_assoc(Assoc0),
    remove(Assoc0, Key, Value, Tree, _),
    Assoc = Tree.

remove(t(K, V, Tilt, Left, Right), Key, Value, Tree, Shrank) :-
    compare(Order, Key, K),
    (   Order == (<)
    ->  remove(Left, Key, Value, New, Shallower),
        new_left(Shallower, K, V, Tilt, New, Right, Tree, Shrank)
    ;   Order == (>)
    ->  remove(Right, Key, Value, New, Shallower),
        new_right(Shallower, K, V, Tilt, Left, New, Tree, Shrank)
    ;   Value = V,
        (   Left == t
        ->  Tree = Right,
            Shrank = true
        ;   Tilt == (>)
        ->  remove_min(Right, NextK, NextV, New, Shallower),
            new_right(Shallower, NextK, NextV, Tilt, Left, New, Tree, Shrank)
        ;   remove_max(Left, PreviousK, PreviousV, New, Shallower),
            new_left(Shallower, PreviousK, PreviousV, Tilt, New, Right, Tree, Shrank)
        )
    ).

new_left(false, K, V, Tilt, Left, Right, t(K, V, Tilt, Left, Right), false).
new_left(true, K, V, Tilt, Left, Right, Tree, Shrank) :-
    tilt_right(Tilt, K, V, Left, Right, Tree),
    is_level(Tree, Shrank).

new_right(false, K, V, Tilt, Left, Right, t(K, V, Tilt, Left, Right), false).
new_right(true, K, V, Tilt, Left, Right, Tree, Shrank) :-
    tilt_left(Tilt, K, V, Left, Right, Tree),
    is_level(Tree, Shrank).

% After a removal, a node has lost a level exactly when it ends up without a tilt.
is_level(t(_, _, Tilt, _, _), Level) :-
    (   Tilt == (-)
    ->  Level = true
    ;   Level = false
    ).

%!  del_min_assoc(+Assoc0, ?Key, ?Value, -Assoc) is semidet.
%
%   Key is the least key of Assoc0, and Assoc is the rest of it.
del_min_assoc(Assoc0, Key, Value, Assoc) :-
    must_be(nonvar, Assoc0),
    remove_min(Assoc0, Key, Value, Tree, _),
    Assoc = Tree.

remove_min(t(K, V, Tilt, Left, Right), Key, Value, Tree, Shrank) :-
    (   Left == t
    ->  Key-Value-Tree-Shrank = K-V-Right-true
    ;   remove_min(Left, Key, Value, New, Shallower),
        new_left(Shallower, K, V, Tilt, New, Right, Tree, Shrank)
    ).

%!  del_max_assoc(+Assoc0, ?Key, ?Value, -Assoc) is semidet.
%
%   Key is the greatest key of Assoc0, and Assoc is the rest of it.
del_max_assoc(Assoc0, Key, Value, Assoc) :-
    must_be(nonvar, Assoc0),
    remove_max(Assoc0, Key, Value, Tree, _),
    Assoc = Tree.

remove_max(t(K, V, Tilt, Left, Right), Key, Value, Tree, Shrank) :-
    (   Right == t
    ->  Key-Value-Tree-Shrank = K-V-Left-true
    ;   remove_max(Right, Key, Value, New, Shallower),
        new_right(Shallower, K, V, Tilt, Left, New, Tree, Shrank)
    ).

%!  min_assoc(+Assoc, -Key, -Value) is semidet.
%
%   Key is the least key of Assoc.
min_assoc(t, _, _) => fail.
min_assoc(t(K, V, _, t, _), Key, Value) => Key-Value = K-V.
min_assoc(t(_, _, _, Left, _), Key, Value) => min_assoc(Left, Key, Value).

%!  max_assoc(+Assoc, -Key, -Value) is semidet.
%
%   Key is the greatest key of Assoc.
max_assoc(t, _, _) => fail.
max_assoc(t(K, V, _, _, t), Key, Value) => Key-Value = K-V.
max_assoc(t(_, _, _, _, Right), Key, Value) => max_assoc(Right, Key, Value).

%!  list_to_assoc(+Pairs, -Assoc) is det.
%
%   Assoc holds the Key-Value Pairs.
%
%   @error domain_error(unique_key_pairs, Pairs) if a key occurs twice.
list_to_assoc(Pairs, Assoc) :-
    keysort(Pairs, Sorted),
    (   from_ascending(Sorted, Tree)
    ->  Assoc = Tree
    ;   domain_error(unique_key_pairs, Pairs)
    ).

%!  ord_list_to_assoc(+Pairs, -Assoc) is det.
%
%   Like list_to_assoc/2, for Pairs whose keys already ascend.
ord_list_to_assoc(Pairs, Assoc) :-
    must_be(list, Pairs),
    (   from_ascending(Pairs, Tree)
    ->  Assoc = Tree
    ;   domain_error(key_ordered_pairs, Pairs)
    ).

from_ascending(Pairs, Tree) :-
    ascending(Pairs),
    length(Pairs, Count),
    build(Count, Pairs, [], _, Tree).

ascending([]).
ascending([Key-_|Pairs]) :-
    ascending(Pairs, Key).

ascending([], _).
ascending([Key-_|Pairs], Previous) :-
    Previous @< Key,
    ascending(Pairs, Key).

build(Count, Pairs, Rest, Depth, Tree) :-
    (   Count =:= 0
    ->  Rest = Pairs,
        Depth = 0,
        Tree = t
    ;   LeftCount is Count >> 1,
        RightCount is Count - LeftCount - 1,
        build(LeftCount, Pairs, [K-V|Later], LeftDepth, Left),
        build(RightCount, Later, Rest, RightDepth, Right),
        Depth is LeftDepth + 1,
        (   LeftDepth =:= RightDepth
        ->  Tree = t(K, V, -, Left, Right)
        ;   Tree = t(K, V, <, Left, Right)
        )
    ).

%!  assoc_to_list(+Assoc, -Pairs) is det.
%
%   Pairs holds Key-Value for each key, ascending.
assoc_to_list(Assoc, Pairs) :-
    require_assoc(Assoc),
    pairs(Assoc, Pairs, []).

pairs(t, Tail, Tail).
pairs(t(K, V, _, Left, Right), Pairs, Tail) :-
    pairs(Left, Pairs, [K-V|Later]),
    pairs(Right, Later, Tail).

%!  assoc_to_keys(+Assoc, -Keys) is det.
%
%   Keys are the keys of Assoc, ascending.
assoc_to_keys(Assoc, Keys) :-
    require_assoc(Assoc),
    keys(Assoc, Keys, []).

keys(t, Tail, Tail).
keys(t(K, _, _, Left, Right), Keys, Tail) :-
    keys(Left, Keys, [K|Later]),
    keys(Right, Later, Tail).

%!  assoc_to_values(+Assoc, -Values) is det.
%
%   Values are the values of Assoc, in the order of their keys.
assoc_to_values(Assoc, Values) :-
    require_assoc(Assoc),
    values(Assoc, Values, []).

values(t, Tail, Tail).
values(t(_, V, _, Left, Right), Values, Tail) :-
    values(Left, Values, [V|Later]),
    values(Right, Later, Tail).

%!  map_assoc(:Goal, +Assoc) is semidet.
%
%   Goal holds for every value.
map_assoc(Goal, Assoc) :-
    assoc_to_values(Assoc, Values),
    maplist(Goal, Values).

%!  map_assoc(:Goal, +Assoc0, ?Assoc) is semidet.
%
%   Assoc has the keys of Assoc0, and call(Goal, Old, New) relates their values.
map_assoc(Goal, Assoc0, Assoc) :-
    require_assoc(Assoc0),
    map_values(Assoc0, Goal, Assoc).

map_values(t, _, t).
map_values(t(K, Old, Tilt, Left0, Right0), Goal, t(K, New, Tilt, Left, Right)) :-
    map_values(Left0, Goal, Left),
    call(Goal, Old, New),
    map_values(Right0, Goal, Right).

%!  is_assoc(@Term) is semidet.
%
%   Term is a balanced tree with ascending keys.
is_assoc(Term) :-
    balanced(Term, _),
    pairs(Term, Pairs, []),
    ascending(Pairs).

balanced(t, Depth) => Depth = 0.
balanced(t(_, _, Tilt, Left, Right), Depth) =>
    balanced(Left, LeftDepth),
    balanced(Right, RightDepth),
    Gap is LeftDepth - RightDepth,
    memberchk(Gap-Expected, [0-(-), 1-(<), -1-(>)]),
    Tilt == Expected,
    Depth is max(LeftDepth, RightDepth) + 1.
balanced(_, _) => fail.
