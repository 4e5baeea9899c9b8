//! Crossing between the interpreter and native code.
//!
//! Native code is a function that `Machine::run` calls when it comes to a gate. It returns when it
//! comes to an instruction that has none. In between it calls *step functions*, each of which runs
//! one instruction by the same [`Semantics`] as its handler.

use std::any::Any;
use std::mem::offset_of;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{Handler, Semantics, SlowPath, gate_handler, run_one};
use crate::code::instructions::{self as op, with_instructions};
use crate::code::{Address, Code, Entry, Instruction, MAX_WORDS, Opcode, Tripwire};
use crate::jit::{ChoiceLayout, FrameLayout, Layout, behind_gate};
use crate::machine::Machine;
use crate::machine::stack::{Field, Pointers, Stack, choice, frame};

/// What native code shares with Rust while it runs. It cannot read a `Vec`, whose layout is not
/// promised, so the heap's and the trail's are copied here.
#[derive(Default)]
pub struct Crossing {
    heap_base: usize,
    heap_top: usize,
    trail: usize,
    trail_length: usize,
    opcode: usize,
    /// That of the image which is running.
    tripwire: Tripwire,
    /// A panic cannot unwind through native code, so it waits here until that has returned.
    panic: Option<Box<dyn Any + Send>>,
}

/// Gives items the calling convention that the back end uses.
macro_rules! native_convention {
    ($abi:literal) => {
        type Entrance = unsafe extern $abi fn(&mut Machine, u64);

        extern $abi fn step<I: Semantics>(m: &mut Machine, p: Code) -> Code {
            m.step_for_native(|m| run_one::<I>(m, p))
        }

        extern $abi fn rare_step(m: &mut Machine, p: Code) -> Code {
            m.step_for_native(|m| m.count_and_run(p))
        }
    };
}

#[cfg(target_arch = "x86_64")]
native_convention!("sysv64");
#[cfg(not(target_arch = "x86_64"))]
native_convention!("C");

macro_rules! step_functions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* } $columns:tt)*) => {
        fn step_function(opcode: Opcode) -> u64 {
            (match opcode { $(Opcode::$name => step::<op::$name> as *const ()),* }).addr() as u64
        }

        fn runner(opcode: Opcode) -> SlowPath {
            match opcode { $(Opcode::$name => run_one::<op::$name>),* }
        }
    };
}

with_instructions!(step_functions);

/// The entry that an instruction names. The fixed code has calls of none, which are never run.
pub fn entry_at<'a>(address: Address) -> Option<&'a Entry> {
    // SAFETY: an entry lives as long as code that names it.
    unsafe { address.pointer::<Entry>().as_ref() }
}

impl Machine {
    #[inline(always)]
    fn lend_vectors(&mut self) {
        let (heap, trail) = (self.exec.heap.raw_cells(), &mut self.exec.trail);
        let crossing = &mut self.crossing;
        crossing.heap_base = heap.as_mut_ptr().expose_provenance();
        crossing.trail = trail.as_mut_ptr().expose_provenance();
        (crossing.heap_top, crossing.trail_length) = (heap.len() * 8, trail.len());
    }

    #[inline(always)]
    fn take_vectors_back(&mut self) {
        debug_assert!(self.crossing.heap_top / 8 <= self.heap.capacity());
        debug_assert!(self.crossing.trail_length <= self.trail.capacity());
        // SAFETY: native code keeps to the room that handlers have, and has written all it counts.
        unsafe {
            self.exec.heap.raw_cells().set_len(self.crossing.heap_top / 8);
            self.exec.trail.set_len(self.crossing.trail_length);
        }
    }

    /// Gives where native code is to go on, or no code if it is to return.
    #[inline(always)]
    fn step_for_native(&mut self, work: impl FnOnce(&mut Machine) -> Code) -> Code {
        self.take_vectors_back();
        let mut next = catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            self.crossing.panic = Some(panic);
            Code::NONE
        });
        if next == self.fixed.fail {
            next = self.stack.get(self.stack.choice(), choice::ALTERNATIVE);
        }
        self.lend_vectors();
        self.next = next;
        if self.crossing.tripwire.is_tripped() { Code::NONE } else { next }
    }

    fn count_and_run(&mut self, p: Code) -> Code {
        let opcode = Opcode::ALL[self.crossing.opcode];
        // These are slow only when there are events, which is no fault of their translation.
        let is_poll =
            matches!(opcode, Opcode::Call | Opcode::Execute | Opcode::Proceed | Opcode::CountUp);
        if !is_poll && self.tier.profile.count(p.word() + 1) {
            let mut words = [0; MAX_WORDS];
            // SAFETY: the instruction lies there.
            words[..opcode.words()]
                .copy_from_slice(unsafe { std::slice::from_raw_parts(p.0, opcode.words()) });
            self.note_often_slow(p, Instruction::decode(opcode, &words));
        }
        runner(opcode)(self, p)
    }

    /// Runs native code from `next`, if its handler is a gate.
    pub(super) fn run_natively(&mut self, handler: u64) -> bool {
        let Some(start) = behind_gate(handler) else { return false };
        let Some((entrance, tripwire)) = self.tier.enter() else { return true };
        let outer = std::mem::replace(&mut self.crossing.tripwire, tripwire);
        self.lend_vectors();
        // SAFETY: the image is sound until its wire is tripped, and is kept until `leave`.
        unsafe {
            let entrance: *const () = std::ptr::with_exposed_provenance(entrance as usize);
            std::mem::transmute::<*const (), Entrance>(entrance)(self, start);
        }
        self.take_vectors_back();
        let was_stopped = std::mem::replace(&mut self.crossing.tripwire, outer).is_tripped();
        self.tier.leave();
        if let Some(panic) = self.crossing.panic.take() {
            resume_unwind(panic);
        }
        if !was_stopped && self.next != Code::NONE {
            self.note_exit(self.next);
        }
        true
    }
}

pub fn layout() -> Layout {
    macro_rules! at {
        ($($field:tt).+) => { offset_of!(Machine, $($field).+) as i32 };
    }
    fn below<R, T>(field: Field<R, T>) -> i32 {
        -8 * field.distance as i32
    }
    let pointers = at!(exec.stack) + Stack::POINTERS as i32;
    Layout {
        registers: at!(x),
        arguments: at!(exec.args),
        continuation: at!(exec.cp),
        context: at!(exec.context),
        cut_barrier: at!(exec.cut_barrier),
        last_call: [at!(exec.last_user_call.0), at!(exec.last_user_call.1)],
        next: at!(exec.next),
        opcode: at!(crossing.opcode),
        heap_base: at!(crossing.heap_base),
        heap_top: at!(crossing.heap_top),
        limit: at!(exec.heap.meter.limit),
        fuel: at!(exec.heap.meter.fuel),
        boundary: at!(exec.boundary),
        floor: at!(exec.floor),
        frozen: at!(exec.frozen),
        trail: at!(crossing.trail),
        trail_length: at!(crossing.trail_length),
        current_frame: pointers + offset_of!(Pointers, e) as i32,
        latest_choice: pointers + offset_of!(Pointers, b) as i32,
        stack_base: pointers + offset_of!(Pointers, base) as i32,
        stack_end: pointers + offset_of!(Pointers, end) as i32,
        watched: pointers + offset_of!(Pointers, watched) as i32,
        rounding: at!(env.arith.flags.rounding),
        frame: FrameLayout {
            parent: below(frame::PARENT),
            continuation: below(frame::CP),
            first_slot: below(frame::slot(0)),
        },
        choice: ChoiceLayout {
            alternative: below(choice::ALTERNATIVE),
            previous: below(choice::PREVIOUS),
            frame: below(choice::FRAME),
            continuation: below(choice::CP),
            heap: below(choice::HEAP),
            trail: below(choice::TRAIL),
            count: below(choice::COUNT),
            first_term: below(choice::term(0)),
            count_up_bytes: 8 * choice::words(3) as u32,
        },
        step: step_function,
        rare_step: (rare_step as *const ()).addr() as u64,
        gate_handler: gate_handler as Handler as usize as u64,
    }
}
