:- module(tty, [tty_clear/0, tty_flash/0]).

/** <module> Clearing and flashing an ANSI terminal */

%!  tty_clear is det.
%
%   Clears the screen.
tty_clear :-
    format("\e[H\e[2J"),
    flush_output.

%!  tty_flash is det.
%
%   Rings the terminal's bell.
tty_flash :-
    format("\a"),
    flush_output.
