//! Propositional satisfiability: formulas in conjunctive normal form, a solver, and DIMACS files.
//!
//! Nothing here knows terms. A literal is a number, as in DIMACS: a variable, or its negative.

mod cnf;
pub mod dimacs;
pub mod formula;
mod solver;
#[cfg(test)]
mod tests;

pub use cnf::{Cnf, Literal, MAX_VARIABLE};
pub use solver::{Solver, VARIABLE_BYTES, Verdict, default_tuning};
