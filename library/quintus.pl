:- module(quintus,
          [ abs/2, acos/2, asin/2, atan/2, atan2/3, atom_char/2, ceiling/2, compile/1, cos/2,
            current_stream/3, date/1, floor/2, genarg/3, log/2, log10/2, midstring/3, midstring/4,
            midstring/5, midstring/6, (mode)/1, no_style_check/1, on_exception/3, otherwise/0,
            pow/3, prolog_flag/2, raise_exception/1, round/2, sign/2, simple/1, sin/2, skip_line/0,
            skip_line/1, sqrt/2, stream_position/3, tan/2, unix/1
          ]).

/** <module> Predicates of Quintus Prolog */

:- meta_predicate compile(:), on_exception(+, 0, 0).

%!  abs(+X, -Value) is det.
%
%   Value is abs(X).
abs(X, Value) :- Value is abs(X).

%!  acos(+X, -Value) is det.
%
%   Value is acos(X).
acos(X, Value) :- Value is acos(X).

%!  asin(+X, -Value) is det.
%
%   Value is asin(X).
asin(X, Value) :- Value is asin(X).

%!  atan(+X, -Value) is det.
%
%   Value is atan(X).
atan(X, Value) :- Value is atan(X).

%!  ceiling(+X, -Value) is det.
%
%   Value is ceiling(X).
ceiling(X, Value) :- Value is ceiling(X).

%!  cos(+X, -Value) is det.
%
%   Value is cos(X).
cos(X, Value) :- Value is cos(X).

%!  floor(+X, -Value) is det.
%
%   Value is floor(X).
floor(X, Value) :- Value is floor(X).

%!  log(+X, -Value) is det.
%
%   Value is log(X).
log(X, Value) :- Value is log(X).

%!  log10(+X, -Value) is det.
%
%   Value is log10(X).
log10(X, Value) :- Value is log10(X).

%!  round(+X, -Value) is det.
%
%   Value is round(X).
round(X, Value) :- Value is round(X).

%!  sign(+X, -Value) is det.
%
%   Value is sign(X).
sign(X, Value) :- Value is sign(X).

%!  sin(+X, -Value) is det.
%
%   Value is sin(X).
sin(X, Value) :- Value is sin(X).

%!  sqrt(+X, -Value) is det.
%
%   Value is sqrt(X).
sqrt(X, Value) :- Value is sqrt(X).

%!  tan(+X, -Value) is det.
%
%   Value is tan(X).
tan(X, Value) :- Value is tan(X).

%!  atan2(+Y, +X, -Value) is det.
%
%   Value is atan2(Y, X).
atan2(Y, X, Value) :- Value is atan2(Y, X).

%!  pow(+X, +Y, -Value) is det.
%
%   Value is X ** Y.
pow(X, Y, Value) :- Value is X ** Y.

%!  atom_char(?Char, ?Code) is det.
%
%   Another name for char_code/2.
atom_char(Char, Code) :- char_code(Char, Code).

%!  compile(:Files) is det.
%
%   Another name for consult/1.
compile(Files) :- consult(Files).

%!  current_stream(?File, ?Mode, ?Stream) is nondet.
%
%   Stream is open on File in Mode.
current_stream(File, Mode, Stream) :-
    stream_property(Stream, file_name(File)),
    stream_property(Stream, mode(Mode)).

%!  date(-Date) is det.
%
%   Date is today, as date(Year, Month, Day).
date(date(Year, Month, Day)) :-
    get_time(Now),
    stamp_date_time(Now, date(Year, Month, Day, _, _, _, _, _, _), local).

%!  genarg(?Index, +Term, ?Argument) is nondet.
%
%   Another name for arg/3.
genarg(Index, Term, Argument) :- arg(Index, Term, Argument).

%!  midstring(?Whole, ?Middle, ?Ends) is nondet.
%!  midstring(?Whole, ?Middle, ?Ends, ?Before) is nondet.
%!  midstring(?Whole, ?Middle, ?Ends, ?Before, ?Length) is nondet.
%!  midstring(?Whole, ?Middle, ?Ends, ?Before, ?Length, ?After) is nondet.
%
%   Like sub_atom/5, where Ends is Whole with Middle cut out.
midstring(Whole, Middle, Ends) :-
    midstring(Whole, Middle, Ends, _, _, _).
midstring(Whole, Middle, Ends, Before) :-
    midstring(Whole, Middle, Ends, Before, _, _).
midstring(Whole, Middle, Ends, Before, Length) :-
    midstring(Whole, Middle, Ends, Before, Length, _).
midstring(Whole, Middle, Ends, Before, Length, After) :-
    (   nonvar(Whole)
    ->  sub_atom(Whole, Before, Length, After, Middle),
        sub_atom(Whole, 0, Before, _, Front),
        sub_atom(Whole, _, After, 0, Back),
        atom_concat(Front, Back, Ends)
    ;   sub_atom(Ends, 0, Before, After, Front),
        atom_concat(Front, Back, Ends),
        atom_length(Middle, Length),
        atomic_list_concat([Front, Middle, Back], Whole)
    ).

%!  mode(+Declaration) is det.
%
%   Accepts a mode declaration: advice that the compiler does not need.
mode(_).

%!  no_style_check(+Check) is det.
%
%   Switches off the warning `single_var` or `discontiguous`, or `all` of them.
no_style_check(single_var) => style_check(-singleton).
no_style_check(discontiguous) => style_check(-(discontiguous)).
no_style_check(all) => no_style_check(single_var), no_style_check(discontiguous).
no_style_check(Check) => must_be(oneof([single_var, (discontiguous), multiple, all]), Check).

%!  on_exception(?Ball, :Goal, :Recovery) is nondet.
%
%   catch/3 with its arguments in another order.
on_exception(Ball, Goal, Recovery) :- catch(Goal, Ball, Recovery).

%!  raise_exception(+Ball)
%
%   Another name for throw/1.
raise_exception(Ball) :- throw(Ball).

%!  otherwise is det.
%
%   Another name for true/0, for the last branch of a chain of conditions.
otherwise.

%!  prolog_flag(?Flag, ?Value) is nondet.
%
%   Another name for current_prolog_flag/2.
prolog_flag(Flag, Value) :- current_prolog_flag(Flag, Value).

%!  simple(@Term) is semidet.
%
%   Term is not compound.
simple(Term) :- \+ compound(Term).

%!  skip_line is det.
%!  skip_line(+Stream) is det.
%
%   Reads past the next newline.
skip_line :- skip(0'\n).
skip_line(Stream) :- skip(Stream, 0'\n).

%!  stream_position(+Stream, -Old, +New) is det.
%
%   Moves Stream from position Old to New.
stream_position(Stream, Old, New) :-
    stream_property(Stream, position(Old)),
    set_stream_position(Stream, New).

%!  unix(+Request) is semidet.
%
%   Does one of shell(Command), system(Command), cd(Directory), access(File, 0), args(Arguments)
%   and argv(Arguments).
unix(shell(Command)) => shell(Command).
unix(system(Command)) => shell(Command).
unix(cd(Directory)) => working_directory(_, Directory).
unix(access(File, 0)) => access_file(File, read).
unix(args(Arguments)) => current_prolog_flag(argv, Arguments).
unix(argv(Arguments)) => current_prolog_flag(argv, Arguments).
