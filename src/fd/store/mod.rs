//! The domains of the variables, and the trail that restores them.
//!
//! A domain that spans fewer than 64 values is one word of bits, and everything about it is done
//! here, inline. `wide` has the other shapes, and `general` the operations in [`Int`](super::Int).
//! A domain is saved at most once between two checkpoints. Propagators keep their own
//! backtrackable state in cells.
//!
//! Invariants: a domain is never empty, because an operation that would empty it fails instead;
//! `min == max` exactly when the variable is fixed to a value within `LIMIT`; a checkpoint is
//! taken only when no change is waiting to be dispatched.

mod general;
mod wide;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::IntSet;

/// The greatest magnitude handled in `i64`. Sums of a few such values cannot overflow.
pub const LIMIT: i64 = 1 << 60;

/// A solver variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

impl Var {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The constraints have no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fail;

pub type Outcome<T = ()> = Result<T, Fail>;

/// Fails unless the condition holds.
#[inline(always)]
pub fn require(condition: bool) -> Outcome {
    if condition { Ok(()) } else { Err(Fail) }
}

/// A set of the kinds of change below.
pub type Events = u8;
/// Any value was removed.
pub const ANY: Events = 1;
pub const MIN: Events = 2;
pub const MAX: Events = 4;
pub const BOUNDS: Events = MIN | MAX;
/// One value is left.
pub const FIXED: Events = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// Bit `i` of `data` stands for `min + i`.
    Word,
    /// Every value from `min` to `max`; the extremes of `i64` stand for the infinities. With
    /// one infinite side, `data` counts the rounds in which the other has moved.
    Range,
    /// A bitset in the cells; `data` holds its size and its place.
    Bits,
    /// `sets[data]`. Beyond `LIMIT`, `min` and `max` only enclose the true bounds.
    Set,
}

#[derive(Clone, Copy)]
struct Domain {
    min: i64,
    max: i64,
    data: u64,
    /// The length of the trail just after this domain was last saved.
    saved: u32,
    shape: Shape,
    /// The events that some propagator waits for.
    wanted: Events,
    /// The events not yet dispatched; the variable is in `changed` if there are any.
    pending: Events,
}

/// A word of backtrackable state.
#[derive(Clone, Copy)]
pub struct Cell(u32);

/// How much of everything there was at some moment.
#[derive(Clone, Copy, Default)]
pub struct Checkpoint {
    trail: u32,
    cell_trail: u32,
    cells: u32,
    sets: u32,
    holes: u32,
    pub fixed: u32,
    pub vars: u32,
}

impl Checkpoint {
    /// Whether it was taken after the change at this place in `Store::history`.
    pub fn follows(&self, change: usize) -> bool {
        self.trail as usize > change
    }
}

pub type Equalities = IndexSet<(Var, Var), FxBuildHasher>;

#[derive(Clone, Default)]
pub struct Store {
    domains: Vec<Domain>,
    cells: Vec<u64>,
    sets: Vec<IntSet>,
    set_bytes: usize,
    /// The values taken out of the middle of sets that were older than the latest checkpoint.
    holes: Vec<(u32, i64)>,
    trail: Vec<(Var, Domain)>,
    cell_trail: Vec<(u32, u64)>,
    /// The latest checkpoint. What is younger needs no saving.
    floor: Checkpoint,
    /// Variables with events to dispatch.
    pub changed: Vec<Var>,
    /// The variables that have become fixed, in order.
    pub fixed: Vec<Var>,
    /// For variables with infinite domains, a round and how much they have moved in it.
    creep: Vec<(u64, u32)>,
    /// A round, and how many restless domains have moved in it.
    restless: (u64, u32),
    /// Pairs of variables that a constraint has come to make equal, while someone wants to know.
    pub equalities: Option<Equalities>,
    /// Counts the rounds of propagation.
    pub round: u64,
    /// The last failure was no contradiction: a number was too large to compute.
    pub overflowed: bool,
    /// Infinite domains wake their propagators as finite ones do, though that may never end.
    pub propagates_fully: bool,
}

impl Store {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.domains[..])
            + size_of_val(&self.cells[..])
            + size_of_val(&self.trail[..])
            + size_of_val(&self.cell_trail[..])
            + size_of_val(&self.holes[..])
            + self.set_bytes
    }

    #[inline]
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.floor = Checkpoint {
            trail: self.trail.len() as u32,
            cell_trail: self.cell_trail.len() as u32,
            cells: self.cells.len() as u32,
            sets: self.sets.len() as u32,
            holes: self.holes.len() as u32,
            fixed: self.fixed.len() as u32,
            vars: self.domains.len() as u32,
        };
        self.floor
    }

    /// Returns to `target`, after which `floor` is the latest checkpoint.
    #[inline]
    pub fn restore(&mut self, target: &Checkpoint, floor: Checkpoint) {
        for &(x, domain) in self.trail[target.trail as usize..].iter().rev() {
            self.domains[x.index()] = domain;
        }
        self.trail.truncate(target.trail as usize);
        for &(cell, value) in self.cell_trail[target.cell_trail as usize..].iter().rev() {
            self.cells[cell as usize] = value;
        }
        self.cell_trail.truncate(target.cell_trail as usize);
        self.cells.truncate(target.cells as usize);
        self.domains.truncate(target.vars as usize);
        self.fixed.truncate(target.fixed as usize);
        self.changed.clear();
        if self.sets.len() > target.sets as usize || self.holes.len() > target.holes as usize {
            self.restore_sets(target);
        }
        self.floor = floor;
    }

    /// The variables whose domains may have changed since a checkpoint, with repeats.
    pub fn touched_since(&self, checkpoint: &Checkpoint) -> impl Iterator<Item = Var> + '_ {
        self.trail[checkpoint.trail as usize..].iter().map(|&(x, _)| x)
    }

    /// The bounds that were overwritten since a checkpoint, oldest first, each with its place in time.
    pub fn history(
        &self,
        since: &Checkpoint,
    ) -> impl DoubleEndedIterator<Item = (usize, Var, (i64, i64))> + '_ {
        let entries = self.trail.iter().enumerate().skip(since.trail as usize);
        entries.map(|(at, (x, domain))| (at, *x, (domain.min, domain.max)))
    }

    /// Tells whoever wants to know that `x` and `y` must be equal.
    #[inline(always)]
    pub fn note_equal(&mut self, x: Var, y: Var) {
        if self.equalities.is_some() {
            self.record_equal(x, y);
        }
    }

    #[cold]
    fn record_equal(&mut self, x: Var, y: Var) {
        if x != y && !self.is_fixed(x) && !self.is_fixed(y) {
            self.equalities.get_or_insert_default().insert((x, y));
        }
    }

    pub fn new_cell(&mut self, value: u64) -> Cell {
        self.cells.push(value);
        Cell(self.cells.len() as u32 - 1)
    }

    #[inline(always)]
    pub fn get(&self, cell: Cell) -> u64 {
        self.cells[cell.0 as usize]
    }

    #[inline(always)]
    pub fn put(&mut self, cell: Cell, value: u64) {
        let old = std::mem::replace(&mut self.cells[cell.0 as usize], value);
        if cell.0 < self.floor.cells {
            self.cell_trail.push((cell.0, old));
        }
    }

    /// Asks that `x` be put in `changed` on these events.
    pub fn want(&mut self, x: Var, events: Events) {
        if self.domains[x.index()].wanted & events != events {
            self.save(x).wanted |= events;
        }
    }

    #[inline(always)]
    pub fn take_events(&mut self, x: Var) -> Events {
        std::mem::take(&mut self.domains[x.index()].pending)
    }

    /// The bounds, which are exact if `is_small(x)`.
    #[inline(always)]
    pub fn bounds(&self, x: Var) -> (i64, i64) {
        let domain = &self.domains[x.index()];
        (domain.min, domain.max)
    }

    /// Whether every value of `x` is within `LIMIT`.
    #[inline(always)]
    pub fn is_small(&self, x: Var) -> bool {
        let (min, max) = self.bounds(x);
        min >= -LIMIT && max <= LIMIT
    }

    #[inline(always)]
    pub fn is_fixed(&self, x: Var) -> bool {
        let domain = &self.domains[x.index()];
        domain.min == domain.max || (domain.shape == Shape::Set && self.value(x).is_some())
    }

    /// The least value and the bits from there on, if the domain fits a word.
    #[inline(always)]
    pub fn word(&self, x: Var) -> Option<(i64, u64)> {
        let domain = &self.domains[x.index()];
        (domain.shape == Shape::Word).then_some((domain.min, domain.data))
    }

    /// The number of values, or `u64::MAX` if that is less.
    #[inline(always)]
    pub fn count(&self, x: Var) -> u64 {
        self.word(x).map_or_else(|| self.count_wide(x), |(_, bits)| bits.count_ones().into())
    }

    #[inline(always)]
    pub fn contains(&self, x: Var, value: i64) -> bool {
        match self.word(x) {
            Some((min, bits)) => has_bit(bits, value.wrapping_sub(min)),
            None => self.contains_wide(x, value),
        }
    }

    /// A test without branches that is false only if the value is not in the domain.
    #[inline(always)]
    pub fn may_contain(&self, x: Var, value: i64) -> bool {
        let domain = &self.domains[x.index()];
        (domain.shape != Shape::Word) | has_bit(domain.data, value.wrapping_sub(domain.min))
    }

    /// Bit `i` says whether `from + i` is in the domain. `from` is within four times `LIMIT`.
    #[inline(always)]
    pub fn window(&self, x: Var, from: i64) -> u64 {
        match self.word(x) {
            Some((min, bits)) => shifted(bits, min - from),
            None => self.window_wide(x, from),
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, x: Var, value: i64) -> Outcome {
        let Some((min, bits)) = self.word(x) else { return self.remove_wide(x, value) };
        let offset = value.wrapping_sub(min);
        if has_bit(bits, offset) { self.set_word(x, min, bits ^ (1 << offset)) } else { Ok(()) }
    }

    /// Removes `from + i` for each bit `i` of the mask.
    #[inline(always)]
    pub fn remove_window(&mut self, x: Var, from: i64, mask: u64) -> Outcome {
        let Some((min, bits)) = self.word(x) else { return self.remove_window_wide(x, from, mask) };
        let kept = bits & !shifted(mask, from - min);
        if kept == bits { Ok(()) } else { self.set_word(x, min, kept) }
    }

    /// Keeps only `from + i` for each bit `i` of the mask.
    #[inline(always)]
    pub fn keep_window(&mut self, x: Var, from: i64, mask: u64) -> Outcome {
        let Some((min, bits)) = self.word(x) else { return self.keep_window_wide(x, from, mask) };
        let kept = bits & shifted(mask, from - min);
        if kept == bits { Ok(()) } else { self.set_word(x, min, kept) }
    }

    #[inline(always)]
    pub fn fix(&mut self, x: Var, value: i64) -> Outcome {
        self.narrow(x, value, value)
    }

    /// Keeps the values from `low` to `high`. The extremes of `i64` leave a side alone.
    #[inline(always)]
    pub fn narrow(&mut self, x: Var, low: i64, high: i64) -> Outcome {
        let (min, max) = self.bounds(x);
        if low <= min && high >= max { Ok(()) } else { self.shrink(x, low.max(min), high.min(max)) }
    }

    #[inline]
    fn shrink(&mut self, x: Var, low: i64, high: i64) -> Outcome {
        require(low <= high)?;
        let Some((min, bits)) = self.word(x) else { return self.shrink_wide(x, low, high) };
        self.set_word(x, min, bits & (u64::MAX << (low - min)) & (u64::MAX >> (63 - (high - min))))
    }

    /// Makes the domain these bits, counted from `from`: a strict subset of what it was.
    #[inline(always)]
    fn set_word(&mut self, x: Var, from: i64, bits: u64) -> Outcome {
        require(bits != 0)?;
        let skipped = bits.trailing_zeros();
        let (min, max) = (from + i64::from(skipped), from + i64::from(bits.ilog2()));
        self.commit(x, Shape::Word, min, max, bits >> skipped);
        Ok(())
    }

    /// Writes a smaller domain whose bounds are exact, and records its events.
    #[inline(always)]
    fn commit(&mut self, x: Var, shape: Shape, min: i64, max: i64, data: u64) {
        let domain = self.save(x);
        let events = ANY
            | (Events::from(min != domain.min) * MIN)
            | (Events::from(max != domain.max) * MAX)
            | (Events::from(min == max) * FIXED);
        (domain.shape, domain.min, domain.max, domain.data) = (shape, min, max, data);
        self.notify(x, events);
    }

    #[inline(always)]
    fn notify(&mut self, x: Var, events: Events) {
        let domain = &mut self.domains[x.index()];
        if domain.wanted & events != 0 {
            if domain.pending == 0 {
                self.changed.push(x);
            }
            domain.pending |= events;
        }
        if events & FIXED != 0 {
            self.fixed.push(x);
        }
    }

    #[inline(always)]
    fn save(&mut self, x: Var) -> &mut Domain {
        let domain = &mut self.domains[x.index()];
        if domain.saved <= self.floor.trail {
            self.trail.push((x, *domain));
            domain.saved = self.trail.len() as u32;
        }
        domain
    }
}

#[inline(always)]
fn has_bit(bits: u64, offset: i64) -> bool {
    u64::from((offset as u64) < 64) & bits.wrapping_shr(offset as u32) != 0
}

/// Moves bits up by `distance`, or down if that is negative, without a branch.
#[inline(always)]
pub fn shifted(bits: u64, distance: i64) -> u64 {
    let up = bits.wrapping_shl(distance as u32);
    let down = bits.wrapping_shr(distance.wrapping_neg() as u32);
    let moved = std::hint::select_unpredictable(distance >= 0, up, down);
    std::hint::select_unpredictable((distance.wrapping_add(63) as u64) < 127, moved, 0)
}

/// The positions of the set bits, ascending.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
