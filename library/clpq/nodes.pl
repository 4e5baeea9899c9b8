:- module(clpqr_nodes,
          [ store/2, new_node/5, next_id/2, add_user/2, bound/3, set_bound/3,
            id/2, row/2, place/2, users/2, excluded/2, mark/2, client/2,
            set_id/2, set_row/2, set_place/2, set_users/2, set_excluded/2, set_mark/2, set_client/2
          ]).

/** <module> The unknowns of the simplex tableau

A node stands for a constrained variable, or for the expression in an inequality (a slack). It is
changed with setarg/3, so backtracking restores it.

    node(Id, Row, Place, Lower, Upper, Users, Excluded, Mark, Client)

  - Id is a number that grows with each new node of a store.
  - Row gives its value in terms of the non-basic nodes; see library(clpq/rows).
  - Place is `basic`, or says where a non-basic node rests: at its `lower` or `upper` bound, or
    `free` if it has neither.
  - Lower and Upper are `none` or bound(Value, Relation), where Relation is `<` if it is strict and
    `=<` if not.
  - Users holds the basic nodes whose rows mention this one. It may also hold repeats, and nodes
    whose rows no longer do.
  - Excluded lists the values that it must not take.
  - Mark is scratch space for a traversal.
  - Client is `none`, or ties the node to a Prolog variable; see library(clpq/variables).

Nodes refer to each other in cycles, so they are compared by Id or with same_term/2. Inner loops
read them with arg/3, which is compiled in line, and all else uses the predicates here.
*/

%!  store(+Field, -Store) is det.
%
%   Store is store(Field, LastId, _), which numbers the nodes of Field. Its free variable makes
%   copy_term/2 copy it, and so the nodes of a copied variable can be told from the originals.
store(Field, Store) :-
    store_key(Field, Key),
    (   nb_current(Key, Store),
        Store = store(_, _, _)
    ->  true
    ;   Store = store(Field, 0, _),
        b_setval(Key, Store)
    ).

store_key(clpq, '$clpq').
store_key(clpr, '$clpr').

%!  next_id(+Store, -Id) is det.
%
%   Id is greater than any that Store has given.
next_id(Store, Id) :-
    arg(2, Store, Last),
    Id is Last + 1,
    setarg(2, Store, Id).

%!  new_node(+Store, ?Row, +Place, +Client, -Node) is det.
%
%   Node has no bounds and no users.
new_node(Store, Row, Place, Client, node(Id, Row, Place, none, none, [], [], [], Client)) :-
    next_id(Store, Id).

%!  id(+Node, -Id) is det.
%!  row(+Node, -Row) is det.
%!  place(+Node, -Place) is det.
%!  bound(+Side, +Node, -Bound) is det.
%!  users(+Node, -Users) is det.
%!  excluded(+Node, -Values) is det.
%!  mark(+Node, -Mark) is det.
%!  client(+Node, -Client) is det.
%
%   Read a field. Side is `lower` or `upper`.
id(Node, Id) :- arg(1, Node, Id).
row(Node, Row) :- arg(2, Node, Row).
place(Node, Place) :- arg(3, Node, Place).
bound(lower, Node, Bound) :- arg(4, Node, Bound).
bound(upper, Node, Bound) :- arg(5, Node, Bound).
users(Node, Users) :- arg(6, Node, Users).
excluded(Node, Values) :- arg(7, Node, Values).
mark(Node, Mark) :- arg(8, Node, Mark).
client(Node, Client) :- arg(9, Node, Client).

%!  set_id(+Node, +Id) is det.
%!  set_row(+Node, +Row) is det.
%!  set_place(+Node, +Place) is det.
%!  set_bound(+Side, +Node, +Bound) is det.
%!  set_users(+Node, +Users) is det.
%!  set_excluded(+Node, +Values) is det.
%!  set_mark(+Node, +Mark) is det.
%!  set_client(+Node, +Client) is det.
%
%   Replace a field, until backtracking.
set_id(Node, Id) :- setarg(1, Node, Id).
set_row(Node, Row) :- setarg(2, Node, Row).
set_place(Node, Place) :- setarg(3, Node, Place).
set_bound(lower, Node, Bound) :- setarg(4, Node, Bound).
set_bound(upper, Node, Bound) :- setarg(5, Node, Bound).
set_users(Node, Users) :- setarg(6, Node, Users).
set_excluded(Node, Values) :- setarg(7, Node, Values).
set_mark(Node, Mark) :- setarg(8, Node, Mark).
set_client(Node, Client) :- setarg(9, Node, Client).

%!  add_user(+Node, +User) is det.
%
%   Records that the row of User mentions Node.
add_user(Node, User) :-
    arg(6, Node, Users),
    setarg(6, Node, [User|Users]).
