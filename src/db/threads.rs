//! What each thread has for itself in the database. A thread is known here only by a number.
//!
//! A thread-local predicate holds the clauses of the running thread. Those of the others are parked,
//! and change places with them at a switch, so that such a predicate is as fast as any other.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::list::ClauseList;
use super::select::Indexes;
use super::{Clause, Database, Mark, PredId};
use crate::term::AtomMarks;

type ParkedClauses = (PredId, Rc<ClauseList>, Indexes);

#[derive(Default)]
pub(super) struct Locals {
    pub predicates: Vec<PredId>,
    parked: FxHashMap<u64, Vec<ParkedClauses>>,
}

impl Locals {
    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.parked.values().flatten().for_each(|(_, list, _)| list.mark_atoms(marks));
    }
}

impl Database {
    pub fn switch_thread(&mut self, from: u64, to: u64) {
        self.reads.switch_thread(from, to);
        if self.transactions.are_open() {
            self.switch_transactions(from, to);
        }
        let mut leaving = Vec::new();
        for &id in &self.locals.predicates {
            let predicate = &mut self.predicates[id.0 as usize];
            if let Some(list) = predicate.list.take_if(|list| list.len() > 0) {
                leaving.push((id, list, std::mem::take(&mut predicate.indexes)));
                predicate.clauses_changed();
            }
        }
        if !leaving.is_empty() {
            self.locals.parked.insert(from, leaving);
        }
        for (id, list, indexes) in self.locals.parked.remove(&to).unwrap_or_default() {
            let predicate = self.get_mut(id);
            (predicate.list, predicate.indexes) = (Some(list), indexes);
            predicate.clauses_changed();
        }
    }

    /// Drops all that belongs to a thread which is not running.
    pub fn end_thread(&mut self, thread: u64) {
        self.reads.end_thread(thread);
        self.drop_transactions(thread);
        for (_, list, indexes) in self.locals.parked.remove(&thread).unwrap_or_default() {
            self.bytes -= indexes.bytes();
            for clause in list.living() {
                self.bytes -= clause.bytes();
                clause.died.set(self.generation);
            }
        }
    }

    #[inline]
    pub(super) fn is_of_another_thread(&self, clause: &Clause) -> bool {
        let predicate = &self[clause.predicate];
        predicate.has_mark(Mark::ThreadLocal)
            && !self.locals.parked.is_empty()
            && predicate.list.as_ref().is_none_or(|list| list.position(clause).is_err())
    }

    /// How many clauses of the predicate there are from up to this generation, and from after it.
    pub fn count_around(&self, id: PredId, generation: u64) -> (usize, usize) {
        let older = self[id].clauses().iter().filter(|clause| clause.born <= generation).count();
        (older, self[id].clause_count() - older)
    }
}
