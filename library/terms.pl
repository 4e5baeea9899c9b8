:- module(terms,
          [ cyclic_term/1, foldsubterms/4, foldsubterms/5, mapargs/3, mapsubterms/3,
            mapsubterms_var/3, same_functor/2, same_functor/3, same_functor/4, subsumes/2,
            subsumes_chk/2, term_factorized/3, term_hash/2, term_hash/4, term_size/2,
            term_subsumer/3, term_variables/3, variant/2
          ]).

/** <module> Comparing, measuring and rewriting whole terms */

:- meta_predicate
    foldsubterms(3, +, +, -), foldsubterms(4, +, ?, +, -), mapargs(2, ?, ?), mapsubterms(2, ?, ?),
    mapsubterms_var(2, ?, ?).

%!  variant(@A, @B) is semidet.
%
%   Another name for =@=/2.
variant(A, B) :-
    A =@= B.

%!  subsumes_chk(@General, @Specific) is semidet.
%
%   An older name for subsumes_term/2.
subsumes_chk(General, Specific) :-
    subsumes_term(General, Specific).

%!  subsumes(?General, @Specific) is semidet.
%
%   Unifies the two, provided that binds nothing in Specific.
subsumes(General, Specific) :-
    subsumes_term(General, Specific),
    General = Specific.

%!  term_size(@Term, -Cells) is det.
%
%   Term takes up Cells words of memory, counting a shared part once.
term_size(Term, Cells) :-
    '$term_size'(Term, _, Cells).

%!  term_subsumer(+A, +B, -General) is det.
%
%   General is the most specific term that has both A and B as instances.
term_subsumer(A, B, General) :-
    generalise(A, B, Result, t, _),
    General = Result.

generalise(A, B, General, Seen0, Seen) :-
    (   A == B
    ->  General = A,
        Seen = Seen0
    ;   get_assoc(A-B, Seen0, General)
    ->  Seen = Seen0
    ;   put_assoc(A-B, Seen0, General, Seen1),
        (   compound(A),
            compound(B),
            same_functor(A, B)
        ->  same_shape(A, As, General, Generals),
            compound_name_arguments(B, _, Bs),
            foldl(generalise, As, Bs, Generals, Seen1, Seen)
        ;   Seen = Seen1
        )
    ).

same_shape(Term1, Arguments1, Term2, Arguments2) :-
    compound_name_arguments(Term1, Name, Arguments1),
    same_length(Arguments1, Arguments2),
    compound_name_arguments(Term2, Name, Arguments2).

%!  term_factorized(+Term, -Skeleton, -Bindings) is det.
%
%   Skeleton is Term with a variable for each compound that occurs more than once, and Bindings
%   holds Variable = Value for these. Term may be cyclic.
term_factorized(Term, Skeleton, Bindings) :-
    count_compounds(Term, t, Uses),
    factor(Uses, Term, Skeleton),
    assoc_to_list(Uses, Pairs),
    convlist(binding(Uses), Pairs, Bindings).

count_compounds(Term, Uses0, Uses) :-
    (   \+ compound(Term)
    ->  Uses = Uses0
    ;   get_assoc(Term, Uses0, _)
    ->  put_assoc(Term, Uses0, shared(_), Uses)
    ;   put_assoc(Term, Uses0, once, Uses1),
        compound_name_arguments(Term, _, Arguments),
        foldl(count_compounds, Arguments, Uses1, Uses)
    ).

factor(Uses, Term, Skeleton) :-
    (   \+ compound(Term)
    ->  Skeleton = Term
    ;   get_assoc(Term, Uses, shared(Variable))
    ->  Skeleton = Variable
    ;   mapargs(factor(Uses), Term, Skeleton)
    ).

binding(Uses, Term-shared(Variable), Variable = Value) :-
    mapargs(factor(Uses), Term, Value).

%!  same_functor(?A, ?B) is semidet.
%
%   A and B have the same name and arity.
same_functor(A, B) :-
    same_functor(A, B, _, _).

%!  same_functor(?A, ?B, ?Arity) is semidet.
%
%   A and B have the same name, and Arity.
same_functor(A, B, Arity) :-
    same_functor(A, B, _, Arity).

%!  same_functor(?A, ?B, ?Name, ?Arity) is semidet.
%
%   A and B both have this Name and Arity.
same_functor(A, B, Name, Arity) :-
    (   compound(A)
    ->  compound_name_arity(A, Name, Arity),
        ( var(B) -> true ; compound(B) ),
        compound_name_arity(B, Name, Arity)
    ;   nonvar(A)
    ->  A-A-0 = B-Name-Arity
    ;   nonvar(B)
    ->  same_functor(B, A, Name, Arity)
    ;   functor(A, Name, Arity),
        functor(B, Name, Arity)
    ).

%!  mapargs(:Goal, ?A, ?B) is nondet.
%
%   A and B have the same functor, and Goal relates their arguments position by position.
mapargs(Goal, A, B) :-
    same_functor(A, B),
    (   compound(A)
    ->  same_shape(A, As, B, Bs),
        maplist(Goal, As, Bs)
    ;   true
    ).

%!  mapsubterms(:Goal, +Term0, -Term) is det.
%
%   Replaces each outermost subterm Old, other than a variable, for which call(Goal, Old, New)
%   succeeds.
mapsubterms(Goal, Term0, Term) :-
    foldsubterms(replace_bound(Goal), Term0, Term, none, _).

replace_bound(Goal, Old, New, State, State) :-
    nonvar(Old),
    call(Goal, Old, New).

%!  mapsubterms_var(:Goal, +Term0, -Term) is det.
%
%   Like mapsubterms/3, but offers variables to Goal too.
mapsubterms_var(Goal, Term0, Term) :-
    foldsubterms(replace_any(Goal), Term0, Term, none, _).

replace_any(Goal, Old, New, State, State) :-
    call(Goal, Old, New).

%!  foldsubterms(:Goal, +Term, +Start, -End) is det.
%
%   Carries a value through each outermost subterm for which call(Goal, Sub, Before, After)
%   succeeds.
foldsubterms(Goal, Term, Start, End) :-
    foldsubterms(visit(Goal), Term, _, Start, End).

visit(Goal, Sub, Sub, Before, After) :-
    call(Goal, Sub, Before, After).

%!  foldsubterms(:Goal, +Term0, ?Term, +Start, -End) is det.
%
%   Maps and folds at once, by call(Goal, Old, New, Before, After). Of a list, Goal is offered the
%   whole and the elements but not the tails.
foldsubterms(Goal, Term0, Term, Start, End) :-
    (   call(Goal, Term0, Term, Start, End)
    ->  true
    ;   is_list(Term0)
    ->  foldl(foldsubterms(Goal), Term0, Term, Start, End)
    ;   compound(Term0)
    ->  same_functor(Term0, Term),
        same_shape(Term0, Olds, Term, News),
        foldl(foldsubterms(Goal), Olds, News, Start, End)
    ;   Term = Term0,
        End = Start
    ).
