//! Questions about a whole term: its variables, and whether it is finite.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::{Atom, Heap, Revisits, Seen, Term};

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
        let (cells, mut run) = (self.cells(), std::slice::from_ref(&term));
        loop {
            let Some((&next, rest)) = run.split_first() else {
                let Some(outer) = pending.pop() else { return ControlFlow::Continue(()) };
                run = outer;
                continue;
            };
            run = rest;
            let next = cells.deref(next);
            if next.is_var() {
                visit(next)?;
            } else if next.is_compound()
                && let args = &cells.0[cells.places(next)]
                && !revisits.again(self, next, next, args.len())
            {
                // An empty run is not kept, so a long list needs no room.
                if !run.is_empty() {
                    pending.push(run);
                }
                run = args;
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
        let mut later = Seen::default();
        let _ = self.visit_vars(term, |var| {
            let known = found.iter().take(SEARCHED).any(|&seen| seen == var);
            if !known && (found.len() < SEARCHED || later.insert(self, var)) {
                found.push(var);
            }
            ControlFlow::Continue(())
        });
        found
    }

    /// The variables in order of first occurrence, each with whether that is its only one.
    pub fn occurrences(&self, term: Term) -> impl ExactSizeIterator<Item = (Term, bool)> + use<> {
        let [mut met, mut repeated, mut entered, mut reentered] = <[Seen; 4]>::default();
        let mut pending = SmallVec::<[&[Term]; 8]>::new();
        pending.push(std::slice::from_ref(&term));
        let (mut variables, mut steps) = (Vec::new(), 0);
        while let Some((&next, rest)) = pending.pop().and_then(<[Term]>::split_first) {
            pending.extend((!rest.is_empty()).then_some(rest));
            steps += 1;
            let (next, args) = (self.deref(next), self.args(next));
            if next.is_var() && met.insert(self, next) {
                variables.push(next);
            } else if next.is_var() {
                repeated.insert(self, next);
            // Two visits to a shared part show that its variables are repeated; more add nothing.
            } else if !args.is_empty()
                && (entered.insert(self, next) || reentered.insert(self, next))
            {
                pending.push(args);
            }
        }
        self.meter.charge(4 * steps);
        variables.into_iter().map(move |var| (var, !repeated.contains(var)))
    }

    /// How many compounds and leaves the term has as a tree, if that is at most `most`.
    pub fn tree_size(&self, term: Term, most: usize) -> Option<usize> {
        let mut pending = SmallVec::<[&[Term]; 16]>::new();
        let (cells, mut run, mut size) = (self.cells(), std::slice::from_ref(&term), 1);
        while size <= most {
            let Some((&next, rest)) = run.split_first() else {
                let Some(outer) = pending.pop() else { break };
                run = outer;
                continue;
            };
            let args = &cells.0[cells.places(cells.deref(next))];
            if !args.is_empty() && !rest.is_empty() {
                pending.push(rest);
            }
            size += args.len();
            run = if args.is_empty() { rest } else { args };
        }
        self.meter.charge(size);
        (size <= most).then_some(size)
    }

    pub fn is_acyclic(&self, term: Term) -> bool {
        // A tree cannot have more nodes than the heap has cells, so this settles most terms.
        if self.tree_size(term, self.top() + 1).is_some() {
            return true;
        }
        let mut is_acyclic = true;
        self.visit_compounds(term, |_| false, |_, closes_cycle| is_acyclic &= !closes_cycle);
        is_acyclic
    }

    /// Walks depth first, and not into compounds below the root for which `is_cut` holds. `visit`
    /// gets each compound with false as it is entered, and with true when a cycle leads back to it.
    pub fn visit_compounds(
        &self,
        term: Term,
        is_cut: impl Fn(Term) -> bool,
        mut visit: impl FnMut(Term, bool),
    ) {
        let (mut entered, mut left) = (Seen::default(), Seen::default());
        // Each compound that has been entered and not left, and the position of its next argument.
        let mut path = vec![(self.deref(term), 0)];
        entered.insert(self, path[0].0);
        visit(path[0].0, false);
        let mut steps = 0;
        while let Some((current, position)) = path.last_mut() {
            steps += 1;
            let Some(arg) = self.args(*current).get(*position).map(|&arg| self.deref(arg)) else {
                left.insert(self, *current);
                path.pop();
                continue;
            };
            *position += 1;
            if !arg.is_compound() || is_cut(arg) {
                continue;
            }
            if entered.insert(self, arg) {
                visit(arg, false);
                path.push((arg, 0));
            } else if !left.contains(arg) {
                visit(arg, true);
            }
        }
        self.meter.charge(4 * steps);
    }
}
