:- module(md5, [md5_hash/3]).

/** <module> MD5 hashes */

%!  md5_hash(+Text, -Hash, +Options) is det.
%
%   Hash is an atom of 32 hexadecimal digits. The option is encoding(Name), `utf8` or `octet`.
md5_hash(Text, Hash, Options) :-
    option(encoding(Encoding), Options, utf8),
    '$md5'(Text, Encoding, Hash).
