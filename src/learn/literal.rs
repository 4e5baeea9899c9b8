//! Variables, and the one kind of statement that is made about them: a bound.
//!
//! An upper bound on `x` is a lower bound on `-x`. So each variable has two sides, `x` and `-x`,
//! and the rest of the engine deals in lower bounds alone. A truth value is a variable over 0 and
//! 1.

use std::ops::{Neg, Not};

/// The greatest magnitude of a value. It leaves room for sums, and floats hold it exactly.
pub const MAX_VALUE: i64 = 1 << 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub(super) u32);

impl Var {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn side(self) -> Side {
        Side(2 * self.0)
    }

    #[inline(always)]
    pub fn at_least(self, value: i64) -> Lit {
        self.side().at_least(value)
    }

    #[inline(always)]
    pub fn at_most(self, value: i64) -> Lit {
        self.side().at_most(value)
    }

    /// For a variable over 0 and 1, that it is 1.
    pub fn is_true(self) -> Lit {
        self.at_least(1)
    }
}

/// A variable or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Side(u32);

impl Side {
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub(super) fn var(self) -> Var {
        Var(self.0 / 2)
    }

    /// 1 for a variable, and -1 for its negation.
    #[inline(always)]
    pub(super) fn sign(self) -> i64 {
        1 - 2 * i64::from(self.0 & 1)
    }

    /// Clamping keeps the meaning, because no variable has a value beyond `MAX_VALUE`.
    #[inline(always)]
    pub(super) fn at_least(self, value: i64) -> Lit {
        Lit { side: self, value: value.clamp(-MAX_VALUE, MAX_VALUE + 1) }
    }

    #[inline(always)]
    pub(super) fn at_most(self, value: i64) -> Lit {
        (-self).at_least(value.saturating_neg())
    }
}

impl Neg for Side {
    type Output = Side;

    #[inline(always)]
    fn neg(self) -> Side {
        Side(self.0 ^ 1)
    }
}

/// The literal `side >= value`. Clauses are mostly these, so it has no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C, packed(4))]
pub struct Lit {
    pub(super) side: Side,
    pub(super) value: i64,
}

impl Lit {
    /// These two are about the first variable of every model, which is fixed at 0.
    pub const TRUE: Lit = Lit { side: Side(0), value: 0 };
    pub const FALSE: Lit = Lit { side: Side(1), value: 1 };

    #[inline(always)]
    pub(super) fn var(self) -> Var {
        self.side.var()
    }

    /// This literal if `truth` is set, and otherwise its negation.
    pub fn is(self, truth: bool) -> Lit {
        if truth { self } else { !self }
    }
}

impl Not for Lit {
    type Output = Lit;

    #[inline(always)]
    fn not(self) -> Lit {
        Lit { side: -self.side, value: 1 - self.value }
    }
}

/// A value for every variable of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution(pub(super) Vec<i64>);

impl Solution {
    pub fn value(&self, x: Var) -> i64 {
        self.0[x.index()]
    }

    pub fn satisfies(&self, lit: Lit) -> bool {
        lit.side.sign() * self.value(lit.var()) >= lit.value
    }
}
