//! A block: the code for one switch or one clause, with everything that the code points at.

use std::cell::Cell;

use super::{Code, Site};
use crate::term::Term;

/// What an instruction was compiled from, as indexes of cells in the stored clause.
#[derive(Clone, Copy)]
pub struct Note {
    pub word: u32,
    /// The cell that holds the goal.
    pub goal: u32,
    /// The variables that its first two `In` operands hold, if they are variables.
    pub operands: [Option<u32>; 2],
    /// The clause has a frame here.
    pub framed: bool,
}

#[derive(Default)]
pub struct Block {
    /// Cells, as a label is redirected while the code runs.
    pub words: Vec<Cell<u64>>,
    pub sites: Vec<Site>,
    pub literals: Vec<Vec<Term>>,
    /// Each word that holds a label leading out of the block, with the number of the exit.
    pub exit_labels: Vec<(u32, u32)>,
    /// In order of position.
    pub notes: Vec<Note>,
}

impl Block {
    pub fn at(&self, word: usize) -> Code {
        Code(self.words.as_ptr().wrapping_add(word).cast())
    }

    /// Whether an address is in the block or, as a continuation can be, at its end.
    pub fn contains(&self, code: Code) -> bool {
        (self.at(0)..=self.at(self.words.len())).contains(&code)
    }

    /// The note on the last noted instruction that starts at or before `code`.
    pub fn note_at(&self, code: Code) -> Option<&Note> {
        self.notes.iter().rfind(|note| self.at(note.word as usize) <= code)
    }

    /// Sends every jump through one exit straight to `target`.
    pub fn redirect(&self, exit: u32, target: Code) {
        for &(word, _) in self.exit_labels.iter().filter(|(_, through)| *through == exit) {
            self.words[word as usize].set(target.word());
        }
    }
}
