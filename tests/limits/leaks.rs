//! A program that runs for long, and keeps nothing, does not grow.
//!
//! `LIMITS_SOAK=60` goes on with each for that many seconds.

use std::time::{Duration, Instant};

use hornbill::Engine;

use crate::allocator::held;
use crate::sandbox;

const ROUNDS: usize = 100;

fn holds(engine: &mut Engine, goal: &str) {
    assert!(engine.query(goal).unwrap().first().unwrap().is_some(), "{goal}");
}

fn soak_seconds() -> u64 {
    std::env::var("LIMITS_SOAK").map_or(0, |seconds| seconds.parse().unwrap())
}

/// Runs batches of rounds, which are numbered, and checks that the later ones leave nothing behind.
/// `slack` is for hash tables, which grow for a while although they hold no more.
fn soak(program: &str, slack: isize, mut round: impl FnMut(&mut Engine, usize)) {
    let end = Instant::now() + Duration::from_secs(soak_seconds());
    let mut engine = sandbox().build().unwrap();
    engine.consult_str("program", program).unwrap();
    let mut settled = 0;
    for batch in (0..).take_while(|&batch| batch < 9 || Instant::now() < end) {
        (batch * ROUNDS..(batch + 1) * ROUNDS).for_each(|number| round(&mut engine, number));
        holds(&mut engine, "garbage_collect_atoms");
        // Tables and arrays take a while to reach their size.
        if batch < 3 {
            settled = held();
        }
        assert!(held() - settled < slack, "{} bytes more by batch {batch}", held() - settled);
    }
}

/// Each round calls `round(Name)` with a new atom.
fn soak_names(program: &str) {
    soak(program, 100_000, |engine, number| {
        let query = engine.query("atom_concat(name, N, _Name), round(_Name)").unwrap();
        query.bind("N", number as i64).unwrap().first().unwrap().unwrap();
    });
}

#[test]
fn reloaded_lambdas_are_freed() {
    // The code of one round takes some 30 kB.
    soak("", 1_000_000, |engine, number| {
        let text = format!(
            "add(Rows, Sums) :- maplist([R, S]>>maplist([X, Y]>>(Y is X + {number}), R, S), Rows, Sums).
             check :- add([[0]], Sums), catch((Sums = [[X]], X == {number}), _, fail)."
        );
        engine.consult_str("changing", &text).unwrap();
        holds(engine, "check");
    });
}

#[test]
fn abolished_names_are_freed() {
    soak_names(
        "round(Name) :- Head =.. [Name, N], Inner =.. [Name, M], \
                        assertz((Head :- N > 0, !, M is N-1, Inner)), assertz(Head), \
                        call(Name, 30), abolish(Name/1).",
    );
}

#[test]
fn undefined_names_are_freed() {
    soak_names(
        "round(Name) :- assertz((caller :- Name), Ref), \
                        forall(between(1, 25, _), catch(caller, error(existence_error(_, _), _), true)), \
                        erase(Ref), catch(call(Name, 1), error(existence_error(_, _), _), true).",
    );
}

#[test]
fn code_that_a_continuation_has_captured_is_freed() {
    soak_names(
        "round(Name) :- assertz((step :- shift(Name), atom(Name)), Ref), \
                        forall(between(1, 25, _), (reset(step, _, Rest), call(Rest))), erase(Ref).",
    );
}

/// The solver is compacted only when it has grown, so this one is judged by the memory limit.
#[test]
fn constraints_posted_under_a_cut_are_freed() {
    let program = ":- use_module(library(clpfd)).
        post(N, End) :- N =< 0, get_time(Now), Now > End, !.
        post(N, End) :- once((X #< Y ; true)), (X + Y #\\= N -> true ; true), M is N-1, post(M, End).";
    let mut engine = sandbox().memory_limit(4 << 20).build().unwrap();
    engine.consult_str("program", program).unwrap();
    holds(
        &mut engine,
        &format!("get_time(Now), End is Now + {}, post(20000, End)", soak_seconds()),
    );
}
