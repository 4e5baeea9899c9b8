//! Ends a walk over cyclic or heavily shared terms, at almost no cost to other walks.
//!
//! A walker asks before entering each compound. After a long stretch, one compound in every
//! `STRIDE` is remembered, so the walk is at most that many times longer than the term is large.
//! The walk is charged to the meter on the way.

use rustc_hash::FxHashSet;

use super::meter::FREE_CELLS;
use super::{Heap, Term};

/// No compound is remembered until this many stretches of `FREE_CELLS` have been walked.
const FREE_STRETCHES: usize = 1 << 7;
const STRIDE: usize = 61;

#[derive(Default)]
pub struct Revisits {
    /// The cells walked since the last charge.
    cells: usize,
    steps: usize,
    seen: Option<FxHashSet<(Term, Term)>>,
}

impl Revisits {
    /// True only if this pair, of this arity, was entered before, so that the walker may skip it.
    #[inline(always)]
    pub fn again(&mut self, heap: &Heap, left: Term, right: Term, arity: usize) -> bool {
        self.cells += arity;
        self.cells >= FREE_CELLS && self.look_up(heap, left, right)
    }

    #[inline(never)]
    fn look_up(&mut self, heap: &Heap, left: Term, right: Term) -> bool {
        if self.steps < FREE_STRETCHES {
            heap.meter.charge(std::mem::take(&mut self.cells));
            self.steps += 1;
            return false;
        }
        // From here on every compound is looked up.
        if self.cells >= 2 * FREE_CELLS {
            heap.meter.charge(std::mem::replace(&mut self.cells, FREE_CELLS));
        }
        let seen = self.seen.get_or_insert_default();
        if seen.contains(&(left, right)) {
            return true;
        }
        self.steps += 1;
        if self.steps.is_multiple_of(STRIDE) {
            seen.insert((left, right));
        }
        false
    }
}
