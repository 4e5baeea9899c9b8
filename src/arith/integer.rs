//! Functions of integers only: the divisions, divisors and bits.
//!
//! Each tries machine words first, through `small`, and falls back on big integers.

use dashu_base::{BitTest, DivRem, Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::basic::afford_bits;
use super::word;
use crate::error::{Error, Result};
use crate::term::{Atom, Heap, Number, atoms};

/// `name(x, y)`, if that is an integer of 64 bits whatever the flags say.
#[inline(always)]
pub fn small(name: Atom, x: i64, y: i64) -> Option<i64> {
    let rounds_up = |remainder: i64| remainder != 0 && (remainder ^ y) < 0;
    match name {
        atoms::PLUS => x.checked_add(y),
        atoms::MINUS => x.checked_sub(y),
        atoms::STAR => x.checked_mul(y),
        atoms::DOUBLE_SLASH => x.checked_div(y),
        atoms::REM => x.checked_rem(y),
        atoms::MOD => x.checked_rem(y).map(|rest| if rounds_up(rest) { rest + y } else { rest }),
        atoms::DIV => x.checked_rem(y).map(|rest| x / y - i64::from(rounds_up(rest))),
        atoms::GCD if x != 0 => x.unsigned_abs().gcd(y.unsigned_abs()).try_into().ok(),
        atoms::MIN => Some(x.min(y)),
        atoms::MAX => Some(x.max(y)),
        atoms::CARET | atoms::POWER => x.checked_pow(y.try_into().ok()?),
        atoms::BIT_AND => Some(x & y),
        atoms::BIT_OR => Some(x | y),
        atoms::XOR => Some(x ^ y),
        atoms::SHIFT_RIGHT => (y >= 0).then(|| x >> y.min(63)),
        atoms::SHIFT_LEFT => x.checked_shl(y.try_into().ok()?).filter(|shifted| shifted >> y == x),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn try_small(name: Atom, x: &Number, y: &Number) -> Option<Number> {
    let (Number::Int(x), Number::Int(y)) = (x, y) else { return None };
    small(name, *x, *y).map(Number::Int)
}

/// The integer, or a type error.
#[inline]
pub fn to_integer(number: Number) -> Result<IBig> {
    match number {
        Number::Int(value) => Ok(value.into()),
        Number::Big(value) => Ok(value),
        _ => Err(Error::type_error("integer", number)),
    }
}

pub(super) fn unsigned(value: UBig) -> Number {
    IBig::from(value).into()
}

fn at_least(number: Number, least: IBig, domain: &'static str) -> Result<UBig> {
    let value = to_integer(number)?;
    if value < least {
        return Err(Error::domain(domain, Number::from(value)));
    }
    Ok(value.unsigned_abs())
}

pub(super) fn natural(number: Number) -> Result<UBig> {
    at_least(number, IBig::ZERO, "not_less_than_zero")
}

pub(super) fn positive(number: Number) -> Result<UBig> {
    at_least(number, IBig::ONE, "not_less_than_one")
}

#[inline(always)]
pub(super) fn operation(
    name: Atom,
    x: Number,
    y: Number,
    big: impl FnOnce(IBig, IBig) -> IBig,
) -> Result<Number> {
    try_small(name, &x, &y).map_or_else(|| Ok(big(to_integer(x)?, to_integer(y)?).into()), Ok)
}

/// `//`, `rem`, `div` or `mod`.
#[inline]
pub(super) fn division(heap: &Heap, name: Atom, x: Number, y: Number) -> Result<Number> {
    if let Some(result) = try_small(name, &x, &y) {
        return Ok(result);
    }
    let (x, y) = (to_integer(x)?, to_integer(y)?);
    if y.is_zero() {
        return Err(Error::evaluation("zero_divisor"));
    }
    heap.meter.afford_division(x.bit_len(), y.bit_len())?;
    Ok(Number::from(match name {
        atoms::DOUBLE_SLASH => x / y,
        atoms::REM => x % y,
        atoms::MOD if x.sign() == y.sign() => x % y,
        atoms::MOD => floored_division(x, &y)?.1,
        _ => floored_division(x, &y)?.0,
    }))
}

/// `div` and `mod` together.
pub fn floored_division(x: IBig, y: &IBig) -> Result<(IBig, IBig)> {
    if y.is_zero() {
        return Err(Error::evaluation("zero_divisor"));
    }
    let (quotient, remainder) = x.div_rem(y);
    if remainder.is_zero() || remainder.sign() == y.sign() {
        return Ok((quotient, remainder));
    }
    Ok((quotient - 1_u8, remainder + y))
}

pub(super) fn gcd(heap: &Heap, x: Number, y: Number) -> Result<Number> {
    if let Some(result) = try_small(atoms::GCD, &x, &y) {
        return Ok(result);
    }
    let (x, y) = (to_integer(x)?, to_integer(y)?);
    heap.meter.afford_gcd(&x, &y)?;
    Ok(unsigned(word::gcd(&x, &y)))
}

pub(super) fn lcm(heap: &Heap, x: Number, y: Number) -> Result<Number> {
    afford_bits(heap, x.bits() + y.bits())?;
    let (x, y) = (to_integer(x)?, to_integer(y)?);
    if x.is_zero() {
        return Ok(Number::Int(0));
    }
    heap.meter.afford_gcd(&x, &y)?;
    heap.meter.afford_products(1.0, x.bit_len(), y.bit_len())?;
    Ok(unsigned((&x / word::gcd(&x, &y) * y).unsigned_abs()))
}

/// `<<` or `>>`. A negative distance shifts the other way.
pub(super) fn shift(heap: &Heap, name: Atom, x: Number, y: Number) -> Result<Number> {
    if let Some(result) = try_small(name, &x, &y) {
        return Ok(result);
    }
    let length = x.bits();
    let (x, y) = (to_integer(x)?, to_integer(y)?);
    let leftwards = (y.sign() == Sign::Positive) == (name == atoms::SHIFT_LEFT);
    let distance = usize::try_from(y.unsigned_abs()).unwrap_or(usize::MAX);
    if !leftwards || x.is_zero() {
        return Ok((x >> distance.min(length + 1)).into());
    }
    afford_bits(heap, length.saturating_add(distance))?;
    Ok((x << distance).into())
}

pub(super) fn highest_bit(x: Number) -> Result<Number> {
    Ok(Number::Int(positive(x)?.bit_len() as i64 - 1))
}

pub(super) fn lowest_bit(x: Number) -> Result<Number> {
    Ok(Number::Int(positive(x)?.trailing_zeros().unwrap_or_default() as i64))
}

pub(super) fn count_bits(x: Number) -> Result<Number> {
    Ok(Number::Int(natural(x)?.count_ones() as i64))
}

pub(super) fn bit(x: Number, position: Number) -> Result<Number> {
    let (x, position) = (natural(x)?, natural(position)?);
    Ok(Number::Int(usize::try_from(position).is_ok_and(|position| x.bit(position)).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn machine_words_agree_with_big_integers() {
        let edges = [i64::MIN, i64::MIN + 1, -65, -7, -2, -1, 0, 1, 2, 7, 63, 64, i64::MAX];
        for (x, y) in edges.into_iter().flat_map(|x| edges.map(|y| (x, y))) {
            let (big_x, big_y) = (IBig::from(x), IBig::from(y));
            let floored = floored_division(big_x.clone(), &big_y).ok();
            let distance = usize::try_from(y).ok().filter(|&distance| distance < 100);
            let expected = [
                (atoms::DIV, floored.clone().map(|(quotient, _)| quotient)),
                (atoms::MOD, floored.map(|(_, remainder)| remainder)),
                (atoms::SHIFT_LEFT, distance.map(|distance| &big_x << distance)),
                (atoms::SHIFT_RIGHT, distance.map(|distance| &big_x >> distance)),
            ];
            for (name, big) in expected {
                if let (Some(word), Some(big)) = (small(name, x, y), big) {
                    assert_eq!(IBig::from(word), big, "{name:?} of {x} and {y}");
                }
            }
        }
    }
}
