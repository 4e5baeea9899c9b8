//! Every tabled call that has been made, and the answers of those that are complete.

use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::db::PredId;
use crate::term::{AtomMarks, Term};

#[derive(Clone)]
pub enum Status {
    /// Never evaluated, abandoned, or abolished.
    Fresh,
    /// Being evaluated, at this position of the schedule.
    Open(usize),
    Complete(Rc<[Term]>),
}

pub struct Call {
    pub predicate: PredId,
    /// The run of the arguments that have no answer mode.
    pub key: Box<[Term]>,
    pub status: Status,
}

impl Call {
    fn bytes(&self) -> usize {
        let answers = if let Status::Complete(answers) = &self.status { answers.len() } else { 0 };
        size_of::<Call>() + 48 + (self.key.len() + answers) * 8
    }
}

#[derive(Default)]
pub struct Store {
    calls: Vec<Call>,
    /// Each call's hash and its position in `calls`.
    index: HashTable<(u64, usize)>,
    /// Answers of abolished tables that some choice point is still going through.
    retired: Vec<Rc<[Term]>>,
    bytes: usize,
}

fn hash(predicate: PredId, key: &[Term]) -> u64 {
    FxBuildHasher.hash_one((predicate, key))
}

impl Store {
    /// The number of this call, which is recorded as fresh if it is new.
    #[inline]
    pub fn number(&mut self, predicate: PredId, key: &[Term]) -> usize {
        let (hash, calls) = (hash(predicate, key), &self.calls);
        let is_it = |&(h, at): &(u64, usize)| {
            h == hash && calls[at].predicate == predicate && *calls[at].key == *key
        };
        let (_, number) =
            *self.index.entry(hash, is_it, |e| e.0).or_insert((hash, calls.len())).get();
        if number == self.calls.len() {
            self.calls.push(Call { predicate, key: key.into(), status: Status::Fresh });
            self.bytes += self.calls[number].bytes();
        }
        number
    }

    #[inline]
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    #[inline]
    pub fn set_status(&mut self, number: usize, status: Status) {
        let call = &mut self.calls[number];
        self.bytes -= call.bytes();
        let old = std::mem::replace(&mut call.status, status);
        self.bytes += call.bytes();
        if let Status::Complete(answers) = old
            && Rc::strong_count(&answers) > 1
        {
            self.retired.push(answers);
        }
    }

    /// Frees the fresh calls. It renumbers the others, so none may be open.
    pub fn compact(&mut self) {
        self.retired.retain(|answers| Rc::strong_count(answers) > 1);
        self.calls.retain(|call| !matches!(call.status, Status::Fresh));
        self.calls.shrink_to_fit();
        self.bytes = self.calls.iter().map(Call::bytes).sum();
        self.index = HashTable::with_capacity(self.calls.len());
        for (number, call) in self.calls.iter().enumerate() {
            let hash = hash(call.predicate, &call.key);
            self.index.insert_unique(hash, (hash, number), |entry| entry.0);
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.retired.iter().for_each(|answers| marks.cells(answers));
        for call in &self.calls {
            marks.cells(&call.key);
            if let Status::Complete(answers) = &call.status {
                marks.cells(answers);
            }
        }
    }
}
