//! Sets of integers as lists of intervals: the general form of a domain.
//!
//! Invariant: the intervals are not empty, ascend, and neither touch nor overlap.

use smallvec::SmallVec;

use super::Int;

/// An interval with both ends included.
pub type Interval = (Int, Int);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IntSet(SmallVec<[Interval; 1]>);

impl IntSet {
    pub fn all() -> IntSet {
        IntSet::range(Int::Inf, Int::Sup)
    }

    pub fn single(value: Int) -> IntSet {
        IntSet::range(value.clone(), value)
    }

    pub fn range(low: Int, high: Int) -> IntSet {
        let mut set = IntSet::default();
        set.push(low, high);
        set
    }

    /// Adds an interval that starts no earlier than any already there.
    pub(super) fn push(&mut self, low: Int, high: Int) {
        if low > high || low == Int::Sup || high == Int::Inf {
            return;
        }
        match self.0.last_mut() {
            Some((_, end)) if low <= &*end + 1 => *end = high.max(end.clone()),
            _ => self.0.push((low, high)),
        }
    }

    pub fn intervals(&self) -> &[Interval] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The least element; `Sup` for the empty set.
    pub fn low(&self) -> Int {
        self.0.first().map_or(Int::Sup, |(low, _)| low.clone())
    }

    /// The greatest element; `Inf` for the empty set.
    pub fn high(&self) -> Int {
        self.0.last().map_or(Int::Inf, |(_, high)| high.clone())
    }

    /// The only element, if there is exactly one.
    pub fn value(&self) -> Option<&Int> {
        match self.intervals() {
            [(low, high)] if low == high => Some(low),
            _ => None,
        }
    }

    pub fn size(&self) -> Int {
        self.0.iter().fold(Int::ZERO, |size, (low, high)| size + (high - low) + 1)
    }

    /// The intervals that reach `value` or lie above it.
    pub(super) fn reaching(&self, value: &Int) -> &[Interval] {
        &self.0[self.0.partition_point(|(_, high)| high < value)..]
    }

    pub fn contains(&self, value: &Int) -> bool {
        self.reaching(value).first().is_some_and(|(low, _)| low <= value)
    }

    /// Takes out a value that is in the set.
    pub(super) fn remove(&mut self, value: &Int) {
        let at = self.0.len() - self.reaching(value).len();
        let (low, high) = &mut self.0[at];
        match (low == value, high == value) {
            (true, true) => drop(self.0.remove(at)),
            (true, false) => *low = value + 1,
            (false, true) => *high = value - 1,
            (false, false) => {
                let rest = (value + 1, std::mem::replace(high, value - 1));
                self.0.insert(at + 1, rest);
            }
        }
    }

    /// Adds a value that is not in the set.
    pub(super) fn insert(&mut self, value: &Int) {
        let at = self.0.len() - self.reaching(value).len();
        let joins_lower = at > 0 && self.0[at - 1].1 == value - 1;
        let joins_higher = self.0.get(at).is_some_and(|(low, _)| *low == value + 1);
        match (joins_lower, joins_higher) {
            (true, true) => self.0[at - 1].1 = self.0.remove(at).1,
            (true, false) => self.0[at - 1].1 = value.clone(),
            (false, true) => self.0[at].0 = value.clone(),
            (false, false) => self.0.insert(at, (value.clone(), value.clone())),
        }
    }

    /// The elements of a finite set, ascending.
    pub fn values(&self) -> impl Iterator<Item = Int> + '_ {
        self.0.iter().flat_map(|(low, high)| {
            std::iter::successors(Some(low.clone()), move |value| (value < high).then(|| value + 1))
        })
    }

    pub fn intersection(&self, other: &IntSet) -> IntSet {
        let mut common = IntSet::default();
        let (mut i, mut j) = (self.0.len() - self.reaching(&other.low()).len(), 0);
        while let (Some(a), Some(b)) = (self.0.get(i), other.0.get(j)) {
            let (low, high) = ((&a.0).max(&b.0), (&a.1).min(&b.1));
            if low <= high {
                common.0.push((low.clone(), high.clone()));
            }
            if a.1 < b.1 { i += 1 } else { j += 1 }
        }
        common
    }

    pub fn union(&self, other: &IntSet) -> IntSet {
        self.0.iter().chain(&other.0).cloned().collect()
    }

    pub fn complement(&self) -> IntSet {
        let mut rest = IntSet::default();
        let mut start = Int::Inf;
        for (low, high) in &self.0 {
            rest.push(start, low - 1);
            start = high + 1;
        }
        rest.push(start, Int::Sup);
        rest
    }

    /// The union of the images of the intervals.
    pub fn map(&self, image: impl Fn(&Int, &Int) -> Interval) -> IntSet {
        self.0.iter().map(|(low, high)| image(low, high)).collect()
    }

    pub fn negated(&self) -> IntSet {
        self.map(|low, high| (-high, -low))
    }

    /// An estimate of the memory it takes.
    pub(super) fn bytes(&self) -> usize {
        size_of::<IntSet>()
            + size_of_val(self.intervals())
            + (self.low().bits() + self.high().bits()) / 8
    }
}

/// The union of intervals in any order.
impl FromIterator<Interval> for IntSet {
    fn from_iter<T: IntoIterator<Item = Interval>>(intervals: T) -> IntSet {
        let mut intervals: SmallVec<[Interval; 4]> = intervals.into_iter().collect();
        intervals.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut set = IntSet::default();
        for (low, high) in intervals {
            set.push(low, high);
        }
        set
    }
}

impl FromIterator<Int> for IntSet {
    fn from_iter<T: IntoIterator<Item = Int>>(values: T) -> IntSet {
        values.into_iter().map(|value| (value.clone(), value)).collect()
    }
}
