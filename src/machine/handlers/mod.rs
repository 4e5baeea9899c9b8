//! Running instructions.
//!
//! Each instruction has [`Semantics`], which are inlined into its own handler and into each fused
//! handler that it is part of. A handler ends by calling the next one with the hot registers as
//! arguments, which an optimising build turns into a jump. Other builds return to a loop instead.
//! WebAssembly checks every call, so there a handler is a number, and a case of one large switch.
//!
//! Invariant: a handler calls nothing that is not inlined, so it needs no native stack frame. Rare
//! and long work is a *slow path*, an ordinary function that runs with the registers saved.
//!
//! Every `unsafe` here rests on the same facts:
//! - Code comes from the assembler, so its operands are registers, slots and labels that exist and
//!   hold terms. Debug builds check that with `code::verify`.
//! - Cells point below the heap's top. Only the layers up to this one can make a cell from bits.
//! - `handle_pending_events` has left room above `limit` for all that a clause pushes, and as much
//!   room on the trail. The stack has room above `end` for one frame or choice point.
#![allow(unsafe_code)]

#[macro_use]
mod registers;
mod arithmetic;
mod calls;
mod choices;
mod conditions;
mod fusions;
mod gates;
mod matching;
mod selecting;
mod terms;

pub use fusions::{handler_for, is_any_handler};
pub use gates::{Crossing, entry_at, layout};

use super::{Machine, Outcome};
use crate::code::Code;
use registers::Registers;

/// Slow work for the instruction at the given address. It gives where to go on.
type SlowPath = fn(&mut Machine, Code) -> Code;

enum Flow {
    Next,
    Goto(Code),
    SlowPath(SlowPath),
    /// Hands the same instruction to a handler for its second most common case.
    Fallback(Handler, SlowPath),
    Stop,
}

trait Semantics: Sized {
    fn execute(&self, r: &mut Registers) -> Flow;
}

/// Instructions that lie one after another, as nested pairs that end in `()`.
trait Run {
    fn run(r: Registers);

    /// As `run`, but leaves what follows to the caller. It never gives `Flow::Next`.
    fn run_in_place(r: &mut Registers) -> Flow;
}

impl Run for () {
    #[inline(always)]
    fn run(r: Registers) {
        r.dispatch();
    }

    #[inline(always)]
    fn run_in_place(r: &mut Registers) -> Flow {
        Flow::Goto(r.p)
    }
}

impl<First: Semantics, Rest: Run> Run for (First, Rest) {
    #[inline(always)]
    fn run(mut r: Registers) {
        // SAFETY: a handler is given the address of its own instruction.
        match unsafe { operands::<First>(r.p) }.execute(&mut r) {
            Flow::Next => {
                r.p = after::<First>(r.p);
                Rest::run(r);
            }
            Flow::Goto(code) => {
                r.p = code;
                r.dispatch();
            }
            Flow::SlowPath(work) => run_slow_path(r.m, r.p, r.h, r.e, r.base, work),
            // SAFETY: the handler is one for this instruction.
            Flow::Fallback(handler, _) => unsafe { handler(r.m, r.p, r.h, r.e, r.base) },
            Flow::Stop => {
                r.save();
                r.m.next = Code::NONE;
            }
        }
    }

    #[inline(always)]
    fn run_in_place(r: &mut Registers) -> Flow {
        // SAFETY: as above.
        match unsafe { operands::<First>(r.p) }.execute(r) {
            Flow::Next => {
                r.p = after::<First>(r.p);
                Rest::run_in_place(r)
            }
            flow => flow,
        }
    }
}

/// # Safety
/// An instruction of type `I` lies at the address.
#[inline(always)]
unsafe fn operands<'a, I>(p: Code) -> &'a I {
    // SAFETY: by the contract.
    unsafe { &*p.0.cast() }
}

#[inline(always)]
fn after<I>(p: Code) -> Code {
    Code(p.0.wrapping_byte_add(size_of::<I>()))
}

/// An instruction in its second most common case, which is kept out of the fused handlers.
#[repr(transparent)]
struct Fallback<I>(I);

#[inline(always)]
fn fallback<I>() -> Flow
where
    Fallback<I>: Semantics,
{
    Flow::Fallback(handler::<(Fallback<I>, ())>, run_one::<Fallback<I>>)
}

/// Defines the functions that jump to each other, with one calling convention.
macro_rules! handler_convention {
    ($abi:literal) => {
        const USES_SWITCH: bool = cfg!(target_family = "wasm");

type Handler = unsafe extern $abi fn(&mut Machine, Code, u64, *mut u64, *mut u8);

        #[inline(never)]
        unsafe extern $abi fn handler<R: Run>(
            m: &mut Machine, p: Code, h: u64, e: *mut u64, base: *mut u8,
        ) {
            R::run(Registers { m, p, h, e, base });
        }

        #[inline(never)]
        #[allow(improper_ctypes_definitions)]
        extern $abi fn run_slow_path(
            m: &mut Machine, p: Code, h: u64, e: *mut u64, base: *mut u8, work: SlowPath,
        ) {
            let mut r = Registers { m, p, h, e, base };
            r.save();
            let next = work(r.m, p);
            Registers::load(r.m, next).dispatch();
        }

        /// Leaves the chain of handlers, for `Machine::run` to go through a gate to native code.
        extern $abi fn gate_handler(m: &mut Machine, p: Code, h: u64, e: *mut u64, base: *mut u8) {
            Registers { m, p, h, e, base }.save();
            m.next = p;
        }
    };
}

// A call becomes a jump only if all its arguments are in registers. Windows' own convention has
// four registers for them, and System V's has six.
#[cfg(all(windows, target_arch = "x86_64"))]
handler_convention!("sysv64-unwind");
#[cfg(not(all(windows, target_arch = "x86_64")))]
handler_convention!("Rust");

/// Runs one instruction outside the chain of handlers, and gives the next, if there is one.
#[inline(always)]
fn run_one<I: Semantics>(m: &mut Machine, p: Code) -> Code {
    let mut r = Registers::load(m, p);
    // SAFETY: it is given the address of its own instruction.
    let flow = unsafe { operands::<I>(p) }.execute(&mut r);
    r.save();
    match flow {
        Flow::Next => after::<I>(p),
        Flow::Goto(code) => code,
        Flow::SlowPath(work) | Flow::Fallback(_, work) => work(m, p),
        Flow::Stop => Code::NONE,
    }
}

#[inline(never)]
fn run_switch(m: &mut Machine) {
    let mut r = Registers::load(m, m.next);
    loop {
        // SAFETY: an instruction starts with its handler.
        let number = unsafe { *operands::<u64>(r.p) };
        match fusions::run_case(number as u32, &mut r) {
            Flow::Goto(code) => r.p = code,
            Flow::SlowPath(work) | Flow::Fallback(_, work) => {
                r.save();
                let next = work(r.m, r.p);
                r = Registers::load(r.m, next);
            }
            Flow::Next | Flow::Stop => {
                r.save();
                r.m.next = Code::NONE;
                return;
            }
        }
    }
}

impl Machine {
    pub(super) fn run(&mut self, start: Code) -> Outcome {
        // The host may have built terms since the last run.
        self.want_attention();
        self.next = start;
        if USES_SWITCH {
            run_switch(self);
        }
        while !USES_SWITCH && self.next != Code::NONE {
            // SAFETY: an instruction starts with its handler.
            let handler = unsafe { *operands::<u64>(self.exec.next) };
            if self.tier.has_gates() && self.run_natively(handler) {
                continue;
            }
            Registers::load(self, self.next).enter();
        }
        self.outcome.take().unwrap_or(Outcome::Failure)
    }
}
