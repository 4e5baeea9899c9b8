//! The database: modules, predicates and their clauses.
//!
//! Code is made from clauses on demand by the machine. Whatever changes a predicate, or what a name
//! refers to, goes through the methods here, which tell `assumptions` of it.

mod assumptions;
mod body;
mod clause;
mod guards;
mod index;
mod iso;
mod large;
mod list;
mod module;
mod names;
mod patterns;
mod predicate;
mod reads;
mod revival;
mod sampling;
mod select;
#[cfg(test)]
mod tests;
mod threads;
mod transactions;

pub use assumptions::Assumption;
pub use body::{checked_body, map_goals};
pub use clause::{Clause, ClauseKind, Origin};
pub use guards::written_guard;
pub use index::Basis;
pub use iso::is_core;
pub use large::LARGE_CLAUSE_BYTES;
pub use list::{Cursor, End};
pub use module::Module;
pub use patterns::PatternMap;
pub use predicate::{Flags, Mark, PredId, Predicate};
pub use reads::{CurrentReader, Readers};
pub use transactions::Change;

use std::ops::Index;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::code::{ChooseHandler, Entry, EntryKind, Opcode, Treatment};
use crate::term::{Atom, AtomMarks, Cells, Functor, Heap, Term, atoms};

/// About what an empty module takes, here and in the loader.
const MODULE_BYTES: usize = 512;

pub struct Database {
    modules: IndexMap<Atom, Module, FxBuildHasher>,
    predicates: Vec<Predicate>,
    /// Counts changes to clauses; a call sees the clauses of the generation it started in.
    generation: u64,
    assumptions: assumptions::Assumptions,
    bytes: usize,
    large: large::LargeClauses,
    transactions: transactions::Transactions,
    locals: threads::Locals,
    names: names::Names,
    choose_handler: ChooseHandler,
    /// Calls use indexes. Tests turn this off, to compare with a plain scan.
    pub indexing: bool,
    /// Some module has had a limit put on its size.
    pub has_module_limits: bool,
    pub reads: reads::Reads,
}

impl Index<PredId> for Database {
    type Output = Predicate;

    #[inline]
    fn index(&self, id: PredId) -> &Predicate {
        &self.predicates[id.0 as usize]
    }
}

impl Database {
    pub fn new(choose_handler: ChooseHandler) -> Database {
        let mut db = Database {
            modules: [atoms::SYSTEM, atoms::USER]
                .map(|it| (it, Module::new()))
                .into_iter()
                .collect(),
            predicates: Vec::with_capacity(1024),
            generation: 0,
            assumptions: Default::default(),
            bytes: 0,
            large: Default::default(),
            transactions: Default::default(),
            locals: Default::default(),
            names: Default::default(),
            choose_handler,
            indexing: true,
            has_module_limits: false,
            reads: reads::Reads::default(),
        };
        db.module_mut(atoms::SYSTEM).parent = None;
        db.module_mut(atoms::SYSTEM).library = true;
        db.module_mut(atoms::SYSTEM).predicates.reserve(1024);
        db.module_mut(atoms::USER).parent = Some(atoms::SYSTEM);
        db
    }

    fn get_mut(&mut self, id: PredId) -> &mut Predicate {
        &mut self.predicates[id.0 as usize]
    }

    /// `system` and `user` are made first, and are found without hashing.
    #[inline]
    fn module_position(&self, name: Atom) -> Option<usize> {
        match name {
            atoms::SYSTEM => Some(0),
            atoms::USER => Some(1),
            _ => self.modules.get_index_of(&name),
        }
    }

    #[inline]
    pub fn module(&self, name: Atom) -> Option<&Module> {
        self.module_position(name).map(|at| &self.modules[at])
    }

    /// The module, made if need be, with `user` as its parent.
    pub fn module_mut(&mut self, name: Atom) -> &mut Module {
        let at = self.module_position(name);
        let at = at.unwrap_or_else(|| self.modules.insert_full(name, Module::new()).0);
        &mut self.modules[at]
    }

    pub fn modules(&self) -> impl Iterator<Item = (Atom, &Module)> {
        self.modules.iter().map(|(&name, module)| (name, module))
    }

    /// The predicate whose `PredId` holds this number.
    pub fn numbered(&self, number: usize) -> Option<PredId> {
        (number < self.predicates.len()).then_some(PredId(number as u32))
    }

    /// Whether the module belongs to the system or a bundled library, and not to the user.
    pub fn is_library(&self, module: Atom) -> bool {
        self.module(module).is_some_and(|module| module.library)
    }

    /// The module's own record of a name, which may be an import or undefined.
    #[inline]
    pub fn local(&self, module: Atom, functor: Functor) -> Option<PredId> {
        self.module(module)?.predicates.get(&functor).copied()
    }

    /// The definition that a goal runs: the module's own, an import, or a parent module's.
    pub fn resolve(&self, module: Atom, functor: Functor) -> Option<PredId> {
        self.search(module, functor, 0, &mut |_, _| {})
    }

    fn search(
        &self,
        mut module: Atom,
        functor: Functor,
        links: usize,
        tried: &mut dyn FnMut(Atom, Functor),
    ) -> Option<PredId> {
        // Modules can import from, or inherit from, each other in a ring.
        const MAX_LINKS: usize = 16;
        for _ in links..MAX_LINKS {
            tried(module, functor);
            if let Some(id) = self.local(module, functor) {
                if self[id].is_defined() {
                    return Some(id);
                }
                if let Some(source) = self[id].import.map(|source| &self[source]) {
                    return self.search(source.module, source.functor, links + 1, tried);
                }
            }
            module = self.module(module).map_or(Some(atoms::USER), |module| module.parent)?;
        }
        None
    }

    /// Makes `functor` in `module` stand for `source`, unless and until the module defines it.
    pub fn import(&mut self, module: Atom, functor: Functor, source: PredId) {
        let id = self.declare(module, functor);
        if id != source {
            self.mark(id, Mark::Pinned);
            self.mark(source, Mark::Pinned);
            self.update(id, |predicate| predicate.import = Some(source));
        }
    }

    /// Changes a predicate's flags, meta-arguments, import or built-in.
    pub fn update(&mut self, id: PredId, change: impl FnOnce(&mut Predicate)) {
        let (is_recording, was_defined) = (self.reads.is_recording, self[id].is_defined());
        let predicate = self.get_mut(id);
        change(predicate);
        predicate.marks |= u8::from(predicate.flags.wrapped) << Mark::Pinned as u8;
        let flags = &mut predicate.flags;
        flags.incremental |= is_recording && flags.dynamic && !flags.opaque;
        if predicate.is_defined() != was_defined {
            self.note_unrecorded_change(id);
        }
        self.meaning_changed(id);
    }

    pub fn mark(&mut self, id: PredId, mark: Mark) {
        if mark == Mark::ThreadLocal && !self[id].has_mark(mark) {
            self.locals.predicates.push(id);
        }
        self.get_mut(id).marks |= 1 << mark as u8;
    }

    /// From now on, the lookups in every dynamic predicate that is not opaque are recorded. False
    /// if they were already.
    pub fn record_lookups(&mut self) -> bool {
        if std::mem::replace(&mut self.reads.is_recording, true) {
            return false;
        }
        for id in (0..self.predicates.len() as u32).map(PredId) {
            if self[id].flags.dynamic {
                self.update(id, |_| {});
            }
        }
        true
    }

    /// A predicate has changed whose calls left no record. Loading a library does not count.
    fn note_unrecorded_change(&mut self, id: PredId) {
        if self.reads.is_recording && !self.is_library(self[id].module) {
            self.reads.concern_all();
        }
    }

    /// Declares how the compiler and the loader treat one of the system's own predicates.
    pub fn set_treatment(&mut self, heap: &Heap, id: PredId, treatment: Treatment) {
        let functor = self[id].functor;
        if treatment == Treatment::Mutates {
            self.assumptions.mutators.push(functor.name());
        }
        let is_compiled = matches!(treatment, Treatment::Intrinsic(_) | Treatment::CallsGoals);
        let is_fixed = is_compiled && is_core(heap, functor);
        self.update(id, |it| (it.treatment, it.has_fixed_meaning) = (treatment, is_fixed));
    }

    #[inline]
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn entry(&mut self, id: PredId, kind: EntryKind) -> &Entry {
        let choose_handler = self.choose_handler;
        let predicate = self.get_mut(id);
        let arity = predicate.functor.arity() as u32;
        let new = || Entry::new(id.0, arity, kind, choose_handler(&[Opcode::Prepare]));
        predicate.entries[kind as usize].get_or_insert_with(new)
    }

    /// The predicate whose entry this is. It searches them all.
    pub fn entered_at(&self, address: crate::code::Address) -> Option<PredId> {
        let entries = self.predicates.iter().flat_map(|it| it.entries.iter().flatten());
        let mut found = entries.filter(|&entry| crate::code::Address::of(&**entry) == address);
        found.next().map(|entry| PredId(entry.predicate))
    }

    /// Adds a clause to its predicate. Permissions are the caller's to check.
    pub fn add(&mut self, mut clause: Clause, end: End) -> Rc<Clause> {
        self.generation += 1;
        self.bytes += clause.bytes();
        (clause.born, clause.is_prepended) = (self.generation, end == End::First);
        self.check_for_mutators(&clause);
        let clause = Rc::new(clause);
        self.large.note_added(&clause);
        self.change_clauses(&clause, |predicate| predicate.add(&clause, end));
        if self.transactions.are_open() {
            self.log_change(&clause);
        }
        clause
    }

    /// Removes a clause. False if it was gone already, or is local to another thread.
    pub fn erase(&mut self, clause: &Rc<Clause>) -> bool {
        if clause.is_erased() || self.is_of_another_thread(clause) {
            return false;
        }
        self.erase_in(clause, self.generation + 1);
        if self.transactions.are_open() {
            self.log_change(clause);
        }
        true
    }

    /// Removes a living clause. The calls of generations before `died` still see it.
    #[inline]
    fn erase_in(&mut self, clause: &Clause, died: u64) {
        self.generation += 1;
        self.bytes -= clause.bytes();
        self.large.note_erased(clause);
        clause.died.set(died);
        self.change_clauses(clause, |predicate| predicate.note_erased(clause));
    }

    #[inline]
    fn change_clauses(&mut self, clause: &Clause, change: impl FnOnce(&mut Predicate)) {
        let id = clause.predicate;
        if !self[id].flags.dynamic {
            self.note_unrecorded_change(id);
        }
        let predicate = &mut self.predicates[id.0 as usize];
        if predicate.flags.incremental {
            self.reads.note_change(clause, predicate.functor.arity());
        }
        let (was_defined, index_bytes) = (predicate.is_defined(), predicate.indexes.bytes());
        change(predicate);
        self.bytes = self.bytes + predicate.indexes.bytes() - index_bytes;
        predicate.clauses_changed();
        if predicate.is_defined() != was_defined {
            self.meaning_changed(id);
        }
    }

    /// The predicate's clauses have been compiled together, so any change must drop that code.
    pub fn note_compiled(&mut self, id: PredId) {
        self.get_mut(id).calls_until_stable = 0;
    }

    /// Notes a call that picks its clauses from the clause list.
    #[inline]
    pub fn count_call(&mut self, id: PredId) {
        self.get_mut(id).count_call();
    }

    /// The clauses that a call with these arguments could match, as they are now.
    #[inline]
    pub fn select(&mut self, id: PredId, cells: Cells, args: &[Term]) -> Cursor {
        let predicate = &mut self.predicates[id.0 as usize];
        if predicate.flags.incremental && predicate.flags.dynamic {
            self.reads.note_lookup(id, cells, args);
        }
        match &predicate.list {
            None => Cursor::Done,
            Some(list) if !self.indexing => Cursor::over(list, self.generation),
            Some(list) => {
                predicate.indexes.select(list, (cells, args), self.generation, &mut self.bytes)
            }
        }
    }

    /// Roughly the memory that predicates, clauses and their indexes take.
    pub fn bytes(&self) -> usize {
        self.bytes
            + self.reads.bytes()
            + self.transactions.bytes
            + self.modules.len() * MODULE_BYTES
    }

    /// Leaves out vacant records, and the predicates that the compiler has made.
    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.reads.mark_atoms(marks);
        self.transactions.mark_atoms(marks);
        self.locals.mark_atoms(marks);
        for (&name, module) in &self.modules {
            marks.atom(name);
            module.exports.iter().for_each(|functor| marks.atom(functor.name()));
        }
        let is_root = |it: &&Predicate| !it.is_vacant() && !it.has_mark(Mark::Auxiliary);
        self.predicates.iter().filter(is_root).for_each(|predicate| predicate.mark_atoms(marks));
    }
}
