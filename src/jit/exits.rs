//! The places where native code leaves for an instruction that was not translated with it. When a
//! later batch has that instruction, the exit is overwritten with a jump, and its facts carry over.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Facts;
use super::ops::Mark;
use crate::code::{Block, Code};

#[derive(Clone, Copy)]
pub struct Exit {
    pub mark: Mark,
    pub facts: Facts,
}

/// An exit to a stub. A word of the block will say where it leads, once that has been compiled.
struct ToStub {
    exit: Exit,
    stub: Code,
    block: Rc<Block>,
    word: usize,
}

#[derive(Default)]
pub struct Exits {
    known: FxHashMap<Code, SmallVec<[Exit; 1]>>,
    to_stubs: Vec<ToStub>,
}

impl Exits {
    pub fn add(&mut self, target: Code, exit: Exit) {
        self.known.entry(target).or_default().push(exit);
    }

    pub fn add_to_stub(&mut self, stub: Code, (block, word): (Rc<Block>, usize), exit: Exit) {
        self.to_stubs.push(ToStub { exit, stub, block, word });
    }

    /// Looks again at where the exits to stubs lead.
    pub fn update(&mut self) {
        self.to_stubs.retain(|it| {
            let target = Code::from_word(it.block.words[it.word].get());
            if target != it.stub {
                self.known.entry(target).or_default().push(it.exit);
            }
            target == it.stub
        });
    }

    pub fn take(&mut self, target: Code) -> SmallVec<[Exit; 1]> {
        self.known.remove(&target).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        (self.known.len() + self.to_stubs.len()) * size_of::<ToStub>()
    }
}
