//! A set of the variables or compounds that a walk has met.
//!
//! A hash set of most of the heap would be several times its size. So a set that grows large turns
//! into one bit for each cell, which is also quicker.

use rustc_hash::FxHashSet;

use super::{Heap, Term};

/// A hashed member takes about as much memory as the bits for this many cells.
const CELLS_PER_MEMBER: usize = 128;

/// Members are dereferenced, and known by their place. A variable can lie in the first cell of a list
/// pair, so one set must not hold both variables and compounds.
#[derive(Default)]
pub struct Seen {
    hashed: FxHashSet<usize>,
    bits: Vec<u64>,
}

impl Seen {
    /// False if it was there already. The heap must not grow between two calls.
    #[inline]
    pub fn insert(&mut self, heap: &Heap, term: Term) -> bool {
        if self.bits.is_empty() {
            if self.hashed.len() <= heap.top() / CELLS_PER_MEMBER {
                return self.hashed.insert(term.index());
            }
            self.bits = vec![0; heap.top() / 64 + 1];
            std::mem::take(&mut self.hashed).into_iter().for_each(|at| _ = self.set(at));
        }
        self.set(term.index())
    }

    #[inline]
    fn set(&mut self, at: usize) -> bool {
        let (word, bit) = (&mut self.bits[at / 64], 1 << (at % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    #[inline]
    pub fn contains(&self, term: Term) -> bool {
        match self.bits.get(term.index() / 64) {
            Some(word) => word >> (term.index() % 64) & 1 == 1,
            None => self.hashed.contains(&term.index()),
        }
    }
}
