//! Every built-in, given every kind of argument, succeeds, fails or throws.
//!
//! `ODD_CALLS=500` makes that many random calls of each, in place of a few.

use std::io;
use std::time::Duration;

use hornbill::{Engine, Value};

use crate::support::holds;

/// These do as they are told: end the query now or later, wait, or slow down all that follows.
const LEFT_OUT: [&str; 7] =
    ["$await_change", "$signal_after", "$spawn", "abort", "$set_alarm", "sleep", "$set_observed"];

/// Calls change flags, operators and streams, so an engine serves only this many predicates.
const BATCH: usize = 40;

fn sandbox() -> Engine {
    let limited = Engine::builder().memory_limit(16 << 20).time_limit(Duration::from_secs(300));
    let quiet = limited.output(io::sink()).error_output(io::sink());
    let mut engine = quiet.sandboxed(true).build().unwrap();
    engine.consult_str("odd.pl", include_str!("../fixtures/engine/odd_arguments.pl")).unwrap();
    assert!(holds(&mut engine, "prepare(2000)"));
    engine
}

fn call_oddly(share: usize) {
    let count = std::env::var("ODD_CALLS").map_or(8, |count| count.parse::<i64>().unwrap());
    let subjects: Vec<(Value, i64)> = (sandbox().query("subject(Name/Arity)").unwrap())
        .map(|answer| answer.unwrap())
        .map(|answer| (answer.get("Name").unwrap(), answer.get("Arity").unwrap()))
        .filter(|(name, _)| !LEFT_OUT.map(Value::atom).contains(name))
        .collect();
    assert!(subjects.len() > 600, "only {} were found", subjects.len());
    for batch in subjects.chunks(BATCH).skip(share).step_by(2) {
        let mut engine = sandbox();
        for (name, arity) in batch {
            println!("{name}/{arity}");
            // The module is named, because a call may have changed the current one.
            let goal = format!(
                "odd_arguments:forall(odd_kinds(Name/{arity}, {count}, Kinds), ignore(odd_call(Name, Kinds)))"
            );
            let query = engine.query(&goal).unwrap().bind("Name", name.clone()).unwrap();
            assert!(query.first().unwrap().is_some(), "{name}/{arity}");
        }
    }
}

#[test]
fn half_of_the_built_ins_take_anything() {
    call_oddly(0);
}

#[test]
fn the_other_half_takes_anything() {
    call_oddly(1);
}
