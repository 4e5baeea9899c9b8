//! Puts erased clauses back in their places, for transactions.

use std::rc::Rc;

use super::list::ClauseList;
use super::{Clause, Database};

/// If more than one clause in this many comes back, the list is made anew and its indexes dropped.
const MANY: usize = 64;

impl Database {
    pub(super) fn revive(&mut self, mut clauses: Vec<Rc<Clause>>) {
        // The clauses of a predicate that has been abolished stay away.
        clauses.retain(|clause| clause.is_erased() && self[clause.predicate].flags.dynamic);
        clauses.sort_unstable_by_key(|clause| clause.predicate);
        for group in clauses.chunk_by(|a, b| a.predicate == b.predicate) {
            let id = group[0].predicate;
            let is_many = group.len() > MANY && group.len() * MANY > self[id].clause_count();
            let others = if is_many { self[id].clauses() } else { Vec::new() };
            self.generation += 1;
            for clause in group {
                clause.died.set(u64::MAX);
                self.bytes += clause.bytes();
                self.change_clauses(clause, |predicate| {
                    if !is_many {
                        ClauseList::restore(predicate.list.get_or_insert_default(), clause);
                        predicate.indexes.restore(clause);
                    }
                });
            }
            if is_many {
                self.change_clauses(&group[0], |predicate| {
                    predicate.list = Some(Rc::new(ClauseList::sorted([&others, group].concat())));
                    predicate.indexes = Default::default();
                });
            }
        }
    }
}
