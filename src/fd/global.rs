//! What a global constraint says about itself, so that all of it can be in one file.
//!
//! To add one, implement [`Global`] in a new file of `propagators`, list it in
//! `propagators/mod.rs`, and post it from a built-in. The tests then check its propagator, and what
//! it tells the learner, against its definition on random cases.

use std::fmt::Debug;
use std::sync::Arc;

use super::store::{Outcome, Store};
use super::{Constraint, Int, Kind, Solver, Var};
use crate::learn;

pub trait Global: Debug + Send + Sync {
    /// Installs the propagator for a constraint of this kind.
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome;

    /// The goal that would post it again on these variables.
    fn goal(&self, vars: &[Var], domains: &Store) -> Goal;

    /// States it, or anything that follows from it, to the learner. By default it is left out,
    /// which is sound: the learner then only knows less.
    fn teach(&self, _vars: &[learn::Var], _model: &mut learn::Model) {}

    /// The places of variables that its propagator surely fixes, once those marked are fixed. The
    /// learner hears of a constraint if labeling will fix all its variables.
    fn outputs(&self, _is_fixed: &[bool]) -> Vec<usize> {
        Vec::new()
    }

    /// Whether, once those marked are fixed and its propagator is at rest, the least values of the
    /// others surely satisfy it. The learner then hears of it too.
    fn holds_at_least_values(&self, _is_fixed: &[bool]) -> bool {
        false
    }

    /// Whether it says just that its variables differ, which has a much quicker check than `holds`.
    fn is_all_different(&self) -> bool {
        false
    }

    /// Its definition, written without the solver's own arithmetic. Each answer is checked by it.
    fn holds(&self, values: &[dashu_int::IBig]) -> bool;
}

impl Constraint {
    pub fn global(global: impl Global + 'static, vars: &[Var]) -> Constraint {
        Constraint::new(Kind::Global(Arc::new(global)), vars)
    }
}

/// How a constraint is written, as plain data.
pub enum Goal {
    Var(Var),
    Int(Int),
    /// An argument that does not matter.
    Anything,
    List(Vec<Goal>),
    Compound(&'static str, Vec<Goal>),
    /// A goal of a library other than `clpfd`.
    InModule(&'static str, Box<Goal>),
}

impl Goal {
    pub fn vars(vars: &[Var]) -> Vec<Goal> {
        vars.iter().copied().map(Goal::Var).collect()
    }

    pub fn list(vars: &[Var]) -> Goal {
        Goal::List(Goal::vars(vars))
    }

    /// The list of what `item` makes of each run of `size` variables.
    pub fn chunks(vars: &[Var], size: usize, item: impl Fn(&[Var]) -> Goal) -> Goal {
        Goal::List(vars.chunks(size).map(item).collect())
    }
}
