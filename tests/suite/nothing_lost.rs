//! What a program wrote reaches its file however the run ends, or else the run says why not.

use std::fs;
use std::process::Stdio;

use crate::support::{folder_with, hornbill, run};

#[test]
fn open_files_are_flushed_however_the_run_ends() {
    let endings: [(&[&str], &str, i32); 5] = [
        (&["-g", "save, halt(3)"], "", 3),
        (&["-g", "save, throw(oops)"], "", 2),
        (&["-g", "save, fail"], "", 1),
        (&["-g", "at_halt(save), halt"], "", 0),
        (&[], "save.\n", 0),
    ];
    for (options, input, status) in endings {
        let folder = folder_with(&[("save.pl", "save :- open(kept, write, S), write(S, all).")]);
        let finished = run(&folder, &[options, &["save.pl"]].concat(), input);
        assert_eq!(finished.status, status, "{options:?}");
        assert_eq!(fs::read_to_string(folder.path().join("kept")).unwrap(), "all", "{options:?}");
    }
}

#[test]
fn a_closed_pipe_ends_an_endless_writer() {
    let mut command = hornbill(".");
    command.args(["-g", "repeat, writeln(more), fail"]).stdin(Stdio::null());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Broken pipe"));
}

#[cfg(target_os = "linux")]
mod full_disk {
    use super::*;

    fn full() -> fs::File {
        fs::File::options().write(true).open("/dev/full").unwrap()
    }

    #[test]
    fn is_an_error_that_names_the_cause() {
        let goals = [
            ("write(a), halt", 1),
            ("open('/dev/full', write, S), write(S, a), halt", 1),
            ("open('/dev/full', write, S), write(S, a), halt(3)", 3),
            ("tell('/dev/full'), write(a), told", 2),
        ];
        for (goal, status) in goals {
            let output = hornbill(".").args(["-g", goal]).stdout(full()).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(status), "{goal}");
            assert!(said.contains("No space left on device"), "{goal}: {said}");
            assert!(!goal.starts_with("open") || said.contains("/dev/full"), "{goal}: {said}");
        }
    }

    #[test]
    fn under_the_messages_is_no_panic() {
        let folder = folder_with(&[("bad.cnf", "p cnf x"), ("bad.pl", "a(")]);
        let commands = [
            (["sat", "absent.cnf"], 1),
            (["sat", "bad.cnf"], 3),
            (["test", "."], 1),
            (["check", "bad.pl"], 1),
        ];
        for (arguments, status) in commands {
            let output = hornbill(&folder).args(arguments).stderr(full()).output().unwrap();
            assert_eq!(output.status.code(), Some(status), "{arguments:?}");
        }
    }
}

#[test]
fn a_fixture_may_have_any_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let fixture =
            |answer| ["\u{feff}% A note.", "?- X = 1.", answer, "", "?- true.", "true.", ""];
        let folder = folder_with(&[("one.QA", &fixture("X = 2.").join(ending))]);
        assert_eq!(
            run(&folder, &["test", "--bless", "."], "").out,
            "1 blessed\n2 passed, 0 failed\n"
        );
        let blessed = fs::read_to_string(folder.path().join("one.QA")).unwrap();
        assert_eq!(blessed, fixture("X = 1.").join(ending));
        assert_eq!(run(&folder, &["test", "."], "").status, 0);
    }
}
