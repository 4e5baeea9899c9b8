//! Integer roots, in the time of a few multiplications.
//!
//! Newton's method doubles the correct bits at each step, so each step works at twice the precision
//! of the one before. The step divides by the derivative. That too is found by Newton's method, as a
//! reciprocal carried from step to step, so no long division is needed. The estimate is then checked
//! exactly: rounding errors can cost time, but never change the result.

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

    /// Only the leading bits.
    fn cut(&self, bits: usize) -> Real {
        let exponent = self.exponent + self.mantissa.bit_len().saturating_sub(bits) as isize;
        Real { mantissa: self.in_units(exponent), exponent }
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

/// The root to `bits` bits, and `1 / (degree * root^(degree-1))` to half as many.
fn estimate(value: &Real, degree: usize, bits: usize) -> (Real, Real) {
    let slope_at = |power: &Real, bits| power.times(&Real::integer(degree), bits);
    if bits <= SHORT {
        let exponent = (value.mantissa.bit_len() / degree) as isize - bits as isize;
        let mantissa = value.in_units(exponent * degree as isize).nth_root(degree);
        let root = Real { mantissa, exponent };
        let slope = slope_at(&root.power(degree - 1, bits), bits);
        let mantissa = (IBig::ONE << (2 * bits)) / slope.mantissa;
        return (root, Real { mantissa, exponent: -2 * bits as isize - slope.exponent });
    }
    let half = bits / 2 + GUARD;
    let (root, reciprocal) = estimate(value, degree, half);
    let power = root.power(degree - 1, bits);
    let excess = slope_at(&power, half).times(&reciprocal, half).minus(&Real::integer(1), half);
    let reciprocal = reciprocal.minus(&excess.times(&reciprocal, half / 2 + GUARD), half);
    let excess = power.times(&root, bits).minus(value, bits);
    (root.minus(&excess.times(&reciprocal, half), bits), reciprocal)
}

/// The root rounded down, and what is left over. The degree is positive.
pub(super) fn root_and_remainder(value: &UBig, degree: usize) -> (UBig, UBig) {
    let bits = value.bit_len() / degree;
    let mut root = match degree {
        1 => return (value.clone(), UBig::ZERO),
        2 => return value.sqrt_rem(),
        _ if bits <= SHORT => value.nth_root(degree),
        _ => {
            let (root, _) = estimate(&Real::integer(value.clone()), degree, bits + 2 * GUARD);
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
