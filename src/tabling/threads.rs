//! Each thread has tables of its own. Which predicates are tabled, and how, is the same for all.

use super::Tables;
use super::subgoals::{Status, Tabled};
use crate::machine::{Machine, State};
use crate::term::AtomMarks;

/// The tables of a thread that is not running.
#[derive(Default)]
pub struct Parked(Option<Box<Tables>>);

impl Parked {
    /// Changes places with the tables in use.
    pub fn swap(&mut self, m: &mut Machine) {
        if m.program.states.peek::<Tables>().is_none() {
            return;
        }
        let (tables, parked) = (m.program.states.get::<Tables>(), self.0.get_or_insert_default());
        std::mem::swap(tables, parked);
        (tables.space, tables.has_own_budget) = (parked.space, parked.has_own_budget);
        tables.restraints = parked.restraints;
        tables.changes.follow_as(&parked.changes);
        if tables.declarations != parked.declarations {
            tables.declare_as(parked);
        }
        tables.announce_reader();
    }

    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |tables| tables.bytes())
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.0.iter().for_each(|tables| tables.mark_atoms(marks));
    }
}

impl Tables {
    /// Takes over the declarations that have been made since this thread last ran.
    fn declare_as(&mut self, other: &Tables) {
        for (&predicate, tabled) in &other.subgoals.predicates {
            let old = self.subgoals.of(predicate).to_vec();
            let is_running = |&id| matches!(self.subgoals[id].status, Status::Incomplete(_));
            if tabled.number > self.declarations && !old.iter().any(is_running) {
                old.into_iter().for_each(|id| self.remove(id));
                let copy = Tabled::new(
                    tabled.functor,
                    tabled.modes.clone(),
                    tabled.options,
                    tabled.number,
                );
                self.subgoals.predicates.insert(predicate, copy);
            }
        }
        self.declarations = other.declarations;
    }
}
