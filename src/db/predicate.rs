//! A predicate: its properties and its clauses.

use std::rc::Rc;

use super::Clause;
use super::list::{ClauseList, End};
use super::select::Indexes;
use crate::code::Entry;
use crate::term::{Atom, Functor, Term};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
pub struct PredId(pub u32);

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub dynamic: bool,
    pub discontiguous: bool,
    pub multifile: bool,
    pub transparent: bool,
    pub tabled: bool,
    /// Incremental tables follow changes to its clauses, or to its tables.
    pub incremental: bool,
}

pub struct Predicate {
    pub module: Atom,
    pub functor: Functor,
    pub flags: Flags,
    /// The `meta_predicate` specifiers: small integers and pinned atoms.
    pub meta: Option<Box<[Term]>>,
    /// The position in the machine's table of built-ins.
    pub builtin: Option<u32>,
    /// What the name stands for while it has no definition here.
    pub import: Option<PredId>,
    /// Counts resets of the code, so that a clause can tell that its own is out of date.
    pub code_version: u32,
    pub(super) list: Option<Rc<ClauseList>>,
    pub(super) entry: Option<Box<Entry>>,
    /// Predicates whose code looked this name up.
    pub(super) dependents: Vec<PredId>,
    pub(super) indexes: Indexes,
    /// The calls that must yet pass with no change to the clauses before they are worth compiling.
    calls_until_steady: u32,
    /// How often they changed after that. Each time doubles the wait.
    upsets: u8,
}

/// Compiling a clause costs about as much as this many compiled calls save.
const CALLS_PER_CLAUSE: u32 = 200;

impl Predicate {
    pub(super) fn new(module: Atom, functor: Functor) -> Predicate {
        Predicate {
            module,
            functor,
            flags: Flags::default(),
            meta: None,
            builtin: None,
            import: None,
            code_version: 0,
            list: None,
            entry: None,
            dependents: Vec::new(),
            indexes: Indexes::default(),
            calls_until_steady: 0,
            upsets: 0,
        }
    }

    /// Whether calling it is no existence error.
    #[inline]
    pub fn is_defined(&self) -> bool {
        let Flags { dynamic, discontiguous, multifile, .. } = self.flags;
        dynamic || discontiguous || multifile || self.builtin.is_some() || self.clause_count() > 0
    }

    #[inline]
    pub fn clause_count(&self) -> usize {
        self.list.as_ref().map_or(0, |list| list.len())
    }

    /// The clauses as they are now, in order.
    pub fn clauses(&self) -> Vec<Rc<Clause>> {
        self.list.as_ref().map_or_else(Vec::new, |list| list.living())
    }

    pub fn first_clause(&self) -> Option<Rc<Clause>> {
        self.list.as_ref()?.first()
    }

    /// The positions of the arguments that get the caller's module.
    pub fn module_arguments(&self) -> impl Iterator<Item = usize> + '_ {
        use crate::term::atoms::{CARET, COLON, DOUBLE_SLASH};
        let specifiers = self.meta.iter().flatten().enumerate();
        specifiers
            .filter(|(_, spec)| matches!(spec.as_atom(), None | Some(COLON | CARET | DOUBLE_SLASH)))
            .map(|(position, _)| position)
    }

    pub(super) fn reset_code(&mut self) {
        self.code_version += 1;
        if let Some(entry) = &self.entry {
            entry.reset();
        }
    }

    /// Whether the clauses are likely to stay as they are. Those of an incremental predicate never
    /// count as that: each call must go through `Database::select`, which records it.
    #[inline]
    pub fn is_steady(&self) -> bool {
        !self.flags.dynamic || self.calls_until_steady == 0 && !self.flags.incremental
    }

    /// Has the entry code made anew once a dynamic predicate has become steady.
    #[inline]
    pub(super) fn count_call(&mut self) {
        if self.calls_until_steady == 1 {
            self.entry.iter().for_each(|entry| entry.reset());
        }
        self.calls_until_steady = self.calls_until_steady.saturating_sub(1);
    }

    /// Drops the code if it depends on the clauses, which have just changed.
    #[inline]
    pub(super) fn clauses_changed(&mut self) {
        if self.is_steady() {
            self.entry.iter().for_each(|entry| entry.reset());
            self.upsets = (self.upsets + u8::from(self.flags.dynamic)).min(12);
        }
        if self.flags.dynamic {
            let clauses = self.clause_count().min(1000) as u32;
            self.calls_until_steady = (CALLS_PER_CLAUSE * (clauses + 2)) << self.upsets >> 1;
        }
    }

    pub(super) fn add(&mut self, clause: &Rc<Clause>, end: End) {
        self.list.get_or_insert_default().push(clause.clone(), end);
        self.indexes.add(clause, end);
    }

    pub(super) fn note_erased(&mut self, clause: &Clause) {
        if let Some(list) = &mut self.list {
            ClauseList::note_erased(list);
        }
        self.indexes.note_erased(clause, self.clause_count());
    }
}
