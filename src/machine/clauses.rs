//! Going through clauses as data: for `clause/2`, `retract/1`, and calls of dynamic or very large
//! predicates.

use std::rc::Rc;

use super::stack::choice;
use super::{Control, Machine, Owned};
use crate::db::{Clause, ClauseKind, Cursor, PredId};
use crate::error::Result;
use crate::term::Term;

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
        let cursor = self.program.db.select(
            predicate,
            self.exec.heap.cells(),
            self.exec.heap.args(terms[0]),
        );
        self.visit_next(cursor, visit)
    }

    fn visit_next(&mut self, mut cursor: Cursor, visit: Visit) -> Result<Control> {
        let terms = [self.args[0], self.args[1], self.args[2]];
        let next = cursor.next(self.heap.cells(), self.heap.args(terms[0]));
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

    /// Goes on with the clauses of `goal`'s predicate, even if it is tabled.
    pub fn call_clauses(&mut self, predicate: PredId, goal: Term) -> Result<Control> {
        self.x
            .iter_mut()
            .zip(self.exec.heap.args(goal))
            .for_each(|(register, &arg)| *register = arg);
        self.run_table(predicate)
    }

    /// Calls a predicate whose clauses are picked from its table. The arguments are in registers.
    #[inline]
    pub(super) fn run_table(&mut self, predicate: PredId) -> Result<Control> {
        let arity = self.program.db[predicate].functor.arity();
        let cursor = self.program.db.select(predicate, self.exec.heap.cells(), &self.x[..arity]);
        self.run_next_clause(cursor, arity)
    }

    pub(super) fn retry_table(&mut self) -> Result<Control> {
        let at = self.backtrack();
        let arity = self.stack.get(at, choice::COUNT) as usize;
        (0..arity).for_each(|n| self.x[n] = self.stack.term(at, choice::TERMS + n));
        match self.take_owned(at) {
            Some(Owned::Table(cursor)) => self.run_next_clause(cursor, arity),
            _ => Ok(Control::Fail),
        }
    }

    #[inline]
    fn run_next_clause(&mut self, mut cursor: Cursor, arity: usize) -> Result<Control> {
        let Some(clause) = cursor.next(self.heap.cells(), &self.x[..arity]) else {
            return Ok(Control::Fail);
        };
        let barrier = self.mark();
        if !cursor.is_done() {
            let at = self.exec.open_choice(self.exec.fixed.retry_table, arity);
            (0..arity).for_each(|n| self.exec.stack.set(at, choice::TERMS + n, self.x[n].bits()));
            self.own(Owned::Table(cursor));
        }
        if clause.kind != ClauseKind::Fact
            && let Some(code) = self.clause_code(&clause)
        {
            (self.cut_barrier, self.next) = (barrier, code);
            return Ok(Control::Jump);
        }
        Ok(match self.unify_arguments(&clause, arity, |m, n| m.x[n])? {
            None => Control::Fail,
            Some(Term::TRUE) => Control::Succeed,
            Some(body) => {
                self.context = clause.module;
                self.then(&[body, barrier], Machine::solve_step);
                Control::Succeed
            }
        })
    }

    /// A fresh copy of a clause's head, without a module, and of its body.
    pub fn load_clause(&mut self, clause: &Clause) -> (Term, Term) {
        let functor = self.program.db[clause.predicate].functor;
        let start = self.heap.copy_in(clause.term.cells());
        let body = self.body_at(clause, start + functor.arity());
        if functor.arity() == 0 {
            return (functor.name().into(), body);
        }
        let head = self.heap.open(functor);
        self.heap.raw_cells().extend_from_within(start..start + functor.arity());
        (head, body)
    }

    fn body_at(&self, clause: &Clause, place: usize) -> Term {
        if clause.kind == ClauseKind::Fact { Term::TRUE } else { self.heap[place] }
    }

    /// Unifies `head`'s arguments with a fresh copy of the clause's. Gives the copy's body.
    pub fn unify_head(&mut self, clause: &Clause, head: Term) -> Result<Option<Term>> {
        let places = self.heap.cells().places(self.heap.deref(head));
        self.unify_arguments(clause, places.len(), |m, n| m.heap[places.start + n])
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
            let unified = if pattern.is_pointer() {
                let start = *start.get_or_insert_with(|| self.heap.copy_in(stored));
                self.exec.unify(argument(self, n), self.exec.heap[start + n])?
            } else {
                self.exec.unify_unchecked(argument(self, n), pattern)
            };
            if !unified {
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
