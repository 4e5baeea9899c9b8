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
fn reads_gzip() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut packed, b"p cnf 1 1\n-1 0\n").unwrap();
    let packed = packed.finish().unwrap();
    assert_eq!(solve(&packed, &["in.cnf", "out"]), (10, Some("SAT\n-1 0\n".into()), String::new()));
    let (status, _, message) = solve(&packed[..packed.len() - 6], &["in.cnf"]);
    assert!(status == 1 && message.contains("cannot read in.cnf"), "{message}");
}

#[test]
fn takes_minisats_options_and_says_when_a_limit_stopped_it() {
    let tuned = ["-no-luby", "-rinc=1.5", "in.cnf", "-rnd-seed=7", "-no-pre", "-cpu-lim=1000"];
    assert_eq!(solve(b"1 0\n", &tuned).0, 10);
    for wrong in ["-rnd-freq=2", "-cpu-lim=soon", "-fast"] {
        let (status, _, message) = solve(b"1 0\n", &[wrong, "in.cnf"]);
        assert!(status == 2 && message.contains(wrong), "{message}");
    }
    let many_choices: String = (1..2000).map(|n| format!("{n} {} 0\n", n + 2000)).collect();
    for limit in ["-cpu-lim=0", "-mem-lim=1"] {
        let stopped = solve(many_choices.as_bytes(), &[limit, "in.cnf", "out"]);
        assert_eq!(stopped, (0, Some("INDET\n".into()), String::new()));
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

#[test]
#[cfg(unix)]
fn a_signal_leaves_the_result_open() {
    use rustix::process::{Pid, Signal, kill_process};
    // Twenty pigeons in nineteen holes, which no search of this kind gets through.
    let mut problem = String::new();
    for pigeon in 0..20 {
        problem.extend((1..20).map(|hole| format!("{} ", pigeon * 19 + hole)));
        problem += "0\n";
        for (other, hole) in (0..pigeon).flat_map(|other| (1..20).map(move |hole| (other, hole))) {
            problem += &format!("-{} -{} 0\n", pigeon * 19 + hole, other * 19 + hole);
        }
    }
    for signal in [Signal::INT, Signal::TERM] {
        let folder = crate::support::folder_with(&[("in.cnf", &problem)]);
        let mut child = hornbill(&folder).args(["sat", "in.cnf", "out"]).spawn().unwrap();
        let result = folder.path().join("out");
        while !result.exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(0));
        assert_eq!(fs::read_to_string(result).unwrap(), "INDET\n");
    }
}
