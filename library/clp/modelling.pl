:- module(clpfd_modelling,
          [ maximum/2, minimum/2, count/4, nvalue/2, assignment/2, bin_packing/3, subcircuit/1,
            value_precede_chain/2, optional_cumulative/2, unsatisfiable_core/3
          ]).

/** <module> More global constraints for library(clpfd)

Programs often define predicates with these names, so they have a library of their own.

Most are built from other constraints. Every variable that they add is a function of their
arguments, so labeling the arguments is enough, and the learner can use all that they post.
*/

:- use_module(library(clpfd)).
:- use_module(library(clpfd/core)).

:- meta_predicate unsatisfiable_core(:, +, -).

%!  maximum(?Max, +Vars) is semidet.
%
%   Max is the greatest of Vars, of which there is at least one.
maximum(Max, Vars) :- extreme(max, Vars, Max).

%!  minimum(?Min, +Vars) is semidet.
%
%   Min is the least of Vars, of which there is at least one.
minimum(Min, Vars) :- extreme(min, Vars, Min).

% The expression is a balanced tree, so that a change has few steps to climb.
extreme(Function, Vars, Extreme) :-
    Vars ins inf..sup,
    tournament(Vars, Function, Expression),
    #(Extreme) #= Expression.

tournament([Winner], _, Winner) :- !.
tournament([A, B|Others], Function, Winner) :-
    round([A, B|Others], Function, Winners),
    tournament(Winners, Function, Winner).

round([A, B|Others], Function, [Match|Matches]) :-
    !,
    Match =.. [Function, A, B],
    round(Others, Function, Matches).
round(Bye, _, Bye).

%!  count(?Value, +Vars, +Relation, ?Count) is semidet.
%
%   The number of Vars that equal Value stands in Relation, such as #= or #=<, to Count.
count(Value, Vars, Relation, Count) :-
    must_be(list, Vars),
    maplist(equals(Value), Vars, Flags),
    sum(Flags, Relation, #(Count)).

equals(Value, Var, Flag) :- #(Flag) #<==> #(Var) #= #(Value).

%!  nvalue(?Count, +Vars) is semidet.
%
%   Vars have Count different values.
nvalue(Count, Vars) :-
    Vars ins inf..sup,
    length(Vars, Length),
    maplist(fd_set, Vars, Sets),
    fdset_union(Sets, Set),
    fdset_size(Set, Size),
    (   Size \== sup, Size =< 4 * Length
    ->  fdset_to_list(Set, Values),
        maplist(is_taken(Vars), Values, Flags)
    ;   last_of_their_values(Vars, Flags)
    ),
    sum(Flags, #=, #(Count)),
    Count #>= min(1, Length),
    Count #=< Length.

is_taken(Vars, Value, Flag) :-
    maplist(equals(Value), Vars, Takers),
    maximum(Flag, Takers).

last_of_their_values([], []).
last_of_their_values([Var|Vars], [Flag|Flags]) :-
    maplist(equals(Var), Vars, Repeats),
    maximum(IsRepeated, [0|Repeats]),
    #(Flag) #= 1 - IsRepeated,
    last_of_their_values(Vars, Flags).

%!  assignment(+Xs, +Ys) is semidet.
%
%   Xs and Ys are permutations of 1 to their length, and inverses: the Ith of Xs is J exactly when
%   the Jth of Ys is I.
assignment(Xs, Ys) :-
    places(Xs, Places),
    same_length(Xs, Ys),
    maplist(choices(Places), Xs, Rows),
    transpose(Rows, Columns),
    maplist(choices(Places), Ys, Columns),
    all_distinct(Xs).

places(List, Places) :-
    must_be(list, List),
    length(List, Length),
    findall(Place, between(1, Length, Place), Places).

% Flags say which of Places is the value of Var. The sum makes Var a function of the flags, too.
choices(Places, Var, Flags) :-
    length(Places, Length),
    Var in 1..Length,
    maplist(equals(Var), Places, Flags),
    scalar_product(Places, Flags, #=, Var).

%!  bin_packing(+Bins, +Sizes, +Loads) is semidet.
%
%   Each item has a place in Bins and an integer in Sizes. Its bin is a position in Loads, from 1,
%   and the load there is the sum of the sizes in that bin.
bin_packing(Bins, Sizes, Loads) :-
    must_be(list(integer), Sizes),
    places(Loads, Places),
    length(Places, Count),
    Bins ins 1..Count,
    maplist(load(Bins, Sizes), Places, Loads),
    same_length(Bins, Sizes),
    sum_list(Sizes, Total),
    sum(Loads, #=, Total).

load(Bins, Sizes, Bin, Load) :-
    maplist(equals(Bin), Bins, Flags),
    scalar_product(Sizes, Flags, #=, #(Load)).

%!  subcircuit(+Successors) is semidet.
%
%   As circuit/1, but a position that holds its own number is left out of the tour. All may be.
subcircuit(Successors) :- '$fd_subcircuit'(Successors).

%!  value_precede_chain(+Values, +Vars) is semidet.
%
%   Each of the different integers in Values occurs in Vars only after the one before it has. This
%   removes the solutions that differ only in how interchangeable values are named.
value_precede_chain(Values, Vars) :-
    must_be(list(integer), Values),
    ( is_set(Values) -> true ; domain_error(set, Values) ),
    places(Values, Ranks),
    Vars ins inf..sup,
    foldl(within_reach(Values, Ranks), Vars, 0, _).

% The rank of a value is its place in the chain, or 0. It exceeds the earlier ranks by at most one.
within_reach(Values, Ranks, Var, Highest0, Highest) :-
    maplist(equals(Var), Values, Flags),
    scalar_product(Ranks, Flags, #=, #(Rank)),
    maplist(needs(Highest0), Flags, Ranks),
    #(Highest) #= max(Highest0, Rank),
    Highest #=< Highest0 + 1.

needs(Highest, Flag, Rank) :- Flag #==> Highest #>= Rank - 1.

%!  optional_cumulative(+Tasks, +Options) is semidet.
%
%   As cumulative/2, for tasks of the form task(Start, Duration, End, Use, Present). Present is 0
%   or 1, and a task for which it is 0 uses nothing. With the default limit, the tasks that are
%   present and have a use of 1 do not overlap.
optional_cumulative(Tasks, Options) :-
    must_be(list, Tasks),
    maplist(effective, Tasks, Effective),
    cumulative(Effective, Options).

effective(Task, task(Start, Duration, End, Effective, _)) :-
    (   var(Task) -> instantiation_error(Task)
    ;   Task = task(Start, Duration, End, Use, Present) -> true
    ;   type_error(task, Task)
    ),
    Present in 0..1,
    Use in 0..sup,
    #(Effective) #= Use * Present.

%!  unsatisfiable_core(:Goals, +Milliseconds, -Core) is semidet.
%
%   Core is a few of Goals, which post constraints, that have no solution by themselves. They are made
%   fewer until none can be spared, or the time is up. Fails if Goals have a solution, or cannot be
%   refuted in that time. Their variables are left as they were.
unsatisfiable_core(Module:Goals, Milliseconds, Core) :-
    must_be(list(callable), Goals),
    must_be(nonneg, Milliseconds),
    maplist(keyed(Module), Goals, Pairs),
    smallest_core(Pairs, Milliseconds, Verdict),
    ( Verdict = raised(Error) -> throw(Error) ; Verdict = core(Few, _) ),
    pairs_keys(Few, Core).

keyed(Module, Goal, Goal-(Module:Goal)).
