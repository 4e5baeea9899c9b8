//! Finding the words of the stack that hold live terms.
//!
//! A frame can be reached from the present and from several choice points, each of which needs other
//! slots of it. Its ancestors are the same for all, and are walked once.

use super::marks::Bits;
use crate::code::Code;
use crate::machine::stack::{Stack, choice};

pub struct StackRoots {
    words: Bits,
    frames: Bits,
}

impl StackRoots {
    pub fn find(stack: &Stack, cp: Code) -> StackRoots {
        let mut roots =
            StackRoots { words: Bits::new(stack.top()), frames: Bits::new(stack.top()) };
        roots.add_frames(stack, stack.frame(), cp);
        for at in stack.choices() {
            for n in 0..stack.get(at, choice::COUNT) as usize {
                roots.words.set(at - choice::TERMS - n);
            }
            roots.add_frames(stack, stack.follow(at, choice::FRAME), stack.code(at, choice::CP));
        }
        roots
    }

    fn add_frames(&mut self, stack: &Stack, frame: usize, cp: Code) {
        for (at, cp) in stack.frames(frame, cp) {
            stack.live_fields(at, cp).for_each(|field| _ = self.words.set(at - field));
            if !self.frames.set(at) {
                break;
            }
        }
    }

    /// The index of each word that holds a live term.
    pub fn words(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.ones()
    }

    pub fn frames(&self) -> impl Iterator<Item = usize> + '_ {
        self.frames.ones()
    }
}
