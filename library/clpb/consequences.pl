:- module(clpb_consequences, [consequences/4]).

/** <module> The bindings that a stored decision diagram forces on its inputs */

:- use_module(library(clpb/bdd)).

%!  consequences(+Diagram, +Inputs, -Variables, -Values) is det.
%
%   Each of Variables must equal its element of Values: a constant, or an input higher up.
consequences(Diagram, Inputs, Variables, Values) :-
    fold_nodes(implied, Diagram, false, implied(0, 0, []), implied(Ones, Zeros, Equal)),
    findall(Level-Source, forced(Ones, Zeros, Equal, Level, Source), Forced),
    Array =.. [inputs|Inputs],
    maplist(binding(Array), Forced, Variables, Values).

% What holds in all solutions below a node: the bit sets of levels that are 1 and that are 0, and
% the ordered set of Level-Higher for levels that are equal without being constant.
implied(Level, Low, High, implied(Ones, Zeros, Equal)) :-
    (   Low == false
    ->  High = implied(Below, Zeros, Equal),
        Ones is Below \/ (1 << Level)
    ;   High == false
    ->  Low = implied(Ones, Below, Equal),
        Zeros is Below \/ (1 << Level)
    ;   Low = implied(Ones0, Zeros0, Equal0),
        High = implied(Ones1, Zeros1, Equal1),
        Ones is Ones0 /\ Ones1,
        Zeros is Zeros0 /\ Zeros1,
        Following is Zeros0 /\ Ones1,
        Opposing is Ones0 /\ Zeros1,
        (   Following \/ Opposing =:= 0,
            Equal0 == [],
            Equal1 == []
        ->  Equal = []
        ;   findall(Pair,
                    (   Class is Following \/ (1 << Level),
                        pair_within(Class, Pair)
                    ;   pair_within(Opposing, Pair)
                    ;   member(Pair, Equal0),
                        equal_in(High, Pair)
                    ;   member(Pair, Equal1),
                        equal_in(Low, Pair)
                    ),
                    Pairs),
            sort(Pairs, Equal)
        )
    ).

pair_within(Levels, Level-Higher) :-
    bit(Levels, Higher),
    bit(Levels, Level),
    Level > Higher.

bit(Set, Bit) :-
    Set > 0,
    (   Bit is lsb(Set)
    ;   Rest is Set /\ (Set - 1),
        bit(Rest, Bit)
    ).

equal_in(implied(Ones, Zeros, Equal), Level-Higher) :-
    Both is (1 << Level) \/ (1 << Higher),
    (   ( Ones /\ Both =:= Both ; Zeros /\ Both =:= Both )
    ->  true
    ;   ord_memberchk(Level-Higher, Equal)
    ).

forced(Ones, _, _, Level, 1) :- bit(Ones, Level).
forced(_, Zeros, _, Level, 0) :- bit(Zeros, Level).
forced(_, _, Equal, Level, level(Highest)) :-
    sort(1, @<, Equal, Firsts),
    member(Level-Highest, Firsts).

binding(Inputs, Level-Source, Variable, Value) :-
    arg(Level, Inputs, Variable),
    (   Source = level(Higher)
    ->  arg(Higher, Inputs, Value)
    ;   Value = Source
    ).
