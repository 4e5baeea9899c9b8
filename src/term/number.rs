//! Numbers as Rust values, off the heap.
//!
//! Invariant: each number has one representation. `Big` never fits an `i64` and `Rational` is never
//! whole; the `From` conversions see to that.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Neg};

use dashu_int::{IBig, UBig};
use dashu_ratio::{RBig, Relaxed};

/// A fraction in lowest terms, which may be whole.
///
/// An `RBig` can only be made by reducing its parts, which for large ones costs far more than adding
/// or multiplying. A `Ratio` can also be made from parts that are known to be reduced.
#[derive(Clone, Default, Debug, PartialOrd, Ord)]
pub struct Ratio(Relaxed);

impl Ratio {
    /// The parts have no common factor, and the denominator is not zero.
    pub fn from_reduced(numerator: IBig, denominator: UBig) -> Ratio {
        Ratio(Relaxed::from_parts(numerator, denominator))
    }

    pub fn into_parts(self) -> (IBig, UBig) {
        self.0.into_parts()
    }

    /// One over a fraction that is not zero.
    pub fn inverse(self) -> Ratio {
        let (above, below) = self.into_parts();
        let (sign, above) = above.into_parts();
        Ratio::from_reduced(IBig::from_parts(sign, below), above)
    }

    /// What is left after truncating.
    pub fn fractional_part(&self) -> Ratio {
        Ratio(self.0.fract())
    }
}

impl Deref for Ratio {
    type Target = Relaxed;

    fn deref(&self) -> &Relaxed {
        &self.0
    }
}

impl PartialEq for Ratio {
    fn eq(&self, other: &Ratio) -> bool {
        self.numerator() == other.numerator() && self.denominator() == other.denominator()
    }
}

impl Eq for Ratio {}

impl Hash for Ratio {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.numerator(), self.denominator()).hash(state);
    }
}

impl Neg for Ratio {
    type Output = Ratio;

    fn neg(self) -> Ratio {
        Ratio(-self.0)
    }
}

impl From<IBig> for Ratio {
    fn from(value: IBig) -> Ratio {
        Ratio(value.into())
    }
}

impl From<RBig> for Ratio {
    fn from(value: RBig) -> Ratio {
        Ratio(value.relax())
    }
}

#[derive(Clone, PartialEq, Debug)]
pub enum Number {
    Int(i64),
    Big(IBig),
    Rational(Box<Ratio>),
    Float(f64),
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number::Int(value)
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Number {
        Number::Float(value)
    }
}

impl From<IBig> for Number {
    fn from(value: IBig) -> Number {
        i64::try_from(&value).map_or(Number::Big(value), Number::Int)
    }
}

impl From<RBig> for Number {
    fn from(value: RBig) -> Number {
        Ratio::from(value).into()
    }
}

impl From<Ratio> for Number {
    fn from(value: Ratio) -> Number {
        if value.denominator().is_one() {
            value.into_parts().0.into()
        } else {
            Number::Rational(Box::new(value))
        }
    }
}

impl Number {
    /// The exact value; none for an infinity or NaN.
    pub fn to_rational(&self) -> Option<Ratio> {
        match self {
            Number::Int(value) => Some(IBig::from(*value).into()),
            Number::Big(value) => Some(value.clone().into()),
            Number::Rational(value) => Some((**value).clone()),
            Number::Float(value) => RBig::try_from(*value).ok().map(Ratio::from),
        }
    }

    /// The standard order: by exact value, NaN first, and a float before an equal integer.
    pub fn standard_order(&self, other: &Number) -> Ordering {
        match (self, other) {
            (Number::Int(a), Number::Int(b)) => a.cmp(b),
            (Number::Big(a), Number::Big(b)) => a.cmp(b),
            (Number::Rational(a), Number::Rational(b)) => a.cmp(b),
            (Number::Float(a), Number::Float(b)) if a.is_nan() || b.is_nan() => {
                b.is_nan().cmp(&a.is_nan())
            }
            (Number::Float(a), Number::Float(b)) => a.total_cmp(b),
            (Number::Float(a), Number::Int(b)) if b.unsigned_abs() < 1 << 53 => {
                if *a > *b as f64 {
                    Ordering::Greater
                } else {
                    Ordering::Less
                }
            }
            (Number::Float(a), _) => match self.to_rational() {
                Some(exact) => Some(exact).cmp(&other.to_rational()).then(Ordering::Less),
                None if *a > 0.0 => Ordering::Greater,
                None => Ordering::Less,
            },
            (_, Number::Float(_)) => other.standard_order(self).reverse(),
            _ => self.to_rational().cmp(&other.to_rational()),
        }
    }
}
