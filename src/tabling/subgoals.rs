//! Every subgoal that has a table, and the answers of the tables that are complete.
//!
//! A subgoal keeps its number for as long as it has a table. After that the number is used again.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use hashbrown::HashTable;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Options;
use super::answers::{AnswerIndex, long_hash};
use super::incremental::Node;
use super::modes::Modes;
use crate::db::{PatternMap, PredId};
use crate::term::variant::Decoder;
use crate::term::{AtomMarks, Functor, Heap, Term};

pub type SubgoalId = u32;

#[derive(Clone)]
pub enum Status {
    /// About to be evaluated.
    New,
    /// Being evaluated, at this position of the completion stack.
    Incomplete(usize),
    Complete(Rc<[Term]>),
}

pub struct Subgoal {
    /// The position of its predicate in `Subgoals::predicates`.
    owner: u32,
    /// Its position in its predicate's list.
    place: u32,
    /// The variant encoding of the arguments that have no answer mode.
    /// A short one lies here, which saves a cache miss at each call.
    key: SmallVec<[Term; 4]>,
    pub status: Status,
    /// Its part of the dependency graph, if the table is incremental.
    pub node: Option<Box<Node>>,
}

impl Status {
    #[inline]
    fn bytes(&self) -> usize {
        if let Status::Complete(answers) = self { size_of_val(&**answers) } else { 0 }
    }
}

impl Subgoal {
    /// With its entries in the lists that find it, and without its answers.
    #[inline]
    pub fn bytes(&self) -> usize {
        size_of::<Subgoal>() + 40 + usize::from(self.key.spilled()) * size_of_val(&*self.key)
    }
}

/// A tabled predicate.
pub struct Tabled {
    pub functor: Functor,
    /// Its declaration's place among all, from 1.
    pub number: u64,
    pub modes: Option<Modes>,
    pub options: Options,
    subgoals: Vec<SubgoalId>,
    /// Made when the subgoals are first searched by unification.
    patterns: Option<Box<Patterns>>,
}

impl Tabled {
    pub fn new(functor: Functor, modes: Option<Modes>, options: Options, number: u64) -> Tabled {
        Tabled { functor, number, modes, options, subgoals: Vec::new(), patterns: None }
    }

    pub fn subgoals(&self) -> &[SubgoalId] {
        &self.subgoals
    }
}

/// An index of a predicate's subgoals. Removed ones stay in it until they outnumber the others.
#[derive(Default)]
struct Patterns {
    map: PatternMap<SmallVec<[SubgoalId; 4]>>,
    /// The subgoals that the next search must first put in the map.
    pending: Vec<SubgoalId>,
    removed: usize,
}

#[derive(Default)]
pub struct Subgoals {
    pub predicates: IndexMap<PredId, Tabled, FxBuildHasher>,
    slots: Vec<Option<Subgoal>>,
    /// Holds every empty slot, and perhaps some that have since been cut off the end of `slots`.
    vacant: Vec<SubgoalId>,
    /// Each subgoal with the hash of its predicate and key.
    index: HashTable<(u32, SubgoalId)>,
    /// For the complete tables that have answered a more specific call.
    answer_indexes: FxHashMap<SubgoalId, AnswerIndex>,
    /// Answers that have left their table, but that a choice point may still be going through.
    retired: Vec<Rc<[Term]>>,
    pub retired_bytes: usize,
    /// The memory of all but the retired answers.
    pub bytes: usize,
}

#[inline]
fn hash(owner: usize, key: &[Term]) -> u32 {
    FxBuildHasher.hash_one((owner, key)) as u32
}

impl Index<SubgoalId> for Subgoals {
    type Output = Subgoal;

    #[inline]
    fn index(&self, id: SubgoalId) -> &Subgoal {
        self.get(id).expect("the subgoal has a table")
    }
}

impl IndexMut<SubgoalId> for Subgoals {
    #[inline]
    fn index_mut(&mut self, id: SubgoalId) -> &mut Subgoal {
        self.get_mut(id).expect("the subgoal has a table")
    }
}

impl Subgoals {
    #[inline]
    pub fn get(&self, id: SubgoalId) -> Option<&Subgoal> {
        self.slots.get(id as usize)?.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, id: SubgoalId) -> Option<&mut Subgoal> {
        self.slots.get_mut(id as usize)?.as_mut()
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    pub fn of(&self, predicate: PredId) -> &[SubgoalId] {
        self.predicates.get(&predicate).map_or(&[], Tabled::subgoals)
    }

    #[inline]
    pub fn predicate(&self, id: SubgoalId) -> (PredId, &Tabled) {
        let (&predicate, tabled) =
            self.predicates.get_index(self[id].owner as usize).expect("a subgoal has a predicate");
        (predicate, tabled)
    }

    /// The subgoal with this key, of the predicate at position `owner`; else the hash for `insert`.
    #[inline]
    pub fn find(&self, owner: usize, key: &[Term]) -> Result<SubgoalId, u32> {
        let hash = hash(owner, key);
        let is_it = |&(known, id): &(u32, SubgoalId)| {
            known == hash && self[id].owner as usize == owner && *self[id].key == *key
        };
        self.index.find(long_hash(hash), is_it).map(|&(_, id)| id).ok_or(hash)
    }

    #[inline]
    pub fn insert(&mut self, owner: usize, key: &[Term], hash: u32) -> SubgoalId {
        let tabled = &mut self.predicates[owner];
        let (owner, place) = (owner as u32, tabled.subgoals.len() as u32);
        let subgoal = Subgoal {
            owner,
            place,
            key: SmallVec::from_slice(key),
            status: Status::New,
            node: None,
        };
        self.bytes += subgoal.bytes();
        let end = self.slots.len() as SubgoalId;
        let id = std::iter::from_fn(|| self.vacant.pop()).find(|&id| id < end).unwrap_or(end);
        match self.slots.get_mut(id as usize) {
            Some(slot) => *slot = Some(subgoal),
            None => self.slots.push(Some(subgoal)),
        }
        self.index.insert_unique(long_hash(hash), (hash, id), |&(hash, _)| long_hash(hash));
        tabled.subgoals.push(id);
        tabled.patterns.iter_mut().for_each(|patterns| patterns.pending.push(id));
        id
    }

    /// Gives back the old status. If that holds answers, the caller must keep or `retire` them.
    #[inline]
    pub fn set_status(&mut self, id: SubgoalId, status: Status) -> Status {
        self.bytes += status.bytes();
        let old = std::mem::replace(&mut self[id].status, status);
        if let Status::Complete(_) = old {
            self.bytes -= old.bytes() + self.answer_indexes.remove(&id).map_or(0, |it| it.bytes());
        }
        old
    }

    /// Has answers that are in no table count against the budget, and keeps their atoms alive, for
    /// as long as anything is reading them.
    pub fn retire(&mut self, answers: Rc<[Term]>) {
        if self.retired.len() < 16 || self.retired.len() == self.retired.capacity() {
            self.free_retired();
            self.retired.reserve(self.retired.len());
        }
        if Rc::strong_count(&answers) > 1 {
            self.retired_bytes += size_of_val(&*answers);
            self.retired.push(answers);
        }
    }

    /// Frees the retired answers that nothing reads any more.
    pub fn free_retired(&mut self) {
        for answers in self.retired.extract_if(.., |answers| Rc::strong_count(answers) == 1) {
            self.retired_bytes -= size_of_val(&*answers);
        }
    }

    /// As `free_retired`, unless that would take long and gain little.
    pub fn free_retired_if_few_or_large(&mut self) {
        const LARGE: usize = 1 << 20;
        if self.retired.len() < 16 || self.retired_bytes > LARGE {
            self.free_retired();
        }
    }

    pub fn remove(&mut self, id: SubgoalId) {
        if let Status::Complete(answers) = self.set_status(id, Status::New) {
            self.retire(answers);
        }
        let Some(subgoal) = self.slots[id as usize].take() else { return };
        self.bytes -= subgoal.bytes();
        let hash = long_hash(hash(subgoal.owner as usize, &subgoal.key));
        if let Ok(entry) = self.index.find_entry(hash, |&(_, known)| known == id) {
            entry.remove();
        }
        let tabled = &mut self.predicates[subgoal.owner as usize];
        tabled.subgoals.swap_remove(subgoal.place as usize);
        tabled.patterns.iter_mut().for_each(|patterns| patterns.removed += 1);
        if let Some(patterns) = tabled.patterns.take_if(|it| it.removed > tabled.subgoals.len()) {
            self.bytes -= patterns.map.bytes();
        }
        shrink(&mut tabled.subgoals);
        if let Some(&moved) = tabled.subgoals.get(subgoal.place as usize) {
            self[moved].place = subgoal.place;
        }
        self.vacant.push(id);
        self.release_room();
    }

    /// Gives memory back after many removals, as the budget counts only the subgoals that are left.
    fn release_room(&mut self) {
        while self.slots.pop_if(|slot| slot.is_none()).is_some() {}
        if shrink(&mut self.slots) {
            self.vacant.retain(|&id| (id as usize) < self.slots.len());
            self.vacant.shrink_to_fit();
        }
        if self.index.capacity() > 8 * self.index.len() + 1024 {
            self.index.shrink_to_fit(|&(hash, _)| long_hash(hash));
        }
    }

    /// A subgoal as a term, with new variables for its moded arguments too.
    pub fn goal(&self, heap: &mut Heap, id: SubgoalId) -> Term {
        let (Tabled { functor, modes, .. }, mut decoder) =
            (self.predicate(id).1, Decoder::new(&self[id].key));
        let argument = |position: usize| match modes.as_ref().and_then(|modes| modes[position]) {
            Some(_) => heap.var(),
            None => decoder.next(heap),
        };
        let args: SmallVec<[Term; 8]> = (0..functor.arity()).map(argument).collect();
        if args.is_empty() { functor.name().into() } else { heap.structure(functor.name(), &args) }
    }

    /// Subgoals of the predicate, among which are all that unify with `goal`.
    pub fn maybe_unifiable(
        &mut self,
        heap: &mut Heap,
        predicate: PredId,
        goal: Term,
    ) -> Vec<SubgoalId> {
        let Some((owner, _, tabled)) = self.predicates.get_full_mut(&predicate) else {
            return Vec::new();
        };
        if tabled.subgoals.len() <= 2 || heap.cells().args(goal).all(Term::is_var) {
            return tabled.subgoals.clone();
        }
        let unindexed = || Patterns { pending: tabled.subgoals.clone(), ..Patterns::default() };
        let mut patterns = tabled.patterns.take().unwrap_or_else(|| Box::new(unindexed()));
        self.bytes -= patterns.map.bytes();
        let is_present = |id| self.get(id).is_some_and(|subgoal| subgoal.owner as usize == owner);
        let top = heap.top();
        for id in patterns.pending.drain(..).filter(|&id| is_present(id)) {
            let subgoal = self.goal(heap, id);
            patterns.map.entry(heap.cells(), heap.args(subgoal)).push(id);
            heap.truncate(top);
        }
        let mut found = Vec::new();
        patterns.map.visit_unifiable(heap.cells(), heap.args(goal), |ids| {
            ids.retain(|&mut id| is_present(id));
            ids.sort_unstable();
            ids.dedup();
            found.extend_from_slice(ids);
            !ids.is_empty()
        });
        self.bytes += patterns.map.bytes();
        self.predicates[owner].patterns = Some(patterns);
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The offsets of those `answers`, of the complete table `id`, that may unify with `template`.
    pub fn matching_answers(
        &mut self,
        heap: &mut Heap,
        (id, answers): (SubgoalId, &[Term]),
        template: Term,
    ) -> Vec<usize> {
        let index = self.answer_indexes.entry(id).or_default();
        self.bytes -= index.bytes();
        index.catch_up(heap, answers, heap.args(template).len(), |_, _, _| {});
        let offsets = index.matching(heap, template);
        self.bytes += index.bytes();
        offsets
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.retired.iter().for_each(|answers| marks.cells(answers));
        for subgoal in self.slots.iter().flatten() {
            marks.cells(&subgoal.key);
            if let Status::Complete(answers) = &subgoal.status {
                marks.cells(answers);
            }
            subgoal.node.iter().for_each(|node| node.mark_atoms(marks));
        }
    }
}

/// Frees the spare room of a vector that is mostly empty, and tells whether it was.
fn shrink<T>(items: &mut Vec<T>) -> bool {
    let is_sparse = items.capacity() > 8 * items.len() + 256;
    if is_sparse {
        items.shrink_to_fit();
    }
    is_sparse
}
