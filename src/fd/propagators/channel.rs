//! Carries holes across an equation between two variables.
//!
//! With coefficients of 1 and -1 the result is domain consistent, and takes a few word operations
//! on narrow domains. With others, each interval maps to an interval.

use crate::fd::store::{LIMIT, Outcome, Store, require};
use crate::fd::{Int, IntSet, Var};

/// Enforces `y = x + gap`. The gap is within three times `LIMIT`.
#[inline(always)]
pub fn shift(d: &mut Store, x: Var, y: Var, gap: i64) -> Outcome {
    if gap == 0 {
        d.note_equal(x, y);
    }
    let (x, y, gap) = if d.word(x).is_some() { (x, y, gap) } else { (y, x, -gap) };
    let Some((from, bits)) = d.word(x) else { return shift_wide(d, x, y, gap) };
    let common = bits & d.window(y, from + gap);
    d.keep_window(x, from, common)?;
    d.keep_window(y, from + gap, common)
}

#[inline(never)]
fn shift_wide(d: &mut Store, x: Var, y: Var, gap: i64) -> Outcome {
    if !(d.is_small(x) && d.is_small(y)) {
        if d.is_interval(x) && d.is_interval(y) {
            d.within(x, &(d.low(y) - gap), &(d.high(y) - gap))?;
            return d.within(y, &(d.low(x) + gap), &(d.high(x) + gap));
        }
        return scaled(d, (&Int::Small(-1), x), (&Int::ONE, y), &Int::Small(gap));
    }
    let (min, max) = d.bounds(y);
    d.narrow(x, min - gap, max - gap)?;
    let (min, max) = d.bounds(x);
    d.narrow(y, min + gap, max + gap)?;
    // A bound of y may have jumped a hole, which x has then yet to follow.
    if d.is_interval(x) && d.is_interval(y) && d.bounds(y) == (min + gap, max + gap) {
        return Ok(());
    }
    if d.narrow_bounds(x).is_none() {
        return scaled(d, (&Int::Small(-1), x), (&Int::ONE, y), &Int::Small(gap));
    }
    for from in (min..=max).step_by(64) {
        let (in_x, in_y) = (d.window(x, from), d.window(y, from + gap));
        d.remove_window(x, from, in_x & !in_y)?;
        d.remove_window(y, from + gap, in_y & !in_x)?;
    }
    Ok(())
}

/// Enforces `x + y = total`. The total is within twice `LIMIT`.
#[inline]
pub fn mirror(d: &mut Store, x: Var, y: Var, total: i64) -> Outcome {
    let (x, y) = if d.word(x).is_some() { (x, y) } else { (y, x) };
    let Some((from, bits)) = d.word(x) else {
        return scaled(d, (&Int::ONE, x), (&Int::ONE, y), &Int::Small(total));
    };
    let opposite = total - from - 63;
    let common = bits & d.window(y, opposite).reverse_bits();
    d.keep_window(x, from, common)?;
    d.keep_window(y, opposite, common.reverse_bits())
}

/// Enforces `a*x + b*y = total` for `a` and `b` that are 1 or -1.
#[inline(always)]
pub fn units(d: &mut Store, (a, x): (i64, Var), (b, y): (i64, Var), total: i64) -> Outcome {
    if total.abs() > 2 * LIMIT {
        scaled(d, (&Int::Small(a), x), (&Int::Small(b), y), &Int::Small(total))
    } else if a == b {
        mirror(d, x, y, total * a)
    } else {
        shift(d, x, y, total * b)
    }
}

/// One pass over `a*x + b*y = total`, for coefficients that are not zero.
#[inline(never)]
pub fn scaled(d: &mut Store, (a, x): (&Int, Var), (b, y): (&Int, Var), total: &Int) -> Outcome {
    require(total.modulo(&a.gcd(b)) == 0)?;
    if *total == 0 && *a == -b {
        d.note_equal(x, y);
    }
    d.restrict(y, &image(&d.domain(x), a, b, total))?;
    d.restrict(x, &image(&d.domain(y), b, a, total))
}

/// Encloses the values of `(total - a*x) / b`.
fn image(domain: &IntSet, a: &Int, b: &Int, total: &Int) -> IntSet {
    domain.map(|low, high| {
        let (low, high) = if a.signum() == b.signum() { (high, low) } else { (low, high) };
        ((total - a * low).div_ceil(b), (total - a * high).div_floor(b))
    })
}
