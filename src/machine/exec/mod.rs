//! Running instructions.
//!
//! Each instruction has a `step`, which is inlined into its own handler and into each fused handler
//! that it is part of. A handler ends by calling the next one with the hot registers as arguments,
//! which an optimising build turns into a jump. Other builds return to a loop instead.
//!
//! Invariant: a step calls nothing that is not inlined. Rare and long work is a `Detour`, so that
//! handlers need no stack frame.
//!
//! Every `unsafe` here rests on the same facts. Code comes from the assembler, so operands are
//! registers, slots and labels that exist. Cells point below the heap top. `handle_pending_events` has left room
//! for a clause's pushes above `limit`, and as much room on the trail; `Stack::end` leaves room for
//! one frame or choice point. Debug builds check each access.
#![allow(unsafe_code)]

#[macro_use]
mod registers;
mod arithmetic;
mod calls;
mod choices;
mod conditions;
mod counting;
mod fusions;
mod matching;
mod selecting;
mod terms;

pub use counting::RunCounts;
pub use fusions::handler_for;

use super::{Machine, Outcome};
use crate::code::Code;
use registers::Registers;

type Handler = unsafe fn(&mut Machine, Code, u64, *mut u64, *mut u8);

/// Slow work for the instruction at the given address. It gives where to go on.
type Detour = fn(&mut Machine, Code) -> Code;

enum Flow {
    Next,
    Goto(Code),
    Detour(Detour),
    /// Hands the same instruction to a handler for its second most common case.
    Again(Handler),
    Stop,
}

trait Step: Sized {
    fn step(&self, r: &mut Registers) -> Flow;
}

/// Instructions that lie one after another, as nested pairs that end in `()`.
trait Run {
    fn run(r: Registers);
}

impl Run for () {
    #[inline(always)]
    fn run(r: Registers) {
        r.dispatch();
    }
}

impl<First: Step, Rest: Run> Run for (First, Rest) {
    #[inline(always)]
    fn run(mut r: Registers) {
        match operands::<First>(r.p).step(&mut r) {
            Flow::Next => {
                r.p = after::<First>(r.p);
                Rest::run(r);
            }
            Flow::Goto(code) => {
                r.p = code;
                r.dispatch();
            }
            Flow::Detour(work) => detour(r.m, r.p, r.h, r.e, r.base, work),
            // SAFETY: the handler is one for this instruction.
            Flow::Again(handler) => unsafe { handler(r.m, r.p, r.h, r.e, r.base) },
            Flow::Stop => {
                r.save();
                r.m.next = Code::NONE;
            }
        }
    }
}

/// The instruction at an address where an `I` lies.
#[inline(always)]
fn operands<'a, I>(p: Code) -> &'a I {
    // SAFETY: a handler is given the address of its own instruction.
    unsafe { &*p.0.cast() }
}

#[inline(always)]
fn after<I>(p: Code) -> Code {
    Code(p.0.wrapping_byte_add(size_of::<I>()))
}

/// An instruction in its second most common case, whose step is kept out of the fused handlers.
#[repr(transparent)]
struct Second<I>(I);

#[inline(always)]
fn again<I>() -> Flow
where
    Second<I>: Step,
{
    Flow::Again(handler::<(Second<I>, ())>)
}

#[inline(never)]
unsafe fn handler<R: Run>(m: &mut Machine, p: Code, h: u64, e: *mut u64, base: *mut u8) {
    R::run(Registers { m, p, h, e, base });
}

#[inline(never)]
fn detour(m: &mut Machine, p: Code, h: u64, e: *mut u64, base: *mut u8, work: Detour) {
    let mut r = Registers { m, p, h, e, base };
    r.save();
    let next = work(r.m, p);
    Registers::load(r.m, next).dispatch();
}

impl Machine {
    /// Starts counting runs of instructions, in code that is compiled anew without fusing them.
    pub fn count_runs(&mut self) {
        self.env.run_counts = Some(RunCounts::new());
        self.fixed.handler = fusions::single_handler;
        self.program.db.reset_all_code();
    }

    pub fn run_counts(&self) -> Option<&RunCounts> {
        self.env.run_counts.as_ref()
    }

    pub(super) fn run(&mut self, start: Code) -> Outcome {
        // The host may have built terms since the last run.
        self.limit = 0;
        self.next = start;
        while self.next != Code::NONE {
            if let Some(counts) = &mut self.env.run_counts {
                counts.count(self.exec.next, *operands::<u64>(self.exec.next));
            }
            Registers::load(self, self.next).enter();
        }
        self.outcome.take().unwrap_or(Outcome::Failure)
    }
}
