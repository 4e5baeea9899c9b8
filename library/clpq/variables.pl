:- module(clpqr_variables,
          [ variable_node/3, pairs_row/4, node_variable/2, node_field/2, adopt/2,
            notes/2, add_note/3, pending/2, delay/4, wake/1, settle/1, unify_node/2
          ]).

/** <module> Prolog variables and their nodes

A constrained variable has its node as its attribute `clpqr`, and the node's client is
variable(Var, Store, Notes). A note is one of:

  - delayed(Woken, Goal, Shown): Goal runs once, when any variable that has the note is bound.
    Shown is what an answer says meanwhile.
  - ordering(Vars): a wish about the form of answers.
*/

:- use_module(library(clpq/feasibility)).
:- use_module(library(clpq/nodes)).
:- use_module(library(clpq/numbers)).
:- use_module(library(clpq/rows)).
:- use_module(library(clpq/tableau)).

:- meta_predicate delay(+, +, 0, +).

%!  variable_node(+Store, +Var, -Node) is det.
%
%   Node is that of Var, which gets one if it has none.
variable_node(Store, Var, Node) :-
    (   get_attr(Var, clpqr, Node)
    ->  adopt(Store, Node)
    ;   free_node(Store, variable(Var, Store, []), Node),
        put_attr(Var, clpqr, Node)
    ).

%!  adopt(+Store, +Node) is det.
%
%   Makes sure that Node, which has a variable, is numbered by Store. One that copy_term/2 or
%   findall/3 made has the Id of its original, so it and all that it is connected to get new ones,
%   in the same order.
adopt(Store, Node) :-
    client(Node, variable(Var, Owner, _)),
    (   same_term(Owner, Store)
    ->  true
    ;   arg(1, Owner, Field),
        arg(1, Store, Field)
    ->  component([Node], Nodes),
        maplist(forget_former_users, Nodes),
        maplist(renumber(Store), Nodes)
    ;   permission_error('mix CLP(Q) variables with', 'CLP(R) variables:', Var)
    ).

forget_former_users(Node) :-
    column(Node, _).

renumber(Store, Node) :-
    next_id(Store, Id),
    set_id(Node, Id),
    (   client(Node, variable(Var, _, Notes))
    ->  set_client(Node, variable(Var, Store, Notes))
    ;   true
    ).

%!  pairs_row(+Store, +Constant, +Pairs, -Row) is det.
%
%   Row is Constant plus Factor*Var for each Var-Factor.
pairs_row(Store, Constant, Pairs, Row) :-
    node_pairs(Pairs, Store, NodePairs),
    combination(Constant, NodePairs, Row).

node_pairs([], _, []).
node_pairs([Var-Factor|Pairs], Store, [Node-Factor|NodePairs]) :-
    variable_node(Store, Var, Node),
    node_pairs(Pairs, Store, NodePairs).

%!  node_variable(+Node, -Var) is semidet.
%
%   Node is the attribute of Var. One unification can bind several variables, so Var may have been
%   bound, or joined to another, by the time that the hook of an earlier one asks.
node_variable(Node, Var) :-
    client(Node, variable(Var, _, _)),
    get_attr(Var, clpqr, Own),
    same_term(Own, Node).

%!  node_field(+Node, -Field) is det.
%
%   Node, which has a variable, belongs to Field.
node_field(Node, Field) :-
    client(Node, variable(_, store(Field, _, _), _)).

%!  notes(+Node, -Notes) is det.
%
%   Notes are those of the variable of Node, latest first.
notes(Node, Notes) :-
    (   client(Node, variable(_, _, Found))
    ->  Notes = Found
    ;   Notes = []
    ).

%!  add_note(+Store, +Note, +Var) is det.
%
%   Var has Note.
add_note(Store, Note, Var) :-
    variable_node(Store, Var, Node),
    client(Node, variable(_, _, Notes)),
    set_client(Node, variable(Var, Store, [Note|Notes])).

%!  pending(+Node, -Delayed) is det.
%
%   Delayed are the notes of the goals that still wait for Node, oldest first.
pending(Node, Delayed) :-
    notes(Node, Notes),
    unwoken(Notes, [], Delayed).

unwoken([], Delayed, Delayed).
unwoken([Note|Notes], Later, Delayed) :-
    (   Note = delayed(Woken, _, _),
        var(Woken)
    ->  unwoken(Notes, [Note|Later], Delayed)
    ;   unwoken(Notes, Later, Delayed)
    ).

%!  delay(+Field, +Vars, :Goal, +Shown) is det.
%
%   Goal runs when one of Vars is bound.
delay(Field, Vars, Goal, Shown) :-
    store(Field, Store),
    maplist(add_note(Store, delayed(_, Goal, Shown)), Vars).

%!  wake(+Delayed) is nondet.
%
%   Runs those of the goals that have not run yet.
wake([]).
wake([delayed(Woken, Goal, _)|Delayed]) :-
    (   var(Woken)
    ->  Woken = true,
        call(Goal)
    ;   true
    ),
    wake(Delayed).

%!  settle(+Agenda) is nondet.
%
%   Repairs the tableau after a change, binds the variables that now have one value, and runs what
%   waited for them. All are bound at once, so that a woken goal sees none of them half done.
settle(Agenda) :-
    repair(Agenda, interior, Fixed),
    (   Fixed == []
    ->  true
    ;   release(Fixed, Vars, Values, Delayed),
        Vars = Values,
        wake(Delayed)
    ).

release([], [], [], []).
release([Node|Nodes], Vars, Values, Delayed) :-
    (   node_variable(Node, Var)
    ->  del_attr(Var, clpqr),
        value(Node, Value),
        Vars = [Var|MoreVars],
        Values = [Value|MoreValues],
        notes(Node, Notes),
        unwoken(Notes, MoreDelayed, Delayed),
        release(Nodes, MoreVars, MoreValues, MoreDelayed)
    ;   release(Nodes, Vars, Values, Delayed)
    ).

%!  unify_node(+Node, +Other) is nondet.
%
%   The variable of Node has been bound to Other.
unify_node(Node, Other) :-
    node_field(Node, Field),
    store(Field, Store),
    adopt(Store, Node),
    row(Node, Row),
    (   var(Other)
    ->  variable_node(Store, Other, OtherNode),
        row(OtherNode, OtherRow),
        notes(Node, Notes),
        include(subsumes_term(ordering(_)), Notes, Orderings),
        maplist(inherit(Store, Other), Orderings)
    ;   must_belong(Field, Other),
        field_number(Field, Other, Value),
        constant_row(Value, OtherRow)
    ),
    pending(Node, Delayed),
    set_client(Node, none),
    add_row(Row, -1, OtherRow, Difference),
    constrain(=, Difference, Store, Agenda, []),
    settle(Agenda),
    wake(Delayed).

inherit(Store, Var, Note) :-
    add_note(Store, Note, Var).

must_belong(clpq, Term) :-
    (   rational(Term)
    ->  true
    ;   type_error(rational, Term)
    ).
must_belong(clpr, Term) :-
    (   ( float(Term) ; integer(Term) )
    ->  true
    ;   type_error(real, Term)
    ).
