//! A hash index on one argument or several, built when a call first needs it and kept up to date after.
//!
//! A clause with no key matches every call, so it is in every bucket.

use std::collections::hash_map::{Entry, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::Clause;
use super::list::{ClauseList, Cursor, End};
use crate::term::{Cells, Key, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Outermost,
    Deep,
}

/// What an index takes its keys from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Basis {
    /// A bit for each argument.
    pub positions: u16,
    pub depth: Depth,
}

impl Basis {
    /// None if one of the arguments is not bound far enough.
    #[inline]
    pub fn key(self, cells: Cells, args: &[Term]) -> Option<Key> {
        let first_of = |positions: u16| {
            let arg = cells.deref(args[positions.trailing_zeros() as usize]);
            if self.depth == Depth::Deep { cells.deep_key(arg) } else { cells.key(arg) }
        };
        let (mut positions, mut key) = (self.positions, first_of(self.positions)?);
        while !positions.is_power_of_two() {
            positions &= positions - 1;
            key = key.with(first_of(positions)?);
        }
        Some(key)
    }
}

/// Keeps runs of 16 consecutive integers or atoms together. Programs tend to go through keys in the
/// order they made them, and a large table then costs far fewer cache misses.
#[derive(Default)]
struct NeighbourlyHasher(u64);

impl Hasher for NeighbourlyHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = FxBuildHasher.hash_one(bytes);
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        let number = Key::serial_number(key);
        let within = number % 16;
        // The table tells neighbours apart by the top seven bits.
        self.0 = FxBuildHasher.hash_one(number / 16).wrapping_add(within | within << 57);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

enum Bucket {
    One(Rc<Clause>),
    Many(Rc<ClauseList>),
}

pub struct Index {
    pub basis: Basis,
    buckets: HashMap<Key, Bucket, BuildHasherDefault<NeighbourlyHasher>>,
    keyless: Rc<ClauseList>,
    /// Too many clauses have no key for the index to pay.
    abandoned: bool,
}

impl Index {
    pub fn build(basis: Basis, clauses: &ClauseList) -> Index {
        let (buckets, keyless) = Default::default();
        let mut index = Index { basis, buckets, keyless, abandoned: false };
        clauses.living().iter().for_each(|clause| index.add(clause, End::Last));
        index
    }

    fn key(&self, clause: &Clause) -> Option<Key> {
        self.basis.key(clause.cells(), clause.term.cells())
    }

    /// How many clauses the key leads to, and a cursor over them.
    #[inline]
    pub fn find(&self, key: Key, generation: u64) -> Option<(usize, Cursor)> {
        let list = match self.buckets.get(&key) {
            Some(Bucket::One(clause)) => return Some((1, Cursor::One(clause.clone()))),
            Some(Bucket::Many(list)) => list,
            None if self.abandoned => return None,
            None if self.keyless.len() == 0 => return Some((0, Cursor::Done)),
            None => &self.keyless,
        };
        Some((list.len(), Cursor::over(list, generation)))
    }

    pub fn add(&mut self, clause: &Rc<Clause>, end: End) {
        if self.keyless.len() > 8 && self.keyless.len() * self.buckets.len() > 1 << 16 {
            (self.buckets, self.keyless, self.abandoned) =
                (Default::default(), Rc::default(), true);
        }
        if self.abandoned {
            return;
        }
        let Some(key) = self.key(clause) else {
            self.keyless.push(clause.clone(), end);
            return self.buckets.values_mut().for_each(|bucket| bucket.push(clause, end));
        };
        match self.buckets.entry(key) {
            Entry::Occupied(bucket) => bucket.into_mut().push(clause, end),
            Entry::Vacant(room) if self.keyless.len() == 0 => {
                room.insert(Bucket::One(clause.clone()));
            }
            Entry::Vacant(room) => {
                room.insert(Bucket::Many(Rc::new(self.keyless.compacted()))).push(clause, end);
            }
        }
    }

    pub fn note_erased(&mut self, clause: &Clause) {
        if self.abandoned {
            return;
        }
        let Some(key) = self.key(clause) else {
            ClauseList::note_erased(&mut self.keyless);
            return self.buckets.retain(|_, bucket| bucket.survives_erasure(self.keyless.len()));
        };
        if let Entry::Occupied(mut bucket) = self.buckets.entry(key)
            && !bucket.get_mut().survives_erasure(self.keyless.len())
        {
            bucket.remove();
        }
    }
}

impl Bucket {
    fn push(&mut self, clause: &Rc<Clause>, end: End) {
        if let Bucket::One(only) = self {
            let list = ClauseList::default();
            list.push(only.clone(), End::Last);
            *self = Bucket::Many(Rc::new(list));
        }
        if let Bucket::Many(list) = self {
            list.push(clause.clone(), end);
        }
    }

    /// Whether a clause with its key is left.
    fn survives_erasure(&mut self, keyless: usize) -> bool {
        let Bucket::Many(list) = self else { return false };
        ClauseList::note_erased(list);
        list.len() > keyless
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::{ClauseKind, PredId};
    use crate::term::{Heap, atoms};

    #[test]
    fn a_bucket_goes_with_its_last_keyed_clause() {
        let mut heap = Heap::default();
        let open = heap.var();
        let [keyless, keyed] = [open, Term::small(1)].map(|arg| {
            let parts = (heap.structure(atoms::MINUS, &[arg]), Term::TRUE);
            let fact =
                Clause::new(&mut heap, PredId(0), atoms::USER, parts, ClauseKind::Fact, None);
            Rc::new(fact.unwrap())
        });
        let basis = Basis { positions: 1, depth: Depth::Outermost };
        let mut index = Index::build(basis, &ClauseList::default());
        index.add(&keyless, End::Last);
        index.add(&keyed, End::Last);
        keyed.died.set(1);
        index.note_erased(&keyed);
        assert!(index.buckets.is_empty());
        assert_eq!(index.find(Key(Term::small(1)), 1).map(|(count, _)| count), Some(1));
    }
}
