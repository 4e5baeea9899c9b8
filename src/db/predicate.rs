//! A predicate: its properties and its clauses.

use std::rc::Rc;

use super::Clause;
use super::list::{ClauseList, End};
use super::select::Indexes;
use crate::code::{Entry, Treatment};
use crate::term::{Atom, AtomMarks, Functor, Term};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, PartialOrd, Ord)]
pub struct PredId(pub u32);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Flags {
    pub dynamic: bool,
    pub discontiguous: bool,
    pub multifile: bool,
    /// Its clauses run in the context of the module that calls it.
    pub transparent: bool,
    pub tabled: bool,
    /// Incremental tables follow changes to its clauses, or to its tables.
    pub incremental: bool,
    /// It was declared dynamic `as incremental`. Tables may follow it without that.
    pub declared_incremental: bool,
    /// It was declared dynamic `as opaque`, so tables do not follow it.
    pub opaque: bool,
    /// Each call must succeed exactly once.
    pub det: bool,
    /// Its first clause was a `=>` rule, so a call that no clause matches is an error.
    pub single_sided: bool,
    /// Its calls go to `Program::on_wrapped`.
    pub wrapped: bool,
}

/// A declaration that a predicate can have, but that does not change how it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    NonTerminal,
    Public,
    Volatile,
    ThreadLocal,
    /// It may be defined although an ISO built-in has its name.
    Redefined,
    /// `prolog_listen/2` is told of changes to its clauses.
    Watched,
    /// Its `PredId` is kept somewhere, so its record is never freed.
    Pinned,
    /// The compiler made it, and the linker decides how long it lives.
    Auxiliary,
}

pub struct Predicate {
    pub module: Atom,
    pub functor: Functor,
    pub flags: Flags,
    /// A bit for each [`Mark`].
    pub(super) marks: u8,
    /// The `meta_predicate` specifiers: small integers and pinned atoms.
    pub meta: Option<Box<[Term]>>,
    pub treatment: Treatment,
    /// No program can redefine it, so code that treats it specially needs no way back.
    pub(super) has_fixed_meaning: bool,
    /// The position in the machine's table of built-ins.
    pub builtin: Option<u32>,
    /// What the name stands for while it has no definition here.
    pub import: Option<PredId>,
    /// Counts resets of the code, so that a clause can tell that its own is out of date.
    pub code_version: u32,
    pub(super) list: Option<Rc<ClauseList>>,
    /// One for each `EntryKind` that has been asked for.
    pub(super) entries: [Option<Box<Entry>>; 3],
    pub(super) indexes: Indexes,
    /// The calls that must yet pass with no change to the clauses before they are worth compiling.
    pub(super) calls_until_stable: u32,
    /// How often they changed after they had been compiled. Each time doubles the wait.
    recompilations: u8,
}

/// Compiling a clause costs about as much as this many compiled calls save.
const CALLS_PER_CLAUSE: u32 = 200;

impl Predicate {
    #[inline]
    pub fn has_mark(&self, mark: Mark) -> bool {
        self.marks >> mark as u8 & 1 == 1
    }

    pub(super) fn new(module: Atom, functor: Functor) -> Predicate {
        Predicate {
            module,
            functor,
            flags: Flags::default(),
            marks: 0,
            meta: None,
            treatment: Treatment::Ordinary,
            has_fixed_meaning: false,
            builtin: None,
            import: None,
            code_version: 0,
            list: None,
            entries: Default::default(),
            indexes: Indexes::default(),
            calls_until_stable: 0,
            recompilations: 0,
        }
    }

    /// Whether calling it is no existence error.
    #[inline]
    pub fn is_defined(&self) -> bool {
        let Flags { dynamic, discontiguous, multifile, wrapped, .. } = self.flags;
        dynamic
            || discontiguous
            || multifile
            || wrapped
            || self.builtin.is_some()
            || self.clause_count() > 0
    }

    #[inline]
    pub fn clause_count(&self) -> usize {
        self.list.as_ref().map_or(0, |list| list.len())
    }

    /// The clauses as they are now, in order.
    pub fn clauses(&self) -> Vec<Rc<Clause>> {
        self.list.as_ref().map_or_else(Vec::new, |list| list.living())
    }

    pub fn indexes(&self) -> &Indexes {
        &self.indexes
    }

    /// The positions of the arguments that get the caller's module.
    pub fn module_arguments(&self) -> impl Iterator<Item = usize> + '_ {
        use crate::term::atoms::{CARET, COLON, DOUBLE_SLASH};
        let specifiers = self.meta.iter().flatten().enumerate();
        specifiers
            .filter(|(_, spec)| matches!(spec.as_atom(), None | Some(COLON | CARET | DOUBLE_SLASH)))
            .map(|(position, _)| position)
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        marks.atom(self.functor.name());
        self.list.iter().for_each(|list| list.mark_atoms(marks));
    }

    pub(super) fn reset_code(&mut self) {
        self.code_version += 1;
        self.reset_entries();
    }

    fn reset_entries(&self) {
        self.entries.iter().flatten().for_each(|entry| entry.reset());
    }

    /// Whether its clauses need to know the module that called it.
    #[inline]
    pub fn is_transparent(&self) -> bool {
        self.flags.transparent && self.meta.is_none()
    }

    /// Whether the clauses are likely to stay as they are. Those of an incremental predicate never
    /// count as that: each call must go through `Database::select`, which records it.
    #[inline]
    pub fn is_stable(&self) -> bool {
        !self.flags.dynamic || self.calls_until_stable == 0 && !self.flags.incremental
    }

    /// Has the entry code made anew once a dynamic predicate has become stable.
    #[inline]
    pub(super) fn count_call(&mut self) {
        if self.calls_until_stable == 1 {
            self.reset_entries();
        }
        self.calls_until_stable = self.calls_until_stable.saturating_sub(1);
    }

    /// Drops the code if it depends on the clauses, which have just changed.
    #[inline]
    pub(super) fn clauses_changed(&mut self) {
        if self.is_stable() {
            self.reset_entries();
            self.recompilations = (self.recompilations + u8::from(self.flags.dynamic)).min(12);
        }
        if self.flags.dynamic {
            let clauses = self.clause_count().min(1000) as u32;
            self.calls_until_stable =
                (CALLS_PER_CLAUSE * (clauses + 2)) << self.recompilations >> 1;
        }
    }

    pub(super) fn add(&mut self, clause: &Rc<Clause>, end: End) {
        if self.clause_count() == 0 {
            self.flags.single_sided = clause.kind.is_single_sided();
        }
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
