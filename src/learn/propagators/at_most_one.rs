//! At most one of some literals is true. This stands for a clause for each pair of them.

use super::Propagator;
use crate::learn::literal::{Lit, Side};
use crate::learn::trail::{Outcome, Reason, Trail};

pub struct AtMostOne(pub Vec<Lit>);

impl Propagator for AtMostOne {
    fn watched(&self) -> Vec<Side> {
        self.0.iter().map(|lit| lit.side).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        trail.work += self.0.len() as u64;
        let Some(at) = self.0.iter().position(|&lit| trail.is_true(lit)) else { return Ok(()) };
        let mut others = self.0[..at].iter().chain(&self.0[at + 1..]);
        others.try_for_each(|&other| trail.set(!other, Reason::Implied(self.0[at])))
    }
}
