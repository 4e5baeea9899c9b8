:- module(utf8, [utf8_codes//1]).

/** <module> UTF-8 as a grammar over bytes */

%!  utf8_codes(?Codes)// is semidet.
%
%   The bytes that encode Codes.
utf8_codes([Code|Codes]) -->
    (   { var(Code) }
    ->  decoded(Code)
    ;   encoded(Code)
    ),
    !,
    utf8_codes(Codes).
utf8_codes([]) --> [].

% The first byte of a sequence with Count more bytes is Mark plus fewer than Limit.
lead(0, 0x00, 0x80).
lead(1, 0xc0, 0x20).
lead(2, 0xe0, 0x10).
lead(3, 0xf0, 0x08).

encoded(Code) -->
    { lead(Count, Mark, Limit),
      Top is Code >> (6 * Count),
      Top < Limit,
      Byte is Mark + Top
    },
    [Byte],
    encoded_rest(Count, Code).

encoded_rest(0, _) --> !.
encoded_rest(Count, Code) -->
    { Left is Count - 1,
      Byte is 0x80 + ((Code >> (6 * Left)) /\ 0x3f)
    },
    [Byte],
    encoded_rest(Left, Code).

decoded(Code) -->
    [Byte],
    { lead(Count, Mark, Limit),
      Top is Byte - Mark,
      Top >= 0,
      Top < Limit
    },
    decoded_rest(Count, Top, Code).

decoded_rest(0, Code, Code) --> !.
decoded_rest(Count, Before, Code) -->
    [Byte],
    { Byte >> 6 =:= 2,
      After is (Before << 6) + (Byte /\ 0x3f),
      Left is Count - 1
    },
    decoded_rest(Left, After, Code).
