//! Finding the words of the stack that hold live terms.
//!
//! A frame can be reached from the present and from several choice points, each of which needs other
//! slots of it. Its ancestors are the same for all, and are walked once.

use super::marks::Bits;
use crate::machine::stack::{Continuation, FrameRef, Record, Stack, choice};

/// Visits each frame with each place where it may yet go on. `cp` is that of the current frame.
#[inline]
pub fn each_continuation(
    stack: &Stack,
    cp: Continuation,
    mut visit: impl FnMut(FrameRef, Continuation),
) {
    let mut walked = Bits::new(stack.top());
    let saved = stack.choices().map(|at| (stack.get(at, choice::FRAME), stack.get(at, choice::CP)));
    for (frame, cp) in [(stack.frame(), cp)].into_iter().chain(saved) {
        for (at, cp) in stack.frames(frame, cp) {
            visit(at, cp);
            if !walked.set(at.position()) {
                break;
            }
        }
    }
}

/// A bit for each word that holds a live term.
pub fn stack_roots(stack: &Stack, cp: Continuation) -> Bits {
    let mut words = Bits::new(stack.top());
    each_continuation(stack, cp, |at, cp| {
        stack.live_fields(at, cp).for_each(|field| _ = words.set(at.position() - field.distance));
    });
    for at in stack.choices() {
        for n in 0..stack.get(at, choice::COUNT) {
            words.set(at.position() - choice::term(n).distance);
        }
    }
    words
}
