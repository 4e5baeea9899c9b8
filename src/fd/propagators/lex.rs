//! One vector is lexicographically at most another. Domain consistent, if no variable repeats.
//!
//! Only the first position that is not surely equal can be narrowed. It must be strictly less
//! if what follows it is surely greater.

use super::{Propagator, Status};
use crate::fd::store::{BOUNDS, Outcome, Store};
use crate::fd::{Constraint, Global, Goal, Solver, Var};
use crate::learn;

/// The first half of the variables is at most the second.
#[derive(Debug)]
pub struct Lex;

impl Global for Lex {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let (left, right) = constraint.vars.split_at(constraint.vars.len() / 2);
        let pairs =
            left.iter().copied().zip(right.iter().copied()).filter(|(x, y)| x != y).collect();
        solver.install(constraint, BOUNDS, Filter { pairs })
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        Goal::Compound("lex_chain", vec![Goal::chunks(vars, vars.len() / 2, Goal::list)])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        let (left, right) = vars.split_at(vars.len() / 2);
        model.lex(left.iter().copied().zip(right.iter().copied()));
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        values[..values.len() / 2] <= values[values.len() / 2..]
    }
}

#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(Lex, &draw.shuffled(2 * draw.size))
}

struct Filter {
    pairs: Box<[(Var, Var)]>,
}

impl Propagator for Filter {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let equal = |&(x, y): &(Var, Var)| d.is_fixed(x) && d.value(x) == d.value(y);
        let Some(first) = self.pairs.iter().position(|pair| !equal(pair)) else {
            return Ok(Status::Entailed);
        };
        let ((x, y), rest) = (self.pairs[first], &self.pairs[first + 1..]);
        let best_case = rest.iter().map(|&(x, y)| d.low(x).cmp(&d.high(y))).find(|o| o.is_ne());
        let gap = i64::from(best_case.is_some_and(|order| order.is_gt()));
        d.at_most(x, &(d.high(y) - gap))?;
        d.at_least(y, &(d.low(x) + gap))?;
        Status::Active.unless(d.high(x) < d.low(y))
    }
}
