//! The registers that handlers pass along, and their unchecked access to the machine's memory.
//!
//! Only this folder can make a `Registers`, and it does so only to run verified code.

use super::Handler;
use crate::code::REGISTERS;
use crate::code::{Code, In, Out};
use crate::machine::Machine;
use crate::machine::stack::{Continuation, Field, Pointers, frame};
use crate::term::Term;

/// Says what instructions do. A body that ends normally goes on to the next instruction.
macro_rules! semantics {
    ($($name:ident($op:pat, $r:ident) $body:block)*) => {$(
        impl $crate::machine::handlers::Semantics for $crate::code::instructions::$name {
            #[inline(always)]
            fn execute(&self, $r: &mut $crate::machine::handlers::Registers) -> $crate::machine::handlers::Flow {
                let $op = self;
                $body;
                #[allow(unreachable_code)]
                $crate::machine::handlers::Flow::Next
            }
        }
    )*};
}

/// As `semantics`, for what `fallback` leads to.
macro_rules! fallbacks {
    ($($name:ident($op:pat, $r:ident) $body:block)*) => {$(
        impl $crate::machine::handlers::Semantics for $crate::machine::handlers::Fallback<$crate::code::instructions::$name> {
            #[inline(always)]
            fn execute(&self, $r: &mut $crate::machine::handlers::Registers) -> $crate::machine::handlers::Flow {
                let $op = &self.0;
                $body;
                #[allow(unreachable_code)]
                $crate::machine::handlers::Flow::Next
            }
        }
    )*};
}

/// Leaves an instruction for a label.
macro_rules! goto {
    ($label:expr) => {
        return $crate::machine::handlers::Flow::Goto($label.code())
    };
}

/// Work that is too rare or too long for a handler. It is given the machine, the instruction's
/// operands and its address, and gives the address to go on at.
macro_rules! slow_path {
    (|$m:ident, $op:pat_param, $here:ident| $work:expr) => {
        $crate::machine::handlers::Flow::SlowPath(|$m, $here| {
            // SAFETY: a slow path is given the address of the instruction that chose it.
            let $op = unsafe { $crate::machine::handlers::operands::<Self>($here) };
            $work
        })
    };
}

/// Leaves an instruction for a slow path that is given the next address in place of its own.
macro_rules! slow {
    (|$m:ident, $op:pat_param, $next:pat_param| $work:expr) => {
        return slow_path!(|$m, $op, here| {
            let $next = $crate::machine::handlers::after::<Self>(here);
            $work
        })
    };
}

pub(super) struct Registers<'a> {
    pub m: &'a mut Machine,
    pub p: Code,
    /// The heap top, in bytes: with a tag added, a pointer to the next cell.
    pub h: u64,
    pub e: *mut u64,
    pub base: *mut u8,
}

impl<'a> Registers<'a> {
    #[inline(always)]
    pub fn load(m: &'a mut Machine, p: Code) -> Registers<'a> {
        let (h, base) = (m.heap.top() as u64 * 8, m.heap.raw_cells().as_mut_ptr().cast());
        let mut registers = Registers { m, p, h, e: std::ptr::null_mut(), base };
        registers.e = registers.stack().e;
        registers
    }

    #[inline(always)]
    pub fn save(&mut self) {
        debug_assert!(self.h as usize / 8 <= self.m.heap.capacity());
        // SAFETY: handlers have written every cell below `h`.
        unsafe { self.m.heap.raw_cells().set_len(self.h as usize / 8) };
        self.stack().e = self.e;
    }

    /// Calls the handler of the instruction at `p`.
    #[inline(always)]
    pub fn enter(self) {
        // SAFETY: an instruction starts with its handler.
        unsafe { (*self.p.0.cast::<Handler>())(self.m, self.p, self.h, self.e, self.base) }
    }

    #[inline(always)]
    pub fn dispatch(mut self) {
        if cfg!(sibling_calls) {
            return self.enter();
        }
        self.save();
        self.m.next = self.p;
    }

    #[inline(always)]
    pub fn register(&mut self, number: usize) -> &mut Term {
        debug_assert!(number < REGISTERS);
        // SAFETY: the compiler uses only registers that exist.
        unsafe { &mut *(&raw mut self.m.x).cast::<Term>().add(number) }
    }

    /// Reads one register with one load. Left alone, the optimiser reads two at once, and that
    /// stalls when they were just written one by one.
    #[inline(always)]
    pub fn register_alone(&mut self, number: usize) -> Term {
        // SAFETY: the pointer comes from a reference.
        unsafe { std::ptr::read_volatile(self.register(number)) }
    }

    #[inline(always)]
    pub fn get(&mut self, register: In) -> Term {
        *self.register(register.0 as usize)
    }

    #[inline(always)]
    pub fn set(&mut self, register: Out, value: Term) {
        *self.register(register.0 as usize) = value;
    }

    /// The cell at `offset` bytes from a tagged pointer.
    #[inline(always)]
    pub fn cell(&self, pointer: Term, offset: i32) -> Term {
        let at = pointer.bits().wrapping_add(offset as u64);
        debug_assert!(at < self.h && at.is_multiple_of(8));
        // SAFETY: a pointer leads to a whole term below the heap top.
        unsafe { *self.base.add(at as usize).cast() }
    }

    #[inline(always)]
    pub fn write(&mut self, at: u64, value: Term) {
        debug_assert!((at as usize / 8) < self.m.heap.capacity());
        // SAFETY: `at` is a cell that exists, or lies in the room above the heap top.
        unsafe { *self.base.add(at as usize).cast() = value }
    }

    #[inline(always)]
    pub fn push(&mut self, value: Term) {
        self.write(self.h, value);
        self.h += 8;
    }

    #[inline(always)]
    pub fn deref(&self, mut term: Term) -> Term {
        while term.is_var() {
            let next = self.cell(Term::from_bits(term.bits() & !7), 0);
            if next.bits() == term.bits() {
                break;
            }
            term = next;
        }
        term
    }

    /// A register's dereferenced term.
    #[inline(always)]
    pub fn value(&mut self, register: In) -> Term {
        let term = self.get(register);
        self.deref(term)
    }

    /// Binds a dereferenced plain variable.
    #[inline(always)]
    pub fn bind(&mut self, var: Term, value: Term) {
        self.write(var.bits(), value);
        if var.bits() < self.m.boundary {
            let trail = &mut self.m.trail;
            debug_assert!(trail.len() < trail.capacity());
            // SAFETY: a cell is on the trail at most once, and there is room for every cell.
            unsafe {
                trail.as_mut_ptr().add(trail.len()).write(var.bits());
                trail.set_len(trail.len() + 1);
            }
        }
    }

    #[inline(always)]
    pub fn stack(&mut self) -> &mut Pointers {
        // SAFETY: handlers move the pointers only to records that they have written or been linked to.
        unsafe { self.m.stack.pointers() }
    }

    /// A word of the frame or choice point whose top is `at`.
    #[inline(always)]
    pub fn field<R, T>(&mut self, at: *mut u64, field: Field<R, T>) -> &mut u64 {
        debug_assert!(self.m.stack.has_word(at, field.distance));
        // SAFETY: handlers name frames and choice points on the stack, and fields they have.
        unsafe { &mut *at.sub(field.distance) }
    }

    #[inline(always)]
    pub fn continuation<R>(&mut self, at: *mut u64, field: Field<R, Continuation>) -> Continuation {
        // SAFETY: the field holds one.
        unsafe { Continuation::from_word(*self.field(at, field)) }
    }

    #[inline(always)]
    pub fn slot(&mut self, slot: u16) -> &mut u64 {
        self.field(self.e, frame::slot(slot.into()))
    }
}
