//! One vector is lexicographically at most another. Domain consistent, if no variable repeats.
//!
//! Only the first position that is not surely equal can be narrowed. It must be strictly less
//! if what follows it is surely greater.

use super::{Propagator, Status};
use crate::fd::store::{BOUNDS, Outcome, Store};
use crate::fd::{Constraint, Solver, Var};

pub fn post(solver: &mut Solver, constraint: Constraint) -> Outcome {
    let (left, right) = constraint.vars.split_at(constraint.vars.len() / 2);
    let pairs = left.iter().copied().zip(right.iter().copied()).filter(|(x, y)| x != y).collect();
    solver.install(constraint, BOUNDS, Lex { pairs })
}

struct Lex {
    pairs: Box<[(Var, Var)]>,
}

impl Propagator for Lex {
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
