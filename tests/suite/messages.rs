//! Snapshots of every kind of message, in `tests/snapshots/messages.txt`.
//!
//! A case is a title, a program, queries, `---` and what appears on standard error. With `BLESS=1`
//! in the environment, the snapshots are rewritten.

use std::fs;

use crate::support::{folder_with, name_of, run};

const SNAPSHOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots/messages.txt");

fn said_about(case: &str) -> String {
    let lines = case.split_inclusive('\n').skip(1);
    let (queries, program): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("?- "));
    let folder = folder_with(&[("case.pl", &program.concat())]);
    let typed: String = queries.iter().map(|query| &query[3..]).collect();
    let arguments =
        if typed.is_empty() { ["check", "case.pl"] } else { ["--stack-limit=8m", "case.pl"] };
    let said = run(&folder, &arguments, &typed).err.replace(&name_of(&folder), "$FOLDER");
    format!("{}\n\n", said.trim_end())
}

#[test]
fn each_message_is_as_in_its_snapshot() {
    let text = fs::read_to_string(SNAPSHOTS).unwrap();
    let mut current = String::new();
    for section in text.split("=== ").skip(1) {
        let (case, expected) = section.split_once("---\n").unwrap();
        let said = said_about(case);
        let same = said.trim_end() == expected.trim_end();
        assert!(same || std::env::var_os("BLESS").is_some(), "{case}\n{said}expected:\n{expected}");
        current += &format!("=== {case}---\n{said}");
    }
    if current.trim_end() != text.trim_end() {
        fs::write(SNAPSHOTS, format!("{}\n", current.trim_end())).unwrap();
    }
}
