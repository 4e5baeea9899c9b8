//! Rations the relaxation, which is decisive for some models and of no use to many.
//!
//! It always gets a small share of the work, and earns more by what it finds. A run is cheap only if
//! the one before was at a nearby node. So when it has spent all, it rests until it has saved enough
//! for a whole series of runs.

/// It may do one part of work for this many of the rest of the engine.
const SHARE: u64 = 10;
/// The work of its first series. The later ones start shorter, and grow.
const FIRST_SERIES: u64 = 3_000_000;

pub struct Budget {
    earned: u64,
    spent: u64,
    runs: u64,
    /// What it must have saved before it runs again, while it rests.
    needed: Option<u64>,
    series: u64,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { earned: FIRST_SERIES, spent: 0, runs: 0, needed: None, series: FIRST_SERIES / 3 }
    }
}

impl Budget {
    /// How much it may do now, given all the work of the engine, its own included.
    pub fn allowance(&mut self, total: u64) -> Option<u64> {
        let saved = (self.earned + (total - self.spent) / SHARE).saturating_sub(self.spent);
        if saved == 0 && self.needed.is_none() {
            self.needed = Some(self.series);
            self.series += self.series / 2;
        }
        self.needed.take_if(|needed| saved >= *needed);
        self.needed.is_none().then_some(saved)
    }

    pub fn spend(&mut self, work: u64, has_finished: bool) {
        self.spent += work;
        self.runs += u64::from(has_finished);
    }

    /// Grants the work of this many average runs.
    pub fn reward(&mut self, runs: u64) {
        self.earned += runs * (self.spent / self.runs.max(1));
    }
}
