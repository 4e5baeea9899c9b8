% Finish ancestor/2, and then press Check.

parent(ann, bob).
parent(bob, cy).
parent(cy, di).

grandparent(X, Z) :-
    parent(X, Y),
    parent(Y, Z).

% A parent, or a parent of an ancestor.
ancestor(X, Y) :-
    parent(X, Y).
