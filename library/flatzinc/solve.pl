:- module(flatzinc_solve, [solve_flatzinc/2]).

/** <module> Solves a FlatZinc file, for `hornbill fzn`

The search is always free. A search annotation only says which variables matter most.

Variables that a constraint defines are not labelled, as they follow from the others. That leaves the
learner a short list of real decisions. Any that are still open afterwards are labelled then.
*/

:- use_module(library(clpfd)).
:- use_module(library(flatzinc/constraints)).
:- use_module(library(flatzinc/syntax)).

%!  solve_flatzinc(+File, +Options) is semidet.
%
%   Prints solutions of the problem in File, and its status, as MiniZinc expects. Options are
%   solutions(Count) or solutions(all), time_limit(Milliseconds) and threads(Count). If the file
%   cannot be understood, it says why and fails.
solve_flatzinc(File, Options) :-
    option(time_limit(Milliseconds), Options, 1_000_000_000_000),
    get_time(Now),
    Deadline is Now + Milliseconds / 1000,
    catch(solve_file(File, Options, Deadline),
          flatzinc(Line, Problem),
          ( format(user_error, "error: ~w:~d: ~w~n", [File, Line, Problem]), fail )).

solve_file(File, Options, Deadline) :-
    Domains = domains(whole),
    (   catch(until(Deadline, load(File, Domains, Model)), time_limit_exceeded, Model = late)
    ->  solve(Model, Domains, Options, Deadline, Found)
    ;   Found = unsatisfiable
    ),
    arg(1, Domains, Extent),
    proved(Extent, Found, Status),
    forall(status_line(Status, Line), writeln(Line)).

% A search of clipped domains proves nothing about the values that were left out.
proved(whole, Found, Status) => Status = Found.
proved(worse_costs_clipped, optimal, Status) => Status = optimal.
proved(_, Found, Status), memberchk(Found, [unsatisfiable, unknown]) => Status = unknown.
proved(_, _, Status) => Status = feasible.

% Gives bounds to those of Vars that lack them, and notes in Domains what that leaves out.
clip(Vars, Goal, Domains) :-
    exclude(is_finite, Vars, Unbounded),
    (   Unbounded == [] -> true
    ;   arg(1, Domains, whole) -> extent(Unbounded, Goal, Extent), nb_setarg(1, Domains, Extent)
    ;   nb_setarg(1, Domains, clipped)
    ),
    Unbounded ins -2_147_483_646..2_147_483_646.

extent([Cost], min(Cost), Extent), fd_inf(Cost, Low), integer(Low), Low >= -2_147_483_646 =>
    Extent = worse_costs_clipped.
extent([Cost], max(Cost), Extent), fd_sup(Cost, High), integer(High), High =< 2_147_483_646 =>
    Extent = worse_costs_clipped.
extent(_, _, Extent) => Extent = clipped.

until(Deadline, Goal) :-
    get_time(Now),
    Seconds is max(0.001, Deadline - Now),
    call_with_time_limit(Seconds, Goal).

status_line(optimal, '==========').
status_line(exhausted, '==========').
status_line(unsatisfiable, '=====UNSATISFIABLE=====').
status_line(unknown, '=====UNKNOWN=====').

% Fails if posting the constraints shows that they have no solution.
load(File, Domains, model(Goal, Decisions, Vars, Outputs)) :-
    setup_call_cleanup(open(File, read, Stream), read_items(Stream, Items), close(Stream)),
    (   last(Items, Line-solve(Stated, Annotations)) -> true
    ;   ( last(Items, Line-_) -> true ; Line = 1 ),
        throw(flatzinc(Line, "there is no solve item at the end"))
    ),
    list_to_assoc([false-0, true-1], Names0),
    foldl(declare, Items, Names0, Names),
    convlist(constraint(Names), Items, Constraints),
    convlist(restriction(Names), Items, Restrictions),
    convlist(output(Names), Items, Outputs),
    Stated =.. [Aim|Objectives],
    maplist(value(Line-Names), Objectives, Costs),
    Goal =.. [Aim|Costs],
    maplist(call, Restrictions),
    maplist(post, Constraints),
    convlist(independent(Names), Items, Independent),
    clip(Independent, Goal, Domains),
    phrase(searched(Annotations, Names), Searched),
    include(is_finite, Searched, First),
    term_variables(First-Independent, Decisions),
    assoc_to_values(Names, Values),
    term_variables(Decisions-Values, Vars).

declare(Line-declare(Type, Name, _, Expression), Names0, Names) =>
    (   ( Type = var(set) ; Type = array(var(set)) )
    ->  throw(flatzinc(Line, "set variables are not supported"))
    ;   Expression == none -> true
    ;   value(Line-Names0, Expression, Value)
    ),
    put_assoc(Name, Names0, Value, Names).
declare(_, Names0, Names) =>
    Names = Names0.

value(Line-Names, id(Name), Value) =>
    (   get_assoc(Name, Names, Value) -> true
    ;   format(string(Problem), "~w is not declared", [Name]),
        throw(flatzinc(Line, Problem))
    ).
value(Context, [Item|Items], Values) => maplist(value(Context), [Item|Items], Values).
value(_, Literal, Value) => Value = Literal.

constraint(Names, Line-constraint(Name, Arguments), Constraint) :-
    value(Line-Names, Arguments, Values),
    Constraint =.. [Name|Values],
    (   \+ \+ is_known(Constraint) -> true
    ;   length(Values, Arity),
        format(string(Problem), "the constraint ~w/~d is not supported", [Name, Arity]),
        throw(flatzinc(Line, Problem))
    ).

restriction(Names, _-declare(Type, Name, _, _), Vars ins Domain) :-
    get_assoc(Name, Names, Value),
    ( Type = array(var(Item)) -> Vars = Value ; Type = var(Item), Vars = [Value] ),
    ( Item = int(Domain) -> true ; Domain = 0..1 ).

independent(Names, _-declare(var(_), Name, Annotations, _), Var) :-
    \+ memberchk(id(is_defined_var), Annotations),
    get_assoc(Name, Names, Var).

is_finite(Var) :- \+ fd_size(Var, sup).

% The variables that search annotations mention.
searched([], _) --> [].
searched([Part|Parts], Names) -->
    (   { Part = id(Name), get_assoc(Name, Names, Value) }
    ->  { term_variables(Value, Vars) }, Vars
    ;   { Part = call(_, Inner) ; is_list(Part), Inner = Part }
    ->  searched(Inner, Names)
    ;   []
    ),
    searched(Parts, Names).

output(Names, _-declare(Type, Name, Annotations, _), output(Name, Shape, Item, Value)) :-
    (   memberchk(id(output_var), Annotations)
    ->  Shape = single, Type = var(Item)
    ;   memberchk(call(output_array, [Shape]), Annotations), Type = array(var(Item))
    ),
    get_assoc(Name, Names, Value).

solve(late, _, _, _, unknown).
solve(model(Goal, Decisions, Vars, Outputs), Domains, Options, Deadline, Status) :-
    option(threads(Threads), Options, 1),
    Search = [free, threads(Threads)],
    (   Goal == satisfy
    ->  option(solutions(Wanted), Options, 1),
        enumerate(( labeling(Search, Decisions), complete(Vars) ), Outputs, Wanted, Deadline, Status)
    ;   % A variable may be marked as defined by a constraint that only bounds it, even the objective.
        (   catch(optimise(Goal, Search, Decisions, Vars, Deadline, Status),
                  error(instantiation_error, _),
                  fail)
        ->  true
        ;   clip(Vars, Goal, Domains)
        ->  optimise(Goal, Search, Vars, Vars, Deadline, Status)
        ;   Status = unsatisfiable
        ),
        ( memberchk(Status, [optimal, feasible]) -> show(Outputs) ; true )
    ).

% A variable with no bounds may get them once the others have values.
complete(Vars) :-
    term_variables(Vars, Open),
    partition(is_finite, Open, Finite, Infinite),
    ( Finite == [] -> label(Infinite) ; labeling([free], Finite), complete(Infinite) ).

% Fails if the best values of Decisions cannot be completed.
optimise(Goal, Search, Decisions, Vars, Deadline, Status) :-
    get_time(Now),
    Left is max(0, round(1000 * (Deadline - Now))),
    labeling([Goal, time_out(Left, Status)|Search], Decisions),
    ( memberchk(Status, [optimal, feasible]) -> complete(Vars) ; true ).

% Solutions that differ only in variables that are not output count as one.
enumerate(Search, Outputs, Wanted, Deadline, Status) :-
    empty_nb_set(Seen),
    Enough = ( Search, add_nb_set(Outputs, Seen, true), show(Outputs), size_nb_set(Seen, Wanted) ),
    catch(( until(Deadline, Enough) -> IsWhole = false ; IsWhole = true ),
          time_limit_exceeded,
          IsWhole = false),
    (   size_nb_set(Seen, 0)
    ->  ( IsWhole == true -> Status = unsatisfiable ; Status = unknown )
    ;   ( IsWhole == true -> Status = exhausted ; Status = feasible )
    ).

show(Outputs) :-
    maplist(show_output, Outputs),
    writeln('----------'),
    flush_output.

show_output(output(Name, single, Type, Value)) =>
    shown(Type, Value, Text),
    format("~w = ~w;~n", [Name, Text]).
show_output(output(Name, Shape, Type, Values)) =>
    length(Shape, Dimensions),
    format("~w = array~dd(", [Name, Dimensions]),
    forall(member(set(Low..High), Shape), format("~d..~d, ", [Low, High])),
    maplist(shown(Type), Values, Texts),
    format("~w);~n", [Texts]).

shown(bool, Value, Text) => nth0(Value, [false, true], Text).
shown(_, Value, Text) => Text = Value.
