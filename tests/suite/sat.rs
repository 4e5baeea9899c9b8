//! `hornbill sat` as a stand-in for `minisat`.

use std::fs;

use crate::support::hornbill;

/// The exit status, the result file, and the messages.
fn solve(problem: &[u8], arguments: &[&str]) -> (i32, Option<String>, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.cnf"), problem).unwrap();
    let output = hornbill(&folder).arg("sat").args(arguments).output().unwrap();
    assert_eq!(fs::read(folder.path().join("in.cnf")).unwrap(), problem);
    let result = fs::read_to_string(folder.path().join("out")).ok();
    (output.status.code().unwrap(), result, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn gives_minisats_statuses_and_result_files() {
    for (problem, status, result) in [
        (&b"p cnf 4 2\n-1 0\n1 3 0\n"[..], 10, "SAT\n-1 -2 3 0\n"),
        (b"\xef\xbb\xbfc caf\xe9\r\np cnf 1 1\r\n1\r\n0\r\n%\r\n0\r\n", 10, "SAT\n1 0\n"),
        (b"p cnf 0 0\n", 10, "SAT\n 0\n"),
        (b"p cnf 1 2\n1 0\n-1 0\n", 20, "UNSAT\n"),
    ] {
        let expected = (status, Some(result.into()), String::new());
        assert_eq!(solve(problem, &["-verb=0", "in.cnf", "out"]), expected);
        assert_eq!(solve(problem, &["in.cnf"]), (status, None, String::new()));
    }
}

#[test]
fn names_the_line_of_a_malformed_file() {
    let message = "error: in.cnf:3: expected an integer, found `two`\n";
    assert_eq!(solve(b"p cnf 2 2\n1 0\ntwo 0\n", &["in.cnf", "out"]), (3, None, message.into()));
}

#[test]
fn names_a_file_that_it_cannot_use() {
    for (arguments, cause) in [
        (["none.cnf", "out"], "cannot read none.cnf"),
        (["in.cnf", "no/out"], "cannot write no/out"),
        (["in.cnf", "./in.cnf"], "would overwrite in.cnf"),
    ] {
        let (status, result, message) = solve(b"1 0\n", &arguments);
        assert_eq!((status, result), (1, None));
        assert!(message.contains(cause), "{message}");
    }
}
