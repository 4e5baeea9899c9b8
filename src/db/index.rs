//! A hash index over a list of clauses, built when a call first needs it and kept up to date after.
//!
//! An index sorts clauses into groups: one for each key, and one for the clauses that have a
//! variable where the key is taken from. A group that is still large can have indexes of its own,
//! so the indexes of a predicate form a tree.
//!
//! Invariant: each living clause of the list is in exactly one group of an index, and a group keeps
//! the order of the list.

use std::collections::hash_map::{Entry, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::Clause;
use super::list::{ClauseList, End};
use crate::term::{Cells, Key, Term};

/// What an index takes its keys from. A call and a clause whose keys differ do not unify.
pub enum Basis {
    /// The outermost symbol of one argument.
    Argument(usize),
    /// A symbol inside an argument, reached by these argument positions.
    Inside(usize, Box<[usize]>),
    /// The leading symbols of several arguments, with a bit for each argument.
    Whole(u16),
}

impl Basis {
    /// None if the arguments are not bound far enough.
    #[inline]
    pub fn key(&self, cells: Cells, args: &[Term]) -> Option<Key> {
        match *self {
            Basis::Argument(position) => cells.key(cells.deref(args[position])),
            Basis::Inside(position, ref path) => cells.key_at(cells.deref(args[position]), path),
            Basis::Whole(mut positions) => {
                let first_of = |positions: u16| {
                    cells.deep_key(cells.deref(args[positions.trailing_zeros() as usize]))
                };
                let mut key = first_of(positions)?;
                while !positions.is_power_of_two() {
                    positions &= positions - 1;
                    key = key.with(first_of(positions)?);
                }
                Some(key)
            }
        }
    }
}

/// Keeps runs of 16 consecutive integers or atoms together. Programs tend to go through keys in the
/// order they made them, and a large table then costs far fewer cache misses.
#[derive(Default)]
pub struct NeighbourlyHasher(u64);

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

/// The clauses that an index does not tell apart. It is never empty.
pub enum Group {
    One(Rc<Clause>),
    Many(Rc<ClauseList>),
    Indexed(Box<(Rc<ClauseList>, Vec<Index>)>),
}

pub struct Index {
    pub basis: Basis,
    pub keyed: HashMap<Key, Group, BuildHasherDefault<NeighbourlyHasher>>,
    /// The clauses with no key, which any call may match.
    pub keyless: Option<Group>,
}

/// `entries`, in these methods, counts how often a clause is in an index, over the whole tree.
impl Index {
    pub fn build(basis: Basis, clauses: &ClauseList, entries: &mut usize) -> Index {
        let mut index = Index { basis, keyed: HashMap::default(), keyless: None };
        clauses.living().iter().for_each(|clause| index.add(clause, Some(End::Last), entries));
        index
    }

    #[inline]
    fn key(&self, clause: &Clause) -> Option<Key> {
        self.basis.key(clause.cells(), clause.term.cells())
    }

    /// With no `end`, the clause was erased and goes back to its place.
    pub fn add(&mut self, clause: &Rc<Clause>, end: Option<End>, entries: &mut usize) {
        *entries += 1;
        match self.key(clause) {
            Some(key) => match self.keyed.entry(key) {
                Entry::Occupied(group) => group.into_mut().add(clause, end, entries),
                Entry::Vacant(room) => _ = room.insert(Group::One(clause.clone())),
            },
            None => match &mut self.keyless {
                Some(group) => group.add(clause, end, entries),
                None => self.keyless = Some(Group::One(clause.clone())),
            },
        }
    }

    pub fn note_erased(&mut self, clause: &Clause, entries: &mut usize) {
        *entries -= 1;
        let Some(key) = self.key(clause) else {
            self.keyless.take_if(|group| !group.survives_erasure(clause, entries));
            return;
        };
        if let Entry::Occupied(mut group) = self.keyed.entry(key)
            && !group.get_mut().survives_erasure(clause, entries)
        {
            group.remove();
            // The memory budget counts entries, so the room for them must follow their number.
            if self.keyed.capacity() > 16 * self.keyed.len() + 1024 {
                self.keyed.shrink_to_fit();
            }
        }
    }
}

impl Group {
    #[inline]
    fn add(&mut self, clause: &Rc<Clause>, end: Option<End>, entries: &mut usize) {
        let put = |list: &mut Rc<ClauseList>| match end {
            Some(end) => list.push(clause.clone(), end),
            None => ClauseList::restore(list, clause),
        };
        match self {
            Group::One(only) => {
                let mut list = Rc::<ClauseList>::default();
                list.push(only.clone(), End::Last);
                put(&mut list);
                *self = Group::Many(list);
            }
            Group::Many(list) => put(list),
            Group::Indexed(indexed) => {
                put(&mut indexed.0);
                indexed.1.iter_mut().for_each(|index| index.add(clause, end, entries));
            }
        }
    }

    /// Takes note that one of its clauses is erased, and tells whether any is left.
    #[inline]
    fn survives_erasure(&mut self, clause: &Clause, entries: &mut usize) -> bool {
        let list = match self {
            Group::One(_) => return false,
            Group::Many(list) => list,
            Group::Indexed(indexed) => {
                indexed.1.iter_mut().for_each(|index| index.note_erased(clause, entries));
                &mut indexed.0
            }
        };
        ClauseList::note_erased(list);
        list.len() > 0
    }
}
