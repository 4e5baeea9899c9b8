% Union-find with ranks and path compression on N elements: lookups by a ground key.

:- use_module(library(chr)).
:- chr_option(debug, off).
:- chr_option(optimize, full).

:- chr_constraint root(+int, +int), parent(+int, +int), find(+int, ?int), link(+int, +int).

parent(A, B), find(A, Root) <=> find(B, Root), parent(A, Root).
root(A, _) \ find(A, Root) <=> Root = A.
find(_, _) <=> fail.

link(A, A) <=> true.
link(A, B), root(A, RankA), root(B, RankB) <=> RankA >= RankB |
    parent(B, A), Rank is max(RankA, RankB + 1), root(A, Rank).
link(A, B) <=> link(B, A).

answer(N, Sets) :-
    numlist(1, N, Elements),
    maplist(singleton, Elements),
    foldl(random_union(N), Elements, 1, _),
    aggregate_all(count, find_chr_constraint(root(_, _)), Sets).

singleton(Element) :-
    root(Element, 0).

random_union(N, _, Seed0, Seed) :-
    Seed1 is Seed0 * 48271 mod 2147483647,
    Seed is Seed1 * 48271 mod 2147483647,
    A is Seed1 mod N + 1,
    B is Seed mod N + 1,
    find(A, RootA),
    find(B, RootB),
    link(RootA, RootB).
