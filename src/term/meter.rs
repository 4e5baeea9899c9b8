//! Counts work where it is done, so that a loop of costly goals meets the limits as soon as a loop
//! of cheap ones.
//!
//! The machine looks at its limits when its *fuel* runs out. A call burns one unit. Whatever walks,
//! copies or builds something large burns more, by [`Meter::charge`]. The heap's own list, text and
//! copying functions do that, so a built-in is metered without a line of its own. Only a loop that
//! can run for long, as over a heavily shared term or in a sort, needs [`Meter::spend`], which can
//! end it half-way. A long step that cannot be ended asks [`Meter::afford_step`] first.

use std::cell::Cell;
use std::time::Duration;

use super::error::{Error, Result};

/// A call takes about as long as a walk over this many cells.
const CELLS_PER_CALL: usize = 16;
/// Less than this is covered by the call that does it.
pub(super) const FREE_CELLS: usize = 256;
/// Most uses of a long text do not read all of it.
const TEXT_BYTES_PER_CELL: usize = 32;
/// How far past the end of the fuel `spend` goes between two looks at the clock.
const OVERDRAFT: i64 = 1 << 13;
const NANOSECONDS_PER_CALL: usize = 16;
/// A shorter step is not worth a look at the clock.
const UNCHECKED_NANOSECONDS: f64 = 1e6;

/// Given the nearest deadline, whether that has passed or an interrupt has come.
pub type StopTest = Box<dyn Fn(Option<Duration>) -> bool + Send>;

#[derive(Default)]
pub struct Meter {
    /// The calls left until the next look at the limits.
    pub fuel: Cell<i64>,
    /// The heap top, in bytes, past which the machine sees to pending events. Zero asks for that
    /// before the next goal.
    pub limit: Cell<u64>,
    /// The fuel that went on work, which does not count as inferences.
    charged: Cell<u64>,
    /// What `charged` was when `spend` last looked at the clock.
    looked_at: Cell<u64>,
    has_stopped: Cell<bool>,
    pub deadline: Option<Duration>,
    pub stop_test: Option<StopTest>,
}

impl Meter {
    /// Counts work on this many cells. A few count for nothing, so charge a loop as a whole.
    #[inline(always)]
    pub fn charge(&self, cells: usize) {
        if cells >= FREE_CELLS {
            self.burn(cells / CELLS_PER_CALL);
        }
    }

    /// Counts a look through this many predicates, messages or the like, each as costly as a call.
    #[inline]
    pub fn charge_scan(&self, items: usize) {
        self.charge(items.saturating_mul(CELLS_PER_CALL));
    }

    #[inline(always)]
    pub fn charge_text(&self, text: &str) {
        if text.len() >= FREE_CELLS * TEXT_BYTES_PER_CELL {
            self.charge(text.len() / TEXT_BYTES_PER_CELL);
        }
    }

    /// Counts work that takes as long as this many calls.
    #[cold]
    pub fn burn(&self, calls: usize) {
        self.take_fuel(calls.min(1 << 30) as u64);
    }

    #[inline(always)]
    fn take_fuel(&self, calls: u64) {
        self.charged.set(self.charged.get().wrapping_add(calls));
        self.fuel.set(self.fuel.get() - calls as i64);
        if self.fuel.get() < 0 {
            self.limit.set(0);
        }
    }

    /// As `burn`, for a step of a long loop. It raises if the running goal is to be stopped.
    #[inline]
    pub fn spend(&self, calls: usize) -> Result<()> {
        self.take_fuel(calls.min(1 << 30) as u64);
        if self.fuel.get() < -OVERDRAFT { self.look_at_clock() } else { Ok(()) }
    }

    #[cold]
    fn look_at_clock(&self) -> Result<()> {
        if self.charged().wrapping_sub(self.looked_at.get()) < OVERDRAFT as u64 {
            return Ok(());
        }
        self.looked_at.set(self.charged());
        self.afford_time(0.0)
    }

    /// Counts a step that cannot be divided, and raises at once if it would pass a deadline.
    #[cold]
    pub fn afford_step(&self, nanoseconds: f64) -> Result<()> {
        self.burn(nanoseconds as usize / NANOSECONDS_PER_CALL);
        if nanoseconds < UNCHECKED_NANOSECONDS { Ok(()) } else { self.afford_time(nanoseconds) }
    }

    /// Whether such a step would be allowed.
    pub fn has_time_for(&self, nanoseconds: f64) -> bool {
        nanoseconds < UNCHECKED_NANOSECONDS || !self.must_stop(nanoseconds)
    }

    fn must_stop(&self, nanoseconds: f64) -> bool {
        let time = Duration::from_nanos(nanoseconds as u64);
        let latest_start = self.deadline.map(|deadline| deadline.saturating_sub(time));
        self.stop_test.as_ref().is_some_and(|must_stop| must_stop(latest_start))
    }

    fn afford_time(&self, nanoseconds: f64) -> Result<()> {
        if !self.must_stop(nanoseconds) {
            return Ok(());
        }
        self.has_stopped.set(true);
        Err(Error::abort("$aborted"))
    }

    pub fn charged(&self) -> u64 {
        self.charged.get()
    }

    /// Whether `spend` has raised since this was last asked. The machine then finds out why.
    pub fn take_stop(&self) -> bool {
        self.has_stopped.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_large_work_burns_fuel_and_asks_for_attention() {
        let meter = Meter { fuel: 100.into(), limit: 1000.into(), ..Meter::default() };
        meter.charge(FREE_CELLS - 1);
        assert_eq!((meter.fuel.get(), meter.limit.get()), (100, 1000));
        meter.charge(101 * CELLS_PER_CALL);
        assert_eq!((meter.fuel.get(), meter.limit.get(), meter.charged()), (-1, 0, 101));
    }

    #[test]
    fn a_long_loop_is_stopped_only_when_asked() {
        let mut meter = Meter { stop_test: Some(Box::new(|it| it.is_some())), ..Meter::default() };
        assert!((0..100_000).all(|_| meter.spend(1).is_ok()));
        meter.deadline = Some(Duration::ZERO);
        assert!((0..100_000).any(|_| meter.spend(1).is_err()) && meter.take_stop());
    }
}
