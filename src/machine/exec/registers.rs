//! The registers that handlers pass along, and their unchecked access to the machine's memory.

use super::Handler;
use crate::code::{Code, In, Out};
use crate::compile::REGISTERS;
use crate::machine::Machine;
use crate::machine::stack::frame;
use crate::term::Term;

/// Declares the steps of instructions. A body that ends normally goes on to the next instruction.
macro_rules! steps {
    ($($name:ident($op:pat, $r:ident) $body:block)*) => {$(
        impl $crate::machine::exec::Step for $crate::code::instructions::$name {
            #[inline(always)]
            fn step(&self, $r: &mut $crate::machine::exec::Registers) -> $crate::machine::exec::Flow {
                let $op = self;
                $body;
                #[allow(unreachable_code)]
                $crate::machine::exec::Flow::Next
            }
        }
    )*};
}

/// As `steps`, for what `again` leads to.
macro_rules! second_steps {
    ($($name:ident($op:pat, $r:ident) $body:block)*) => {$(
        impl $crate::machine::exec::Step for $crate::machine::exec::Second<$crate::code::instructions::$name> {
            #[inline(always)]
            fn step(&self, $r: &mut $crate::machine::exec::Registers) -> $crate::machine::exec::Flow {
                let $op = &self.0;
                $body;
                #[allow(unreachable_code)]
                $crate::machine::exec::Flow::Next
            }
        }
    )*};
}

/// Leaves a step for a label.
macro_rules! goto {
    ($label:expr) => {
        return $crate::machine::exec::Flow::Goto($label.code())
    };
}

/// Leaves a step for slow work, which is given the machine, the operands and the next address.
macro_rules! detour {
    (|$m:ident, $op:pat_param, $next:pat_param| $work:expr) => {
        return $crate::machine::exec::Flow::Detour(|$m, here| {
            let $op = $crate::machine::exec::operands::<Self>(here);
            let $next = $crate::machine::exec::after::<Self>(here);
            $work
        })
    };
}

pub struct Registers<'a> {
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
        let (h, e, base) =
            (m.heap.top() as u64 * 8, m.stack.e, m.heap.raw_cells().as_mut_ptr().cast());
        Registers { m, p, h, e, base }
    }

    #[inline(always)]
    pub fn save(&mut self) {
        debug_assert!(self.h as usize / 8 <= self.m.heap.capacity());
        // SAFETY: handlers have written every cell below `h`.
        unsafe { self.m.heap.raw_cells().set_len(self.h as usize / 8) };
        self.m.stack.e = self.e;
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

    /// A word of the frame or choice point whose top is `at`.
    #[inline(always)]
    pub fn field(&mut self, at: *mut u64, field: usize) -> &mut u64 {
        debug_assert!(
            self.m.stack.pointer(self.m.stack.position(at)) == at
                && self.m.stack.position(at) >= field
        );
        // SAFETY: handlers name frames and choice points on the stack, and fields they have.
        unsafe { &mut *at.sub(field) }
    }

    #[inline(always)]
    pub fn slot(&mut self, slot: u16) -> &mut u64 {
        self.field(self.e, frame::SLOTS + slot as usize)
    }
}
