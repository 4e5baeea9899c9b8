//! A result is at most one of the items whose guards hold. Bounds consistent.
//!
//! This is the half of `max` that no sum can state, and with negated sides the half of `min`. With
//! a guard for each value of an index, it bounds the value of `element`.

use super::Propagator;
use crate::learn::literal::{Lit, Side};
use crate::learn::trail::{Outcome, Trail};

pub struct AtMostSome {
    pub result: Side,
    pub items: Vec<(Lit, Side)>,
}

impl AtMostSome {
    /// Why the items, but for one, offer no more than `bound`.
    fn capped(&self, trail: &Trail, bound: i64, except: Option<usize>) -> Vec<Lit> {
        let others = self.items.iter().enumerate().filter(|&(at, _)| Some(at) != except);
        let cause = |(_, &(guard, item)): (usize, &(Lit, Side))| {
            if trail.high(item) <= bound { item.at_most(bound) } else { !guard }
        };
        others.map(cause).collect()
    }
}

impl Propagator for AtMostSome {
    fn watched(&self) -> Vec<Side> {
        let items = self.items.iter().flat_map(|&(guard, item)| [-guard.side, -item]);
        items.chain([self.result]).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        trail.work += 4 + self.items.len() as u64;
        let least = trail.low(self.result);
        let (mut most, mut able, mut last_able) = (least - 1, 0, 0);
        for (at, &(guard, item)) in self.items.iter().enumerate() {
            if !trail.is_false(guard) && trail.high(item) >= least {
                (most, able, last_able) = (most.max(trail.high(item)), able + 1, at);
            }
        }
        if most < trail.high(self.result) {
            trail.infer(self.result.at_most(most), self.capped(trail, most, None))?;
        }
        if able == 1 && trail.low(self.items[last_able].1) < least {
            let mut causes = self.capped(trail, least - 1, Some(last_able));
            causes.push(self.result.at_least(least));
            trail.infer(self.items[last_able].1.at_least(least), causes)?;
        }
        Ok(())
    }
}
