//! Finds a character position in UTF-8 text, in about the same time wherever it is.
//!
//! In ASCII a position is an offset. Other long texts have [`CharacterCounts`]: a string carries its
//! own, and an atom's are made when first needed.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::machine::{Machine, State, Text};
use crate::term::{Atom, AtomMarks, CharacterCounts, Term};

#[derive(Default)]
struct AtomCounts(RefCell<FxHashMap<Atom, Box<[u64]>>>);

impl State for AtomCounts {
    /// Forgets them all, so that it keeps no atom alive and none can go stale.
    fn mark_atoms(&self, _: &mut AtomMarks) {
        self.0.take();
    }
}

/// A place between two characters.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub chars: usize,
    pub bytes: usize,
}

impl Place {
    /// The place before character `chars` of a text that has `total`, which is no fewer.
    #[inline]
    pub fn find(m: &mut Machine, text: &Text, total: usize, chars: usize) -> Place {
        let spelt = text.unmetered(&m.exec.heap);
        if total == spelt.len() {
            return Place { chars, bytes: chars };
        }
        let (near, bytes) = match *text {
            _ if chars <= CharacterCounts::BLOCK => (0, 0),
            Text::String(term) => m.exec.heap.box_parts(term).1.place_before(spelt, chars),
            Text::Atom(atom) => {
                let known = m.program.states.get::<AtomCounts>().0.get_mut();
                let counts =
                    known.entry(atom).or_insert_with(|| CharacterCounts::of(spelt).collect());
                CharacterCounts(counts).place_before(spelt, chars)
            }
            Text::Owned(_) => (0, 0),
        };
        Place { chars: near, bytes }.forward(spelt, chars - near)
    }

    /// So many characters on, which the text has.
    pub fn forward(mut self, text: &str, distance: usize) -> Place {
        let chars = self.chars + distance;
        // Counting a stretch is much quicker than stepping, and so many bytes never overshoot.
        while self.chars < chars {
            let end = text.ceil_char_boundary(self.bytes + chars - self.chars);
            self = self.past(&text[self.bytes..end]);
        }
        self
    }

    pub fn past(self, text: &str) -> Place {
        Place { chars: self.chars + text.chars().count(), bytes: self.bytes + text.len() }
    }

    /// One character on; none at the end.
    pub fn next(self, text: &str) -> Option<Place> {
        let width = text[self.bytes..].chars().next()?.len_utf8();
        Some(Place { chars: self.chars + 1, bytes: self.bytes + width })
    }

    pub fn save(self, terms: &mut [Term]) {
        terms[..2].copy_from_slice(&[Term::count(self.chars), Term::count(self.bytes)]);
    }

    pub fn restore(terms: &[Term]) -> Place {
        Place { chars: terms[0].small_value() as usize, bytes: terms[1].small_value() as usize }
    }
}
