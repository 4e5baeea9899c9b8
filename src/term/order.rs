//! The standard order of terms, and the variant test.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Cells, Functor, Heap, Revisits, Seen, Tag, Term};

/// Runs of argument cells still to be visited, on two sides: both positions and the count.
type Pending = SmallVec<[(usize, usize, usize); 8]>;

/// How much a comparison does by recursion, which is not metered. A compound counts for
/// `PER_COMPOUND` and its arity, so that neither a deep term nor a wide one passes for small.
const SMALL: u32 = 3000;
const PER_COMPOUND: u32 = 8;
/// How many elements of two lists are compared in a loop of their own.
const LEADING: usize = 32;

impl Heap {
    /// Variables, numbers, strings, atoms, then compounds by arity, name and arguments.
    #[inline]
    pub fn compare(&self, left: Term, right: Term) -> Ordering {
        let (left, right) = (self.deref(left), self.deref(right));
        if left.is(Tag::Int) && right.is(Tag::Int) {
            return (left.0 as i64).cmp(&(right.0 as i64));
        }
        if left == right {
            return Ordering::Equal;
        }
        if let (Some(a), Some(b)) = (left.as_atom(), right.as_atom()) {
            return self.atoms.compare(a, b);
        }
        if left.is_atomic() {
            return self.compare_leaves(left, right);
        }
        self.compare_deeply(left, right)
    }

    /// `==`.
    #[inline]
    pub fn identical(&self, left: Term, right: Term) -> bool {
        let (left, right) = (self.deref(left), self.deref(right));
        left == right
            || left.tag() == right.tag()
                && matches!(left.tag(), Tag::Struct | Tag::Pair | Tag::Boxed)
                && self.first_difference(left, right).is_none()
    }

    #[inline(never)]
    fn compare_deeply(&self, mut left: Term, mut right: Term) -> Ordering {
        // Lists of constants are the usual keys, and mostly differ early.
        for _ in 0..LEADING {
            let pair = |list: Term| self.cells.get(list.index()..)?.first_chunk::<2>().copied();
            if left.is(Tag::Pair)
                && right.is(Tag::Pair)
                && let Some(([a, x], [b, y])) = pair(left).zip(pair(right))
            {
                if a == b {
                    (left, right) = (x, y);
                    continue;
                } else if a.is(Tag::Int) && b.is(Tag::Int) {
                    return (a.0 as i64).cmp(&(b.0 as i64));
                } else if let (Some(a), Some(b)) = (a.as_atom(), b.as_atom()) {
                    return self.atoms.compare(a, b);
                }
            }
            break;
        }
        match self.first_difference(left, right) {
            None => Ordering::Equal,
            Some((a, b)) if a.is(Tag::Int) && b.is(Tag::Int) => (a.0 as i64).cmp(&(b.0 as i64)),
            Some((a, b)) => self.compare_leaves(a, b),
        }
    }

    /// The leftmost subterms that differ in their outermost symbols.
    #[inline]
    fn first_difference(&self, left: Term, right: Term) -> Option<(Term, Term)> {
        let mut budget = SMALL;
        let (a, b) = self.small_difference(left, right, &mut budget);
        if budget > 0 { (a != b).then_some((a, b)) } else { self.large_difference(left, right) }
    }

    /// Gives one cell twice if nothing differs. Recursion is quicker, and is bounded by the budget.
    /// With none left, the result means nothing.
    fn small_difference(&self, mut left: Term, mut right: Term, budget: &mut u32) -> (Term, Term) {
        const SAME: (Term, Term) = (Term::NIL, Term::NIL);
        let cells = Cells(&self.cells);
        loop {
            (left, right) = (cells.deref(left), cells.deref(right));
            if left == right {
                return SAME;
            }
            let Some((skip, arity)) = self.same_functor(left, right) else {
                return if self.same_box(left, right) { SAME } else { (left, right) };
            };
            *budget = budget.saturating_sub(PER_COMPOUND + arity as u32);
            if *budget == 0 {
                return (left, right);
            }
            if arity == 0 {
                return SAME;
            }
            let (mut at_left, mut at_right) = (left.index() + skip, right.index() + skip);
            for _ in 1..arity {
                let (a, b) = (cells.at(at_left), cells.at(at_right));
                if a != b {
                    let found =
                        if a.is_pointer() { self.small_difference(a, b, budget) } else { (a, b) };
                    if found.0 != found.1 {
                        return found;
                    }
                }
                (at_left, at_right) = (at_left + 1, at_right + 1);
            }
            (left, right) = (cells.0[at_left], cells.0[at_right]);
        }
    }

    #[inline(never)]
    fn large_difference(&self, left: Term, right: Term) -> Option<(Term, Term)> {
        let mut found = None;
        self.walk_both(left, right, true, |a, b| {
            found = (!self.same_box(a, b)).then_some((a, b));
            if found.is_some() { Ordering::Less } else { Ordering::Equal }
        });
        found
    }

    /// Whether dereferenced terms are boxes of one value.
    #[inline]
    pub fn same_box(&self, left: Term, right: Term) -> bool {
        left.is(Tag::Boxed) && right.is(Tag::Boxed) && self.box_cells(left) == self.box_cells(right)
    }

    /// Whether the terms unify, if that is plain without binding anything.
    pub fn unifies_as_is(&self, left: Term, right: Term) -> Option<bool> {
        match self.first_difference(left, right) {
            None => Some(true),
            Some((a, b)) => (!a.is_var() && !b.is_var()).then_some(false),
        }
    }

    /// `=@=`: equal up to a renaming of variables.
    pub fn variant(&self, left: Term, right: Term) -> bool {
        const SEARCHED: usize = 16;
        let mut first = SmallVec::<[(Term, Term); SEARCHED]>::new();
        let (mut forth, mut taken) = (FxHashMap::default(), Seen::default());
        let order = self.walk_both(left, right, false, |a, b| {
            if !(a.is_var() && b.is_var()) {
                return self.compare_leaves(a, b);
            }
            let paired = match first.iter().find(|pair| pair.0 == a || pair.1 == b) {
                Some(&pair) => pair == (a, b),
                None if first.len() < SEARCHED => {
                    first.push((a, b));
                    true
                }
                None => match forth.insert(a, b) {
                    Some(partner) => partner == b,
                    None => taken.insert(self, b),
                },
            };
            if paired && a.tag() == b.tag() { Ordering::Equal } else { Ordering::Less }
        });
        order.is_eq()
    }

    /// Walks two terms in step, up to the first pair of subterms that `leaves` finds different.
    #[inline(always)]
    fn walk_both(
        &self,
        mut left: Term,
        mut right: Term,
        skip_same: bool,
        mut leaves: impl FnMut(Term, Term) -> Ordering,
    ) -> Ordering {
        let mut pending = Pending::new();
        let mut revisits = Revisits::default();
        let (mut at_left, mut at_right, mut count) = (0, 0, 0);
        loop {
            (left, right) = (self.deref(left), self.deref(right));
            if !(skip_same && left == right) {
                if let Some((skip, arity)) = self.same_functor(left, right) {
                    if !revisits.again(self, left, right, arity) {
                        if count > 0 {
                            pending.push((at_left, at_right, count));
                        }
                        (at_left, at_right) = (left.index() + skip, right.index() + skip);
                        count = arity;
                    }
                } else {
                    let order = leaves(left, right);
                    if order.is_ne() {
                        return order;
                    }
                }
            }
            if count == 0 {
                let Some(next) = pending.pop() else { return Ordering::Equal };
                (at_left, at_right, count) = next;
            }
            (left, right) = (self.cells[at_left], self.cells[at_right]);
            (at_left, at_right, count) = (at_left + 1, at_right + 1, count - 1);
        }
    }

    /// For dereferenced compounds with one functor: the cells before the arguments, and the arity.
    #[inline(always)]
    pub fn same_functor(&self, left: Term, right: Term) -> Option<(usize, usize)> {
        if left.is(Tag::Pair) && right.is(Tag::Pair) {
            return Some((0, 2));
        }
        if !(left.is(Tag::Struct) && right.is(Tag::Struct)) {
            return None;
        }
        let header = self.cells[left.index()];
        (header == self.cells[right.index()]).then(|| (1, Functor::from_header(header).arity()))
    }

    #[inline]
    fn compare_leaves(&self, left: Term, right: Term) -> Ordering {
        if left.is(Tag::Int) && right.is(Tag::Int) {
            return (left.0 as i64).cmp(&(right.0 as i64));
        }
        if let (Some(a), Some(b)) = (left.as_atom(), right.as_atom()) {
            return self.atoms.compare(a, b);
        }
        if let (Some(a), Some(b)) = (self.as_string(left), self.as_string(right)) {
            return a.cmp(b);
        }
        self.rank(left).cmp(&self.rank(right)).then_with(|| {
            if left.is_var() {
                left.index().cmp(&right.index())
            } else if let (Some(a), Some(b)) = (self.functor(left), self.functor(right)) {
                a.arity().cmp(&b.arity()).then_with(|| self.atoms.compare(a.name(), b.name()))
            } else {
                let numbers = self.as_number(left).zip(self.as_number(right));
                numbers.map_or(Ordering::Equal, |(a, b)| a.standard_order(&b))
            }
        })
    }

    fn rank(&self, term: Term) -> u8 {
        match term.tag() {
            Tag::Ref | Tag::Attributed => 0,
            _ if self.is_number(term) => 1,
            Tag::Boxed => 2,
            Tag::Atom => 3,
            _ => 4,
        }
    }
}
