:- module(sort, [predsort/3, locale_sort/2]).

/** <module> Sorting by a comparison of your own */

:- '$declare'(loop, [predsort(3, +, -)]).

%!  predsort(:Compare, +List, -Sorted) is semidet.
%
%   Sorts List by call(Compare, Order, A, B), where Order is <, > or =. Of two elements that compare
%   as =, only the earlier is kept.
predsort(Compare, List, Sorted) :-
    must_be(list, List),
    length(List, Count),
    (   Count =:= 0
    ->  Sorted = []
    ;   sort_front(Count, Compare, List, _, Result),
        Sorted = Result
    ).

sort_front(1, _, [X|Rest], Rest, [X]) :-
    !.
sort_front(2, Compare, [X, Y|Rest], Rest, Sorted) :-
    !,
    call(Compare, Order, X, Y),
    two(Order, X, Y, Sorted),
    !.
sort_front(Count, Compare, List, Rest, Sorted) :-
    Half is Count // 2,
    Others is Count - Half,
    sort_front(Half, Compare, List, Middle, Xs),
    sort_front(Others, Compare, Middle, Rest, Ys),
    merge(Xs, Ys, Compare, Sorted).

two(<, X, Y, [X, Y]).
two(=, X, _, [X]).
two(>, X, Y, [Y, X]).

merge([], Ys, _, Ys).
merge([X|Xs], Ys, Compare, Merged) :-
    merge_onto(Ys, X, Xs, Compare, Merged).

merge_onto([], X, Xs, _, [X|Xs]).
merge_onto([Y|Ys], X, Xs, Compare, Merged) :-
    call(Compare, Order, X, Y),
    !,
    take(Order, X, Xs, Y, Ys, Compare, Merged).

take(<, X, Xs, Y, Ys, Compare, [X|Merged]) :-
    merge(Xs, [Y|Ys], Compare, Merged).
take(=, X, Xs, _, Ys, Compare, [X|Merged]) :-
    merge(Xs, Ys, Compare, Merged).
take(>, X, Xs, Y, Ys, Compare, [Y|Merged]) :-
    merge_onto(Ys, X, Xs, Compare, Merged).

%!  locale_sort(+Atoms, -Sorted) is det.
%
%   Sorts Atoms by character code, as in the C locale, and keeps duplicates.
locale_sort(Atoms, Sorted) :-
    map_list_to_pairs(atom_string, Atoms, Pairs),
    keysort(Pairs, InOrder),
    pairs_values(InOrder, Sorted).
