//! Why there is no solution: a few constraints that have none by themselves.
//!
//! The learner first refutes the whole network. Constraints are then left out, many at a time and
//! later one by one, and stay out if the rest can still be refuted. Whatever is left has been
//! refuted, so stopping early gives a core that is right, if larger than it need be.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::translation::Translation;
use super::{Constraint, Network, Solver, Var};
use crate::learn::{Answer, Portfolio};

/// The work between two pauses.
const TURN: u64 = 1_000_000;
/// No trial is cut off before it has had this much work.
const LEAST_ALLOWANCE: u64 = 4 * TURN;

pub struct CoreSearch {
    kept: Vec<Constraint>,
    /// The constraints of `kept` that the present trial leaves out.
    omitted: std::ops::Range<usize>,
    /// How many are left out at a time. It halves with each pass.
    stride: usize,
    trial: Option<Portfolio>,
    /// The work that a trial may take, which is known once the whole has been refuted.
    allowance: Option<u64>,
}

impl CoreSearch {
    pub fn new(constraints: Vec<Constraint>) -> CoreSearch {
        CoreSearch { kept: constraints, omitted: 0..0, stride: 0, trial: None, allowance: None }
    }

    /// The smallest core so far, if the constraints have been refuted.
    pub fn into_core(self, solver: &Solver) -> Option<Network> {
        let mentioned = self.kept.iter().flat_map(|it| it.vars.iter().copied());
        let vars: IndexSet<Var, FxBuildHasher> =
            mentioned.filter(|&x| !solver.store.is_fixed(x)).collect();
        // A network lists its constraints by the first of its variables that they have.
        let mut constraints = self.kept;
        constraints.sort_by_key(|it| it.vars.iter().filter_map(|x| vars.get_index_of(x)).min());
        self.allowance.map(|_| Network { vars: vars.into_iter().collect(), constraints })
    }

    /// Works for a while, in at most `room` bytes, and tells whether there is more to do.
    pub fn advance(&mut self, solver: &Solver, room: usize) -> bool {
        let mut trial = self.trial.take().unwrap_or_else(|| {
            let mut translation = Translation::new(&solver.store, room / 2);
            translation.add_all(
                self.kept[..self.omitted.start].iter().chain(&self.kept[self.omitted.end..]),
            );
            translation.model.finish(&[], None);
            Portfolio::new(translation.model, 1)
        });
        let answer = trial.solve(&[], TURN);
        let may_go_on =
            self.allowance.is_none_or(|most| trial.work() < most) && trial.bytes() <= room;
        let mut start = self.omitted.start;
        match (answer, self.allowance) {
            (Answer::Unknown, _) if may_go_on => {
                self.trial = Some(trial);
                return true;
            }
            (Answer::Refuted, None) => {
                self.allowance = Some(LEAST_ALLOWANCE.max(2 * trial.work()));
                self.stride = self.kept.len().div_ceil(2);
            }
            (_, None) => return false,
            (Answer::Refuted, Some(_)) => drop(self.kept.drain(self.omitted.clone())),
            (_, Some(_)) => start = self.omitted.end,
        }
        if start >= self.kept.len() {
            (start, self.stride) = (0, self.stride / 2);
        }
        self.omitted = start..(start + self.stride).min(self.kept.len());
        !self.omitted.is_empty()
    }
}
