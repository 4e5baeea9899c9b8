:- module(gensym, [gensym/2, reset_gensym/0, reset_gensym/1]).

/** <module> Numbered atoms */

:- dynamic issued/2.

%!  gensym(+Base, -Atom) is det.
%
%   Atom is Base followed by 1, then by 2, and so on at each call.
gensym(Base, Atom) :-
    atom_concat(Base, '', Prefix),
    (   retract(issued(Prefix, Last))
    ->  Count is Last + 1
    ;   Count = 1
    ),
    assertz(issued(Prefix, Count)),
    atom_concat(Prefix, Count, Atom).

%!  reset_gensym is det.
%
%   Starts every base again from 1.
reset_gensym :-
    retractall(issued(_, _)).

%!  reset_gensym(+Base) is det.
%
%   Starts Base again from 1.
reset_gensym(Base) :-
    atom_concat(Base, '', Prefix),
    retractall(issued(Prefix, _)).
