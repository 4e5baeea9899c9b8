//! Cuts, and the cleanups that run when a choice point goes.

use super::stack::{ChoiceRef, Record, choice};
use super::{Control, Execution};
use crate::error::Result;
use crate::term::{Term, atoms};

impl Execution {
    /// The latest choice point, for `cut`. It can be saved by `then` and `retry`, but is no term.
    #[inline]
    pub fn mark(&self) -> Term {
        self.stack.choice().mark()
    }

    /// Removes the choice points made since the mark. Their cleanups run before the next goal.
    #[inline]
    pub fn cut(&mut self, mark: Term) {
        self.cut_to(ChoiceRef::marked(mark));
    }

    #[inline]
    pub(super) fn cut_to(&mut self, choice: ChoiceRef) {
        self.schedule_cleanups_above(choice);
        self.stack.set_choice(choice);
        self.boundary = self.stack.get(choice, choice::HEAP).max(self.floor);
    }

    /// Cuts to a choice point that a program names. False, and no cut, if it is not on the stack.
    ///
    /// The choice points in between are disabled, not removed: running clauses may hold marks of them.
    pub fn cut_to_chosen(&mut self, chosen: usize) -> bool {
        let kind = |at| self.stack.get(at, choice::ALTERNATIVE);
        let is_later = |&at: &ChoiceRef| at.position() > chosen && kind(at) != self.fixed.barrier;
        let later: Vec<ChoiceRef> = self.stack.choices().take_while(is_later).collect();
        let found =
            later.last().map_or(self.stack.choice(), |&at| self.stack.get(at, choice::PREVIOUS));
        if found.position() != chosen {
            return false;
        }
        self.schedule_cleanups_above(found);
        for at in later {
            if self.stack.get(at, choice::ALTERNATIVE) != self.fixed.catch {
                self.stack.set(at, choice::ALTERNATIVE, self.fixed.discard);
            }
        }
        true
    }

    #[inline]
    fn schedule_cleanups_above(&mut self, choice: ChoiceRef) {
        while let Some(at) = self.pop_cleanup_above(choice) {
            let goal = self.cleanup_goal(at, atoms::CUT.into());
            self.events.due.push(goal);
            self.want_attention();
        }
    }

    /// Disables one choice point and keeps those after it.
    pub(super) fn soft_cut(&mut self, at: ChoiceRef) {
        if at == self.stack.choice() {
            self.cut_to(self.stack.get(at, choice::PREVIOUS));
        } else {
            self.stack.set(at, choice::ALTERNATIVE, self.fixed.discard);
        }
    }

    #[inline]
    pub(super) fn pop_cleanup_above(&mut self, choice: ChoiceRef) -> Option<ChoiceRef> {
        let at = self.cleanups.pop_if(|at| *at > choice)?;
        self.stack.watch(self.cleanups.last().copied());
        Some(at)
    }

    /// `(Catcher = Reason, call(Cleanup) -> true ; true)` for the choice point at `at`.
    pub(super) fn cleanup_goal(&mut self, at: ChoiceRef, reason: Term) -> Term {
        let [catcher, cleanup] = [0, 1].map(|n| self.stack.get(at, choice::term(n)));
        self.guarded_cleanup(catcher, cleanup, reason)
    }

    fn guarded_cleanup(&mut self, catcher: Term, cleanup: Term, reason: Term) -> Term {
        let heap = &mut self.heap;
        let steps = [
            heap.structure(atoms::EQUALS, &[catcher, reason]),
            heap.structure(atoms::CALL, &[cleanup]),
        ];
        let attempt = heap.structure(atoms::COMMA, &steps);
        let committed = heap.structure(atoms::ARROW, &[attempt, Term::TRUE]);
        heap.structure(atoms::SEMICOLON, &[committed, Term::TRUE])
    }

    /// Has `cleanup` run once when what this built-in goes on with has no more answers, for whatever
    /// reason, if `catcher` unifies with the reason. The cleanup names its module.
    pub fn push_cleanup(&mut self, catcher: Term, cleanup: Term) {
        self.then(&[], |m| m.exit_cleanup());
        self.push_choice(self.fixed.cleanup, &[catcher, cleanup], |m| {
            m.exec.pop_cleanup_above(m.exec.stack.choice());
            let goal = m.exec.guarded_cleanup(m.exec.args[0], m.exec.args[1], atoms::FAIL.into());
            m.then_shielded(&[], |_| Ok(Control::Fail));
            Ok(m.call(goal))
        });
        self.cleanups.push(self.stack.choice());
        self.stack.watch(Some(self.stack.choice()));
    }

    fn exit_cleanup(&mut self) -> Result<Control> {
        let Some(at) = self.own_choice(self.fixed.cleanup) else { return Ok(Control::Succeed) };
        let (earlier, reason) = (self.stack.get(at, choice::PREVIOUS), self.heap.atom("exit"));
        let goal = self.cleanup_goal(at, reason);
        self.pop_cleanup_above(earlier);
        self.cut_to(earlier);
        self.shield();
        Ok(self.call(goal))
    }

    /// The latest choice point, if it is of this kind and was pushed with the running step.
    pub(super) fn own_choice(&self, kind: crate::code::Code) -> Option<ChoiceRef> {
        let at = self.stack.choice();
        let is_own = self.stack.get(at, choice::ALTERNATIVE) == kind
            && self.stack.get(at, choice::FRAME) == self.step_frame;
        is_own.then_some(at)
    }
}
