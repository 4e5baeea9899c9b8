//! The one stack of frames (the WAM's environments) and choice points.
//!
//! Each is known by the position just past its top, and its fields lie at fixed distances below.
//! Links are distances in bytes, so the stack can move when it grows. The top of the stack is the
//! higher of the current frame and the latest choice point.
//!
//! Access is not checked in optimised builds. What makes it sound is that a [`FrameRef`] or a
//! [`ChoiceRef`] comes only from this file, and that a [`Field`] names both the kind of record that
//! has it and the type that it holds.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::Native;
use crate::code::{Block, Code, Entry, REGISTERS, Site, SiteRef};
use crate::term::{Atom, Tag, Term};

/// A frame. Of two, the older is the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct FrameRef(usize);

/// A choice point. Of two, the older is the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct ChoiceRef(usize);

/// Where a clause or a built-in goes on when a goal has succeeded. The word before it is the
/// address of a [`Site`], which says what is live there.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Continuation(Code);

impl Continuation {
    /// The place after an instruction, given its last operand as it lies in the code.
    #[inline(always)]
    pub fn after(site: &SiteRef) -> Continuation {
        Continuation(Code::from_word(std::ptr::from_ref(site).addr() as u64 + 8))
    }

    /// The continuation at this address of the block, if there is one.
    pub fn in_block(block: &Block, code: Code) -> Option<Continuation> {
        let before = block.words.get(block.word_of(code)?.checked_sub(1)?)?.get();
        let is_it = |site: &Site| std::ptr::from_ref(site).addr() as u64 == before;
        block.sites.iter().any(is_it).then_some(Continuation(code))
    }

    /// # Safety
    /// The word is the address of a continuation.
    #[inline(always)]
    pub unsafe fn from_word(word: u64) -> Continuation {
        Continuation(Code::from_word(word))
    }

    #[inline(always)]
    pub fn code(self) -> Code {
        self.0
    }

    /// It lives as long as the code, which the collector keeps while the continuation is in use.
    #[inline(always)]
    pub fn site(self) -> &'static Site {
        // SAFETY: each way to make a continuation ensures it.
        unsafe { &*std::ptr::with_exposed_provenance(*self.0.0.sub(1) as usize) }
    }
}

/// A frame or a choice point.
pub trait Record: Copy {
    fn position(self) -> usize;
}

impl Record for FrameRef {
    #[inline(always)]
    fn position(self) -> usize {
        self.0
    }
}

impl Record for ChoiceRef {
    #[inline(always)]
    fn position(self) -> usize {
        self.0
    }
}

impl ChoiceRef {
    /// The choice point as a cell, for a cut. No term has this tag, so `shift/1` can find the marks
    /// in a frame.
    #[inline(always)]
    pub fn mark(self) -> Term {
        Term::from_bits((self.0 as u64) << 5 | Tag::Header as u64)
    }

    /// The inverse of `mark`.
    #[inline(always)]
    pub fn marked(mark: Term) -> ChoiceRef {
        debug_assert!(mark.is(Tag::Header));
        ChoiceRef((mark.bits() >> 5) as usize)
    }
}

/// A value of type `T` in each record of type `R`.
pub struct Field<R, T> {
    /// In words, down from the record's position.
    pub distance: usize,
    types: PhantomData<fn(R) -> T>,
}

const fn field<R, T>(distance: usize) -> Field<R, T> {
    Field { distance, types: PhantomData }
}

/// What a field can hold. `at` is the position of the record.
pub trait Word: Sized {
    fn encode(self, at: usize) -> u64;
    /// # Safety
    /// The word came from `encode`.
    unsafe fn decode(word: u64, at: usize) -> Self;
}

macro_rules! words {
    ($($kind:ty: |$value:ident, $word:ident, $at:pat_param| $encode:expr, $decode:expr;)*) => {$(
        impl Word for $kind {
            #[inline(always)]
            fn encode(self, $at: usize) -> u64 {
                let $value = self;
                $encode
            }

            #[inline(always)]
            unsafe fn decode($word: u64, $at: usize) -> Self {
                $decode
            }
        }
    )*};
}

words! {
    u64: |it, word, _| it, word;
    usize: |it, word, _| it as u64, word as usize;
    Term: |it, word, _| it.bits(), Term::from_bits(word);
    Atom: |it, word, _| Term::atom(it).bits(), Atom::from_bits((word >> 32) as u32);
    Code: |it, word, _| it.word(), Code::from_word(word);
    Continuation: |it, word, _| it.0.word(), Continuation(Code::from_word(word));
    FrameRef: |it, word, at| (at - it.0) as u64 * 8, FrameRef(at - word as usize / 8);
    ChoiceRef: |it, word, at| (at - it.0) as u64 * 8, ChoiceRef(at - word as usize / 8);
    *const Entry: |it, word, _| it.expose_provenance() as u64, std::ptr::with_exposed_provenance(word as usize);
    // SAFETY: the word is the address of a function of this type.
    Native: |it, word, _| it as usize as u64, unsafe { std::mem::transmute::<*const (), Native>(std::ptr::with_exposed_provenance(word as usize)) };
}

pub mod frame {
    use super::*;

    pub const PARENT: Field<FrameRef, FrameRef> = field(1);
    /// Where the parent goes on.
    pub const CP: Field<FrameRef, Continuation> = field(2);
    pub const FIXED_WORDS: usize = 2;

    /// A slot of a clause's frame.
    pub const fn slot(n: usize) -> Field<FrameRef, Term> {
        field(3 + n)
    }

    /// A frame that the machine pushes has what to run, a module, a count and that many terms. What
    /// to run is one of the three fields after this one, and the frame's continuation tells which.
    pub const ACTION: Field<FrameRef, u64> = field(3);
    pub const STEP: Field<FrameRef, Native> = field(3);
    pub const RESUME: Field<FrameRef, Continuation> = field(3);
    pub const CALLEE: Field<FrameRef, *const Entry> = field(3);
    pub const MODULE: Field<FrameRef, Atom> = field(4);
    pub const COUNT: Field<FrameRef, usize> = field(5);

    pub const fn term(n: usize) -> Field<FrameRef, Term> {
        field(6 + n)
    }

    /// The size of a frame that the machine pushes, with this many terms.
    pub const fn words(terms: usize) -> usize {
        5 + terms
    }
}

pub mod choice {
    use super::*;

    pub const ALTERNATIVE: Field<ChoiceRef, Code> = field(1);
    pub const PREVIOUS: Field<ChoiceRef, ChoiceRef> = field(2);
    pub const FRAME: Field<ChoiceRef, FrameRef> = field(3);
    pub const CP: Field<ChoiceRef, Continuation> = field(4);
    /// The heap's top, in bytes.
    pub const HEAP: Field<ChoiceRef, u64> = field(5);
    pub const TRAIL: Field<ChoiceRef, usize> = field(6);
    pub const COUNT: Field<ChoiceRef, usize> = field(7);
    pub const FIXED_WORDS: usize = 7;

    pub const fn term(n: usize) -> Field<ChoiceRef, Term> {
        field(8 + n)
    }

    /// What a built-in's choice point runs, which lies after its `count` terms.
    pub const fn step(count: usize) -> Field<ChoiceRef, Native> {
        field(8 + count)
    }

    pub const fn module(count: usize) -> Field<ChoiceRef, Atom> {
        field(9 + count)
    }

    /// The size of a built-in's choice point with this many terms.
    pub const fn words(terms: usize) -> usize {
        FIXED_WORDS + 2 + terms
    }
}

/// Words kept free above `end`, so that a handler can push a record without knowing its size.
const MARGIN: usize = REGISTERS + 64;

/// The stack as the handlers see it.
#[repr(C)]
pub struct Pointers {
    /// The latest choice point.
    pub b: *mut u64,
    /// A top above this makes the stack grow.
    pub end: *mut u64,
    /// The latest choice point that has a cleanup. A cut below it takes the slow path.
    pub watched: *mut u64,
    pub base: *mut u64,
    /// The current frame, while no handler holds it in a register.
    pub e: *mut u64,
}

#[repr(C)]
pub struct Stack {
    at: Pointers,
    /// Owns the memory. Its length stays 0.
    words: Vec<u64>,
}

impl Stack {
    /// Where native code finds the pointers.
    pub const POINTERS: usize = std::mem::offset_of!(Stack, at);

    pub fn new() -> Stack {
        // Small, as each thread and engine has one.
        const FIRST: usize = 256;
        let mut words = Vec::with_capacity(FIRST + MARGIN);
        let base: *mut u64 = words.as_mut_ptr();
        let at = Pointers { b: base, end: base.wrapping_add(FIRST), watched: base, base, e: base };
        Stack { at, words }
    }

    /// # Safety
    /// `b`, `e` and `watched` must be left at whole records.
    #[inline(always)]
    pub unsafe fn pointers(&mut self) -> &mut Pointers {
        &mut self.at
    }

    #[inline(always)]
    fn position(&self, pointer: *mut u64) -> usize {
        (pointer.addr() - self.at.base.addr()) / 8
    }

    #[inline(always)]
    fn pointer(&self, position: usize) -> *mut u64 {
        debug_assert!(position <= self.words.capacity());
        self.at.base.wrapping_add(position)
    }

    /// Whether a handler may use the word this far below a pointer.
    pub fn has_word(&self, pointer: *mut u64, distance: usize) -> bool {
        (distance..=self.words.capacity()).contains(&self.position(pointer))
    }

    #[inline(always)]
    pub fn frame(&self) -> FrameRef {
        FrameRef(self.position(self.at.e))
    }

    #[inline(always)]
    pub fn choice(&self) -> ChoiceRef {
        ChoiceRef(self.position(self.at.b))
    }

    #[inline(always)]
    pub fn set_frame(&mut self, frame: FrameRef) {
        self.at.e = self.pointer(frame.0);
    }

    #[inline(always)]
    pub fn set_choice(&mut self, choice: ChoiceRef) {
        self.at.b = self.pointer(choice.0);
    }

    /// Has a cut that removes this choice point leave the handlers.
    #[inline]
    pub fn watch(&mut self, choice: Option<ChoiceRef>) {
        self.at.watched = self.pointer(choice.map_or(0, Record::position));
    }

    /// How many words are in use.
    #[inline(always)]
    pub fn top(&self) -> usize {
        self.position(self.at.e.max(self.at.b))
    }

    /// How many words fit before it has to grow.
    pub fn capacity(&self) -> usize {
        self.position(self.at.end)
    }

    #[inline(always)]
    pub fn get<R: Record, T: Word>(&self, at: R, field: Field<R, T>) -> T {
        // SAFETY: the record is on the stack, and whoever pushed it wrote this field.
        unsafe { T::decode(*self.pointer(at.position() - field.distance), at.position()) }
    }

    #[inline(always)]
    pub fn set<R: Record, T: Word>(&mut self, at: R, field: Field<R, T>, value: T) {
        // SAFETY: the record is on the stack.
        unsafe { *self.pointer(at.position() - field.distance) = value.encode(at.position()) }
    }

    /// Makes a frame of `words` the current one. The caller fills in all but its parent.
    #[inline(always)]
    pub fn push_frame(&mut self, words: usize) -> FrameRef {
        let at = FrameRef(self.make_room(words));
        self.set(at, frame::PARENT, self.frame());
        self.set_frame(at);
        at
    }

    /// Makes a choice point of `words` the latest. The caller fills in all but its two links.
    #[inline(always)]
    pub fn push_choice(&mut self, words: usize) -> ChoiceRef {
        let at = ChoiceRef(self.make_room(words));
        self.set(at, choice::PREVIOUS, self.choice());
        self.set(at, choice::FRAME, self.frame());
        self.set_choice(at);
        at
    }

    /// The position of a new top, `words` above the present one.
    #[inline(always)]
    fn make_room(&mut self, words: usize) -> usize {
        let top = self.top() + words;
        if top > self.capacity() {
            self.resize(top * 2);
        }
        top
    }

    /// Reallocates so that `words`, or the present top if that is more, fit below `end`.
    #[cold]
    pub fn resize(&mut self, words: usize) {
        let [b, e, watched] = [self.at.b, self.at.e, self.at.watched].map(|it| self.position(it));
        let words = words.max(b).max(e);
        // SAFETY: words below the top are in the allocation, and are only ever moved as bytes.
        unsafe {
            self.words.set_len(b.max(e));
            self.words.shrink_to(words + MARGIN);
            self.words.reserve_exact(words + MARGIN - b.max(e));
            self.words.set_len(0);
        }
        crate::host::prefer_large_pages(&mut self.words);
        self.at.base = self.words.as_mut_ptr();
        [self.at.b, self.at.e, self.at.watched, self.at.end] =
            [b, e, watched, words].map(|at| self.pointer(at));
    }

    /// The choice points, latest first.
    pub fn choices(&self) -> impl Iterator<Item = ChoiceRef> + '_ {
        let previous = |&at: &ChoiceRef| Some(self.get(at, choice::PREVIOUS)).filter(|at| at.0 > 0);
        std::iter::successors(Some(self.choice()), previous)
    }

    /// A frame and its ancestors, each with the place where it is to go on.
    pub fn frames(
        &self,
        frame: FrameRef,
        cp: Continuation,
    ) -> impl Iterator<Item = (FrameRef, Continuation)> + '_ {
        let parent = |&(at, _): &(FrameRef, _)| {
            Some((self.get(at, frame::PARENT), self.get(at, frame::CP))).filter(|(at, _)| at.0 > 0)
        };
        std::iter::successors(Some((frame, cp)).filter(|_| frame.0 > 0), parent)
    }

    /// The fields that hold live terms in a frame that is to go on at `cp`.
    pub fn live_fields(
        &self,
        at: FrameRef,
        cp: Continuation,
    ) -> impl Iterator<Item = Field<FrameRef, Term>> + use<> {
        let site = cp.site();
        let count = if site.native { self.get(at, frame::COUNT) } else { 0 };
        site.slots.iter().map(|&slot| frame::slot(slot.into())).chain((0..count).map(frame::term))
    }

    /// The word at an index from the bottom, for the collector, which has found a term there.
    #[inline(always)]
    pub fn root(&mut self, index: usize) -> &mut Term {
        assert!(index < self.top());
        // SAFETY: the word is in the allocation, and `Term` is a transparent `u64`.
        unsafe { &mut *self.pointer(index).cast() }
    }
}
