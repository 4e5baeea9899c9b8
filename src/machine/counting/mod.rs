//! Counts what the user's predicates do, for profiles and for coverage.
//!
//! While either is on, the linker leaves those predicates' entries without code, so each call comes
//! here first. Compiled code therefore has no counters, and pays nothing when they are off.

mod coverage;
mod ports;
mod profile;

pub use coverage::ClauseCounts;
pub use profile::{Clock, PredicateCounts, Profile};

use super::link::Route;
use super::{Machine, Program};
use crate::code::EntryKind;
use crate::db::PredId;
use crate::term::Heap;

/// What is being counted.
#[derive(Clone, Copy, Default)]
pub(super) struct Counting {
    pub calls: bool,
    pub clauses: bool,
}

impl Program {
    /// Where a call of a defined predicate must go to be counted. The tracer comes first: its
    /// stepper runs clauses by itself.
    #[inline]
    pub(super) fn counting_route(&self, heap: &Heap, id: PredId, kind: EntryKind) -> Option<Route> {
        let Counting { calls, clauses } = self.counting;
        if !(calls || clauses) || self.is_observed || !self.is_users(heap, id) {
            return None;
        }
        let is_left_out = |profile: &Profile| profile.left_out.contains(&id);
        if calls && kind == EntryKind::Main && !self.states.peek().is_some_and(is_left_out) {
            return Some(Route::Profiled);
        }
        let flags = self.db[id].flags;
        let runs_clauses =
            kind == EntryKind::Clauses || !(flags.tabled || flags.det || flags.wrapped);
        (clauses && runs_clauses && !flags.dynamic).then_some(Route::Covered)
    }

    /// Whether a predicate is the program's own, and not a library's or the system's.
    pub fn is_users(&self, heap: &Heap, id: PredId) -> bool {
        let predicate = &self.db[id];
        predicate.builtin.is_none()
            && !self.db.is_library(predicate.module)
            && !heap.text(predicate.functor.name()).starts_with('$')
    }
}

impl Machine {
    /// Gives back the fuel for a step that only counting takes, so that a program counts as many
    /// inferences as without it.
    fn refund_inference(&mut self) {
        *self.heap.meter.fuel.get_mut() += 1;
    }
}
