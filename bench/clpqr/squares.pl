% Search with inequalities and disequations: fill a rectangle with N squares of different sizes.
% The answer is the rectangle's width, for a height of 1.

:- use_module(library(clpq)).

answer(N, Width) :-
    length(Sizes, N),
    {Width >= 1},
    distinct_sizes(Sizes),
    once(fill([-1, Width, 1], _, Sizes, [])).

distinct_sizes([]).
distinct_sizes([Size|Sizes]) :-
    {Size > 0},
    maplist(differs(Size), Sizes),
    distinct_sizes(Sizes).

differs(A, B) :-
    {A =\= B}.

% The outline of what is filled is a list of vertical and horizontal steps, from the left.
fill([Step|Outline], [Step|Outline], Sizes, Sizes) :-
    {Step >= 0}.
fill([Step|Outline0], Outline, [Size|Sizes0], Sizes) :-
    {Step < 0},
    place(Size, Outline0, Outline1),
    fill(Outline1, Outline2, Sizes0, Sizes1),
    {Rest = Step + Size},
    fill([Rest, Size|Outline2], Outline, Sizes1, Sizes).

place(Size, [Across, Step, Further|Outline0], Outline) :-
    {Size > Across, Step = 0, Joined = Across + Further},
    place(Size, [Joined|Outline0], Outline).
place(Size, [Across, Step|Outline], [Rest|Outline]) :-
    {Size = Across, Rest = Step - Size}.
place(Size, [Across|Outline], [Down, Rest|Outline]) :-
    {Size < Across, Down = -Size, Rest = Across - Size}.
