//! Prolog's threads, as the host sees them: its limits hold whichever has the core.

use std::task::Poll;
use std::time::Duration;

use hornbill::{Engine, ErrorKind};

use crate::support::{folder_with, holds, run};

fn ending_of(engine: &mut Engine, goal: &str) -> ErrorKind {
    engine.query(goal).unwrap().first().unwrap_err().kind()
}

#[test]
fn a_limit_of_the_host_ends_the_query_from_any_thread_or_engine() {
    for goal in [
        "thread_create((repeat, fail), T), thread_join(T, _)",
        "thread_create(catch((repeat, fail), _, true), T, [at_exit((repeat, fail))]), thread_join(T, _)",
        "engine_create(_, with_mutex(m, (repeat, fail)), E), engine_next(E, _)",
        "engine_create(_, repeat, E), repeat, engine_next(E, _), fail",
    ] {
        let mut engine = Engine::builder().inference_limit(100_000).build().unwrap();
        assert_eq!(ending_of(&mut engine, goal), ErrorKind::InferenceLimit, "{goal}");
        assert!(holds(&mut engine, "thread_create(mutex_trylock(m), T), thread_join(T)"), "{goal}");
    }
}

#[test]
fn a_thread_that_waits_outlasts_the_time_limit_of_a_query() {
    let mut engine = Engine::builder().time_limit(Duration::from_secs(1)).build().unwrap();
    let start = "thread_create(thread_get_message(idle, _, [timeout(1000)]), T, [alias(idle)])";
    assert_eq!(ending_of(&mut engine, &format!("{start}, thread_join(T)")), ErrorKind::TimeLimit);
    assert!(holds(&mut engine, "thread_send_message(idle, go), thread_join(idle)"));
}

#[test]
fn a_query_in_slices_pauses_inside_threads_and_engines() {
    let mut engine = Engine::new().unwrap();
    let goal = "engine_create(N, (between(1, 20, N), forall(between(1, 200, _), true)), E),
                thread_create(forall(between(1, 20, _), (engine_next(E, N), thread_send_message(main, N))), T),
                aggregate_all(sum(M), (between(1, 20, _), thread_get_message(M)), Sum), thread_join(T)";
    let mut query = engine.query(goal).unwrap();
    let mut slices = 0;
    let answer = loop {
        match query.next_within(37) {
            Poll::Ready(answer) => break answer.unwrap().unwrap(),
            Poll::Pending => slices += 1,
        }
    };
    assert!(slices > 100, "only {slices} slices");
    assert_eq!(answer.get::<i32>("Sum").unwrap(), 210);
}

#[test]
fn a_new_thread_runs_before_the_next_prompt() {
    let done = run(&folder_with(&[]), &[], "thread_create(writeln(hello), _).\n");
    assert!(done.out.contains("hello"), "{}", done.out);
}
