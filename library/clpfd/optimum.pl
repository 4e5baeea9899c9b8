:- module(clpfd_optimum, []).

/** <module> Labeling with objectives or a time limit, for library(clpfd)

Branch and bound finds the least cost. The solutions of that cost are then labelled afresh, so their
order does not depend on how it was found.

The best solution that has not yet been an answer is kept, so that it can be given when time runs
out. It is in a term kept(Values, Hard), which is changed in place: Values is `none` or has a value
for each variable, and Hard says whether the learner helped to find them.
*/

label(none, Costs, Options, Vars) :-
    Kept = kept(none, false),
    catch(cheapest_first(Costs, any, Options, Vars, Kept),
          time_limit_exceeded,
          settle_for(Kept, Vars)),
    nb_setarg(1, Kept, none).
label(until(Deadline, Status), Costs, Options, Vars) :-
    Kept = kept(none, false),
    catch(best(Costs, Options, Vars, Kept, Deadline, Outcome),
          '$fd_time_out'(Deadline),
          ( kept(Kept, Vars) -> Outcome = feasible ; Outcome = unknown )),
    Status = Outcome.

kept(kept(Values, _), Vars) :- Values \== none, '$fd_assign'(Vars, Values).

% Out of time, the best so far is the answer, and asking for more lets the exception go on.
settle_for(Kept, Vars) :- kept(Kept, Vars).
settle_for(_, _) :- throw(time_limit_exceeded).

cheapest_first([], Objective, Options, Vars, Kept) :-
    search(Options, Vars, Objective, Kept, none).
cheapest_first([Sign*Expr|Exprs], _, Options, Vars, Kept) :-
    minimise(Sign*Expr, Options, Vars, Kept, none, Cost, Least),
    (   ( get_attr(Cost, clpfd, Attribute) -> Objective = settled(Attribute) ; Objective = any ),
        Cost = Least,
        cheapest_first(Exprs, Objective, Options, Vars, Kept)
    ;   '$fd_less'(Least, Cost),
        cheapest_first([Sign*(Sign*Cost)|Exprs], any, Options, Vars, Kept)
    ).

% Under a time limit one answer is wanted, so the kept solution will do.
best([], Options, Vars, Kept, Deadline, Outcome) :-
    ( search(Options, Vars, any, Kept, Deadline) -> Outcome = feasible ; Outcome = unsatisfiable ).
best([Expr|Exprs], Options, Vars, Kept, Deadline, Outcome) :-
    (   least([Expr|Exprs], Options, Vars, Kept, Deadline)
    ->  kept(Kept, Vars),
        Outcome = optimal
    ;   Outcome = unsatisfiable
    ).

least([], _, _, _, _).
least([Expr|Exprs], Options, Vars, Kept, Deadline) :-
    minimise(Expr, Options, Vars, Kept, Deadline, Cost, Least),
    Cost = Least,
    least(Exprs, Options, Vars, Kept, Deadline).

search(Options, Vars, Objective, kept(Kept, Hard), Deadline) :-
    ( Kept == none -> Values = [] ; Values = Kept ),
    '$fd_search'(Options, Vars, plan(Objective, Values, Hard, Deadline)).

% Least is the least value of Cost, which stands for Sign*Expr. Fails if there is no solution.
minimise(Sign*Expr, Options, Vars, Kept, Deadline, Cost, Least) :-
    '$fd_equal'(Sign*Expr, #(Cost)),
    Objective = below(Cost, sup, Sign),
    '$fd_statistics'(_, _, _, Before),
    forall(search(Options, Vars, Objective, Kept, Deadline), improve(Objective, Vars, Kept)),
    '$fd_statistics'(_, _, _, After),
    ( After > Before -> nb_setarg(2, Kept, true) ; true ),
    arg(2, Objective, Least),
    Least \== sup.

improve(Objective, Vars, Kept) :-
    Objective = below(Cost, Best, Sign),
    (   var(Cost)
    ->  throw(error(instantiation_error,
                    context(labeling/2, 'the objective is not known once the variables are')))
    ;   Cost @< Best
    ->  nb_setarg(1, Kept, Vars),
        nb_setarg(2, Objective, Cost),
        '$fd_improved'(Cost, Sign)
    ;   true
    ).
