//! Powers and roots. A power of exact numbers is exact whenever it can be, and its size is checked
//! before it is computed.

use dashu_base::{BitTest, EstimatedLog2, Sign, UnsignedAbs};
use dashu_int::fast_div::ConstDivisor;
use dashu_int::{IBig, UBig};

use super::basic::{afford_bits, compare, is_negative, negate, to_ratio};
use super::elementary::powf;
use super::integer::{natural, positive, to_integer, try_small, unsigned};
use super::{Flags, Rounding, nearest_float, root};
use crate::error::{Error, Result};
use crate::term::{Heap, Number, Ratio, atoms};

/// `**` and `^`.
pub(super) fn raise(flags: &Flags, heap: &Heap, base: Number, exponent: Number) -> Result<Number> {
    if let Some(result) = try_small(atoms::CARET, &base, &exponent) {
        return Ok(result);
    }
    let direction = compare(&exponent, &Number::Int(0));
    if direction.is_some_and(|order| order.is_eq()) || base == Number::Int(1) {
        return Ok(Number::Int(1));
    }
    if direction.is_some() && (base == Number::Int(0) || base == Number::Float(0.0)) {
        if is_negative(&exponent) {
            return flags.divided_by_zero(powf(nearest_float(&base), nearest_float(&exponent)));
        } else if base == Number::Int(0) {
            return Ok(base);
        }
    }
    match (&base, exponent) {
        (_, Number::Rational(exponent)) => fractional(flags, heap, base, &exponent),
        (Number::Float(_), exponent) | (_, exponent @ Number::Float(_)) => {
            inexact(flags, &base, &exponent)
        }
        (Number::Int(-1), exponent) => {
            Ok(Number::Int(if to_integer(exponent)?.bit(0) { -1 } else { 1 }))
        }
        (Number::Int(_) | Number::Big(_), exponent)
            if is_negative(&exponent) && !flags.prefer_rationals =>
        {
            inexact(flags, &base, &exponent)
        }
        (_, exponent) => exact(heap, to_ratio(base)?, &to_integer(exponent)?),
    }
}

/// In a directed mode, each operand is rounded to the side that moves the power that way. A power
/// falls as its base grows if the exponent is negative, and as its exponent grows if the base is
/// below one.
fn inexact(flags: &Flags, base: &Number, exponent: &Number) -> Result<Number> {
    if flags.rounding == Rounding::Nearest || is_negative(base) {
        let exponent = flags.to_float(exponent)?;
        return flags.function(base, |base| powf(base, exponent));
    }
    let rounding = if flags.rounding == Rounding::Up { Rounding::Up } else { Rounding::Down };
    let operand = |number, falls: bool| {
        let rounding = if falls { rounding.mirrored() } else { rounding };
        Flags { rounding, ..*flags }.to_float(number)
    };
    let base = operand(base, is_negative(exponent))?;
    flags.approximate(powf(base, operand(exponent, base < 1.0)?))
}

/// The base is not zero.
fn exact(heap: &Heap, base: Ratio, exponent: &IBig) -> Result<Number> {
    let times = usize::try_from(exponent.unsigned_abs()).map_err(|_| Error::out_of_memory())?;
    let (above, below) = base.into_parts();
    let bits_each = f64::from(above.log2_bounds().1 + below.log2_bounds().1);
    afford_bits(heap, (bits_each * times as f64) as usize)?;
    // A factor of two in the base is only a shift.
    let twos = above.trailing_zeros().unwrap_or(0) + below.trailing_zeros().unwrap_or(0);
    let half = ((bits_each - twos as f64) * times as f64) as usize / 2;
    heap.meter.afford_products(f64::from(u8::from(times > 1)), half, half)?;
    let power = Ratio::from_reduced(above.pow(times), below.pow(times));
    Ok(if exponent.sign() == Sign::Negative { power.inverse() } else { power }.into())
}

/// A rational exponent: an odd root of a negative number is negative.
fn fractional(flags: &Flags, heap: &Heap, base: Number, exponent: &Ratio) -> Result<Number> {
    let (times, degree) = (exponent.numerator(), exponent.denominator());
    let negative = is_negative(&base);
    if negative && !degree.bit(0) {
        return flags.check(f64::NAN);
    }
    let size = if negative { negate(base) } else { base };
    afford_root(heap, size.bits(), degree)?;
    let exact_root = |value: UBig| {
        let (root, rest) = natural_root(&value, degree);
        rest.is_zero().then_some(root)
    };
    let root = to_ratio(size.clone()).ok().map(Ratio::into_parts).and_then(|(above, below)| {
        Some(Ratio::from_reduced(exact_root(above.unsigned_abs())?.into(), exact_root(below)?))
    });
    let negated = negative && times.bit(0);
    let rounding = if negated { flags.rounding.mirrored() } else { flags.rounding };
    let power = match root {
        Some(root) => exact(heap, root, times)?,
        None => inexact(&Flags { rounding, ..*flags }, &size, &exponent.clone().into())?,
    };
    Ok(if negated { negate(power) } else { power })
}

fn afford_root(heap: &Heap, bits: usize, degree: &UBig) -> Result<()> {
    match usize::try_from(degree) {
        Ok(degree) if (2..bits).contains(&degree) => {
            heap.meter.afford_products(4.0, bits / 2, bits / 2)
        }
        _ => Ok(()),
    }
}

fn natural_root(value: &UBig, degree: &UBig) -> (UBig, UBig) {
    match usize::try_from(degree) {
        _ if value.is_zero() => (UBig::ZERO, UBig::ZERO),
        Ok(degree) if degree < value.bit_len() => root::root_and_remainder(value, degree),
        _ => (UBig::ONE, value - UBig::ONE),
    }
}

/// The integer root nearest zero, and what is left over. Both have the sign of `value`.
pub fn root_and_remainder(heap: &Heap, degree: Number, value: Number) -> Result<(Number, Number)> {
    afford_bits(heap, value.bits())?;
    let degree = positive(degree)?;
    let (sign, size) = to_integer(value)?.into_parts();
    if sign == Sign::Negative && !degree.bit(0) {
        return Err(Error::evaluation("undefined"));
    }
    afford_root(heap, size.bit_len(), &degree)?;
    let (root, rest) = natural_root(&size, &degree);
    Ok((IBig::from_parts(sign, root).into(), IBig::from_parts(sign, rest).into()))
}

/// `powm`.
pub(super) fn modular(
    heap: &Heap,
    base: Number,
    exponent: Number,
    modulus: Number,
) -> Result<Number> {
    let (base, exponent, modulus) = (natural(base)?, natural(exponent)?, positive(modulus)?);
    if modulus.is_one() {
        return Ok(Number::Int(0));
    }
    // A long exponent is taken several bits at a time, with a table of powers of the base.
    let length = exponent.bit_len().max(2);
    let table = 1 + 4 * length / length.ilog2().pow(2) as usize;
    afford_bits(heap, modulus.bit_len().saturating_mul(table))?;
    heap.meter.afford_division(base.bit_len(), modulus.bit_len())?;
    // Each bit takes a square and a reduction.
    heap.meter.afford_products(2.0 * length as f64, modulus.bit_len(), modulus.bit_len())?;
    Ok(unsigned(ConstDivisor::new(modulus).reduce(base).pow(&exponent).residue()))
}
