:- module(execution_abridge, [abridged/3]).

/** <module> Shortening a term to fit a line

The writer's max_depth shortens every argument alike, and leaves nothing of a list's later items. Here
short arguments stay whole, long ones share the rest of the room, and a list keeps its first items whole.
Widths are estimates. No more of a term is visited than would fit, so it may be huge or cyclic.
*/

%!  abridged(@Term, +Room, -Short) is det.
%
%   Short has about Room characters, with `...` for what is left out. It shares Term's variables.
abridged(Term, Room, Short) :-
    (   ( \+ compound(Term) ; room_left(Term, Room, _) )
    ->  Short = Term
    ;   Term = [First|Rest]
    ->  Inside is Room - 6,
        (   room_left(First, Inside, Left)
        ->  Short = [First|More],
            whole_items(Rest, Left, More)
        ;   Inside < 8
        ->  Short = ['...']
        ;   abridged(First, Inside, Item),
            ( Rest == [] -> Short = [Item] ; Short = [Item|'...'] )
        )
    ;   Room < 6
    ->  Short = '...'
    ;   compound_name_arguments(Term, Name, Arguments),
        length(Arguments, Count),
        frame_width(Term, Frame),
        Inside is Room - Frame,
        maplist(sized(Inside), Arguments, Shorts, Sized),
        keysort(Sized, Ascending),
        foldl(share, Ascending, Inside-Count, _),
        compound_name_arguments(Short, Name, Shorts)
    ).

whole_items(Items, Room, Kept) :-
    (   Items == []
    ->  Kept = []
    ;   nonvar(Items), Items = [Item|Rest],
        Inside is Room - 2,
        room_left(Item, Inside, Left)
    ->  Kept = [Item|More],
        whole_items(Rest, Left, More)
    ;   Kept = '...'
    ).

sized(Room, Term, Short, Width-(Term-Short)) :-
    ( room_left(Term, Room, Left) -> Width is Room - Left ; Width is Room + 1 ).

% What a short argument does not need goes to the longer ones after it.
share(Width-(Term-Short), Room-Count, Left-Fewer) :-
    Share is Room // Count,
    abridged(Term, Share, Short),
    Left is Room - min(Width, Share),
    Fewer is Count - 1.

% Fails if Term does not fit.
room_left(Term, Room, Left) :-
    (   compound(Term)
    ->  frame_width(Term, Width),
        Inside is Room - Width,
        Inside >= 0,
        compound_name_arguments(Term, _, Arguments),
        foldl(room_left, Arguments, Inside, Left)
    ;   ( var(Term) -> Width = 1 ; Term == [] -> Width = 0 ; write_length(Term, Width, []) ),
        Left is Room - Width,
        Left >= 0
    ).

% The name, the brackets and the commas. A name of one character is taken for an operator.
frame_width(Term, Width) :-
    compound_name_arity(Term, Name, Arity),
    write_length(Name, Length, []),
    ( Term = [_|_] -> Width = 2 ; Length =:= 1 -> Width = Arity ; Width is Length + 2 * Arity ).
