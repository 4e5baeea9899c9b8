% Dijkstra's shortest paths over an N by N grid of asserted roads, with a heap and a balanced tree.

:- use_module(library(assoc)).
:- use_module(library(heaps)).

:- dynamic road/3.

answer(N, Farthest-Total) :-
    retractall(road(_, _, _)),
    forall(( between(1, N, X), between(1, N, Y), beside(N, X-Y, To) ), add_road(X-Y, To)),
    list_to_heap([0-(1-1)], Heap),
    empty_assoc(Empty),
    settle(Heap, Empty, Distances),
    assoc_to_values(Distances, Values),
    max_list(Values, Farthest),
    sum_list(Values, Total).

beside(N, X-Y, X1-Y1) :-
    member(DX/DY, [1/0, -1/0, 0/1, 0/ -1, 1/1, -1/ -1]),
    X1 is X + DX,
    Y1 is Y + DY,
    between(1, N, X1),
    between(1, N, Y1).

add_road(X-Y, X1-Y1) :-
    Cost is (X * 31 + Y * 17 + X1 * Y1) mod 23 + 1,
    assertz(road(X-Y, X1-Y1, Cost)).

settle(Heap0, Known0, Known) :-
    (   get_from_heap(Heap0, Distance, Place, Heap1)
    ->  (   get_assoc(Place, Known0, _)
        ->  settle(Heap1, Known0, Known)
        ;   put_assoc(Place, Known0, Distance, Known1),
            findall(Further-Next, ( road(Place, Next, Cost), Further is Distance + Cost ), Steps),
            foldl(enqueue, Steps, Heap1, Heap),
            settle(Heap, Known1, Known)
        )
    ;   Known = Known0
    ).

enqueue(Distance-Place, Heap0, Heap) :- add_to_heap(Heap0, Distance, Place, Heap).
