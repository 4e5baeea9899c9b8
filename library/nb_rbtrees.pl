:- module(nb_rbtrees,
          [nb_rb_get_node/3, nb_rb_insert/3, nb_rb_node_value/2, nb_rb_set_node_value/2]).

/** <module> Changes to red-black trees that survive backtracking

The trees are those of library(rbtrees). Rotations relink the existing nodes' contents and never
copy a key or a value a second time.
*/

:- '$declare'(mutates, [nb_rb_insert/3, nb_rb_set_node_value/2]).

%!  nb_rb_insert(+Tree, +Key, +Value) is det.
%
%   Maps a copy of Key to a copy of Value in Tree, in place.
nb_rb_insert(Tree, Key, Value) :-
    (   nb_rb_get_node(Tree, Key, Node)
    ->  nb_rb_set_node_value(Node, Value)
    ;   duplicate_term(Key-Value, NewKey-NewValue),
        rb_insert_new(Tree, NewKey, NewValue, t(_, Grown)),
        lasting_path(Grown, NewKey, Root),
        nb_linkarg(2, Tree, Root)
    ).

% Insertion fills the new nodes by binding variables, which backtracking could undo. This builds
% them again from finished children. They are the nodes on the way to Key, and their children.
lasting_path(Node0, Key, Node) :-
    Node0 =.. [Colour, Left0, K, V, Right0],
    compare(Order, Key, K),
    (   Order == (<)
    ->  lasting_path(Left0, Key, Left),
        lasting_node(Right0, Right)
    ;   Order == (>)
    ->  lasting_node(Left0, Left),
        lasting_path(Right0, Key, Right)
    ;   lasting_node(Left0, Left),
        lasting_node(Right0, Right)
    ),
    Node =.. [Colour, Left, K, V, Right].

lasting_node(Node0, Node) :-
    Node0 =.. Parts,
    Node =.. Parts.

%!  nb_rb_get_node(+Tree, +Key, -Node) is semidet.
%
%   Node holds Key in Tree, until the next insertion.
nb_rb_get_node(t(_, Root), Key, Node) =>
    find(Root, Key, Node).

find(Here, Key, Node) :-
    arg(1, Here, Left),
    Left \== '',
    arg(2, Here, K),
    compare(Order, Key, K),
    (   Order == (<)
    ->  find(Left, Key, Node)
    ;   Order == (>)
    ->  arg(4, Here, Right),
        find(Right, Key, Node)
    ;   Node = Here
    ).

%!  nb_rb_node_value(+Node, -Value) is det.
%
%   Node holds Value.
nb_rb_node_value(Node, Value) :-
    arg(3, Node, Value).

%!  nb_rb_set_node_value(+Node, +Value) is det.
%
%   Stores a copy of Value in Node.
nb_rb_set_node_value(Node, Value) :-
    nb_setarg(3, Node, Value).
