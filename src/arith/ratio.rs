//! The four operations on fractions.
//!
//! The operands are in lowest terms, so only the factors that one shares with the other are looked
//! for (Knuth, The Art of Computer Programming, 4.5.1). Beside a small operand that takes linear
//! time, where reducing the result would not.

use std::ops::{Add, Div, Mul, Sub};

use dashu_base::{BitTest, DivExact};
use dashu_int::{IBig, UBig};

use super::basic::afford_bits;
use super::word::gcd;
use crate::error::Result;
use crate::term::{Atom, Heap, Ratio, Term, atoms};

/// `name(left, right)` for dereferenced terms; none if the general way is needed.
pub fn ratio_operation(heap: &mut Heap, name: Atom, left: Term, right: Term) -> Option<Term> {
    let operation = match name {
        atoms::PLUS => Ratio::add,
        atoms::MINUS => Ratio::sub,
        atoms::STAR => Ratio::mul,
        _ => return None,
    };
    let (x, y) = (heap.as_ratio(left)?, heap.as_ratio(right)?);
    afford_bits(heap, bits(&x) + bits(&y)).ok()?;
    let afford = if name == atoms::STAR { afford_product } else { afford_sum };
    afford(heap, &x, &y).ok()?;
    Some(heap.number(&operation(x, y).into()))
}

fn bits(ratio: &Ratio) -> usize {
    ratio.numerator().bit_len() + ratio.denominator().bit_len()
}

/// Refuses a sum or a difference that cannot end within the time limit.
#[inline]
pub(super) fn afford_sum(heap: &Heap, x: &Ratio, y: &Ratio) -> Result<()> {
    heap.meter.afford_gcd(x.denominator().as_ibig(), y.denominator().as_ibig())?;
    heap.meter.afford_products(1.0, bits(x), y.denominator().bit_len())?;
    heap.meter.afford_products(1.0, bits(y), x.denominator().bit_len())
}

#[inline]
pub(super) fn afford_product(heap: &Heap, x: &Ratio, y: &Ratio) -> Result<()> {
    heap.meter.afford_gcd(x.numerator(), y.denominator().as_ibig())?;
    heap.meter.afford_gcd(y.numerator(), x.denominator().as_ibig())?;
    heap.meter.afford_products(1.0, bits(x), bits(y))
}

/// Divides by a known factor.
fn without(value: UBig, factor: &UBig) -> UBig {
    if factor.is_one() {
        return value;
    }
    value.div_exact(factor.clone(), &()).expect("a common divisor divides")
}

fn signed_without(value: IBig, factor: &UBig) -> IBig {
    let (sign, size) = value.into_parts();
    IBig::from_parts(sign, without(size, factor))
}

impl Add for Ratio {
    type Output = Ratio;

    fn add(self, other: Ratio) -> Ratio {
        let ((a, b), (c, d)) = (self.into_parts(), other.into_parts());
        let common = gcd(b.as_ibig(), d.as_ibig());
        let (rest_of_b, rest_of_d) = (without(b, &common), without(d.clone(), &common));
        let above = a * rest_of_d + c * &rest_of_b;
        if above.is_zero() {
            return Ratio::default();
        }
        let cancelled = gcd(&above, common.as_ibig());
        Ratio::from_reduced(signed_without(above, &cancelled), rest_of_b * without(d, &cancelled))
    }
}

impl Sub for Ratio {
    type Output = Ratio;

    fn sub(self, other: Ratio) -> Ratio {
        self.add(-other)
    }
}

impl Mul for Ratio {
    type Output = Ratio;

    fn mul(self, other: Ratio) -> Ratio {
        let ((a, b), (c, d)) = (self.into_parts(), other.into_parts());
        let (first, second) = (gcd(&a, d.as_ibig()), gcd(&c, b.as_ibig()));
        let above = signed_without(a, &first) * signed_without(c, &second);
        Ratio::from_reduced(above, without(b, &second) * without(d, &first))
    }
}

impl Div for Ratio {
    type Output = Ratio;

    /// The divisor is not zero.
    fn div(self, other: Ratio) -> Ratio {
        self.mul(other.inverse())
    }
}

#[cfg(test)]
mod tests {
    use dashu_ratio::RBig;

    use super::*;

    #[test]
    fn results_are_what_reducing_in_full_gives() {
        let [long, longer] = [UBig::from(6_u8).pow(1300), UBig::from(35_u8).pow(700)];
        let sizes = [1_u128, 2, 6, 35, 3 << 100].map(UBig::from);
        let sizes = [&sizes[..], &[long, longer]].concat();
        let above = sizes.iter().flat_map(|size| [size.clone().into(), -IBig::from(size.clone())]);
        let numbers: Vec<RBig> = (above.chain([IBig::ZERO]))
            .flat_map(|above| {
                sizes.iter().map(move |below| RBig::from_parts(above.clone(), below.clone()))
            })
            .collect();
        for (x, y) in numbers.iter().flat_map(|x| numbers.iter().step_by(3).map(move |y| (x, y))) {
            let ours = |operation: fn(Ratio, Ratio) -> Ratio| {
                operation(x.clone().into(), y.clone().into())
            };
            assert_eq!(ours(Ratio::add), (x + y).into());
            assert_eq!(ours(Ratio::sub), (x - y).into());
            assert_eq!(ours(Ratio::mul), (x * y).into());
            assert!(y.is_zero() || ours(Ratio::div) == (x / y).into());
        }
    }
}
