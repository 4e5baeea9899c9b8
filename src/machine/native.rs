//! Built-ins, and how they go on: by succeeding, calling a goal, or leaving work for later.
//!
//! A built-in never runs Prolog. It pushes what should happen after (`then`) or on backtracking
//! (`retry`), and returns a goal to call. Only one that returns `Control` may do so; one that returns
//! `bool` runs in the middle of a clause.

use std::any::Any;

use super::stack::{choice, frame};
use super::{Execution, Machine, Owned};
use crate::code::Code;
use crate::error::{Error, Part, Result};
use crate::term::{Atom, Functor, Term, atoms};

pub const MAX_BUILTIN_ARITY: usize = 32;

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

pub struct Builtin {
    pub name: &'static str,
    pub arity: usize,
    /// The modes and determinism on the first line, then what it does.
    pub doc: &'static str,
    /// It only succeeds, fails or throws, so it can run without a frame.
    pub inline: bool,
    pub run: Native,
}

impl Builtin {
    /// Names the built-in as an error's context, unless it is internal.
    #[cold]
    pub(super) fn blame(&self, error: Error) -> Error {
        if self.name.starts_with('$') {
            return error;
        }
        let indicator = Part::Compound("/", vec![self.name.into(), (self.arity as i64).into()]);
        error.with_culprit(indicator.in_module(atoms::SYSTEM))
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
            return term;
        }
        self.heap.structure(atoms::COLON, &[module.into(), term])
    }

    /// Has `step` run, with `terms` in `m.args`, each time that what this built-in goes on with
    /// succeeds. The step pushed last runs first.
    #[inline]
    pub fn then(&mut self, terms: &[Term], step: Native) {
        self.push_frame(step as usize as u64, terms, self.fixed.then);
    }

    /// Has `goal` called after what this built-in goes on with.
    pub fn then_call(&mut self, goal: Term) {
        self.then(&[goal], |m| Ok(m.exec.call(m.exec.args[0])));
    }

    #[inline]
    pub(super) fn push_frame(&mut self, run: u64, terms: &[Term], cp: Code) {
        let at = self.stack.make_room(frame::TERMS - 1 + terms.len());
        let stack = &mut self.stack;
        stack.set(at, frame::LINK, (at - stack.frame()) as u64 * 8);
        stack.set(at, frame::CP, self.cp.word());
        stack.set(at, frame::RUN, run);
        stack.set(at, frame::MODULE, Term::atom(self.context).bits());
        stack.set(at, frame::COUNT, terms.len() as u64);
        for (n, term) in terms.iter().enumerate() {
            stack.set(at, frame::TERMS + n, term.bits());
        }
        (stack.e, self.cp) = (stack.pointer(at), cp);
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
        self.own(Owned::Other(state));
    }

    /// In a step pushed by `retry_with`, its value.
    pub fn take_retry_state<T: Any>(&mut self) -> Option<Box<T>> {
        match self.retry_state.take()? {
            Owned::Other(state) => state.downcast().ok(),
            _ => None,
        }
    }

    /// Gives the latest choice point something to hand to its retry.
    #[inline]
    pub(super) fn own(&mut self, owned: Owned) {
        let choice = self.stack.choice();
        while self.owned.pop_if(|(owner, _)| *owner >= choice).is_some() {}
        self.owned.push((choice, owned));
    }

    #[inline]
    pub(super) fn take_owned(&mut self, choice: usize) -> Option<Owned> {
        while self.owned.pop_if(|(owner, _)| *owner > choice).is_some() {}
        self.owned.pop_if(|(owner, _)| *owner == choice).map(|(_, owned)| owned)
    }

    #[inline]
    pub(super) fn push_choice(&mut self, alternative: Code, terms: &[Term], step: Native) {
        let at = self.open_choice(alternative, terms.len());
        let words = terms.iter().map(|term| term.bits());
        for (n, word) in
            words.chain([step as usize as u64, Term::atom(self.context).bits()]).enumerate()
        {
            self.stack.set(at, choice::TERMS + n, word);
        }
    }

    /// Pushes a choice point. The caller fills in its `count` terms.
    #[inline]
    pub(super) fn open_choice(&mut self, alternative: Code, count: usize) -> usize {
        let at = self.stack.make_room(choice::words(count));
        self.boundary = self.heap.top() as u64 * 8;
        let stack = &mut self.stack;
        stack.set(at, choice::ALTERNATIVE, alternative.word());
        stack.set(at, choice::LINK, (at - stack.choice()) as u64 * 8);
        stack.set(at, choice::FRAME, (at - stack.frame()) as u64 * 8);
        stack.set(at, choice::CP, self.cp.word());
        stack.set(at, choice::HEAP, self.boundary);
        stack.set(at, choice::TRAIL, self.trail.len() as u64);
        stack.set(at, choice::COUNT, count as u64);
        stack.b = stack.pointer(at);
        at
    }

    /// Undoes everything since the latest choice point, and removes it. Gives where it lay: its
    /// fields can be read until the next push.
    #[inline]
    pub(super) fn backtrack(&mut self) -> usize {
        let at = self.stack.choice();
        self.untrail(self.stack.get(at, choice::TRAIL) as usize);
        let mut top = self.stack.get(at, choice::HEAP);
        if top < self.floor {
            top = top.max(self.frozen);
            self.floor = top;
        }
        self.heap.truncate(top as usize / 8);
        (self.boundary, self.cp) = (top, self.stack.code(at, choice::CP));
        self.stack.e = self.stack.pointer(self.stack.follow(at, choice::FRAME));
        self.stack.b = self.stack.pointer(self.stack.follow(at, choice::LINK));
        at
    }

    /// Removes the current frame, which a built-in pushed. Its fields can be read until the next push.
    #[inline]
    pub(super) fn pop_frame(&mut self) -> usize {
        let at = self.stack.frame();
        self.cp = self.stack.code(at, frame::CP);
        self.stack.e = self.stack.pointer(self.stack.follow(at, frame::LINK));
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

    /// The latest choice point, for `cut_to`.
    #[inline]
    pub fn latest_choice(&self) -> usize {
        self.stack.choice()
    }
}

impl Machine {
    /// Defines a built-in in `module`, which is `system` for all but the host's own.
    pub fn define(&mut self, module: Atom, builtin: &'static Builtin) {
        let name = self.heap.atoms.intern_static(builtin.name);
        let id = self.program.db.declare(module, Functor::new(name, builtin.arity));
        debug_assert!(self.program.db[id].builtin.is_none(), "{} is defined twice", builtin.name);
        let position = self.program.builtins.len() as u32;
        self.program.db.update(id, |predicate| predicate.builtin = Some(position));
        self.program.builtins.push(builtin);
    }

    /// Every built-in; `Predicate::builtin` is a position in this.
    pub fn builtins(&self) -> &[&'static Builtin] {
        &self.program.builtins
    }

    /// Runs the step of the current frame.
    #[inline]
    pub(super) fn run_step(&mut self) -> Result<Control> {
        let at = self.pop_frame();
        self.step_frame = at;
        let count = self.stack.get(at, frame::COUNT) as usize;
        (0..count).for_each(|n| self.args[n] = self.stack.term(at, frame::TERMS + n));
        self.context = self.stack.term(at, frame::MODULE).as_atom().unwrap_or(atoms::USER);
        self.stack.step(at, frame::RUN)(self)
    }

    /// Backtracks, and runs the step of the choice point.
    #[inline]
    pub(super) fn retry_step(&mut self) -> Result<Control> {
        let at = self.backtrack();
        let count = self.stack.get(at, choice::COUNT) as usize;
        (0..count).for_each(|n| self.args[n] = self.stack.term(at, choice::TERMS + n));
        self.context =
            self.stack.term(at, choice::TERMS + count + 1).as_atom().unwrap_or(atoms::USER);
        if !self.owned.is_empty() {
            self.retry_state = self.take_owned(at);
        }
        self.burn_fuel();
        self.stack.step(at, choice::TERMS + count)(self)
    }
}
