//! Which of the user's clauses are running, worked out from code addresses only when asked.

use std::rc::Rc;

use super::Machine;
use super::stack::frame;
use crate::code::{Code, Note};
use crate::db::Clause;
use crate::term::{Cells, Stored, atoms};

const MAX_FRAMES: usize = 8;
/// Throwing stays cheap under a deep stack.
const MAX_SEARCHED: usize = 200;

/// A user's clause that was running. Paths are argument positions, counted from 0, from the root of
/// `Head :- Body`.
#[derive(Clone)]
pub struct Frame {
    pub clause: Rc<Clause>,
    arity: usize,
    /// Cells of the clause.
    goal: u32,
    variable: Option<u32>,
    /// How many frames in a row were at this same goal.
    pub repeats: usize,
}

impl Frame {
    /// The path to the goal that was running.
    pub fn goal(&self) -> Vec<usize> {
        path_to(self.clause.cells(), self.arity, |place| place == self.goal as usize)
            .unwrap_or_default()
    }

    /// The path to the first occurrence of the operand that was unbound.
    pub fn variable(&self) -> Option<Vec<usize>> {
        let (cells, home) = (self.clause.cells(), self.variable? as usize);
        path_to(cells, self.arity, |place| {
            cells.at(place).is_var() && cells.at(place).index() == home
        })
    }
}

/// The path to the first cell that `wanted` accepts.
fn path_to(cells: Cells, arity: usize, wanted: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
    let head = (0..arity).map(|n| (n, 1, n)).rev();
    let mut pending: Vec<(usize, usize, usize)> = [(arity, 0, 1)].into_iter().chain(head).collect();
    let mut path = vec![0];
    while let Some((place, depth, position)) = pending.pop() {
        path.truncate(depth);
        path.push(position);
        if wanted(place) {
            return Some(path);
        }
        pending.extend(
            cells.places(cells.at(place)).enumerate().rev().map(|(n, inner)| (inner, depth + 1, n)),
        );
    }
    None
}

impl Machine {
    /// The user's clauses that are running, innermost first.
    pub fn frames(&self) -> Vec<Frame> {
        let mut found: Vec<Frame> = Vec::new();
        let mut continuations = self.stack.frames(self.stack.frame(), self.cp).take(MAX_SEARCHED);
        if let Some((clause, note)) = self.program.code.explain(self.raised_at) {
            found.extend(self.user_frame(clause, note, self.events.unbound_operand));
            // With a frame of its own, the clause's real continuation is in that frame.
            if note.framed {
                continuations.next();
            }
        }
        let mut previous = Code::NONE;
        for (at, cp) in continuations {
            if found.is_empty() && cp.code() == self.last_user_call.1 {
                found.extend(self.frame_at(self.last_user_call.0));
            }
            // A clause suspended in the middle says where in the frame above its own.
            let place =
                if cp == self.fixed.resume { self.stack.get(at, frame::RESUME) } else { cp }.code();
            let full = found.len() == MAX_FRAMES;
            match found.last_mut() {
                Some(last) if place == previous => last.repeats += 1,
                _ if full => break,
                _ => {
                    if let Some(frame) = self.frame_at(Code(place.0.wrapping_sub(1))) {
                        found.push(frame);
                        previous = place;
                    }
                }
            }
        }
        found
    }

    /// Notes that what runs next is no part of the library call that a user's clause made last.
    pub fn forget_last_call(&mut self) {
        self.last_user_call = (Code::NONE, Code::NONE);
    }

    fn frame_at(&self, code: Code) -> Option<Frame> {
        let (clause, note) = self.program.code.explain(code)?;
        self.user_frame(clause, note, None)
    }

    fn user_frame(
        &self,
        clause: &Rc<Clause>,
        note: &Note,
        unbound: Option<usize>,
    ) -> Option<Frame> {
        let predicate = &self.program.db[clause.predicate];
        // What the compiler made of a part of a clause belongs to `system`.
        if self.program.db.is_library(clause.module) || predicate.module == atoms::SYSTEM {
            return None;
        }
        let (arity, variable) = (predicate.functor.arity(), unbound.and_then(|n| note.operands[n]));
        Some(Frame { clause: clause.clone(), arity, goal: note.goal, variable, repeats: 1 })
    }

    /// An error that a program throws again keeps the backtrace it had.
    pub(super) fn record_backtrace(&mut self, ball: &Stored, by_program: bool) {
        if !(by_program
            && self.backtrace_ball.as_ref().is_some_and(|last| last.cells() == ball.cells()))
        {
            self.backtrace = self.frames();
            self.backtrace_ball = Some(ball.clone());
        }
        self.events.unbound_operand = None;
    }
}
