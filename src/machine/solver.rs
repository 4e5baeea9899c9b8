//! What the machine does for the finite-domain solver: marks its trail, lets copies take their
//! constraints along, and has the collector treat its variables' owners as weak references.

use std::num::NonZeroU64;

use super::stack::{ChoiceRef, choice};
use super::trail::{ASSIGNMENT, SOLVER, UNDO};
use super::{Machine, Native};
use crate::fd::{Solver, Var};
use crate::term::{Functor, Heap, Tag, Term, atoms};

/// The solver is not worth compacting below this size.
const MIN_COMPACTED_BYTES: usize = 4 << 20;

/// How many calls a reclamation waits for the choice points above the waste to go.
const PATIENCE: u32 = 20_000;

/// The parts of the bridge to the solver that the machine calls.
#[derive(Clone, Copy)]
pub struct SolverHooks {
    /// Rewrites the attributes that refer to the solver so that a copy of a term can stand alone.
    /// Gives each cell it overwrote with its old content.
    pub make_portable: fn(&mut Machine, Term) -> Vec<(usize, Term)>,
    /// Drops what is unreachable.
    pub reclaim: Native,
}

impl Machine {
    /// The solver, to change. Backtracking undoes the changes.
    #[inline]
    pub fn solver(&mut self) -> &mut Solver {
        if self.solver_entry <= self.stack.get(self.stack.choice(), choice::TRAIL) {
            let mark = self.fd.mark();
            self.push_wide(mark as u64, SOLVER);
            self.solver_entry = self.trail.len();
        }
        &mut self.fd
    }

    /// The solver's first mark since the latest choice point.
    pub fn solver_mark(&self) -> Option<usize> {
        self.oldest_mark(self.stack.get(self.stack.choice(), choice::TRAIL)..self.trail.len())
    }

    fn oldest_mark(&self, stretch: std::ops::Range<usize>) -> Option<usize> {
        let (mut words, mut oldest) = (self.trail[stretch].iter().rev(), None);
        while let Some(entry) = words.next() {
            match entry & 7 {
                SOLVER => oldest = words.next().map(|&mark| mark as usize),
                ASSIGNMENT | UNDO => _ = words.next(),
                _ => {}
            }
        }
        oldest
    }

    /// Runs `copy`, which copies `term` with its attributes, so that constraints are copied too.
    #[inline]
    pub fn with_constraints<T>(&mut self, term: Term, copy: impl FnOnce(&mut Heap) -> T) -> T {
        self.with_portable_constraints(term, |m| copy(&mut m.heap))
    }

    /// As `with_constraints`, for a copy that needs more than the heap.
    #[inline]
    pub fn with_portable_constraints<T>(
        &mut self,
        term: Term,
        copy: impl FnOnce(&mut Machine) -> T,
    ) -> T {
        let overwritten = match self.solver_hooks {
            Some(hooks) if self.fd.vars().len() > 0 && !self.heap.is_ground(term) => {
                (hooks.make_portable)(self, term)
            }
            _ => Vec::new(),
        };
        let result = copy(self);
        for (cell, content) in overwritten.into_iter().rev() {
            self.heap.set_cell(cell, content);
        }
        result
    }

    /// If the solver has grown enough, has the heap collected and then the solver reclaimed.
    pub(super) fn reclaim_solver_if_due(&mut self) {
        let Some(hooks) = self.solver_hooks else { return };
        let bytes = self.fd.bytes();
        self.solver_bytes = self.solver_bytes.min(bytes);
        // The collection reads the whole heap, so it must be as rare as that is large.
        let growth = MIN_COMPACTED_BYTES.max(self.collector.old * 4).max(self.solver_bytes);
        if bytes - self.solver_bytes > growth.min(self.stack_limit() / 8) {
            self.solver_bytes = bytes;
            self.solver_wait = Some((self.choice_with_most_marks(), PATIENCE));
        }
        // Only what is younger than the latest choice point can go. A loop that posts constraints
        // under `once/1` is nearly always inside that, so wait until it is out.
        let Some((choice, patience)) = self.solver_wait else { return };
        let is_time = self.stack.choice() <= choice || patience == 0;
        self.solver_wait = (!is_time).then(|| (choice, patience - 1));
        self.refuel();
        if is_time {
            self.collector.wants_full = true;
            self.then(&[], hooks.reclaim);
        }
    }

    /// Each choice point that is cut leaves its mark in the solver, above the one that remains.
    fn choice_with_most_marks(&self) -> ChoiceRef {
        let (mut best, mut most) = (self.stack.choice(), 1);
        let (mut end, mut newer) = (self.trail.len(), self.fd.marks());
        for at in self.stack.choices() {
            let start = self.stack.get(at, choice::TRAIL);
            let oldest = self.oldest_mark(start..end).unwrap_or(newer);
            if newer.saturating_sub(oldest) > most {
                (best, most) = (at, newer - oldest);
            }
            (end, newer) = (start, oldest);
        }
        best
    }
}

/// The Prolog variable that a solver variable belongs to, not dereferenced.
pub fn owner(solver: &Solver, x: Var) -> Option<Term> {
    solver.owner(x).map(|word| Term::from_bits(word.get()))
}

/// Whether this variable, or one it is bound to, has an attribute besides the solver's.
fn has_hooks(heap: &Heap, mut var: Term) -> bool {
    while var.is_var() {
        let chain = var.is(Tag::Attributed).then(|| heap[var.index() + 1]);
        if let Some([module, _, rest]) = chain.and_then(|chain| heap.matches(chain, Functor::ATT))
            && (module != atoms::CLPFD.into() || rest != Term::NIL)
        {
            return true;
        }
        let next = heap[var.index()];
        if next == std::mem::replace(&mut var, next) {
            break;
        }
    }
    false
}

/// The owners that are needed even if Prolog cannot reach them: those that goals wait on, and
/// those whose binding the solver has yet to hear of.
pub(super) fn strong_owners(heap: &Heap, solver: &Solver) -> impl Iterator<Item = Term> {
    solver.vars().filter_map(move |x| {
        let unheard =
            |var| !heap.deref(var).is_var() && !solver.domains().is_fixed(solver.resolve(x));
        owner(solver, x).filter(|&var| unheard(var) || has_hooks(heap, var))
    })
}

pub(super) fn owners(solver: &Solver) -> impl Iterator<Item = Term> {
    solver.vars().filter_map(move |x| owner(solver, x))
}

/// Replaces each owner by where it has moved to, if anywhere.
pub(super) fn move_owners(solver: &mut Solver, moved: impl Fn(Term) -> Option<Term>) {
    for x in solver.vars() {
        let place = owner(solver, x).and_then(&moved);
        solver.set_owner(x, place.and_then(|var| NonZeroU64::new(var.bits())));
    }
}
