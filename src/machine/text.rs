//! Text taken from a term, without copying it when it is already in the engine.

use super::Machine;
use crate::term::{Atom, Term};

pub enum Text {
    Atom(Atom),
    /// A dereferenced string on the heap.
    String(Term),
    /// From a number or a list of codes or characters.
    Owned(String),
}

impl Machine {
    pub fn text<'a>(&'a self, text: &'a Text) -> &'a str {
        text.as_str(&self.heap)
    }
}

impl Text {
    /// As `as_str`, for a use whose time does not depend on the length.
    #[inline]
    pub fn unmetered<'a>(&'a self, heap: &'a crate::term::Heap) -> &'a str {
        match self {
            Text::Atom(atom) => heap.atoms.text(*atom),
            Text::String(term) => heap.unmetered_string(*term).unwrap_or_default(),
            Text::Owned(text) => text,
        }
    }

    pub fn as_str<'a>(&'a self, heap: &'a crate::term::Heap) -> &'a str {
        match self {
            Text::Atom(atom) => heap.text(*atom),
            Text::String(term) => heap.as_string(*term).unwrap_or_default(),
            Text::Owned(text) => text,
        }
    }
}
