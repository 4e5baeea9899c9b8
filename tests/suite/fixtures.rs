//! Runs the fixtures, and the examples in the manual, through `hornbill test`.

use std::path::{Path, PathBuf};

use crate::support::hornbill;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn entries(folder: &str) -> impl Iterator<Item = PathBuf> {
    Path::new(ROOT).join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn assert_pass(paths: impl Iterator<Item = PathBuf>) {
    let output = hornbill(ROOT).args(["test", "--timeout", "300"]).args(paths).output().unwrap();
    let [said, complained] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{said}{complained}");
}

/// The folder `slow` is left to optimised builds.
#[test]
fn the_fixtures_pass() {
    let is_slow = |path: &PathBuf| cfg!(debug_assertions) && path.ends_with("slow");
    assert_pass(entries("tests/fixtures").filter(|path| path.is_dir() && !is_slow(path)));
}

/// What needs the shell, the programs, the permissions or the paths of one kind of system.
#[test]
fn the_fixtures_of_this_platform_pass() {
    assert_pass(entries(if cfg!(windows) {
        "tests/platforms/windows"
    } else {
        "tests/platforms/posix"
    }));
}

#[test]
fn the_examples_in_the_manual_pass() {
    let pages = entries(".").chain(entries("docs"));
    assert_pass(pages.filter(|path| path.extension().is_some_and(|it| it == "md")));
}
