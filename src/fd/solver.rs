//! Holds the propagators, and runs them until nothing changes.
//!
//! Work is done cheapest first. Disequalities and `all_different` act at once when a variable is
//! fixed, with no queue. Cheap propagators run in generations, each in the reverse of the order
//! it was woken in, so that bounds cross a long chain in two sweeps whichever way they travel.
//! Costly propagators wait for all of that.
//!
//! Invariants: a failure is followed by `undo_to`; `mark` is called only at a fixpoint.

use std::collections::VecDeque;
use std::num::NonZeroU64;

use smallvec::SmallVec;

use super::check::Checker;
use super::propagators::different::{Differ, Group};
use super::propagators::{Cost, Propagator, Status};
use super::search::{Learner, Learning, Search};
use super::store::{ANY, Checkpoint, Equalities, Events, FIXED, Outcome, Store};
use super::{Constraint, Fail, Int, IntSet, Var};

/// How much work is done between two pauses.
pub(super) const FUEL: i64 = 1 << 14;
/// In a watch: only the loss of `value`, or being fixed, matters.
const GUARDED: Events = 0x80;

/// How far propagation got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Fixpoint,
    /// Time to look for interrupts; call again to go on.
    Paused,
}

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    pub nodes: u64,
    pub failures: u64,
    pub propagations: u64,
    /// The failures of the learner.
    pub conflicts: u64,
    /// How often the learner has moved a search on.
    pub shortcuts: u64,
    /// While an optimisation pauses, its best value and a bound on that, for whoever shows progress.
    pub standing: Option<[i64; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Watch {
    pub propagator: u32,
    value: i16,
    events: Events,
}

/// What is attached to one variable.
#[derive(Default)]
pub(super) struct Links {
    pub watches: SmallVec<[Watch; 2]>,
    pub differs: Vec<Differ>,
    pub groups: SmallVec<[u32; 4]>,
    /// The variable that took this one's place when the two were unified.
    pub merged_into: Option<Var>,
    /// How often fixing the variable has failed at once.
    pub failures: u32,
    /// What the variable stands for, in the caller's terms.
    pub owner: Option<NonZeroU64>,
}

/// Names a part of `Links` that grew.
#[derive(Clone, Copy)]
pub(super) enum Link {
    Watch,
    Differ,
    Group,
    Merge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Idle,
    IdleCostly,
    Queued,
    Retired,
}

pub(super) struct Slot {
    propagator: Box<dyn Propagator>,
    idle: State,
    /// The fuel that one run takes.
    work: u16,
    pub failures: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    pub store: Checkpoint,
    pub retired: u32,
    /// How many structures had been built.
    pub built: u32,
}

/// Something that was added to the solver, and is removed on backtracking.
#[derive(Clone, Copy)]
pub(super) enum Built {
    Link(Var, Link),
    Propagator,
    Group,
    Search,
    /// Memory, in units of 16 bytes, that those hold.
    Memory(u32),
}

#[derive(Default)]
pub struct Solver {
    pub(super) store: Store,
    pub(super) links: Vec<Links>,
    pub(super) slots: Vec<Slot>,
    pub(super) states: Vec<State>,
    /// What each propagator enforces.
    pub(super) constraints: Vec<Constraint>,
    pub(super) groups: Vec<Group>,
    pub(super) searches: Vec<Search>,
    pub(super) levels: Vec<Level>,
    pub(super) built: Vec<Built>,
    pub(super) retired: Vec<u32>,
    /// The pair in the latest disequality, if no mark has come since.
    pub(super) last_differ: Option<(Var, Var)>,
    running: Vec<u32>,
    woken: Vec<u32>,
    costly: VecDeque<u32>,
    /// How many of the fixed variables have had their disequalities enforced.
    enforced: usize,
    held_bytes: usize,
    pub(super) fuel: i64,
    /// How much more than its fuel the latest turn took.
    pub(super) overdraft: i64,
    pub(super) checker: Checker,
    pub statistics: Statistics,
    pub learning: Learning,
    /// The learner of the search that last needed one. Dropping it loses nothing but time.
    pub(super) advisor: Option<Box<Learner>>,
    /// The memory that the learner took when it last ran.
    pub(super) advisor_bytes: usize,
}

impl Solver {
    /// Remembers the present state, for `undo_to`.
    #[inline]
    pub fn mark(&mut self) -> usize {
        self.last_differ = None;
        self.levels.push(Level {
            store: self.store.checkpoint(),
            retired: self.retired.len() as u32,
            built: self.built.len() as u32,
        });
        self.levels.len() - 1
    }

    /// Returns to the state at a mark, and forgets that mark and all later ones.
    #[inline]
    pub fn undo_to(&mut self, mark: usize) {
        let Some(&level) = self.levels.get(mark) else { return };
        self.levels.truncate(mark);
        self.clear_queues();
        for &id in &self.retired[level.retired as usize..] {
            self.states[id as usize] = self.slots[id as usize].idle;
        }
        self.retired.truncate(level.retired as usize);
        if self.built.len() > level.built as usize || self.links.len() > level.store.vars as usize {
            self.dismantle(&level);
        }
        let floor = self.levels.last().map(|level| level.store).unwrap_or_default();
        self.store.restore(&level.store, floor);
        self.enforced = self.store.fixed.len();
    }

    /// An estimate of the memory in use.
    pub fn bytes(&self) -> usize {
        self.store.bytes()
            + size_of_val(&self.links[..])
            + size_of_val(&self.levels[..])
            + self.built.len() * (size_of::<Built>() + size_of::<Differ>())
            + self.held_bytes
            + self.advisor_bytes
    }

    #[inline]
    fn clear_queues(&mut self) {
        for &id in self.running.iter().chain(&self.woken) {
            self.states[id as usize] = State::Idle;
        }
        self.running.clear();
        self.woken.clear();
        while let Some(id) = self.costly.pop_back() {
            self.states[id as usize] = State::IdleCostly;
        }
    }

    #[inline(never)]
    fn dismantle(&mut self, level: &Level) {
        self.last_differ = None;
        for built in self.built.drain(level.built as usize..).rev() {
            match built {
                Built::Link(x, link) => {
                    let links = &mut self.links[x.index()];
                    match link {
                        Link::Watch => drop(links.watches.pop()),
                        Link::Differ => drop(links.differs.pop()),
                        Link::Group => drop(links.groups.pop()),
                        Link::Merge => links.merged_into = None,
                    }
                }
                Built::Propagator => {
                    self.slots.pop();
                    self.states.pop();
                    self.constraints.pop();
                }
                Built::Group => drop(self.groups.pop()),
                Built::Search => {
                    self.searches.pop();
                    if self.advisor.take_if(|it| it.search == self.searches.len()).is_some() {
                        self.advisor_bytes = 0;
                    }
                }
                Built::Memory(units) => self.held_bytes -= units as usize * 16,
            }
        }
        self.links.truncate(level.store.vars as usize);
    }

    /// Makes a variable with a domain that is not empty.
    pub fn new_var(&mut self, domain: &IntSet) -> Var {
        self.links.push(Links::default());
        self.store.new_var(domain)
    }

    pub fn constant(&mut self, value: Int) -> Var {
        self.new_var(&IntSet::single(value))
    }

    /// Forgets `x`, which nothing has touched, if it is the newest variable.
    pub(super) fn discard(&mut self, x: Var) {
        if x.index() + 1 == self.links.len() {
            self.links.pop();
            self.store.pop_var();
        }
    }

    /// The word that the caller has attached to `x`, if that variable exists.
    #[inline]
    pub fn owner(&self, x: Var) -> Option<NonZeroU64> {
        self.links.get(x.index())?.owner
    }

    /// Attaches a word to `x`. Backtracking does not undo that.
    pub fn set_owner(&mut self, x: Var, owner: Option<NonZeroU64>) {
        self.links[x.index()].owner = owner;
    }

    /// All the variables.
    pub fn vars(&self) -> impl ExactSizeIterator<Item = Var> + Clone + use<> {
        (0..self.links.len() as u32).map(Var)
    }

    /// The variables that have become fixed, in order.
    pub fn fixed(&self) -> &[Var] {
        &self.store.fixed
    }

    /// The domains, to read.
    pub fn domains(&self) -> &Store {
        &self.store
    }

    pub fn restrict(&mut self, x: Var, domain: &IntSet) -> Outcome {
        self.store.restrict(x, domain)
    }

    /// Chooses whether propagation over infinite domains goes on to the end, if there is one.
    pub fn propagate_fully(&mut self, fully: bool) {
        self.store.propagates_fully = fully;
    }

    /// Starts to collect the pairs of variables that propagation makes equal.
    #[inline]
    pub fn collect_equalities(&mut self) {
        self.store.equalities = Some(Equalities::default());
    }

    /// Stops collecting those pairs, and gives them.
    #[inline]
    pub fn take_equalities(&mut self) -> Option<Equalities> {
        self.store.equalities.take().filter(|pairs| !pairs.is_empty())
    }

    /// Whether the last failure came from a number too large to compute. Asking resets it.
    pub fn take_overflow(&mut self) -> bool {
        std::mem::take(&mut self.store.overflowed)
    }

    /// Counts memory that is held until the present level is undone.
    pub(super) fn hold(&mut self, bytes: usize) {
        let units = u32::try_from(bytes / 16).unwrap_or(u32::MAX);
        self.held_bytes += units as usize * 16;
        self.built.push(Built::Memory(units));
    }

    /// Adds a propagator for a constraint, and queues it. It has yet to watch its variables.
    pub(super) fn add<P: Propagator + 'static>(&mut self, constraint: Constraint, new: P) -> u32 {
        let id = self.slots.len() as u32;
        self.hold(size_of::<P>() + size_of::<Slot>() + constraint.bytes() + new.held_bytes());
        let idle = if new.cost() == Cost::Cheap { State::Idle } else { State::IdleCostly };
        let size = constraint.vars.len();
        let steps = new.steps(size);
        let work = u16::try_from(1 + steps / 8).unwrap_or(u16::MAX);
        self.slots.push(Slot { propagator: Box::new(new), idle, work, failures: 0 });
        self.states.push(State::Queued);
        self.constraints.push(constraint);
        self.built.push(Built::Propagator);
        if idle == State::Idle {
            self.woken.push(id)
        } else {
            self.costly.push_back(id)
        }
        id
    }

    /// Adds a propagator that watches all the variables of its constraint for the same events.
    pub(super) fn install(
        &mut self,
        constraint: Constraint,
        events: Events,
        propagator: impl Propagator + 'static,
    ) -> Outcome {
        let id = self.add(constraint, propagator);
        for at in 0..self.constraints[id as usize].vars.len() {
            self.watch(id, self.constraints[id as usize].vars[at], events);
        }
        Ok(())
    }

    pub(super) fn watch(&mut self, propagator: u32, x: Var, events: Events) {
        self.attach(x, Watch { propagator, value: 0, events });
    }

    /// Watches for `x` to be fixed or to lose `value`.
    pub(super) fn watch_value(&mut self, propagator: u32, x: Var, value: i64) {
        match i16::try_from(value) {
            Ok(value) => self.attach(x, Watch { propagator, value, events: ANY | GUARDED }),
            Err(_) => self.watch(propagator, x, ANY),
        }
    }

    fn attach(&mut self, x: Var, watch: Watch) {
        if !self.store.is_fixed(x) {
            self.store.want(x, watch.events & !GUARDED);
            self.links[x.index()].watches.push(watch);
            self.built.push(Built::Link(x, Link::Watch));
        }
    }

    #[inline]
    pub(super) fn retire(&mut self, id: u32) {
        self.states[id as usize] = State::Retired;
        self.retired.push(id);
    }

    /// Queues the propagators that watch what has changed.
    #[inline(always)]
    fn wake(&mut self) {
        let states = &mut self.states[..];
        while let Some(x) = self.store.changed.pop() {
            let events = self.store.take_events(x);
            for watch in &self.links[x.index()].watches {
                let state = &mut states[watch.propagator as usize];
                if (watch.events & events == 0) | matches!(*state, State::Queued | State::Retired) {
                    continue;
                }
                if watch.events & GUARDED != 0
                    && events & FIXED == 0
                    && self.store.contains(x, watch.value.into())
                {
                    continue;
                }
                if std::mem::replace(state, State::Queued) == State::Idle {
                    self.woken.push(watch.propagator);
                } else {
                    self.costly.push_back(watch.propagator);
                }
            }
        }
    }

    #[inline(always)]
    fn next_propagator(&mut self) -> Option<u32> {
        if self.running.is_empty() {
            if self.woken.is_empty() {
                return self.costly.pop_front();
            }
            std::mem::swap(&mut self.running, &mut self.woken);
        }
        self.running.pop()
    }

    /// Runs propagators until none can remove a value, or for a while.
    pub fn propagate(&mut self) -> Outcome<Progress> {
        loop {
            while let Some(&x) = self.store.fixed.get(self.enforced) {
                self.enforced += 1;
                if self.enforce_differences(x).is_err() {
                    let failures = &mut self.links[x.index()].failures;
                    *failures = failures.saturating_add(1);
                    return Err(Fail);
                }
            }
            self.wake();
            if self.fuel <= 0 {
                (self.overdraft, self.fuel) = (-self.fuel, FUEL);
                return Ok(Progress::Paused);
            }
            let Some(id) = self.next_propagator() else {
                self.store.round += 1;
                return Ok(Progress::Fixpoint);
            };
            self.statistics.propagations += 1;
            let slot = &mut self.slots[id as usize];
            let idle = slot.idle;
            self.fuel -= i64::from(slot.work);
            match slot.propagator.propagate(&mut self.store) {
                Ok(Status::Entailed) => self.retire(id),
                Ok(Status::Active) => self.states[id as usize] = idle,
                Ok(Status::Stable) => {
                    // While it still counts as queued, its own changes do not wake it.
                    self.wake();
                    self.states[id as usize] = idle;
                }
                Err(Fail) => {
                    slot.failures = slot.failures.saturating_add(1);
                    self.states[id as usize] = idle;
                    self.store.round += 1;
                    return Err(Fail);
                }
            }
        }
    }
}
