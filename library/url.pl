:- module(url, [www_form_encode/2]).

/** <module> Percent-encoding */

:- use_module(library(dcg/basics), [xdigit//1]).

%!  www_form_encode(?Text, ?Encoded) is det.
%
%   Encoded is Text with `%` and two hexadecimal digits for each byte that is unsafe in a URL.
www_form_encode(Text, Encoded) :-
    (   nonvar(Text)
    ->  atom_codes(Text, Codes),
        phrase(utf8_codes(Codes), Bytes),
        with_output_to(atom(Encoded), maplist(put_encoded, Bytes))
    ;   atom_codes(Encoded, Escaped),
        phrase(bytes(Bytes), Escaped),
        phrase(utf8_codes(Codes), Bytes),
        atom_codes(Text, Codes)
    ).

put_encoded(Byte) :-
    (   Byte < 128,
        ( code_type(Byte, alnum) ; memberchk(Byte, `-._~`) )
    ->  put_code(Byte)
    ;   divmod(Byte, 16, High, Low),
        format("%~16r~16r", [High, Low])
    ).

bytes([Byte|Bytes]) --> byte(Byte), !, bytes(Bytes).
bytes([]) --> [].

byte(Byte) --> "%", xdigit(High), xdigit(Low), { Byte is High * 16 + Low }.
byte(0'\s) --> "+".
byte(Byte) --> [Byte].
