use super::*;

/// Analyses the first of some files, none of which is on disk.
fn analysed(files: &[(&str, &str)]) -> Analysis {
    let unsaved = files.iter().map(|&(name, text)| (name.into(), text.to_owned())).collect();
    analyse(Request { file: files[0].0.into(), unsaved, time_limit: None })
}

fn place(Location { file, start, end }: &Location) -> String {
    format!("{file}:{}:{}-{}", start.line, start.column, end.column)
}

fn diagnostics(analysis: &Analysis) -> Vec<String> {
    let line = |it: &Diagnostic| format!("{} {}", it.code, place(&it.labels[0].0));
    analysis.diagnostics.iter().map(line).collect()
}

fn definitions(analysis: &Analysis) -> Vec<String> {
    let line = |Definition { predicate: Predicate { module, name, arity }, name: at, .. }: &_| {
        format!("{module}:{name}/{arity} {}", place(at))
    };
    analysis.definitions.iter().map(line).collect()
}

fn references(analysis: &Analysis, wanted: &str) -> Vec<String> {
    let line = |it: &Reference| {
        format!("{:?} {}/{} {}", it.kind, it.predicate.module, it.predicate.arity, place(&it.name))
    };
    analysis.references.iter().filter(|it| it.predicate.name == wanted).map(line).collect()
}

#[test]
fn a_text_with_errors_is_analysed_to_its_end() {
    let text = "\u{feff}a(é, X) :- b.\r\nb(_, [1, 2]) :- c d.\r\nc --> a(1), {a(_, _)}.";
    let analysis = analysed(&[("x.pl", text)]);
    let expected = [
        "singletons x.pl:1:6-7",
        "syntax_error x.pl:2:18-18",
        "undefined_call x.pl:1:12-13",
        "undefined_call x.pl:3:7-11",
    ];
    assert_eq!(diagnostics(&analysis), expected);
    let severities: Vec<_> = analysis.diagnostics.iter().map(|it| it.severity).collect();
    assert_eq!(severities[..2], [Severity::Warning, Severity::Error]);
    let expected = ["user:a/2 x.pl:1:1-2", "user:b/2 x.pl:2:1-2", "user:c/2 x.pl:3:1-2"];
    assert_eq!(definitions(&analysis), expected);
    assert_eq!(references(&analysis, "a"), ["Call user/3 x.pl:3:7-8", "Call user/2 x.pl:3:14-15"]);
}

#[test]
fn references_follow_modules_operators_and_meta_arguments() {
    let main = ":- use_module(kin, [(likes)/2, op(_, _, _)]).\n\
                :- initialization(ann likes _).\n\
                go(L) :- maplist(likes(ann), L), retract(kin:(_ likes bob)).\n";
    let kin = ":- module(kin, [(likes)/2, op(700, xfx, likes)]).\n\
               :- dynamic((likes)/2).\n\
               ann likes bob.\n";
    let analysis = analysed(&[("main.pl", main), ("kin.pl", kin)]);
    assert_eq!(diagnostics(&analysis), [""; 0]);
    assert_eq!(definitions(&analysis), ["user:go/1 main.pl:3:1-3", "kin:likes/2 kin.pl:3:5-10"]);
    let expected = [
        "Declaration kin/2 main.pl:1:22-27",
        "Call kin/2 main.pl:2:23-28",
        "Call kin/2 main.pl:3:18-23",
        "Database kin/2 main.pl:3:49-54",
        "Declaration kin/2 kin.pl:1:18-23",
        "Declaration kin/2 kin.pl:2:13-18",
    ];
    assert_eq!(references(&analysis, "likes"), expected);
    assert_eq!(references(&analysis, "maplist"), ["Call apply/2 main.pl:3:10-17"]);
}

#[test]
fn goals_are_not_run_and_hooks_can_change_nothing() {
    let path = std::env::temp_dir().join(format!("hornbill_analysis_{}", std::process::id()));
    let text = format!(
        ":- throw(ran).\n:- initialization(throw(ran)).\n\
         term_expansion(a, _) :- open({path:?}, write, _).\nterm_expansion(b, _) :- halt.\na.\nb.\n"
    );
    let analysis = analysed(&[("x.pl", &text)]);
    let codes: Vec<_> = analysis.diagnostics.iter().map(|it| &it.code).collect();
    assert_eq!(codes, ["permission_error"; 2]);
    assert!(!path.exists());
}

#[test]
fn a_missing_file_and_an_endless_hook_are_diagnostics() {
    let missing = analyse(Request { file: "no_such_file".into(), ..Request::default() });
    assert_eq!(missing.diagnostics[0].code, "existence_error");
    let unsaved = [("x.pl".into(), ":- if((repeat, fail)).\n:- endif.\na.\n".into())].into();
    let time_limit = Some(Duration::from_millis(200));
    let endless = analyse(Request { file: "x.pl".into(), unsaved, time_limit });
    assert_eq!(endless.diagnostics[0].code, "time_limit_exceeded");
}

/// The text after the first fix of its first diagnostic, with that diagnostic's code.
fn mended(text: &str) -> (String, String) {
    let diagnostic = analysed(&[("x.pl", text)]).diagnostics.remove(0);
    let offset = |Position { line, column }| {
        let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        start + text[start..].chars().take(column - 1).map(char::len_utf8).sum::<usize>()
    };
    let mut mended = text.to_owned();
    for (Location { start, end, .. }, new) in diagnostic.fixes[0].edits.iter().rev() {
        mended.replace_range(offset(*start)..offset(*end), new);
    }
    (diagnostic.code, mended)
}

#[test]
fn a_fix_mends_what_its_diagnostic_says() {
    let cases = [
        ("syntax_error", "a(é)\r\nb.", "a(é).\r\nb."),
        ("syntax_error", "a(X) :- X <= 1.", "a(X) :- X =< 1."),
        ("syntax_error", "a :- write (x).", "a :- write(x)."),
        (
            "syntax_error",
            ":- module(m, []).\na(X) :- X #> 1.",
            ":- module(m, []).\n:- use_module(library(clpfd)).\na(X) :- X #> 1.",
        ),
        ("syntax_error", "a(X) :- X != 1.", "a(X) :- X \\= 1."),
        ("syntax_error", "a :- nl && nl.", "a :- nl , nl."),
        ("syntax_error", "a :- Écris(x).", "a :- écris(x)."),
        ("syntax_error", "a([1, 2,]).", "a([1, 2])."),
        ("existence_error", ":- use_module(library(clpdf)).", ":- use_module(library(clpfd))."),
        (
            "existence_error",
            ":- use_module(library(dcg/basic)).",
            ":- use_module(library(dcg/basics)).",
        ),
        ("singletons", "a(X, Y) :- atom(X).", "a(X, _Y) :- atom(X)."),
        ("discontiguous", "a.\nb.\na.", ":- discontiguous a/0.\na.\nb.\na."),
        ("undefined_call", "parent(é).\na :- parnet(é).", "parent(é).\na :- parent(é)."),
        ("undefined_call", ":- module(m, []).\nstep :- setp.", ":- module(m, []).\nstep :- step."),
        ("undefined_call", "a(N) --> [N], N > 0.", "a(N) --> [N], { N > 0 }."),
        ("stray_full_stop", "a :-\n    nl.\n    tab(1).", "a :-\n    nl,\n    tab(1)."),
        ("unbracketed_list", "a(H|T, H, T).", "a([H|T], H, T)."),
        ("comma_for_bar", "a([]).\na([_, T]) :- a(T).", "a([]).\na([_|T]) :- a(T)."),
        ("uncalculated_argument", "a(0).\na(N) :- a(N-1).", "a(0).\na(N) :- N1 is N-1, a(N1)."),
        (
            "uncalculated_argument",
            "a(0).\na(N) :- M = N-1, a(M).",
            "a(0).\na(N) :- M is N-1, a(M).",
        ),
        (
            "lost_variable",
            "a(L) :- maplist([X]>>(X = Y), L), write(Y).",
            "a(L) :- maplist({Y}/[X]>>(X = Y), L), write(Y).",
        ),
        (
            "output_before_cut",
            "m(X, Y, X) :- X > Y, !.\nm(_, Y, Y).",
            "m(X, Y, Result) :- X > Y, !, Result = X.\nm(_, Y, Y).",
        ),
    ];
    for (code, wrong, right) in cases {
        assert_eq!(mended(wrong), (code.to_owned(), right.to_owned()));
    }
}

#[test]
fn what_only_resembles_a_mistake_gets_no_warning() {
    let programs = [
        "a(N, L, M) :- maplist([X, Y]>>(Y is X + N), L, M), write(N).",
        "a(L) :- maplist([X]>>atom_length(X, T), L), forall(member(T, L), write(T)).",
        "a(L) :- ( maplist([X]>>(atom_length(X, T), T > 1), L) ; T = 1, write(T) ).",
        "a((A|B)) :- a(A), a('|'(B, B)).",
        "a([]).\na([_, T]) :- a(T).\na([_, _, T]) :- a(T).",
        "a(S, S).\na(S, T) :- a(S+1, T).",
        "s(X, up) :- X > 0, !.\ns(_, down).\nb :- s(1, Z), write(Z).",
        "m(X, Y, X) :- X > Y, !.\nm(X, Y, Y) :- X =< Y.",
        "  a :-\n      b.\n  b.",
        "a :-\n    b.\n\n    b.",
    ];
    for program in programs {
        assert_eq!(diagnostics(&analysed(&[("x.pl", program)])), [""; 0], "{program}");
    }
}
