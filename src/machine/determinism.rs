//! Checks that a goal succeeds exactly once, for `det/1`, `$/1` and `$/0`.
//!
//! A check is a frame and a choice point around the goal. If the choice point is the latest when
//! the goal exits, the goal has left none. If it is backtracked to, the goal has failed.

use super::stack::{ChoiceRef, Continuation, FrameRef, choice};
use super::{Control, Machine, Native};
use crate::db::PredId;
use crate::error::{Part, Result};
use crate::term::{Term, atoms};

/// Who said that the goal is deterministic.
#[derive(Clone, Copy)]
pub enum Promise {
    /// `det/1`, of this predicate.
    Property(PredId),
    /// `$/1`, of this goal.
    Goal(Term),
    /// `$/0`, in a clause of the predicate with this indicator.
    Guard(Term),
}

/// The last argument of `determinism_error/4`, in the order of [`Promise`]'s variants.
const KINDS: [&str; 3] = ["property", "goal", "guard"];

impl Promise {
    /// As its choice point holds it.
    #[inline(always)]
    fn terms(self) -> [Term; 2] {
        match self {
            Promise::Property(id) => [Term::small(0), Term::count(id.0 as usize)],
            Promise::Goal(goal) => [Term::small(1), goal],
            Promise::Guard(indicator) => [Term::small(2), indicator],
        }
    }
}

impl Machine {
    /// Sets up a check that the goal which runs next succeeds exactly once.
    #[inline(always)]
    pub fn expect_det(&mut self, promise: Promise) {
        if self.renew_det(promise, self.stack.frame(), self.cp) {
            return;
        }
        let terms = promise.terms();
        self.exec.push_frame(Machine::exit_det as Native, &[], self.exec.fixed.det_check);
        self.exec.push_choice(self.exec.fixed.det_failure, &terms, |m| {
            m.then(&[], |_| Ok(Control::Fail));
            Ok(m.report_broken_promise("fail"))
        });
    }

    /// The last call of a goal that is being checked takes the check over, so that a deterministic
    /// loop still runs in constant space. False unless that is what returning to `cp` in `frame` is.
    #[inline(always)]
    pub(super) fn renew_det(
        &mut self,
        promise: Promise,
        frame: FrameRef,
        cp: Continuation,
    ) -> bool {
        let (stack, fixed) = (&mut self.exec.stack, &self.exec.fixed);
        let latest = stack.choice();
        let is_checked = cp == fixed.det_check
            && stack.get(latest, choice::FRAME) == frame
            && stack.get(latest, choice::ALTERNATIVE) == fixed.det_failure;
        if is_checked {
            self.exec.boundary = self.exec.heap.top() as u64 * 8;
            stack.set(latest, choice::HEAP, self.exec.boundary);
            stack.set(latest, choice::TRAIL, self.exec.trail.len());
            (0..2).for_each(|n| stack.set(latest, choice::term(n), promise.terms()[n]));
        }
        is_checked
    }

    /// The goal has succeeded. Removes the check's choice point, and reports any left above it.
    fn exit_det(&mut self) -> Result<Control> {
        let is_own = |&at: &ChoiceRef| {
            self.stack.get(at, choice::FRAME) == self.step_frame
                && self.stack.get(at, choice::ALTERNATIVE) == self.fixed.det_failure
        };
        let latest = self.stack.choice();
        if is_own(&latest) {
            self.exec.cut_to(self.exec.stack.get(latest, choice::PREVIOUS));
            return Ok(Control::Succeed);
        }
        let mut later = self
            .stack
            .choices()
            .take_while(|&at| self.stack.get(at, choice::FRAME) >= self.step_frame);
        // There is none on a second exit, or in a continuation that `shift/1` has captured.
        let Some(own) = later.find(is_own) else { return Ok(Control::Succeed) };
        drop(later);
        (0..2).for_each(|n| self.args[n] = self.stack.get(own, choice::term(n)));
        self.soft_cut(own);
        Ok(self.report_broken_promise("nondet"))
    }

    /// Goes on by reporting that the goal was found to `fail` or to be `nondet`.
    pub fn report_broken(&mut self, promise: Promise, found: &str) -> Control {
        self.args[..2].copy_from_slice(&promise.terms());
        self.report_broken_promise(found)
    }

    /// The flag `determinism_error` decides what comes of it, so a library does the reporting.
    #[cold]
    fn report_broken_promise(&mut self, found: &str) -> Control {
        let [kind, mut culprit, ..] = self.args;
        if kind == Term::small(0) {
            let predicate = &self.program.db[PredId(culprit.small_value() as u32)];
            culprit = Part::from(predicate.functor)
                .in_module(predicate.module)
                .build(&mut self.exec.heap);
        }
        let [found, kind] =
            [found, KINDS[kind.small_value() as usize]].map(|it| self.heap.atom(it));
        let report = self.heap.make("$determinism_error", &[culprit, found, kind]);
        self.call_in(atoms::SYSTEM, report)
    }
}
