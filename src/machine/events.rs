//! What happens between goals: woken goals, cleanups, and the look at limits and the collector.
//!
//! Calls and exits test only `heap top > limit` and the fuel. Whatever wants attention lowers the
//! limit, and `handle_pending_events` runs once all live terms are on the stack.

use super::stack::{frame, site_before};
use super::{Control, Machine};
use crate::code::Code;
use crate::compile::MAX_PUSHED;
use crate::error::{Error, Result};
use crate::term::{Functor, Term};

/// Cells kept free above the limit.
pub(super) const SLACK: usize = MAX_PUSHED;

#[derive(Default)]
pub(super) struct Events {
    /// Attributed variables that were bound.
    pub woken: Vec<Term>,
    /// Cleanups whose choice points were cut, innermost first.
    pub due: Vec<Term>,
    /// The cells that handlers may use. The trail always has room for as many more entries, so
    /// handlers push on it without a test.
    pub window: usize,
    /// Which operand of the arithmetic that is raising an error was unbound.
    pub unbound_operand: Option<usize>,
}

impl Machine {
    /// Has a goal run before the next one. It is for the poll hook, which cannot run Prolog itself.
    pub fn call_soon(&mut self, module: crate::term::Atom, goal: Term) {
        let goal = self.qualified_in(module, goal);
        self.events.due.push(goal);
        self.limit = 0;
    }

    #[inline(always)]
    pub(super) fn is_attention_due(&self) -> bool {
        self.heap.top() as u64 * 8 > self.limit
    }

    /// Does all that is due. Goals to run are pushed as frames ahead of the continuation.
    #[inline(never)]
    pub(super) fn handle_pending_events(&mut self) -> Result<()> {
        // A collection may shrink the heap, so an error must not leave the old limit standing.
        self.limit = 0;
        while let Some(goal) = self.events.due.pop() {
            self.then_call(goal);
        }
        while let Some(var) = self.events.woken.pop() {
            let (value, attributes) = (self.heap[var.index()], self.heap[var.index() + 1]);
            self.then(&[attributes, value], Machine::run_unify_hook);
        }
        if self.fuel < 0 || self.heap.top() > self.collector.next {
            self.check_limits()?;
        }
        self.open_window();
        if !self.events.due.is_empty() {
            self.limit = 0;
        }
        Ok(())
    }

    fn run_unify_hook(&mut self) -> Result<Control> {
        let other = self.args[1];
        let Some([module, value, rest]) = self.heap.matches(self.args[0], Functor::ATT) else {
            return Ok(Control::Succeed);
        };
        if rest != Term::NIL {
            self.then(&[rest, other], Machine::run_unify_hook);
        }
        self.context = module.as_atom().ok_or_else(|| Error::expected("atom", module))?;
        self.call_with(crate::term::atoms::ATTR_UNIFY_HOOK.into(), &[value, other])
    }

    /// Makes room for handlers to run up to the next collection, or a doubling of the heap.
    #[inline]
    fn open_window(&mut self) {
        let top = self.heap.top();
        if top + 2 * SLACK > self.events.window || self.heap.capacity() < self.events.window {
            self.events.window = (2 * top).min(self.collector.next).max(top) + 4 * SLACK;
            self.exec.heap.raw_cells().reserve_exact(self.exec.events.window - top);
        }
        self.exec.trail.reserve(self.exec.events.window);
        self.limit = (self.events.window - SLACK).min(self.collector.next) as u64 * 8;
    }

    /// Saves the registers that are live at `resume`, which follows a site, and handles the pending events.
    #[inline(never)]
    pub(super) fn suspend(&mut self, resume: Code) -> Code {
        let site = site_before(resume);
        if site.frame.is_some() {
            self.cp = resume;
        }
        let live: smallvec::SmallVec<[Term; 16]> =
            site.registers.iter().map(|&n| self.x[n as usize]).collect();
        self.exec.push_frame(resume.word(), &live, self.exec.fixed.resume);
        self.limit = 0;
        self.settle(Ok(Control::Succeed))
    }

    pub(super) fn resume(&mut self) -> Code {
        let at = self.pop_frame();
        let resume = self.stack.code(at, frame::RUN);
        for (n, &register) in site_before(resume).registers.iter().enumerate() {
            self.x[register as usize] = self.stack.term(at, frame::TERMS + n);
        }
        resume
    }

    /// Saves the arguments of a call to `callee`, and handles the pending events.
    #[inline(never)]
    pub(super) fn suspend_call(&mut self, arity: usize) -> Code {
        let args = smallvec::SmallVec::<[Term; 16]>::from_slice(&self.x[..arity]);
        self.exec.push_frame(
            self.exec.callee.expose_provenance() as u64,
            &args,
            self.exec.fixed.resume_call,
        );
        self.limit = 0;
        self.settle(Ok(Control::Succeed))
    }

    pub(super) fn resume_call(&mut self) {
        let at = self.pop_frame();
        self.callee = std::ptr::with_exposed_provenance(self.stack.get(at, frame::RUN) as usize);
        self.context = self.stack.term(at, frame::MODULE).as_atom().unwrap_or(self.context);
        (0..self.stack.get(at, frame::COUNT) as usize)
            .for_each(|n| self.x[n] = self.stack.term(at, frame::TERMS + n));
    }
}
