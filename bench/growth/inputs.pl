% What the jobs work on.
:- module(growth_inputs, [nested/4, each/3, fresh/1, repeated/3, shuffled/2, wide/2]).

:- meta_predicate each(+, -, 0).

% Runs Goal for each I up to Size.
each(Size, I, Goal) :- forall(between(1, Size, I), Goal).

shuffled(Size, Numbers) :- numlist(1, Size, Sorted), random_permutation(Sorted, Numbers).

% A compound whose arguments are the numbers up to Size.
wide(Size, Term) :- numlist(1, Size, Numbers), Term =.. [f|Numbers].

% The parts joined by a binary functor, nested to the `left` or the `right`.
nested(left, Name, [First|Parts], Term) :- foldl(after(Name), Parts, First, Term).
nested(right, Name, Parts, Term) :- reverse(Parts, [Last|Rest]), foldl(before(Name), Rest, Last, Term).

after(Name, Part, Others, Term) :- Term =.. [Name, Others, Part].
before(Name, Part, Others, Term) :- Term =.. [Name, Part, Others].

repeated(Size, Text, String) :-
    length(Texts, Size),
    maplist(=(Text), Texts),
    atomic_list_concat(Texts, Atom),
    atom_string(Atom, String).

% A name that no earlier run has used.
fresh(Name) :- gensym(fresh, Name).
