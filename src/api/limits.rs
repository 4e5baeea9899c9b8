//! The host's limits on memory, inferences and time, and its interrupts.
//!
//! Invariant: time, inferences and interrupts end a query by an abort, which `catch/3` cannot see.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Engine;
use crate::error;
use crate::host::Interrupt;
use crate::machine::{Machine, MemoryCeiling, State};

/// Stops an engine's running query from another thread.
#[derive(Clone, Debug)]
pub struct InterruptHandle(Interrupt);

impl InterruptHandle {
    /// Ends the query with [`ErrorKind::Interrupted`](super::ErrorKind::Interrupted) within a few
    /// milliseconds. Queries made later are not affected.
    pub fn interrupt(&self) {
        self.0.raise();
    }
}

pub(crate) type PollCallback = Box<dyn FnMut() -> ControlFlow<()> + Send>;

/// As [`EngineBuilder`](super::EngineBuilder) has them.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct Limits {
    pub memory: Option<usize>,
    pub inferences: Option<u64>,
    pub time: Option<Duration>,
}

/// The host's limits.
#[derive(Default)]
pub(crate) struct Budget {
    pub limits: Limits,
}

impl State for Budget {}

impl Budget {
    /// The host's clock, which is only read if there is a time limit.
    pub fn clock(m: &mut Machine) -> Duration {
        let limit = m.state::<Budget>().limits.time;
        limit.map_or(Duration::ZERO, |_| m.env.host.monotonic())
    }

    /// Starts the count for a query that has used this much so far.
    pub fn resume(m: &mut Machine, inferences: u64, time: Duration) {
        let Limits { inferences: most, time: longest, .. } = m.state::<Budget>().limits;
        if let Some(left) = most.map(|most| most.saturating_sub(inferences)) {
            m.set_host_inference_limit(m.inferences().saturating_add(left));
        }
        if let Some(left) = longest.map(|longest| longest.saturating_sub(time)) {
            let deadline = m.env.host.monotonic().saturating_add(left);
            m.set_host_deadline(Some(deadline));
        }
    }

    pub fn check(m: &mut Machine) -> error::Result<()> {
        let deadline = m.host_deadline();
        if m.env.interrupt.take() {
            Err(error::Error::abort("$aborted"))
        } else if deadline.is_some_and(|deadline| m.env.host.monotonic() > deadline) {
            Err(error::Error::abort("time_limit_exceeded"))
        } else {
            Ok(())
        }
    }
}

/// The host's callback. The machine asks it between goals, and the meter inside a long built-in.
struct Poller {
    callback: PollCallback,
    interrupt: Interrupt,
    clock: Box<dyn Fn() -> Duration + Send>,
    due: Duration,
}

impl Poller {
    const PERIOD: Duration = Duration::from_millis(2);

    fn ask(&mut self) {
        // The host's code must not unwind the machine.
        if !matches!(
            catch_unwind(AssertUnwindSafe(&mut self.callback)),
            Ok(ControlFlow::Continue(()))
        ) {
            self.interrupt.raise();
        }
    }

    fn ask_if_due(&mut self) {
        let now = (self.clock)();
        if now >= self.due {
            self.due = now + Poller::PERIOD;
            self.ask();
        }
    }
}

impl Engine {
    pub(crate) fn set_limits(&mut self, limits: Limits, on_poll: Option<PollCallback>) {
        if let Some(bytes) = limits.memory {
            self.machine.set_stack_limit(bytes);
            self.machine.set_program_limit(bytes);
            crate::tabling::share_budget(&mut self.machine);
            self.machine.state::<MemoryCeiling>().0 = Some(bytes);
        }
        self.machine.state::<Budget>().limits = limits;
        let m = &mut *self.machine;
        let poller = on_poll.map(|callback| {
            let (interrupt, clock) = (m.env.interrupt.clone(), m.env.host.clock());
            Arc::new(Mutex::new(Poller { callback, interrupt, clock, due: Duration::ZERO }))
        });
        if let Some(poller) = poller.clone() {
            let must_stop = m.heap.meter.stop_test.take().expect("the meter is connected");
            m.heap.meter.stop_test = Some(Box::new(move |deadline| {
                poller.lock().iter_mut().for_each(|poller| poller.ask_if_due());
                must_stop(deadline)
            }));
        }
        m.env.poll_hook = Some(Box::new(move |m| {
            if let Some(Ok(mut poller)) = poller.as_ref().map(|poller| poller.lock()) {
                poller.ask();
            }
            Budget::check(m)
        }));
    }

    /// A handle by which another thread can stop this engine's queries.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.machine.env.interrupt.clone())
    }
}
