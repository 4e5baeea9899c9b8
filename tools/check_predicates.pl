% Shows that every predicate in a table is defined, apart from those of packages we do not provide.
%
%     hornbill tools/check_predicates.pl -- predicates.tsv
%
% The table has a heading, then Name/Arity and the library in the first two columns of each line.

:- initialization(main, main).

excluded(_, socket).

main([Table]) :-
    !,
    csv_read_file(Table, [_|Rows], [separator(0'\t), ignore_quotes(true), convert(false)]),
    maplist(classify, Rows, Pairs),
    forall(member(Status-Indicator, Pairs),
           ( Status == defined -> true ; format("~w: ~q~n", [Status, Indicator]) )),
    aggregate_all(count, member(defined-_, Pairs), Defined),
    aggregate_all(count, member(excluded-_, Pairs), Excluded),
    aggregate_all(count, member(missing-_, Pairs), Missing),
    format("~d defined, ~d excluded, ~d missing~n", [Defined, Excluded, Missing]),
    (   Missing =:= 0
    ->  true
    ;   halt(1)
    ).
main(_) :-
    format(user_error, "usage: hornbill tools/check_predicates.pl -- TABLE~n", []),
    halt(2).

classify(Row, Status-Name/Arity) :-
    Row =.. [row, Text, Library|_],
    atomic_list_concat(Parts, /, Text),
    once(append(NameParts, [Digits], Parts)),
    atomic_list_concat(NameParts, /, Name),
    atom_number(Digits, Arity),
    (   excluded(Name/Arity, Library)
    ->  Status = excluded
    ;   defined(Name/Arity, Library)
    ->  Status = defined
    ;   Status = missing
    ).

% Each library is imported into a module of its own, as a program that uses it would. module/2 is
% a directive and not a predicate, here as in SWI-Prolog, and every library starts with it.
defined(module/2, builtin) :-
    !.
defined(Name/Arity, Library) :-
    atom_concat(uses_, Library, Module),
    (   Library == builtin
    ->  true
    ;   catch(Module:use_module(library(Library)), error(_, _), fail)
    ),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, defined).
