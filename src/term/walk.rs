//! Questions about a whole term: its variables, and whether it is finite.

use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Atom, Heap, Revisits, Term};

impl Heap {
    /// Visits each occurrence of a variable, left to right, until `visit` breaks. In a huge or
    /// cyclic term, occurrences in a shared subterm may be visited only once.
    #[inline]
    pub fn visit_vars(
        &self,
        term: Term,
        mut visit: impl FnMut(Term) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut pending = SmallVec::<[&[Term]; 8]>::new();
        let mut revisits = Revisits::default();
        let mut run = std::slice::from_ref(&term);
        loop {
            let Some((&next, rest)) = run.split_first() else {
                let Some(outer) = pending.pop() else { return ControlFlow::Continue(()) };
                run = outer;
                continue;
            };
            run = rest;
            let next = self.deref(next);
            if next.is_var() {
                visit(next)?;
            } else if next.is_compound() && !revisits.again(self, next, next, self.args(next).len())
            {
                if !run.is_empty() {
                    pending.push(run);
                }
                run = self.args(next);
            }
        }
    }

    /// Whether some atom or compound in the term has a name that `wanted` accepts.
    pub fn has_name(&self, term: Term, wanted: impl Fn(Atom) -> bool) -> bool {
        let mut pending = SmallVec::<[Term; 16]>::from_slice(&[term]);
        let mut revisits = Revisits::default();
        while let Some(next) = pending.pop().map(|next| self.deref(next)) {
            if self.functor(next).is_some_and(|functor| wanted(functor.name())) {
                return true;
            }
            if next.is_compound() && !revisits.again(self, next, next, self.args(next).len()) {
                pending.extend_from_slice(self.args(next));
            }
        }
        false
    }

    pub fn is_ground(&self, term: Term) -> bool {
        self.visit_vars(term, |_| ControlFlow::Break(())).is_continue()
    }

    /// Whether the dereferenced variable occurs in the term.
    pub fn occurs(&self, var: Term, term: Term) -> bool {
        let stop =
            |found| if found == var { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        self.visit_vars(term, stop).is_break()
    }

    /// The distinct variables, in order of first occurrence.
    pub fn variables(&self, term: Term) -> Vec<Term> {
        const SEARCHED: usize = 16;
        let mut found = Vec::new();
        let mut hashed = FxHashSet::default();
        let _ = self.visit_vars(term, |var| {
            let known = found.iter().take(SEARCHED).any(|&seen| seen == var);
            if !known && (found.len() < SEARCHED || hashed.insert(var)) {
                found.push(var);
            }
            ControlFlow::Continue(())
        });
        found
    }

    /// How many compounds and leaves the term has as a tree, if that is at most `most`.
    pub fn tree_size(&self, term: Term, most: usize) -> Option<usize> {
        let mut pending = SmallVec::<[Term; 32]>::new();
        pending.push(term);
        let mut size = 1;
        while let Some(next) = pending.pop() {
            let args = self.args(next);
            size += args.len();
            if size > most {
                self.meter.charge(size);
                return None;
            }
            pending.extend(args.iter().rev().copied().filter(|arg| !arg.is_atomic()));
        }
        self.meter.charge(size);
        Some(size)
    }

    pub fn is_acyclic(&self, term: Term) -> bool {
        // A tree cannot have more nodes than the heap has cells, so this settles most terms.
        if self.tree_size(term, self.top() + 1).is_some() {
            return true;
        }
        let mut finished = FxHashMap::default();
        let mut pending = vec![(self.deref(term), false)];
        while let Some((next, leaving)) = pending.pop() {
            if leaving {
                finished.insert(next, true);
                continue;
            }
            match finished.get(&next) {
                Some(true) => continue,
                Some(false) => return false,
                None => finished.insert(next, false),
            };
            pending.push((next, true));
            let inner = self.args(next).iter().map(|&arg| self.deref(arg));
            pending.extend(inner.filter(|arg| arg.is_compound()).map(|arg| (arg, false)));
        }
        true
    }
}
