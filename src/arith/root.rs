//! Integer roots, in the time of a few multiplications.
//!
//! The reciprocal of a root can be improved without dividing. If `y` is near `x^(-1/n)`, and
//! `x * y^n` is `1 - e`, then the true value is `y * (1 - e)^(-1/n)`. Three terms of the binomial
//! series for that triple the correct bits, so each step works at three times the precision of the
//! one before. The last step gives the root itself. The estimate is then checked exactly: rounding
//! errors can cost time, but never change the result.

use dashu_base::{BitTest, SquareRootRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

/// A root of up to this many bits is left to the library, which works at full precision throughout.
const SHORT: usize = 512;
/// Bits kept beyond those that should be right. An error grows with the degree, which is below 2^64.
const GUARD: usize = 96;

/// `mantissa * 2^exponent`.
#[derive(Clone)]
struct Real {
    mantissa: IBig,
    exponent: isize,
}

impl Real {
    fn integer(value: impl Into<IBig>) -> Real {
        Real { mantissa: value.into(), exponent: 0 }
    }

    /// The value in units of `2^exponent`, rounded down.
    fn in_units(&self, exponent: isize) -> IBig {
        let distance = exponent.abs_diff(self.exponent);
        if exponent > self.exponent {
            &self.mantissa >> distance
        } else {
            &self.mantissa << distance
        }
    }

    /// Only the leading bits. Zeros at the end are dropped too, as multiplying by them is wasted.
    fn cut(&self, bits: usize) -> Real {
        let zeros = self.mantissa.trailing_zeros().unwrap_or(0);
        let dropped = self.mantissa.bit_len().saturating_sub(bits).max(zeros);
        Real { mantissa: &self.mantissa >> dropped, exponent: self.exponent + dropped as isize }
    }

    fn times(&self, other: &Real, bits: usize) -> Real {
        let (x, y) = (self.cut(bits), other.cut(bits));
        Real { mantissa: x.mantissa * y.mantissa, exponent: x.exponent + y.exponent }.cut(bits)
    }

    fn power(&self, degree: usize, bits: usize) -> Real {
        (0..degree.ilog2()).rev().fold(self.clone(), |power, bit| {
            let square =
                Real { mantissa: power.mantissa.sqr().into(), exponent: 2 * power.exponent };
            if degree >> bit & 1 == 1 { square.times(self, bits) } else { square.cut(bits) }
        })
    }

    /// The difference, down to this many bits below the leading one of `self`.
    fn minus(&self, other: &Real, bits: usize) -> Real {
        let exponent = self.exponent + self.mantissa.bit_len() as isize - bits as isize;
        Real { mantissa: self.in_units(exponent) - other.in_units(exponent), exponent }
    }
}

/// `near * (1 - error)^(-times / degree)`, where the error is small enough for three terms.
fn corrected(near: &Real, error: &Real, times: usize, degree: usize, bits: usize) -> Real {
    let unit = -(bits as isize);
    let (k, n) = (IBig::from(times), IBig::from(degree));
    let square = error.cut(bits / 3 + GUARD).power(2, bits).in_units(unit);
    let terms = error.in_units(unit) * (&n * &k * 2_u8) + square * (&k * (&k + &n));
    let series = Real { mantissa: -terms / (&n * &n * 2_u8), exponent: unit };
    near.minus(&near.times(&series, series.mantissa.bit_len() + GUARD), bits)
}

/// From a reciprocal of the root with a third of the bits: itself, the root that it implies, and
/// how far their product falls short of one.
fn rough(value: &Real, degree: usize, bits: usize) -> (Real, Real, Real) {
    let inverse = reciprocal_root(value, degree, bits / 3 + GUARD);
    let root = inverse.power(degree - 1, bits).times(value, bits);
    let error = Real::integer(1).minus(&root.times(&inverse, bits), bits);
    (inverse, root, error)
}

fn reciprocal_root(value: &Real, degree: usize, bits: usize) -> Real {
    if bits > SHORT {
        let (inverse, _, error) = rough(value, degree, bits);
        return corrected(&inverse, &error, 1, degree, bits);
    }
    let length = value.mantissa.bit_len() as isize + value.exponent;
    let exponent = length / degree as isize - bits as isize;
    let root = value.in_units(exponent * degree as isize).nth_root(degree);
    Real { mantissa: (IBig::ONE << (2 * bits)) / root, exponent: -2 * bits as isize - exponent }
}

/// The root rounded down, and what is left over. The degree is positive.
pub(super) fn root_and_remainder(value: &UBig, degree: usize) -> (UBig, UBig) {
    let bits = value.bit_len() / degree;
    let mut root = match degree {
        1 => return (value.clone(), UBig::ZERO),
        2 => return value.sqrt_rem(),
        _ if bits <= SHORT => value.nth_root(degree),
        _ => {
            let bits = bits + 2 * GUARD;
            let dropped = value.bit_len() - bits;
            let leading = Real { mantissa: (value >> dropped).into(), exponent: dropped as isize };
            let (_, root, error) = rough(&leading.cut(bits), degree, bits);
            let root = corrected(&root, &error, degree - 1, degree, bits);
            // An estimate just short of a whole number is most likely of an exact root.
            ((root.in_units(-32) + 1_u8) >> 32_usize).unsigned_abs()
        }
    };
    loop {
        let lower = root.pow(degree - 1);
        let power = &lower * &root;
        if power > *value {
            root -= 1_u8;
            continue;
        }
        let rest = value - power;
        // The next power is more than the slope away, which nearly always settles it.
        if rest <= lower * degree || (&root + 1_u8).pow(degree) > *value {
            return (root, rest);
        }
        root += 1_u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_are_exact_on_both_sides_of_a_power() {
        let roots = [1, 300, 330, 700, 3001].map(|n| UBig::from(3_u8).pow(n));
        for root in roots.into_iter().chain([600, 2048].map(|bits| UBig::ONE << bits)) {
            for degree in [2, 3, 4, 7, 30] {
                let power = root.pow(degree);
                assert_eq!(root_and_remainder(&power, degree), (root.clone(), UBig::ZERO));
                assert_eq!(
                    root_and_remainder(&(&power + &root), degree),
                    (root.clone(), root.clone())
                );
                assert_eq!(root_and_remainder(&(&power - 1_u8), degree).0, &root - 1_u8);
                let between = power * 5_u8;
                assert_eq!(root_and_remainder(&between, degree).0, between.nth_root(degree));
            }
        }
    }
}
