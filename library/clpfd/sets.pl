:- module(clpfd_sets, []).

/** <module> The longer operations on FD sets, for library(clpfd)
*/

:- use_module(library(clpfd)).

parts(Set, Low, High, Rest) :-
    (   nonvar(Set)
    ->  fdset_min(Set, Low),
        (   Low == inf
        ->  Earlier = fdset(1..0)
        ;   range_to_fdset(inf..Low, Earlier)
        ),
        fdset_union(Set, Earlier, Filled),
        fdset_complement(Filled, Gaps),
        ( fdset_min(Gaps, Gap) -> High is Gap - 1 ; High = sup ),
        fdset_subtract(Set, fdset(Low..High), Rest)
    ;   fdset_interval(First, Low, High),
        fdset_union(First, Rest, Set),
        parts(Set, Low, High, Rest)
    ).

from_list(Values, Set) :-
    must_be(list(integer), Values),
    foldl(joined, Values, 1..0, Domain),
    range_to_fdset(Domain, Set).

from_sets(Sets, Set) :-
    must_be(list, Sets),
    maplist(fdset_to_range, Sets, Domains),
    foldl(joined, Domains, 1..0, Domain),
    range_to_fdset(Domain, Set).

joined(Part, Domain, Domain \/ Part).
