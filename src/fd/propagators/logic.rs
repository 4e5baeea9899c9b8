//! `a Connective b #<==> truth` over 0 and 1, by its truth table. Domain consistent.

use super::{Propagator, Status};
use crate::fd::store::{FIXED, Outcome, Store};
use crate::fd::{Connective, Constraint, Solver, Var};

/// The assignments, out of eight, in which each of the three variables is 1.
const IS_ONE: [u8; 3] = [0b1010_1010, 0b1100_1100, 0b1111_0000];

pub fn post(solver: &mut Solver, connective: Connective, constraint: Constraint) -> Outcome {
    let vars = [constraint.vars[0], constraint.vars[1], constraint.vars[2]];
    vars.iter().try_for_each(|&x| solver.store.narrow(x, 0, 1))?;
    let mut allowed = 0;
    for inputs in 0..4 {
        allowed |= 1 << (inputs + 4 * u8::from(connective.holds(inputs & 1 != 0, inputs & 2 != 0)));
    }
    for (i, j) in [(0, 1), (0, 2), (1, 2)] {
        if vars[i] == vars[j] {
            allowed &= !(IS_ONE[i] ^ IS_ONE[j]);
        }
    }
    solver.install(constraint, FIXED, Logic { vars, allowed })
}

struct Logic {
    vars: [Var; 3],
    allowed: u8,
}

impl Logic {
    /// The assignments that the domains permit.
    fn possible(&self, d: &Store) -> u8 {
        self.vars.iter().zip(IS_ONE).fold(u8::MAX, |possible, (&x, is_one)| match d.bounds(x) {
            (1, _) => possible & is_one,
            (_, 0) => possible & !is_one,
            _ => possible,
        })
    }
}

impl Propagator for Logic {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let left = self.allowed & self.possible(d);
        for (&x, is_one) in self.vars.iter().zip(IS_ONE) {
            d.narrow(x, (left & !is_one == 0).into(), (left & is_one != 0).into())?;
        }
        Status::Stable.unless(self.possible(d) == left)
    }
}
