//! A solver that learns from its failures, by lazy clause generation. It knows no terms.
//!
//! It is slower for each step than `fd`, but each failure teaches it a clause, so that it does not
//! fail in the same way twice. `fd` asks it which parts of a hard search hold no solution, and what
//! the least cost is.
//!
//! - `model` states constraints as clauses, sums, `propagators`, and rows for the `relaxation`.
//! - `literal` and `trail` hold the bounds, and the reason for each.
//! - `engine` searches: `clauses` and `sum` propagate, `analysis` learns, `brancher` decides.
//!   `cycles` keeps sums from creeping.
//! - `portfolio` runs engines side by side, and `descent` and `neighbourhood` set them to optimise.
//!
//! Invariants: nothing wraps, as values have 48 bits and a sum that 64 might not hold is left out.
//! Effort is counted in steps and never in time, so the same question always gets the same answer.

mod analysis;
mod brancher;
mod clauses;
mod cycles;
mod descent;
mod engine;
mod literal;
mod model;
mod neighbourhood;
mod portfolio;
mod propagators;
mod relaxation;
mod sum;
#[cfg(test)]
mod tests;
mod trail;

pub use engine::Answer;
pub use literal::{Lit, MAX_VALUE, Solution, Var};
pub use model::{Model, Task};
pub use portfolio::Portfolio;
