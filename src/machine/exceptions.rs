//! Throwing and catching.
//!
//! `catch/3` is a frame and a choice point. It is active while its frame is an ancestor of the
//! current one, so leaving and re-entering it by backtracking needs no bookkeeping.

use super::stack::{FrameRef, Record, choice, frame};
use super::{Control, Machine, Outcome};
use crate::error::{Error, ErrorKind, Part, Result};
use crate::term::{Attributes, Cells, Functor, Stored, Term};

impl Machine {
    /// Has what this built-in goes on with run as the goal of `catch/3`.
    pub fn push_catch(&mut self, catcher: Term, recovery: Term) {
        self.then(&[], |m| {
            if let Some(at) = m.own_choice(m.fixed.catch) {
                m.exec.cut_to(m.exec.stack.get(at, choice::PREVIOUS));
            }
            Ok(Control::Succeed)
        });
        self.exec.push_choice(self.exec.fixed.catch, &[catcher, recovery], |_| Ok(Control::Fail));
    }

    /// The term that an error is thrown as.
    pub fn error_term(&mut self, error: Error) -> Term {
        let part = match error.into_kind() {
            ErrorKind::Iso { formal, culprit: None, message: None } => {
                Part::Compound("error", vec![formal, Part::Var])
            }
            ErrorKind::Iso { formal, culprit, message } => {
                let context = Part::Compound(
                    "context",
                    [culprit, message].map(|part| part.unwrap_or(Part::Var)).into(),
                );
                Part::Compound("error", vec![formal, context])
            }
            ErrorKind::Ball(part) | ErrorKind::Abort(part) => part,
            ErrorKind::Halt(status) => Part::Compound("halt", vec![i64::from(status).into()]),
        };
        part.build(&mut self.heap)
    }

    #[cold]
    pub(super) fn throw(&mut self, error: Error) -> Result<Control> {
        let error = self.reason_for_stop(error);
        let aborts = match *error.kind() {
            ErrorKind::Halt(status) => return self.stop(Outcome::Halt(status)),
            ErrorKind::Abort(_) => true,
            _ => false,
        };
        let by_program = matches!(error.kind(), ErrorKind::Ball(_));
        let term = self.error_term(error);
        let ball = self.with_constraints(term, |heap| heap.store(term, Attributes::Keep));
        if self.heap.functor(term) == Some(Functor::ERROR) {
            self.record_backtrace(&ball, by_program);
        }
        self.raised_at = crate::code::Code::NONE;
        // A second abort means that a cleanup is what will not end.
        let skip_cleanups = aborts && std::mem::replace(&mut self.aborting, true);
        self.unwind(ball, aborts, skip_cleanups)
    }

    fn unwind(&mut self, ball: Stored, aborts: bool, skip_cleanups: bool) -> Result<Control> {
        let mut ancestor = self.stack.frame();
        let mut due = std::mem::take(&mut self.events.due);
        if let Some(goal) = due.pop() {
            // A cut has already removed this cleanup's choice point.
            self.events.due = due;
            let term = self.heap.load(&ball);
            return Ok(self.clean_up_and_rethrow(goal, term, aborts));
        }
        loop {
            let at = self.stack.choice();
            let (kind, home) =
                (self.stack.get(at, choice::ALTERNATIVE), self.stack.get(at, choice::FRAME));
            while ancestor > home {
                ancestor = self.stack.get(ancestor, frame::PARENT);
            }
            if kind == self.fixed.barrier {
                self.unwind_choice();
                self.stack.set_choice(at);
                self.aborting = false;
                return self.stop(if aborts {
                    Outcome::Abort(ball)
                } else {
                    Outcome::Exception(ball)
                });
            } else if kind == self.fixed.cleanup && !skip_cleanups {
                self.unwind_choice();
                let term = self.heap.load(&ball);
                let reason = self.heap.make(
                    if ancestor == home { "exception" } else { "external_exception" },
                    &[term],
                );
                let goal = self.cleanup_goal(at, reason);
                // An exited cleanup's own ancestors may include a catch that has exited too.
                self.return_to(ancestor);
                return Ok(self.clean_up_and_rethrow(goal, term, aborts));
            } else if kind == self.fixed.catch && ancestor == home && !aborts {
                self.unwind_choice();
                let [catcher, recovery] = [0, 1].map(|n| self.stack.get(at, choice::term(n)));
                let module = self.stack.get(at, choice::module(2));
                // A large ball is not copied for each catcher that plainly differs from it.
                let stored = Cells(ball.cells());
                if !self.heap.cells().may_unify(catcher, stored, stored.at(0)) {
                    continue;
                }
                let term = self.heap.load(&ball);
                if self.would_unify(catcher, term) {
                    self.pop_frame();
                    self.note_jump();
                    self.unify_unchecked(catcher, term);
                    if let Some(recover) = self.program.on_recovery.take() {
                        (self.args[0], self.context) = (recovery, module);
                        return recover(self);
                    }
                    return Ok(self.call_in(module, recovery));
                }
            } else {
                self.exec.stack.set_choice(self.exec.stack.get(at, choice::PREVIOUS));
            }
        }
    }

    /// Makes an ancestor frame the current one, only to be unwound further.
    fn return_to(&mut self, ancestor: FrameRef) {
        if ancestor != self.stack.frame() {
            self.stack.set_frame(ancestor);
            self.cp = self.fixed.abandoned;
        }
    }

    /// Backtracks to the latest choice point and removes it, with what hung on those above.
    pub(super) fn unwind_choice(&mut self) {
        let at = self.backtrack();
        while self.exec.pop_cleanup_above(self.exec.stack.choice()).is_some() {}
        self.take_choice_state(at);
        self.bags.unwound_to(at.position());
        self.program.db.unwound_to(at.position());
        self.program.states.iter_mut().for_each(|state| state.unwound_to(at.position()));
        self.refresh_budget();
    }

    fn clean_up_and_rethrow(&mut self, cleanup: Term, ball: Term, aborts: bool) -> Control {
        self.then_shielded(&[ball, Term::boolean(aborts)], |m| {
            let ball = m.exec.heap.store(m.exec.args[0], Attributes::Keep);
            m.unwind(ball, m.args[1] == Term::TRUE, false)
        });
        // The first exception wins over one from the cleanup.
        let anything = self.heap.var();
        self.push_catch(anything, Term::TRUE);
        self.call(cleanup)
    }
}
