//! The four operations, signs and comparison, over every mix of number types.
//!
//! Two operands are first brought to the wider type: integer, then rational, then float.

use std::cmp::Ordering;

use dashu_base::{BitTest, DivRem, Sign};
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::float::{Rounding, nearest_float};
use super::ratio::{afford_product, afford_sum};
use super::{Flags, to_integer};
use crate::error::{Error, Result};
use crate::term::{Heap, Number, Ratio};

enum Operands {
    Integers(IBig, IBig),
    Ratios(Ratio, Ratio),
    Floats(f64, f64),
}

pub(super) fn to_ratio(number: Number) -> Result<Ratio> {
    match number {
        Number::Int(value) => Ok(IBig::from(value).into()),
        Number::Big(value) => Ok(value.into()),
        Number::Rational(value) => Ok(*value),
        Number::Float(_) => Err(Error::type_error("rational", number)),
    }
}

/// Refuses a result of this many bits if the budget has no room for it and its working copies.
pub(super) fn afford_bits(heap: &Heap, bits: usize) -> Result<()> {
    const COPIES: usize = 3;
    if bits < 1024 { Ok(()) } else { heap.afford((bits / 8).saturating_mul(COPIES)) }
}

/// What rounding took from `x + y`, exactly, by Knuth's two-sum.
fn excess_of_sum(x: f64, y: f64, sum: f64) -> f64 {
    let of_y = sum - x;
    (x - (sum - of_y)) + (y - of_y)
}

impl Flags {
    /// Also checks that the budget allows a result as large as both operands together.
    #[inline(always)]
    fn widen(&self, heap: &Heap, x: Number, y: Number) -> Result<Operands> {
        if matches!(x, Number::Float(_)) || matches!(y, Number::Float(_)) {
            return Ok(Operands::Floats(self.to_float(&x)?, self.to_float(&y)?));
        }
        afford_bits(heap, x.bits() + y.bits())?;
        if matches!(x, Number::Rational(_)) || matches!(y, Number::Rational(_)) {
            return Ok(Operands::Ratios(to_ratio(x)?, to_ratio(y)?));
        }
        Ok(Operands::Integers(to_integer(x)?, to_integer(y)?))
    }

    /// `nearest` is a float operation's result. Should its error matter, `excess` gives a number
    /// with the sign of what was rounded away, and `exact` redoes it for extreme magnitudes.
    #[inline(always)]
    fn rounded(
        &self,
        (x, y): (f64, f64),
        nearest: f64,
        excess: fn(f64, f64, f64) -> f64,
        exact: fn(RBig, RBig) -> RBig,
    ) -> Result<Number> {
        let is_moderate = |value: &f64| (1e-140..1e140).contains(&value.abs());
        if self.rounding != Rounding::Nearest && [x, y, nearest].iter().all(is_moderate) {
            let excess = excess(x, y, nearest);
            let is_up = self.rounding == Rounding::Up
                || self.rounding == Rounding::TowardsZero && nearest < 0.0;
            return self.check(match is_up {
                true if excess > 0.0 => nearest.next_up(),
                false if excess < 0.0 => nearest.next_down(),
                _ => nearest,
            });
        }
        if self.rounding != Rounding::Nearest
            && let (Ok(x), Ok(y)) = (RBig::try_from(x), RBig::try_from(y))
        {
            return self.check(self.rounding.adjust(nearest, exact(x, y).into()));
        }
        self.check(nearest)
    }

    pub fn add(&self, heap: &Heap, x: Number, y: Number) -> Result<Number> {
        match self.widen(heap, x, y)? {
            Operands::Floats(x, y) => self.rounded((x, y), x + y, excess_of_sum, |x, y| x + y),
            Operands::Integers(x, y) => Ok((x + y).into()),
            Operands::Ratios(x, y) => afford_sum(heap, &x, &y).map(|()| (x + y).into()),
        }
    }

    pub fn subtract(&self, heap: &Heap, x: Number, y: Number) -> Result<Number> {
        match self.widen(heap, x, y)? {
            Operands::Floats(x, y) => self.rounded((x, -y), x - y, excess_of_sum, |x, y| x + y),
            Operands::Integers(x, y) => Ok((x - y).into()),
            Operands::Ratios(x, y) => afford_sum(heap, &x, &y).map(|()| (x - y).into()),
        }
    }

    pub(super) fn multiply(&self, heap: &Heap, x: Number, y: Number) -> Result<Number> {
        match self.widen(heap, x, y)? {
            Operands::Floats(x, y) => {
                self.rounded((x, y), x * y, |x, y, it| libm::fma(x, y, -it), |x, y| x * y)
            }
            Operands::Integers(x, y) => {
                heap.meter.afford_products(1.0, x.bit_len(), y.bit_len())?;
                Ok((x * y).into())
            }
            Operands::Ratios(x, y) => afford_product(heap, &x, &y).map(|()| (x * y).into()),
        }
    }

    pub(super) fn divide(&self, heap: &Heap, x: Number, y: Number) -> Result<Number> {
        if y == Number::Int(0) && !matches!(x, Number::Float(_)) && !self.zero_div_is_infinity {
            return Err(Error::evaluation("zero_divisor"));
        }
        if let (&Number::Int(x), &Number::Int(y), false) =
            (&x, &y, self.iso || self.prefer_rationals)
        {
            match x.checked_rem(y) {
                Some(0) => return Ok(Number::Int(x / y)),
                Some(_) if self.rounding == Rounding::Nearest => {
                    return Ok(Number::Float(x as f64 / y as f64));
                }
                _ => {}
            }
        }
        if self.iso || y == Number::Int(0) {
            return self.divide_floats(self.to_float(&x)?, self.to_float(&y)?);
        }
        match self.widen(heap, x, y)? {
            Operands::Floats(x, y) => self.divide_floats(x, y),
            Operands::Ratios(x, y) => quotient(heap, x, y),
            Operands::Integers(x, y) if self.prefer_rationals => {
                heap.meter.afford_gcd(&x, &y)?;
                Ok(RBig::from_parts_signed(x, y).into())
            }
            Operands::Integers(x, y) => {
                heap.meter.afford_division(x.bit_len(), y.bit_len())?;
                let (quotient, remainder) = (&x).div_rem(&y);
                if remainder.is_zero() {
                    return Ok(quotient.into());
                }
                if x.bit_len().max(y.bit_len()) >= f64::MAX_EXP as usize {
                    heap.meter.afford_gcd(&x, &y)?;
                    return self.check(self.to_float(&RBig::from_parts_signed(x, y).into())?);
                }
                self.divide_floats(self.to_float(&x.into())?, self.to_float(&y.into())?)
            }
        }
    }

    #[inline]
    fn divide_floats(&self, x: f64, y: f64) -> Result<Number> {
        if y != 0.0 {
            self.rounded((x, y), x / y, |x, y, it| libm::fma(-it, y, x) * y.signum(), |x, y| x / y)
        } else if x != 0.0 && x.is_finite() {
            self.divided_by_zero(x / y)
        } else {
            self.check(x / y)
        }
    }
}

/// `rdiv`.
pub(super) fn divide_exactly(heap: &Heap, x: Number, y: Number) -> Result<Number> {
    afford_bits(heap, x.bits() + y.bits())?;
    let (x, y) = (to_ratio(x)?, to_ratio(y)?);
    if y.is_zero() { Err(Error::evaluation("zero_divisor")) } else { quotient(heap, x, y) }
}

/// The divisor is not zero.
fn quotient(heap: &Heap, x: Ratio, y: Ratio) -> Result<Number> {
    let y = y.inverse();
    afford_product(heap, &x, &y).map(|()| (x * y).into())
}

pub(super) fn negate(number: Number) -> Number {
    match number {
        Number::Int(value) => {
            value.checked_neg().map_or_else(|| (-IBig::from(value)).into(), Number::Int)
        }
        Number::Big(value) => (-value).into(),
        Number::Rational(value) => (-*value).into(),
        Number::Float(value) if value.is_nan() => number,
        Number::Float(value) => Number::Float(-value),
    }
}

/// True of -0.0 too.
pub(super) fn is_negative(number: &Number) -> bool {
    match number {
        Number::Int(value) => *value < 0,
        Number::Big(value) => value.sign() == Sign::Negative,
        Number::Rational(value) => value.numerator().sign() == Sign::Negative,
        Number::Float(value) => value.is_sign_negative(),
    }
}

pub(super) fn sign(number: &Number) -> Number {
    match number {
        Number::Int(value) => Number::Int(value.signum()),
        Number::Float(value) => Number::Float(if *value == 0.0 { 0.0 } else { value.signum() }),
        _ => Number::Int(if is_negative(number) { -1 } else { 1 }),
    }
}

/// The order of `</2` and its kin: beside a float, a number is rounded to one. NaN has no order.
#[inline]
pub fn compare(x: &Number, y: &Number) -> Option<Ordering> {
    match (x, y) {
        (Number::Int(x), Number::Int(y)) => Some(x.cmp(y)),
        (Number::Float(x), Number::Float(y)) => x.partial_cmp(y),
        (Number::Float(x), _) => x.partial_cmp(&nearest_float(y).clamp(f64::MIN, f64::MAX)),
        (_, Number::Float(y)) => nearest_float(x).clamp(f64::MIN, f64::MAX).partial_cmp(y),
        (Number::Big(x), Number::Big(y)) => Some(x.cmp(y)),
        (Number::Big(x), Number::Int(y)) => Some(x.cmp(&IBig::from(*y))),
        (Number::Int(x), Number::Big(y)) => Some(IBig::from(*x).cmp(y)),
        (Number::Rational(x), Number::Rational(y)) => Some(x.cmp(y)),
        _ => Some(x.to_rational().cmp(&y.to_rational())),
    }
}

pub(super) fn compare_exactly(x: &Number, y: &Number) -> Option<Ordering> {
    let fits_a_float = |number: &Number| match *number {
        Number::Int(value) => value.unsigned_abs() < 1 << 53,
        _ => matches!(number, Number::Float(_)),
    };
    if fits_a_float(x) && fits_a_float(y) {
        return compare(x, y);
    }
    match (x.to_rational(), y.to_rational()) {
        (Some(x), Some(y)) => Some(x.cmp(&y)),
        _ => compare(x, y),
    }
}

fn is_nan(number: &Number) -> bool {
    matches!(number, Number::Float(value) if value.is_nan())
}

/// `max` or `min`. NaN is ignored, -0.0 lies below zero, and otherwise a float wins a tie.
pub(super) fn extreme(x: Number, y: Number, largest: bool) -> Number {
    let first = match compare(&x, &y) {
        None => is_nan(&y),
        Some(Ordering::Equal) if is_negative(&x) != is_negative(&y) => is_negative(&y) == largest,
        Some(Ordering::Equal) => matches!(x, Number::Float(_)),
        Some(order) => order.is_gt() == largest,
    };
    if first { x } else { y }
}

/// `maxr` or `minr`: compared without rounding, and an exact number wins a tie.
pub(super) fn exact_extreme(x: Number, y: Number, largest: bool) -> Number {
    let first = match (compare_exactly(&x, &y), &x, &y) {
        (None, ..) | (_, Number::Float(_), Number::Float(_)) => return extreme(x, y, largest),
        (Some(Ordering::Equal), ..) => matches!(y, Number::Float(_)),
        (Some(order), ..) => order.is_gt() == largest,
    };
    if first { x } else { y }
}
