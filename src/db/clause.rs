//! A clause: its term, stored as data, and the generations in which it is visible.

use std::cell::Cell;

use smallvec::SmallVec;

use super::{PredId, checked_body};
use crate::code::Code;
use crate::error::{Error, Result};
use crate::term::{Atom, Attributes, Cells, Functor, Heap, Stored, Term, atoms};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ClauseKind {
    Fact,
    Rule,
    /// `Head => Body`.
    Match,
    /// `Head, Guard => Body`, whose stored body is `(Guard, Body)`.
    GuardedMatch,
}

impl ClauseKind {
    /// Whether the head only matches the call, binding none of its variables.
    #[inline]
    pub fn is_single_sided(self) -> bool {
        matches!(self, ClauseKind::Match | ClauseKind::GuardedMatch)
    }
}

/// Where a clause was read: the loader's number for the source, a byte offset and a line.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Origin {
    pub source: u32,
    pub offset: u32,
    pub line: u32,
}

pub struct Clause {
    /// The first cells are the head's arguments, then the body unless this is a fact.
    pub term: Stored,
    pub predicate: PredId,
    /// The module the body runs in.
    pub module: Atom,
    pub kind: ClauseKind,
    pub origin: Option<Origin>,
    /// The machine's code for this clause alone, and the predicate's `code_version` it is for.
    pub code: Cell<Option<(Code, u32)>>,
    /// How often the machine has run it from its term instead.
    pub interpreted: Cell<u8>,
    /// It was added before the older clauses, not after them.
    pub(super) is_prepended: bool,
    pub(super) born: u64,
    pub(super) died: Cell<u64>,
}

impl Clause {
    /// `head` has no module prefix. A `Rule` whose body is `true` becomes a `Fact`.
    pub fn new(
        heap: &mut Heap,
        predicate: PredId,
        module: Atom,
        (head, body): (Term, Term),
        mut kind: ClauseKind,
        origin: Option<Origin>,
    ) -> Result<Clause> {
        let mut roots = SmallVec::<[Term; 8]>::from_slice(heap.args(head));
        if kind == ClauseKind::Rule && heap.deref(body) == Term::TRUE {
            kind = ClauseKind::Fact;
        }
        let finite =
            |heap: &Heap, root: Term| !heap.deref(root).is_compound() || heap.is_acyclic(root);
        let require_finite = |heap: &Heap, roots: &[Term]| {
            let is_finite = roots.iter().all(|&root| finite(heap, root));
            if is_finite { Ok(()) } else { Err(Error::representation("cyclic_term")) }
        };
        // A rule is walked before it is stored. For a fact, its copy mostly tells.
        if kind != ClauseKind::Fact {
            require_finite(heap, &[head, body])?;
        }
        let owner = heap.functor(head).unwrap_or(Functor::CALL);
        match heap.matches(body, Functor::COMMA) {
            _ if kind == ClauseKind::Fact => {}
            Some([guard, body]) if kind == ClauseKind::GuardedMatch => {
                let guard = super::guards::stored_guard(heap, head, guard);
                let parts = [checked_body(heap, guard, owner)?, checked_body(heap, body, owner)?];
                roots.push(heap.structure(atoms::COMMA, &parts));
            }
            _ => roots.push(checked_body(heap, body, owner)?),
        }
        let term = heap.store_all(&roots, Attributes::Drop);
        if kind == ClauseKind::Fact && term.may_be_cyclic() {
            require_finite(heap, &roots)?;
        }
        let (code, died) = (Cell::new(None), Cell::new(u64::MAX));
        Ok(Clause {
            term,
            predicate,
            module,
            kind,
            origin,
            code,
            interpreted: Cell::new(0),
            is_prepended: false,
            born: 0,
            died,
        })
    }

    #[inline]
    pub fn cells(&self) -> Cells<'_> {
        Cells(self.term.cells())
    }

    /// A fresh copy of the head, without a module, and of the body. `functor` is the predicate's.
    pub fn load(&self, heap: &mut Heap, functor: Functor) -> (Term, Term) {
        let start = heap.copy_in(self.term.cells());
        let end = start + functor.arity();
        let body = if self.kind == ClauseKind::Fact { Term::TRUE } else { heap[end] };
        if functor.arity() == 0 {
            return (functor.name().into(), body);
        }
        let head = heap.open(functor);
        (start..end).for_each(|place| _ = heap.push_cell(heap[place]));
        (head, body)
    }

    #[inline]
    pub fn is_erased(&self) -> bool {
        self.died.get() != u64::MAX
    }

    pub(super) fn erased_in(&self) -> Option<u64> {
        self.is_erased().then(|| self.died.get())
    }

    #[inline]
    pub(super) fn is_visible(&self, generation: u64) -> bool {
        self.born <= generation && generation < self.died.get()
    }

    /// False if some argument's outermost symbol differs from the head's.
    #[inline(always)]
    pub fn may_match(&self, cells: Cells, args: &[Term]) -> bool {
        let own = self.cells();
        for (&arg, &pattern) in args.iter().zip(own.0) {
            if arg == pattern && !arg.is_pointer() || pattern.is_var() {
                continue;
            }
            let arg = cells.deref(arg);
            let matches = arg.is_var()
                || if pattern.is_pointer() {
                    own.key(pattern) == cells.key(arg)
                } else {
                    arg == pattern
                };
            if !matches {
                return false;
            }
        }
        true
    }

    pub fn bytes(&self) -> usize {
        size_of::<Clause>() + 48 + self.term.bytes()
    }
}
