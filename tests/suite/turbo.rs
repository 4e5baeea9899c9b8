//! Turbo Prolog programs run from the command line.

use std::fs::{self, File};

use crate::support::hornbill;

/// The exit status, the output and the messages.
fn run(program: impl AsRef<[u8]>, input: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("TEST.PRO"), program).unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    let input = File::open(folder.path().join("input")).unwrap();
    let output = hornbill(&folder).arg("TEST.PRO").stdin(input).output().unwrap();
    let [said, complained] =
        [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), said, complained)
}

#[test]
fn a_goal_reads_the_keyboard_and_then_the_program_exits() {
    let program = "\u{feff}GOAL\r\n\u{a0} readchar(C), readint(N), M = N * 2, write(C, M).\r\n\x1a";
    assert_eq!(run(program, "y\r\n21\r\nwrite(more).\r\n"), (0, "y42".into(), String::new()));
}

#[test]
fn without_a_goal_each_line_is_one() {
    let program = "constants top = 2 predicates n(integer) clauses n(1). n(2).";
    let input =
        "n(X)\n\nn(X) and X >= top.\nn(3)\nn(\nn(top)\nreadint(N)\n7\nn(X), X <> X\nexit(4)\n";
    let (status, output, messages) = run(program, input);
    let expected =
        "X=1\nX=2\n2 Solutions\nX=2\n1 Solution\nNo\nYes\nN=7\n1 Solution\nNo Solution\n";
    assert_eq!((status, output.as_str()), (4, expected));
    assert!(messages.contains("expected a goal or a value"), "{messages}");
}

#[test]
fn messages_point_into_the_turbo_text() {
    let program = "goal half(4, H).\npredicates half(integer, integer)\nclauses\n\
                   half(N, H) if N <> 0 and\n  H = N div (N - 4).\nother(1).\n";
    let (status, _, messages) = run(program, "");
    assert_eq!(status, 2);
    for expected in ["other/1 is not declared", "TEST.PRO:6:1", "division by zero", "TEST.PRO:5:3"]
    {
        assert!(messages.contains(expected), "{messages}");
    }
}

#[test]
fn a_menu_stops_when_the_input_has_ended() {
    let program = "predicates repeat clauses repeat. repeat if repeat. goal repeat, readint(0).";
    let (status, _, messages) = run(program, "1\n2\n");
    assert_eq!(status, 2);
    assert!(messages.contains("the input has ended"), "{messages}");
}
