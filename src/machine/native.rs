//! How a built-in goes on: by succeeding, calling a goal, or leaving work for later.
//!
//! A built-in never runs Prolog. It pushes what should happen after (`then`) or on backtracking
//! (`retry`), and returns a goal to call. Only one that returns `Control` may do so; one that returns
//! `bool` runs in the middle of a clause. The Rust function that is pushed is called a *step*.

use std::any::Any;

use super::stack::{ChoiceRef, Continuation, FrameRef, Record, Word, choice, frame};
use super::{ChoiceState, Execution, Machine};
use crate::code::Code;
use crate::error::Result;
use crate::term::{Atom, Functor, Term, atoms};

/// A built-in or a later step of one. It finds its terms in `m.args` and its module in `m.context`.
pub type Native = fn(&mut Machine) -> Result<Control>;

/// What the machine does after a built-in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Control {
    Fail,
    Succeed,
    /// From [`Machine::call`].
    Call,
    /// The machine's own: run the code at `next`.
    Jump,
}

impl From<bool> for Control {
    #[inline(always)]
    fn from(succeeded: bool) -> Control {
        if succeeded { Control::Succeed } else { Control::Fail }
    }
}

impl Execution {
    /// Goes on by calling `goal` in `m.context`, as `call/1` does.
    #[inline]
    pub fn call(&mut self, goal: Term) -> Control {
        self.goal = goal;
        Control::Call
    }

    /// Goes on by calling `goal` in `module`.
    #[inline]
    pub fn call_in(&mut self, module: Atom, goal: Term) -> Control {
        self.context = module;
        self.call(goal)
    }

    /// `Module:Term` for the calling module, unless the term names a module itself.
    pub fn qualified(&mut self, term: Term) -> Term {
        self.qualified_in(self.context, term)
    }

    #[inline]
    pub(super) fn qualified_in(&mut self, module: Atom, term: Term) -> Term {
        if self.heap.functor(term) == Some(Functor::COLON) {
            return self.heap.innermost_qualified(term);
        }
        self.heap.structure(atoms::COLON, &[module.into(), term])
    }

    /// Has `step` run, with `terms` in `m.args`, each time that what this built-in goes on with
    /// succeeds. The step pushed last runs first.
    #[inline]
    pub fn then(&mut self, terms: &[Term], step: Native) {
        self.push_frame(step, terms, self.fixed.then);
    }

    /// Has `goal` called after what this built-in goes on with.
    pub fn then_call(&mut self, goal: Term) {
        self.then(&[goal], |m| Ok(m.exec.call(m.exec.args[0])));
    }

    /// Pushes a frame of the machine's own, which does `action` when it is returned to at `cp`.
    #[inline]
    pub(super) fn push_frame(&mut self, action: impl Word, terms: &[Term], cp: Continuation) {
        let stack = &mut self.stack;
        let at = stack.push_frame(frame::words(terms.len()));
        stack.set(at, frame::CP, std::mem::replace(&mut self.cp, cp));
        stack.set(at, frame::ACTION, action.encode(at.position()));
        stack.set(at, frame::MODULE, self.context);
        stack.set(at, frame::COUNT, terms.len());
        terms.iter().enumerate().for_each(|(n, &term)| stack.set(at, frame::term(n), term));
    }

    /// Pushes a choice point. Backtracking removes it and runs `step` with `terms` in `m.args`.
    /// Call it before binding anything for the present answer.
    #[inline]
    pub fn retry(&mut self, terms: &[Term], step: Native) {
        self.push_choice(self.fixed.retry, terms, step);
    }

    /// As `retry`, with a Rust value, which must hold no terms, for `take_retry_state`.
    pub fn retry_with(&mut self, state: Box<dyn Any>, terms: &[Term], step: Native) {
        self.retry(terms, step);
        self.attach_state(ChoiceState::Other(state));
    }

    /// In a step pushed by `retry_with`, its value.
    pub fn take_retry_state<T: Any>(&mut self) -> Option<Box<T>> {
        match self.retry_state.take()? {
            ChoiceState::Other(state) => state.downcast().ok(),
            _ => None,
        }
    }

    /// Gives the latest choice point something to hand to its retry.
    #[inline(always)]
    pub(super) fn attach_state(&mut self, state: ChoiceState) {
        let choice = self.stack.choice();
        while self.choice_states.pop_if(|(owner, _)| *owner >= choice).is_some() {}
        self.choice_states.push((choice, state));
    }

    #[inline]
    pub(super) fn take_choice_state(&mut self, choice: ChoiceRef) -> Option<ChoiceState> {
        while self.choice_states.pop_if(|(owner, _)| *owner > choice).is_some() {}
        self.choice_states.pop_if(|(owner, _)| *owner == choice).map(|(_, state)| state)
    }

    #[inline]
    pub(super) fn push_choice(&mut self, alternative: Code, terms: &[Term], step: Native) {
        let at = self.save_in_choice(alternative, terms);
        self.stack.set(at, choice::step(terms.len()), step);
        self.stack.set(at, choice::module(terms.len()), self.context);
    }

    /// Pushes a choice point that holds these terms, with room for a step and its module.
    #[inline]
    pub(super) fn save_in_choice(&mut self, alternative: Code, terms: &[Term]) -> ChoiceRef {
        self.boundary = self.heap.top() as u64 * 8;
        let stack = &mut self.stack;
        let at = stack.push_choice(choice::words(terms.len()));
        stack.set(at, choice::ALTERNATIVE, alternative);
        stack.set(at, choice::CP, self.cp);
        stack.set(at, choice::HEAP, self.boundary);
        stack.set(at, choice::TRAIL, self.trail.len());
        stack.set(at, choice::COUNT, terms.len());
        terms.iter().enumerate().for_each(|(n, &term)| stack.set(at, choice::term(n), term));
        at
    }

    /// Undoes everything since the latest choice point, and removes it. Gives where it lay: its
    /// fields can be read until the next push.
    #[inline]
    pub(super) fn backtrack(&mut self) -> ChoiceRef {
        let at = self.stack.choice();
        self.untrail(self.stack.get(at, choice::TRAIL));
        let mut top = self.stack.get(at, choice::HEAP);
        if top < self.floor {
            top = top.max(self.frozen);
            self.floor = top;
        }
        self.heap.truncate(top as usize / 8);
        (self.boundary, self.cp) = (top, self.stack.get(at, choice::CP));
        self.stack.set_frame(self.stack.get(at, choice::FRAME));
        self.stack.set_choice(self.stack.get(at, choice::PREVIOUS));
        at
    }

    /// Removes the current frame, which a built-in pushed. Its fields can be read until the next push.
    #[inline]
    pub(super) fn pop_frame(&mut self) -> FrameRef {
        let at = self.stack.frame();
        self.cp = self.stack.get(at, frame::CP);
        self.stack.set_frame(self.stack.get(at, frame::PARENT));
        at
    }

    /// Binds a plain variable to each small integer from `first` to `last`, which is greater.
    pub fn count_up(&mut self, first: i64, last: i64, var: Term) -> Control {
        self.push_choice(
            self.fixed.count_up,
            &[Term::small(first + 1), Term::small(last), var],
            |_| Ok(Control::Fail),
        );
        self.bind_plain(var, Term::small(first));
        Control::Succeed
    }

    /// Unifies `template` with each of the candidates in turn.
    pub fn answers(&mut self, template: Term, candidates: &[Term]) -> Result<Control> {
        self.heap.meter.charge_scan(4 * candidates.len());
        self.args[1] = self.heap.list(candidates);
        self.args[0] = template;
        self.next_of_answers()
    }

    fn next_of_answers(&mut self) -> Result<Control> {
        let template = self.args[0];
        let Some((first, rest)) = self.heap.as_pair(self.args[1]) else { return Ok(Control::Fail) };
        if self.heap.deref(rest) != Term::NIL {
            self.retry(&[template, rest], |m| m.next_of_answers());
        }
        self.unify(template, first).map(Control::from)
    }

    /// A number for the latest choice point. An older one has a lower number.
    #[inline]
    pub fn latest_choice(&self) -> usize {
        self.stack.choice().position()
    }
}

impl Machine {
    /// Runs the step of the current frame.
    #[inline]
    pub(super) fn run_step(&mut self) -> Result<Control> {
        let exec = &mut self.exec;
        let at = exec.pop_frame();
        (0..exec.stack.get(at, frame::COUNT))
            .for_each(|n| exec.args[n] = exec.stack.get(at, frame::term(n)));
        (exec.step_frame, exec.context) = (at, exec.stack.get(at, frame::MODULE));
        exec.stack.get(at, frame::STEP)(self)
    }

    /// Backtracks, and runs the step of the choice point.
    #[inline]
    pub(super) fn retry_step(&mut self) -> Result<Control> {
        let exec = &mut self.exec;
        let at = exec.backtrack();
        let count = exec.stack.get(at, choice::COUNT);
        (0..count).for_each(|n| exec.args[n] = exec.stack.get(at, choice::term(n)));
        exec.context = exec.stack.get(at, choice::module(count));
        if !exec.choice_states.is_empty() {
            exec.retry_state = exec.take_choice_state(at);
        }
        exec.burn_fuel();
        exec.stack.get(at, choice::step(count))(self)
    }
}
