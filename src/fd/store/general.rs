//! Operations on domains in terms of [`Int`] and [`IntSet`], right for any size of value.
//!
//! Each tries the machine-integer operation first. The fallback computes the new set and stores
//! it in the most compact shape.
//!
//! Bounds of an infinite domain could rise for ever (`X #> Y, Y #> X, X #> 0`), so such a
//! variable wakes its propagators only a limited number of times in one round. Likewise only so
//! many variables do that have moved in round after round, or else a recursion that adds a link to
//! a chain at each step would take quadratic time. No solution is invented by that: a variable
//! that becomes finite always wakes its propagators. `propagates_fully` lifts both limits.

use std::borrow::Cow;

use super::wide::{MAX_SPAN, set_window};
use super::{
    ANY, Checkpoint, Domain, Events, FIXED, LIMIT, MAX, MIN, Outcome, Shape, Store, Var, require,
};
use crate::fd::{Int, IntSet};

/// How often an infinite domain may wake propagators in one round.
const MAX_CREEP: u32 = 32;
/// An infinite domain that has moved in more rounds than this is restless.
const CALM_ROUNDS: u64 = 8;
/// How many restless domains may wake propagators in one round.
const MAX_RESTLESS: u32 = 16;

/// The value as a machine integer, if it is within `LIMIT`.
#[inline(always)]
fn modest(value: &Int) -> Option<i64> {
    value.small().filter(|value| (-LIMIT..=LIMIT).contains(value))
}

const UNBOUNDED: Domain = Domain {
    min: i64::MIN,
    max: i64::MAX,
    data: 0,
    saved: 0,
    shape: Shape::Range,
    wanted: 0,
    pending: 0,
};

impl Store {
    /// Makes a variable with a domain that is not empty.
    pub fn new_var(&mut self, set: &IntSet) -> Var {
        let domain = self.encode(UNBOUNDED, set);
        self.domains.push(domain);
        Var(self.domains.len() as u32 - 1)
    }

    /// Forgets the newest variable, which nothing has touched.
    pub fn pop_var(&mut self) {
        self.domains.pop();
    }

    #[inline]
    pub fn low(&self, x: Var) -> Int {
        let domain = &self.domains[x.index()];
        match domain.shape {
            _ if (-LIMIT..=LIMIT).contains(&domain.min) => Int::Small(domain.min),
            Shape::Set => self.sets[domain.data as usize].low(),
            _ => Int::Inf,
        }
    }

    #[inline]
    pub fn high(&self, x: Var) -> Int {
        let domain = &self.domains[x.index()];
        match domain.shape {
            _ if (-LIMIT..=LIMIT).contains(&domain.max) => Int::Small(domain.max),
            Shape::Set => self.sets[domain.data as usize].high(),
            _ => Int::Sup,
        }
    }

    #[inline]
    pub fn range(&self, x: Var) -> (Int, Int) {
        (self.low(x), self.high(x))
    }

    /// The value of a fixed variable.
    #[inline]
    pub fn value(&self, x: Var) -> Option<Int> {
        let domain = &self.domains[x.index()];
        match domain.shape {
            Shape::Set => self.sets[domain.data as usize].value().cloned(),
            _ => (domain.min == domain.max).then_some(Int::Small(domain.min)),
        }
    }

    pub fn size(&self, x: Var) -> Int {
        let domain = &self.domains[x.index()];
        match domain.shape {
            Shape::Set => self.sets[domain.data as usize].size(),
            Shape::Range => self.high(x) - self.low(x) + 1,
            _ => Int::Small(self.count(x) as i64),
        }
    }

    #[inline]
    pub fn has(&self, x: Var, value: &Int) -> bool {
        match value {
            Int::Small(value) => self.contains(x, *value),
            _ => self.domain(x).contains(value),
        }
    }

    pub fn domain(&self, x: Var) -> IntSet {
        let domain = &self.domains[x.index()];
        match domain.shape {
            Shape::Set => self.sets[domain.data as usize].clone(),
            Shape::Range => IntSet::range(self.low(x), self.high(x)),
            Shape::Word | Shape::Bits => {
                let mut set = IntSet::default();
                for from in (domain.min..=domain.max).step_by(64) {
                    let mut bits = self.window(x, from);
                    while bits != 0 {
                        let start = bits.trailing_zeros();
                        let end = start + (bits >> start).trailing_ones();
                        let value = |bit| Int::Small(from + i64::from(bit));
                        set.push(value(start), value(end - 1));
                        bits &= u64::MAX.unbounded_shl(end);
                    }
                }
                set
            }
        }
    }

    /// Appends the values of a variable for which `is_small` holds.
    pub fn push_values(&self, x: Var, values: &mut Vec<i64>) {
        let Some((min, max)) = self.narrow_bounds(x) else {
            return values.extend(self.domain(x).values().filter_map(|value| value.small()));
        };
        for from in (min..=max).step_by(64) {
            values.extend(super::ones(self.window(x, from)).map(|bit| from + bit as i64));
        }
    }

    /// The least value above `value`.
    pub fn next_above(&self, x: Var, value: &Int) -> Option<Int> {
        if let Some(value) = modest(value)
            && let bits @ 1.. = self.window(x, value + 1)
        {
            return Some(Int::Small(value + 1 + i64::from(bits.trailing_zeros())));
        }
        let rest = self.domain(x).intersection(&IntSet::range(value + 1, Int::Sup));
        (!rest.is_empty()).then(|| rest.low())
    }

    /// The greatest value below `value`.
    pub fn next_below(&self, x: Var, value: &Int) -> Option<Int> {
        if let Some(value) = modest(value)
            && let bits @ 1.. = self.window(x, value - 64)
        {
            return Some(Int::Small(value - 64 + i64::from(bits.ilog2())));
        }
        let rest = self.domain(x).intersection(&IntSet::range(Int::Inf, value - 1));
        (!rest.is_empty()).then(|| rest.high())
    }

    /// Whether two domains have a value in common.
    pub fn overlap(&self, x: Var, y: Var) -> bool {
        match (self.word(x), self.word(y)) {
            (Some((from, bits)), _) => self.window(y, from) & bits != 0,
            (_, Some((from, bits))) => self.window(x, from) & bits != 0,
            _ => self.overlap_wide(x, y),
        }
    }

    fn overlap_wide(&self, x: Var, y: Var) -> bool {
        let ((x_min, x_max), (y_min, y_max)) = (self.bounds(x), self.bounds(y));
        let (min, max) = (x_min.max(y_min), x_max.min(y_max));
        if self.is_small(x) && self.is_small(y) {
            if self.is_interval(x) && self.is_interval(y) {
                return min <= max;
            } else if max - min < MAX_SPAN {
                let is_shared = |from| self.window(x, from) & self.window(y, from) != 0;
                return (min..=max).step_by(64).any(is_shared);
            }
        }
        !self.domain(x).intersection(&self.domain(y)).is_empty()
    }

    #[inline]
    pub fn within(&mut self, x: Var, low: &Int, high: &Int) -> Outcome {
        let machine = |bound: &Int, open: Int, extreme| {
            if *bound == open { Some(extreme) } else { modest(bound) }
        };
        match (machine(low, Int::Inf, i64::MIN), machine(high, Int::Sup, i64::MAX)) {
            (Some(low), Some(high)) => self.narrow(x, low, high),
            _ => self.restrict_general(x, &IntSet::range(low.clone(), high.clone())),
        }
    }

    #[inline]
    pub fn at_least(&mut self, x: Var, low: &Int) -> Outcome {
        self.within(x, low, &Int::Sup)
    }

    #[inline]
    pub fn at_most(&mut self, x: Var, high: &Int) -> Outcome {
        self.within(x, &Int::Inf, high)
    }

    #[inline]
    pub fn assign(&mut self, x: Var, value: &Int) -> Outcome {
        self.within(x, value, value)
    }

    #[inline]
    pub fn exclude(&mut self, x: Var, value: &Int) -> Outcome {
        match value {
            Int::Small(value) => self.remove(x, *value),
            _ => self.exclude_general(x, value),
        }
    }

    pub(super) fn exclude_general(&mut self, x: Var, value: &Int) -> Outcome {
        self.exclude_range(x, value.clone(), value.clone())
    }

    pub fn exclude_range(&mut self, x: Var, low: Int, high: Int) -> Outcome {
        if low > high || high < self.low(x) || low > self.high(x) {
            return Ok(());
        }
        self.restrict(x, &IntSet::range(low, high).complement())
    }

    /// Keeps the values that are in the set.
    pub fn restrict(&mut self, x: Var, set: &IntSet) -> Outcome {
        match (set.intervals(), self.word(x)) {
            ([(low, high)], _) => self.within(x, low, high),
            (_, Some((from, _))) => self.keep_window(x, from, set_window(set, from)),
            ([(Int::Inf, below), (above, Int::Sup)], _)
                if self.domains[x.index()].shape == Shape::Set && *above == below + 2 =>
            {
                match modest(below) {
                    Some(below) => self.remove_from_set(x, below + 1),
                    None => self.restrict_general(x, set),
                }
            }
            _ => self.restrict_general(x, set),
        }
    }

    #[inline(never)]
    pub(super) fn restrict_general(&mut self, x: Var, set: &IntSet) -> Outcome {
        let old = match self.domains[x.index()] {
            Domain { shape: Shape::Set, data, .. } => Cow::Borrowed(&self.sets[data as usize]),
            _ => Cow::Owned(self.domain(x)),
        };
        let new = old.intersection(set);
        require(!new.is_empty())?;
        if new == *old {
            return Ok(());
        }
        let (low, high) = (new.low(), new.high());
        let events = ANY
            | (Events::from(low != old.low()) * MIN)
            | (Events::from(high != old.high()) * MAX)
            | (Events::from(low == high) * FIXED);
        drop(old);
        let domain = *self.save(x);
        self.domains[x.index()] = self.encode(domain, &new);
        if (low.is_finite() && high.is_finite()) || self.may_creep(x, low.bits() + high.bits()) {
            self.notify(x, events);
        }
        Ok(())
    }

    /// Counts a change to an infinite domain. Long bounds count for more, as they may be squaring.
    fn may_creep(&mut self, x: Var, bits: usize) -> bool {
        if self.creep.len() <= x.index() {
            self.creep.resize(x.index() + 1, (0, 0));
        }
        let (round, moves) = &mut self.creep[x.index()];
        if *round != self.round {
            (*round, *moves) = (self.round, 0);
        }
        let allowed = *moves < MAX_CREEP;
        *moves = moves.saturating_add(1 + (bits / 64) as u32);
        allowed || self.propagates_fully
    }

    /// Moves the finite bound of a range whose other side is infinite.
    pub(super) fn move_ray(&mut self, x: Var, low: i64, high: i64) {
        let round = self.round;
        let is_first_move =
            self.creep.get(x.index()).is_none_or(|&(latest, moves)| latest != round || moves == 0);
        let domain = self.save(x);
        (domain.min, domain.max) = (low, high);
        domain.data += u64::from(is_first_move);
        if is_first_move && domain.data > CALM_ROUNDS && !self.propagates_fully {
            let earlier = if self.restless.0 == round { self.restless.1 } else { 0 };
            if earlier == MAX_RESTLESS {
                return;
            }
            self.restless = (round, earlier + 1);
        }
        if self.may_creep(x, 0) {
            self.notify(x, ANY | if high == i64::MAX { MIN } else { MAX });
        }
    }

    /// Removes a value from a domain that is kept as a set, with no copy unless its shape may change.
    pub(super) fn remove_from_set(&mut self, x: Var, value: i64) -> Outcome {
        let place = self.domains[x.index()].data as u32;
        let (set, hole) = (&self.sets[place as usize], Int::Small(value));
        if !set.contains(&hole) {
            return Ok(());
        }
        let moved =
            (Events::from(hole == set.low()) * MIN) | (Events::from(hole == set.high()) * MAX);
        let stays_wide =
            matches!(set.intervals(), [_, (low, _), .., (_, high), _] if high - low >= MAX_SPAN);
        if moved != 0 && !(stays_wide && self.is_small(x)) {
            return self.restrict_general(x, &IntSet::single(hole).complement());
        }
        self.edit_set(place, |set| set.remove(&hole));
        if place < self.floor.sets {
            self.holes.push((place, value));
        }
        let set = &self.sets[place as usize];
        let bounds = set.low().small().zip(set.high().small()).filter(|_| moved != 0);
        let domain = self.save(x);
        (domain.min, domain.max) = bounds.unwrap_or((domain.min, domain.max));
        self.notify(x, ANY | moved);
        Ok(())
    }

    fn edit_set(&mut self, place: u32, edit: impl FnOnce(&mut IntSet)) {
        let set = &mut self.sets[place as usize];
        self.set_bytes -= set.bytes();
        edit(set);
        self.set_bytes += set.bytes();
    }

    /// The domain that replaces `old` to hold `set`.
    fn encode(&mut self, old: Domain, set: &IntSet) -> Domain {
        let (low, high) = (set.low(), set.high());
        let min = modest(&low).unwrap_or(if low < 0 { i64::MIN } else { LIMIT + 1 });
        let max = modest(&high).unwrap_or(if high > 0 { i64::MAX } else { -LIMIT - 1 });
        let span = max.saturating_sub(min);
        let plain = |bound: &Int| !bound.is_finite() || modest(bound).is_some();
        let (shape, data) = if span < 64 {
            (Shape::Word, set_window(set, min))
        } else if set.intervals().len() == 1 && plain(&low) && plain(&high) {
            (Shape::Range, 0)
        } else if span < MAX_SPAN {
            (Shape::Bits, self.encode_bits(&old, set, min, max))
        } else {
            if old.shape == Shape::Set && old.data >= self.floor.sets.into() {
                self.edit_set(old.data as u32, |young| young.clone_from(set));
                (Shape::Set, old.data)
            } else {
                self.set_bytes += set.bytes();
                self.sets.push(set.clone());
                (Shape::Set, self.sets.len() as u64 - 1)
            }
        };
        Domain { min, max, data, shape, ..old }
    }

    #[cold]
    pub(super) fn restore_sets(&mut self, target: &Checkpoint) {
        for (place, value) in self.holes.split_off(target.holes as usize).into_iter().rev() {
            self.edit_set(place, |set| set.insert(&Int::Small(value)));
        }
        let dropped = self.sets.drain(target.sets as usize..);
        self.set_bytes -= dropped.map(|set| set.bytes()).sum::<usize>();
    }
}
