//! Going through clauses as data: for `clause/2`, `retract/1`, and calls of dynamic or very large
//! predicates.

use std::rc::Rc;

use super::{Control, Machine, Owned};
use crate::db::{Clause, ClauseKind, Cursor, PredId};
use crate::error::Result;
use crate::term::{Cells, Term};

/// What to do with one clause. It finds the head and the other terms in `m.args`.
pub type Visit = fn(&mut Machine, &Rc<Clause>) -> Result<Control>;

impl Machine {
    /// Visits, on backtracking, each clause that may match the head `terms[0]`. No choice point is
    /// left at the last.
    #[inline]
    pub fn each_clause(
        &mut self,
        predicate: PredId,
        terms: &[Term; 3],
        visit: Visit,
    ) -> Result<Control> {
        self.args[..3].copy_from_slice(terms);
        let cursor = self.db.select(predicate, Cells(&self.heap.cells), self.heap.args(terms[0]));
        self.visit_next(cursor, visit)
    }

    fn visit_next(&mut self, mut cursor: Cursor, visit: Visit) -> Result<Control> {
        let terms = [self.args[0], self.args[1], self.args[2]];
        let next = cursor.next(Cells(&self.heap.cells), self.heap.args(terms[0]));
        let Some(clause) = next else { return Ok(Control::Fail) };
        if !cursor.is_done() {
            self.retry(&terms, |m| match m.retry_state.take() {
                Some(Owned::Clauses(cursor, visit)) => m.visit_next(cursor, visit),
                _ => Ok(Control::Fail),
            });
            self.own(Owned::Clauses(cursor, visit));
        }
        visit(self, &clause)
    }

    /// A fresh copy of a clause's head, without a module, and of its body.
    pub fn load_clause(&mut self, clause: &Clause) -> (Term, Term) {
        let functor = self.db[clause.predicate].functor;
        let start = self.heap.copy_in(clause.term.cells());
        let body = self.body_at(clause, start + functor.arity());
        if functor.arity() == 0 {
            return (functor.name().into(), body);
        }
        let head = self.heap.open(functor);
        self.heap.cells.extend_from_within(start..start + functor.arity());
        (head, body)
    }

    fn body_at(&self, clause: &Clause, place: usize) -> Term {
        if clause.kind == ClauseKind::Fact { Term::TRUE } else { self.heap.cells[place] }
    }

    /// Unifies `head`'s arguments with a fresh copy of the clause's. Gives the copy's body.
    pub fn unify_head(&mut self, clause: &Clause, head: Term) -> Result<Option<Term>> {
        let places = Cells(&self.heap.cells).places(self.heap.deref(head));
        self.unify_arguments(clause, places.len(), |m, n| m.heap.cells[places.start + n])
    }

    #[inline]
    pub(super) fn unify_arguments(
        &mut self,
        clause: &Clause,
        arity: usize,
        argument: impl Fn(&Machine, usize) -> Term,
    ) -> Result<Option<Term>> {
        let stored = clause.term.cells();
        // Only an argument that points into the clause needs the copy.
        let mut start = None;
        for (n, &pattern) in stored[..arity].iter().enumerate() {
            let own = if pattern.is_pointer() {
                let start = *start.get_or_insert_with(|| self.heap.copy_in(stored));
                self.heap.cells[start + n]
            } else {
                pattern
            };
            if !self.unify(argument(self, n), own)? {
                return Ok(None);
            }
        }
        if clause.kind == ClauseKind::Fact {
            return Ok(Some(Term::TRUE));
        }
        let start = start.unwrap_or_else(|| self.heap.copy_in(stored));
        Ok(Some(self.body_at(clause, start + arity)))
    }
}
