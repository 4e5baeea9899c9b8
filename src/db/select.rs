//! Finds the clauses that a call may match, through the tree of indexes of their predicate.
//!
//! A call uses the first index that it has a key for, and goes on in the group of that key and in
//! the group with no key. Where a group is large and no index of it serves the call, `sampling` is
//! asked whether a new one would help.
//!
//! Invariant: indexes only leave out clauses that cannot unify with the call. The others come in
//! the order of the predicate.

use std::rc::Rc;

use super::index::{Basis, Group, Index};
use super::list::{ClauseList, Cursor, End};
use super::{Clause, sampling};
use crate::term::{Cells, Key, Term};

/// So few clauses are scanned sooner than looked up.
const FEW: usize = 8;
/// The most levels in a tree of indexes. It bounds the recursion.
const MAX_DEPTH: usize = 24;
/// The most indexes that the average clause is in. Each costs memory, and time at every change.
const MAX_INDEXES: usize = 32;
/// Roughly what one clause costs in one index.
const ENTRY_BYTES: usize = 48;

/// The indexes over one list of clauses.
#[derive(Default)]
pub struct Indexes {
    roots: Vec<Index>,
    /// How often a clause is in an index.
    entries: usize,
}

impl Indexes {
    #[inline]
    pub fn add(&mut self, clause: &Rc<Clause>, end: End) {
        self.roots.iter_mut().for_each(|index| index.add(clause, Some(end), &mut self.entries));
    }

    pub fn restore(&mut self, clause: &Rc<Clause>) {
        self.roots.iter_mut().for_each(|index| index.add(clause, None, &mut self.entries));
    }

    #[inline]
    pub fn note_erased(&mut self, clause: &Clause, clauses_left: usize) {
        if clauses_left == 0 {
            self.roots.clear();
            self.entries = 0;
        }
        self.roots.iter_mut().for_each(|index| index.note_erased(clause, &mut self.entries));
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.entries * ENTRY_BYTES
    }

    /// What each outermost index is keyed on, and how many keys it has.
    pub fn keys(&self) -> impl Iterator<Item = (&super::Basis, usize)> {
        self.roots.iter().map(|index| (&index.basis, index.keyed.len()))
    }

    /// The clauses of `list` that the call may match. The memory of new indexes is added to `bytes`.
    #[inline]
    pub fn select(
        &mut self,
        list: &Rc<ClauseList>,
        (cells, args): (Cells, &[Term]),
        generation: u64,
        bytes: &mut usize,
    ) -> Cursor {
        if list.len() <= FEW {
            return Cursor::over(list, generation);
        }
        let (entries, max_entries) = (&mut self.entries, MAX_INDEXES * list.len());
        let mut lookup = Lookup { cells, args, generation, entries, max_entries, bytes };
        lookup.in_list(list, &mut self.roots, 0)
    }
}

/// One call on its way down the tree.
struct Lookup<'a> {
    cells: Cells<'a>,
    args: &'a [Term],
    generation: u64,
    entries: &'a mut usize,
    max_entries: usize,
    bytes: &'a mut usize,
}

impl Lookup<'_> {
    fn in_list(&mut self, list: &Rc<ClauseList>, indexes: &mut Vec<Index>, depth: usize) -> Cursor {
        for index in indexes.iter_mut() {
            if let Some(key) = index.basis.key(self.cells, self.args) {
                return self.in_index(index, key, depth);
            }
        }
        let Some(index) = self.new_index(list, depth) else {
            return Cursor::over(list, self.generation);
        };
        indexes.push(index);
        self.in_list(list, indexes, depth)
    }

    #[inline(always)]
    fn in_index(&mut self, index: &mut Index, key: Key, depth: usize) -> Cursor {
        let keyed = match index.keyed.get_mut(&key) {
            None => Cursor::Done,
            // A cursor sees only outermost symbols, so it would leave a needless choice point.
            Some(Group::Many(list))
                if matches!(index.basis, Basis::Inside(..)) && list.len() <= FEW =>
            {
                Cursor::over_deep_matches(list, self.cells, self.args, self.generation)
            }
            Some(group) => self.in_group(group, depth + 1),
        };
        match &mut index.keyless {
            None => keyed,
            Some(group) => keyed.merge(self.in_group(group, depth + 1), self.cells, self.args),
        }
    }

    #[inline(always)]
    fn in_group(&mut self, group: &mut Group, depth: usize) -> Cursor {
        match group {
            Group::One(clause) => Cursor::One(clause.clone()),
            Group::Many(list) if list.len() <= FEW => Cursor::over(list, self.generation),
            Group::Many(list) => {
                let Some(index) = self.new_index(list, depth) else {
                    return Cursor::over(list, self.generation);
                };
                let mut indexed = Box::new((list.clone(), vec![index]));
                let cursor = self.in_list(&indexed.0, &mut indexed.1, depth);
                *group = Group::Indexed(indexed);
                cursor
            }
            Group::Indexed(indexed) => self.in_list(&indexed.0, &mut indexed.1, depth),
        }
    }

    /// An index that the call has a key for, if one is worth building.
    fn new_index(&mut self, list: &ClauseList, depth: usize) -> Option<Index> {
        if list.len() <= FEW || depth == MAX_DEPTH || *self.entries + list.len() > self.max_entries
        {
            return None;
        }
        let basis = sampling::helpful_basis(list, self.cells, self.args)?;
        *self.bytes += list.len() * ENTRY_BYTES;
        Some(Index::build(basis, list, self.entries))
    }
}
