//! Narrowing for `z = x ^ y`.
//!
//! A negative exponent is allowed only for the bases 1 and -1. A bound too long to be worth
//! computing is replaced by a weaker one.

use super::Status;
use super::arithmetic::{MAX_BOUND_BITS, reach};
use super::channel;
use crate::fd::store::{Outcome, Store};
use crate::fd::{Int, Var};

fn bounded_power(base: &Int, exponent: &Int) -> Option<Int> {
    let short = *base <= 1 || exponent * base.bits() as i64 <= MAX_BOUND_BITS as i64;
    short.then(|| base.pow(exponent))?
}

/// At most `base ^ exponent`, both not negative.
fn power_below(base: &Int, exponent: &Int) -> Int {
    bounded_power(base, exponent).unwrap_or_else(|| base.clone())
}

/// At least `base ^ exponent`, both not negative.
fn power_above(base: &Int, exponent: &Int) -> Int {
    bounded_power(base, exponent).unwrap_or(Int::Sup)
}

/// The least value whose power is at least `value`, which is not negative.
fn root_above(value: &Int, degree: &Int) -> Int {
    if *value == 0 { Int::ZERO } else { (value - 1).root(degree) + 1 }
}

pub fn power(d: &mut Store, x: Var, y: Var, z: Var) -> Outcome<Status> {
    // Squares of small natural numbers are by far the commonest powers.
    if let ((min @ 1.., max @ ..0x4000_0000), (2, 2)) = (d.bounds(x), d.bounds(y)) {
        d.narrow(z, min * min, max * max)?;
        let (least, most) = d.bounds(z);
        d.narrow(x, (least - 1).isqrt() + 1, most.isqrt())?;
        return Ok(Status::Active);
    }
    if d.value(x) == Some(Int::ONE) || d.value(y) == Some(Int::ZERO) {
        return d.fix(z, 1).map(|()| Status::Entailed);
    }
    if d.high(y) < 0 {
        d.restrict(x, &[Int::Small(-1), Int::ONE].into_iter().collect())?;
    }
    if !(d.contains(x, 1) || d.contains(x, -1)) || !(d.contains(z, 1) || d.contains(z, -1)) {
        d.at_least(y, &Int::ZERO)?;
    }
    if !d.contains(z, 1) {
        d.remove(y, 0)?;
        d.remove(x, 1)?;
    }
    if !d.contains(x, 0) {
        d.remove(z, 0)?;
    }
    match d.value(y) {
        Some(Int::Small(1)) => channel::shift(d, x, z, 0)?,
        Some(exponent) if exponent > 0 && exponent.is_odd() => odd_power(d, x, &exponent, z)?,
        Some(exponent) if exponent > 0 => even_power(d, x, &exponent, z)?,
        _ => any_power(d, x, y, z)?,
    }
    Ok(Status::Active)
}

fn odd_power(d: &mut Store, x: Var, n: &Int, z: Var) -> Outcome {
    let (low, high) = d.range(x);
    let low = if low < 0 { -power_above(&-low, n) } else { power_below(&low, n) };
    let high = if high < 0 { -power_below(&-high, n) } else { power_above(&high, n) };
    d.within(z, &low, &high)?;
    let (low, high) = d.range(z);
    let low = if low < 0 { -(-low).root(n) } else { root_above(&low, n) };
    let high = if high < 0 { -root_above(&-high, n) } else { high.root(n) };
    d.within(x, &low, &high)
}

fn even_power(d: &mut Store, x: Var, n: &Int, z: Var) -> Outcome {
    let least = d.low(x).max(-d.high(x)).max(Int::ZERO);
    d.within(z, &power_below(&least, n), &power_above(&reach(d, x), n))?;
    let (least, most) = (root_above(&d.low(z), n), d.high(z).root(n));
    d.within(x, &-&most, &most)?;
    d.exclude_range(x, -&least + 1, least - 1)
}

fn any_power(d: &mut Store, x: Var, y: Var, z: Var) -> Outcome {
    let most = power_above(&reach(d, x).max(Int::ONE), &d.high(y).max(Int::ZERO));
    let least = match d.low(x) {
        base if base > 0 => power_below(&base, &d.low(y).max(Int::ZERO)),
        Int::Small(0) => Int::ZERO,
        _ => -&most,
    };
    d.within(z, &least, &most)?;
    if d.low(y) > 0 {
        let most = reach(d, z).root(&d.low(y));
        d.within(x, &-&most, &most)?;
    }
    let least_base = d.low(x).max(-d.high(x));
    if least_base > 1 {
        d.at_most(y, &reach(d, z).max(Int::ONE).log(&least_base))?;
    }
    let (least_result, most_base) = (d.low(z).max(-d.high(z)), reach(d, x));
    if least_result > 1 && most_base > 1 && most_base.is_finite() {
        d.at_least(y, &((least_result - 1).log(&most_base) + 1))?;
    }
    match (d.value(x), d.value(z)) {
        (Some(Int::Small(0)), Some(Int::Small(1))) => d.fix(y, 0),
        (Some(Int::Small(0)), _) if !d.contains(y, 0) => d.fix(z, 0),
        (_, Some(Int::Small(0))) => d.fix(x, 0),
        _ => Ok(()),
    }
}
