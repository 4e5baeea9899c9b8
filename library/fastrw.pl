:- module(fastrw, [fast_read/1, fast_write/1, fast_write_to_string/3]).

/** <module> More ways to call fast_read/2 and fast_write/2 */

%!  fast_read(-Term) is det.
%
%   As fast_read/2, from the current input.
fast_read(Term) :-
    current_input(Stream),
    fast_read(Stream, Term).

%!  fast_write(@Term) is det.
%
%   As fast_write/2, to the current output.
fast_write(Term) :-
    current_output(Stream),
    fast_write(Stream, Term).

%!  fast_write_to_string(@Term, -Bytes, ?Tail) is det.
%
%   Bytes lists what fast_write/2 writes for Term, and ends in Tail.
fast_write_to_string(Term, Bytes, Tail) :-
    fast_term_serialized(Term, String),
    string_codes(String, Codes),
    append(Codes, Tail, Bytes).
