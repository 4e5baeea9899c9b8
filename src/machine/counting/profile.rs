//! The figures of a profile, and the clock that shares out its time.
//!
//! At any moment one predicate is *running*: the innermost of the user's. It is charged with all
//! that happens, in libraries too, until `ports` says that another one runs.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::db::PredId;
use crate::machine::{Machine, State};

/// Reading the processor time costs as much as many calls, so it is read only this often. The
/// predicate that is running then gets all the time since the last reading.
const SAMPLE_PERIOD: Duration = Duration::from_micros(100);

/// Which time a profile shares out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Clock {
    #[default]
    Processor,
    Wall,
}

#[derive(Clone, Copy, Default)]
pub struct PredicateCounts {
    pub calls: u64,
    /// How often backtracking went back into a call that had left a choice point.
    pub redos: u64,
    pub exits: u64,
    pub inferences: u64,
    pub time: Duration,
}

/// A predicate's row in a profile. Row 0 stands for the goal that is profiled.
pub(super) type Row = usize;

pub(super) fn row_of(id: PredId) -> Row {
    id.0 as usize + 1
}

fn predicate_in(row: Row) -> Option<PredId> {
    row.checked_sub(1).map(|id| PredId(id as u32))
}

/// The profile that is being taken, or else the latest.
#[derive(Default)]
pub struct Profile {
    /// These predicates are charged to their callers.
    pub left_out: FxHashSet<PredId>,
    rows: Vec<PredicateCounts>,
    /// The number of calls, by caller and callee.
    arcs: FxHashMap<(Row, Row), u64>,
    pub(super) running: Row,
    /// Numbers the calls, so that each can recognise its own choice point.
    pub(super) serial: usize,
    clock: Clock,
    /// The count of inferences and the time up to which the rows have been charged.
    charged_inferences: u64,
    charged_time: Duration,
    next_sample: Duration,
}

impl State for Profile {}

impl Profile {
    /// Each predicate that has run, and `None` for the goal itself.
    pub fn predicates(&self) -> impl Iterator<Item = (Option<PredId>, &PredicateCounts)> {
        let has_run = |(row, it): &(Row, &PredicateCounts)| *row == 0 || it.calls + it.exits > 0;
        self.rows.iter().enumerate().filter(has_run).map(|(row, it)| (predicate_in(row), it))
    }

    /// Each caller and callee, with the number of calls.
    pub fn arcs(&self) -> impl Iterator<Item = (Option<PredId>, PredId, u64)> {
        let arcs = self.arcs.iter();
        arcs.filter_map(|(&(from, to), &calls)| {
            Some((predicate_in(from), predicate_in(to)?, calls))
        })
    }

    pub(super) fn counts(&mut self, row: Row) -> &mut PredicateCounts {
        if row >= self.rows.len() {
            self.rows.resize(row + 1, PredicateCounts::default());
        }
        &mut self.rows[row]
    }

    pub(super) fn count_call(&mut self, callee: Row) {
        self.counts(callee).calls += 1;
        *self.arcs.entry((self.running, callee)).or_default() += 1;
        self.serial += 1;
    }
}

impl Machine {
    /// Starts a new profile. False if one is being taken.
    pub fn start_profile(&mut self, clock: Clock) -> bool {
        if std::mem::replace(&mut self.program.counting.calls, true) {
            return false;
        }
        self.program.db.recompile_all();
        let (charged_inferences, charged_time) = (self.inferences(), self.read_clock(clock));
        let profile = self.state::<Profile>();
        let (left_out, serial) = (std::mem::take(&mut profile.left_out), profile.serial);
        *profile = Profile {
            left_out,
            serial,
            clock,
            charged_inferences,
            charged_time,
            ..Profile::default()
        };
        true
    }

    pub fn stop_profile(&mut self) {
        if self.program.counting.calls {
            self.state::<Profile>().next_sample = Duration::ZERO;
            self.charge(self.inferences());
            self.program.counting.calls = false;
            self.program.db.recompile_all();
        }
    }

    fn read_clock(&self, clock: Clock) -> Duration {
        match clock {
            Clock::Processor => self.env.host.cpu_time(),
            Clock::Wall => self.env.host.monotonic(),
        }
    }

    /// Has another predicate be the running one, from that count of inferences on.
    pub(super) fn set_running(&mut self, row: Row, inferences: u64) {
        if self.program.counting.calls && self.state::<Profile>().running != row {
            self.charge(inferences);
            self.state::<Profile>().running = row;
        }
    }

    fn charge(&mut self, inferences: u64) {
        let now = self.env.host.monotonic();
        let profile = self.state::<Profile>();
        let (running, clock) = (profile.running, profile.clock);
        let made = inferences.saturating_sub(profile.charged_inferences);
        profile.charged_inferences += made;
        profile.counts(running).inferences += made;
        if now >= profile.next_sample {
            let time = self.read_clock(clock);
            let profile = self.state::<Profile>();
            let spent = time.saturating_sub(std::mem::replace(&mut profile.charged_time, time));
            profile.counts(running).time += spent;
            profile.next_sample = now + SAMPLE_PERIOD;
        }
    }
}
