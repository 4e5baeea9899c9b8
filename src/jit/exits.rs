//! The places where native code leaves for an instruction that was not translated with it. When a
//! later batch has that instruction, the exit is overwritten with a jump, and its facts carry over.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Facts;
use super::ops::Mark;
use crate::code::Code;

#[derive(Clone, Copy)]
pub struct Exit {
    pub mark: Mark,
    pub facts: Facts,
}

/// By the instruction that they lead to.
#[derive(Default)]
pub struct Exits(FxHashMap<Code, SmallVec<[Exit; 1]>>);

impl Exits {
    pub fn add(&mut self, target: Code, exit: Exit) {
        self.0.entry(target).or_default().push(exit);
    }

    pub fn take(&mut self, target: Code) -> SmallVec<[Exit; 1]> {
        self.0.remove(&target).unwrap_or_default()
    }

    pub fn redirect(&mut self, stub: Code, target: Code) {
        self.take(stub).into_iter().for_each(|exit| self.add(target, exit));
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(Code, SmallVec<[Exit; 1]>)>()
    }
}
