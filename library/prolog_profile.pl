% Where a goal's time goes. The engine counts; this file shows the figures.

:- module(prolog_profile, [profile/1, profile/2, show_profile/1, profile_procedure_data/2]).

:- meta_predicate profile(0), profile(0, +).

%!  profile(:Goal) is semidet.
%!  profile(:Goal, +Options) is semidet.
%
%   Calls Goal once, and shows for each of the program's predicates its time, inferences, calls,
%   redos, exits and callers, even if Goal fails, throws or is aborted. The option time(wall) counts
%   waiting too. The other Options are those of show_profile/1.
profile(Goal) :-
    profile(Goal, []).

profile(Goal, Options) :-
    option(time(Clock), Options, cpu),
    must_be(oneof([cpu, wall]), Clock),
    rows_wanted(Options, _),
    ( Clock == wall -> IsWall = true ; IsWall = false ),
    setup_call_cleanup('$start_profile'(IsWall),
                       once(Goal),
                       ( '$stop_profile', show_profile(Options) )).

%!  show_profile(+Options) is det.
%
%   Shows the latest profile again, the predicate that took longest first. The option top(Count)
%   says how many to show; the default is 25.
show_profile(Options) :-
    rows_wanted(Options, Wanted),
    '$profile_rows'(Rows),
    foldl(add_row, Rows, 0-0, Time-Inferences),
    format("~N~3f seconds, ~D inferences~n", [Time / 1.0e6, Inferences]),
    ( Rows = [_] -> Busy = Rows ; exclude(is_idle_goal, Rows, Busy) ),
    map_list_to_pairs(cost, Busy, Keyed),
    sort(1, @>=, Keyed, Sorted),
    pairs_values(Sorted, Ranked),
    format("~tTime~6|~tSeconds~9+~tInferences~14+~tCalls~13+~tRedos~12+~tExits~13+  Predicate~n"),
    forall(limit(Wanted, member(Row, Ranked)), write_row(Row, Time)),
    length(Ranked, Count),
    (   Count > Wanted
    ->  Left is Count - Wanted,
        format("~D more: show_profile([top(~d)]) shows them all~n", [Left, Count])
    ;   true
    ),
    forall(once(( member(Row, Ranked), is_mostly_counting(Row) )), write_caveat(Row)),
    (   option(cumulative(true), Options)
    ->  format("The time of a predicate's callees is not included: it is not recorded.~n")
    ;   true
    ).

% To count a call takes as long as some dozens of inferences in native code.
is_mostly_counting(row(_, _, counts(Calls, _, _, Inferences, _), _)) :-
    Calls >= 100_000,
    Inferences < 10 * Calls.

write_caveat(row(Predicate, _, _, _)) :-
    predicate_text(Predicate, Name),
    format("~w is called so often that counting may be most of its time.~n\c
            After `noprofile(~w).` it runs at full speed, and is charged to its callers.~n", [Name, Name]).

rows_wanted(Options, Count) :-
    option(top(Count), Options, 25),
    must_be(nonneg, Count).

add_row(row(_, _, counts(_, _, _, Inferences, Time), _), Time0-Inferences0, Time1-Inferences1) :-
    Time1 is Time0 + Time,
    Inferences1 is Inferences0 + Inferences.

% The goal itself gets a row only if it does more than start the program.
is_idle_goal(row(goal, _, counts(_, _, _, Inferences, Time), _)) :-
    Inferences < 100,
    Time < 10_000.

cost(row(_, _, counts(_, _, _, Inferences, Time), _), Time-Inferences).

write_row(row(Predicate, Place, counts(Calls, Redos, Exits, Inferences, Time), Callers), Total) :-
    Share is 100 * Time / max(Total, 1),
    predicate_text(Predicate, Name),
    format("~t~1f%~6|~t~3f~9+~t ~D~14+~t ~D~13+~t ~D~12+~t ~D~13+  ~w",
           [Share, Time / 1.0e6, Inferences, Calls, Redos, Exits, Name]),
    ( Place == "" -> nl ; format("  ~w~n", [Place]) ),
    write_callers(Callers).

write_callers([]) :-
    !.
write_callers(Callers) :-
    findall(Text, ( limit(4, member(Caller, Callers)), caller_text(Caller, Text) ), Texts),
    atomic_list_concat(Texts, ', ', Listed),
    format("~t~17|called by ~w", [Listed]),
    length(Callers, Count),
    ( Count > 4 -> Others is Count - 4, format(" and ~D more~n", [Others]) ; nl ).

caller_text(Predicate-Calls, Text) :-
    predicate_text(Predicate, Name),
    format(string(Text), "~w (~D)", [Name, Calls]).

predicate_text(goal, "the goal").
predicate_text(Module:Indicator, Text) :-
    ( Module == user -> Shown = Indicator ; Shown = Module:Indicator ),
    format(string(Text), "~q", [Shown]).

%!  profile_procedure_data(?Head, -Data) is nondet.
%
%   Data is a dict of the latest profile's figures for a predicate. Head is Module:Goal, or a goal
%   of `user`. The keys are predicate, call, redo, exit, inferences, time in seconds, and called_by,
%   a list of Indicator-Calls in which the profiled goal is `goal`.
profile_procedure_data(Head, Data) :-
    ( nonvar(Head), Head \= _:_ -> Module:Goal = user:Head ; Module:Goal = Head ),
    ( nonvar(Goal) -> functor(Goal, Name, Arity) ; true ),
    '$profile_rows'(Rows),
    Row = row(Module:Name/Arity, _, counts(Calls, Redos, Exits, Inferences, Time), Callers),
    ( ground(Module:Name) -> memberchk(Row, Rows) ; member(Row, Rows) ),
    functor(Goal, Name, Arity),
    Seconds is Time / 1.0e6,
    dict_pairs(Data, node,
               [ predicate-(Module:Goal), call-Calls, redo-Redos, exit-Exits,
                 inferences-Inferences, time-Seconds, called_by-Callers
               ]).
