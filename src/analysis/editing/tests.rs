use super::*;
use crate::analysis::{Location, Position};

/// A workspace with these files open, none of which is on disk.
fn opened(files: &[(&str, &str)]) -> Workspace {
    let mut workspace = Workspace::new(Vec::new());
    for (name, text) in files {
        workspace.set_text(&format!("unsaved/{name}"), (*text).to_owned());
    }
    workspace
}

/// The place of the `$` in `before$after`, where a file has those two together.
fn at(workspace: &mut Workspace, name: &str, context: &str) -> (View, Position) {
    let view = workspace.view(&format!("unsaved/{name}")).unwrap();
    let start = view.file().text.find(&context.replace('$', "")).unwrap();
    let position = view.file().lines.position(start + context.find('$').unwrap());
    (view, position)
}

fn places(list: &[Location]) -> String {
    let place = |it: &Location| {
        format!("{}:{}:{}", &it.file["unsaved/".len()..], it.start.line, it.start.column)
    };
    list.iter().map(place).collect::<Vec<_>>().join(" ")
}

/// All the texts after a renaming in the first.
fn renamed(files: &[(&str, &str)], context: &str, new: &str) -> Result<String, String> {
    let mut workspace = opened(files);
    let (view, position) = at(&mut workspace, files[0].0, context);
    let edits = workspace.rename(&view.file().name, position, new)?;
    let edited = |(name, text): &(&str, &str)| {
        let mut text = (*text).to_owned();
        for (place, new) in edits.iter().rev().filter(|it| it.0.file.ends_with(name)) {
            text.replace_range(workspace.file(&place.file).unwrap().span(place), new);
        }
        text
    };
    Ok(files.iter().map(edited).collect::<Vec<_>>().join(" | "))
}

const KIN: (&str, &str) = (
    "kin.pl",
    ":- module(kin, [parent/2]).\n\n%!  parent(?Old, ?Young) is nondet.\n%\n%   By birth.\n\
     parent(ann, bob).\nparent(bob, cy).\n",
);

#[test]
fn references_reach_the_files_that_load_a_module_and_no_namesakes() {
    let main = ("main.pl", ":- use_module(kin).\ngo(L) :- maplist(parent(ann), L), parent(_).\n");
    let alias = ("alias.pl", ":- use_module(kin, [parent/2 as dad]).\ngo :- dad(_, _).\n");
    let other = ("other.pl", "parent(a, b).\ngo :- parent(_, _).\n");
    let mut workspace = opened(&[KIN, main, alias, other]);
    let (view, position) = at(&mut workspace, "kin.pl", "par$ent(ann");
    let found = workspace.references(&view.file().name, position, false);
    assert_eq!(places(&found), "alias.pl:1:21 alias.pl:2:7 kin.pl:1:17 main.pl:2:18");
    let (view, position) = at(&mut workspace, "alias.pl", "dad$(");
    assert_eq!(places(&view.definition(position)), "kin.pl:6:1 kin.pl:7:1");
    let (view, position) = at(&mut workspace, "main.pl", "k$in");
    assert_eq!(places(&view.definition(position)), "kin.pl:1:1");
    let expected = [KIN.1, alias.1].map(|it| it.replace("parent", "elder")).join(" | ");
    assert_eq!(
        renamed(&[KIN, alias, other], "$parent/2", "elder").unwrap(),
        format!("{expected} | {}", other.1)
    );
}

#[test]
fn a_file_is_read_with_the_operators_and_predicates_of_what_loads_it() {
    let main =
        ("main.pl", ":- op(700, xfx, likes).\nperson(ann).\n:- include(facts).\nf(a likes b).\n");
    let facts = ("facts.pl", "X likes tea :- person(X).\n");
    let mut workspace = opened(&[facts, main]);
    let (view, position) = at(&mut workspace, "facts.pl", "$person");
    assert!(view.analysis.diagnostics.is_empty());
    assert_eq!(places(&view.definition(position)), "main.pl:2:1");
    let expected = format!("{} | {}", facts.1, main.1).replace("likes", "loves");
    assert_eq!(renamed(&[facts, main], "$likes", "loves").unwrap(), expected);
}

#[test]
fn a_renaming_follows_closures_through_predicates_that_declare_nothing() {
    let text = "go :- both(double, 1, _), no((true, double(1, 3))), show(double).\n\
                both(G, X, Y) :- on(X, G, Y).\non(X, G, Y) :- call(G, X, Y).\n\
                no(G) :- \\+ G.\nshow(X) :- print(X).\ndouble(X, Y) :- Y is 2 * X.\n";
    let expected = text.replace("double", "twice").replace("show(twice", "show(double");
    assert_eq!(renamed(&[("a.pl", text)], "$double(X", "twice").unwrap(), expected);
}

#[test]
fn a_renaming_that_would_change_the_program_is_refused() {
    let file =
        [("a.pl", "p(X, Y) :- q(X, Y), append(X, Y, _), r(_, _, _).\nq(X, X).\nr(a, b, c).\n")];
    assert_eq!(renamed(&file, "p($X", "Z").unwrap(), file[0].1.replacen('X', "Z", 3));
    assert_eq!(renamed(&file, "$q", "'a b'").unwrap(), file[0].1.replace('q', "'a b'"));
    for (context, new, why) in [
        ("p($X", "Y", "this clause already has a variable Y"),
        ("p($X", "x", "`x` cannot be the name of this variable"),
        ("$q", "p", "the program already has p/2"),
        ("$r(", "append", "the program already has append/3"),
        ("$q", "atom_length", "atom_length/2 is built in"),
        ("$q", "Q", "`Q` is not a predicate's name: start it with a lower-case letter"),
        ("$append", "join", "append/3 is not defined in this project"),
        ("r($a", "z", "only a predicate or a variable can be renamed"),
    ] {
        assert_eq!(renamed(&file, context, new).unwrap_err(), why);
    }
}

#[test]
fn a_half_typed_clause_keeps_its_names_and_spares_the_rest() {
    let text =
        ":- use_module(kin).\na(Elder) :- write('oops), b.\nb :- parent(ann, \nc(Young) :- par\n";
    let mut workspace = opened(&[("x.pl", text), KIN]);
    let (view, position) = at(&mut workspace, "x.pl", "$parent");
    assert_eq!(places(&view.definition(position)), "kin.pl:6:1 kin.pl:7:1");
    let titles: Vec<_> = view.outline().into_iter().map(|it| it.title).collect();
    assert_eq!(titles, ["a/1", "b/0", "c/1"]);
    let (view, position) = at(&mut workspace, "x.pl", ":- par$\n");
    let (word, found) = workspace.complete(&view, position);
    assert_eq!((places(&[word]).as_str(), found[0].label.as_str()), ("x.pl:4:13", "parent/2"));
    assert!(found.iter().any(|it| it.label == "partition/4"));
}

#[test]
fn every_beginning_of_a_file_gets_answers() {
    let text = "é('😀', X) --> [X|\"s\"], /* c */ {m:f(X, 0'a)}.\n:- op(9, fy, é).";
    let mut workspace = opened(&[]);
    for (end, _) in text.char_indices() {
        workspace.set_text("unsaved/x.pl", text[..end].to_owned());
        let view = workspace.view("unsaved/x.pl").unwrap();
        assert!(view.colours().windows(2).all(|it| it[0].0.end <= it[1].0.start));
        assert!(view.outline().iter().all(|it| it.extent.end >= it.name.end));
        for position in [view.file().lines.position(end), Position { line: 9, column: 9 }] {
            view.definition(position);
            workspace.hover(&view, position);
            assert!(workspace.complete(&view, position).0.end <= position);
        }
    }
}

#[test]
fn hover_shows_comments_the_manual_and_operators() {
    let text =
        ":- use_module(kin).\n% Adds one.\nnext(X, Y) :- Y is X mod 2, parent(_, _), last(_, _).\n";
    let mut workspace = opened(&[("x.pl", text), KIN]);
    let mut hover = |context| {
        let (view, position) = at(&mut workspace, "x.pl", context);
        let Documentation { synopsis, text, home } = workspace.hover(&view, position).unwrap().1;
        [synopsis, text, home]
    };
    assert_eq!(
        hover("$parent"),
        ["parent(?Old, ?Young) is nondet.", "By birth.", "unsaved/kin.pl:6"]
    );
    assert_eq!(hover("$next"), ["next(X, Y)", "Adds one.", "unsaved/x.pl:3"]);
    assert_eq!(hover("$last")[2], "library(lists)");
    assert_eq!(hover("$is")[2], "built in");
    assert_eq!(hover("$mod 2")[0], "op(400, yfx, mod)");
}

#[test]
fn hover_shows_a_whole_head_that_has_a_neck_inside_a_name() {
    let mut workspace = opened(&[("x.pl", "arrow(':-', ===>) :- true.\n")]);
    let (view, position) = at(&mut workspace, "x.pl", "$arrow");
    assert_eq!(workspace.hover(&view, position).unwrap().1.synopsis, "arrow(':-', ===>)");
}

#[test]
fn completion_depends_on_the_place() {
    let text = ":- use_module(library(clpf)).\np(Total, Tail) :- lists:sum_l, q(To). % par\n";
    let mut workspace = opened(&[("x.pl", text)]);
    for (context, expected) in
        [("clpf$", "clpfd"), ("sum_l$", "sum_list/2"), ("q(To$", "Total"), ("par$\n", "")]
    {
        let (view, position) = at(&mut workspace, "x.pl", context);
        let labels = workspace.complete(&view, position).1.into_iter().map(|it| it.label);
        assert_eq!(labels.collect::<String>(), expected);
    }
}

#[test]
fn colours_and_the_outline_follow_the_meaning() {
    use Colour::*;
    let text = "a(X) --> b, {X is 1, atom(b)}.\na(\"s\") --> [].\n/* 1\n2 */ b --> [].";
    let view = opened(&[("x.pl", text)]).view("unsaved/x.pl").unwrap();
    let colours: Vec<_> = view.colours().into_iter().map(|it| it.1).collect();
    let first = [Head, Variable, Operator, Call, Variable, Operator, Number, BundledCall, Atom];
    assert_eq!(
        colours,
        [&first[..], &[Head, Text, Operator, Comment, Comment, Head, Operator]].concat()
    );
    let outline: Vec<_> =
        view.outline().into_iter().map(|it| (it.title, it.extent.end.line)).collect();
    assert_eq!(outline, [("a//1".to_owned(), 2), ("b//0".to_owned(), 4)]);
}
