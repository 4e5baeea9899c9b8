//! Cuts, and the cleanups that run when a choice point goes.

use super::stack::choice;
use super::{Control, Execution};
use crate::error::Result;
use crate::term::{Tag, Term, atoms};

/// A choice point as a cell. No term has this tag, so a continuation can find the marks in a frame.
#[inline(always)]
pub(super) fn mark_of(bytes: usize) -> Term {
    Term::from_bits((bytes as u64) << 2 | Tag::Header as u64)
}

#[inline(always)]
pub(super) fn marked_bytes(mark: Term) -> usize {
    (mark.bits() >> 5 << 3) as usize
}

impl Execution {
    /// The latest choice point, for `cut`. It can be saved by `then` and `retry`, but is no term.
    #[inline]
    pub fn mark(&self) -> Term {
        mark_of(self.stack.choice() * 8)
    }

    /// Removes the choice points made since the mark. Their cleanups run before the next goal.
    #[inline]
    pub fn cut(&mut self, mark: Term) {
        self.cut_to(marked_bytes(mark) / 8);
    }

    #[inline]
    pub(super) fn cut_to(&mut self, choice: usize) {
        self.schedule_cleanups_above(choice);
        self.stack.b = self.stack.pointer(choice);
        self.boundary = self.stack.get(choice, choice::HEAP).max(self.floor);
    }

    /// Cuts to a choice point that a program names. False, and no cut, if it is not on the stack.
    ///
    /// The choice points in between are disabled, not removed: running clauses may hold marks of them.
    pub fn cut_to_chosen(&mut self, chosen: usize) -> bool {
        let kind = |at| self.stack.code(at, choice::ALTERNATIVE);
        let later =
            self.stack.choices().take_while(|&at| at > chosen && kind(at) != self.fixed.barrier);
        let later: Vec<usize> = later.collect();
        if later.last().map_or(self.stack.choice(), |&at| self.stack.follow(at, choice::LINK))
            != chosen
        {
            return false;
        }
        self.schedule_cleanups_above(chosen);
        for at in later {
            if self.stack.code(at, choice::ALTERNATIVE) != self.fixed.catch {
                self.stack.set(at, choice::ALTERNATIVE, self.fixed.discard.word());
            }
        }
        true
    }

    #[inline]
    fn schedule_cleanups_above(&mut self, choice: usize) {
        while let Some(at) = self.pop_cleanup_above(choice) {
            let goal = self.cleanup_goal(at, atoms::CUT.into());
            self.events.due.push(goal);
            self.limit = 0;
        }
    }

    /// Disables one choice point and keeps those after it.
    pub(super) fn soft_cut(&mut self, at: usize) {
        if at == self.stack.choice() {
            self.cut_to(self.stack.follow(at, choice::LINK));
        } else {
            self.stack.set(at, choice::ALTERNATIVE, self.fixed.discard.word());
        }
    }

    #[inline]
    pub(super) fn pop_cleanup_above(&mut self, choice: usize) -> Option<usize> {
        let at = self.cleanups.pop_if(|at| *at > choice)?;
        self.stack.watched = self.stack.pointer(self.cleanups.last().copied().unwrap_or(0));
        Some(at)
    }

    /// `(Catcher = Reason, call(Cleanup) -> true ; true)` for the choice point at `at`.
    pub(super) fn cleanup_goal(&mut self, at: usize, reason: Term) -> Term {
        let [catcher, cleanup] = [0, 1].map(|n| self.stack.term(at, choice::TERMS + n));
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
            m.then(&[], |_| Ok(Control::Fail));
            Ok(m.call(goal))
        });
        self.cleanups.push(self.stack.choice());
        self.stack.watched = self.stack.b;
    }

    fn exit_cleanup(&mut self) -> Result<Control> {
        let Some(at) = self.own_choice(self.fixed.cleanup) else { return Ok(Control::Succeed) };
        let (earlier, reason) = (self.stack.follow(at, choice::LINK), self.heap.atom("exit"));
        let goal = self.cleanup_goal(at, reason);
        self.pop_cleanup_above(earlier);
        self.cut_to(earlier);
        Ok(self.call(goal))
    }

    /// The latest choice point, if it is of this kind and was pushed with the running step.
    pub(super) fn own_choice(&self, kind: crate::code::Code) -> Option<usize> {
        let at = self.stack.choice();
        let is_own = self.stack.code(at, choice::ALTERNATIVE) == kind
            && self.stack.follow(at, choice::FRAME) == self.step_frame;
        is_own.then_some(at)
    }
}
