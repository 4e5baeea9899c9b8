//! What a host that cannot block needs beyond the public interface: an engine on that host, and
//! loads and predicates that can be left in the middle.

use std::time::Duration;

use super::limits::{Limits, PollCallback};
use super::predicate::{self, Closure};
use super::{Engine, Error, Parked, Result};
use crate::host::Host;

/// An engine whose queries end their slice when they have to wait, if the host cannot block.
/// `on_poll` is asked every few milliseconds, also inside a built-in that cannot end its slice.
pub fn engine_on(host: Box<dyn Host>, limits: Limits, on_poll: Option<PollCallback>) -> Engine {
    let mut engine = Engine::boot(host);
    engine.set_limits(limits, on_poll);
    engine
}

/// Has the built-ins that read pause when there is no input yet. That makes them a little slower.
pub fn expect_waits_for_input(engine: &mut Engine) {
    crate::builtins::threads::pause_reads(&mut engine.machine);
}

/// For how long the query that has just paused has nothing to do, unless something comes for it.
pub fn take_rest(engine: &mut Engine) -> Duration {
    engine.machine.take_rest()
}

/// Counts a rest against the query's time limit, as sleeping in a built-in would be.
pub fn charge_rest(query: &mut Parked, time: Duration) {
    query.time += time;
}

/// To be called before the query that loads a file.
pub fn begin_load(engine: &mut Engine) {
    engine.hold_messages();
}

/// Gives what [`Engine::consult`] would, for a query that has ended with this error or none.
pub fn end_load(engine: &mut Engine, error: Option<Error>) -> Result<()> {
    engine.end_load(error)
}

/// As [`Engine::register_nondet`], for answers that may have to be waited for.
pub fn register(engine: &mut Engine, name: &str, arity: usize, closure: Closure) -> Result<()> {
    let m = &mut *engine.machine;
    predicate::define(m, name, arity, closure).map_err(|error| Error::raised(m, error))
}
