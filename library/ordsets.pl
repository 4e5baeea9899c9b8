:- module(ordsets,
          [ is_ordset/1, list_to_ord_set/2, ord_add_element/3, ord_del_element/3, ord_disjoint/2,
            ord_empty/1, ord_intersect/2, ord_intersect/3, ord_intersection/2, ord_intersection/3,
            ord_intersection/4, ord_memberchk/2, ord_selectchk/3, ord_seteq/2, ord_subset/2,
            ord_subtract/3, ord_symdiff/3, ord_union/2, ord_union/3, ord_union/4
          ]).

/** <module> Sets as sorted lists

A set is a list in the standard order of terms without duplicates, as sort/2 makes. The merging
loops carry the head of one list in an argument of its own, and so never rebuild a cell.
*/

%!  is_ordset(@Term) is semidet.
%
%   Term is a strictly ascending list.
is_ordset(Term) :-
    is_list(Term),
    sort(Term, Sorted),
    Sorted == Term.

%!  ord_empty(?Set) is semidet.
%
%   Set is empty.
ord_empty([]).

%!  ord_seteq(+Xs, +Ys) is semidet.
%
%   The two sets have the same elements.
ord_seteq(Xs, Ys) :-
    Xs == Ys.

%!  list_to_ord_set(+List, -Set) is det.
%
%   Set holds the elements of List.
list_to_ord_set(List, Set) :-
    sort(List, Set).

%!  ord_memberchk(@Element, +Set) is semidet.
%
%   Set holds a term identical to Element.
ord_memberchk(Element, Set) :-
    (   var(Set)
    ->  instantiation_error(Set)
    ;   Set = [X|Xs],
        compare(Order, Element, X),
        (   Order == (>)
        ->  ord_memberchk(Element, Xs)
        ;   Order == (=)
        )
    ).

%!  ord_add_element(+Set0, +Element, -Set) is det.
%
%   Set is Set0 with Element.
ord_add_element([], Element, [Element]).
ord_add_element([X|Xs], Element, Set) :-
    compare(Order, X, Element),
    (   Order == (<)
    ->  Set = [X|Rest],
        ord_add_element(Xs, Element, Rest)
    ;   Order == (=)
    ->  Set = [X|Xs]
    ;   Set = [Element, X|Xs]
    ).

%!  ord_del_element(+Set0, +Element, -Set) is det.
%
%   Set is Set0 without Element.
ord_del_element([], _, []).
ord_del_element([X|Xs], Element, Set) :-
    compare(Order, X, Element),
    (   Order == (<)
    ->  Set = [X|Rest],
        ord_del_element(Xs, Element, Rest)
    ;   Order == (=)
    ->  Set = Xs
    ;   Set = [X|Xs]
    ).

%!  ord_selectchk(+Element, ?Set, ?Rest) is semidet.
%
%   Set is Rest with Element, which Rest lacks.
ord_selectchk(Element, Set, Rest) :-
    (   is_list(Set)
    ->  ord_memberchk(Element, Set),
        ord_del_element(Set, Element, Rest)
    ;   var(Rest)
    ->  Set = [Element|Rest]
    ;   \+ ord_memberchk(Element, Rest),
        ord_add_element(Rest, Element, Set)
    ).

%!  ord_union(+Xs, +Ys, -Union) is det.
%
%   Union holds what is in either set.
ord_union([], Ys, Union) => Union = Ys.
ord_union([X|Xs], Ys, Union) => union(Ys, X, Xs, Union).

union([], X, Xs, Union) => Union = [X|Xs].
union([Y|Ys], X, Xs, Union) =>
    compare(Order, X, Y),
    (   Order == (<)
    ->  Union = [X|Rest],
        union(Xs, Y, Ys, Rest)
    ;   Order == (>)
    ->  Union = [Y|Rest],
        union(Ys, X, Xs, Rest)
    ;   Union = [X|Rest],
        ord_union(Xs, Ys, Rest)
    ).

%!  ord_union(+Sets, -Union) is det.
%
%   Union holds what is in any of Sets.
ord_union(Sets, Union) :-
    append(Sets, All),
    sort(All, Union).

%!  ord_union(+Xs, +Ys, -Union, -New) is det.
%
%   Union holds what is in either set, and New what is only in Ys.
ord_union(Xs, Ys, Union, New) :-
    ord_union(Xs, Ys, Union),
    ord_subtract(Ys, Xs, New).

%!  ord_intersection(+Xs, +Ys, -Common) is det.
%
%   Common holds what is in both sets.
ord_intersection([], _, []).
ord_intersection([X|Xs], Ys, Common) :-
    common(Ys, X, Xs, Common).

common([], _, _, []).
common([Y|Ys], X, Xs, Common) :-
    compare(Order, X, Y),
    (   Order == (<)
    ->  common(Xs, Y, Ys, Common)
    ;   Order == (>)
    ->  common(Ys, X, Xs, Common)
    ;   Common = [X|Rest],
        ord_intersection(Xs, Ys, Rest)
    ).

%!  ord_intersection(+Sets, -Common) is semidet.
%
%   Common holds what is in all of Sets. Fails if there are no sets.
ord_intersection([Set|Sets], Common) :-
    foldl(ord_intersection, Sets, Set, Common).

%!  ord_intersection(+Xs, +Ys, -Common, -Others) is det.
%
%   Common holds what is in both sets, and Others the rest of Ys.
ord_intersection(Xs, Ys, Common, Others) :-
    ord_intersection(Xs, Ys, Common),
    ord_subtract(Ys, Xs, Others).

%!  ord_intersect(+Xs, +Ys, -Common) is det.
%
%   An older name for ord_intersection/3.
ord_intersect(Xs, Ys, Common) :-
    ord_intersection(Xs, Ys, Common).

%!  ord_intersect(+Xs, +Ys) is semidet.
%
%   The two sets share an element.
ord_intersect([X|Xs], Ys) :-
    meets(Ys, X, Xs).

meets([Y|Ys], X, Xs) :-
    compare(Order, X, Y),
    (   Order == (<)
    ->  meets(Xs, Y, Ys)
    ;   Order == (>)
    ->  meets(Ys, X, Xs)
    ;   true
    ).

%!  ord_disjoint(+Xs, +Ys) is semidet.
%
%   The two sets share no element.
ord_disjoint(Xs, Ys) :-
    \+ ord_intersect(Xs, Ys).

%!  ord_subset(+Xs, +Ys) is semidet.
%
%   Every element of Xs is in Ys.
ord_subset([], _).
ord_subset([X|Xs], Ys) :-
    within(Ys, X, Xs).

within([Y|Ys], X, Xs) :-
    compare(Order, X, Y),
    (   Order == (>)
    ->  within(Ys, X, Xs)
    ;   Order == (=),
        ord_subset(Xs, Ys)
    ).

%!  ord_subtract(+Xs, +Ys, -Rest) is det.
%
%   Rest holds what is in Xs and not in Ys.
ord_subtract([], _, Rest) => Rest = [].
ord_subtract([X|Xs], Ys, Rest) => keep_unless(Ys, X, Xs, Rest).

keep_unless([], X, Xs, Rest) => Rest = [X|Xs].
keep_unless([Y|Ys], X, Xs, Rest) =>
    compare(Order, X, Y),
    (   Order == (<)
    ->  Rest = [X|Kept],
        drop_from(Xs, Y, Ys, Kept)
    ;   Order == (>)
    ->  keep_unless(Ys, X, Xs, Rest)
    ;   ord_subtract(Xs, Ys, Rest)
    ).

drop_from([], _, _, Rest) => Rest = [].
drop_from([X|Xs], Y, Ys, Rest) =>
    compare(Order, X, Y),
    (   Order == (<)
    ->  Rest = [X|Kept],
        drop_from(Xs, Y, Ys, Kept)
    ;   Order == (>)
    ->  keep_unless(Ys, X, Xs, Rest)
    ;   ord_subtract(Xs, Ys, Rest)
    ).

%!  ord_symdiff(+Xs, +Ys, -Difference) is det.
%
%   Difference holds what is in exactly one of the two sets.
ord_symdiff(Xs, Ys, Difference) :-
    ord_subtract(Xs, Ys, OnlyXs),
    ord_subtract(Ys, Xs, OnlyYs),
    ord_union(OnlyXs, OnlyYs, Difference).
