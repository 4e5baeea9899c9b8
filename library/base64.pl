:- module(base64,
          [base64/2, base64//1, base64_encoded/3, base64_encoded//2, base64url/2, base64url//1]).

/** <module> Base 64

Decoding fails if the length is wrong, and raises a syntax error for a foreign character.
*/

%!  base64_encoded(?Plain, ?Encoded, +Options) is semidet.
%
%   Encoded is Plain in base 64. Options are charset(classic) or charset(url), padding(Bool),
%   encoding(utf8) or encoding(iso_latin_1), and as(string) or as(atom) for the result.
base64_encoded(Plain, Encoded, Options) :-
    alphabet(Options, Charset, IsPadded),
    option(encoding(Encoding), Options, utf8),
    option(as(Type), Options, string),
    ( memberchk(Type, [atom, string]) -> true ; type_error(oneof([atom, string]), Type) ),
    (   nonvar(Plain)
    ->  '$base64_encode'(Plain, Encoding, Charset, IsPadded, String),
        result(Type, String, Encoded)
    ;   '$base64_decode'(Encoded, Encoding, Charset, IsPadded, String),
        result(Type, String, Plain)
    ).

alphabet(Options, Charset, IsPadded) :-
    option(charset(Charset), Options, classic),
    option(padding(IsPadded), Options, true).

result(atom, String, Result) :- atom_string(Result, String).
result(string, String, Result) :-
    ( var(Result) -> Result = String ; text_to_string(Result, String) ).

%!  base64(?Plain, ?Encoded) is semidet.
%
%   Encoded is Plain in base 64, where each character is one byte. The result is an atom.
base64(Plain, Encoded) :-
    base64_encoded(Plain, Encoded, [as(atom), encoding(iso_latin_1)]).

%!  base64url(?Plain, ?Encoded) is semidet.
%
%   Encoded is the UTF-8 of Plain in the alphabet that is safe in URLs. The result is an atom.
base64url(Plain, Encoded) :-
    base64_encoded(Plain, Encoded, [as(atom), charset(url)]).

%!  base64_encoded(?Bytes, +Options)// is semidet.
%
%   The codes of Bytes in base 64. Decoding reads up to the padding, or else all that is left.
base64_encoded(Bytes, Options, Codes, Rest) :-
    alphabet(Options, Charset, IsPadded),
    (   nonvar(Bytes)
    ->  '$base64_encode'(Bytes, octet, Charset, IsPadded, String),
        string_codes(String, Encoded),
        append(Encoded, Rest, Codes)
    ;   must_be(nonvar, Codes),
        up_to_padding(Encoded, Codes, Left),
        '$base64_decode'(Encoded, octet, Charset, IsPadded, String),
        string_codes(String, Bytes),
        Rest = Left
    ).

up_to_padding(`==`) --> "==", !.
up_to_padding(`=`) --> "=", !.
up_to_padding([Code|Codes]) --> [Code], !, { must_be(integer, Code) }, up_to_padding(Codes).
up_to_padding([]) --> [].

%!  base64(?Bytes)// is semidet.
%
%   As base64_encoded//2, without options.
base64(Bytes) --> base64_encoded(Bytes, []).

%!  base64url(?Bytes)// is semidet.
%
%   As base64//1, in the alphabet for URLs and without padding.
base64url(Bytes) --> base64_encoded(Bytes, [charset(url), padding(false)]).
