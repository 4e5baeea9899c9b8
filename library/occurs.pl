:- module(occurs,
          [ contains_term/2, contains_var/2, free_of_term/2, free_of_var/2, occurrences_of_term/3,
            occurrences_of_var/3, sub_term/2, sub_term_shared_variables/3, sub_var/2
          ]).

/** <module> Finding and counting subterms

Names that end in `term` compare by unification, and those that end in `var` by ==/2.
*/

%!  sub_term(?Sub, +Term) is nondet.
%
%   Sub is Term or lies within it. Gives a term before its arguments, from left to right.
sub_term(Term, Term).
sub_term(Sub, Term) :-
    compound(Term),
    arg(_, Term, Argument),
    sub_term(Sub, Argument).

%!  sub_var(@Sub, +Term) is nondet.
%
%   Succeeds once for each subterm identical to Sub.
sub_var(Sub, Term) :-
    sub_term(Found, Term),
    Found == Sub.

%!  contains_term(?Sub, +Term) is semidet.
%
%   Sub unifies with a subterm of Term.
contains_term(Sub, Term) :-
    once(sub_term(Sub, Term)).

%!  contains_var(@Sub, +Term) is semidet.
%
%   Sub is identical to a subterm of Term.
contains_var(Sub, Term) :-
    once(sub_var(Sub, Term)).

%!  free_of_term(@Sub, +Term) is semidet.
%
%   No subterm of Term unifies with Sub.
free_of_term(Sub, Term) :-
    \+ sub_term(Sub, Term).

%!  free_of_var(@Sub, +Term) is semidet.
%
%   No subterm of Term is identical to Sub.
free_of_var(Sub, Term) :-
    \+ sub_var(Sub, Term).

%!  occurrences_of_term(@Sub, +Term, -Count) is det.
%
%   Count subterms of Term unify with Sub.
occurrences_of_term(Sub, Term, Count) :-
    aggregate_all(count, sub_term(Sub, Term), Count).

%!  occurrences_of_var(@Sub, +Term, -Count) is det.
%
%   Count subterms of Term are identical to Sub.
occurrences_of_var(Sub, Term, Count) :-
    aggregate_all(count, sub_var(Sub, Term), Count).

%!  sub_term_shared_variables(+Sub, +Term, -Variables) is det.
%
%   Variables is the ordered set of the variables of Sub, a subterm of Term, that also occur
%   elsewhere in Term.
sub_term_shared_variables(Sub, Term, Variables) :-
    term_variables(Sub, All),
    include(more_often_in(Term, Sub), All, Shared),
    sort(Shared, Variables).

more_often_in(Term, Sub, Variable) :-
    occurrences_of_var(Variable, Term, Everywhere),
    occurrences_of_var(Variable, Sub, Inside),
    Everywhere > Inside.
