//! What happens between goals: woken goals, cleanups, and the look at limits and the collector.
//!
//! Calls and exits test only `heap top > limit` and the fuel. Whatever has to happen before the next
//! goal sets the limit to zero. The handler then saves its live registers in a frame, so that all
//! live terms are on the stack, and `handle_pending_events` runs.

use super::stack::{Continuation, frame};
use super::{Control, Machine, OccursCheck};
use crate::code::MAX_PUSHED;
use crate::code::{Code, Premise};
use crate::error::{Error, Result};
use crate::term::{Functor, Tag, Term};

/// Cells kept free above the limit, for what handlers push between two tests of it.
pub(super) const SLACK: usize = MAX_PUSHED;

/// Whether a variable has ever had an attribute, and whether the database has been told.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FirstAttribute {
    #[default]
    NotYet,
    Pending,
    Told,
}

#[derive(Default)]
pub(super) struct Events {
    pub first_attribute: FirstAttribute,
    /// The global variable whose list gets each variable that is given its first attribute.
    pub attributed_list: Option<crate::term::Atom>,
    /// Variables that were bound and have attributes, or are still owed an occurs check.
    pub woken: Vec<Term>,
    /// Cleanups whose choice points were cut, innermost first.
    pub due: Vec<Term>,
    /// The cells that handlers may use. The trail always has room for as many more entries, so
    /// handlers push on it without a test.
    pub window: usize,
    /// The heap's capacity when the system was last told of its use.
    advised: usize,
    /// Which operand of the arithmetic that is raising an error was unbound.
    pub unbound_operand: Option<usize>,
}

impl Machine {
    /// Has a goal run before the next one. It is for the poll hook, which cannot run Prolog itself.
    pub fn call_soon(&mut self, module: crate::term::Atom, goal: Term) {
        let goal = self.qualified_in(module, goal);
        self.events.due.push(goal);
        self.want_attention();
    }

    #[inline(always)]
    pub(super) fn has_pending_events(&self) -> bool {
        self.heap.top() as u64 * 8 > self.heap.meter.limit.get()
    }

    /// Does all that is due. Goals to run are pushed as frames ahead of the continuation.
    #[inline(never)]
    pub(super) fn handle_pending_events(&mut self) -> Result<()> {
        // A collection may shrink the heap, so an error must not leave the old limit standing.
        self.want_attention();
        self.push_undo_goals();
        while let Some(goal) = self.events.due.pop() {
            self.shield();
            self.then_call(goal);
        }
        while let Some(var) = self.events.woken.pop() {
            if self.occurs_check != OccursCheck::Off && !self.check_binding(var)? {
                self.then(&[], |_| Ok(Control::Fail));
                // The goals of earlier bindings are not run, as the unification has failed.
                self.events.woken.clear();
            } else if var.is(Tag::Attributed) {
                let (value, attributes) = (self.heap[var.index()], self.heap[var.index() + 1]);
                self.then(&[attributes, value], Machine::run_unify_hook);
            }
        }
        if self.events.first_attribute == FirstAttribute::Pending {
            self.events.first_attribute = FirstAttribute::Told;
            self.program.db.refute(Premise::NoAttributes);
        }
        if self.heap.meter.fuel.get() < 0 || self.heap.top() > self.collector.next {
            self.check_limits()?;
        }
        self.open_window();
        if !self.events.due.is_empty() {
            self.want_attention();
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
            // With no margin, the first entry would have the whole of the new trail copied.
            self.exec.trail.reserve(self.exec.events.window + SLACK);
            if self.heap.capacity() != self.events.advised {
                self.events.advised = self.heap.capacity();
                crate::host::prefer_large_pages(self.heap.raw_cells());
            }
        }
        self.exec.trail.reserve(self.exec.events.window);
        self.heap.meter.limit.set((self.events.window - SLACK).min(self.collector.next) as u64 * 8);
    }

    /// Pushes a frame that will put back the registers that are live at `resume`, and go on there.
    pub(super) fn save_registers(&mut self, resume: Continuation) {
        let site = resume.site();
        if site.frame.is_some() {
            self.cp = resume;
        }
        let live: smallvec::SmallVec<[Term; 16]> =
            site.registers.iter().map(|&n| self.x[n as usize]).collect();
        self.exec.push_frame(resume, &live, self.exec.fixed.resume);
    }

    /// Handles the pending events in the middle of a clause.
    #[inline(never)]
    pub(super) fn suspend(&mut self, resume: Continuation) -> Code {
        self.save_registers(resume);
        self.want_attention();
        self.follow(Ok(Control::Succeed))
    }

    pub(super) fn resume(&mut self) -> Code {
        let at = self.pop_frame();
        let resume = self.stack.get(at, frame::RESUME);
        for (n, &register) in resume.site().registers.iter().enumerate() {
            self.x[register as usize] = self.stack.get(at, frame::term(n));
        }
        resume.code()
    }

    /// Handles the pending events ahead of a call to `callee`.
    #[inline(never)]
    pub(super) fn suspend_call(&mut self, arity: usize) -> Code {
        self.exec.push_frame(self.exec.callee, &self.x[..arity], self.exec.fixed.resume_call);
        self.want_attention();
        self.follow(Ok(Control::Succeed))
    }

    pub(super) fn resume_call(&mut self) {
        let at = self.pop_frame();
        self.callee = self.stack.get(at, frame::CALLEE);
        self.context = self.stack.get(at, frame::MODULE);
        (0..self.stack.get(at, frame::COUNT))
            .for_each(|n| self.x[n] = self.stack.get(at, frame::term(n)));
    }
}
