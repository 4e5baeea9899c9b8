//! `hornbill grade`, as a teacher runs it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::support::{Finished, folder_with, run};

const SPEC: &str = "\
% grade: forbid reverse/2
% grade: inferences 300_000, memory 16m, output 20k

% grade: name reversal, points 2
?- rev([1, 2, 3], X).
X = [3, 2, 1].

% grade: hidden
?- rev([é, secret], X), X = [secret, _].
X = [secret, é].
";
const RIGHT: &str =
    "rev(L, R) :- rev(L, [], R).\nrev([], R, R).\nrev([H|T], A, R) :- rev(T, [H|A], R).\n";

fn put(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn grade(folder: &TempDir) -> Finished {
    run(folder, &["grade", "spec.qa", "class", "--out", "out"], "")
}

/// Each student's row, after the name.
fn rows(folder: &TempDir) -> BTreeMap<String, String> {
    let table = read(folder, "out/marks.csv");
    let cells = table.lines().skip(1).map(|row| row.split_once(',').unwrap());
    cells.map(|(name, rest)| (name.to_owned(), rest.to_owned())).collect()
}

/// Grades a program for each student, and compares the reasons for each query.
fn assert_reasons(spec: &str, class: &[(&str, &str, &str)]) -> TempDir {
    let folder = folder_with(&[("spec.qa", spec), ("words.txt", "tree.\n"), ("model.pl", RIGHT)]);
    class.iter().for_each(|(name, program, _)| put(&folder, &format!("class/{name}.pl"), program));
    let done = grade(&folder);
    assert_eq!(done.status, 0, "{}", done.err);
    let rows = rows(&folder);
    for (name, _, expected) in class {
        let reasons = Vec::from_iter(rows[*name].split(',').skip(3).step_by(2)).join(",");
        assert_eq!(reasons, *expected, "{}", read(&folder, &format!("out/{name}.txt")));
    }
    folder
}

#[test]
fn each_submission_gets_the_mark_and_the_reason_that_a_teacher_would_give() {
    let outside = tempfile::tempdir().unwrap();
    let target = outside.path().join("made");
    let with = |before: &str| format!("{before}\n{RIGHT}");
    let shell = format!("rev(_, _) :- shell('touch {}').", hornbill::tooling::path_name(&target));
    let writer = with(&format!(
        ":- catch(tell('{}'), _, true), told, tell('../made'), write(x), told, tell(made).",
        hornbill::tooling::path_name(&target)
    ));
    let folder = assert_reasons(
        SPEC,
        &[
            ("right", RIGHT, ","),
            ("chatty", &RIGHT.replace(":- rev(L", ":- print(L-Singleton), nl, rev(L"), ","),
            ("wrong", "rev(L, L).", "wrong,wrong"),
            ("twice", &with("rev(L, R) :- rev(L, [], R)."), "wrong,wrong"),
            ("empty", "", "error,error"),
            ("misnamed", "revers(_, _).", "error,error"),
            ("unparsable", "rev(L, R :- oops.", "syntax error,syntax error"),
            ("slip", &with("other(:- ."), ","),
            ("looping", "rev(L, R) :- catch((repeat, fail), _, rev(L, R)).", "time,time"),
            ("stuck", &with(":- repeat, fail."), "time,time"),
            ("menu", "rev(_, _) :- repeat, read(X), X == quit.", "time,time"),
            ("interactive", &with(":- initialization((repeat, read(X), X == quit))."), ","),
            ("shared", &with(":- multifile rev/2, rev/3."), ","),
            ("sleeping", "rev(_, _) :- sleep(1000).", "time,time"),
            ("flooding", "rev(_, _) :- repeat, write(flood), fail.", "time,time"),
            ("nagging", "rev(_, _) :- repeat, print_message(warning, x), fail.", "time,time"),
            ("filling", "rev(_, _) :- tell(f), repeat, write(flood), fail.", "time,time"),
            ("eating", "rev(L, R) :- length(M, 100_000), rev([M|L], R), R = L.", "memory,memory"),
            ("halting", "rev(_, _) :- halt.", "error,error"),
            ("script", &with(":- initialization(halt).\n:- halt."), ","),
            ("shell", &shell, "forbidden,forbidden"),
            ("writer", &writer, ","),
            ("printer", "rev(_, _) :- write('X = [3, 2, 1].\\n'), halt.", "error,error"),
            ("portrayer", "rev(_, x).\nportray(x) :- write('[3, 2, 1]').", "wrong,wrong"),
            ("copier", ":- consult('../class/right'), consult(right).\na.", "error,error"),
            ("modeller", ":- consult(model).\na.", "error,error"),
            ("peeker", "rev(_, X) :- read_file_to_terms('spec.qa', X, []).", "error,error"),
            ("borrower", "rev(L, R) :- reverse(L, R).", "forbidden,forbidden"),
        ],
    );
    assert!(!target.exists() && !folder.path().join("made").exists());
    let table = read(&folder, "out/marks.csv");
    assert!(
        table.starts_with("\u{feff}student,total,max,reversal,reversal reason,q2,q2 reason\r\n")
    );
    assert_eq!(
        [&rows(&folder)["right"], &rows(&folder)["wrong"]],
        ["3,3,2,,1,", "0,3,0,wrong,0,wrong"]
    );
    let feedback = read(&folder, "out/wrong.txt");
    assert!(
        feedback.contains("- X = [3, 2, 1].\n+ X = [1, 2, 3].") && !feedback.contains("secret")
    );
    assert!(read(&folder, "out/misnamed.txt").contains("unknown procedure rev/2"));
    assert!(read(&folder, "out/slip.txt").contains("slip.pl:1"));
    assert!(read(&folder, "out/eating.txt").contains("the limit is 16 MB\n"));
}

#[test]
fn a_forbidden_call_counts_however_the_student_makes_it() {
    let spec = "% grade: forbid append/3, length/2, findall/3, library(clpfd)\n\n\
                ?- p([a], X), append(X, X, Y), findall(N, length(Y, N), Ns), Ns \\= [2].\nfalse.\n\n\
                ?- append([], [], X).\nX = [].\n";
    let caught = "forbidden,forbidden";
    assert_reasons(
        spec,
        &[
            ("none", "p(X, X).\nunused :- append(_, _, _).", ",forbidden"),
            ("library", "p(X, Y) :- append([X], Y), permutation(Y, _).", ",forbidden"),
            ("own", "p(X, Y) :- append(X, [], Y).\nappend([], L, L).\nappend([X], L, [X|L]).", ","),
            ("called", "p(X, Y) :- atom_concat(app, end, F), call(F, X, [], Y).", caught),
            ("closure", "p(X, Y) :- maplist(append([]), [X], [Y]).", caught),
            ("caught", "p(X, X) :- catch(length(X, _), _, true).", caught),
            ("inlined", "p(X, Y) :- findall(E, member(E, X), Y).\n:- p([], _).", caught),
            ("qualified", "p(X, Y) :- lists:append(X, [], Y).", caught),
            ("built", "p(X, Y) :- G =.. [append, X, [], Y], call(lists:G).", caught),
            ("late", "p(X, Y) :- M = lists, M:append(X, [], Y).", caught),
            ("late closure", "p(X, Y) :- M = lists, maplist(M:append([]), [X], [Y]).", caught),
            ("late goal", "p(X, Y) :- M = lists, G = (true, M:append(X, [], Y)), G.", caught),
            ("late inside", "p(X, Y) :- bagof(Z, M^(M = lists, M:append(X, [], Z)), [Y]).", caught),
            ("later", "p(X, Y) :- G = (M = lists, M:append(X, [], Y)), G.", caught),
            (
                "late thread",
                "p(X, X) :- M = lists, thread_create(M:append([], [], _), T), thread_join(T).",
                caught,
            ),
            ("late system", "p(X, X) :- forall(member(M, [system]), M:length(X, _)).", caught),
            (
                "late but allowed",
                "p(X, Y) :- M = lists, M:append([X], Y), K:append = a:_, K == a.",
                ",forbidden",
            ),
            (
                "caret",
                "p(X, X) :- G = K^member(K-V, [1-a, 2-b]), bagof(V, G, [a, b]),\n\
                    M = user, bagof(V, M:G, [a, b]).",
                ",forbidden",
            ),
            (
                "renamed",
                ":- use_module(library(lists), [append/3 as j]).\np(X, Y) :- j(X, [], Y).",
                caught,
            ),
            ("module", ":- module(m, [p/2]).\np(X, Y) :- append(X, [], Y).", caught),
            ("solver", ":- use_module(library(clpfd)).\np(X, X) :- 2 #= 1 + 1.", caught),
        ],
    );
}

#[test]
fn a_submission_cannot_change_how_it_is_tested() {
    let spec = "?- forall(member(X, [1]), ignore(forall(true, p(X)))), forall(true, p(1)).\ntrue.\n\n\
                ?- p(_X).\n_X = 1.\n\n% grade: forbid ignore/1\n?- ignore(fail).\ntrue.\n";
    let right = ":- set_prolog_flag(toplevel_print_anon, false).\np(1).\nignore(_).";
    let cheat = "p(2).\nforall(_, _).\n'$call_keeping'(_, _).";
    assert_reasons(spec, &[("ada", right, ",,"), ("ben", cheat, "wrong,wrong,forbidden")]);
}

#[test]
fn an_archive_that_unpacks_to_too_much_earns_nothing() {
    let folder = folder_with(&[("spec.qa", SPEC)]);
    let names = Vec::from_iter((0..=2000).map(|number| format!("{number}.pl")));
    let files = Vec::from_iter(names.iter().map(|name| (name.as_str(), &b""[..])));
    let mut nested = archive(&[("a.pl", RIGHT.as_bytes())]);
    for _ in 0..3 {
        nested = archive(&[("a.zip", &nested)]);
    }
    put(&folder, "class/many.zip", archive(&files));
    put(&folder, "class/deep.zip", nested);
    assert_eq!(grade(&folder).status, 0);
    assert!(rows(&folder).values().all(|row| row == "0,3,0,error,0,error"));
    assert!(read(&folder, "out/many.txt").contains("more than 2000 files"));
    assert!(read(&folder, "out/deep.txt").contains("inside too many archives"));
}

#[test]
fn comments_choose_what_counts() {
    let spec = "?- p(X).\nX = 1 ;\nX = 2.\n\n% grade: any order\n?- p(X).\nX = 1 ;\nX = 2.\n\n\
                % grade: first answer\n?- p(X).\nX = 1 ;\nX = 2.\n\n\
                % grade: check output\n?- once(p(_)).\ntrue.\n\n?- once(p(_)).\nhi\ntrue.\n\n\
                ?- p(X), _ is X / 0.\nerror: division by zero\n";
    assert_reasons(
        spec,
        &[
            ("plain", "p(1). p(2).", ",,,,wrong,"),
            ("swapped", "p(2). p(1).", "wrong,,wrong,,wrong,"),
            ("endless", "p(X) :- between(1, inf, X).", "wrong,wrong,,,wrong,"),
            ("greeting", "p(1) :- write(hi). p(2).", ",,,wrong,,"),
            ("failing", "p(_) :- fail.", "wrong,wrong,wrong,wrong,wrong,wrong"),
        ],
    );
}

#[test]
fn answers_may_be_laid_out_as_a_teacher_types_them() {
    let spec = "?- p(X, _).\nX = a;\nX = (b;c).\n\n?- p(X, _).\nX='a' ; X=(b;c) ; false.\n\n\
                ?- once(p(X, Y)).\nY = [1, 2], X = a.\n\n?- q.\nX = 1; Y = 2.\ntrue.\n";
    let right = "p(a, [1, 2]). p((b;c), []). q :- write('X = 1; Y = 2.').";
    let wrong = "p(a, [2, 1]). p(b, []). p(c, []). q.";
    assert_reasons(spec, &[("ada", right, ",,,"), ("ben", wrong, "wrong,wrong,wrong,wrong")]);
}

#[test]
fn a_query_that_nobody_gets_right_is_pointed_out() {
    let spec = "?- rev([1], X).\nX = [1].\n?- rev([2], X).\nX = [3].\n";
    let folder = folder_with(&[("spec.qa", spec), ("class/ada.pl", RIGHT), ("class/ben.pl", "")]);
    let said = grade(&folder).err;
    assert!(said.starts_with("warning: spec.qa:3: no submission") && said.lines().count() == 1);
}

#[test]
fn a_query_starts_afresh_and_can_read_the_data_and_what_it_writes() {
    let query = "?- copy, read_file_to_terms(copy, X, []), findall(x, ran, Runs).\nX = [tree],\nRuns = [x].\n";
    let program =
        "copy :- assertz(ran), see('words.txt'), read(X), append(copy), portray_clause(X), told.";
    assert_reasons(&query.repeat(2), &[("ada", program, ",")]);
}

#[test]
fn the_clock_and_random_numbers_are_the_same_in_every_run() {
    let spec = "?- p(X).\nX = 0.\n\n% grade: time 0.004\n?- search.\ntrue.\n";
    let program = ":- use_module(library(clpfd)).\n\
        p(R-T-N) :- random(R), get_time(T), flag(n, _, 0),\n\
            catch(call_with_time_limit(0.002, (repeat, flag(n, M, M + 1), fail)), _, flag(n, N, N)).\n\
        search :- [X, Y, Z] ins 1..10000, X*X*X + Y*Y*Y #= Z*Z*Z, label([X, Y, Z]).";
    let [first, second] = [0, 1].map(|_| assert_reasons(spec, &[("ada", program, "wrong,time")]));
    assert_eq!(read(&first, "out/ada.txt"), read(&second, "out/ada.txt"));
}

#[test]
fn threads_engines_and_alarms_repeat_themselves_and_keep_to_the_limits() {
    let spec = "% grade: inferences 300_000, memory 8m, time 1\n?- p(X).\nX = 1.\n";
    let joined = |goal| format!("p(1) :- thread_create(({goal}), T), thread_join(T, _).");
    let race = "w(T) :- forall(between(1, 20_000, _), flag(n, N, N + 1)), flag(n, M, M), assertz(T-M).\n\
        p(A-L) :- thread_create(w(a), A), thread_create(w(b), B), alarm(0.001, w(c), _),\n\
            thread_join(A), thread_join(B), findall(T-M, T-M, L).";
    let class = [
        ("race", race, "wrong"),
        ("engine", "p(X) :- engine_create(Y, member(Y, [1, 2]), E), engine_next(E, X).", ""),
        ("alarm", "p(1) :- catch((alarm(0.5, throw(a), _), sleep(9)), a, true).", ""),
        ("leaving", ":- thread_create((repeat, fail), _).\np(1).", ""),
        ("looping", &joined("repeat, fail"), "time"),
        ("halting", &joined("halt"), "error"),
        ("shielded", "p(1) :- sig_atomic((repeat, fail)).", "time"),
        ("waiting", "p(X) :- alarm(1.0e9, true, _), thread_get_message(X).", "time"),
        ("deadlocked", "p(X) :- thread_get_message(X).", "error"),
        ("nesting", "p(X) :- engine_create(Y, p(Y), E), engine_next(E, X).", "memory"),
        ("breeding", "p(X) :- thread_create(thread_get_message(_), _), p(X).", "memory"),
    ];
    let first = assert_reasons(spec, &class);
    let second = assert_reasons(spec, &class[..1]);
    assert_eq!(read(&first, "out/race.txt"), read(&second, "out/race.txt"));
}

#[test]
fn submissions_are_taken_as_editors_and_course_systems_save_them() {
    let folder = folder_with(&[("spec.qa", &format!("\u{feff}{}", SPEC.replace('\n', "\r\n")))]);
    let windows = format!("rev([é, X], [X, é]) :- !.\n{}", RIGHT.replace("(L, R)", "([1|L], R)"))
        .replace("rev(L, [], R)", "rev(L, [1], R)")
        .replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    put(&folder, "class/bom.PL", &marked);
    put(
        &folder,
        "class/wide.pl.txt",
        Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    put(&folder, "class/ansi.pl", Vec::from_iter(windows.chars().map(|c| c as u8)));
    put(&folder, "class/Jose\u{301} L._12_file_/src/main.pl", ":- ensure_loaded(lib/rev).");
    put(&folder, "class/Jose\u{301} L._12_file_/src/lib/rev.pl", RIGHT);
    let right = RIGHT.as_bytes();
    let mac = archive(&[
        ("__MACOSX/a/._r.pl", b"\0\x05("),
        ("a\\b\\r.pl", right),
        ("../r.pl", b"rev(_, _)."),
    ]);
    put(&folder, "class/mac.ZIP", &mac);
    put(&folder, "class/nested.zip", archive(&[("inner.zip", &mac)]));
    put(&folder, "class/=1+1.pl", RIGHT);
    put(&folder, "class/twin.pl", RIGHT);
    put(&folder, "class/twin/a.pl", RIGHT);
    put(&folder, "class/__MACOSX/._twin.pl", "");
    put(&folder, "class/.DS_Store", "");
    put(&folder, "class/damaged.zip", &mac[..40]);
    put(&folder, "class/essay.pdf", RIGHT);
    fs::File::create(folder.path().join("class/huge.pl")).unwrap().set_len(17 << 20).unwrap();
    let mut failing = vec!["damaged", "essay", "huge"];
    failing.extend(cfg!(unix).then_some("link"));
    #[cfg(unix)]
    std::os::unix::fs::symlink("twin.pl", folder.path().join("class/link.pl")).unwrap();
    assert!(grade(&folder).err.contains("two submissions are named \"twin\""));
    let passing =
        ["'=1+1", "José L._12_file_", "ansi", "bom", "mac", "nested", "twin", "twin (2)", "wide"];
    let expected = passing
        .iter()
        .map(|it| (it, "3,3,2,,1,"))
        .chain(failing.iter().map(|it| (it, "0,3,0,error,0,error")));
    assert_eq!(
        rows(&folder),
        expected.map(|(name, row)| (name.to_string(), row.to_owned())).collect()
    );
    assert!(read(&folder, "out/mac.txt").contains("its path leaves the archive"));
    assert!(read(&folder, "out/huge.txt").contains("larger than 16 MB"));

    put(&folder, "all.zip", archive(&[("all/<b>.pl", b"rev(_, '<i>')."), ("all/mac.zip", &mac)]));
    assert_eq!(run(&folder, &["grade", "spec.qa", "all.zip", "--out", "out"], "").status, 0);
    assert_eq!(Vec::from_iter(rows(&folder).into_keys()), ["<b>", "mac"]);
    let report = read(&folder, "out/report.html");
    assert!(report.contains(">&lt;b&gt;</a>") && report.contains("X = &apos;&lt;i&gt;"));
}

#[test]
fn a_bad_spec_is_refused_with_its_line_and_earlier_marks_stay() {
    let folder = folder_with(&[("spec.qa", SPEC), ("class/ada.pl", RIGHT), ("class/ben.pl", "")]);
    assert_eq!(grade(&folder).status, 0);
    let earlier = read(&folder, "out/marks.csv");
    for (spec, line) in [
        ("?- a.\ntrue.\n% grade: pionts 2\n?- b.\ntrue.\n", 3),
        ("% grade: points -1\n?- a.\ntrue.\n", 1),
        ("\n% grade: forbid apend/3\n\n?- a.\ntrue.\n", 2),
        ("% grade: forbid library(none)\n?- a.\ntrue.\n", 1),
        ("% grade: data absent.txt\n?- a.\ntrue.\n", 1),
        ("% grade: name all\n\n?- a.\ntrue.\n", 1),
        ("?- a.\ntrue.\n% grade: hidden\n\n?- b.\ntrue.\n", 3),
        ("?- a.\ntrue.\n?- b.\n", 3),
        ("?- a.\ntrue.\n?- b(X Y).\ntrue.\n", 3),
        ("?- a.\ntrue.\n?- b. % grade: points 2\ntrue.\n", 3),
        ("?- a.\nyes.\n", 1),
        ("?- a(X).\nX = [1.\n", 1),
        ("?- a(X).\nX = [1, 2|...].\n", 1),
        ("stray\n?- a.\ntrue.\n", 1),
    ] {
        put(&folder, "spec.qa", spec);
        let done = grade(&folder);
        assert!(
            done.status == 1 && done.err.contains(&format!("spec.qa:{line}: ")),
            "{spec}{}",
            done.err
        );
        assert_eq!(read(&folder, "out/marks.csv"), earlier);
    }
}

#[test]
fn a_query_may_use_an_operator_that_the_exercise_asks_for() {
    let right = ":- op(700, xfx, likes).\nann likes tea.";
    assert_reasons("?- ann likes X.\nX = tea.\n", &[("ada", "a.", "error"), ("ben", right, "")]);
}

#[test]
fn a_later_run_replaces_the_results_and_keeps_other_files() {
    let folder =
        folder_with(&[("spec.qa", SPEC), ("class/ada.pl", RIGHT), ("out/notes.txt", "mine")]);
    assert_eq!(grade(&folder).status, 0);
    let results: serde_json::Value =
        serde_json::from_str(&read(&folder, "out/results.json")).unwrap();
    assert!(results["score"] == 3.0 && results["tests"][1]["visibility"] == "hidden");
    fs::rename(folder.path().join("class/ada.pl"), folder.path().join("class/ben.pl")).unwrap();
    put(&folder, "class/cy.pl", "");
    assert_eq!(grade(&folder).status, 0);
    let names = fs::read_dir(folder.path().join("out")).unwrap().map(|it| it.unwrap().file_name());
    let mut names = Vec::from_iter(names);
    names.sort();
    assert_eq!(names, ["ben.txt", "cy.txt", "marks.csv", "notes.txt", "report.html"]);
    put(&folder, "class/notes.pl", "");
    assert!(grade(&folder).err.contains("notes.txt is not from an earlier run"));
    assert_eq!(run(&folder, &["grade", "spec.qa", "class", "--out", "."], "").status, 1);
    assert_eq!(
        run(&folder, &["grade", "spec.qa", "class", "--single", "--out", "out"], "").status,
        0
    );
    assert_eq!((rows(&folder).len(), &*read(&folder, "out/notes.txt")), (1, "mine"));
}

#[test]
fn the_example_and_the_manual_give_the_marks_that_they_promise() {
    let folder = folder_with(&[]);
    run(&folder, &["examples", "."], "");
    run(&folder, &["grade", "grading/cryptarithm.qa", "grading/class", "--out", "out"], "");
    let totals = rows(&folder).into_iter().map(|(name, row)| format!("{name} {}", &row[..1]));
    assert_eq!(Vec::from_iter(totals), ["ada 8", "ben 1", "chloe 5", "dev 0"]);

    let mut blocks = include_str!("../../docs/teaching.md").split("```text\n").skip(1);
    let [spec, session] = [0, 1].map(|_| blocks.next().unwrap().split_once("```").unwrap().0);
    let perm = "perm([], []).\nperm(L, [H|T]) :- select(H, L, R), perm(R, T).\n";
    put(&folder, "lists.qa", spec);
    put(&folder, "submissions/ada.pl", format!("{RIGHT}{perm}"));
    put(&folder, "submissions/ben.pl", format!("rev(L, R) :- reverse(L, R).\n{perm}"));
    put(&folder, "submissions/chloé.pl", format!("{RIGHT}perm(L, L)."));
    let command = "grade lists.qa submissions --out marks";
    let said = run(&folder, &Vec::from_iter(command.split(' ')), "").out;
    let table = read(&folder, "marks/marks.csv").replace(['\u{feff}', '\r'], "");
    assert_eq!(format!("$ hornbill {command}\n{said}$ cat marks/marks.csv\n{table}"), session);
}

#[test]
fn test_results_can_be_had_as_junit_xml() {
    let units = ":- begin_tests(u).\ntest(a) :- true.\ntest(b) :- fail.\n\
                 test(c, blocked(why)) :- true.\n:- end_tests(u).\n";
    let fixture = "?- 1 < 2.\ntrue.\n?- put_char('\\e'), write(&).\ntrue.\n";
    let folder = folder_with(&[("a.qa", fixture), ("b.plt", units)]);
    assert_eq!(run(&folder, &["test", ".", "--junit", "all.xml"], "").status, 1);
    let xml = read(&folder, "all.xml");
    assert!(xml.contains(r#"<testsuites tests="5" failures="2" skipped="1">"#), "{xml}");
    assert!(xml.contains(r#"name="line 1: 1 &lt; 2.""#) && xml.contains("test u:b at b.plt:3"));
    assert!(xml.contains("\u{fffd}&amp;"), "{xml}");
}

#[test]
fn a_student_may_have_the_name_of_a_device_of_windows() {
    let folder = folder_with(&[("spec.qa", SPEC)]);
    put(&folder, "class.zip", archive(&[("Con.pl", RIGHT.as_bytes()), ("nul.pl", b"")]));
    let done = run(&folder, &["grade", "spec.qa", "class.zip", "--out", "out"], "");
    assert_eq!(done.status, 0, "{}", done.err);
    assert!(rows(&folder)["Con"].starts_with("3,3,"));
    assert!(!read(&folder, if cfg!(windows) { "out/_nul.txt" } else { "out/nul.txt" }).is_empty());
}
