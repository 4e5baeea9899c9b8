//! The finite-domain solver. It knows variables, domains and constraints, and no terms.
//!
//! - `store` holds the domains and undoes changes to them.
//! - `solver` wakes propagators until nothing changes.
//! - `constraint` and `global` say what can be posted; `propagators` enforces it, a file per family.
//! - `builder` turns expressions and formulas into constraints.
//! - `network` reads constraints back, to unify, copy, show and reclaim variables.
//! - `search` labels variables. When that is hard it consults `learn`, by way of `translation`.
//! - `check` holds each answer against the definitions of the constraints.
//!
//! Invariant: nothing wraps. Values up to 2^60 take paths written in `i64`; bigger and infinite
//! bounds take general ones written in [`Int`].

mod builder;
mod check;
mod constraint;
mod global;
mod int;
mod network;
pub mod propagators;
mod search;
mod set;
mod solver;
mod store;
#[cfg(test)]
mod tests;
mod translation;

pub use builder::{Builder, Comparison};
pub use constraint::{Connective, Constraint, Kind, Linear, Operation, Relation};
pub use global::{Global, Goal};
pub use int::Int;
pub use network::Network;
pub use search::{Branching, Learning, Order, Plan, Reached, Selection, Strategy};
pub use set::IntSet;
pub use solver::{Progress, Solver};
pub use store::{Fail, Var};
