//! Calling a goal that is a term. Control constructs are followed with frames and choice points of
//! the kind built-ins push, so nothing is compiled.

use super::stack::{ChoiceRef, choice};
use super::{Control, Machine};
use crate::code::Code;
use crate::db::{checked_body, map_goals};
use crate::error::{Error, Result};
use crate::term::{Atom, Functor, Term, atoms};

impl Machine {
    /// Follows a built-in's result to the code that runs next.
    #[inline(always)]
    pub(super) fn follow(&mut self, step: Result<Control>) -> Code {
        match step {
            Ok(Control::Fail) => self.fixed.fail,
            Ok(Control::Succeed) if !self.has_pending_events() => self.cp.code(),
            Ok(Control::Jump) => self.next,
            step => self.follow_slowly(step),
        }
    }

    #[inline(never)]
    fn follow_slowly(&mut self, mut step: Result<Control>) -> Code {
        loop {
            step = match step {
                Ok(Control::Fail) => return self.fixed.fail,
                Ok(Control::Jump) => return self.next,
                Ok(Control::Succeed) if !self.has_pending_events() => return self.cp.code(),
                Ok(Control::Succeed) => match self.handle_pending_events() {
                    Ok(()) => return self.cp.code(),
                    Err(error) => Err(error),
                },
                Ok(Control::Call) => {
                    self.burn_fuel();
                    if self.has_pending_events() {
                        self.exec.then(&[self.exec.goal], |m| m.call_now(m.exec.args[0]));
                        Ok(Control::Succeed)
                    } else {
                        self.call_now(self.goal)
                    }
                }
                Err(error) => self.throw(error),
            };
        }
    }

    #[inline]
    pub(super) fn call_now(&mut self, goal: Term) -> Result<Control> {
        let (module, mut goal) = self.heap.strip_module(self.context, goal);
        self.context = module;
        if self.heap.functor(goal).is_some_and(Functor::is_control) {
            goal = checked_body(&mut self.heap, goal, Functor::CALL)?;
        }
        self.solve(goal, self.mark())
    }

    /// A step whose terms are a checked goal and the mark for its cuts.
    pub(super) fn solve_step(&mut self) -> Result<Control> {
        self.solve(self.args[0], self.args[1])
    }

    fn solve(&mut self, mut goal: Term, mut barrier: Term) -> Result<Control> {
        loop {
            goal = self.heap.deref(goal);
            let Some(functor) = self.heap.functor(goal).filter(|_| goal != Term::NIL) else {
                return Err(Error::expected("callable", goal));
            };
            let part = |m: &Machine, n: usize| m.heap[goal.index() + 1 + n];
            goal = match functor {
                Functor::COMMA => {
                    self.exec.then(&[part(self, 1), barrier], Machine::solve_step);
                    part(self, 0)
                }
                Functor::OR | Functor::BAR => {
                    let (before, left) = (self.mark(), self.heap.deref(part(self, 0)));
                    self.exec.retry(&[part(self, 1), barrier], Machine::solve_after_events);
                    self.enter_condition(left, before, &mut barrier, true).unwrap_or(left)
                }
                Functor::IF | Functor::SOFT_IF => {
                    self.enter_condition(goal, self.mark(), &mut barrier, false).unwrap_or(goal)
                }
                Functor::NOT => {
                    let before = self.mark();
                    self.retry(&[], |_| Ok(Control::Succeed));
                    self.then(&[atoms::FAIL.into(), before, before], Machine::commit_step);
                    barrier = self.mark();
                    part(self, 0)
                }
                Functor::COLON => {
                    let (module, inner) = self.heap.strip_module(self.context, goal);
                    if self.heap.functor(inner) == Some(Functor::COLON) {
                        return Err(Error::expected("module", self.heap.arg(inner, 0)));
                    }
                    self.context = module;
                    inner
                }
                _ if goal == Term::TRUE => return Ok(Control::Succeed),
                _ if goal == atoms::CUT.into() => {
                    self.cut(barrier);
                    return Ok(Control::Succeed);
                }
                _ => return self.call_predicate(functor, goal),
            };
        }
    }

    /// For `If -> Then` or `If *-> Then`, arranges for `Then` and gives `If`.
    fn enter_condition(
        &mut self,
        goal: Term,
        before: Term,
        barrier: &mut Term,
        has_else: bool,
    ) -> Option<Term> {
        let (functor, &[condition, then]) = self.heap.compound(goal)? else { return None };
        match functor {
            Functor::IF => self.then(&[then, *barrier, before], Machine::commit_step),
            Functor::SOFT_IF if has_else => {
                self.exec.then(&[then, *barrier, self.exec.mark()], |m| {
                    let at = ChoiceRef::marked(m.args[2]);
                    // In a resumed continuation the mark is not this construct's own.
                    if [m.fixed.retry, m.fixed.discard]
                        .contains(&m.stack.get(at, choice::ALTERNATIVE))
                        && m.stack.get(at, choice::FRAME) == m.stack.frame()
                    {
                        m.soft_cut(at);
                    }
                    m.solve_step()
                })
            }
            Functor::SOFT_IF => self.then(&[then, *barrier], Machine::solve_step),
            _ => return None,
        }
        *barrier = self.mark();
        Some(condition)
    }

    fn commit_step(&mut self) -> Result<Control> {
        self.exec.cut(self.exec.args[2]);
        self.solve_after_events()
    }

    /// As `solve_step`, after a cut that may have made cleanups due, or backtracking undo goals.
    fn solve_after_events(&mut self) -> Result<Control> {
        if self.events.due.is_empty() && !self.undo.is_due() {
            return self.solve_step();
        }
        self.exec.then(&[self.exec.args[0], self.exec.args[1]], Machine::solve_step);
        Ok(Control::Succeed)
    }

    /// The body, with each of its goals called in the context of `module`, as `@/2` does.
    pub fn in_context(&mut self, body: Term, module: Atom) -> Term {
        map_goals(&mut self.heap, body, |heap, goal| match heap.functor(goal) {
            Some(Functor::COLON) => goal,
            _ if goal == atoms::CUT.into() || goal == Term::TRUE => goal,
            _ => heap.make("@", &[goal, module.into()]),
        })
    }
}
