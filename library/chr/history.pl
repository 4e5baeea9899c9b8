:- module(chr_history, [history_test/6]).

/** <module> The compiled test that a propagation rule fires only once for the same constraints

A constraint that no binding can wake tries its rules once, and finishes before any older one goes
on. So among such constraints it is always the newest that comes to a firing first, and comparing
ages does the work of a history. Other firings are recorded: see first_firing/3 in chr/store.
*/

:- use_module(library(chr/plan)).
:- use_module(library(chr/rules)).

%!  history_test(+Plan, +Rule, +GuardKind, +Matches, ?Store, -Test) is det.
%
%   Test succeeds the first time that Rule comes to these Matches, of which the active one is last.
history_test(_, rule(_, _, _, _, _, none), _, _, _, true) :-
    !.
history_test(Plan, Rule, Kind, Matches, Store, Test) :-
    Rule = rule(_, _, _, _, _, history(Name, Positions)),
    maplist(read_fields, Matches, Members, Reads),
    maplist(member_at(Members), Positions, Recorded),
    recording(Name, Recorded, Store, Record),
    (   age_decides(Plan, Rule, Kind)
    ->  convlist(never_woken(Plan), Members, Conditions),
        conjunction(Conditions, NeverWoken),
        append(Partners, [member(_, _, _, ActiveId, _)], Members),
        maplist(older_than(ActiveId), Partners, Comparisons),
        conjunction(Comparisons, IsNewest),
        (   Conditions == []
        ->  Check = IsNewest
        ;   Check = ( NeverWoken -> IsNewest ; Record )
        )
    ;   Check = Record
    ),
    append(Reads, [Check], Goals),
    conjunction(Goals, Test).

% The newest constraint must have come to the firing, and with the same outcome of the guard. With
% four heads or more, an older one can pair it with a partner that was removed before it was made.
age_decides(Plan, rule(Number, _, Heads, _, _, history(Number, _)), Kind) :-
    plan_option(Plan, storage_analysis, on),
    Kind \== open,
    \+ memberchk(head(_, _, _, passive), Heads),
    length(Heads, Count),
    Count =< 3.

read_fields(match(head(Position, Constraint, _, _), Suspension, _),
            member(Position, Constraint, Suspension, Id, History),
            ( arg(2, Suspension, Id), arg(3, Suspension, History) )).

member_at(Members, Position, Id-History) :-
    memberchk(member(Position, _, _, Id, History), Members).

never_woken(Plan, member(_, Constraint, Suspension, _, _), arg(1, Suspension, 0)) :-
    plan_layout(Plan, Constraint, layout(_, _, watch(_, _, _), _)).

older_than(ActiveId, member(_, _, _, Id, _), Id < ActiveId).

recording(Name, Recorded, Store, Goal) :-
    pairs_keys(Recorded, Ids),
    Firing =.. [firing, Name|Ids],
    term_hash(Name, Seed),
    foldl(mix, Ids, Seed, Mixed),
    newest_history(Recorded, Store, History, Choose),
    Goal = ( Choose, Hash is Mixed, chr_store:first_firing(History, Hash, Firing) ).

mix(Id, Hash, Hash * 31 + Id).

newest_history([], Store, History, arg(2, Store, History)).
newest_history([Id-Own|Others], Store, History, Goal) :-
    (   Others == []
    ->  Goal = (History = Own)
    ;   maplist(newer_than(Id), Others, Comparisons),
        conjunction(Comparisons, IsNewest),
        Goal = ( IsNewest -> History = Own ; Else ),
        newest_history(Others, Store, History, Else)
    ).

newer_than(Id, Other-_, Id > Other).
