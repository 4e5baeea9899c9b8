//! The limits hold, whatever a program does. This is a binary of its own so that it can count
//! what is allocated.

mod allocator;
mod every_builtin;
mod growth;
mod leaks;
mod long_steps;

use std::io;

use hornbill::{Engine, EngineBuilder};

/// The memory limit. `LIMITS_MIB=64` sets another, and the large arguments grow with it.
fn memory_limit() -> usize {
    std::env::var("LIMITS_MIB").map_or(8, |size| size.parse().unwrap()) << 20
}

/// What a goal may make an engine allocate, counting the room that its arrays have not used yet.
fn allowance() -> isize {
    4 * memory_limit() as isize
}

fn sandbox() -> EngineBuilder {
    let quiet = Engine::builder().output(io::sink()).error_output(io::sink());
    quiet.sandboxed(true).memory_limit(memory_limit())
}

fn load_arguments(engine: &mut Engine) {
    engine.consult_str("arguments.pl", include_str!("arguments.pl")).unwrap();
    let query = engine.query("arguments:prepare(Limit)").unwrap();
    query.bind("Limit", memory_limit() as i64).unwrap().first().unwrap().unwrap();
}
