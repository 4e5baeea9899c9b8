//! An engine's random numbers: xoshiro256++, so a seed gives the same sequence in every release.

use dashu_base::BitTest;
use dashu_int::UBig;
use rand::distr::Open01;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::integer::unsigned;
use crate::term::Number;

pub struct Random(Xoshiro256PlusPlus);

impl Default for Random {
    fn default() -> Random {
        Random::seeded(0)
    }
}

impl Random {
    pub fn seeded(seed: u64) -> Random {
        Random(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// A generator that goes on from a saved `state`.
    pub fn resumed(state: [u8; 32]) -> Random {
        Random(Xoshiro256PlusPlus::from_seed(state))
    }

    pub fn state(&self) -> [u8; 32] {
        self.0.state()
    }

    /// Strictly between 0 and 1.
    pub fn float(&mut self) -> f64 {
        self.0.sample(Open01)
    }

    /// Uniform below `bound`, which is not zero.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0.random_range(0..bound)
    }

    /// Uniform below `bound`, which is not zero.
    pub fn below_big(&mut self, bound: &UBig) -> Number {
        if let Ok(bound) = u64::try_from(bound) {
            return unsigned(self.below(bound).into());
        }
        loop {
            let words: Vec<u64> =
                (0..bound.bit_len().div_ceil(64)).map(|_| self.0.next_u64()).collect();
            let mut drawn = crate::term::words::unsigned(&words);
            drawn.clear_high_bits(bound.bit_len());
            if drawn < *bound {
                return unsigned(drawn);
            }
        }
    }
}
