//! Decides when the learner joins a search, and how the two share the time.
//!
//! Neither is always the faster, and a program that was fast without the learner must stay so. A
//! search that is about to finish keeps nearly all the time. One that is stuck deep in its tree
//! gives up half. The learner gets more than that only while it keeps answering questions, or when
//! the whole of a hopeless tree would have to be searched to prove an optimum.
//!
//! All is measured in work and not in time, so that a run repeats exactly.

use super::Search;
use crate::fd::Solver;
use crate::fd::solver::FUEL;

/// Shares are the learner's time for each unit of the search's, in parts of this.
const EQUAL: i64 = 16;
const LEAST: i64 = EQUAL / 16;
const MOST: i64 = 8 * EQUAL;
/// The time that the learner must have earned before it joins, as fuel: some 10 ms.
const PATIENCE: i64 = 16 * FUEL;
/// The least share of an optimisation grows by a part each time that this has passed: some 0.3 s.
const SLOW: i64 = 512 * FUEL;
/// About as much of the learner's work as takes the time of one unit of fuel.
const WORK_PER_FUEL: i64 = 8;
/// About how many bytes of a model can be built in that time.
const BYTES_PER_FUEL: usize = 8;
/// The most that a model grows by in one turn.
const LARGEST_PART: usize = 4 << 20;
/// The most work in one turn, after which interrupts are looked at.
const LONGEST_TURN: i64 = 4_000_000;

#[derive(Default)]
pub(super) struct Effort {
    /// The fuel that the search was given for its latest turn, if less than usual.
    short_turn: Option<i64>,
    /// The time that the learner has earned since the latest solution, as fuel.
    earned: i64,
    /// What that must reach before a model is built, or 0 until that has been worked out.
    next_model: i64,
    /// The learner is known to be needed, so a model of any size is worth building.
    is_needed: bool,
    /// The fuel that the search has used since the latest solution.
    waited: i64,
    /// The work that the learner may still do.
    pub credit: i64,
    /// The share that its answers have won.
    reward: i64,
    /// The work that it had done by its latest answer, and since then or since `reward` last fell.
    fruitful: i64,
    fruitless: i64,
    /// The solver's count of nodes when the search last started from its root.
    pub started: u64,
}

impl Effort {
    /// For a search like one that the learner has just helped with.
    pub fn expect_hardness(&mut self) {
        (self.earned, self.reward) = (PATIENCE, MOST);
        (self.next_model, self.is_needed) = (1, true);
    }

    pub fn note_solution(&mut self) {
        (self.earned, self.waited, self.reward) = (0, 0, self.reward / 2);
    }

    /// The share that the learner gets only because an optimisation has taken so long.
    fn overdue(&self) -> i64 {
        (self.waited / SLOW).min(EQUAL)
    }

    pub fn note_answer(&mut self) {
        self.fruitful += std::mem::take(&mut self.fruitless);
        self.reward = (2 * self.reward).clamp(EQUAL / 2, MOST);
    }

    pub fn spend(&mut self, work: u64) {
        self.credit -= work as i64;
        self.fruitless += work as i64;
        if self.fruitless > (2 * self.fruitful).max(2 * LONGEST_TURN) {
            (self.reward, self.fruitless) = (self.reward / 2, 0);
        }
    }

    /// Gives the learner a full turn, whatever it has earned.
    pub fn force_turn(&mut self) {
        self.expect_hardness();
        self.credit = LONGEST_TURN;
    }

    /// Whether it is time to start on a model of about `estimate` bytes. If that does not fit, or is
    /// lost, the next must wait longer.
    pub fn claim_model(&mut self, estimate: impl FnOnce() -> usize) -> bool {
        if self.next_model == 0 {
            self.next_model = (estimate() / BYTES_PER_FUEL).max(1) as i64;
        }
        let is_due = self.earned >= self.next_model;
        if is_due {
            self.next_model = self.earned.saturating_mul(3);
        }
        is_due
    }

    /// How large a model of `bytes` may grow in this turn.
    pub fn model_allowance(&self, bytes: usize) -> usize {
        let earned = (self.earned as usize).saturating_mul(BYTES_PER_FUEL);
        (bytes + LARGEST_PART).min(if self.is_needed { usize::MAX } else { earned })
    }

    /// The fuel for the search's next turn. Once the learner has moved the search, it will soon
    /// have a new question.
    pub fn next_turn(&mut self, was_moved: bool) -> i64 {
        self.short_turn = (was_moved && self.credit > 0).then_some(FUEL / 64);
        self.short_turn.unwrap_or(FUEL)
    }
}

impl Search {
    /// Credits the learner with its share of the turn that has ended. Tells whether it may run.
    pub(super) fn earn(&mut self, solver: &Solver) -> bool {
        let fuel = self.effort.short_turn.take().unwrap_or(FUEL) + solver.overdraft;
        let (share, effort) = (self.share(solver.statistics.nodes), &mut self.effort);
        effort.waited += fuel;
        effort.earned += fuel * share.min(EQUAL) / EQUAL;
        if effort.earned >= PATIENCE {
            effort.credit =
                (effort.credit + fuel * WORK_PER_FUEL * share / EQUAL).min(LONGEST_TURN);
        }
        effort.earned >= PATIENCE
    }

    fn share(&self, nodes: u64) -> i64 {
        // Each choice that has stood for half of the search so far about doubles what is left of
        // it.
        let middle = self.effort.started.midpoint(nodes);
        let standing = self.choices.partition_point(|choice| choice.node <= middle);
        let deserved = (LEAST << standing.saturating_sub(1).min(8)).min(MOST);
        let share = match self.objective {
            Some(_) => deserved.max(self.effort.reward.min(2 * EQUAL)).max(self.effort.overdue()),
            // The next node may be a solution, however large the tree is.
            None => deserved.min(EQUAL).max(self.effort.reward),
        };
        match self.strategy {
            strategy if strategy.threads > 1 => 2 * MOST,
            strategy if strategy.is_free => share.max(2 * EQUAL),
            _ => share,
        }
    }
}
