//! Copies of a library's loops, such as `maplist/3`, that call one known closure directly.
//!
//! A copy takes the closure's own arguments, last, in place of the closure. It is made from the
//! library's clauses, so the library alone says what a loop means. Each is made once, and kept for
//! as long as its closure: see `lambdas`.

use rustc_hash::FxHashMap;

use super::Linker;
use crate::db::{Clause, End, PredId};
use crate::term::{Atom, Functor, Term, atoms};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Loop {
    pub predicate: PredId,
    /// Which of its arguments is the closure.
    pub position: usize,
    pub module: Atom,
    pub closure: Functor,
}

/// The copy of each loop. None if some clause's head looks inside the closure.
pub(super) type CopiedLoops = FxHashMap<Loop, Option<PredId>>;

impl Linker<'_> {
    pub(super) fn copy_loop(&mut self, wanted: Loop) -> Option<PredId> {
        if let Some(&known) = self.program.auxiliaries.loops.get(&wanted) {
            return known;
        }
        let (original, clauses) =
            (&self.program.db[wanted.predicate], self.program.db[wanted.predicate].clauses());
        let arity = original.functor.arity() - 1 + wanted.closure.arity();
        let passes_on = !clauses.is_empty()
            && clauses.iter().all(|clause| clause.cells().at(wanted.position).is_var());
        let id = passes_on.then(|| self.declare_auxiliary("$loop", arity));
        self.program.auxiliaries.loops.insert(wanted, id);
        for clause in clauses {
            let parts = self.copy_clause(&clause, wanted, self.program.db[id?].functor.name());
            let copy = Clause::new(self.heap, id?, clause.module, parts, clause.kind, None);
            self.program.db.add(copy.expect("goals were replaced by goals"), End::Last);
        }
        id
    }

    /// The head and the body, changed in a copy that nothing else sees.
    fn copy_clause(&mut self, clause: &Clause, wanted: Loop, name: Atom) -> (Term, Term) {
        let (head, body) = clause.load(self.heap, self.program.db[clause.predicate].functor);
        let closure = self.heap.arg(head, wanted.position);
        let held: Vec<Term> = (0..wanted.closure.arity()).map(|_| self.heap.var()).collect();
        let without = |m: &Linker, goal: Term, position: usize| {
            let mut args = m.heap.args(goal).to_vec();
            args.remove(position);
            args
        };
        let qualified = |m: &mut Linker, args: &[Term]| {
            let name = wanted.closure.name();
            let goal = if args.is_empty() { name.into() } else { m.heap.structure(name, args) };
            m.heap.structure(atoms::COLON, &[wanted.module.into(), goal])
        };

        let root = self.heap.push_cell(body);
        let mut pending = vec![root];
        while let Some(place) = pending.pop() {
            let cells = self.heap.cells();
            let goal = cells.at(place);
            let Some(functor) = cells.functor(goal) else { continue };
            if functor.is_control() {
                pending.extend(cells.places(goal));
                continue;
            }
            let Some(position) = cells.args(goal).position(|arg| arg == closure) else { continue };
            let others = without(self, goal, position);
            if functor.name() == atoms::CALL && position == 0 {
                let goal = qualified(self, &[&held[..], &others].concat());
                self.heap.set_cell(place, goal);
            } else if let Some(predicate) = self.program.db.local(clause.module, functor)
                && let Some(inner) = self.copy_loop(Loop { predicate, position, ..wanted })
            {
                let (name, args) =
                    (self.program.db[inner].functor.name(), [&others[..], &held].concat());
                let goal = self.heap.structure(name, &args);
                self.heap.set_cell(place, goal);
            }
        }
        let args = [&without(self, head, wanted.position)[..], &held].concat();
        // Any other use of the closure in the clause gets the closure rebuilt from its arguments.
        let goal = qualified(self, &held);
        self.heap.set_cell(closure.index(), goal);
        (self.heap.structure(name, &args), self.heap[root])
    }
}
