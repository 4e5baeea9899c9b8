//! The memory that backtracking does not give back: the program, and what built-ins keep.
//!
//! A built-in refuses to add a lot if there is no room. Small additions are noticed afterwards, when
//! the limits are looked at. A program can catch that error and go on adding, so if it gets far past
//! the point at which it was first told, its query is aborted.

use super::Machine;
use crate::error::{Error, Part, Result};

/// How a budget has been exceeded, for as long as it stays so.
#[derive(Default)]
pub(super) struct Excess {
    least: Option<usize>,
    latest: usize,
}

impl Excess {
    fn check(&mut self, size: usize, limit: usize, resource: &'static str) -> Result<()> {
        self.least = (size > limit).then(|| self.least.map_or(size, |least| least.min(size)));
        let before = std::mem::replace(&mut self.latest, size);
        // One stride, however long, only raises the error: the program may free what it has made.
        let was_far_past = |least: usize| before > least.saturating_add((limit / 8).max(1 << 20));
        if size <= before || !self.least.is_some_and(was_far_past) {
            return Ok(());
        }
        let formal = Part::Compound("resource_error", vec![resource.into()]);
        Err(Error::abort(Part::Compound("error", vec![formal, Part::Var])))
    }
}

impl Machine {
    /// Refuses if the program has no room for this many bytes more.
    #[inline]
    pub fn afford_program(&mut self, bytes: usize) -> Result<()> {
        self.heap.meter.charge(bytes / 8);
        // Atoms are left to the next look at the limits, as it takes a sweep to tell which count.
        if bytes >= crate::db::LARGE_CLAUSE_BYTES && bytes > self.program_room() {
            return Err(Error::resource("program_space"));
        }
        Ok(())
    }

    /// What is left of the program's budget if all atoms and erased clauses can be freed.
    pub fn program_room(&self) -> usize {
        self.program_limit().saturating_sub(self.definition_bytes())
    }

    fn definition_bytes(&self) -> usize {
        let states: usize = self.program.states.iter().map(|state| state.program_bytes()).sum();
        self.program.db.bytes() + self.program.ops.bytes() + states
    }

    pub(super) fn program_bytes(&self) -> usize {
        let garbage = self.program.db.erased_bytes() + self.heap.atoms.bytes();
        self.definition_bytes() + garbage + self.program.code.bytes() + self.tier.bytes()
    }

    /// The part of the `stack_limit` budget that no exception frees.
    pub(super) fn kept_bytes(&self) -> usize {
        let states: usize = self.program.states.iter().map(|state| state.bytes()).sum();
        states
            + self.coroutines.bytes
            + self.alarm_bytes()
            + self.env.streams.bytes()
            + self.globals.len() * 48
    }

    /// Aborts a query that goes on growing though it has been told that there is no room.
    pub(super) fn check_excess(&mut self) -> Result<()> {
        let (program, program_limit) = (self.program_bytes(), self.program_limit());
        let (kept, stack_limit) = (self.kept_bytes(), self.stack_limit());
        self.collector.program_excess.check(program, program_limit, "program_space")?;
        self.collector.kept_excess.check(kept, stack_limit, "stack")
    }
}
