//! Exceptions.

use std::rc::Rc;

use crate::db::Clause;

/// A user's clause that was running. Paths are argument positions, counted from 0, from the root of
/// `Head :- Body`.
#[derive(Clone)]
pub struct Frame {
    pub clause: Rc<Clause>,
    /// The path to the goal that was running.
    pub goal: Vec<usize>,
    /// The path to the first occurrence of the operand that was unbound.
    pub variable: Option<Vec<usize>>,
    /// How many frames in a row were at this same goal.
    pub repeats: usize,
}

#[derive(Default)]
pub(super) struct Unwinding {}
