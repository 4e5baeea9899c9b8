:- module(lists,
          [ append/2, append/3, clumped/2, delete/3, flatten/2, intersection/3, is_set/1, last/2,
            list_to_set/2, max_list/2, max_member/2, max_member/3, member/2, memberchk/2,
            min_list/2, min_member/2, min_member/3, nextto/3, nth0/3, nth0/4, nth1/3, nth1/4,
            numlist/3, permutation/2, prefix/2, proper_length/2, reverse/2, same_length/2,
            select/3, select/4, selectchk/3, selectchk/4, subset/2, subtract/3, sum_list/2,
            sumlist/2, union/3
          ]).

/** <module> Lists

Several predicates look one element ahead, so that the last answer leaves no choice point.
*/

:- meta_predicate max_member(2, -, +), min_member(2, -, +).

%!  member(?Element, ?List) is nondet.
%
%   Element occurs in List.
member(Element, [First|Rest]) :-
    member_(Rest, Element, First).

member_(_, Element, Element).
member_([Next|Rest], Element, _) :-
    member_(Rest, Element, Next).

%!  append(?Front, ?Back, ?Whole) is nondet.
%
%   Whole is Front followed by Back.
append([], Back, Back).
append([X|Front], Back, [X|Whole]) :-
    append(Front, Back, Whole).

%!  append(+Lists, ?Whole) is nondet.
%
%   Whole is all of Lists, one after another.
append(Lists, Whole) :-
    require_list(Lists),
    append_all(Lists, Whole).

append_all([], []).
append_all([List|Lists], Whole) :-
    append(List, Rest, Whole),
    append_all(Lists, Rest).

require_list(List) :-
    (   is_list(List)
    ->  true
    ;   must_be(list, List)
    ).

%!  prefix(?Front, ?Whole) is nondet.
%
%   Whole starts with Front.
prefix(Front, Whole) :-
    append(Front, _, Whole).

%!  select(?Element, ?List, ?Rest) is nondet.
%
%   Rest is List without one occurrence of Element.
select(Element, [First|Others], Rest) :-
    select_(Others, First, Element, Rest).

select_(Others, Element, Element, Others).
select_([Next|Others], Skipped, Element, [Skipped|Rest]) :-
    select_(Others, Next, Element, Rest).

%!  selectchk(?Element, +List, -Rest) is semidet.
%
%   Rest is List without the first element that unifies with Element.
selectchk(Element, List, Rest) :-
    select(Element, List, Found),
    !,
    Rest = Found.

%!  select(?Old, ?Olds, ?New, ?News) is nondet.
%
%   News is Olds with one occurrence of Old replaced by New.
select(Old, Olds, New, News) :-
    replace(Olds, Old, New, News).

replace([Old|Rest], Old, New, [New|Rest]).
replace([X|Olds], Old, New, [X|News]) :-
    replace(Olds, Old, New, News).

%!  selectchk(?Old, ?Olds, ?New, ?News) is semidet.
%
%   The first answer of select/4.
selectchk(Old, Olds, New, News) :-
    replace(Olds, Old, New, News),
    !.

%!  nextto(?Left, ?Right, ?List) is nondet.
%
%   Right comes straight after Left in List.
nextto(Left, Right, [Left, Right|_]).
nextto(Left, Right, [_|Rest]) :-
    nextto(Left, Right, Rest).

%!  delete(+List, @Unwanted, -Rest) is det.
%
%   Rest is List without the elements that would unify with Unwanted.
delete([], _, []).
delete([X|Xs], Unwanted, Rest) :-
    (   X \= Unwanted
    ->  Rest = [X|Kept],
        delete(Xs, Unwanted, Kept)
    ;   delete(Xs, Unwanted, Rest)
    ).

%!  nth0(?Index, ?List, ?Element) is nondet.
%
%   Element is at Index in List, counting from 0.
nth0(Index, List, Element) :-
    (   integer(Index)
    ->  '$element_at'(Index, List, Element)
    ;   any_position(Index, 0, List, Element)
    ).

%!  nth1(?Index, ?List, ?Element) is nondet.
%
%   Element is at Index in List, counting from 1.
nth1(Index, List, Element) :-
    (   integer(Index)
    ->  Skip is Index - 1,
        '$element_at'(Skip, List, Element)
    ;   any_position(Index, 1, List, Element)
    ).

any_position(Index, Base, List, Element) :-
    (   var(Index)
    ->  List = [First|Rest],
        position(Rest, First, Element, Base, Index)
    ;   type_error(integer, Index)
    ).

position(_, Element, Element, Index, Index).
position([Next|Rest], _, Element, Here, Index) :-
    There is Here + 1,
    position(Rest, Next, Element, There, Index).

%!  nth0(?Index, ?List, ?Element, ?Rest) is nondet.
%
%   Element is at Index in List, counting from 0, and Rest holds the other elements.
nth0(Index, List, Element, Rest) :-
    select_nth(Index, 0, nonneg, List, Element, Rest).

%!  nth1(?Index, ?List, ?Element, ?Rest) is nondet.
%
%   Element is at Index in List, counting from 1, and Rest holds the other elements.
nth1(Index, List, Element, Rest) :-
    select_nth(Index, 1, positive_integer, List, Element, Rest).

select_nth(Index, Base, Type, List, Element, Rest) :-
    (   var(Index)
    ->  select_position(List, Element, Rest, Base, Index)
    ;   integer(Index),
        Index >= Base
    ->  Skip is Index - Base,
        select_at(Skip, List, Element, Rest)
    ;   type_error(Type, Index)
    ).

select_position([Element|Rest], Element, Rest, Index, Index).
select_position([X|List], Element, [X|Rest], Here, Index) :-
    There is Here + 1,
    select_position(List, Element, Rest, There, Index).

select_at(Skip, [X|List], Element, Rest) :-
    (   Skip =:= 0
    ->  Element = X,
        Rest = List
    ;   Rest = [X|Others],
        Left is Skip - 1,
        select_at(Left, List, Element, Others)
    ).

%!  last(?List, ?Last) is nondet.
%
%   Last ends List.
last([First|Rest], Last) :-
    last_(Rest, First, Last).

last_([], Last, Last).
last_([Next|Rest], _, Last) :-
    last_(Rest, Next, Last).

%!  proper_length(@List, -Length) is semidet.
%
%   List is a complete list of Length elements.
proper_length(List, Length) :-
    '$skip_list'(Count, List, Tail),
    Tail == [],
    Length = Count.

%!  same_length(?Xs, ?Ys) is nondet.
%
%   The two lists are equally long.
same_length([], []).
same_length([_|Xs], [_|Ys]) :-
    same_length(Xs, Ys).

%!  reverse(?List, ?Reversed) is nondet.
%
%   Reversed is List from back to front. Deterministic if either is a complete list.
reverse(List, Reversed) :-
    (   is_list(List)
    ->  true
    ;   same_length(Reversed, List)
    ),
    reverse_onto(List, [], Reversed).

reverse_onto([], Reversed, Reversed).
reverse_onto([X|Xs], Seen, Reversed) :-
    reverse_onto(Xs, [X|Seen], Reversed).

%!  permutation(?Xs, ?Ys) is nondet.
%
%   Ys holds the elements of Xs in some order.
permutation(Xs, Ys) :-
    '$skip_list'(XCount, Xs, XTail),
    '$skip_list'(YCount, Ys, YTail),
    require_list_end(XTail, Xs),
    require_list_end(YTail, Ys),
    (   XTail == []
    ->  length(Ys, XCount)
    ;   YTail == []
    ->  length(Xs, YCount)
    ;   length(Xs, Count),
        length(Ys, Count)
    ),
    permute(Xs, Ys).

require_list_end(Tail, List) :-
    (   var(Tail)
    ->  true
    ;   Tail == []
    ->  true
    ;   type_error(list, List)
    ).

permute([], []).
permute([X|Xs], [Y|Ys]) :-
    select_(Xs, X, Y, Rest),
    permute(Rest, Ys).

%!  flatten(+Nested, -Flat) is det.
%
%   Flat holds the leaves of Nested, which may hold lists within lists, from left to right.
flatten(Nested, Flat) :-
    leaves(Nested, Leaves, []),
    Flat = Leaves.

leaves(Tree, Leaves, Tail) :-
    (   var(Tree)
    ->  Leaves = [Tree|Tail]
    ;   Tree = [First|Rest]
    ->  leaves(First, Leaves, Middle),
        leaves(Rest, Middle, Tail)
    ;   Tree == []
    ->  Leaves = Tail
    ;   Leaves = [Tree|Tail]
    ).

%!  clumped(+Items, -Runs) is det.
%
%   Runs holds Item-Count for each run of identical neighbours in Items.
clumped([], []).
clumped([Item|Items], [Item-Count|Runs]) :-
    run_length(Items, Item, 1, Count, Rest),
    clumped(Rest, Runs).

run_length(Items, Item, Seen, Count, Rest) :-
    (   Items = [Next|Later],
        Next == Item
    ->  More is Seen + 1,
        run_length(Later, Item, More, Count, Rest)
    ;   Count = Seen,
        Rest = Items
    ).

%!  max_member(-Max, +List) is semidet.
%
%   Max is the last element of List in the standard order of terms. Fails on the empty list.
max_member(Max, [First|Rest]) => latest(Rest, First, Max).
max_member(_, []) => fail.

latest([], Best, Max) => Max = Best.
latest([X|Xs], Best, Max) =>
    (   X @> Best
    ->  latest(Xs, X, Max)
    ;   latest(Xs, Best, Max)
    ).

%!  min_member(-Min, +List) is semidet.
%
%   Min is the first element of List in the standard order of terms. Fails on the empty list.
min_member(Min, [First|Rest]) => earliest(Rest, First, Min).
min_member(_, []) => fail.

earliest([], Best, Min) => Min = Best.
earliest([X|Xs], Best, Min) =>
    (   X @< Best
    ->  earliest(Xs, X, Min)
    ;   earliest(Xs, Best, Min)
    ).

%!  max_member(:AtMost, -Max, +List) is semidet.
%
%   Max is the greatest element of List, where AtMost compares two elements like @=</2.
max_member(AtMost, Max, [First|Rest]) => foldl(greater(AtMost), Rest, First, Max).
max_member(_, _, []) => fail.

greater(AtMost, X, Best, Next) :-
    (   call(AtMost, X, Best)
    ->  Next = Best
    ;   Next = X
    ).

%!  min_member(:AtMost, -Min, +List) is semidet.
%
%   Min is the least element of List, where AtMost compares two elements like @=</2.
min_member(AtMost, Min, [First|Rest]) => foldl(lesser(AtMost), Rest, First, Min).
min_member(_, _, []) => fail.

lesser(AtMost, X, Best, Next) :-
    (   call(AtMost, Best, X)
    ->  Next = Best
    ;   Next = X
    ).

%!  sum_list(+Numbers, -Sum) is det.
%
%   Sum is the total of Numbers.
sum_list(Numbers, Sum) :-
    (   '$sum_integers'(Numbers, Total)
    ->  Sum = Total
    ;   sum_list(Numbers, 0, Sum)
    ).

sum_list([], Total, Sum) => Sum = Total.
sum_list([X|Xs], Total, Sum) =>
    Next is Total + X,
    sum_list(Xs, Next, Sum).

%!  sumlist(+Numbers, -Sum) is det.
%
%   An older name for sum_list/2.
sumlist(Numbers, Sum) :-
    sum_list(Numbers, Sum).

%!  max_list(+Numbers, -Max) is semidet.
%
%   Max is the greatest of Numbers. Fails on the empty list.
max_list([], _) => fail.
max_list([First|Rest], Max) => max_list(Rest, First, Max).

max_list([], Best, Max) => Max = Best.
max_list([X|Xs], Best, Max) =>
    Next is max(Best, X),
    max_list(Xs, Next, Max).

%!  min_list(+Numbers, -Min) is semidet.
%
%   Min is the least of Numbers. Fails on the empty list.
min_list([], _) => fail.
min_list([First|Rest], Min) => min_list(Rest, First, Min).

min_list([], Best, Min) => Min = Best.
min_list([X|Xs], Best, Min) =>
    Next is min(Best, X),
    min_list(Xs, Next, Min).

%!  is_set(@List) is semidet.
%
%   List is a complete list in which no two elements are identical.
is_set(List) :-
    proper_length(List, Length),
    sort(List, Distinct),
    length(Distinct, Length).

%!  list_to_set(+List, -Set) is det.
%
%   Set is List with only the first of any identical elements.
list_to_set(List, Set) :-
    require_list(List),
    numbered(List, 0, Numbered),
    sort(1, @<, Numbered, Firsts),
    sort(2, @<, Firsts, InOrder),
    unnumbered(InOrder, Set).

numbered([], _, []).
numbered([X|Xs], Index, [X-Index|Pairs]) :-
    Next is Index + 1,
    numbered(Xs, Next, Pairs).

unnumbered([], []).
unnumbered([X-_|Pairs], [X|Xs]) :-
    unnumbered(Pairs, Xs).

%!  intersection(+Xs, +Ys, -Common) is det.
%
%   Common holds the elements of Xs that unify with one of Ys.
intersection([], _, Common) => Common = [].
intersection([X|Xs], Ys, Common) =>
    (   memberchk(X, Ys)
    ->  Common = [X|Rest],
        intersection(Xs, Ys, Rest)
    ;   intersection(Xs, Ys, Common)
    ).

%!  union(+Xs, +Ys, -Union) is det.
%
%   Union holds the elements of Xs that are not in Ys, and then Ys.
union([], Ys, Union) => Union = Ys.
union([X|Xs], Ys, Union) =>
    (   memberchk(X, Ys)
    ->  union(Xs, Ys, Union)
    ;   Union = [X|Rest],
        union(Xs, Ys, Rest)
    ).

%!  subset(+Xs, +Ys) is semidet.
%
%   Every element of Xs unifies with one of Ys.
subset([], _) => true.
subset([X|Xs], Ys) =>
    memberchk(X, Ys),
    subset(Xs, Ys).

%!  subtract(+Xs, +Ys, -Rest) is det.
%
%   Rest holds the elements of Xs that unify with none of Ys.
subtract([], _, Rest) => Rest = [].
subtract([X|Xs], Ys, Rest) =>
    (   memberchk(X, Ys)
    ->  subtract(Xs, Ys, Rest)
    ;   Rest = [X|Kept],
        subtract(Xs, Ys, Kept)
    ).
