% Large and shared arguments, and calls of any built-in that have one.

:- module(arguments, [large/2]).

% The built-ins that are written in Rust. Those written in Prolog are made of these.
subject(Name, Arity) :-
    setof(N/A, foreign(N, A), Subjects),
    member(Name/Arity, Subjects).

foreign(Name, Arity) :-
    current_predicate(system:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(system:Head, foreign).

kind(few, Kind) :-
    member(Kind, [list, atom, sum]).
kind(all, Kind) :-
    member(Kind, [list, codes, atom, string, integer, shared, sum, goals, repeats, rows, variables, wide]).

% make(+Kind, +Size, +Depth, -Term)
make(one, _, _, 1).
make(true, _, _, true).
make(list, Size, _, List) :- numlist(1, Size, List).
make(codes, Size, _, Codes) :- format(codes(Codes), "~*c", [Size, 0'a]).
make(atom, Size, _, Atom) :- Length is 8 * Size, format(atom(Atom), "~*c", [Length, 0'a]).
make(string, Size, _, String) :- Length is 8 * Size, format(string(String), "~*c", [Length, 0'a]).
make(integer, Size, _, Integer) :- Integer is 1 << Size - 1.
make(shared, _, Depth, Term) :- doubled(Depth, f, _, Term).
make(sum, _, Depth, Term) :- doubled(Depth, +, 1, Term).
make(goals, _, Depth, Term) :- doubled(Depth, ',', true, Term).
make(repeats, Size, Depth, List) :-
    make(atom, Size, Depth, Atom),
    Length is Size // 8 + 1,
    findall(Atom, between(1, Length, _), List).
make(rows, Size, _, Rows) :-
    Length is Size // 8 + 1,
    numlist(1, Length, Row),
    length(Rows, Length),
    maplist(=(Row), Rows).
make(variables, Size, _, Term) :- functor(Term, f, Size).
make(wide, Size, _, Term) :- numlist(1, Size, List), Term =.. [f|List].

doubled(0, _, Term, Term) :- !.
doubled(Depth, Name, Part, Term) :-
    Whole =.. [Name, Part, Part],
    Less is Depth - 1,
    doubled(Less, Name, Whole, Term).

prepare(Limit) :-
    Size is Limit // 512,
    forall(( kind(all, Kind) ; lingers(_, Kind) ), ( make(Kind, Size, 60, Term), nb_setval(Kind, Term) )).

large(Kind, Term) :-
    nb_getval(Kind, Term).

% What may stand beside the large argument. A twin is equal to it, but is another term.
filler(free, _, _).
filler(twin, Term, Twin) :- duplicate_term(Term, Twin).
filler(atom, _, a).
filler(one, _, 1).
filler(nil, _, []).
filler(output, _, user_output).
filler(format, _, "~w").

goal(Name, Roles, Term, system:Goal) :-
    maplist(argument(Term), Roles, Arguments),
    Goal =.. [Name|Arguments].

argument(Term, Role, Argument) :-
    (   Role == large
    ->  Argument = Term
    ;   once(filler(Role, Term, Argument))
    ).

% Roles has `large` at Position, and elsewhere one filler, but for at most one place.
roles(Arity, Position, Roles) :-
    length(Roles, Arity),
    nth1(Position, Roles, large, Others),
    (   Others = []
    ;   Others = [Only], filler(Only, a, _)
    ;   Others = [_, _|_],
        member(Usual, [free, twin, nil, one]),
        select(Odd, Others, Rest),
        maplist(=(Usual), Rest),
        filler(Odd, a, _)
    ).

% lingers(?Name, ?Kind): the built-in waits, or changes how later goals run, so it cannot be tried
% out to find a plausible call, and each call needs a new engine. It accepts an argument of Kind.
lingers(sleep, one).
lingers('$set_alarm', one).
lingers('$limit_inferences', one).
lingers('$restore_inference_limit', one).
lingers('$set_observed', true).
lingers(undo, true).
lingers('$await_change', one).
lingers('$signal_after', one).
lingers('$spawn', true).

% The calls worth making, found by trying a small term of the same kind: the first that raises no
% error, and the first such with a twin. If all raise one, the first serves to test the error.
% No findall/3 is open meanwhile, as its steps are among the built-ins that are tried.
planned(_, 0, _, list-[]) :- !.
planned(Name, Arity, Kinds, Kind-Roles) :-
    lingers(Name, Accepted),
    !,
    once(roles(Arity, 1, Roles)),
    ( Kind = Accepted ; kind(Kinds, Kind) ).
planned(Name, Arity, Kinds, Kind-Roles) :-
    Last is min(Arity, 5),
    between(1, Last, Position),
    findall(Roles, roles(Arity, Position, Roles), All),
    kind(Kinds, Kind),
    chosen(Name, Kind, All, Roles).

chosen(Name, Kind, All, Roles) :-
    make(Kind, 2, 1, Small),
    (   member(First, All), is_accepted(Name, First, Small)
    ->  (   Roles = First
        ;   once(( member(Roles, All), Roles = [large|Others], memberchk(twin, Others), is_accepted(Name, Roles, Small) ))
        )
    ;   memberchk(Kind, [list, sum]),
        All = [Roles|_]
    ).

is_accepted(Name, Roles, Term) :-
    \+ \+ ( goal(Name, Roles, Term, Goal), catch(ignore(Goal), _, fail) ).

% Setting a limit puts the engine's next look at its limits as far off as it can be.
loop(Name, Kind-Roles, Rounds) :-
    large(Kind, Term),
    goal(Name, Roles, Term, Goal),
    call_with_inference_limit(true, 1000000, _),
    statistics(cputime, Now),
    user:interrupt(Now),
    between(1, Rounds, _),
    catch(Goal, _, true),
    fail.
