//! The one stack of frames and choice points.
//!
//! Each is known by the position just past its top, and its fields lie at fixed distances below.
//! Links are distances in bytes, so the stack can move when it grows. The top of the stack is the
//! higher of the current frame and the latest choice point.
#![allow(unsafe_code)]

use crate::code::{Code, Site};
use crate::term::Term;

/// Distances of a frame's fields. Slot `n` lies at `SLOTS + n`.
pub mod frame {
    pub const LINK: usize = 1;
    pub const CP: usize = 2;
    pub const SLOTS: usize = 3;
    /// A frame pushed by a built-in has what to run, the module, a count, then that many terms.
    pub const RUN: usize = SLOTS;
    pub const MODULE: usize = SLOTS + 1;
    pub const COUNT: usize = SLOTS + 2;
    pub const TERMS: usize = SLOTS + 3;
}

/// Distances of a choice point's fields. Saved term `n` lies at `TERMS + n`. A built-in's choice
/// point has two more words after them: what to run, and the module.
pub mod choice {
    pub const ALTERNATIVE: usize = 1;
    pub const LINK: usize = 2;
    pub const FRAME: usize = 3;
    pub const CP: usize = 4;
    pub const HEAP: usize = 5;
    pub const TRAIL: usize = 6;
    pub const COUNT: usize = 7;
    pub const TERMS: usize = 8;

    /// The size of a built-in's choice point with this many terms.
    pub const fn words(terms: usize) -> usize {
        TERMS + 1 + terms
    }
}

/// Words kept free above `end`, so that a push can write first and test after.
pub const MARGIN: usize = crate::compile::REGISTERS + 64;

#[repr(C)]
pub struct Stack {
    /// The latest choice point.
    pub b: *mut u64,
    /// A top above this makes the stack grow.
    pub end: *mut u64,
    /// The latest choice point that has a cleanup. A cut below it takes the slow path.
    pub watched: *mut u64,
    pub base: *mut u64,
    /// The current frame, while no handler holds it in a register.
    pub e: *mut u64,
    /// Owns the memory. Its length stays 0.
    words: Vec<u64>,
}

impl Stack {
    pub fn new() -> Stack {
        let mut words = Vec::with_capacity(2 * MARGIN);
        let base: *mut u64 = words.as_mut_ptr();
        Stack { b: base, end: base.wrapping_add(MARGIN), watched: base, base, e: base, words }
    }

    #[inline(always)]
    pub fn position(&self, pointer: *mut u64) -> usize {
        (pointer.addr() - self.base.addr()) / 8
    }

    #[inline(always)]
    pub fn pointer(&self, position: usize) -> *mut u64 {
        debug_assert!(position <= self.words.capacity());
        self.base.wrapping_add(position)
    }

    #[inline(always)]
    pub fn frame(&self) -> usize {
        self.position(self.e)
    }

    #[inline(always)]
    pub fn choice(&self) -> usize {
        self.position(self.b)
    }

    #[inline(always)]
    pub fn top(&self) -> usize {
        self.position(self.e.max(self.b))
    }

    /// A field of the frame or choice point at `at`.
    #[inline(always)]
    pub fn get(&self, at: usize, field: usize) -> u64 {
        // SAFETY: callers name frames and choice points that are on the stack, and fields they have.
        unsafe { *self.pointer(at - field) }
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, field: usize, value: u64) {
        // SAFETY: as for `get`; a new frame's room was made by `make_room`.
        unsafe { *self.pointer(at - field) = value }
    }

    #[inline(always)]
    pub fn term(&self, at: usize, field: usize) -> Term {
        Term::from_bits(self.get(at, field))
    }

    #[inline(always)]
    pub fn code(&self, at: usize, field: usize) -> Code {
        Code::from_word(self.get(at, field))
    }

    #[inline(always)]
    pub fn step(&self, at: usize, field: usize) -> super::Native {
        let address = std::ptr::with_exposed_provenance::<()>(self.get(at, field) as usize);
        // SAFETY: callers name the field into which `then` or `push_choice` wrote a step.
        unsafe { std::mem::transmute(address) }
    }

    /// The frame or choice point that a link field leads to.
    #[inline(always)]
    pub fn follow(&self, at: usize, field: usize) -> usize {
        at - self.get(at, field) as usize / 8
    }

    /// The position of a new top, `words` above the present one.
    #[inline(always)]
    pub fn make_room(&mut self, words: usize) -> usize {
        let top = self.top() + words;
        if top > self.position(self.end) {
            self.resize(top * 2);
        }
        top
    }

    /// Reallocates so that `words`, at least the present top, fit below `end`.
    #[cold]
    pub fn resize(&mut self, words: usize) {
        let [b, e, watched] = [self.b, self.e, self.watched].map(|pointer| self.position(pointer));
        // SAFETY: words below the top are in the allocation, and are only ever moved as bytes.
        unsafe {
            self.words.set_len(b.max(e));
            self.words.shrink_to(words + MARGIN);
            self.words.reserve_exact(words + MARGIN - b.max(e));
            self.words.set_len(0);
        }
        self.base = self.words.as_mut_ptr();
        [self.b, self.e, self.watched, self.end] =
            [b, e, watched, words].map(|at| self.pointer(at));
    }

    /// The choice points, latest first.
    pub fn choices(&self) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(self.choice()), |&at| {
            Some(self.follow(at, choice::LINK)).filter(|&at| at > 0)
        })
    }

    /// A frame and its ancestors, each with the place where it is to go on.
    pub fn frames(&self, frame: usize, cp: Code) -> impl Iterator<Item = (usize, Code)> + '_ {
        let parent = |&(at, _): &(usize, Code)| {
            Some((self.follow(at, frame::LINK), self.code(at, frame::CP))).filter(|(at, _)| *at > 0)
        };
        std::iter::successors(Some((frame, cp)).filter(|_| frame > 0), parent)
    }

    /// The distances of the live terms in the frame at `at`, when it is to go on at `cp`.
    pub fn live_fields(&self, at: usize, cp: Code) -> impl Iterator<Item = usize> + use<> {
        let site = site_before(cp);
        let count = if site.native { self.get(at, frame::COUNT) as usize } else { 0 };
        let slots = site.slots.iter().map(|&slot| frame::SLOTS + slot as usize);
        slots.chain(frame::TERMS..frame::TERMS + count)
    }
}

/// The site of a continuation. It lives as long as the code, which the stack keeps alive.
#[inline(always)]
pub fn site_before(cp: Code) -> &'static Site {
    // SAFETY: the word before every continuation is the address of its site.
    unsafe { &*std::ptr::with_exposed_provenance(*cp.0.sub(1) as usize) }
}
