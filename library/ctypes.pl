:- module(ctypes,
          [ is_alnum/1, is_alpha/1, is_ascii/1, is_cntrl/1, is_csym/1, is_csymf/1, is_digit/1,
            is_digit/3, is_endfile/1, is_endline/1, is_graph/1, is_lower/1, is_newline/1,
            is_newpage/1, is_paren/2, is_period/1, is_print/1, is_punct/1, is_quote/1, is_space/1,
            is_upper/1, is_white/1, to_lower/2, to_upper/2, upper_lower/2
          ]).

/** <module> Character classes, under their Quintus Prolog names */

%!  is_alnum(?Code) is nondet.
%
%   Code is a letter or a digit.
is_alnum(Code) :- code_type(Code, csym), \+ code_type(Code, punct).

%!  is_alpha(?Code) is nondet.
%
%   Code is a letter.
is_alpha(Code) :- code_type(Code, csymf), \+ code_type(Code, punct).

%!  is_ascii(?Code) is nondet.
%
%   Code is in ASCII.
is_ascii(Code) :- code_type(Code, ascii).

%!  is_cntrl(?Code) is nondet.
%
%   Code is a control character.
is_cntrl(Code) :- code_type(Code, cntrl).

%!  is_csym(?Code) is nondet.
%
%   Code is a letter, a digit or an underscore.
is_csym(Code) :- code_type(Code, csym).

%!  is_csymf(?Code) is nondet.
%
%   Code is a letter or an underscore.
is_csymf(Code) :- code_type(Code, csymf).

%!  is_digit(?Code) is nondet.
%
%   Code is a decimal digit.
is_digit(Code) :- code_type(Code, digit).

%!  is_endfile(?Code) is nondet.
%
%   Code is -1, the end of the input.
is_endfile(Code) :- Code = -1.

%!  is_endline(?Code) is nondet.
%
%   Code is a character that ends a line.
is_endline(Code) :- code_type(Code, end_of_line).

%!  is_graph(?Code) is nondet.
%
%   Code is a visible character.
is_graph(Code) :- code_type(Code, graph).

%!  is_lower(?Code) is nondet.
%
%   Code is a lower-case letter.
is_lower(Code) :- code_type(Code, lower).

%!  is_newline(?Code) is nondet.
%
%   Code is a line feed.
is_newline(Code) :- Code = 0'\n.

%!  is_period(?Code) is nondet.
%
%   Code is a character that ends a sentence.
is_period(Code) :- code_type(Code, period).

%!  is_print(?Code) is nondet.
%
%   Code is a visible character.
is_print(Code) :- code_type(Code, graph).

%!  is_punct(?Code) is nondet.
%
%   Code is visible, and neither a letter nor a digit.
is_punct(Code) :- code_type(Code, punct).

%!  is_quote(?Code) is nondet.
%
%   Code is a quotation mark.
is_quote(Code) :- code_type(Code, quote).

%!  is_space(?Code) is nondet.
%
%   Code is white space.
is_space(Code) :- code_type(Code, space).

%!  is_upper(?Code) is nondet.
%
%   Code is an upper-case letter.
is_upper(Code) :- code_type(Code, upper).

%!  is_white(?Code) is nondet.
%
%   Code is a space or a tab.
is_white(Code) :- code_type(Code, white).

%!  is_newpage(?Code) is semidet.
%
%   Code is a form feed.
is_newpage(0'\f).

%!  is_paren(?Open, ?Close) is nondet.
%
%   Open and Close are matching brackets.
is_paren(0'(, 0')).
is_paren(0'[, 0']).
is_paren(0'{, 0'}).

%!  is_digit(?Code, +Base, ?Weight) is nondet.
%
%   Code is the digit for Weight in Base, which is at most 36.
is_digit(Code, Base, Weight) :-
    (   nonvar(Code)
    ->  to_lower(Code, Lower),
        once(nth0(Weight, `0123456789abcdefghijklmnopqrstuvwxyz`, Lower)),
        Weight < Base
    ;   Top is Base - 1,
        between(0, Top, Weight),
        nth0(Weight, `0123456789abcdefghijklmnopqrstuvwxyz`, Code)
    ).

%!  upper_lower(?Upper, ?Lower) is nondet.
%
%   Upper and Lower are the two cases of one letter.
upper_lower(Upper, Lower) :-
    (   nonvar(Lower)
    ->  code_type(Lower, lower(Upper))
    ;   code_type(Upper, upper(Lower))
    ).

%!  to_lower(?Code, ?Lower) is semidet.
%
%   Lower is Code in lower case. Given only Lower, Code is its upper case.
to_lower(Code, Lower) :-
    (   nonvar(Code)
    ->  converted(downcase_atom, Code, Lower)
    ;   converted(upcase_atom, Lower, Code)
    ).

%!  to_upper(?Code, ?Upper) is semidet.
%
%   Upper is Code in upper case. Given only Upper, Code is its lower case.
to_upper(Code, Upper) :-
    (   nonvar(Code)
    ->  converted(upcase_atom, Code, Upper)
    ;   converted(downcase_atom, Upper, Code)
    ).

converted(Convert, From, To) :-
    atom_codes(Char, [From]),
    call(Convert, Char, Converted),
    (   atom_codes(Converted, [Code])
    ->  To = Code
    ;   To = From
    ).
