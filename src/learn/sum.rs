//! A linear inequality that must hold if its guard does. Bounds consistent.
//!
//! Its inferences are explained on demand, from the bounds as they were at the time. An inference
//! seldom needs all of those at full strength, and what is spare is used to drop or weaken them,
//! which makes the learnt clause apply more widely.
//!
//! Invariants: the terms and the guard are all on different variables, and the magnitudes of the
//! terms and the limit add up to at most `MAX_MAGNITUDE`, so that nothing here overflows.

use super::literal::{Lit, Side, Var};
use super::trail::{Outcome, Reason, Trail};

pub const MAX_MAGNITUDE: i128 = 1 << 60;

/// `guard` implies that the terms add up to at most `limit`.
#[derive(Clone, Debug)]
pub struct Sum {
    pub guard: Lit,
    /// The coefficients are positive, and descend.
    pub terms: Box<[(i64, Side)]>,
    pub limit: i64,
    /// The most that any one term can vary. With that much slack there is nothing to infer.
    widest: i64,
}

impl Sum {
    /// The sum, unless it is too large to compute with. Its variables must differ.
    pub fn new(
        guard: Lit,
        terms: &[(i64, Var)],
        limit: i64,
        bounds: impl Fn(Var) -> (i64, i64),
    ) -> Option<Sum> {
        let (mut magnitude, mut widest) = (i128::from(limit).abs(), 0);
        for &(a, x) in terms {
            let (a, (low, high)) = (i128::from(a).abs(), bounds(x));
            magnitude += a * i128::from(low.abs().max(high.abs()) + 1);
            widest = widest.max(a * i128::from(high - low));
        }
        if magnitude > MAX_MAGNITUDE {
            return None;
        }
        let positive = |&(a, x): &(i64, Var)| if a > 0 { (a, x.side()) } else { (-a, -x.side()) };
        let mut terms: Box<[(i64, Side)]> = terms.iter().map(positive).collect();
        terms.sort_by_key(|&(a, _)| -a);
        Some(Sum { guard, terms, limit, widest: widest as i64 })
    }

    pub fn bytes(&self) -> usize {
        size_of::<Sum>() + 24 * self.terms.len()
    }

    /// `id` is the number by which the engine will find this sum to have it explained.
    #[inline(always)]
    pub fn propagate(&self, id: u32, trail: &mut Trail) -> Outcome {
        if trail.is_false(self.guard) {
            return Ok(());
        }
        trail.work += 2 + self.terms.len() as u64 / 2;
        let least: i64 = self.terms.iter().map(|&(a, side)| a * trail.low(side)).sum();
        let slack = self.limit - least;
        if slack < 0 {
            return trail.set(!self.guard, Reason::Sum(id));
        }
        if slack >= self.widest || !trail.is_true(self.guard) {
            return Ok(());
        }
        for &(a, side) in &self.terms {
            let low = trail.low(side);
            if a * (trail.high(side) - low) > slack {
                let room = if a == 1 { slack } else { slack / a };
                trail.set(side.at_most(low + room), Reason::Sum(id))?;
            }
        }
        Ok(())
    }

    /// Appends literals that held before `event`, and with which this sum implies `lit`.
    pub fn explain(&self, lit: Lit, event: usize, trail: &Trail, causes: &mut Vec<Lit>) {
        // Suppose that `lit` were false. The sum would then exceed its limit by `1 + spare`.
        let supposed = !lit;
        if supposed.side != self.guard.side {
            causes.push(self.guard);
        }
        let (start, mut spare) = (causes.len(), -self.limit - 1);
        for &(a, side) in &self.terms {
            let is_supposed = side == supposed.side;
            let low = if is_supposed { supposed.value } else { trail.low_before(side, event) };
            spare += a * low;
            causes.push(if is_supposed { Lit::TRUE } else { side.at_least(low) });
        }
        debug_assert!(spare >= 0);
        for (cause, &(a, side)) in causes[start..].iter_mut().zip(&self.terms).rev() {
            let gain = a * (cause.value - trail.root_low(side));
            if *cause != Lit::TRUE && gain <= spare {
                (*cause, spare) = (Lit::TRUE, spare - gain.max(0));
            }
        }
        for (cause, &(a, _)) in causes[start..].iter_mut().zip(&self.terms) {
            if *cause != Lit::TRUE && a <= spare {
                cause.value -= spare / a;
                spare %= a;
            }
        }
    }
}
