//! The predicates that compiled lambdas become. Each is made once, and kept in `system`, where no
//! listing or backtrace shows it.

use rustc_hash::FxHashMap;

use super::Linker;
use crate::compile::Lambda;
use crate::db::{Clause, ClauseKind, End};
use crate::term::{Atom, Functor, Term, atoms};

/// The name of each lambda's predicate, keyed by the lambda and the cells of its clause. None if
/// the lambda's body is not callable.
pub(super) type Lambdas = FxHashMap<(Box<[Term]>, Lambda), Option<Atom>>;

impl Linker<'_> {
    /// Defines `Name(Shared…, Copied…, Parameters…) :- Body`, after a copy of `Copied` if need be.
    pub(super) fn define_lambda(&mut self, source: &Clause, lambda: Lambda) {
        let heap = &mut *self.heap;
        // The lambda's terms point into the stored clause. Copy it to the heap, and move them along.
        let shift = (heap.copy_in(source.term.cells()) as u64) << 3;
        let moved = |term: &Term| {
            if term.is_pointer() { Term::from_bits(term.bits() + shift) } else { *term }
        };
        let [shared, copied, parameters] = [&lambda.shared, &lambda.copied, &lambda.parameters]
            .map(|terms| terms.iter().map(moved).collect::<Vec<_>>());
        let mut fresh = |count: usize| (0..count).map(|_| heap.var()).collect::<Vec<_>>();
        let (originals, mut arguments) = (fresh(copied.len()), fresh(lambda.arguments));
        let mut body = moved(&lambda.body);
        if parameters.len() < arguments.len() {
            body = heap.structure(atoms::CALL, &[&[body], &arguments[parameters.len()..]].concat());
        }
        if copied.is_empty() {
            arguments[..parameters.len()].copy_from_slice(&parameters);
        } else {
            let [left, right] =
                [&arguments[..parameters.len()], &parameters].map(|terms| heap.list(terms));
            let [shared, originals, copied] =
                [&shared, &originals, &copied].map(|terms| heap.list(terms));
            for goal in [
                heap.structure(atoms::EQUALS, &[left, right]),
                heap.make("$copy_unshared", &[shared, originals, copied]),
            ] {
                body = heap.structure(atoms::COMMA, &[goal, body]);
            }
        }
        let name = heap.atoms.intern(&format!("$lambda{}", self.program.auxiliaries.lambdas.len()));
        let arguments = [shared, originals, arguments].concat();
        let head = heap.structure(name, &arguments);
        let predicate = self.program.db.declare(atoms::SYSTEM, Functor::new(name, arguments.len()));
        let clause =
            Clause::new(heap, predicate, lambda.module, (head, body), ClauseKind::Rule, None);
        let defined = clause.ok().map(|clause| self.program.db.add(clause, End::Last));
        self.program
            .auxiliaries
            .lambdas
            .insert((source.term.cells().into(), lambda), defined.map(|_| name));
    }
}
