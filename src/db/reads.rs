//! Records who has looked up which clauses of the dynamic predicates, and finds those
//! whom a new or erased clause concerns.
//!
//! A reader is an incremental table, known here only by a number. It holds that number in an `Rc`
//! and everything here holds it weakly, so a reader takes back all its records by dropping it.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Clause, PatternMap, PredId};
use crate::term::{AtomMarks, Cells, Term};

/// The readers to be told when something changes.
#[derive(Default)]
pub struct Readers(SmallVec<[Weak<u32>; 2]>);

impl Readers {
    /// False if the reader is the one that was added last.
    pub fn add(&mut self, reader: &Weak<u32>) -> bool {
        if self.0.last().is_some_and(|last| last.ptr_eq(reader)) {
            return false;
        }
        // Tidying only a full list, and then leaving half of it free, takes constant time a reader.
        if self.0.len() == self.0.capacity() {
            self.drop_dead();
            self.0.sort_unstable_by_key(Weak::as_ptr);
            self.0.dedup_by(|a, b| a.ptr_eq(b));
            self.0.reserve(self.0.len().saturating_sub(1));
        }
        self.0.push(reader.clone());
        true
    }

    fn drop_dead(&mut self) {
        self.0.retain(|reader| reader.strong_count() > 0);
    }

    /// Empties the list, and gives the numbers of the readers that still want to know.
    pub fn take(&mut self) -> impl Iterator<Item = u32> + use<> {
        std::mem::take(&mut self.0).into_iter().filter_map(|reader| Some(*reader.upgrade()?))
    }

    pub fn bytes(&self) -> usize {
        if self.0.spilled() { self.0.capacity() * size_of::<Weak<u32>>() } else { 0 }
    }
}

/// Whom lookups are recorded for just now. Tabling keeps a handle, as it must change the reader
/// while an exception unwinds, when it cannot reach the database.
pub type CurrentReader = Rc<RefCell<Option<Weak<u32>>>>;

/// The recorded lookups of one predicate.
#[derive(Default)]
struct Lookups {
    readers: PatternMap<Readers>,
    /// The memory of the lists of readers.
    list_bytes: usize,
    size_after_sweep: usize,
}

impl Lookups {
    fn bytes(&self) -> usize {
        self.readers.bytes() + self.list_bytes
    }

    /// Forgets the lookups that no reader cares for any more.
    fn sweep(&mut self) {
        self.readers.retain(|readers| {
            readers.drop_dead();
            self.list_bytes -= if readers.0.is_empty() { readers.bytes() } else { 0 };
            !readers.0.is_empty()
        });
        self.size_after_sweep = self.readers.key_count();
    }
}

#[derive(Default)]
pub struct Reads {
    pub current: CurrentReader,
    /// The readers that a change has concerned since tabling last took them.
    pub affected: Readers,
    /// Since then something has changed that any reader may have used, such as a static predicate.
    pub concerns_all: bool,
    pub(super) is_recording: bool,
    lookups: FxHashMap<PredId, Lookups>,
    bytes: usize,
    /// The records of the threads that are not running, each of which has tables of its own.
    parked: FxHashMap<u64, Reads>,
}

impl Reads {
    pub(super) fn concern_all(&mut self) {
        self.concerns_all = true;
        self.parked.values_mut().for_each(Reads::concern_all);
    }

    fn swap_records(&mut self, other: &mut Reads) {
        std::mem::swap(&mut self.affected, &mut other.affected);
        std::mem::swap(&mut self.concerns_all, &mut other.concerns_all);
        std::mem::swap(&mut self.lookups, &mut other.lookups);
        std::mem::swap(&mut self.bytes, &mut other.bytes);
    }

    pub(super) fn switch_thread(&mut self, from: u64, to: u64) {
        if self.is_recording {
            let mut other = self.parked.remove(&to).unwrap_or_default();
            self.swap_records(&mut other);
            self.parked.insert(from, other);
        }
    }

    pub(super) fn end_thread(&mut self, thread: u64) {
        self.parked.remove(&thread);
    }

    #[inline(never)]
    pub(super) fn note_lookup(&mut self, predicate: PredId, cells: Cells, args: &[Term]) {
        let Some(reader) = &*self.current.borrow() else { return };
        let lookups = self.lookups.entry(predicate).or_default();
        self.bytes -= lookups.bytes();
        if lookups.readers.key_count() > 2 * lookups.size_after_sweep + 64 {
            lookups.sweep();
        }
        let readers = lookups.readers.entry(cells, args);
        lookups.list_bytes -= readers.bytes();
        readers.add(reader);
        lookups.list_bytes += readers.bytes();
        self.bytes += lookups.bytes();
    }

    /// The clause, which has this many arguments, is being added or erased.
    #[inline(never)]
    pub(super) fn note_change(&mut self, clause: &Clause, arity: usize) {
        self.parked.values_mut().for_each(|reads| reads.note_change(clause, arity));
        let Some(lookups) = self.lookups.get_mut(&clause.predicate) else { return };
        self.bytes -= lookups.bytes();
        // A reader that is told will look up afresh whatever it still needs.
        lookups.readers.visit_unifiable(clause.cells(), &clause.term.cells()[..arity], |readers| {
            lookups.list_bytes -= readers.bytes();
            readers.0.iter().for_each(|reader| _ = self.affected.add(reader));
            false
        });
        self.bytes += lookups.bytes();
    }

    /// Frees at once what only dropped readers had looked up.
    pub fn sweep(&mut self) {
        self.lookups.values_mut().for_each(Lookups::sweep);
        self.lookups.retain(|_, lookups| lookups.size_after_sweep > 0);
        self.bytes = self.lookups.values().map(Lookups::bytes).sum();
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes + self.parked.values().map(|reads| reads.bytes).sum::<usize>()
    }

    pub(super) fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.lookups.values().for_each(|lookups| lookups.readers.mark_atoms(marks));
        self.parked.values().for_each(|reads| reads.mark_atoms(marks));
    }
}
