% Ann invites those whom she knows, unless busy.
% Try a query under "Search tree" and "Why" too.

friend(ann, bob).
friend(ann, cy).
friend(bob, cy).
friend(bob, di).

busy(bob).

knows(X, Y) :- friend(X, Y).
knows(X, Z) :- friend(X, Y), friend(Y, Z).

invited(Guest) :-
    knows(ann, Guest),
    \+ busy(Guest).

% The cut removes the other ways to go on.
first_guest(Guest) :-
    invited(Guest),
    !.
