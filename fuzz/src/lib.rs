//! What the targets share: an engine on which any program is harmless and short.

use std::io;

use hornbill::{Engine, Value};

pub fn contained_engine() -> Engine {
    let limited = Engine::builder().sandboxed(true).memory_limit(2 << 20).inference_limit(20_000);
    let timed = limited.time_limit(std::time::Duration::from_secs(1));
    timed.output(io::sink()).error_output(io::sink()).build().expect("an engine starts")
}

/// Runs `goal` with `Text` bound to the input, and says whether it failed. An error is no failure.
pub fn fails_on(engine: &mut Engine, goal: &str, text: &str) -> bool {
    let query = engine.query(goal).expect("the goal reads");
    matches!(query.bind("Text", Value::from(text)).and_then(|query| query.first()), Ok(None))
}
