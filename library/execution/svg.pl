:- module(execution_svg, [write_svg/3]).

/** <module> The search tree as a picture

Text is set in a fixed-width font, so its size is known without measuring. Each node is a *box* of
lines under the *caption* of the edge that leads to it. The subtrees of a node are pushed together
until their outlines nearly touch, and the node is centred over them.

A laid-out tree is placed(Caption, Drop, Box, Children), with Across-Tree for each child. Drop is the
distance from the top of the caption to the box. An outline is a list of span(Top, Bottom, Left, Right),
from the top down, measured from the middle of the caption's top.
*/

:- use_module(library(sgml_write/escapes)).
:- use_module(library(execution/tree)).

font_size(15).
column_width(9.1).
line_height(19).
padding(7).
% Between neighbours, between a box and the captions below it, and around the picture.
gap(18).
fall(22).
margin(20).
max_columns(44).
max_changes(4).

%!  write_svg(+Out, +Tree, +Nodes) is det.
%
%   Nodes is the number at which the search would have been stopped.
write_svg(Out, Tree, Nodes) :-
    lay_out([], 0, Tree, Nodes, Placed, Outline),
    aggregate_all(extent(min(L), max(R), max(B)), member(span(_, B, L, R), Outline), extent(Left, Right, Bottom)),
    margin(Margin),
    Width is ceiling(Right - Left + 2 * Margin),
    Height is ceiling(Bottom + 2 * Margin),
    X is Margin - Left,
    font_size(Size),
    format(Out, '<svg xmlns="http://www.w3.org/2000/svg" width="~d" height="~d" viewBox="0 0 ~d ~d" \c
                 font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="~d" \c
                 text-anchor="middle" xml:space="preserve">~n',
           [Width, Height, Width, Height, Size]),
    format(Out, '<rect width="100%" height="100%" fill="white"/>~n', []),
    draw(Out, Placed, X, Margin),
    format(Out, '</svg>~n', []).

% What is written. A line is Style-Text.

box(goal(Text, Pending, Where), _, box(goal, [strong-First|Lines], Where)) :-
    !,
    wrapped(Text, [First|More]),
    findall(strong-Line, member(Line, More), Lines, Waiting),
    findall(weak-Line, ( member(Goal, Pending), clipped(Goal, Line) ), Waiting).
box(answer(Changes), _, box(answer, Lines, "")) :-
    !,
    change_texts(exit, Changes, Texts),
    ( Texts = [First|Rest] -> true ; First = "true", Rest = [] ),
    string_concat("✓ ", First, Marked),
    findall(good-Line, ( member(Text, [Marked|Rest]), wrapped(Text, Parts), member(Line, Parts) ), Lines).
box(stopped(_), Nodes, box(stopped, [plain-Text], "")) :-
    !,
    format(string(Text), "… stopped at ~D nodes", [Nodes]).
box(What, _, box(Kind, Lines, Where)) :-
    leaf_text(What, Text),
    (   is_dead_end(What)
    ->  Kind = failure, Style = bad, string_concat("✗ ", Text, Shown)
    ;   What = solved(_)
    ->  Kind = solved, Style = plain, Shown = Text
    ;   Kind = removed, Style = grey,
        ( What = removed(cut(_)) -> Shown = "cut off" ; Shown = Text )
    ),
    ( What = removed(cut(Where)) -> true ; Where = "" ),
    wrapped(Shown, Parts),
    findall(Style-Part, member(Part, Parts), Lines).

caption(edge(How, Changes, node(What, _)), Lines) :-
    way_text(How, Way, _),
    change_texts(How, Changes, Texts),
    max_changes(Most),
    (   length(Front, Most), append(Front, [_, _|_], Texts)
    ->  length(Texts, Count),
        Hidden is Count - Most,
        format(string(More), "and ~d more", [Hidden]),
        append(Front, [More], Shown)
    ;   Shown = Texts
    ),
    (   ( What = removed(_) ; What == untried )
    ->  Style = grey
    ;   How = decision(_)
    ->  Style = strong
    ;   Style = weak
    ),
    findall(binding-Line, ( member(Text, Shown), clipped(Text, Line) ), Bindings),
    ( Way == "" -> Lines = Bindings ; Lines = [Style-Way|Bindings] ).

clipped(Text, Line) :-
    max_columns(Most),
    shortened(Most, Text, Line).

% Breaks at the last space that fits, or else anywhere.
wrapped(Text, Lines) :-
    max_columns(Most),
    (   string_length(Text, Length), Length > Most
    ->  sub_string(Text, 0, Most, _, Front),
        (   aggregate_all(max(At), ( sub_string(Front, At, 1, _, " "), At > 0 ), End)
        ->  Start is End + 1
        ;   End = Most, Start = Most
        ),
        sub_string(Text, 0, End, _, Line),
        sub_string(Text, Start, _, 0, Rest),
        Lines = [Line|More],
        wrapped(Rest, More)
    ;   Lines = [Text]
    ).

% Layout

size(Lines, Width, Height) :-
    foldl(widest, Lines, 0, Columns),
    length(Lines, Count),
    column_width(Column),
    line_height(Line),
    Width is Columns * Column,
    Height is Count * Line.

widest(_-Text, Most0, Most) :-
    string_codes(Text, Codes),
    foldl(add_columns, Codes, 0, Columns),
    Most is max(Most0, Columns).

% Hangul, Han, kana and emoji take two columns.
add_columns(Code, Columns0, Columns) :-
    ( Code >= 0x2E80 -> Columns is Columns0 + 2 ; Columns is Columns0 + 1 ).

box_size(box(_, Lines, _), Width, Height) :-
    size(Lines, TextWidth, TextHeight),
    padding(Padding),
    Width is TextWidth + 2 * Padding + 4,
    Height is TextHeight + Padding + 2.

lay_out(Caption, Drop, node(What, Edges), Nodes, placed(Caption, Drop, Box, Children), Outline) :-
    box(What, Nodes, Box),
    size(Caption, CaptionWidth, _),
    box_size(Box, Width, Height),
    Bottom is Drop + Height,
    Half is max(Width, CaptionWidth) / 2,
    Less is -Half,
    Own = span(0, Bottom, Less, Half),
    (   Edges == []
    ->  Children = [], Outline = [Own]
    ;   maplist(caption, Edges, Captions),
        aggregate_all(max(Tall), ( member(Lines, Captions), size(Lines, _, Tall) ), Tallest),
        ( Tallest =:= 0 -> Below = 0 ; Below is Tallest + 10 ),
        foldl(place_child(Below, Nodes), Edges, Captions, Row, [], Spans),
        last(Row, Last-_),
        Back is -Last / 2,
        findall(Across-Child, ( member(From-Child, Row), Across is From + Back ), Children),
        children_fall(Children, Fall),
        Down is Bottom + Fall,
        maplist(moved(Back, Down), Spans, Moved),
        Out is -Back,
        Outline = [Own, span(Bottom, Down, Back, Out)|Moved]
    ).

% Edges that reach far to the side fall further, so that they can be told apart.
children_fall(Children, Fall) :-
    fall(Least),
    last(Children, Reach-_),
    Fall is Least + min(50, Reach / 8).

place_child(Drop, Nodes, edge(_, _, Tree), Caption, Across-Placed, Spans0, Spans) :-
    lay_out(Caption, Drop, Tree, Nodes, Placed, Outline),
    gap(Gap),
    (   aggregate_all(max(Needed),
                      ( member(span(Top0, Bottom0, _, Right), Spans0),
                        member(span(Top, Bottom, Left, _), Outline),
                        Top < Bottom0 + Gap, Top0 < Bottom + Gap,
                        Needed is Right + Gap - Left ),
                      Across)
    ->  true
    ;   Across = 0
    ),
    maplist(moved(Across, 0), Outline, Moved),
    append(Spans0, Moved, Spans).

moved(Across, Down, span(Top0, Bottom0, Left0, Right0), span(Top, Bottom, Left, Right)) :-
    Top is Top0 + Down,
    Bottom is Bottom0 + Down,
    Left is Left0 + Across,
    Right is Right0 + Across.

% Drawing

% The fill and the outline of a box, and the colour and the dashes of the edge to it.
look(goal,    '#f4f7fb', '#5b7db1', '#556070', none).
look(answer,  '#e3f6e5', '#1e7b34', '#556070', none).
look(failure, '#fdecec', '#c0392b', '#556070', none).
look(solved,  white,     '#556070', '#556070', none).
look(stopped, '#fff6dc', '#b58100', '#556070', none).
look(removed, '#f3f3f3', '#b0b0b0', '#b0b0b0', '5 4').

style(strong,  '#14213d', bold).
style(plain,   '#14213d', normal).
style(weak,    '#556070', normal).
style(binding, '#1552b0', normal).
style(good,    '#14602a', bold).
style(bad,     '#b02a1c', normal).
style(grey,    '#8c8c8c', normal).

draw(Out, placed(Caption, Drop, Box, Children), X, Y) :-
    Box = box(Kind, Lines, Where),
    look(Kind, Fill, Stroke, _, Dashes),
    size(Caption, _, CaptionHeight),
    Top is Y + Drop,
    (   Drop > 0
    ->  draw_lines(Out, Caption, X, Y),
        ( Caption == [] -> From = Y ; From is Y + CaptionHeight + 1 ),
        draw_edge(Out, Kind, X, From, X, Top)
    ;   true
    ),
    box_size(Box, Width, Height),
    Left is X - Width / 2,
    format(Out, '<g>', []),
    forall(( Where \== "", escaped(Where, Title) ), format(Out, '<title>~w</title>', [Title])),
    format(Out, '<rect x="~1f" y="~1f" width="~1f" height="~1f" rx="6" fill="~w" stroke="~w" \c
                 stroke-dasharray="~w"/>~n',
           [Left, Top, Width, Height, Fill, Stroke, Dashes]),
    padding(Padding),
    TextTop is Top + Padding / 2 + 1,
    draw_lines(Out, Lines, X, TextTop),
    format(Out, '</g>~n', []),
    Bottom is Top + Height,
    forall(member(Across-Child, Children),
           (   children_fall(Children, Fall),
               ChildX is X + Across,
               ChildY is Bottom + Fall,
               Child = placed(_, _, box(ChildKind, _, _), _),
               draw_edge(Out, ChildKind, X, Bottom, ChildX, ChildY),
               draw(Out, Child, ChildX, ChildY)
           )).

draw_edge(Out, Kind, X1, Y1, X2, Y2) :-
    look(Kind, _, _, Colour, Dashes),
    format(Out, '<path d="M~1f ~1fL~1f ~1f" stroke="~w" stroke-width="1.4" stroke-dasharray="~w"/>~n',
           [X1, Y1, X2, Y2, Colour, Dashes]).

draw_lines(Out, Lines, X, Top) :-
    line_height(Height),
    forall(nth1(Number, Lines, Style-Text),
           (   style(Style, Colour, Weight),
               Y is Top + Number * Height - 5,
               escaped(Text, Escaped),
               format(Out, '<text x="~1f" y="~1f" fill="~w" font-weight="~w">~w</text>~n',
                      [X, Y, Colour, Weight, Escaped])
           )).

% XML has no way to write most control characters.
escaped(Text, Escaped) :-
    string_codes(Text, Codes0),
    maplist(allowed_code, Codes0, Codes),
    string_codes(Allowed, Codes),
    content_text(Allowed, Escaped).

allowed_code(Code, Allowed) :-
    ( ( Code < 0x20 ; between(0xFFFE, 0xFFFF, Code) ) -> Allowed = 0xFFFD ; Allowed = Code ).
