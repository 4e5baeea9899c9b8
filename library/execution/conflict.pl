:- module(execution_conflict, [conflict_lines/3, repeated_item/4]).

/** <module> Constraints that cannot hold together, in the user's terms

A number that a recursion builds up, one equation a digit, is written out as a sum, so that the puzzle's
own variables are seen and not the accumulators. The solver then finds a small set to blame.
*/

:- use_module(library(clpfd)).
:- use_module(library(clpfd/core)).
:- use_module(library(execution/wording)).

max_lines(40).
% A longer list of `ins` keeps only what the other constraints mention, or the first of those.
max_listed(12).
% Naming and writing out take quadratic time, so a larger model is cut down first.
max_written_out(300).

%!  conflict_lines(+Nodes, +Milliseconds, -Result) is det.
%
%   Nodes are steps whose constraints have not been posted. Result is lines(Lines), `satisfiable` or
%   `out_of_time`.
conflict_lines(Nodes, Milliseconds, Result) :-
    findall(Found, once(conflict(Nodes, Milliseconds, Found)), [Result]).

conflict(Nodes, Milliseconds, Result) :-
    (   max_written_out(Most), length(Nodes, Count), Count > Most
    ->  core(Nodes, Milliseconds, Verdict),
        Left is Milliseconds // 4
    ;   Verdict = core(Nodes, partial),
        Left = Milliseconds
    ),
    (   Verdict = core(Candidates, _)
    ->  query_labels(Query),
        foldl(label_node, Candidates, Query, Labels),
        maplist(item(Nodes), Candidates, Posted),
        query_names(Kept),
        write_out(Posted, Kept, Items),
        core(Items, Left, Final),
        (   Final == unknown, Left < Milliseconds
        ->  result(core(Items, partial), Labels, Result)
        ;   result(Final, Labels, Result)
        )
    ;   result(Verdict, _, Result)
    ).

% The first argument of each of Holders is its goal.
core(Holders, Milliseconds, Verdict) :-
    maplist(arg(1), Holders, Goals),
    pairs_keys_values(Pairs, Holders, Goals),
    smallest_core(Pairs, Milliseconds, Found),
    (   Found = core(Few, Extent)
    ->  pairs_keys(Few, Blamed),
        Verdict = core(Blamed, Extent)
    ;   Found = raised(_)
    ->  Verdict = unknown
    ;   Verdict = Found
    ).

result(satisfiable, _, satisfiable).
result(unknown, _, out_of_time).
% A comparison of numbers has been shown already, as the goal that failed.
result(core([Item], _), _, lines([])) :-
    Item = item(Goal, _, _, []),
    ground(Goal),
    is_comparison(Item),
    !.
result(core(Items, Extent), Labels, lines(Lines)) :-
    core_lines(Items, Extent, Labels, Lines).

core_lines(Core, Extent, Labels0, [Heading|Lines]) :-
    maplist(narrow_ins(Core), Core, Items),
    term_variables(Items, Variables),
    term_singletons(Items, Singletons),
    exclude(is_among(Singletons), Variables, Shared),
    invent_labels(Shared, Labels0, Labels),
    heading(Items, Extent, Heading),
    maplist(item_line(Labels), Items, All),
    max_lines(Most),
    (   length(Front, Most), append(Front, [_|More], All)
    ->  length([_|More], Hidden),
        format(string(Last), "  and ~D more", [Hidden]),
        append(Front, [Last], Shown)
    ;   Shown = All
    ),
    findall(Hint, ( member(item(_:Goal, _, _, _), Items), plain_cause(Goal, Labels, Hint) ), Hints),
    domains_text(Items, Labels, Domains),
    findall(Line, ( Domains \== "", string_concat("  given ", Domains, Line) ), Given),
    append([Shown, Given, Hints], Lines).

label_node(Node, Labels0, Labels) :-
    arg(1, Node, Goal),
    add_labels(Node, Goal, Labels0, Labels).

% An item is item(Module:Goal, Where, IsRepeated, Merged). Merged are the places of the equations that
% have been written out in it.
item(Nodes, node(Goal, Place, _, _, _, _), item(Goal, Where, IsRepeated, [])) :-
    place_text(Place, Where),
    place_spot(Place, Spot),
    (   call_nth(( member(node(_, Other, _, _, _, _), Nodes), place_spot(Other, Spot) ), 2)
    ->  IsRepeated = true
    ;   IsRepeated = false
    ).

heading([_], _, "This constraint cannot hold:") :- !.
heading(_, minimal, "These constraints cannot hold together:").
heading(_, partial, "These constraints cannot hold together, though fewer might do:").

item_line(Labels, item(Goal, Where, _, Merged), Line) :-
    term_text(Goal, Labels, [quoted(true), max_depth(120), spacing(next_argument)], Text),
    exclude(==(""), [Where|Merged], Places0),
    list_to_set(Places0, Places),
    joined(Places, ", ", From),
    with_place(Text, From, Placed),
    string_concat("  ", Placed, Line).

plain_cause(Goal, Labels, Hint) :-
    repeated_item(Goal, Term, First, Second),
    term_text(user:Term, Labels, Text),
    format(string(Hint), "~s is in that list twice, as items ~d and ~d.", [Text, First, Second]).
plain_cause(Terms ins Domain, _, Hint) :-
    once(( member(Term, Terms), integer(Term), \+ Term in Domain )),
    domain_text(Domain, Text),
    format(string(Hint), "~d is not in ~s. A value that is not known yet is written `_`.", [Term, Text]).

%!  repeated_item(+Goal, -Term, -First, -Second) is semidet.
%
%   Goal wants the items of a list to differ, and has Term at both these positions.
repeated_item(Goal, Term, First, Second) :-
    ( Goal = all_distinct(Terms) ; Goal = all_different(Terms) ),
    is_list(Terms),
    sort(Terms, Distinct),
    \+ same_length(Terms, Distinct),
    nth1(First, Terms, Term), nth1(Second, Terms, Other), Second > First, Other == Term,
    !.

narrow_ins(Items, Item0, Item) :-
    (   Item0 = item(Module:(Terms ins Domain), Where, IsRepeated, Merged),
        is_list(Terms), length(Terms, Count), max_listed(Most), Count > Most
    ->  exclude(==(Item0), Items, Others),
        term_variables(Others, Mentioned),
        include(matters(Mentioned, Domain), Terms, Fewer),
        ( length(Fewer, Left), Left > Most, Fewer = [A, B, C|_] -> Shown = [A, B, C|'...'] ; Shown = Fewer ),
        Item = item(Module:(Shown ins Domain), Where, IsRepeated, Merged)
    ;   Item = Item0
    ).

matters(Mentioned, Domain, Term) :-
    ( var(Term) -> is_among(Mentioned, Term) ; \+ Term in Domain ).

% Writing out accumulators. The variables in Kept are the user's own, and stay.

write_out(Items0, Kept, Items) :-
    (   select(item(_:Goal, Where, true, Merged), Items0, Others),
        ( Goal = (Variable #= Expression) ; Goal = (Expression #= Variable) ),
        var(Variable), \+ attvar(Variable),
        \+ contains_var(Variable, Kept-Expression),
        include(contains_var(Variable), Others, [User|Users]),
        maplist(is_comparison, [User|Users]),
        as_sum(Expression, Sum)
    ->  maplist(note_merged(Variable, [Where|Merged]), Others, Noted),
        Variable = Sum,
        write_out(Noted, Kept, Items)
    ;   maplist(tidy, Items0, Items)
    ).

is_comparison(item(_:Goal, _, _, _)) :-
    compound_name_arity(Goal, Name, 2),
    memberchk(Name, [#=, #\=, #<, #=<, #>, #>=]).

note_merged(Variable, Places, item(Goal, Where, IsRepeated, Merged0), item(Goal, Where, IsRepeated, Merged)) :-
    ( contains_var(Variable, Goal) -> union(Merged0, Places, Merged) ; Merged = Merged0 ).

tidy(item(Module:Goal0, Where, IsRepeated, Merged), item(Module:Goal, Where, IsRepeated, Merged)) :-
    (   Merged \== [],
        Goal0 =.. [Name|Sides0],
        maplist(as_sum, Sides0, Sides)
    ->  Goal =.. [Name|Sides]
    ;   Goal = Goal0
    ).

% Fails unless Expression is linear.
as_sum(Expression, Sum) :-
    phrase(terms(Expression, 1), Terms),
    collect(Terms, Collected),
    partition(is_constant, Collected, Constants, Products),
    append(Products, Constants, Ordered),
    (   Ordered = [First|Rest]
    ->  product(First, Start),
        foldl(add_term, Rest, Start, Sum)
    ;   Sum = 0
    ).

% Each is Factor*Variable, or Factor*1.
terms(X, Factor) --> { var(X) }, !, [Factor*X].
terms(N, Factor) --> { integer(N) }, !, { Product is Factor * N }, [Product*1].
terms(#(X), Factor) --> terms(X, Factor).
terms(-A, Factor) --> { Negated is -Factor }, terms(A, Negated).
terms(A + B, Factor) --> terms(A, Factor), terms(B, Factor).
terms(A - B, Factor) --> terms(A, Factor), terms(-B, Factor).
terms(A ^ B, Factor) --> { constant(A ^ B, Value) }, terms(Value, Factor).
terms(A * B, Factor) -->
    { constant(A, Value) -> Other = B ; constant(B, Value), Other = A },
    { Product is Factor * Value },
    terms(Other, Product).

constant(Expression, Value) :-
    ground(Expression),
    Value #= Expression.

collect([], []).
collect([Factor*X|Terms], Collected) :-
    partition(is_term_of(X), Terms, Same, Others),
    foldl(add_factor, Same, Factor, Total),
    ( Total =:= 0 -> Collected = Rest ; Collected = [Total*X|Rest] ),
    collect(Others, Rest).

is_term_of(X, _*Y) :- X == Y.

is_constant(_*X) :- X == 1.

add_factor(Factor*_, Total0, Total) :- Total is Total0 + Factor.

product(Factor*X, Term) :-
    ( X == 1 -> Term = Factor ; Factor =:= 1 -> Term = X ; Term = Factor*X ).

add_term(Factor*X, Sum0, Sum) :-
    Size is abs(Factor),
    product(Size*X, Term),
    ( Factor < 0 -> Sum = Sum0 - Term ; Sum = Sum0 + Term ).
