:- module(memory_file,
          [ atom_to_memory_file/2, delete_memory_file/3, free_memory_file/1, insert_memory_file/3,
            memory_file_line_position/4, memory_file_substring/5, memory_file_to_atom/2,
            memory_file_to_atom/3, memory_file_to_codes/2, memory_file_to_codes/3,
            memory_file_to_string/2, memory_file_to_string/3, new_memory_file/1, open_memory_file/3,
            open_memory_file/4, size_memory_file/2, size_memory_file/3
          ]).

/** <module> Files in memory

All but free_memory_file/1 need the file to be closed. Sizes and offsets count characters.
*/

%!  open_memory_file(+Handle, +Mode, -Stream) is det.
%
%   As open_memory_file/4, without options.
open_memory_file(Handle, Mode, Stream) :-
    open_memory_file(Handle, Mode, Stream, []).

%!  atom_to_memory_file(+Text, -Handle) is det.
%
%   Handle is a read-only memory file that holds Text.
atom_to_memory_file(Text, Handle) :-
    atom_string(Text, String),
    new_memory_file(Handle),
    '$memory_file_set'(Handle, String, true).

%!  memory_file_to_string(+Handle, -String) is det.
%!  memory_file_to_string(+Handle, -String, +Encoding) is det.
%
%   String is what the file holds, read in its own encoding or in Encoding.
memory_file_to_string(Handle, String) :-
    '$memory_file_text'(Handle, _, String).

memory_file_to_string(Handle, String, Encoding) :-
    must_be(atom, Encoding),
    '$memory_file_text'(Handle, Encoding, String).

%!  memory_file_to_atom(+Handle, -Atom) is det.
%!  memory_file_to_atom(+Handle, -Atom, +Encoding) is det.
%
%   As memory_file_to_string/2,3, giving an atom.
memory_file_to_atom(Handle, Atom) :-
    memory_file_to_string(Handle, String),
    atom_string(Found, String),
    Atom = Found.

memory_file_to_atom(Handle, Atom, Encoding) :-
    memory_file_to_string(Handle, String, Encoding),
    atom_string(Found, String),
    Atom = Found.

%!  memory_file_to_codes(+Handle, -Codes) is det.
%!  memory_file_to_codes(+Handle, -Codes, +Encoding) is det.
%
%   As memory_file_to_string/2,3, giving codes.
memory_file_to_codes(Handle, Codes) :-
    memory_file_to_string(Handle, String),
    string_codes(String, Codes).

memory_file_to_codes(Handle, Codes, Encoding) :-
    memory_file_to_string(Handle, String, Encoding),
    string_codes(String, Codes).

%!  size_memory_file(+Handle, -Size) is det.
%!  size_memory_file(+Handle, -Size, +Encoding) is det.
%
%   The file holds Size characters. In the Encoding `octet`, those are bytes.
size_memory_file(Handle, Size) :-
    memory_file_to_string(Handle, String),
    string_length(String, Size).

size_memory_file(Handle, Size, Encoding) :-
    memory_file_to_string(Handle, String, Encoding),
    string_length(String, Size).

%!  insert_memory_file(+Handle, +Offset, +Data) is det.
%
%   Inserts Data at Offset: as it is if it is text, and otherwise as writeq/1 writes it.
insert_memory_file(Handle, Offset, Data) :-
    (   is_of_type(text, Data)
    ->  text_to_string(Data, New)
    ;   format(string(New), "~q", [Data])
    ),
    splice(Handle, Offset, 0, New).

%!  delete_memory_file(+Handle, +Offset, +Length) is det.
%
%   Removes Length characters from Offset on, or as many as there are.
delete_memory_file(Handle, Offset, Length) :-
    splice(Handle, Offset, Length, "").

splice(Handle, Offset, Length, New) :-
    must_be(nonneg, Offset),
    must_be(nonneg, Length),
    memory_file_to_string(Handle, Old),
    ( sub_string(Old, 0, Offset, Left, Front) -> true ; domain_error(offset, Offset) ),
    Kept is max(0, Left - Length),
    sub_string(Old, _, Kept, 0, Back),
    format(string(Whole), "~s~s~s", [Front, New, Back]),
    '$memory_file_set'(Handle, Whole, false).

%!  memory_file_substring(+Handle, ?Before, ?Length, ?After, -String) is nondet.
%
%   As sub_string/5 on what the file holds.
memory_file_substring(Handle, Before, Length, After, String) :-
    memory_file_to_string(Handle, Whole),
    sub_string(Whole, Before, Length, After, String).

%!  memory_file_line_position(+Handle, ?Line, ?Position, ?Offset) is semidet.
%
%   The character at Offset is at Position, from 0, of Line, from 1. Either Offset or both the
%   others must be given.
memory_file_line_position(Handle, Line, Position, Offset) :-
    ( var(Offset) -> must_be(integer, Line), must_be(integer, Position) ; true ),
    memory_file_to_string(Handle, Whole),
    split_string(Whole, "\n", "", Lines),
    once(line_start(Lines, 1, 0, Line, Position, Offset)).

line_start([Text|Lines], Number, Start, Line, Position, Offset) :-
    string_length(Text, Length),
    (   Line = Number,
        plus(Start, Position, Offset),
        between(0, Length, Position)
    ;   Next is Number + 1,
        NextStart is Start + Length + 1,
        line_start(Lines, Next, NextStart, Line, Position, Offset)
    ).
