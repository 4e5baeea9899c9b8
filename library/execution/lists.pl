:- module(execution_lists, [holding_list/4, labelled_cells/3]).

/** <module> The list or grid in which a program keeps its constrained variables

A picture of domains is easiest to read in the program's own arrangement, givens and all. That is taken
to be the largest list of cells, or of rows of cells, that the query or a call under way has.
*/

:- use_module(library(execution/wording)).

max_calls(30).
max_cells(400).

%!  holding_list(+Node, -Name, -List, -Own) is semidet.
%
%   Node posts a constraint on a variable that has no domain yet, and List holds that variable. Of two
%   with as many cells, rows are preferred to a flat list, and then the outermost that has a name. If
%   every variable of List has a name of its own, as in [S,E,N,D], Own has those as Name=Variable.
holding_list(Node, Name, List, Own) :-
    arg(1, Node, Goal),
    '$constraint'(Goal, post),
    term_variables(Goal, Variables),
    once(( member(New, Variables), \+ domain_of(New, _) )),
    max_calls(Most),
    in_reach(Node, Most, [], Named, [], Arguments),
    query_names(Query),
    append([Query, Named, Arguments], Candidates),
    convlist(ranked(New), Candidates, Ranked),
    sort(1, @>=, Ranked, [_-(Name=List)|_]),
    append(Query, Named, Names),
    term_variables(List, Open),
    ( maplist(own_name(Names), Open, Found) -> Own = Found ; Own = [] ).

own_name(Names, Variable, Name=Variable) :-
    member(Name=Other, Names),
    Other == Variable,
    !.

% The variables of the clauses under way and the arguments of their calls, outermost first.
in_reach(node(Call, Place, Depth, Parent, _, _), Most, Named0, Named, Arguments0, Arguments) :-
    (   Depth > 0, Most > 0
    ->  ( Place = place(_, _, Names, _) -> append(Names, Named0, Named1) ; Named1 = Named0 ),
        ( Call = _:Goal, compound(Goal) -> compound_name_arguments(Goal, _, Own) ; Own = [] ),
        foldl(add_unnamed, Own, Arguments0, Arguments1),
        Fewer is Most - 1,
        in_reach(Parent, Fewer, Named1, Named, Arguments1, Arguments)
    ;   Named = Named0, Arguments = Arguments0
    ).

add_unnamed(Term, Others, [''=Term|Others]).

ranked(Variable, Name=List, (Count-Dimensions)-(Name=List)) :-
    is_list(List),
    (   maplist(is_list, List)
    ->  append(List, Cells), Dimensions = 2
    ;   Cells = List, Dimensions = 1
    ),
    length(Cells, Count),
    max_cells(Most),
    between(2, Most, Count),
    \+ ( member(Cell, Cells), compound(Cell) ),
    is_among(Cells, Variable).

%!  labelled_cells(+Labels, +List, -Cells) is det.
%
%   Cells is List with variable(Label) for each variable.
labelled_cells(Labels, Term, Cells) :-
    (   var(Term)
    ->  term_text(user:Term, Labels, Label),
        Cells = variable(Label)
    ;   is_list(Term)
    ->  maplist(labelled_cells(Labels), Term, Cells)
    ;   Cells = Term
    ).
