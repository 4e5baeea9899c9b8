:- module(apply,
          [ convlist/3, exclude/3, foldl/4, foldl/5, foldl/6, foldl/7, include/3, maplist/2,
            maplist/3, maplist/4, maplist/5, maplist/6, maplist/7, partition/4, partition/5,
            scanl/4, scanl/5, scanl/6, scanl/7
          ]).

/** <module> Calling a goal on the elements of lists

Each export hands over to a loop that takes the list first and qualifies no goal again.
*/

:- '$declare'(loop, [
    convlist(2, +, -), exclude(1, +, -), include(1, +, -),
    partition(1, +, -, -), partition(2, +, -, -, -),
    maplist(1, ?), maplist(2, ?, ?), maplist(3, ?, ?, ?), maplist(4, ?, ?, ?, ?),
    maplist(5, ?, ?, ?, ?, ?), maplist(6, ?, ?, ?, ?, ?, ?),
    foldl(3, +, +, -), foldl(4, +, +, +, -), foldl(5, +, +, +, +, -), foldl(6, +, +, +, +, +, -),
    scanl(3, +, +, -), scanl(4, +, +, +, -), scanl(5, +, +, +, +, -), scanl(6, +, +, +, +, +, -)]).

%!  include(:Test, +List, -Kept) is det.
%
%   Kept holds the elements of List that pass Test.
include(Test, List, Kept) :-
    include_(List, Test, Kept).

include_([], _, []).
include_([X|Xs], Test, Kept) :-
    (   call(Test, X)
    ->  Kept = [X|Rest]
    ;   Kept = Rest
    ),
    include_(Xs, Test, Rest).

%!  exclude(:Test, +List, -Kept) is det.
%
%   Kept holds the elements of List that fail Test.
exclude(Test, List, Kept) :-
    exclude_(List, Test, Kept).

exclude_([], _, []).
exclude_([X|Xs], Test, Kept) :-
    (   call(Test, X)
    ->  Kept = Rest
    ;   Kept = [X|Rest]
    ),
    exclude_(Xs, Test, Rest).

%!  partition(:Test, +List, -Passed, -Failed) is det.
%
%   Splits List into the elements that pass Test and those that fail it.
partition(Test, List, Passed, Failed) :-
    partition_(List, Test, Passed, Failed).

partition_([], _, [], []).
partition_([X|Xs], Test, Passed, Failed) :-
    (   call(Test, X)
    ->  Passed = [X|Rest],
        partition_(Xs, Test, Rest, Failed)
    ;   Failed = [X|Rest],
        partition_(Xs, Test, Passed, Rest)
    ).

%!  partition(:Compare, +List, -Less, -Equal, -Greater) is semidet.
%
%   Splits List three ways: call(Compare, X, Order) gives <, = or > for each element X.
partition(Compare, List, Less, Equal, Greater) :-
    partition_(List, Compare, Less, Equal, Greater).

partition_([], _, [], [], []).
partition_([X|Xs], Compare, Less, Equal, Greater) :-
    call(Compare, X, Order),
    (   Order == (<)
    ->  Less = [X|Rest],
        partition_(Xs, Compare, Rest, Equal, Greater)
    ;   Order == (=)
    ->  Equal = [X|Rest],
        partition_(Xs, Compare, Less, Rest, Greater)
    ;   Order == (>)
    ->  Greater = [X|Rest],
        partition_(Xs, Compare, Less, Equal, Rest)
    ;   must_be(oneof([<, =, >]), Order)
    ).

%!  convlist(:Goal, +Xs, -Ys) is det.
%
%   Like maplist/3, but leaves out the elements for which Goal fails.
convlist(Goal, Xs, Ys) :-
    convlist_(Xs, Goal, Ys).

convlist_([], _, []).
convlist_([X|Xs], Goal, Ys) :-
    (   call(Goal, X, Y)
    ->  Ys = [Y|Rest]
    ;   Ys = Rest
    ),
    convlist_(Xs, Goal, Rest).

%!  maplist(:Goal, ?As) is nondet.
%
%   Goal holds for every element of As.
maplist(Goal, As) :-
    maplist_(As, Goal).

maplist_([], _).
maplist_([A|As], Goal) :-
    call(Goal, A),
    maplist_(As, Goal).

%!  maplist(:Goal, ?As, ?Bs) is nondet.
%
%   Goal holds for the elements at each position of two equally long lists.
maplist(Goal, As, Bs) :-
    maplist_(As, Bs, Goal).

maplist_([], [], _).
maplist_([A|As], [B|Bs], Goal) :-
    call(Goal, A, B),
    maplist_(As, Bs, Goal).

%!  maplist(:Goal, ?As, ?Bs, ?Cs) is nondet.
%
%   Goal holds for the elements at each position of three equally long lists.
maplist(Goal, As, Bs, Cs) :-
    maplist_(As, Bs, Cs, Goal).

maplist_([], [], [], _).
maplist_([A|As], [B|Bs], [C|Cs], Goal) :-
    call(Goal, A, B, C),
    maplist_(As, Bs, Cs, Goal).

%!  maplist(:Goal, ?As, ?Bs, ?Cs, ?Ds) is nondet.
%
%   Goal holds for the elements at each position of four equally long lists.
maplist(Goal, As, Bs, Cs, Ds) :-
    maplist_(As, Bs, Cs, Ds, Goal).

maplist_([], [], [], [], _).
maplist_([A|As], [B|Bs], [C|Cs], [D|Ds], Goal) :-
    call(Goal, A, B, C, D),
    maplist_(As, Bs, Cs, Ds, Goal).

%!  maplist(:Goal, ?As, ?Bs, ?Cs, ?Ds, ?Es) is nondet.
%
%   Goal holds for the elements at each position of five equally long lists.
maplist(Goal, As, Bs, Cs, Ds, Es) :-
    maplist_(As, Bs, Cs, Ds, Es, Goal).

maplist_([], [], [], [], [], _).
maplist_([A|As], [B|Bs], [C|Cs], [D|Ds], [E|Es], Goal) :-
    call(Goal, A, B, C, D, E),
    maplist_(As, Bs, Cs, Ds, Es, Goal).

%!  maplist(:Goal, ?As, ?Bs, ?Cs, ?Ds, ?Es, ?Fs) is nondet.
%
%   Goal holds for the elements at each position of six equally long lists.
maplist(Goal, As, Bs, Cs, Ds, Es, Fs) :-
    maplist_(As, Bs, Cs, Ds, Es, Fs, Goal).

maplist_([], [], [], [], [], [], _).
maplist_([A|As], [B|Bs], [C|Cs], [D|Ds], [E|Es], [F|Fs], Goal) :-
    call(Goal, A, B, C, D, E, F),
    maplist_(As, Bs, Cs, Ds, Es, Fs, Goal).

%!  foldl(:Goal, ?As, +Start, -End) is nondet.
%
%   Carries a value from left to right by call(Goal, A, Before, After).
foldl(Goal, As, Start, End) :-
    foldl_(As, Goal, Start, End).

foldl_([], _, End, End).
foldl_([A|As], Goal, Before, End) :-
    call(Goal, A, Before, After),
    foldl_(As, Goal, After, End).

%!  foldl(:Goal, ?As, ?Bs, +Start, -End) is nondet.
%
%   Carries a value from left to right by call(Goal, A, B, Before, After).
foldl(Goal, As, Bs, Start, End) :-
    foldl_(As, Bs, Goal, Start, End).

foldl_([], [], _, End, End).
foldl_([A|As], [B|Bs], Goal, Before, End) :-
    call(Goal, A, B, Before, After),
    foldl_(As, Bs, Goal, After, End).

%!  foldl(:Goal, ?As, ?Bs, ?Cs, +Start, -End) is nondet.
%
%   Carries a value from left to right by call(Goal, A, B, C, Before, After).
foldl(Goal, As, Bs, Cs, Start, End) :-
    foldl_(As, Bs, Cs, Goal, Start, End).

foldl_([], [], [], _, End, End).
foldl_([A|As], [B|Bs], [C|Cs], Goal, Before, End) :-
    call(Goal, A, B, C, Before, After),
    foldl_(As, Bs, Cs, Goal, After, End).

%!  foldl(:Goal, ?As, ?Bs, ?Cs, ?Ds, +Start, -End) is nondet.
%
%   Carries a value from left to right by call(Goal, A, B, C, D, Before, After).
foldl(Goal, As, Bs, Cs, Ds, Start, End) :-
    foldl_(As, Bs, Cs, Ds, Goal, Start, End).

foldl_([], [], [], [], _, End, End).
foldl_([A|As], [B|Bs], [C|Cs], [D|Ds], Goal, Before, End) :-
    call(Goal, A, B, C, D, Before, After),
    foldl_(As, Bs, Cs, Ds, Goal, After, End).

%!  scanl(:Goal, ?As, +Start, -Values) is nondet.
%
%   Values holds Start and every later value that foldl/4 would carry.
scanl(Goal, As, Start, [Start|Values]) :-
    scanl_(As, Goal, Start, Values).

scanl_([], _, _, []).
scanl_([A|As], Goal, Before, [After|Values]) :-
    call(Goal, A, Before, After),
    scanl_(As, Goal, After, Values).

%!  scanl(:Goal, ?As, ?Bs, +Start, -Values) is nondet.
%
%   Values holds Start and every later value that foldl/5 would carry.
scanl(Goal, As, Bs, Start, [Start|Values]) :-
    scanl_(As, Bs, Goal, Start, Values).

scanl_([], [], _, _, []).
scanl_([A|As], [B|Bs], Goal, Before, [After|Values]) :-
    call(Goal, A, B, Before, After),
    scanl_(As, Bs, Goal, After, Values).

%!  scanl(:Goal, ?As, ?Bs, ?Cs, +Start, -Values) is nondet.
%
%   Values holds Start and every later value that foldl/6 would carry.
scanl(Goal, As, Bs, Cs, Start, [Start|Values]) :-
    scanl_(As, Bs, Cs, Goal, Start, Values).

scanl_([], [], [], _, _, []).
scanl_([A|As], [B|Bs], [C|Cs], Goal, Before, [After|Values]) :-
    call(Goal, A, B, C, Before, After),
    scanl_(As, Bs, Cs, Goal, After, Values).

%!  scanl(:Goal, ?As, ?Bs, ?Cs, ?Ds, +Start, -Values) is nondet.
%
%   Values holds Start and every later value that foldl/7 would carry.
scanl(Goal, As, Bs, Cs, Ds, Start, [Start|Values]) :-
    scanl_(As, Bs, Cs, Ds, Goal, Start, Values).

scanl_([], [], [], [], _, _, []).
scanl_([A|As], [B|Bs], [C|Cs], [D|Ds], Goal, Before, [After|Values]) :-
    call(Goal, A, B, C, D, Before, After),
    scanl_(As, Bs, Cs, Ds, Goal, After, Values).
