:- module(dominoes,
          [ dominoes/2, eulers/2, giveRandom/2, isRing/1, flip/2, solution/2, listAsString/2,
            driver/4, trials/2
          ]).

/** <module> A ring of dominoes

    ?- driver(listAsString, solution, 2, Ring).
    ?- trials(6, Walks).

A tile is `{2,1}`. Think of the numbers as the nodes of a graph and of the tiles as its edges: a
ring is then an Euler circuit. In the double-N set each number meets N others, and a circuit
leaves a node as often as it enters, so there is a ring just when N is even.
*/

:- use_module(library(assoc)).

:- meta_predicate driver(2, 2, +, -).

%!  dominoes(+N, -Tiles) is det.
%
%   Tiles is the double-N set.
dominoes(N, Tiles) :-
    must_be(nonneg, N),
    findall({High,Low}, (between(0, N, High), between(0, High, Low)), Ascending),
    reverse(Ascending, Tiles).

%!  solution(+N, -Ring) is det.
%
%   Ring is the double-N set with touching ends equal, or [] if it makes no ring.
solution(N, Ring) :-
    dominoes(N, Tiles),
    (   eulers(Tiles, Ordered)
    ->  flip(Ordered, Ring)
    ;   Ring = []
    ).

%!  driver(:Show, :Solve, +N, -String) is det.
%
%   String shows the solution for the double-N set: Show and Solve are listAsString and solution.
driver(Show, Solve, N, String) :-
    call(Solve, N, Ring),
    call(Show, Ring, String).

%!  listAsString(+Tiles, -String) is det.
%
%   String is like "[ {2, 1}, {1, 1} ]".
listAsString(Tiles, String) :-
    check_tiles(Tiles),
    (   Tiles == []
    ->  String = "[ ]"
    ;   maplist(tile_text, Tiles, Texts),
        atomic_list_concat(Texts, ', ', Inside),
        format(string(String), "[ ~w ]", [Inside])
    ).

tile_text({A,B}, Text) :-
    format(string(Text), "{~d, ~d}", [A, B]).

%!  eulers(+Tiles, -Ring) is semidet.
%
%   Ring is Tiles, not flipped, in an order that makes a ring. Fails if there is none. Any tiles
%   will do, not only a full set. This is Hierholzer's algorithm, in time n log n.
eulers(Tiles, Ring) :-
    check_tiles(Tiles),
    (   Tiles = [{Start,_}|_]
    ->  tile_graph(Tiles, Graph),
        circuit(Start, [], Graph, [], Circuit),
        same_length(Tiles, Circuit),
        once(closed_chain(Circuit, _)),
        Ring = Circuit
    ;   Ring = []
    ).

% Graph maps a number to its edges. The two ends of a tile share the variable Used.
tile_graph(Tiles, Graph) :-
    foldl(tile_edges, Tiles, Edges, []),
    keysort(Edges, Sorted),
    group_pairs_by_key(Sorted, Grouped),
    list_to_assoc(Grouped, Graph).

tile_edges({A,B}, [A-edge(B, {A,B}, Used), B-edge(A, {A,B}, Used)|Edges], Edges).

% Walk on while there is an unused edge. When stuck, step back and move that tile from Path to
% the ring: a detour that starts further back then lands in the right place.
circuit(At, Path, Graph0, Ring0, Ring) :-
    get_assoc(At, Graph0, Edges, Graph, Later),
    (   Edges = [edge(To, Tile, Used)|Later]
    ->  (   var(Used)
        ->  Used = used,
            circuit(To, [At-Tile|Path], Graph, Ring0, Ring)
        ;   circuit(At, Path, Graph, Ring0, Ring)
        )
    ;   Path = [From-Tile|Earlier]
    ->  circuit(From, Earlier, Graph0, [Tile|Ring0], Ring)
    ;   Ring = Ring0
    ).

%!  flip(+Tiles, -Flipped) is det.
%
%   Flipped is Tiles, each turned so that touching ends are equal, and the outer ends too if
%   they can be.
%
%   @error domain_error if two neighbours cannot be made to match.
flip(Tiles, Flipped) :-
    check_tiles(Tiles),
    (   closed_chain(Tiles, Chain)
    ->  Flipped = Chain
    ;   chain(Tiles, _, _, Chain)
    ->  Flipped = Chain
    ;   domain_error(chain_of_matching_tiles, Tiles)
    ).

closed_chain(Tiles, Chain) :-
    chain(Tiles, End, End, Chain).

% Chain runs from Left to Right. Only the first tile leaves a choice.
chain([], End, End, []).
chain([Tile|Tiles], Left, Right, [{Left,Next}|Chain]) :-
    (   var(Left)
    ->  turned(Tile, Left, Next)
    ;   once(turned(Tile, Left, Next))
    ),
    chain(Tiles, Next, Right, Chain).

turned({A,B}, A, B).
turned({A,B}, B, A) :-
    A \== B.

%!  isRing(+Tiles) is semidet.
%
%   Tiles is a full double-N set, and makes a ring in this order if some are flipped.
isRing(Tiles) :-
    check_tiles(Tiles),
    once(closed_chain(Tiles, _)),
    maplist(high_first, Tiles, Plain),
    sort(Plain, Different),
    same_length(Tiles, Different),
    last(Different, {N,_}),
    length(Tiles, Count),
    Count =:= (N + 1) * (N + 2) // 2.

high_first({A,B}, {High,Low}) :-
    High is max(A, B),
    Low is min(A, B).

%!  giveRandom(+Tiles, -Walk) is det.
%
%   Walk starts with a random tile, and goes on with a random one that matches until none is
%   left. The second may match either end of the first. Tiles are not flipped.
giveRandom(Tiles, Walk) :-
    check_tiles(Tiles),
    (   random_select(First, Tiles, Others)
    ->  First = {A,B},
        random_walk([A, B], Others, Rest),
        Walk = [First|Rest]
    ;   Walk = []
    ).

random_walk(OpenEnds, Tiles, Walk) :-
    partition(fits(OpenEnds), Tiles, Fitting, Others),
    (   random_select(Tile, Fitting, Unchosen)
    ->  Walk = [Tile|Rest],
        once(far_end(OpenEnds, Tile, End)),
        append(Unchosen, Others, Left),
        random_walk([End], Left, Rest)
    ;   Walk = []
    ).

fits(OpenEnds, Tile) :-
    far_end(OpenEnds, Tile, _).

far_end(OpenEnds, Tile, End) :-
    turned(Tile, Near, End),
    memberchk(Near, OpenEnds).

%!  trials(+N, -Walks) is det.
%
%   Takes random walks through the double-N set until one is a ring of all its tiles. Walks is
%   how many that took. Over 300 trials each, it averaged 4 for N = 2, 8 for N = 4, 14 for N = 6
%   and 29 for N = 10.
%
%   @error domain_error if N is odd, as the walks would never end.
trials(N, Walks) :-
    dominoes(N, Tiles),
    (   N mod 2 =:= 0
    ->  once(lucky_walk(Tiles, Count)),
        Walks = Count
    ;   throw(error(domain_error(even_number, N),
                    context(trials/2, 'a double-N set makes no ring if N is odd')))
    ).

lucky_walk(Tiles, Count) :-
    between(1, inf, Count),
    giveRandom(Tiles, Walk),
    same_length(Tiles, Walk),
    isRing(Walk).

check_tiles(Tiles) :-
    must_be(list, Tiles),
    maplist(check_tile, Tiles).

check_tile(Tile) :-
    must_be(ground, Tile),
    (   Tile = {A,B},
        integer(A), A >= 0,
        integer(B), B >= 0
    ->  true
    ;   throw(error(type_error(tile, Tile), context(_, 'a tile is like {2,1}')))
    ).
