:- module(execution_tree,
          [events_tree/2, way_text/3, change_texts/3, leaf_text/2, is_dead_end/1, shortened/3]).

/** <module> The search tree that a list of events describes, and the words that its views share

A tree is node(What, Edges), where What is an event that is no branch, and an edge is
edge(How, Changes, Tree). A way that was not taken is an edge to removed(Reason) or `untried`.
*/

:- use_module(library(assoc)).

%!  events_tree(+Events, -Tree) is det.
events_tree(Events, Tree) :-
    findall(Parent-(Id-What),
            ( member(event(Id, Parent, What), Events), What \= pruning(_, _, _, _, _) ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Groups, Children),
    edges(0, Children, Edges),
    (   Edges = [edge(_, _, Root)]
    ->  Tree = Root
    ;   Tree = node(goal("?-", [], ""), Edges)
    ).

edges(Id, Children, Edges) :-
    ( get_assoc(Id, Children, Own) -> true ; Own = [] ),
    maplist(child_edges(Children), Own, Lists),
    append(Lists, Edges).

% Branches that follow each other with no goal between them make one edge.
child_edges(Children, Id-branch(How, Changes), Edges) :-
    !,
    edges(Id, Children, Below),
    maplist(extend(How, Changes), Below, Edges).
child_edges(_, _-removed(How, Reason), [edge(How, [], node(removed(Reason), []))]) :- !.
child_edges(_, _-untried(How), [edge(How, [], node(untried, []))]) :- !.
child_edges(Children, Id-What, [edge(How, [], node(What, Edges))]) :-
    ( What = goal(_, _, _) -> How = calls ; How = exit ),
    edges(Id, Children, Edges).

extend(How, Changes, edge(_, Later, Tree), edge(How, All, Tree)) :-
    append(Changes, Later, All).

%!  way_text(+How, -Text, -Where) is det.
way_text(clause(Number, Where), Text, Where) :-
    !,
    (   Number > 0
    ->  format(string(Text), "clause ~d", [Number])
    ;   Text = "a retracted clause"
    ).
way_text(decision(Text), Text, "") :- !.
way_text(exit, "", "") :- !.
way_text(others, "any others", "") :- !.
way_text(Word, Text, "") :-
    atom_string(Word, Text).

%!  change_texts(+How, +Changes, -Texts) is det.
%
%   Texts leave out what How has said, and put neighbours with the same domain together.
change_texts(_, [], []).
change_texts(How, [Change|Changes0], Texts) :-
    change_text(Change, Changes0, Changes, Text),
    ( How == decision(Text) -> Texts = Rest ; Texts = [Text|Rest] ),
    change_texts(How, Changes, Rest).

change_text(holds(Text), Changes, Changes, Text).
change_text(value(Name, Value), Changes, Changes, Text) :-
    format(string(Text), "~s = ~s", [Name, Value]).
change_text(domain(Name, Domain), Changes0, Changes, Text) :-
    same_domain(Changes0, Domain, Names, Changes),
    (   Names == []
    ->  format(string(Text), "~s in ~s", [Name, Domain])
    ;   atomic_list_concat([Name|Names], ', ', All),
        shortened(40, All, Short),
        format(string(Text), "[~s] ins ~s", [Short, Domain])
    ).

same_domain([domain(Name, Domain)|Changes0], Domain, [Name|Names], Changes) :-
    !,
    same_domain(Changes0, Domain, Names, Changes).
same_domain(Changes, _, [], Changes).

%!  leaf_text(+What, -Text) is det.
leaf_text(failure, "fails").
leaf_text(solved(Caller), Text) :-
    (   is_dead_end(solved(Caller))
    ->  Text = "succeeds, so the negation fails"
    ;   Caller == "labeling/2"
    ->  Text = "labeled, but no answer of the query"
    ;   string_concat("succeeds inside ", Caller, Text)
    ).
leaf_text(exception(Ball), Text) :-
    string_concat("raises ", Ball, Text).
leaf_text(stopped(_), "stopped here").
leaf_text(untried, "not tried").
leaf_text(removed(commit), "not tried").
leaf_text(removed(cut(_)), "removed by the cut").

%!  is_dead_end(+What) is semidet.
is_dead_end(failure).
is_dead_end(exception(_)).
is_dead_end(solved(Caller)) :-
    memberchk(Caller, ["\\+/1", "not/1"]).

%!  shortened(+Width, +Text, -Short) is det.
shortened(Width, Text, Short) :-
    (   string_length(Text, Length), Length > Width
    ->  Kept is Width - 1,
        sub_string(Text, 0, Kept, _, Front),
        string_concat(Front, "…", Short)
    ;   text_to_string(Text, Short)
    ).
