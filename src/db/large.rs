//! Counts large clauses from their erasure until they are freed.
//!
//! An erased clause lives on in its list until that is compacted, and in references, running calls
//! and old code. Lists are compacted by their length, which a few large clauses hardly change.

use std::rc::{Rc, Weak};

use super::{Clause, Database};

/// The size from which a clause's term is large.
pub const LARGE_CLAUSE_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct LargeClauses {
    all: Vec<Weak<Clause>>,
    length_after_recount: usize,
    /// Includes those that have been freed since the last recount.
    erased_bytes: usize,
}

impl LargeClauses {
    #[inline]
    pub fn note_added(&mut self, clause: &Rc<Clause>) {
        if clause.is_large() {
            self.all.push(Rc::downgrade(clause));
            if self.all.len() > 2 * self.length_after_recount + 8 {
                self.recount();
            }
        }
    }

    #[inline]
    pub fn note_erased(&mut self, clause: &Clause) {
        if clause.is_large() {
            self.erased_bytes += clause.bytes();
        }
    }

    fn erased(&self) -> impl Iterator<Item = Rc<Clause>> {
        self.all.iter().filter_map(Weak::upgrade).filter(|clause| clause.is_erased())
    }

    fn recount(&mut self) {
        self.all.retain(|clause| clause.strong_count() > 0);
        self.length_after_recount = self.all.len();
        self.erased_bytes = self.erased().map(|clause| clause.bytes()).sum();
    }
}

impl Clause {
    #[inline]
    pub fn is_large(&self) -> bool {
        self.term.bytes() >= LARGE_CLAUSE_BYTES
    }
}

impl Database {
    /// At least the memory of the large clauses that are erased but not freed.
    pub fn erased_bytes(&self) -> usize {
        self.large.erased_bytes
    }

    /// Takes erased large clauses out of their lists and indexes, and counts those still held.
    pub fn release_erased(&mut self) {
        let mut owners: Vec<_> = self.large.erased().map(|clause| clause.predicate.0).collect();
        owners.sort_unstable();
        owners.dedup();
        for owner in owners {
            let predicate = &mut self.predicates[owner as usize];
            predicate.list.iter_mut().for_each(|list| *list = Rc::new(list.compacted()));
            self.bytes -= std::mem::take(&mut predicate.indexes).bytes();
        }
        self.large.recount();
    }
}
