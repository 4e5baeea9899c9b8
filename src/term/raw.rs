//! Cells as bare words, for the layers that make and run code.
//!
//! The machine's handlers follow pointers without checking them, so a forged cell could make them
//! read outside the heap. Everything that can forge one is in this file, and
//! `tests/suite/layers.rs` keeps its use within `term`, `code`, `compile` and `machine`.

use super::{Atom, Heap, Tag, Term};

impl Term {
    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Term {
        Term(bits)
    }

    #[inline(always)]
    pub const fn pointer(tag: Tag, index: usize) -> Term {
        Term((index as u64) << 3 | tag as u64)
    }
}

impl Atom {
    pub const fn from_bits(bits: u32) -> Atom {
        Atom(bits)
    }
}

impl Heap {
    #[inline(always)]
    pub fn raw_cells(&mut self) -> &mut Vec<Term> {
        &mut self.cells
    }
}
