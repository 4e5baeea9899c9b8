//! Gathers the values of one variable that something supports, and then removes the rest.
//!
//! For a narrow domain the values are bits in a few words; otherwise they are intervals.

use crate::fd::set::Interval;
use crate::fd::store::{Outcome, Store};
use crate::fd::{Fail, Int, Var};

#[derive(Default)]
pub struct Support {
    /// The value of the first bit, if `words` is in use.
    base: Option<i64>,
    words: Vec<u64>,
    intervals: Vec<Interval>,
}

impl Support {
    /// Starts afresh, for variable `x`.
    pub fn begin(&mut self, d: &Store, x: Var) {
        self.words.clear();
        self.base = d.narrow_bounds(x).map(|(min, max)| {
            self.words.resize((max - min) as usize / 64 + 1, 0);
            min
        });
        self.intervals.clear();
    }

    /// Supports a value that was in the domain at `begin`.
    #[inline]
    pub fn add(&mut self, value: &Int) {
        match (self.base, value) {
            (Some(base), Int::Small(value)) => {
                let offset = (value - base) as usize;
                self.words[offset / 64] |= 1 << (offset % 64);
            }
            _ => self.intervals.push((value.clone(), value.clone())),
        }
    }

    /// Supports all the values of `y`.
    pub fn add_domain(&mut self, d: &Store, y: Var) {
        let Some(base) = self.base else {
            return self.intervals.extend_from_slice(d.domain(y).intervals());
        };
        let (min, max) = d.bounds(y);
        for (word, from) in self.words.iter_mut().zip((base..).step_by(64)) {
            if *word != u64::MAX && from + 63 >= min && from <= max {
                *word |= d.window(y, from);
            }
        }
    }

    /// Removes from `x` what has no support.
    pub fn apply(&mut self, d: &mut Store, x: Var) -> Outcome {
        let Some(base) = self.base else {
            return d.restrict(x, &self.intervals.drain(..).collect());
        };
        let mut windows = self.words.iter().zip((base..).step_by(64));
        // A long bitset loses values one at a time, so its bounds are moved first.
        if self.words.len() > 1 {
            let mut supported = windows.clone().filter(|(word, _)| **word != 0);
            let (first, start) = supported.next().ok_or(Fail)?;
            let (last, end) = supported.last().unwrap_or((first, start));
            d.narrow(x, start + i64::from(first.trailing_zeros()), end + i64::from(last.ilog2()))?;
        }
        windows.try_for_each(|(word, from)| d.remove_window(x, from, d.window(x, from) & !word))
    }
}
