//! A stream pair: one handle for a stream to read and a stream to write.

use std::rc::Rc;

use super::{StreamId, Streams};
use crate::term::{Atom, AtomTable};

/// A side is missing once it has been closed.
#[derive(Clone, Copy)]
pub struct Pair {
    pub input: Option<StreamId>,
    pub output: Option<StreamId>,
}

impl Pair {
    pub fn sides(self) -> impl Iterator<Item = StreamId> {
        self.input.into_iter().chain(self.output)
    }

    pub fn into_blob(self, atoms: &mut AtomTable) -> Atom {
        atoms.new_blob("stream", Rc::new(self))
    }
}

impl Streams {
    /// What is still open of the pair that a blob stands for.
    pub fn pair(&self, atoms: &AtomTable, atom: Atom) -> Option<Pair> {
        let Pair { input, output } = *atoms.blob::<Pair>(atom)?;
        let [input, output] = [input, output].map(|side| side.filter(|&id| self.is_open(id)));
        Some(Pair { input, output })
    }
}
