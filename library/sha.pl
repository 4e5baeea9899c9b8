:- module(crypto_hash,
          [file_sha1/2, hash_atom/2, hmac_sha/4, sha_hash/3, sha_hash_ctx/4, sha_new_ctx/2]).

/** <module> SHA hashes, as lists of bytes */

%!  sha_hash(+Text, -Bytes, +Options) is det.
%
%   Bytes is the hash of Text. Options are algorithm(Name), from `sha1` (the default), `sha224`,
%   `sha256`, `sha384` and `sha512`, and encoding(Name), which is `utf8` or `octet`.
sha_hash(Text, Bytes, Options) :-
    hash_options(Options, Algorithm, Encoding),
    '$sha'(Text, Algorithm, Encoding, Bytes).

hash_options(Options, Algorithm, Encoding) :-
    option(algorithm(Algorithm), Options, sha1),
    option(encoding(Encoding), Options, utf8).

%!  sha_new_ctx(-Context, +Options) is det.
%
%   Starts a hash that sha_hash_ctx/4 is given piece by piece. Options are as for sha_hash/3.
sha_new_ctx(Context, Options) :-
    hash_options(Options, Algorithm, Encoding),
    '$sha_start'(Algorithm, Encoding, Context).

%!  sha_hash_ctx(+Context0, +Text, -Context, -Bytes) is det.
%
%   Bytes is the hash of all that Context0 has been given, followed by Text.
sha_hash_ctx(Context0, Text, Context, Bytes) :-
    '$sha_extend'(Context0, Text, Context, Bytes).

%!  hmac_sha(+Key, +Text, -Bytes, +Options) is det.
%
%   Bytes authenticates Text under Key, by algorithm(sha1) or algorithm(sha256). Each character of
%   Key and Text stands for one byte.
hmac_sha(Key, Text, Bytes, Options) :-
    option(algorithm(Algorithm), Options, sha1),
    '$hmac'(Key, Text, Algorithm, Bytes).

%!  hash_atom(+Bytes, -Atom) is det.
%
%   Atom spells Bytes in hexadecimal.
hash_atom(Bytes, Atom) :-
    '$hexadecimal'(Bytes, Atom).

%!  file_sha1(+File, -Atom) is det.
%
%   Atom is the SHA-1 hash of the file, in hexadecimal.
file_sha1(File, Atom) :-
    sha_new_ctx(Context, [encoding(octet)]),
    setup_call_cleanup(open(File, read, In, [type(binary)]),
                       hash_rest(In, Context, Bytes),
                       close(In)),
    hash_atom(Bytes, Atom).

hash_rest(In, Context0, Bytes) :-
    read_string(In, 65536, Piece),
    sha_hash_ctx(Context0, Piece, Context, SoFar),
    ( Piece == "" -> Bytes = SoFar ; hash_rest(In, Context, Bytes) ).
