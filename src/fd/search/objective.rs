//! Branch and bound: the limits within which a search keeps its cost.
//!
//! After a long run of cheap improvements, each must be twice as large as the last. The costs that
//! were skipped are searched afterwards, from the root.

use crate::fd::store::{Outcome, Store};
use crate::fd::{Int, Var};

/// An improvement is cheap if it came within this many failures of the one before.
const CHEAP: u64 = 1000;
/// The improvements start to double after this many cheap ones.
const LONG_RUN: i64 = 32;

pub struct Objective {
    pub cost: Var,
    /// The solver's mark from before the search.
    pub root: usize,
    /// The least cost of a solution so far.
    pub best: Option<Int>,
    /// No solution costs less.
    pub floor: Int,
    /// A witness has been tried since the latest improvement. If that was no solution, trying more
    /// would only keep the search from getting anywhere.
    pub has_tried: bool,
    /// The most that the next leaf may cost.
    ceiling: Option<Int>,
    run: i64,
    /// The solver's count of failures at the latest improvement.
    failures: u64,
}

impl Objective {
    pub fn new(cost: Var, floor: Int, root: usize) -> Objective {
        Objective {
            cost,
            root,
            best: None,
            floor,
            has_tried: false,
            ceiling: None,
            run: 0,
            failures: 0,
        }
    }

    /// Hears of the best cost so far.
    pub fn update(&mut self, best: &Int, failures: u64) {
        if self.best.as_ref() == Some(best) {
            return;
        }
        self.run = if failures - self.failures < CHEAP { self.run + 1 } else { 0 };
        let stride = Int::Small(2).pow(&Int::Small((self.run - LONG_RUN).max(0)));
        let ceiling = best - stride.unwrap_or(Int::ONE);
        self.ceiling = Some(self.ceiling.take().unwrap_or(Int::Sup).min(ceiling));
        (self.best, self.failures, self.has_tried) = (Some(best.clone()), failures, false);
    }

    /// The search has no leaf left. Tells whether it skipped costs, and so must start again.
    pub fn has_skipped(&mut self) -> bool {
        let (Some(ceiling), Some(best)) = (&self.ceiling, &self.best) else { return false };
        self.floor = self.floor.clone().max(ceiling + 1);
        self.floor < *best
    }

    /// For a search that starts again: any improvement will do.
    pub fn start_again(&mut self) {
        (self.ceiling, self.run, self.failures) = (self.best.as_ref().map(|best| best - 1), 0, 0);
    }

    #[inline]
    pub fn cap(&self, d: &mut Store) -> Outcome {
        self.ceiling.as_ref().map_or(Ok(()), |ceiling| d.at_most(self.cost, ceiling))
    }
}
