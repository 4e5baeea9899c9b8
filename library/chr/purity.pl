:- module(chr_purity, [guard_kind/3, is_quiet/2, early_test/2]).

/** <module> What the goals of a guard or body can do

Only built-in predicates are known here, because a program may define its own member/2.
*/

:- use_module(library(chr/rules)).

%!  guard_kind(+Guard, +Heads, -Kind) is det.
%
%   Kind is `test` if Guard binds no variable of Heads and its outcome depends on them alone,
%   `unifying` if it might bind one, and `open` if it might do anything.
guard_kind(Guard, Heads, Kind) :-
    (   goal_in(Guard, Goal),
        \+ is_repeatable(Goal)
    ->  Kind = open
    ;   goal_in(Guard, Goal),
        \+ binds_none_of(Heads, Goal)
    ->  Kind = unifying
    ;   Kind = test
    ).

%!  is_quiet(+Body, @Known) is semidet.
%
%   Body calls no constraint, wakes none by binding a variable of Known, and ignores the store.
is_quiet(Body, Known) :-
    forall(goal_in(Body, Goal), binds_none_of(Known, Goal)).

binds_none_of(Known, Goal) :-
    nonvar(Goal),
    (   Goal = (Result is _)
    ->  ( nonvar(Result) ; free_of_var(Result, Known) )
    ;   functor(Goal, Name, Arity),
        is_test(Name/Arity)
    ),
    !.

is_repeatable(Goal) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    ( is_test(Name/Arity) ; unifies(Name/Arity) ),
    !,
    \+ ( sub_term(Term, Goal),
         nonvar(Term),
         memberchk(Term, [random(_), random_float, cputime, realtime])
       ).

is_test(Indicator) :-
    ( never_raises(Indicator) ; compares_numbers(Indicator) ),
    !.

never_raises(Indicator) :-
    memberchk(Indicator,
              [ true/0, fail/0, false/0, var/1, nonvar/1, atom/1, number/1, atomic/1, compound/1,
                callable/1, is_list/1, integer/1, float/1, rational/1, string/1, ground/1, (==)/2,
                (\==)/2, (@<)/2, (@>)/2, (@=<)/2, (@>=)/2, (?=)/2
              ]).

compares_numbers(Indicator) :-
    memberchk(Indicator, [(<)/2, (>)/2, (=<)/2, (>=)/2, (=:=)/2, (=\=)/2]).

unifies(Indicator) :-
    memberchk(Indicator,
              [ (is)/2, (=)/2, (\=)/2, (=..)/2, functor/3, arg/3, compare/3, length/2, memberchk/2,
                succ/2, plus/3, between/3, sort/2, msort/2, atom_length/2, atom_concat/3
              ]).

%!  early_test(+Goal, -Test) is semidet.
%
%   Test fails only if Goal would, and raises no error. So it can be tried before all the partners
%   are found, when it is not yet sure that the guard will be run.
early_test(Goal, Test) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    (   never_raises(Name/Arity)
    ->  Test = Goal
    ;   compares_numbers(Name/Arity),
        Goal =.. [_|Sides],
        maplist(is_polynomial, Sides),
        term_variables(Goal, Variables),
        foldl(and_integer, Variables, \+ Goal, Refuted),
        Test = (\+ Refuted)
    ).

and_integer(Variable, Goal, (integer(Variable), Goal)).

is_polynomial(Expression) :-
    (   ( var(Expression) ; integer(Expression) )
    ->  true
    ;   compound(Expression),
        compound_name_arguments(Expression, Name, Operands),
        length(Operands, Arity),
        memberchk(Name/Arity, [(+)/2, (-)/2, (*)/2, (-)/1, abs/1, min/2, max/2]),
        maplist(is_polynomial, Operands)
    ).
