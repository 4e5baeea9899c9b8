:- module(ansi_term, [ansi_format/3, ansi_hyperlink/2, ansi_hyperlink/3]).

/** <module> Colour and emphasis on terminals */

%!  ansi_format(+Attributes, +Format, +Arguments) is det.
%
%   Like format/2, decorated if the output is a terminal. Attributes is one or a list of `bold`,
%   `underline` and the like, fg(Colour), bg(Colour), hfg(Colour), hbg(Colour), fg8(N), bg8(N),
%   fg(R, G, B) and bg(R, G, B).
ansi_format(Attributes, Format, Arguments) :-
    current_output(Stream),
    (   decorated(Stream)
    ->  flatten([Attributes], List),
        convlist(parameter, List, Parameters),
        atomic_list_concat(Parameters, ;, Sequence),
        setup_call_cleanup(escape(Stream, Sequence), format(Format, Arguments), escape(Stream, 0))
    ;   format(Format, Arguments)
    ).

% An escape sequence takes up no columns.
escape(Stream, Sequence) :-
    line_position(Stream, Column),
    format(Stream, "\e[~wm", [Sequence]),
    set_stream(Stream, line_position(Column)).

decorated(Stream) :-
    stream_property(Stream, tty(true)),
    \+ current_prolog_flag(color_term, false).

parameter(Attribute, Parameter) :-
    must_be(callable, Attribute),
    (   atom(Attribute)
    ->  nth0(Parameter,
             [ reset, bold, faint, italic, underline, blink, blink_rapid, negative, conceal,
               crossed_out
             ],
             Attribute)
    ;   Attribute =.. [Layer|Colour],
        layer(Layer, Base),
        colour(Colour, Base, Parameter)
    ).

layer(fg, 30).
layer(bg, 40).
layer(hfg, 90).
layer(hbg, 100).
layer(fg8, 30).
layer(bg8, 40).

colour([Name], Base, Parameter) :-
    nth0(Offset, [black, red, green, yellow, blue, magenta, cyan, white, -, default], Name),
    Parameter is Base + Offset.
colour([Index], Base, Parameter) :-
    integer(Index),
    Extended is Base + 8,
    atomic_list_concat([Extended, 5, Index], ;, Parameter).
colour([Hex], Base, Parameter) :-
    atom(Hex),
    atom_chars(Hex, [#|Digits]),
    maplist(hex_weight, Digits, Weights),
    channels(Weights, Channels),
    colour(Channels, Base, Parameter).
colour([Red, Green, Blue], Base, Parameter) :-
    Extended is Base + 8,
    atomic_list_concat([Extended, 2, Red, Green, Blue], ;, Parameter).

hex_weight(Digit, Weight) :-
    char_type(Digit, xdigit(Weight)).

channels([R, G, B], Channels) :-
    channels([R, R, G, G, B, B], Channels).
channels([R1, R0, G1, G0, B1, B0], [Red, Green, Blue]) :-
    Red is R1 * 16 + R0,
    Green is G1 * 16 + G0,
    Blue is B1 * 16 + B0.

%!  ansi_hyperlink(+Stream, +Location) is det.
%
%   Writes Location, a file name with or without `:Line`, as a link to that file.
ansi_hyperlink(Stream, Location) :-
    (   Location = File:_
    ->  true
    ;   File = Location
    ),
    absolute_file_name(File, Path),
    atom_concat('file://', Path, URL),
    ansi_hyperlink(Stream, URL, Location).

%!  ansi_hyperlink(+Stream, +URL, +Label) is det.
%
%   Writes Label, as a link to URL on a terminal if the flag `hyperlink_term` is `true`.
ansi_hyperlink(Stream, URL, Label) :-
    (   decorated(Stream),
        current_prolog_flag(hyperlink_term, true)
    ->  format(Stream, "\e]8;;~w\e\\~w\e]8;;\e\\", [URL, Label])
    ;   write(Stream, Label)
    ).
