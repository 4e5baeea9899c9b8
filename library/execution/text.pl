:- module(execution_text, [write_tree/1, write_prunings/1]).

/** <module> Events as lines of text: the search tree, and the list of prunings */

:- use_module(library(execution/tree)).

% Waiting goals and bindings are left out beyond this many characters.
width(72).

%!  write_tree(+Tree) is det.
%
%   A goal with one branch is followed straight down, so only real choices move to the right.
write_tree(Tree) :-
    format("~N"),
    write_node(Tree, "").

write_node(node(What, Edges), Indent) :-
    write(Indent),
    write_what(What),
    nl,
    (   Edges = [edge(How, Changes, Tree)]
    ->  edge_text(How, Changes, Text),
        forall(Text \== "", format("~s│ ~s~n", [Indent, Text])),
        write_node(Tree, Indent)
    ;   write_edges(Edges, Indent)
    ).

write_edges([], _).
write_edges([edge(How, Changes, Tree)|Edges], Indent) :-
    ( Edges == [] -> Corner = "└─ ", Side = "   " ; Corner = "├─ ", Side = "│  " ),
    edge_text(How, Changes, Text0),
    ( Text0 == "" -> Text = "true" ; Text = Text0 ),
    format("~s~s", [Indent, Corner]),
    (   Tree = node(What, _), ( What = removed(_) ; What == untried )
    ->  leaf_text(What, Fate),
        (   What = removed(cut(Where)), Where \== ""
        ->  ansi_format([faint], "~s: ~s at ~s", [Text, Fate, Where])
        ;   ansi_format([faint], "~s: ~s", [Text, Fate])
        ),
        nl
    ;   format("~s~n", [Text]),
        string_concat(Indent, Side, Further),
        write_node(Tree, Further)
    ),
    write_edges(Edges, Indent).

edge_text(How, Changes, Text) :-
    way_text(How, Way, Where),
    (   Where == ""
    ->  Named = Way
    ;   format(string(Named), "~s (~s)", [Way, Where])
    ),
    change_texts(How, Changes, Texts),
    listed(Texts, Listed),
    exclude(==(""), [Named, Listed], Parts),
    atomic_list_concat(Parts, ': ', Atom),
    atom_string(Atom, Text).

listed(Texts, Text) :-
    atomic_list_concat(Texts, ', ', All),
    width(Width),
    shortened(Width, All, Text).

write_what(goal(Text, Pending, _)) :-
    !,
    ansi_format([bold], "~s", [Text]),
    string_length(Text, Used),
    write_pending(Pending, Used).
write_what(answer(Changes)) :-
    !,
    change_texts(exit, Changes, Texts),
    ( Texts == [] -> Text = true ; atomic_list_concat(Texts, ', ', Text) ),
    ansi_format([bold, fg(green)], "✓ ~w", [Text]).
write_what(What) :-
    leaf_text(What, Text),
    (   is_dead_end(What)
    ->  ansi_format([fg(red)], "✗ ~s", [Text])
    ;   What = stopped(_)
    ->  format("… ~s", [Text])
    ;   format("· ~s", [Text])
    ).

write_pending([], _).
write_pending([Text|Texts], Used0) :-
    string_length(Text, Length),
    Used is Used0 + 2 + Length,
    (   width(Width), Used =< Width
    ->  format(", ~s", [Text]),
        write_pending(Texts, Used)
    ;   write(", …")
    ).

%!  write_prunings(+Events) is det.
%
%   A decision is indented by those before it, and a woken constraint stands under what woke it.
write_prunings(Events) :-
    forall(member(event(_, _, What), Events), write_pruning(What)).

write_pruning(pruning(Cause, Text, Where, Level, Effect)) :-
    !,
    memberchk(Cause-Shift-Lead, [posted-0-"", bound-0-"", decided-(-1)-"try ", woken-1-""]),
    Column is 2 * (Level + Shift),
    format("~N~*c~s", [Column, 0' , Lead]),
    ansi_format([bold], "~s", [Text]),
    write(": "),
    write_effect(Effect),
    forall(Where \== "", ansi_format([faint], "  (~s)", [Where])),
    nl.
write_pruning(stopped(_)) :-
    !,
    format("~NThe rest is not shown. For more, use propagation(Goal, [lines(N)]).~n").
write_pruning(_).

write_effect(fails) :-
    ansi_format([fg(red)], "fails", []).
write_effect([]) :-
    write("removes nothing").
write_effect([Change|Changes]) :-
    findall((From-To)-Name, member(narrowed(Name, From, To), [Change|Changes]), Pairs),
    group_pairs_by_key(Pairs, Groups),
    maplist(narrowing_text, Groups, Texts),
    atomic_list_concat(Texts, '; ', Text),
    write(Text).

narrowing_text((From-To)-Names, Text) :-
    listed(Names, Listed),
    format(string(Text), "~s ~s -> ~s", [Listed, From, To]).
