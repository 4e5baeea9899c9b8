:- module(missionaries, [crossing/3, missionaries/0]).

/** <module> Missionaries and cannibals

As many missionaries as cannibals must cross a river. The boat needs someone to row it, and
missionaries must never be outnumbered, on a bank or in the boat.

    ?- missionaries.
    ?- crossing(5, 3, Moves).

A state is bank(M, C, Boat): who is on the left bank, and the side that the boat is on. Every
crossing can be undone, so a breadth-first search from the goal gives each state its distance to
the goal. The shortest plans are then the paths along which that distance falls.
*/

:- use_module(library(assoc)).

%!  crossing(+People, +Seats, -Moves) is nondet.
%
%   Moves is a shortest plan for People missionaries, as many cannibals, and a boat with Seats.
%   A move is right(M, C) or left(M, C): where the boat goes, and who is in it. Fails if there
%   is no plan.
crossing(People, Seats, Moves) :-
    must_be(positive_integer, People),
    must_be(nonneg, Seats),
    Goal = bank(0, 0, right),
    list_to_assoc([Goal-0], Known),
    distances([Goal], 1, People-Seats, Known, Distances),
    Start = bank(People, People, left),
    get_assoc(Start, Distances, Distance),
    plan(Distance, Start, People-Seats, Distances, Moves).

% The neighbours of Frontier that are not yet Known are at Distance.
distances([], _, _, Distances, Distances).
distances([State|States], Distance, Puzzle, Known0, Distances) :-
    findall(Next,
            ( member(From, [State|States]),
              move(Puzzle, From, _, Next),
              \+ get_assoc(Next, Known0, _) ),
            Found),
    sort(Found, Frontier),
    foldl(note_distance(Distance), Frontier, Known0, Known),
    Further is Distance + 1,
    distances(Frontier, Further, Puzzle, Known, Distances).

note_distance(Distance, State, Known0, Known) :-
    put_assoc(State, Known0, Distance, Known).

plan(0, _, _, _, []) :-
    !.
plan(Distance, State, Puzzle, Distances, [Move|Moves]) :-
    Nearer is Distance - 1,
    move(Puzzle, State, Move, Next),
    get_assoc(Next, Distances, Nearer),
    plan(Nearer, Next, Puzzle, Distances, Moves).

move(People-Seats, bank(M0, C0, left), right(DM, DC), bank(M, C, right)) :-
    crew(Seats, M0, C0, DM, DC),
    M is M0 - DM,
    C is C0 - DC,
    safe_banks(People, M, C).
move(People-Seats, bank(M0, C0, right), left(DM, DC), bank(M, C, left)) :-
    crew(Seats, People - M0, People - C0, DM, DC),
    M is M0 + DM,
    C is C0 + DC,
    safe_banks(People, M, C).

crew(Seats, WaitingM, WaitingC, M, C) :-
    MostM is min(Seats, WaitingM),
    between(0, MostM, M),
    MostC is min(Seats - M, WaitingC),
    between(0, MostC, C),
    M + C > 0,
    safe(M, C).

safe_banks(People, M, C) :-
    safe(M, C),
    safe(People - M, People - C).

safe(M, C) :-
    (   M =:= 0
    ->  true
    ;   M >= C
    ).

%!  missionaries is det.
%
%   Draws a shortest plan for three missionaries, three cannibals and a boat for two.
missionaries :-
    once(crossing(3, 2, Moves)),
    Start = bank(3, 3, left),
    draw(3, Start, ""),
    foldl(draw_move(3-2), Moves, Start, _),
    length(Moves, Count),
    format("Everyone is across after ~d crossings.~n", [Count]).

draw_move(People-Seats, Move, State0, State) :-
    once(move(People-Seats, State0, Move, State)),
    Move =.. [Direction, M, C],
    group(M, C, Crew),
    format(string(Caption), "   ~w to the ~w", [Crew, Direction]),
    draw(People, State, Caption).

draw(People, bank(M, C, Boat), Caption) :-
    RightM is People - M,
    RightC is People - C,
    group(M, C, Left),
    group(RightM, RightC, Right),
    river(Boat, River),
    (   Caption == ""
    ->  format("~t~w~6| ~w~n", [Left, River])
    ;   format("~t~w~6| ~w ~w~t~26|~w~n", [Left, River, Right, Caption])
    ).

river(left,  '|\\__/~~~~~~|').
river(right, '|~~~~~~\\__/|').

group(M, C, Text) :-
    format(string(Text), "~*c~*c", [M, 0'M, C, 0'C]).
