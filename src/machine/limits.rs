//! What bounds a run: inferences, time, interrupts and memory. All are looked at when the fuel runs out.

use std::time::Duration;

use super::{Execution, Machine, Native, State};
use crate::error::{Error, ErrorKind, Result};

/// Called every few milliseconds of running. It must not run Prolog; an error it returns is thrown.
pub type PollHook = Box<dyn FnMut(&mut Machine) -> Result<()>>;

pub type AlarmId = u64;

/// Inferences, or as much other work, between two polls.
pub(super) const FUEL: u64 = 8192;
const HOOK_PERIOD: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub heap_bytes: usize,
    pub stack_bytes: usize,
    pub trail_bytes: usize,
    pub collections: u64,
    pub collected_bytes: u64,
    pub collection_time: Duration,
}

/// The embedding program's memory limit, above which the flags `stack_limit` and `program_space` cannot go.
#[derive(Default)]
pub struct MemoryCeiling(pub Option<usize>);

impl State for MemoryCeiling {}

pub(super) struct Limits {
    /// The inference count at which the fuel runs out, plus all that the meter has charged.
    fuelled_to: u64,
    inference_limit: u64,
    host_inference_limit: u64,
    alarms: Vec<(AlarmId, Duration)>,
    /// The first time limit of the coroutines that wait for the running one.
    lent_deadline: Option<Duration>,
    last_alarm: AlarmId,
    hook_due: Duration,
    /// When the host wants the query stopped. Its poll hook does that.
    host_deadline: Option<Duration>,
    /// The amount of work at which the running query is to pause.
    pub pause_at: u64,
    pub has_paused: bool,
    /// For how long the query that has paused has nothing to do.
    pub rest: Duration,
    /// The amount of work at which the running coroutine's turn ends, and the step that ends it.
    turn: Option<(u64, Native)>,
    stack_limit: usize,
    /// The most bytes that the running coroutine's own goals may take of that budget.
    coroutine_limit: Option<usize>,
    program_limit: usize,
    /// Memory has run out, and handlers of that error may use a reserve.
    overflowed: bool,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            fuelled_to: 0,
            inference_limit: u64::MAX,
            host_inference_limit: u64::MAX,
            alarms: Vec::new(),
            lent_deadline: None,
            last_alarm: 0,
            hook_due: Duration::ZERO,
            host_deadline: None,
            pause_at: u64::MAX,
            has_paused: false,
            rest: Duration::ZERO,
            turn: None,
            stack_limit: 1 << 30,
            coroutine_limit: None,
            program_limit: usize::try_from(4_u64 << 30).unwrap_or(usize::MAX),
            overflowed: false,
        }
    }
}

/// The limits that each coroutine has for itself, while it is parked.
#[derive(Default)]
pub(super) struct OwnLimits {
    alarms: Vec<(AlarmId, Duration)>,
    pub lent_deadline: Option<Duration>,
    inference_limit: Option<u64>,
    coroutine_limit: Option<usize>,
    /// The count of inferences when it was parked. Those of others do not count against it.
    parked_at: u64,
}

impl Execution {
    /// The memory that the running goals take, but for the heap.
    fn bytes_beside_heap(&self) -> usize {
        (self.stack.top() + self.trail.len()) * 8
            + self.fd.bytes()
            + self.bags.bytes()
            + self.undo.bytes
    }

    pub(super) fn own_bytes(&self) -> usize {
        self.heap.top() * 8 + self.bytes_beside_heap()
    }

    /// Has pending events seen to before the next goal.
    #[inline(always)]
    pub(super) fn want_attention(&mut self) {
        self.heap.meter.limit.set(0);
    }

    /// Counts an inference made outside compiled code.
    #[inline(always)]
    pub(super) fn burn_fuel(&mut self) {
        *self.heap.meter.fuel.get_mut() -= 1;
        if self.heap.meter.fuel.get() < 0 {
            self.want_attention();
        }
    }
}

impl Machine {
    pub fn inferences(&self) -> u64 {
        self.env
            .limits
            .fuelled_to
            .wrapping_sub(self.heap.meter.fuel.get() as u64)
            .wrapping_sub(self.heap.meter.charged())
    }

    /// All the fuel that has been burnt: the inferences, and what the meter has charged.
    pub(super) fn work(&self) -> u64 {
        self.inferences().wrapping_add(self.heap.meter.charged())
    }

    /// Whether the query will pause as soon as the running built-in lets it.
    pub fn is_slice_over(&self) -> bool {
        self.work() > self.env.limits.pause_at
    }

    pub(super) fn alarm_bytes(&self) -> usize {
        size_of_val(&self.env.limits.alarms[..])
    }

    pub(super) fn refuel(&mut self) {
        let until_pause = self.env.limits.pause_at.saturating_sub(self.work());
        let most = if self.solver_wait.is_some() { 0 } else { FUEL };
        let (now, limits) = (self.inferences(), &mut self.env.limits);
        let allowed = limits.inference_limit.min(limits.host_inference_limit);
        let fuel = most.min(allowed.saturating_sub(now)).min(until_pause);
        limits.fuelled_to = (now + fuel).wrapping_add(self.exec.heap.meter.charged());
        self.heap.meter.fuel.set(fuel as i64);
    }

    pub(super) fn inference_limit(&self) -> u64 {
        self.env.limits.inference_limit
    }

    /// Has `inference_limit_exceeded` thrown, once, when the count passes `count`. Gives the old one.
    pub fn set_inference_limit(&mut self, count: u64) -> u64 {
        let old = std::mem::replace(&mut self.env.limits.inference_limit, count);
        self.refuel();
        old
    }

    /// Has queries abort with `inference_limit_exceeded` while the count is past `count`.
    pub fn set_host_inference_limit(&mut self, count: u64) {
        self.env.limits.host_inference_limit = count;
        self.refuel();
    }

    /// Has `time_limit_exceeded` thrown, once, after this long.
    pub fn set_alarm(&mut self, after: Duration) -> AlarmId {
        self.env.limits.last_alarm += 1;
        self.env
            .limits
            .alarms
            .push((self.env.limits.last_alarm, self.env.host.monotonic().saturating_add(after)));
        self.note_deadlines();
        self.env.limits.last_alarm
    }

    pub fn remove_alarm(&mut self, id: AlarmId) {
        self.env.limits.alarms.retain(|(known, _)| *known != id);
        self.note_deadlines();
    }

    pub(super) fn swap_own_limits(&mut self, other: &mut OwnLimits) {
        std::mem::swap(&mut self.env.limits.alarms, &mut other.alarms);
        std::mem::swap(&mut self.env.limits.lent_deadline, &mut other.lent_deadline);
        std::mem::swap(&mut self.env.limits.coroutine_limit, &mut other.coroutine_limit);
        self.note_deadlines();
        let now = self.inferences();
        let missed = now - std::mem::replace(&mut other.parked_at, now);
        let limit = other.inference_limit.map_or(u64::MAX, |limit| limit.saturating_add(missed));
        let left = self.heap.meter.fuel.get();
        other.inference_limit = Some(self.set_inference_limit(limit));
        // With a full tank after each switch, coroutines that switch often would never meet a limit.
        let gained = (self.heap.meter.fuel.get() - left).max(0);
        *self.heap.meter.fuel.get_mut() -= gained;
        self.env.limits.fuelled_to = self.env.limits.fuelled_to.wrapping_sub(gained as u64);
    }

    /// When the running coroutine's first time limit ends, by the host's monotonic clock.
    pub fn next_alarm(&self) -> Option<Duration> {
        self.env.limits.alarms.iter().map(|&(_, deadline)| deadline).min()
    }

    pub(super) fn lent_deadline(&self) -> Option<Duration> {
        self.env.limits.lent_deadline
    }

    pub fn coroutine_limit(&self) -> Option<usize> {
        self.env.limits.coroutine_limit
    }

    pub fn set_coroutine_limit(&mut self, bytes: usize) {
        self.env.limits.coroutine_limit = Some(bytes);
        self.refresh_budget();
    }

    pub fn is_turn_timed(&self) -> bool {
        self.env.limits.turn.is_some()
    }

    /// Has `step` run, once, ahead of the next goal after about this much more work. `None` takes
    /// that back. A scheduler ends a thread's turn in this way.
    pub fn end_turn_after(&mut self, work: Option<u64>, step: Native) {
        self.env.limits.turn = work.map(|work| (self.work().saturating_add(work), step));
    }

    pub fn host_deadline(&self) -> Option<Duration> {
        self.env.limits.host_deadline
    }

    pub fn set_host_deadline(&mut self, deadline: Option<Duration>) {
        self.env.limits.host_deadline = deadline;
        self.note_deadlines();
    }

    /// Tells the meter when a long loop must end.
    fn note_deadlines(&mut self) {
        let limits = &self.env.limits;
        self.heap.meter.charge(4 * limits.alarms.len());
        let alarms = limits.alarms.iter().map(|&(_, deadline)| deadline);
        self.exec.heap.meter.deadline =
            alarms.chain(limits.host_deadline).chain(limits.lent_deadline).min();
    }

    /// Lets the meter see the clock and the interrupt.
    pub fn connect_meter(&mut self) {
        let (clock, interrupt) = (self.env.host.clock(), self.env.interrupt.clone());
        self.heap.meter.stop_test = Some(Box::new(move |deadline| {
            interrupt.is_raised() || deadline.is_some_and(|deadline| clock() > deadline)
        }));
    }

    /// If the meter has ended a built-in with this error, the error of the limit that was reached.
    pub fn reason_for_stop(&mut self, error: Error) -> Error {
        if !(self.heap.meter.take_stop() && matches!(error.kind(), ErrorKind::Abort(_))) {
            return error;
        }
        let lent = self.env.limits.lent_deadline;
        let is_lent = lent.is_some() && lent == self.heap.meter.deadline;
        if !(self.env.interrupt.is_raised() || is_lent) {
            // An operation may have been refused in advance, so bring its deadline forward.
            let limits = &mut self.env.limits;
            let alarms = limits.alarms.iter_mut().map(|(_, deadline)| deadline);
            if let Some(nearest) = alarms.chain(&mut limits.host_deadline).min() {
                *nearest = Duration::ZERO;
            }
        }
        self.env.limits.hook_due = Duration::ZERO;
        // A step cannot be taken up again, so an engine that overruns its client's limit ends too.
        let otherwise = if is_lent { Error::ball("time_limit_exceeded") } else { error };
        self.poll().err().unwrap_or(otherwise)
    }

    pub fn usage(&self) -> Usage {
        Usage {
            heap_bytes: self.heap.top() * 8,
            stack_bytes: self.stack.top() * 8,
            trail_bytes: self.trail.len() * 8,
            ..self.collector.totals
        }
    }

    /// The memory budget in bytes.
    pub fn stack_limit(&self) -> usize {
        self.env.limits.stack_limit
    }

    pub fn set_stack_limit(&mut self, bytes: usize) {
        self.env.limits.stack_limit = bytes;
        self.refresh_budget();
        self.want_attention();
    }

    /// The most bytes that clauses, atoms and other definitions may take.
    pub fn program_limit(&self) -> usize {
        self.env.limits.program_limit
    }

    pub fn set_program_limit(&mut self, bytes: usize) {
        self.env.limits.program_limit = bytes;
    }

    /// Works out how much of the budget is left for the heap.
    pub fn refresh_budget(&mut self) {
        let kept = self.kept_bytes();
        let others = self.bytes_beside_heap() + kept;
        let own = self.env.limits.coroutine_limit.unwrap_or(usize::MAX);
        let limit = self.env.limits.stack_limit.min(own.saturating_add(kept));
        self.env.limits.overflowed &= others + self.heap.top() * 8 > limit / 2;
        let reserve = if self.env.limits.overflowed { (limit / 16).max(1 << 18) } else { 0 };
        self.heap.max_cells = limit.saturating_add(reserve).saturating_sub(others) / 8;
        let spare = self.heap.max_cells.saturating_sub(self.heap.top());
        self.env.streams.set_spare_memory(spare * 8);
    }

    /// Looks at the interrupt, alarms and the poll hook. A built-in that can run or sleep for long
    /// calls it every few milliseconds. With no hook, an interrupt aborts with `'$aborted'`.
    pub fn poll(&mut self) -> Result<()> {
        if self.env.poll_hook.is_none() && self.env.interrupt.take() {
            return Err(Error::abort("$aborted"));
        }
        if self.env.poll_hook.is_none() && self.env.limits.alarms.is_empty() {
            return Ok(());
        }
        let now = self.env.host.monotonic();
        if (now >= self.env.limits.hook_due || self.env.interrupt.is_raised())
            && let Some(mut hook) = self.env.poll_hook.take()
        {
            self.env.limits.hook_due = now + HOOK_PERIOD;
            let result = hook(self);
            self.env.poll_hook.get_or_insert(hook);
            result?;
        }
        let Some(rung) = self.env.limits.alarms.iter().position(|(_, deadline)| *deadline <= now)
        else {
            return Ok(());
        };
        self.env.limits.alarms.remove(rung);
        self.note_deadlines();
        Err(Error::ball("time_limit_exceeded"))
    }

    /// As `poll`, for a search that cannot let other coroutines run meanwhile. It is also ended at
    /// the time limits of those that wait for it.
    pub fn poll_in_search(&mut self) -> Result<()> {
        self.poll()?;
        match self.env.limits.lent_deadline {
            Some(end) if end <= self.env.host.monotonic() => {
                Err(Error::ball("time_limit_exceeded"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_limits(&mut self) -> Result<()> {
        let count = self.inferences();
        self.refuel();
        self.refresh_budget();
        self.reclaim_solver_if_due();
        // Atoms and clauses that nothing uses must not count against the limit.
        if self.program_bytes() > self.env.limits.program_limit.max(self.collector.program_bytes) {
            self.request_collection();
        }
        self.collect_if_due();
        self.check_excess()?;
        // Stop short of the limit, where every few allocations would need a collection.
        if self.heap.top() > self.heap.max_cells - self.heap.max_cells / 32 {
            self.env.limits.overflowed = true;
            return Err(Error::out_of_memory());
        }
        let program = self.program_bytes();
        if program > self.env.limits.program_limit
            && program > std::mem::replace(&mut self.collector.program_bytes, program)
        {
            return Err(Error::resource("program_space"));
        }
        if count > self.env.limits.host_inference_limit {
            return Err(Error::abort("inference_limit_exceeded"));
        }
        if count > self.env.limits.inference_limit {
            self.set_inference_limit(u64::MAX);
            return Err(Error::ball("inference_limit_exceeded"));
        }
        self.poll()?;
        self.tend_native_code();
        let work = self.work();
        if let Some((_, step)) = self.env.limits.turn.take_if(|(end, _)| work > *end) {
            self.then(&[], step);
        }
        if work > self.env.limits.pause_at {
            self.pause();
        }
        Ok(())
    }
}
