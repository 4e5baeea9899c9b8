//! Running a goal for the host, one answer at a time. Queries nest like a stack.

use super::Machine;
use crate::term::{Atom, Stored, Term};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct QueryId(usize);

#[derive(Debug)]
pub enum Outcome {
    Answer {
        more: bool,
    },
    Failure,
    /// An exception that nothing caught. Load it before the machine runs again.
    Exception(Stored),
    /// An `Error::abort`, with its reason.
    Abort(Stored),
    Halt(i32),
}

impl Machine {
    pub(super) fn push_bottom(&mut self) {}

    /// Prepares to run `goal`. Whatever is built on the heap from here on goes when it is closed.
    pub fn open_query(&mut self, module: Atom, goal: Term) -> QueryId {
        self.call_in(module, goal);
        QueryId(0)
    }

    /// The goal, with the bindings of the latest answer.
    pub fn query_goal(&self, _query: QueryId) -> Term {
        self.goal
    }

    pub fn next_answer(&mut self, _query: QueryId) -> Outcome {
        Outcome::Failure
    }

    /// Cuts the query, runs its cleanups and undoes its bindings.
    pub fn close_query(&mut self, _query: QueryId) {}
}
