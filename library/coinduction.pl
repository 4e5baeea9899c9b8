:- module(coinduction, [(coinductive)/1, op(1150, fx, coinductive)]).

/** <module> Predicates over infinite terms

A call of a coinductive predicate succeeds if it unifies with a call of it that is still running,
and otherwise by its clauses. So it can recognise and build cyclic terms.

The clauses of p/1 are renamed to 'coinductive p'/1, and p/1 keeps the list of its running calls in
a global variable, which backtracking restores.
*/

:- meta_predicate coinductive(:), resolve(+, +, 0).
:- multifile declared/3.    % declared(Head, Module, RenamedHead)

%!  coinductive(:Indicators) is det.
%
%   As a directive, before the clauses, makes each Name/Arity of a list or conjunction coinductive.
coinductive(Module:Indicators) :-
    (   source_location(_, _)
    ->  declare(Indicators, Module)
    ;   throw(error(context_error(nodirective, coinductive(Indicators)), _))
    ).

declare(Indicators, Module) :-
    (   var(Indicators)
    ->  instantiation_error(Indicators)
    ;   Indicators = Inner:Plain
    ->  declare(Plain, Inner)
    ;   ( Indicators = (First, Rest) ; Indicators = [First|Rest] )
    ->  declare(First, Module),
        declare(Rest, Module)
    ;   Indicators == []
    ->  true
    ;   Indicators = Name/Arity
    ->  wrap(Module, Name, Arity)
    ;   type_error(predicate_indicator, Indicators)
    ).

wrap(Module, Name, Arity) :-
    must_be(atom, Name),
    must_be(nonneg, Arity),
    length(Arguments, Arity),
    Head =.. [Name|Arguments],
    atom_concat('coinductive ', Name, Hidden),
    Renamed =.. [Hidden|Arguments],
    format(atom(Key), '$coinductive ~q', [Module:Name/Arity]),
    compile_aux_clauses([ coinduction:declared(Head, Module, Renamed),
                          Module:(Head :- coinduction:resolve(Key, Head, Module:Renamed))
                        ]).

resolve(Key, Call, Clauses) :-
    (   nb_current(Key, Found)
    ->  Running = Found
    ;   Running = []
    ),
    (   memberchk(Call, Running)
    ;   b_setval(Key, [Call|Running]),
        call(Clauses),
        b_setval(Key, Running)
    ).

renamed(Clause, Module, Renamed) :-
    nonvar(Clause),
    (   Clause = (Head :- Body)
    ->  renamed(Head, Module, NewHead),
        Renamed = (NewHead :- Body)
    ;   Clause = Inner:Plain
    ->  atom(Inner),
        renamed(Plain, Inner, NewPlain),
        Renamed = Inner:NewPlain
    ;   once(declared(Clause, Module, Renamed))
    ).

:- multifile system:term_expansion/2.

system:term_expansion(Clause, Renamed) :-
    prolog_load_context(module, Module),
    renamed(Clause, Module, Renamed).
