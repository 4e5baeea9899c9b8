:- module(ugraphs,
          [ add_edges/3, add_vertices/3, complement/2, compose/3, connect_ugraph/3, del_edges/3,
            del_vertices/3, edges/2, neighbors/3, neighbours/3, reachable/3, top_sort/2, top_sort/3,
            transitive_closure/2, transpose_ugraph/2, ugraph_union/3, vertices/2,
            vertices_edges_to_ugraph/3
          ]).

/** <module> Directed graphs without weights

A graph is a list of Vertex-Neighbours, sorted on Vertex, where Neighbours is an ordered set.
*/

%!  vertices(+Graph, -Vertices) is det.
%
%   Vertices is the ordered set of the vertices of Graph.
vertices(Graph, Vertices) :-
    pairs_keys(Graph, Vertices).

%!  edges(+Graph, -Edges) is det.
%
%   Edges is the ordered set of From-To for the edges of Graph.
edges(Graph, Edges) :-
    foldl(edges_from, Graph, Edges, []).

edges_from(From-Neighbours, Edges, Tail) :-
    foldl(edge(From), Neighbours, Edges, Tail).

edge(From, To, [From-To|Tail], Tail).

%!  vertices_edges_to_ugraph(+Vertices, +Edges, -Graph) is det.
%
%   Graph has the From-To Edges, their ends, and Vertices.
vertices_edges_to_ugraph(Vertices, Edges, Graph) :-
    sort(Edges, SortedEdges),
    pairs_keys_values(SortedEdges, Froms, Tos),
    append([Vertices, Froms, Tos], Mentioned),
    sort(Mentioned, All),
    group_pairs_by_key(SortedEdges, Groups),
    fill_in(All, Groups, Graph).

fill_in([], _, []).
fill_in([Vertex|Vertices], Groups, [Vertex-Neighbours|Graph]) :-
    (   Groups = [From-Tos|Rest],
        From == Vertex
    ->  Neighbours = Tos,
        fill_in(Vertices, Rest, Graph)
    ;   Neighbours = [],
        fill_in(Vertices, Groups, Graph)
    ).

%!  add_vertices(+Graph0, +Vertices, -Graph) is det.
%
%   Graph is Graph0 with Vertices.
add_vertices(Graph0, Vertices, Graph) :-
    vertices_edges_to_ugraph(Vertices, [], Added),
    ugraph_union(Graph0, Added, Graph).

%!  add_edges(+Graph0, +Edges, -Graph) is det.
%
%   Graph is Graph0 with Edges and their ends.
add_edges(Graph0, Edges, Graph) :-
    vertices_edges_to_ugraph([], Edges, Added),
    ugraph_union(Graph0, Added, Graph).

%!  ugraph_union(+Graph1, +Graph2, -Graph) is det.
%
%   Graph has the vertices and edges of both.
ugraph_union(Graph1, Graph2, Graph) :-
    append(Graph1, Graph2, Both),
    keysort(Both, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(merged, Groups, Graph).

merged(Vertex-Sets, Vertex-Neighbours) :-
    ord_union(Sets, Neighbours).

%!  del_vertices(+Graph0, +Vertices, -Graph) is det.
%
%   Graph is Graph0 without Vertices and the edges that touch them.
del_vertices(Graph0, Vertices, Graph) :-
    sort(Vertices, Gone),
    convlist(survivor(Gone), Graph0, Graph).

survivor(Gone, Vertex-Neighbours0, Vertex-Neighbours) :-
    \+ ord_memberchk(Vertex, Gone),
    ord_subtract(Neighbours0, Gone, Neighbours).

%!  del_edges(+Graph0, +Edges, -Graph) is det.
%
%   Graph is Graph0 without Edges. It keeps every vertex.
del_edges(Graph0, Edges, Graph) :-
    sort(Edges, Gone),
    edges(Graph0, All),
    ord_subtract(All, Gone, Kept),
    group_pairs_by_key(Kept, Groups),
    vertices(Graph0, Vertices),
    fill_in(Vertices, Groups, Graph).

%!  neighbours(+Vertex, +Graph, -Neighbours) is semidet.
%
%   Neighbours is the ordered set of vertices that Vertex has an edge to.
neighbours(Vertex, [From-Tos|Graph], Neighbours) :-
    (   From == Vertex
    ->  Neighbours = Tos
    ;   neighbours(Vertex, Graph, Neighbours)
    ).

%!  neighbors(+Vertex, +Graph, -Neighbours) is semidet.
%
%   Another spelling of neighbours/3.
neighbors(Vertex, Graph, Neighbours) :-
    neighbours(Vertex, Graph, Neighbours).

%!  transpose_ugraph(+Graph, -Transposed) is det.
%
%   Transposed is Graph with every edge turned round.
transpose_ugraph(Graph, Transposed) :-
    vertices(Graph, Vertices),
    edges(Graph, Edges),
    transpose_pairs(Edges, Turned),
    vertices_edges_to_ugraph(Vertices, Turned, Transposed).

%!  complement(+Graph, -Complement) is det.
%
%   Complement has an edge between two different vertices exactly where Graph has none.
complement(Graph, Complement) :-
    vertices(Graph, Vertices),
    maplist(strangers(Vertices), Graph, Complement).

strangers(Vertices, Vertex-Neighbours, Vertex-Strangers) :-
    sort([Vertex|Neighbours], Known),
    ord_subtract(Vertices, Known, Strangers).

%!  compose(+First, +Second, -Graph) is det.
%
%   Graph has an edge wherever one of First is followed by one of Second.
compose(First, Second, Graph) :-
    vertices(Second, Vertices),
    add_vertices(First, Vertices, Starts),
    list_to_assoc(Second, Index),
    maplist(two_steps(Index), Starts, Graph).

two_steps(Index, Vertex-Middles, Vertex-Ends) :-
    convlist(successors(Index), Middles, Sets),
    ord_union(Sets, Ends).

successors(Index, Vertex, Neighbours) :-
    get_assoc(Vertex, Index, Neighbours).

%!  reachable(+Vertex, +Graph, -Vertices) is semidet.
%
%   Vertices is the ordered set of Vertex and all that a path from it leads to.
reachable(Vertex, Graph, Vertices) :-
    list_to_assoc(Graph, Index),
    successors(Index, Vertex, _),
    explore([Vertex], Index, t, Vertices).

explore([], _, Seen, Vertices) :-
    assoc_to_keys(Seen, Vertices).
explore([Vertex|Stack], Index, Seen0, Vertices) :-
    (   get_assoc(Vertex, Seen0, _)
    ->  explore(Stack, Index, Seen0, Vertices)
    ;   put_assoc(Vertex, Seen0, true, Seen),
        (   successors(Index, Vertex, Neighbours)
        ->  append(Neighbours, Stack, Next)
        ;   Next = Stack
        ),
        explore(Next, Index, Seen, Vertices)
    ).

%!  transitive_closure(+Graph, -Closure) is det.
%
%   Closure has an edge wherever Graph has a path of one edge or more.
transitive_closure(Graph, Closure) :-
    list_to_assoc(Graph, Index),
    maplist(descendants(Index), Graph, Closure).

descendants(Index, Vertex-Neighbours, Vertex-Descendants) :-
    explore(Neighbours, Index, t, Descendants).

%!  top_sort(+Graph, -Sorted) is semidet.
%
%   Sorted lists the vertices so that every edge points forwards. Fails if Graph has a cycle.
top_sort(Graph, Sorted) :-
    maplist(unentered, Graph, Pairs),
    list_to_assoc(Pairs, Index),
    edges(Graph, Edges),
    pairs_values(Edges, Targets),
    maplist(count_entry(Index), Targets),
    convlist(source, Pairs, Sources),
    peel(Sources, Index, Order),
    same_length(Order, Graph),
    Sorted = Order.

unentered(Vertex-Neighbours, Vertex-entries(0, Neighbours)).

count_entry(Index, Vertex) :-
    change_entries(Index, Vertex, 1, _).

change_entries(Index, Vertex, Change, Count) :-
    get_assoc(Vertex, Index, Entries),
    arg(1, Entries, Before),
    Count is Before + Change,
    setarg(1, Entries, Count).

source(Vertex-entries(0, _), Vertex).

peel([], _, []).
peel([Vertex|Ready0], Index, [Vertex|Order]) :-
    get_assoc(Vertex, Index, entries(_, Neighbours)),
    foldl(release(Index), Neighbours, Ready0, Ready),
    peel(Ready, Index, Order).

release(Index, Vertex, Ready0, Ready) :-
    change_entries(Index, Vertex, -1, Count),
    (   Count =:= 0
    ->  Ready = [Vertex|Ready0]
    ;   Ready = Ready0
    ).

%!  top_sort(+Graph, ?Tail, -Sorted) is semidet.
%
%   Like top_sort/2, with Sorted ending in Tail.
top_sort(Graph, Tail, Sorted) :-
    top_sort(Graph, Order),
    append(Order, Tail, Sorted).

%!  connect_ugraph(+Graph0, -Start, -Graph) is det.
%
%   Graph is Graph0 with a new least vertex, Start, that has an edge to every other.
connect_ugraph([], 0, []).
connect_ugraph([First-Neighbours|Rest], Start, [Start-Vertices, First-Neighbours|Rest]) :-
    vertices([First-Neighbours|Rest], Vertices),
    must_be(nonvar, First),
    (   number(First)
    ->  Start is First - 1
    ;   Start = 0
    ).
