% On a Golomb ruler, no two pairs of marks are the
% same distance apart. While the solver looks for
% the shortest, a chart shows the best so far.

:- use_module(library(clpfd)).

%!  ruler(+Count, -Marks) is semidet.
%
%   Marks is a shortest ruler with Count marks.
ruler(Count, Marks) :-
    length(Marks, Count),
    Longest is Count * Count,
    Marks ins 0..Longest,
    Marks = [0|_],
    chain(Marks, #<),
    distances(Marks, Distances),
    all_different(Distances),
    last(Marks, Length),
    once(labeling([min(Length)], Marks)).

distances([], []).
distances([Mark|Later], Distances) :-
    maplist(distance(Mark), Later, FromMark),
    distances(Later, Others),
    append(FromMark, Others, Distances).

distance(From, To, Distance) :-
    Distance #= To - From,
    Distance #> 0.
