//! What an embedded program cannot do to its host: outrun a limit, leave a sandbox, or crash it.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use hornbill::{Engine, Error, ErrorKind};

use crate::support::{Captured, holds};

/// The goal's error, after which the engine must still work.
fn error_of(engine: &mut Engine, goal: &str) -> Error {
    let error = engine.query(goal).and_then(|query| query.first()).expect_err(goal);
    assert!(holds(engine, "append([a], [b], [a, b])"), "after {goal}");
    error
}

#[test]
fn a_program_cannot_catch_its_way_past_a_limit() {
    let evasions = [
        "catch((repeat, fail), _, true)",
        "repeat, catch((repeat, fail), _, true), fail",
        "setup_call_cleanup(true, (repeat, fail), (repeat, fail))",
        "call_with_inference_limit((repeat, fail), 1000000000000, _)",
        "catch(call_with_time_limit(1000, (repeat, fail)), _, true)",
    ];
    let mut counted = Engine::builder().inference_limit(50_000).build().unwrap();
    for goal in evasions {
        assert_eq!(error_of(&mut counted, goal).kind(), ErrorKind::InferenceLimit, "{goal}");
    }
    for goal in evasions.into_iter().chain(["sleep(1000)"]) {
        let mut timed = Engine::builder().time_limit(Duration::from_millis(20)).build().unwrap();
        let error = timed.query(goal).unwrap().first().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimeLimit, "{goal}");
    }
}

#[test]
fn the_memory_limit_covers_every_kind_of_growth() {
    let growths = [
        "set_prolog_flag(stack_limit, 1000000000), numlist(1, 1000000, _)",
        "findall(x, repeat, _)",
        "between(1, inf, N), length(L, 1000), assertz(fact(N, L)), fail",
        "format(atom(Pad), '~1000c', [32]), with_output_to(string(_), (repeat, write(Pad), fail))",
        "format(string(Pad), '~1000c', [32]), repeat, open_string(Pad, _), fail",
    ];
    for goal in growths {
        let mut engine = Engine::builder().memory_limit(4 << 20).build().unwrap();
        assert_eq!(error_of(&mut engine, goal).kind(), ErrorKind::MemoryLimit, "{goal}");
    }
}

#[test]
fn a_sandbox_has_no_files_shell_environment_or_halt() {
    let mut engine = Engine::builder().sandboxed(true).build().unwrap();
    let refused = [
        "open('Cargo.toml', read, _)",
        "open(pipe('exit 0'), read, _)",
        "directory_files('.', _)",
        "tmp_file(a, _)",
        "shell('exit 0')",
        "process_kill(2147483647, cont)",
        "setenv(a, b)",
        "halt",
        "'$halt'(0)",
    ];
    for goal in refused {
        let term = error_of(&mut engine, goal).term().to_string();
        assert!(term.starts_with("error(permission_error("), "{goal}: {term}");
    }
    assert!(engine.consult("examples/queens.pl").is_err());
    assert!(!holds(&mut engine, "getenv('PATH', _) ; exists_file('Cargo.toml')"));
    assert!(holds(&mut engine, "use_module(library(assoc)), read(end_of_file)"));
}

#[test]
fn redirected_streams_cannot_be_left_and_keep_their_order() {
    let transcript = Captured::default();
    let builder = Engine::builder().output(transcript.clone()).error_output(transcript.clone());
    let mut engine = builder.input(&b"hello(world).\r\n"[..]).build().unwrap();
    let goal = "close(user_input), read(T), close(user_output), print(T), write(user_error, !), nl";
    assert!(holds(&mut engine, goal));
    assert_eq!(transcript.text(), "hello(world)!\n");
}

#[test]
fn a_panic_in_the_hosts_code_is_an_error() {
    struct Broken;
    impl Write for Broken {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            panic!("in a writer")
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut engine = Engine::builder().output(Broken).build().unwrap();
    engine.register("explode", 0, |_| panic!("in a closure")).unwrap();
    assert!(error_of(&mut engine, "explode").term().to_string().contains("in a closure"));
    assert!(
        error_of(&mut engine, "write(a), flush_output").term().to_string().contains("io_error")
    );
}

#[test]
fn the_poll_callback_interrupts() {
    let mut engine = Engine::builder().on_poll(|| ControlFlow::Break(())).build().unwrap();
    let error = engine.query("repeat, fail").unwrap().first().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}
