//! A map whose keys are lists of terms, which finds the keys that may unify with a given one.
//!
//! A key is kept as its outline (see `Cells::outline`), in the form of a fact, so that the indexes
//! of clauses serve here too. Keys with the same outline share an entry.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::list::{ClauseList, End};
use super::select::Indexes;
use super::{Clause, ClauseKind, PredId};
use crate::term::{AtomMarks, Cells, Stored, Term, atoms};

/// All keys of one map must have the same number of terms.
#[derive(Default)]
pub struct PatternMap<T> {
    entries: HashTable<(Rc<Clause>, T)>,
    facts: Rc<ClauseList>,
    indexes: Indexes,
    /// The memory of the facts and their indexes.
    bytes: usize,
    outline: Vec<Term>,
}

fn hash(outline: &[Term]) -> u64 {
    FxBuildHasher.hash_one(outline)
}

fn fact(outline: &[Term]) -> Rc<Clause> {
    Rc::new(Clause {
        term: Stored::from_outline(outline),
        predicate: PredId(0),
        module: atoms::SYSTEM,
        kind: ClauseKind::Fact,
        origin: None,
        code: Cell::new(None),
        interpreted: Cell::new(0),
        is_prepended: false,
        born: 0,
        died: Cell::new(u64::MAX),
    })
}

impl<T: Default> PatternMap<T> {
    /// The value for this key, which starts as the default.
    pub fn entry(&mut self, cells: Cells, key: &[Term]) -> &mut T {
        cells.outline(key, &mut self.outline);
        let is_it = |(fact, _): &(Rc<Clause>, T)| fact.term.cells() == self.outline;
        match self.entries.entry(hash(&self.outline), is_it, |(fact, _)| hash(fact.term.cells())) {
            Entry::Occupied(entry) => &mut entry.into_mut().1,
            Entry::Vacant(room) => {
                let (fact, before) = (fact(&self.outline), self.indexes.bytes());
                self.facts.push(fact.clone(), End::Last);
                self.indexes.add(&fact, End::Last);
                self.bytes += fact.bytes() + self.indexes.bytes() - before;
                &mut room.insert((fact, T::default())).into_mut().1
            }
        }
    }

    /// Shows `keep` the value of each key that may unify with `key`, in no particular order, and
    /// removes the entries that it refuses.
    pub fn visit_unifiable(
        &mut self,
        cells: Cells,
        key: &[Term],
        mut keep: impl FnMut(&mut T) -> bool,
    ) {
        let mut cursor = self.indexes.select(&self.facts, (cells, key), 0, &mut self.bytes);
        while let Some(fact) = cursor.next(cells, key) {
            let is_it = |(known, _): &(Rc<Clause>, T)| Rc::ptr_eq(known, &fact);
            if fact.may_unify(cells, key)
                && let Ok(mut entry) = self.entries.find_entry(hash(fact.term.cells()), is_it)
                && !keep(&mut entry.get_mut().1)
            {
                entry.remove();
                self.erase(&fact);
            }
        }
    }

    /// Removes the entries that `keep` refuses.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        let removed: Vec<_> = self.entries.extract_if(|(_, value)| !keep(value)).collect();
        removed.iter().for_each(|(fact, _)| self.erase(fact));
        self.entries.shrink_to_fit(|(fact, _)| hash(fact.term.cells()));
    }

    fn erase(&mut self, fact: &Clause) {
        self.bytes -= fact.bytes() + self.indexes.bytes();
        fact.died.set(0);
        ClauseList::note_erased(&mut self.facts);
        self.indexes.note_erased(fact, self.facts.len());
        self.bytes += self.indexes.bytes();
    }

    pub fn key_count(&self) -> usize {
        self.entries.len()
    }

    /// Its memory, without what the values own.
    pub fn bytes(&self) -> usize {
        self.bytes + 2 * self.entries.len() * size_of::<(Rc<Clause>, T)>()
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.facts.mark_atoms(marks);
    }
}
