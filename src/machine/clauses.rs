//! Going through clauses as data: for `clause/2`, `retract/1`, and calls of dynamic or very large
//! predicates.

use std::rc::Rc;

use super::stack::choice;
use super::{ChoiceState, Control, Machine};
use crate::code::{Code, Premise};
use crate::db::{Clause, ClauseKind, Cursor, PredId, map_goals};
use crate::error::{Error, Part, Result};
use crate::term::{Atom, Attributes, Functor, Heap, Term, atoms};

/// What to do with one clause. It finds the head and the other terms in `m.args`.
pub type Visit = fn(&mut Machine, &Rc<Clause>) -> Result<Control>;

/// What a call that is going through a clause list knows of its predicate.
#[derive(Clone, Copy)]
pub(super) struct ListCall {
    predicate: PredId,
    /// Running out of clauses is an error.
    must_match: bool,
    /// The caller's module, if the predicate is transparent.
    context: Option<Atom>,
}

/// The goal, after one that builds its arguments anew.
///
/// Compiled code builds the terms written in a goal each time that the goal is reached. A body that
/// is copied as a whole has built them once, and `nb_setarg/3` can tell the difference.
fn rebuilding_arguments(heap: &mut Heap, goal: Term) -> Term {
    let (module, plain) = heap.strip_module(atoms::NIL, goal);
    let has_terms = heap.args(plain).iter().any(|&arg| heap.deref(arg).is_compound());
    let Some(functor) = heap.functor(plain).filter(|&it| has_terms && it != Functor::COLON) else {
        return goal;
    };
    let variables = heap.variables(plain);
    let (variables, mut rebuilt) = (heap.list(&variables), heap.skeleton(functor));
    let [written, wanted] = [plain, rebuilt].map(|goal| heap.pair(variables, goal));
    let template = heap.duplicate(written, Attributes::Drop);
    let rebuild = heap.make("$rebuild", &[template, wanted]);
    if module != atoms::NIL {
        rebuilt = heap.structure(atoms::COLON, &[module.into(), rebuilt]);
    }
    heap.structure(atoms::COMMA, &[rebuild, rebuilt])
}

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
                Some(ChoiceState::Clauses(cursor, visit)) => m.visit_next(cursor, visit),
                _ => Ok(Control::Fail),
            });
            self.attach_state(ChoiceState::Clauses(cursor, visit));
        }
        visit(self, &clause)
    }

    /// Calls a predicate whose clauses are picked from its list. The arguments are in registers.
    #[inline]
    pub(super) fn run_clause_list(&mut self, id: PredId) -> Result<Control> {
        let predicate = &self.program.db[id];
        let arity = predicate.functor.arity();
        let call = ListCall {
            predicate: id,
            must_match: predicate.flags.single_sided,
            context: predicate.is_transparent().then_some(self.context),
        };
        let (cells, args) = (self.exec.heap.cells(), &self.x[..arity]);
        let mut cursor = self.program.db.select(id, cells, args);
        let (clause, barrier) = (cursor.next(cells, args), self.mark());
        if clause.is_some() && (!cursor.is_done() || call.must_match) {
            self.exec.save_in_choice(self.exec.fixed.retry_clause_list, &self.x[..arity]);
            self.attach_state(ChoiceState::Call(cursor, call));
        }
        self.run_clause(clause, arity, call, barrier)
    }

    pub(super) fn retry_clause_list(&mut self) -> Result<Control> {
        let at = self.backtrack();
        let arity = self.stack.get(at, choice::COUNT);
        (0..arity).for_each(|n| self.x[n] = self.stack.get(at, choice::term(n)));
        // The cursor stays where it is for as long as clauses are left.
        let states = &mut self.exec.choice_states;
        while states.pop_if(|(owner, _)| *owner > at).is_some() {}
        let Some((_, ChoiceState::Call(cursor, call))) = states.last_mut().filter(|it| it.0 == at)
        else {
            return Ok(Control::Fail);
        };
        let (clause, call) = (cursor.next(self.exec.heap.cells(), &self.x[..arity]), *call);
        let barrier = self.exec.stack.choice().mark();
        if clause.is_some() && (!cursor.is_done() || call.must_match) {
            let again =
                self.exec.save_in_choice(self.exec.fixed.retry_clause_list, &self.x[..arity]);
            self.exec.choice_states.last_mut().into_iter().for_each(|(owner, _)| *owner = again);
        } else {
            states.pop();
        }
        self.run_clause(clause, arity, call, barrier)
    }

    /// Runs the clause that a cursor gave. Its cuts go back to the mark `barrier`.
    #[inline(always)]
    fn run_clause(
        &mut self,
        clause: Option<Rc<Clause>>,
        arity: usize,
        call: ListCall,
        barrier: Term,
    ) -> Result<Control> {
        let Some(clause) = clause else {
            if !call.must_match {
                return Ok(Control::Fail);
            }
            let goal = self.goal_in_registers(call.predicate);
            return Err(self.no_matching_rule(call.predicate, goal));
        };
        if clause.kind == ClauseKind::Fact {
            return Ok(self.unify_arguments(&clause, arity, |m, n| m.x[n])?.is_some().into());
        }
        if call.context.is_none()
            && let Some(code) = self.clause_code(&clause)
        {
            (self.cut_barrier, self.next) = (barrier, code);
            return Ok(Control::Jump);
        }
        self.run_rule_from_term(&clause, call.context, barrier)
    }

    #[inline]
    fn clause_code(&mut self, clause: &Rc<Clause>) -> Option<Code> {
        match clause.code.get() {
            Some((code, version)) if version == self.program.db[clause.predicate].code_version => {
                Some(code)
            }
            _ => {
                let code = self.linker().compile_clause(clause);
                self.restore_slack();
                code.inspect(|&code| self.note_new_code(code))
            }
        }
    }

    /// `context` is the caller's module, if the predicate is transparent.
    fn run_rule_from_term(
        &mut self,
        clause: &Clause,
        context: Option<Atom>,
        barrier: Term,
    ) -> Result<Control> {
        let arity = self.program.db[clause.predicate].functor.arity();
        let start = self.heap.copy_in(clause.term.cells());
        let mut body = self.runnable_body(clause, self.heap[start + arity]);
        if let Some(context) = context {
            body = self.in_context(body, context);
        }
        for n in 0..arity {
            let (pattern, argument) = (self.heap[start + n], self.x[n]);
            let is_match = match clause.kind.is_single_sided() {
                true => self.match_instance(pattern, argument, start),
                false => self.unify(argument, pattern)?,
            };
            if !is_match {
                return Ok(Control::Fail);
            }
        }
        self.then_body(clause.module, body, barrier);
        Ok(Control::Succeed)
    }

    /// Has a checked body run next, whose cuts go back to the mark `barrier`.
    pub fn then_body(&mut self, module: Atom, body: Term, barrier: Term) {
        self.context = module;
        if !self.optimises_last_calls() {
            self.then(&[], |_| Ok(Control::Succeed));
        }
        self.then(&[body, barrier], Machine::solve_step);
    }

    /// A goal that does what compiled code would do for this fresh copy of a clause's body.
    pub fn runnable_body(&mut self, clause: &Clause, mut body: Term) -> Term {
        let (heap, db) = (&mut self.exec.heap, &self.program.db);
        if clause.kind.is_single_sided() {
            let guarded = heap
                .matches(body, Functor::COMMA)
                .filter(|_| clause.kind == ClauseKind::GuardedMatch);
            let [guard, rest] = guarded.unwrap_or([Term::TRUE, body]);
            body = heap.structure(atoms::COMMA, &[atoms::CUT.into(), rest]);
            if guarded.is_some() {
                body = heap.structure(atoms::COMMA, &[guard, body]);
            }
        }
        if db.holds(Premise::NoMutation) || db.is_library(clause.module) {
            return body;
        }
        map_goals(heap, body, rebuilding_arguments)
    }

    /// The error for a goal that no `=>` rule matches.
    #[cold]
    pub fn no_matching_rule(&self, id: PredId, goal: Term) -> Error {
        let (module, functor) = (self.program.db[id].module, self.program.db[id].functor);
        let [goal, culprit] = [Part::from(goal), functor.into()]
            .map(|part| if module == atoms::USER { part } else { part.in_module(module) });
        Error::existence("matching_rule", goal).with_culprit(culprit)
    }

    /// A fresh copy of a clause's head, without a module, and of its body.
    pub fn load_clause(&mut self, clause: &Clause) -> (Term, Term) {
        clause.load(&mut self.exec.heap, self.program.db[clause.predicate].functor)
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
