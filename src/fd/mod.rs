//! The finite-domain solver. It knows variables, domains and constraints, and no terms.
//!
//! - `store` holds the domains and undoes changes to them.
//! - `solver` wakes propagators until nothing changes.
//! - `constraint` says what can be posted, and `propagators` enforces it, one file per family.
//! - `builder` turns expressions and formulas into constraints.
//! - `network` reads constraints back, to unify, copy, show and reclaim variables.
//! - `search` labels variables.
//!
//! Invariant: nothing wraps. Values up to 2^60 take paths written in `i64`; bigger and infinite
//! bounds take general ones written in [`Int`].

mod builder;
mod constraint;
mod int;
mod network;
mod propagators;
mod search;
mod set;
mod solver;
mod store;
#[cfg(test)]
mod tests;

pub use builder::{Builder, Comparison};
pub use constraint::{Connective, Constraint, Kind, Linear, Operation, Relation};
pub use int::Int;
pub use network::Network;
pub use search::{Branching, Order, Selection, Step, Strategy};
pub use set::IntSet;
pub use solver::{Progress, Solver};
pub use store::{Fail, Var};
