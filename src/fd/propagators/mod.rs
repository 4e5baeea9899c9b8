//! The propagators, one file for each family of constraints.
//!
//! A family simplifies its constraint, and installs a propagator together with the
//! [`Constraint`](super::Constraint) that describes it. The parts of expressions and formulas have a
//! `Kind` each. Every other constraint is a [`Global`](super::Global), which tells how to add one.
//!
//! Invariants: a propagator never removes a value that belongs to a solution; it fails if it is
//! run with all its variables fixed and the constraint is false; and it copes with one variable
//! standing in several places.

pub mod arithmetic;
mod bitwise;
pub mod cardinality;
mod channel;
pub mod circuit;
pub mod cumulative;
pub mod different;
pub mod distinct;
mod division;
pub mod element;
mod flow;
mod graph;
pub mod lex;
pub mod linear;
pub mod logic;
pub mod member;
pub mod overlap;
mod power;
mod sum;
mod support;
pub mod table;
pub mod tripwire;

use super::store::{Outcome, Store};

/// Makes a random case of each global constraint.
#[cfg(test)]
pub const SAMPLES: &[super::tests::Sample] = &[
    cardinality::sample,
    circuit::sample_part,
    circuit::sample_whole,
    cumulative::sample,
    different::sample,
    distinct::sample,
    element::sample,
    lex::sample,
    overlap::sample_rectangles,
    overlap::sample_tasks,
    table::sample,
];

/// What a propagator has left to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It should run again after any change it watches, even one of its own.
    Active,
    /// It has nothing more to remove until something else makes a change.
    Stable,
    /// The constraint holds whatever values the variables take.
    Entailed,
}

impl Status {
    /// `Entailed` if the condition holds, and otherwise `self`.
    #[inline(always)]
    fn unless(self, entailed: bool) -> Outcome<Status> {
        Ok(if entailed { Status::Entailed } else { self })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Cheap,
    /// Runs only when no cheap propagator is waiting.
    Costly,
}

pub trait Propagator: Send {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status>;

    fn cost(&self) -> Cost {
        Cost::Cheap
    }

    /// About how long one run takes with this many variables, in steps of a few nanoseconds.
    fn steps(&self, size: usize) -> usize {
        if self.cost() == Cost::Cheap { size } else { size * size + self.held_bytes() / 8 }
    }

    /// The memory it holds beyond a few words for each variable.
    fn held_bytes(&self) -> usize {
        0
    }
}
