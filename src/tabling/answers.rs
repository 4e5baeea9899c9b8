//! The answers of one table, in the order they were found.
//!
//! All lie in one vector: each is a header, with its length and truth, and then the variant
//! encoding of its values.
//! An answer is known by the offset of its header. Answers are only added, never moved.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::db::PatternMap;
use crate::term::variant::Decoder;
use crate::term::{Heap, Term};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Truth {
    True,
    /// Conditional: it rests on a delayed literal that is not decided yet, or never will be.
    Undefined,
    /// Refuted, or replaced by a better answer.
    False,
}

#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub offset: usize,
    pub truth: Truth,
    pub cells: &'a [Term],
}

impl Answer<'_> {
    /// The offset of whatever follows.
    #[inline]
    pub fn end(&self) -> usize {
        self.offset + 1 + self.cells.len()
    }
}

fn header(length: usize, truth: Truth) -> Term {
    Term::count(length << 2 | truth as usize)
}

#[inline]
pub fn answer_at(all: &[Term], offset: usize) -> Answer<'_> {
    let header = all[offset].small_value() as usize;
    let truth = match header & 3 {
        0 => Truth::True,
        1 => Truth::Undefined,
        _ => Truth::False,
    };
    Answer { offset, truth, cells: &all[offset + 1..][..header >> 2] }
}

/// The answers that are not false, from an offset on.
#[inline]
pub fn answers_from(all: &[Term], mut offset: usize) -> impl Iterator<Item = Answer<'_>> {
    std::iter::from_fn(move || {
        let answer = (offset < all.len()).then(|| answer_at(all, offset))?;
        offset = answer.end();
        Some(answer)
    })
    .filter(|answer| answer.truth != Truth::False)
}

/// The answers of an incomplete table. Each is filed under a key: its encoding, but for the values
/// of moded arguments, which come last.
#[derive(Default)]
pub struct AnswerSet {
    pub cells: Vec<Term>,
    /// The hash of each key, and its answer's offset. The first answer is left out, so that the many
    /// tables with only one need no hash table.
    index: HashTable<(u32, u32)>,
}

fn short_hash(key: &[Term]) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

/// Spreads a short hash over the bits that the table looks at.
#[inline]
pub fn long_hash(short: u32) -> u64 {
    u64::from(short).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
}

impl AnswerSet {
    /// The current answer with this key.
    #[inline]
    pub fn find(&self, key: &[Term]) -> Option<Answer<'_>> {
        let fits = |offset: u32| self.cells[offset as usize + 1..].starts_with(key);
        let hash = short_hash(key);
        let offset = match self.index.find(long_hash(hash), |&(h, at)| h == hash && fits(at)) {
            Some(&(_, offset)) => offset,
            None if !self.cells.is_empty() && fits(0) => 0,
            None => return None,
        };
        Some(answer_at(&self.cells, offset as usize))
    }

    /// Adds an answer, in place of the one at `replaced` if it has the same key. Gives its offset.
    #[inline]
    pub fn add(
        &mut self,
        encoded: &[Term],
        key_length: usize,
        truth: Truth,
        replaced: Option<usize>,
    ) -> usize {
        let offset = self.cells.len();
        self.cells.reserve(encoded.len() + 1);
        self.cells.push(header(encoded.len(), truth));
        self.cells.extend_from_slice(encoded);
        if offset == 0 {
            return offset;
        }
        let hash = short_hash(&encoded[..key_length]);
        if let Some(old) = replaced {
            self.set_truth(old, Truth::False);
            if let Ok(entry) = self.index.find_entry(long_hash(hash), |&(_, at)| at as usize == old)
            {
                entry.remove();
            }
        }
        self.index.insert_unique(long_hash(hash), (hash, offset as u32), |&(h, _)| long_hash(h));
        offset
    }

    pub fn set_truth(&mut self, offset: usize, truth: Truth) {
        self.cells[offset] = header(answer_at(&self.cells, offset).cells.len(), truth);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        (self.cells.capacity() + self.index.capacity()) * 8
    }
}

/// Finds a table's answers by unification, for calls that are more specific than its subgoal.
#[derive(Default)]
pub struct AnswerIndex {
    offsets: PatternMap<SmallVec<[usize; 2]>>,
    /// The offset of the first answer that is not in the index.
    end: usize,
}

impl AnswerIndex {
    pub fn is_behind(&self, all: &[Term]) -> bool {
        self.end < all.len()
    }

    /// Takes in the answers that are new, which have `width` values each. `added` sees the values
    /// and the offset of each.
    pub fn catch_up(
        &mut self,
        heap: &mut Heap,
        all: &[Term],
        width: usize,
        mut added: impl FnMut(&Heap, &[Term], usize),
    ) {
        let top = heap.top();
        for answer in answers_from(all, std::mem::replace(&mut self.end, all.len())) {
            let mut decoder = Decoder::new(answer.cells);
            let values: SmallVec<[Term; 8]> = (0..width).map(|_| decoder.next(heap)).collect();
            self.offsets.entry(heap.cells(), &values).push(answer.offset);
            added(heap, &values, answer.offset);
            heap.truncate(top);
        }
    }

    /// The offsets, in order, of the answers that may unify with the arguments of `template`.
    pub fn matching(&mut self, heap: &Heap, template: Term) -> Vec<usize> {
        let mut found = Vec::new();
        self.offsets.visit_unifiable(heap.cells(), heap.args(template), |offsets| {
            found.extend_from_slice(offsets);
            true
        });
        found.sort_unstable();
        found
    }

    pub fn bytes(&self) -> usize {
        self.offsets.bytes()
    }
}
