//! Transactions: changes to dynamic predicates that are kept or taken back as a whole.
//!
//! A transaction changes the database directly, and logs what it did. Rolling back erases what was
//! added, and puts what was erased back in its place.
//!
//! When another thread takes its turn, the transaction's changes are taken out, and later put in
//! again. What the others have changed meanwhile is logged too, and is taken out while it runs. So
//! the database always holds just what the running thread is to see, and calls pay nothing.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Clause, Database, Mark};
use crate::term::AtomMarks;

#[derive(Clone)]
pub struct Change {
    pub clause: Rc<Clause>,
    /// The generation in which it was erased. None if it was added.
    erased_in: Option<u64>,
}

impl Change {
    /// The predicate that makes such a change.
    pub fn action(&self) -> &'static str {
        match self.erased_in {
            Some(_) => "retract",
            None if self.clause.is_prepended => "asserta",
            None => "assertz",
        }
    }

    fn bytes(&self) -> usize {
        size_of::<Change>() + self.erased_in.map_or(0, |_| self.clause.bytes())
    }
}

/// The changes, less the clauses that were both added and erased.
fn net(changes: &[Change]) -> Vec<Change> {
    let mut seen = FxHashSet::default();
    let clauses = changes.iter().map(|change| Rc::as_ptr(&change.clause));
    let twice: FxHashSet<_> = clauses.filter(|&clause| !seen.insert(clause)).collect();
    changes.iter().filter(|it| !twice.contains(&Rc::as_ptr(&it.clause))).cloned().collect()
}

/// One of a thread's nested transactions.
struct Level {
    /// Where its changes start in `View::own`.
    start: usize,
    /// It is rolled back if an exception removes this choice point.
    choice: usize,
    defers_events: bool,
}

/// How one thread's database differs from the committed one.
#[derive(Default)]
struct View {
    levels: Vec<Level>,
    own: Vec<Change>,
    /// What others have committed since its outermost transaction began.
    missed: Vec<Change>,
}

#[derive(Default)]
pub(super) struct Transactions {
    running: View,
    parked: FxHashMap<u64, View>,
    /// Changes to watched predicates that have been rolled back, until their listeners are told.
    rolled_back: Vec<Change>,
    pub bytes: usize,
}

impl Transactions {
    #[inline]
    pub fn are_open(&self) -> bool {
        !(self.running.levels.is_empty() && self.parked.is_empty())
    }

    fn forget(&mut self, changes: &[Change]) {
        self.bytes -= changes.iter().map(Change::bytes).sum::<usize>();
    }

    fn publish(&mut self, change: &Change) {
        self.bytes += change.bytes() * self.parked.len();
        self.parked.values_mut().for_each(|view| view.missed.push(change.clone()));
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        let views = self.parked.values().chain([&self.running]);
        let changes = views.flat_map(|view| view.own.iter().chain(&view.missed));
        changes.chain(&self.rolled_back).for_each(|change| change.clause.mark_atoms(marks));
    }
}

impl Database {
    /// Logs that a clause has just been added or erased. Loading a file is no part of a
    /// transaction, and nor is what libraries keep for themselves.
    #[cold]
    pub(super) fn log_change(&mut self, clause: &Rc<Clause>) {
        let change = Change { clause: clause.clone(), erased_in: clause.erased_in() };
        let predicate = &self[clause.predicate];
        let is_loaded = change.erased_in.is_none() && clause.origin.is_some();
        if !predicate.flags.dynamic || is_loaded || self.is_library(predicate.module) {
            return;
        }
        if self.is_in_transaction() {
            self.transactions.bytes += change.bytes();
            self.transactions.running.own.push(change);
        } else if self.is_shared(&change) {
            self.transactions.publish(&change);
        }
    }

    fn is_shared(&self, change: &Change) -> bool {
        !self[change.clause.predicate].has_mark(Mark::ThreadLocal)
    }

    #[inline]
    pub fn is_in_transaction(&self) -> bool {
        !self.transactions.running.levels.is_empty()
    }

    /// Whether listeners are to hear of changes only when they are committed.
    pub fn defers_events(&self) -> bool {
        self.transactions.running.levels.iter().any(|level| level.defers_events)
    }

    pub fn begin_transaction(&mut self, choice: usize, defers_events: bool) {
        let view = &mut self.transactions.running;
        view.levels.push(Level { start: view.own.len(), choice, defers_events });
    }

    /// The net changes of the innermost transaction, oldest first.
    pub fn uncommitted(&self) -> Option<Vec<Change>> {
        let view = &self.transactions.running;
        Some(net(&view.own[view.levels.last()?.start..]))
    }

    /// Lets the running transaction see what others have committed since it began.
    pub fn catch_up(&mut self) {
        let missed = std::mem::take(&mut self.transactions.running.missed);
        if missed.is_empty() {
            return;
        }
        self.transactions.forget(&missed);
        self.replay(&missed, true);
        // A clause that both have erased stays erased, whatever becomes of this transaction.
        let gone: FxHashSet<_> = missed.iter().map(|it| Rc::as_ptr(&it.clause)).collect();
        let is_moot = |change: &Change| gone.contains(&Rc::as_ptr(&change.clause));
        let View { levels, own, .. } = &mut self.transactions.running;
        for level in levels {
            level.start -= own[..level.start].iter().filter(|it| is_moot(it)).count();
        }
        let moot: Vec<Change> = own.extract_if(.., |it| is_moot(it)).collect();
        self.transactions.forget(&moot);
    }

    /// Ends the innermost transaction. Its changes become those of the one around it, if any.
    pub fn commit(&mut self) {
        self.transactions.running.levels.pop();
        if self.is_in_transaction() {
            return;
        }
        self.catch_up();
        let own = std::mem::take(&mut self.transactions.running.own);
        self.transactions.forget(&own);
        // Calls that other threads began meanwhile must go on seeing the erased clauses.
        self.generation += 1;
        for change in &own {
            change.erased_in.inspect(|_| change.clause.died.set(self.generation));
        }
        if !self.transactions.parked.is_empty() {
            for Change { clause, .. } in net(&own) {
                let change = Change { erased_in: clause.erased_in(), clause };
                if self.is_shared(&change) {
                    self.transactions.publish(&change);
                }
            }
        }
    }

    /// Ends the innermost transaction, and takes its changes back.
    pub fn roll_back(&mut self) {
        let is_heard = !self.defers_events();
        let Some(level) = self.transactions.running.levels.pop() else { return };
        let changes = self.transactions.running.own.split_off(level.start);
        self.transactions.forget(&changes);
        self.replay(&changes, false);
        if !self.is_in_transaction() {
            self.catch_up();
        }
        let is_watched = |it: &Change| self[it.clause.predicate].has_mark(Mark::Watched);
        let watched: Vec<Change> =
            changes.into_iter().filter(|it| is_heard && is_watched(it)).collect();
        self.transactions.rolled_back.extend(net(&watched).into_iter().rev());
    }

    pub fn take_rolled_back(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.transactions.rolled_back)
    }

    /// An exception has removed this choice point, and those after it.
    #[inline]
    pub fn unwound_to(&mut self, choice: usize) {
        while self.transactions.running.levels.last().is_some_and(|it| it.choice >= choice) {
            self.roll_back();
        }
    }

    /// Makes the changes again, or takes them back.
    fn replay(&mut self, changes: &[Change], forwards: bool) {
        let mut living = Vec::new();
        for Change { clause, erased_in } in net(changes) {
            if erased_in.is_none() == forwards {
                living.push(clause);
            } else if !clause.is_erased() {
                // A clause whose addition is taken back is visible in no generation.
                self.erase_in(&clause, erased_in.unwrap_or(clause.born));
            }
        }
        self.revive(living);
    }

    fn replay_shared(&mut self, changes: &[Change], forwards: bool) {
        let shared: Vec<Change> = changes.iter().filter(|it| self.is_shared(it)).cloned().collect();
        self.replay(&shared, forwards);
    }

    /// Has the database hold what thread `to` is to see.
    pub(super) fn switch_transactions(&mut self, from: u64, to: u64) {
        if self.is_in_transaction() {
            let view = std::mem::take(&mut self.transactions.running);
            self.replay_shared(&view.own, false);
            self.replay(&view.missed, true);
            self.transactions.parked.insert(from, view);
        }
        if let Some(view) = self.transactions.parked.remove(&to) {
            self.replay(&view.missed, false);
            self.replay_shared(&view.own, true);
            self.transactions.running = view;
        }
    }

    pub(super) fn drop_transactions(&mut self, thread: u64) {
        if let Some(view) = self.transactions.parked.remove(&thread) {
            self.transactions.forget(&view.own);
            self.transactions.forget(&view.missed);
        }
    }
}
