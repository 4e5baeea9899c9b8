//! Floats: which results are errors, rounding modes, and conversion to and from exact numbers.
//!
//! The processor always rounds to nearest. A directed mode corrects that result by one step, from
//! the exact value where one can be computed.

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_ratio::{RBig, Relaxed};

use super::Flags;
use super::basic::compare_exactly;
use crate::error::{Error, Result};
use crate::term::{Heap, Number, Term};

// Native code tests this byte for zero.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Rounding {
    #[default]
    Nearest,
    Up,
    Down,
    TowardsZero,
}

impl Rounding {
    pub fn name(self) -> &'static str {
        match self {
            Rounding::Nearest => "to_nearest",
            Rounding::Up => "to_positive",
            Rounding::Down => "to_negative",
            Rounding::TowardsZero => "to_zero",
        }
    }

    pub fn from_term(heap: &Heap, term: Term) -> Result<Rounding> {
        let name = heap.as_name(term).ok_or_else(|| Error::expected("atom", heap.deref(term)))?;
        [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::TowardsZero]
            .into_iter()
            .find(|mode| mode.name() == name)
            .ok_or_else(|| Error::domain("round", term))
    }

    /// The mode in which to round a value that will then be negated.
    pub(super) fn mirrored(self) -> Rounding {
        match self {
            Rounding::Up => Rounding::Down,
            Rounding::Down => Rounding::Up,
            other => other,
        }
    }

    /// The side of the true value on which a result must not lie.
    fn wrong_side(self, value: f64) -> Option<Ordering> {
        match self {
            Rounding::Nearest => None,
            Rounding::Up => Some(Ordering::Less),
            Rounding::Down => Some(Ordering::Greater),
            Rounding::TowardsZero => value.partial_cmp(&0.0),
        }
    }

    /// The next float in this mode's direction.
    fn step(self, value: f64) -> f64 {
        match self.wrong_side(value) {
            Some(Ordering::Less) => value.next_up(),
            Some(Ordering::Greater) => value.next_down(),
            _ => value,
        }
    }

    #[cold]
    pub(super) fn adjust(self, nearest: f64, exact: Number) -> f64 {
        let side = compare_exactly(&nearest.into(), &exact);
        if side == self.wrong_side(nearest) { self.step(nearest) } else { nearest }
    }
}

/// The closest float, which is an infinity for a number beyond them all.
#[inline]
pub fn nearest_float(number: &Number) -> f64 {
    match number {
        Number::Float(value) => *value,
        Number::Int(value) => *value as f64,
        Number::Big(value) => value.to_f64().value(),
        Number::Rational(value) => value.to_f64().value(),
    }
}

impl Flags {
    /// Whether the processor's result of a float operation stands as it is.
    #[inline(always)]
    pub fn accepts(&self, value: f64) -> bool {
        value.is_finite() && self.rounding == Rounding::Nearest && !self.underflow_is_error
    }

    /// The float as a result, or the error that the flags ask for.
    #[inline]
    pub(super) fn check(&self, value: f64) -> Result<Number> {
        if self.accepts(value) { Ok(Number::Float(value)) } else { self.check_unusual(value) }
    }

    #[cold]
    fn check_unusual(&self, value: f64) -> Result<Number> {
        if value.is_nan() {
            // There is one NaN, so that two of them unify.
            let nan = self.undefined_is_nan.then_some(Number::Float(f64::NAN));
            nan.ok_or_else(|| Error::evaluation("undefined"))
        } else if value.is_infinite() && !self.overflow_is_infinity {
            Err(Error::evaluation("float_overflow"))
        } else if value.is_subnormal() && self.underflow_is_error {
            Err(Error::evaluation("float_underflow"))
        } else {
            Ok(Number::Float(value))
        }
    }

    pub(super) fn divided_by_zero(&self, infinity: f64) -> Result<Number> {
        let result = self.zero_div_is_infinity.then_some(Number::Float(infinity));
        result.ok_or_else(|| Error::evaluation("zero_divisor"))
    }

    #[inline(always)]
    pub(super) fn to_float(self, number: &Number) -> Result<f64> {
        match *number {
            Number::Float(value) => Ok(value),
            Number::Int(value) if self.rounding == Rounding::Nearest => Ok(value as f64),
            _ => self.exact_to_float(number),
        }
    }

    fn exact_to_float(self, number: &Number) -> Result<f64> {
        let mut value = nearest_float(number);
        if self.rounding != Rounding::Nearest {
            value = self.rounding.adjust(value, number.clone());
        }
        self.check(value).map(|_| value)
    }

    /// A result whose error is unknown: a directed mode always steps away from it.
    #[inline]
    pub(super) fn approximate(&self, value: f64) -> Result<Number> {
        self.check(if value.is_finite() { self.rounding.step(value) } else { value })
    }

    #[inline]
    pub(super) fn function(&self, x: &Number, function: impl Fn(f64) -> f64) -> Result<Number> {
        self.approximate(function(self.to_float(x)?))
    }

    pub(super) fn square_root(&self, x: &Number) -> Result<Number> {
        let x = self.to_float(x)?;
        let root = x.sqrt();
        let wrong = |side| libm::fma(root, root, -x).partial_cmp(&0.0) == Some(side);
        let misses = self.rounding.wrong_side(root).is_some_and(wrong);
        self.check(if misses { self.rounding.step(root) } else { root })
    }
}

/// Rounds to an integer. Infinities and NaN stay as they are.
#[inline]
pub(super) fn whole(number: Number, float: fn(f64) -> f64, ratio: fn(&Relaxed) -> IBig) -> Number {
    match number {
        Number::Float(value) if value.abs() < i64::MAX as f64 => Number::Int(float(value) as i64),
        Number::Float(_) => number.to_rational().map_or(number, Number::from),
        Number::Rational(value) => ratio(&value).into(),
        Number::Int(_) | Number::Big(_) => number,
    }
}

/// `rational`.
pub(super) fn exact(number: &Number) -> Result<Number> {
    number.to_rational().map(Number::from).ok_or_else(|| {
        let undefined = nearest_float(number).is_nan();
        Error::evaluation(if undefined { "undefined" } else { "rational_overflow" })
    })
}

/// `rationalize`: the first convergent of the continued fraction that rounds to the same float.
///
/// The fraction is expanded in floating point, as SWI-Prolog does, which in the last terms can give
/// another convergent than exact arithmetic. If that runs out of range, the exact value is given.
pub(super) fn simplest(number: &Number) -> Result<Number> {
    /// Denominators grow at least as Fibonacci's numbers do, so all 53 bits are settled by then.
    const MAX_TERMS: usize = 100;
    let (target, exact) = match (number, exact(number)?) {
        (Number::Float(value), exact @ Number::Rational(_)) => (*value, exact),
        (_, exact) => return Ok(exact),
    };
    let (mut older, mut newer) = ((IBig::ZERO, IBig::ONE), (IBig::ONE, IBig::ZERO));
    let mut rest = target.abs();
    for _ in 0..MAX_TERMS {
        let Ok(whole) = IBig::try_from(rest.floor()) else { break };
        let next = (&whole * &newer.0 + older.0, &whole * &newer.1 + older.1);
        let convergent = RBig::from_parts_signed(next.0.clone(), next.1.clone());
        if convergent.to_f64().value() == target.abs() {
            return Ok(if target < 0.0 { -convergent } else { convergent }.into());
        }
        (older, newer, rest) = (newer, next, (rest - rest.floor()).recip());
    }
    Ok(exact)
}
