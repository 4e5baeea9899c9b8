:- module(base32, [base32/2, base32//1]).

/** <module> The base 32 encoding of RFC 4648 */

%!  base32(?Plain, ?Encoded) is semidet.
%
%   The atom Encoded stands for the atom Plain, whose characters are bytes. Either may be given.
%   Fails if Encoded has a character that is not of the encoding.
base32(Plain, Encoded) :-
    (   nonvar(Plain)
    ->  atom_codes(Plain, Bytes),
        phrase(encoded(Bytes), Codes),
        atom_codes(Encoded, Codes)
    ;   atom_codes(Encoded, Codes),
        phrase(decoded(Bytes), Codes),
        atom_codes(Plain, Bytes)
    ).

%!  base32(?Bytes)// is det.
%
%   The encoding of the list Bytes. If Bytes is unbound, as much as can be decoded is read.
base32(Bytes) -->
    ( { nonvar(Bytes) } -> encoded(Bytes) ; decoded(Bytes) ).

encoded(Bytes) -->
    { must_be(list(between(0, 255)), Bytes),
      regroup(Bytes, 8, 5, 0-0, Whole, Count-Bits),
      ( Count =:= 0 -> Values = Whole ; Last is Bits << (5 - Count), append(Whole, [Last], Values) ),
      length(Values, Length),
      Missing is -Length mod 8
    },
    foldl(digit, Values),
    padding(Missing).

padding(0) --> !.
padding(Count) --> "=", { Left is Count - 1 }, padding(Left).

decoded(Bytes) -->
    digits(Values),
    any_padding,
    { regroup(Values, 5, 8, 0-0, Bytes, _) }.

digits([Value|Values]) --> digit(Value), !, digits(Values).
digits([]) --> [].

any_padding --> ( "=" -> any_padding ; [] ).

digit(Value, [Code|Codes], Codes) :-
    (   nonvar(Value)
    ->  ( Value < 26 -> Code is 0'A + Value ; Code is 0'2 + Value - 26 )
    ;   between(0'A, 0'Z, Code)
    ->  Value is Code - 0'A
    ;   between(0'a, 0'z, Code)
    ->  Value is Code - 0'a
    ;   between(0'2, 0'7, Code),
        Value is Code - 0'2 + 26
    ).

% Turns numbers of From bits into numbers of To bits. Count-Bits holds the bits that are left over.
regroup(Input, From, To, Count-Bits, Output, Left) :-
    (   Count >= To
    ->  Fewer is Count - To,
        Value is Bits >> Fewer,
        Kept is Bits /\ (1 << Fewer - 1),
        Output = [Value|Values],
        regroup(Input, From, To, Fewer-Kept, Values, Left)
    ;   Input = [Next|Rest]
    ->  More is Count + From,
        Joined is Bits << From \/ Next,
        regroup(Rest, From, To, More-Joined, Output, Left)
    ;   Output = [],
        Left = Count-Bits
    ).
