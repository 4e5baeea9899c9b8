:- module(execution_decisions, [labeling_plan/3, decisions/3]).

/** <module> The decisions of labeling/2, one at a time

The solver's own search returns only at a solution. To be shown, it is followed here, decision by
decision and in the same order. Options whose course depends on chance, cost or learning are not.
*/

:- use_module(library(clpfd)).

%!  labeling_plan(+Goal, -Options, -Variables) is semidet.
%
%   Goal labels Variables, which have finite domains, in a way that decisions/3 can follow. Options
%   is [Selection, Order, Branching].
labeling_plan(indomain(Variable), Options, Variables) :-
    labeling_plan(labeling([], [Variable]), Options, Variables).
labeling_plan(label(Terms), Options, Variables) :-
    labeling_plan(labeling([], Terms), Options, Variables).
labeling_plan(labeling(Given, Terms), Options, Terms) :-
    is_list(Given),
    ground(Given),
    foldl(one_of, [[leftmost, ff, ffc, min, max], [up, down], [step, enum, bisect]], Options, Given, []),
    is_list(Terms),
    maplist(is_finite, Terms).

one_of([Default|Others], Option, Given, Rest) :-
    (   member(Option, [Default|Others]),
        selectchk(Option, Given, Rest)
    ->  true
    ;   Option = Default, Rest = Given
    ).

is_finite(Term) :-
    (   var(Term)
    ->  fd_size(Term, Size), integer(Size)
    ;   integer(Term)
    ).

%!  decisions(+Options, +Variables, -Goals) is semidet.
%
%   Goals are the branches of the next decision, in order. Fails if all Variables have values.
decisions([Selection, Order, Branching], Terms, Goals) :-
    include(var, Terms, Open),
    map_list_to_pairs(rank(Selection), Open, Ranked),
    keysort(Ranked, [_-Variable|_]),
    branches(Branching, Order, Variable, Goals).

rank(leftmost, _, 0).
rank(ff, X, Size) :- fd_size(X, Size).
rank(ffc, X, Size-Fewer) :- fd_size(X, Size), fd_degree(X, Degree), Fewer is -Degree.
rank(min, X, Low) :- fd_inf(X, Low).
rank(max, X, Less) :- fd_sup(X, High), Less is -High.

branches(step, Order, X, [X = Value, X #\= Value]) :-
    ( Order == up -> fd_inf(X, Value) ; fd_sup(X, Value) ).
branches(enum, Order, X, Goals) :-
    fd_dom(X, Domain),
    % No picture has room for more, and the last branch stands for the rest.
    Most = 1000,
    findall(Value, limit(Most, ( Value in Domain, labeling([Order], [Value]) )), Values),
    maplist(equation(X), Values, Equations),
    last(Values, Last),
    (   fd_size(X, Size), Size > Most
    ->  ( Order == up -> Rest = (X #> Last) ; Rest = (X #< Last) ),
        append(Equations, [Rest], Goals)
    ;   Goals = Equations
    ).
branches(bisect, Order, X, Goals) :-
    fd_inf(X, Low),
    fd_sup(X, High),
    Middle is min((Low + High) // 2, High - 1),
    (   Order == up
    ->  Goals = [X #=< Middle, X #> Middle]
    ;   Goals = [X #> Middle, X #=< Middle]
    ).

equation(X, Value, X = Value).
