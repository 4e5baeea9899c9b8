//! Unifying small compounds without leaving the handlers.
//!
//! It recurses, a bounded number of times, and gives up on whatever is rare: boxes, attributed
//! variables, and terms that are large or cyclic. The general walker then starts over, which is
//! sound because the bindings made so far are ones that it would make too.

use super::Registers;
use super::terms::may_be_equal;
use crate::code::In;
use crate::machine::Machine;
use crate::term::{Functor, Tag, Term};

/// How many compounds are entered before giving up. It bounds the native stack too. A wide one counts
/// as several, as only the general walker is metered.
const BUDGET: i64 = 400;

/// How many arguments `clash_shallowly` compares.
const SHALLOW_ARGUMENTS: usize = 8;

// `unify` gives what is left of the budget, or one of these.
const CLASH: i64 = -1;
const GAVE_UP: i64 = -2;

#[inline(always)]
fn next_cell(cell: Term) -> Term {
    Term::from_bits(cell.bits() + 8)
}

/// For dereferenced compounds: the first arguments' cells and the arity, if the functors are the same.
#[inline(always)]
fn arguments(r: &Registers, left: Term, right: Term) -> Option<(Term, Term, usize)> {
    if left.is(Tag::Pair) {
        return right.is(Tag::Pair).then_some((
            Term::from_bits(left.bits() - 3),
            Term::from_bits(right.bits().wrapping_sub(3)),
            2,
        ));
    }
    if !(left.is(Tag::Struct) && right.is(Tag::Struct)) {
        return None;
    }
    let header = r.cell(left, -2);
    (header.bits() == r.cell(right, -2).bits()).then(|| {
        (
            Term::from_bits(left.bits() + 6),
            Term::from_bits(right.bits() + 6),
            Functor::from_header(header).arity(),
        )
    })
}

/// Unifies two different dereferenced terms that are no variables.
fn unify(
    m: &mut Machine,
    h: u64,
    base: *mut u8,
    mut left: Term,
    mut right: Term,
    mut budget: i64,
) -> i64 {
    let mut r = Registers { m, p: crate::code::Code::NONE, h, e: std::ptr::null_mut(), base };
    'compounds: loop {
        let Some((mut at_left, mut at_right, mut count)) = arguments(&r, left, right) else {
            return if left.is(Tag::Boxed) { GAVE_UP } else { CLASH };
        };
        budget -= 1 + (count / 8) as i64;
        if budget < 0 {
            return GAVE_UP;
        }
        while count > 0 {
            (left, right) = (r.deref(r.cell(at_left, 0)), r.deref(r.cell(at_right, 0)));
            (at_left, at_right, count) = (next_cell(at_left), next_cell(at_right), count - 1);
            if left.bits() == right.bits() {
            } else if left.is(Tag::Ref) && !(right.is(Tag::Ref) && right.bits() > left.bits()) {
                r.bind(left, right);
            } else if right.is(Tag::Ref) {
                r.bind(right, left);
            } else if left.is_var() || right.is_var() {
                return GAVE_UP;
            } else if !may_be_equal(left, right) {
                return CLASH;
            } else if count == 0 {
                continue 'compounds;
            } else {
                budget = unify(r.m, h, base, left, right, budget);
                if budget < 0 {
                    return budget;
                }
            }
        }
        return budget;
    }
}

impl Registers<'_> {
    /// Whether the terms in two registers, neither a variable, differ in their functors or in the
    /// outermost symbols of their first few arguments.
    #[inline(always)]
    pub fn clash_shallowly(&mut self, left: In, right: In) -> bool {
        let (left, right) = (self.value(left), self.value(right));
        let Some((mut at_left, mut at_right, count)) = arguments(self, left, right) else {
            return !left.is(Tag::Boxed);
        };
        let end = at_left.bits() + 8 * count.min(SHALLOW_ARGUMENTS) as u64;
        while at_left.bits() < end {
            let (a, b) = (self.deref(self.cell(at_left, 0)), self.deref(self.cell(at_right, 0)));
            if a.bits() != b.bits() && !a.is_var() && !b.is_var() && !may_be_equal(a, b) {
                return true;
            }
            (at_left, at_right) = (next_cell(at_left), next_cell(at_right));
        }
        false
    }

    /// Whether two different dereferenced terms, neither a variable, unify. None if undecided.
    #[inline(always)]
    pub fn unify_small(&mut self, left: Term, right: Term) -> Option<bool> {
        match unify(self.m, self.h, self.base, left, right, BUDGET) {
            GAVE_UP => None,
            outcome => Some(outcome != CLASH),
        }
    }
}
