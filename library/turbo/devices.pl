:- module(turbo_devices,
          [ readln/1, readint/1, readreal/1, readchar/1, readterm/2,
            openread/2, openwrite/2, openappend/2, closefile/1, readdevice/1, writedevice/1,
            flush/1, eof/1, file_str/2, close_files/0, output_so_far/1
          ]).

/** <module> Turbo Prolog's keyboard and files

The current devices are Prolog's current input and output. `keyboard` and `screen` are whichever
streams those were before a file took their place.
*/

:- use_module(library(turbo/strings)).

:- dynamic open_file/2, replaced/2, key_read/0.

%!  readln(?Line) is semidet.
%
%   Reads a line. Fails at the end of the input.
readln(Line) :-
    flush_output,
    current_input(In),
    % The program has asked in its own words, so Prolog's prompt would be in the way.
    setup_call_cleanup(prompt(Usual, ''), next_line(In, Text), prompt(_, Usual)),
    not_ended(In, Text),
    atom_string(Read, Text),
    Line = Read.

% A key needs no Enter on a keyboard, but has one after it in piped input.
next_line(In, Text) :-
    (   retract(key_read),
        peek_char(In, '\n')
    ->  get_char(In, _)
    ;   true
    ),
    read_line_to_string(In, Text).

%!  readint(?Integer) is semidet.
%
%   Reads a line, and fails unless it spells an integer.
readint(Integer) :-
    readln(Line),
    str_int(Line, Integer).

%!  readreal(?Real) is semidet.
%
%   Reads a line, and fails unless it spells a number.
readreal(Real) :-
    readln(Line),
    str_real(Line, Real).

%!  readterm(+Domain, ?Term) is semidet.
%
%   Reads a line that spells a term.
readterm(_, Term) :-
    readln(Line),
    text_term(Line, Read),
    Term = Read.

%!  readchar(?Char) is semidet.
%
%   Reads a character, from a terminal without waiting for Enter. Fails at the end of the input.
readchar(Char) :-
    flush_output,
    current_input(In),
    retractall(key_read),
    (   stream_property(In, tty(true))
    ->  get_single_char(Code)
    ;   get_code(In, Code),
        (   Code \== 0'\n,
            \+ open_file(_, In)
        ->  assertz(key_read)
        ;   true
        )
    ),
    not_ended(In, Code),
    char_code(Read, Code),
    Char = Read.

% Programs end their input loops by failure, but a menu would ask again for ever.
not_ended(In, Read) :-
    (   Read \== end_of_file,
        Read \== -1
    ->  flag(turbo_reads_past_end, _, 0)
    ;   flag(turbo_reads_past_end, Count, Count + 1),
        Count >= 100,
        flag(turbo_reads_past_end, _, 0),
        throw(error(permission_error(input, past_end_of_stream, In),
                    context(_, 'the input has ended, and the program keeps asking')))
    ).

%!  openread(+Name, +File) is det.
%
%   Opens File for reading, as the device Name.
openread(Name, File) :-
    open_device(Name, File, read).

%!  openwrite(+Name, +File) is det.
%
%   Creates or empties File, as the device Name.
openwrite(Name, File) :-
    open_device(Name, File, write).

%!  openappend(+Name, +File) is det.
%
%   Opens File for writing at its end, as the device Name.
openappend(Name, File) :-
    open_device(Name, File, append).

open_device(Name, File, Mode) :-
    closefile(Name),
    open(File, Mode, Stream, [eof_action(eof_code)]),
    assertz(open_file(Name, Stream)).

%!  closefile(+Name) is det.
%
%   Closes the device Name if it is open. The keyboard or screen takes its place.
closefile(Name) :-
    must_be(atom, Name),
    (   retract(open_file(Name, Stream))
    ->  (   current_input(Stream) -> readdevice(keyboard)
        ;   current_output(Stream) -> writedevice(screen)
        ;   true
        ),
        close(Stream)
    ;   true
    ).

%!  close_files is det.
%
%   Closes every device that is open.
close_files :-
    forall(open_file(Name, _), closefile(Name)).

%!  readdevice(?Name) is det.
%
%   Makes Name the device that is read, or tells which one is.
readdevice(Name) :-
    current_input(Current),
    switch_device(Name, keyboard, Current, Stream),
    set_input(Stream).

%!  writedevice(?Name) is det.
%
%   Makes Name the device that is written, or tells which one is.
writedevice(Name) :-
    current_output(Current),
    switch_device(Name, screen, Current, Stream),
    set_output(Stream),
    (   open_file(Name, _)
    ->  flag(turbo_file_outputs, Count, Count + 1)
    ;   true
    ).

switch_device(Name, Console, Current, Stream) :-
    (   var(Name)
    ->  Stream = Current,
        (   open_file(Name, Current) -> true ; Name = Console )
    ;   memberchk(Name, [Console, stdin, stdout, printer])
    ->  (   retract(replaced(Console, Stream)) -> true ; Stream = Current )
    ;   device_stream(Name, Stream),
        (   replaced(Console, _) -> true ; assertz(replaced(Console, Current)) )
    ).

device_stream(Name, Stream) :-
    must_be(atom, Name),
    (   open_file(Name, Stream)
    ->  true
    ;   Name == keyboard
    ->  Stream = user_input
    ;   Name == screen
    ->  Stream = user_output
    ;   existence_error(open_file, Name)
    ).

%!  flush(+Name) is det.
%
%   Writes out what the device Name has buffered.
flush(Name) :-
    device_stream(Name, Stream),
    flush_output(Stream).

%!  eof(+Name) is semidet.
%
%   The device Name has nothing more to read.
eof(Name) :-
    device_stream(Name, Stream),
    at_end_of_stream(Stream).

%!  file_str(+File, ?String) is det.
%
%   Reads all of File into a free String, or writes a bound one to it.
file_str(File, String) :-
    (   var(String)
    ->  read_file_to_string(File, Text, []),
        atom_string(String, Text)
    ;   setup_call_cleanup(open(File, write, Out), write(Out, String), close(Out))
    ).

%!  output_so_far(-Mark) is det.
%
%   Mark changes whenever the program writes to the screen or turns to a file.
output_so_far(Characters-Files) :-
    (   replaced(screen, Screen) -> true ; current_output(Screen) ),
    character_count(Screen, Characters),
    flag(turbo_file_outputs, Files, Files).
