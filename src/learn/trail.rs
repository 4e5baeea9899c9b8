//! The bounds of the variables, and the history of how each came to be.
//!
//! Every change of a bound is an event with a reason. The events of one side are chained, so the
//! event that made a literal true can be found, and so can a bound as it was at an earlier moment.
//! Each decision opens a level. What holds at level 0, the root, holds for good and needs no
//! reason.

use super::literal::{Lit, Side, Solution, Var};

/// Ends a chain of events.
const NONE: u32 = u32::MAX;

/// Why a literal holds.
#[derive(Clone, Copy, Debug)]
pub enum Reason {
    Decision,
    /// This one literal implies it.
    Implied(Lit),
    Clause(u32),
    /// Worked out only if it is asked for, as most reasons never are.
    Sum(u32),
    /// A range of `Trail::stored`.
    Stored(u32, u32),
}

/// A false literal that there is a reason to make true.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub lit: Lit,
    pub reason: Reason,
}

pub type Outcome<T = ()> = Result<T, Conflict>;

/// The lower bound of a side rose from `old` to `new`.
#[derive(Clone, Copy)]
pub struct Event {
    pub side: Side,
    pub old: i64,
    pub new: i64,
    previous: u32,
    pub level: u32,
    pub reason: Reason,
}

impl Event {
    pub fn lit(&self) -> Lit {
        Lit { side: self.side, value: self.new }
    }
}

#[derive(Clone, Default)]
pub struct Trail {
    lows: Vec<i64>,
    root_lows: Vec<i64>,
    /// The latest event of each side.
    latest: Vec<u32>,
    pub events: Vec<Event>,
    /// How many events and stored literals there were when each level was opened.
    levels: Vec<(usize, usize)>,
    pub stored: Vec<Lit>,
    /// Counts elementary steps. Budgets are in these and not in time, so that a run repeats.
    pub work: u64,
}

impl Trail {
    pub fn new(bounds: impl Iterator<Item = (i64, i64)>) -> Trail {
        let lows: Vec<i64> = bounds.flat_map(|(low, high)| [low, -high]).collect();
        Trail { latest: vec![NONE; lows.len()], root_lows: lows.clone(), lows, ..Trail::default() }
    }

    pub fn bytes(&self) -> usize {
        20 * self.lows.len() + size_of_val(&self.events[..]) + size_of_val(&self.stored[..])
    }

    pub fn vars(&self) -> impl ExactSizeIterator<Item = Var> + use<> {
        (0..self.lows.len() as u32 / 2).map(Var)
    }

    #[inline(always)]
    pub fn low(&self, side: Side) -> i64 {
        self.lows[side.index()]
    }

    #[inline(always)]
    pub fn high(&self, side: Side) -> i64 {
        -self.low(-side)
    }

    #[inline(always)]
    pub fn bounds(&self, x: Var) -> (i64, i64) {
        (self.low(x.side()), self.high(x.side()))
    }

    #[inline(always)]
    pub fn root_low(&self, side: Side) -> i64 {
        self.root_lows[side.index()]
    }

    pub fn root_bounds(&self, x: Var) -> (i64, i64) {
        (self.root_low(x.side()), -self.root_low(-x.side()))
    }

    /// The literal that states the present lower bound.
    #[inline(always)]
    pub fn low_lit(&self, side: Side) -> Lit {
        Lit { side, value: self.lows[side.index()] }
    }

    #[inline(always)]
    pub fn is_fixed(&self, x: Var) -> bool {
        self.low(x.side()) == self.high(x.side())
    }

    #[inline(always)]
    pub fn is_true(&self, lit: Lit) -> bool {
        self.lows[lit.side.index()] >= lit.value
    }

    #[inline(always)]
    pub fn is_false(&self, lit: Lit) -> bool {
        self.is_true(!lit)
    }

    /// The values of the variables, which must all be fixed.
    pub fn solution(&self) -> Solution {
        Solution(self.lows.iter().step_by(2).copied().collect())
    }

    #[inline(always)]
    pub fn level(&self) -> usize {
        self.levels.len()
    }

    #[inline(always)]
    pub fn set(&mut self, lit: Lit, reason: Reason) -> Outcome {
        if self.is_true(lit) {
            return Ok(());
        }
        if self.is_false(lit) {
            return Err(Conflict { lit, reason });
        }
        self.record(lit, reason);
        Ok(())
    }

    #[inline(always)]
    fn record(&mut self, Lit { side, value: new }: Lit, reason: Reason) {
        let old = std::mem::replace(&mut self.lows[side.index()], new);
        let previous = std::mem::replace(&mut self.latest[side.index()], self.events.len() as u32);
        self.events.push(Event { side, old, new, previous, level: self.level() as u32, reason });
        if self.levels.is_empty() {
            self.root_lows[side.index()] = new;
        }
    }

    /// Makes a literal true because all the `causes` are.
    pub fn infer(&mut self, lit: Lit, causes: impl IntoIterator<Item = Lit>) -> Outcome {
        if self.is_true(lit) {
            return Ok(());
        }
        let reason = self.store(causes);
        self.set(lit, reason)
    }

    /// Makes a reason of true literals. It lasts until the present level is undone.
    pub fn store(&mut self, causes: impl IntoIterator<Item = Lit>) -> Reason {
        let start = self.stored.len();
        self.stored.extend(causes);
        debug_assert!(self.stored[start..].iter().all(|&cause| self.is_true(cause)));
        self.work += (self.stored.len() - start) as u64;
        Reason::Stored(start as u32, self.stored.len() as u32)
    }

    /// Reports that these true literals cannot all hold.
    pub fn fail(&mut self, causes: impl IntoIterator<Item = Lit>) -> Outcome {
        self.infer(Lit::FALSE, causes)
    }

    /// Opens a level with a literal that is neither true nor false.
    pub fn decide(&mut self, lit: Lit) {
        debug_assert!(!self.is_true(lit) && !self.is_false(lit));
        self.levels.push((self.events.len(), self.stored.len()));
        self.record(lit, Reason::Decision);
    }

    /// Returns to an earlier level. `undone` sees each event just before it is taken back.
    pub fn undo_to(&mut self, level: usize, mut undone: impl FnMut(&Trail, Var)) {
        let (events, stored) = self.levels[level];
        for at in (events..self.events.len()).rev() {
            let Event { side, old, previous, .. } = self.events[at];
            undone(self, side.var());
            (self.lows[side.index()], self.latest[side.index()]) = (old, previous);
        }
        self.events.truncate(events);
        self.stored.truncate(stored);
        self.levels.truncate(level);
    }

    /// At the root, drops the events, whose reasons will never be asked for.
    pub fn forget_history(&mut self) {
        debug_assert!(self.levels.is_empty());
        for event in self.events.drain(..) {
            self.latest[event.side.index()] = NONE;
        }
        self.stored.clear();
    }

    /// The latest event of a side.
    pub fn latest_event(&self, side: Side) -> Option<usize> {
        Some(self.latest[side.index()]).filter(|&at| at != NONE).map(|at| at as usize)
    }

    /// How many events there were when the present level was opened.
    pub fn level_start(&self) -> usize {
        self.levels.last().map_or(0, |&(events, _)| events)
    }

    /// The event that made a true literal true, unless it holds at the root.
    #[inline(always)]
    pub fn cause(&self, lit: Lit) -> Option<usize> {
        if self.root_lows[lit.side.index()] >= lit.value {
            return None;
        }
        let mut at = self.latest[lit.side.index()] as usize;
        while self.events[at].old >= lit.value {
            at = self.events[at].previous as usize;
        }
        Some(at)
    }

    /// The lower bound as it was just before an event.
    #[inline(always)]
    pub fn low_before(&self, side: Side, event: usize) -> i64 {
        let (mut low, mut at) = (self.lows[side.index()], self.latest[side.index()]);
        while at != NONE && at as usize >= event {
            (low, at) = (self.events[at as usize].old, self.events[at as usize].previous);
        }
        low
    }
}
