//! Rations the relaxation, which is decisive for some models and of no use to many.
//!
//! It always gets a small share of the work, and a large one while it is promising. It earns more
//! by what it finds. A run is cheap only if the one before was at a nearby node. So when it has
//! spent all, it rests until it has saved enough for a whole series of runs.

/// It may do one part of work for this many of the rest of the engine.
const SHARE: u64 = 10;
/// While it is promising, it may do this many parts for one of theirs.
const PROMISING_SHARE: u64 = 4;
/// The work of its first series. The later ones start shorter, and grow.
const FIRST_SERIES: u64 = 2_000_000;
/// The work that it gets, beyond all that, to show what it is worth.
const TRIAL: u64 = 60_000_000;

pub struct Budget {
    /// The work that it may still do.
    saved: i64,
    /// The work that the rest of the engine had done when that was last brought up to date.
    others: u64,
    spent: u64,
    runs: u64,
    is_resting: bool,
    is_on_trial: bool,
    has_been_promising: bool,
    /// What it must have saved to end a rest.
    series: u64,
}

impl Default for Budget {
    fn default() -> Budget {
        let (saved, series) = (FIRST_SERIES as i64, FIRST_SERIES / 4);
        Budget {
            saved,
            others: 0,
            spent: 0,
            runs: 0,
            is_resting: false,
            is_on_trial: false,
            has_been_promising: false,
            series,
        }
    }
}

impl Budget {
    /// What is left of the trial, if this run is to be part of that.
    pub fn trial(&mut self, is_wanted: bool) -> Option<u64> {
        self.is_on_trial = is_wanted && self.spent < TRIAL;
        self.is_on_trial.then(|| TRIAL - self.spent)
    }

    /// How much it may do now, given all the work of the engine, its own included.
    pub fn allowance(&mut self, total: u64, is_promising: bool) -> Option<u64> {
        let others = total - self.spent;
        let new = others - std::mem::replace(&mut self.others, others);
        self.saved += if is_promising { new * PROMISING_SHARE } else { new / SHARE } as i64;
        // Enough to follow it all the way down once, which tends to end at a good solution.
        if is_promising && !std::mem::replace(&mut self.has_been_promising, true) {
            self.saved += 2 * self.spent as i64;
        }
        if self.is_resting && self.saved >= self.series as i64 {
            (self.is_resting, self.series) = (false, self.series + self.series / 4);
        }
        self.is_resting |= self.saved <= 0;
        (!self.is_resting).then_some(self.saved as u64)
    }

    pub fn spend(&mut self, work: u64, has_finished: bool) {
        self.saved -= if self.is_on_trial { 0 } else { work as i64 };
        self.spent += work;
        self.runs += u64::from(has_finished);
    }

    /// Grants the work of this many average runs.
    pub fn reward(&mut self, runs: u64) {
        self.saved += (runs * (self.spent / self.runs.max(1))) as i64;
    }
}
