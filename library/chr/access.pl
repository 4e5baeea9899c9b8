:- module(chr_access,
          [ helper_goal/4, suspension/5, storing_clauses//2, lookup/5, ensure_stored/4,
            finding_store/3, when_tracing/5, all_atomic/2
          ]).

/** <module> The compiled goals that put constraints in the store, find them and take them out

chr/store and chr/variables describe the structures that these goals work on.
*/

:- use_module(library(chr/plan)).
:- use_module(library(chr/rules)).
:- use_module(library(chr/store)).
:- use_module(library(chr/variables), []).

%!  helper_goal(+Constraint, +Job, +Arguments, -Goal) is det.
%
%   Goal calls the predicate that does Job for the constraint of which Constraint is a goal.
helper_goal(Constraint, Job, Arguments, Goal) :-
    functor(Constraint, Name, Arity),
    format(atom(Helper), '$chr ~w/~d ~w', [Name, Arity, Job]),
    Goal =.. [Helper|Arguments].

%!  suspension(+Plan, +Constraint, ?Fields, -Hashes, -Suspension) is det.
%
%   Suspension stores Constraint. Fields is fields(State, Id, History).
suspension(Plan, Constraint, fields(State, Id, History), Hashes, Suspension) :-
    plan_layout(Plan, Constraint, layout(_, _, _, Indexes)),
    same_length(Indexes, Hashes),
    Constraint =.. [Name|Arguments],
    append(Arguments, Hashes, Rest),
    Suspension =.. [Name, State, Id, History|Rest].

%!  ensure_stored(+Constraint, ?Store, ?Suspension, -Goal) is det.
%
%   Goal stores the active Constraint, unless its Suspension is bound, which says that it is stored.
ensure_stored(Constraint, Store, Suspension, ( var(Suspension) -> Insert ; true )) :-
    insert_goal(Constraint, Store, Suspension, Insert).

insert_goal(Constraint, Store, Suspension, Goal) :-
    Constraint =.. [_|Arguments],
    append(Arguments, [Store, Suspension], All),
    helper_goal(Constraint, insert, All, Goal).

%!  finding_store(+Plan, ?Store, -Goal) is det.
%
%   Goal gets the Store of the program, which it makes if there is none yet.
finding_store(plan(Key, _, Layouts, _), Store, Goal) :-
    maplist(arg(4), Layouts, Indexes),
    maplist(maplist(index_fields), Indexes, Fields),
    Goal = ( nb_current(Key, Store) -> true ; chr_store:open_store(Key, Fields, Store) ).

index_fields(index(Positions, Slot, HashField), index(Slot, HashField, KeyFields)) :-
    maplist(plus(3), Positions, KeyFields).

%!  when_tracing(+Plan, ?Store, +Traced, +Plain, -Goal) is det.
%
%   Goal runs Traced while the tracer is on, and otherwise Plain.
when_tracing(Plan, Store, Traced, Plain, Goal) :-
    (   plan_option(Plan, debug, on)
    ->  Goal = ( arg(1, Store, Shared), arg(2, Shared, on) -> Traced ; Plain )
    ;   Goal = Plain
    ).

%!  all_atomic(+Variables, -Test) is det.
%
%   Test is a quick check that suffices for Variables to be ground.
all_atomic(Variables, Test) :-
    maplist(atomic_test, Variables, Tests),
    conjunction(Tests, Test).

atomic_test(Variable, atomic(Variable)).

arguments_at(Positions, Constraint, Arguments) :-
    maplist(argument_of(Constraint), Positions, Arguments).

argument_of(Constraint, Position, Argument) :-
    arg(Position, Constraint, Argument).

%!  storing_clauses(+Plan, +Constraint)// is det.
%
%   The clauses that insert and remove the most general goal Constraint.
storing_clauses(Plan, Constraint) -->
    { plan_layout(Plan, Constraint, Layout),
      insert_clause(Plan, Constraint, Layout, Insert),
      remove_clause(Plan, Constraint, Layout, Remove)
    },
    [Insert, Remove].

insert_clause(Plan, Constraint, layout(_, Slot, Watch, Indexes), (Head :- Body)) :-
    insert_goal(Constraint, Store, Suspension, Head),
    suspension(Plan, Constraint, fields(State, Id, _), Hashes, Term),
    attaching(Watch, Plan, Constraint, State, Suspension, Inspect, Attach),
    maplist(hashing(Constraint, Store, Suspension), Indexes, Hashes, Hashings),
    counting(Indexes, Store, Slot, Count),
    append([ [ arg(1, Store, Shared), arg(1, Shared, Id), Next is Id + 1,
               nb_setarg(1, Shared, Next), Inspect, Suspension = Term,
               arg(Slot, Store, Others), setarg(Slot, Store, [Suspension|Others])
             ],
             Hashings,
             [Attach, Count]
           ],
           Goals),
    conjunction(Goals, Body).

attaching(none, _, _, 0, _, true, true).
attaching(watch(Number, Count, Positions), Plan, Constraint, State, Suspension, Inspect, Attach) :-
    plan_key(Plan, Key),
    arguments_at(Positions, Constraint, Watched),
    all_atomic(Watched, Atomic),
    Inspect = (   Atomic
              ->  Variables = [],
                  State = 0
              ;   term_variables(Watched, Variables),
                  ( Variables == [] -> State = 0 ; State = 1 )
              ),
    Attach = (   State == 0
             ->  true
             ;   chr_variables:attach(Variables, Key, Number, Count, Suspension)
             ).

hashing(Constraint, Store, Suspension, index(Positions, Slot, _), Hash, Goal) :-
    arguments_at(Positions, Constraint, Keys),
    key_hash(Keys, Ground, Expression),
    Goal = (   arg(Slot, Store, table(Size, Buckets, _))
           ->  (   Ground
               ->  Hash is Expression,
                   Place is Hash mod Size + 1,
                   arg(Place, Buckets, Bucket),
                   setarg(Place, Buckets, [Suspension|Bucket])
               ;   setarg(Slot, Store, none)
               )
           ;   true
           ).

counting([], _, _, true).
counting([_|_], Store, Slot, Goal) :-
    Counter is Slot + 1,
    Goal = ( arg(Counter, Store, Countdown),
             (   Countdown > 1
             ->  Left is Countdown - 1,
                 setarg(Counter, Store, Left)
             ;   chr_store:tidy(Store, Slot)
             )
           ).

remove_clause(Plan, Constraint, layout(_, Slot, Watch, Indexes), (Head :- Body)) :-
    helper_goal(Constraint, remove, [Suspension, Store], Head),
    suspension(Plan, Constraint, fields(State, _, _), Hashes, Term),
    detaching(Watch, Plan, Constraint, State, Detach),
    maplist(unhashing(Store), Indexes, Hashes, Unhashings),
    append([ [Suspension = Term, setarg(1, Suspension, removed), Detach],
             Unhashings,
             [   (   arg(Slot, Store, [Only]),
                     arg(1, Only, removed)
                 ->  setarg(Slot, Store, [])
                 ;   chr_store:unlist(Store, Slot)
                 )
             ]
           ],
           Goals),
    conjunction(Goals, Body).

detaching(none, _, _, _, true).
detaching(watch(Number, _, Positions), Plan, Constraint, State, Goal) :-
    plan_key(Plan, Key),
    arguments_at(Positions, Constraint, Watched),
    Goal = (   State == 0
           ->  true
           ;   term_variables(Watched, Variables),
               chr_variables:detach(Variables, Key, Number)
           ).

% A copy that findall/3 made of a suspension is in no table, and may have no hash.
unhashing(Store, index(_, Slot, _), Hash, Goal) :-
    Goal = (   nonvar(Hash),
               arg(Slot, Store, Table),
               Table \== none
           ->  chr_store:unhash(Table, Hash)
           ;   true
           ).

%!  lookup(+Plan, +Search, ?Store, ?Candidates, -Goal) is det.
%
%   Goal gives a list of Candidates that has every suspension that Search can match.
lookup(Plan, search(Name/Arity, Links, Known, _), Store, Candidates, Goal) :-
    functor(Constraint, Name, Arity),
    plan_layout(Plan, Constraint, layout(_, Slot, Watch, Indexes)),
    Everything = arg(Slot, Store, Candidates),
    pairs_keys_values(Known, Positions, Keys),
    (   memberchk(index(Positions, TableSlot, _), Indexes)
    ->  key_hash(Keys, Ground, Hash),
        ByValue = (   arg(TableSlot, Store, table(Size, Buckets, _))
                  ->  (   Ground
                      ->  Place is Hash mod Size + 1,
                          arg(Place, Buckets, Candidates)
                      ;   Candidates = []
                      )
                  ;   Everything
                  )
    ;   ByValue = Everything
    ),
    (   Links == []
    ->  Goal = ByValue
    ;   plan_key(Plan, Key),
        Watch = watch(Number, _, _),
        by_variable(Links, Key, Number, Candidates, ByValue, Goal)
    ).

% A partner that shares an unbound variable is on that variable's list.
by_variable(Links, Key, Number, Candidates, ByValue, Goal) :-
    all_atomic(Links, Atomic),
    Links = [First|_],
    Goal = (   var(First)
           ->  (   get_attr(First, Key, Watchers)
               ->  arg(Number, Watchers, Candidates)
               ;   Candidates = []
               )
           ;   \+ Atomic,
               chr_variables:first_variable(Links, Variable)
           ->  chr_variables:watching(Variable, Key, Number, Candidates)
           ;   ByValue
           ).
