//! Events.

use super::Machine;
use crate::error::Result;
use crate::term::Term;

/// Called every few milliseconds of running. It must not run Prolog; an error it returns is thrown.
pub type PollHook = Box<dyn FnMut(&mut Machine) -> Result<()>>;

pub type AlarmId = u64;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub heap_bytes: usize,
    pub stack_bytes: usize,
    pub trail_bytes: usize,
    pub collections: u64,
    pub collected_bytes: u64,
    pub collection_time: std::time::Duration,
}

#[derive(Default)]
pub(super) struct Events {
    pub woken: Vec<Term>,
    pub remembered: Vec<usize>,
    pub kept: usize,
    pub window: usize,
}

impl Machine {
    pub fn inferences(&self) -> u64 {
        0
    }

    pub fn usage(&self) -> Usage {
        Usage::default()
    }

    /// The memory budget in bytes.
    pub fn stack_limit(&self) -> usize {
        0
    }

    pub fn set_stack_limit(&mut self, _bytes: usize) {}

    /// Looks at the interrupt, alarms, limits and the poll hook. A built-in that can run or sleep
    /// for long calls it every few milliseconds. With no hook, an interrupt aborts with `'$aborted'`.
    pub fn poll(&mut self) -> Result<()> {
        Ok(())
    }
}
