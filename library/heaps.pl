:- module(heaps,
          [ add_to_heap/4, delete_from_heap/4, empty_heap/1, get_from_heap/4, heap_size/2,
            heap_to_list/2, is_heap/1, list_to_heap/2, merge_heaps/3, min_of_heap/3, min_of_heap/5,
            singleton_heap/3
          ]).

/** <module> Priority queues, as pairing heaps

A heap is heap(Tree, Size), and a tree is `nil` or t(Key, Priority, Subtrees). The least priority in
the standard order of terms comes out first.
*/

%!  empty_heap(?Heap) is semidet.
%
%   Heap has no entries.
empty_heap(heap(nil, 0)).

%!  singleton_heap(?Heap, ?Priority, ?Key) is semidet.
%
%   Heap has this one entry.
singleton_heap(heap(t(Key, Priority, []), 1), Priority, Key).

%!  add_to_heap(+Heap0, +Priority, ?Key, -Heap) is det.
%
%   Heap is Heap0 with one more entry.
add_to_heap(heap(Tree0, Size0), Priority, Key, heap(Tree, Size)) :-
    link(Tree0, t(Key, Priority, []), Tree),
    Size is Size0 + 1.

link(nil, Tree, Tree).
link(t(K1, P1, Below1), Second, Tree) :-
    (   Second = t(K2, P2, Below2)
    ->  (   P1 @< P2
        ->  Tree = t(K1, P1, [Second|Below1])
        ;   Tree = t(K2, P2, [t(K1, P1, Below1)|Below2])
        )
    ;   Tree = t(K1, P1, Below1)
    ).

%!  get_from_heap(+Heap0, ?Priority, ?Key, -Heap) is semidet.
%
%   Takes out the entry with the least priority. Fails if there is none.
get_from_heap(heap(t(Key, Priority, Subtrees), Size0), Priority, Key, heap(Tree, Size)) :-
    link_in_pairs(Subtrees, Tree),
    Size is Size0 - 1.

link_in_pairs([], nil).
link_in_pairs([First|Others], Tree) :-
    (   Others = [Second|Rest]
    ->  link(First, Second, Pair),
        link_in_pairs(Rest, Linked),
        link(Pair, Linked, Tree)
    ;   Tree = First
    ).

%!  delete_from_heap(+Heap0, -Priority, +Key, -Heap) is semidet.
%
%   Takes out the first entry for Key, in time linear in the number before it.
delete_from_heap(Heap0, Priority, Key, Heap) :-
    get_from_heap(Heap0, FirstPriority, FirstKey, Rest),
    (   FirstPriority-FirstKey = Priority-Key
    ->  Heap = Rest
    ;   delete_from_heap(Rest, Priority, Key, Without),
        add_to_heap(Without, FirstPriority, FirstKey, Heap)
    ).

%!  heap_size(+Heap, -Size) is det.
%
%   Heap has Size entries.
heap_size(heap(_, Size), Size).

%!  heap_to_list(+Heap, -Pairs) is det.
%
%   Pairs holds Priority-Key for each entry, least priority first.
heap_to_list(Heap, Pairs) :-
    (   get_from_heap(Heap, Priority, Key, Rest)
    ->  Pairs = [Priority-Key|Later],
        heap_to_list(Rest, Later)
    ;   empty_heap(Heap),
        Pairs = []
    ).

%!  list_to_heap(+Pairs, -Heap) is det.
%
%   Heap holds the Priority-Key Pairs.
list_to_heap(Pairs, Heap) :-
    add_all(Pairs, heap(nil, 0), Heap).

add_all([], Heap, Heap).
add_all([Priority-Key|Pairs], Heap0, Heap) :-
    add_to_heap(Heap0, Priority, Key, Heap1),
    add_all(Pairs, Heap1, Heap).

%!  merge_heaps(+Heap1, +Heap2, -Heap) is det.
%
%   Heap holds the entries of both.
merge_heaps(heap(Tree1, Size1), heap(Tree2, Size2), heap(Tree, Size)) :-
    link(Tree1, Tree2, Tree),
    Size is Size1 + Size2.

%!  min_of_heap(+Heap, ?Priority, ?Key) is semidet.
%
%   The entry with the least priority.
min_of_heap(heap(t(Key, Priority, _), _), Priority, Key).

%!  min_of_heap(+Heap, ?Priority1, ?Key1, ?Priority2, ?Key2) is semidet.
%
%   The two entries with the least priorities.
min_of_heap(Heap, Priority1, Key1, Priority2, Key2) :-
    get_from_heap(Heap, Priority1, Key1, Rest),
    min_of_heap(Rest, Priority2, Key2).

%!  is_heap(@Term) is semidet.
%
%   Term is a well-ordered heap.
is_heap(heap(nil, Size)) => Size == 0.
is_heap(heap(t(Key, Priority, Subtrees), Size)) =>
    count_ordered(Priority, t(Key, Priority, Subtrees), 0, Count),
    Size == Count.
is_heap(_) => fail.

count_ordered(Least, t(_, Priority, Subtrees), Before, Count) =>
    Least @=< Priority,
    is_list(Subtrees),
    Here is Before + 1,
    foldl(count_ordered(Priority), Subtrees, Here, Count).
count_ordered(_, _, _, _) => fail.
