//! `x * y = z`, on bounds.
//!
//! Once the signs of the factors are known, the sides are chosen so that neither is negative, and
//! each bound then follows from two others. Until then only the product is narrowed.

use super::Propagator;
use crate::learn::literal::{Side, Var};
use crate::learn::trail::{Outcome, Trail};

pub struct Product {
    pub x: Var,
    pub y: Var,
    pub z: Var,
}

impl Propagator for Product {
    fn watched(&self) -> Vec<Side> {
        [self.x, self.y, self.z].iter().flat_map(|x| [x.side(), -x.side()]).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        trail.work += 20;
        let natural = |x: Var| [x.side(), -x.side()].into_iter().find(|&side| trail.low(side) >= 0);
        let Some((x, y)) = natural(self.x).zip(natural(self.y)) else {
            return self.bound_by_corners(trail);
        };
        let z = if x.sign() == y.sign() { self.z.side() } else { -self.z.side() };
        let signs = [x.at_least(0), y.at_least(0)];
        trail.infer(
            z.at_least(trail.low(x).saturating_mul(trail.low(y))),
            [trail.low_lit(x), trail.low_lit(y)],
        )?;
        let highs = [trail.low_lit(-x), trail.low_lit(-y)];
        trail.infer(
            z.at_most(trail.high(x).saturating_mul(trail.high(y))),
            signs.into_iter().chain(highs),
        )?;
        for (factor, other) in [(x, y), (y, x)] {
            if trail.low(other) > 0 {
                let most = trail.high(z) / trail.low(other);
                trail.infer(factor.at_most(most), [trail.low_lit(-z), trail.low_lit(other)])?;
            }
            if trail.high(other) > 0 && trail.low(z) > 0 {
                let least = (trail.low(z) - 1) / trail.high(other) + 1;
                let causes = [trail.low_lit(z), trail.low_lit(-other), other.at_least(0)];
                trail.infer(factor.at_least(least), causes)?;
            }
        }
        Ok(())
    }
}

impl Product {
    fn bound_by_corners(&self, trail: &mut Trail) -> Outcome {
        let (x, y) = (self.x.side(), self.y.side());
        let ((a, b), (c, d)) = (trail.bounds(self.x), trail.bounds(self.y));
        let mut corners = [(a, c), (a, d), (b, c), (b, d)].map(|(p, q)| p.saturating_mul(q));
        corners.sort_unstable();
        let causes = [x, -x, y, -y].map(|side| trail.low_lit(side));
        trail.infer(self.z.at_least(corners[0]), causes)?;
        trail.infer(self.z.at_most(corners[3]), causes)
    }
}
