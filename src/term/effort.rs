//! How long an operation on big integers takes. None can be ended half-way, so each is charged
//! beforehand, and is refused if it cannot end within the time limit.
//!
//! Sizes are in bits. The rates are about two thirds of those measured on a 2 GHz Xeon, so that
//! little is refused that would have fitted.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::IBig;

use super::error::Result;
use super::{Heap, Meter, Number};

/// Any operation on fewer bits is covered by the call that does it.
const FREE_BITS: usize = 2048;

fn product_nanoseconds(x: usize, y: usize) -> f64 {
    // The cost of a bit grows with the shorter factor, until transforms take over.
    let each = ((x.min(y) as f64).sqrt() / 250.0).min(1.5);
    (x as f64 + y as f64) * each
}

fn division_nanoseconds(dividend: usize, divisor: usize) -> f64 {
    4.0 * product_nanoseconds(dividend.saturating_sub(divisor), divisor)
}

fn gcd_nanoseconds(x: usize, y: usize) -> f64 {
    let words = x.min(y) as f64 / 64.0;
    division_nanoseconds(x.max(y), x.min(y)) + 0.7 * words * words
}

impl Meter {
    /// For this many products of factors of these sizes.
    #[inline]
    pub fn afford_products(&self, count: f64, x: usize, y: usize) -> Result<()> {
        if count <= 1.0 && x.saturating_add(y) < FREE_BITS {
            return Ok(());
        }
        self.afford_step(count * product_nanoseconds(x, y))
    }

    #[inline]
    pub fn afford_division(&self, dividend: usize, divisor: usize) -> Result<()> {
        if dividend < FREE_BITS {
            return Ok(());
        }
        self.afford_step(division_nanoseconds(dividend, divisor))
    }

    #[inline]
    pub fn afford_gcd(&self, x: &IBig, y: &IBig) -> Result<()> {
        if x.bit_len() + y.bit_len() < FREE_BITS { Ok(()) } else { self.afford_long_gcd(x, y) }
    }

    /// Numbers that are nearly equal, or share nearly all their factors, take only a few divisions.
    fn afford_long_gcd(&self, x: &IBig, y: &IBig) -> Result<()> {
        const TRIED_DIVISIONS: usize = 64;
        let longest = gcd_nanoseconds(x.bit_len(), y.bit_len());
        if self.has_time_for(longest) {
            return self.afford_step(longest);
        }
        let twos = x.trailing_zeros().min(y.trailing_zeros()).unwrap_or(0);
        let (mut x, mut y) = (x.unsigned_abs() >> twos, y.unsigned_abs() >> twos);
        let mut taken = 0.0;
        for _ in 0..TRIED_DIVISIONS {
            if y.is_zero() {
                break;
            }
            let step = division_nanoseconds(x.bit_len(), y.bit_len()) + x.bit_len() as f64 / 32.0;
            self.afford_step(step)?;
            taken += step;
            x %= &y;
            std::mem::swap(&mut x, &mut y);
        }
        self.afford_step(taken + gcd_nanoseconds(x.bit_len(), y.bit_len()))
    }

    /// For converting an integer of this size to decimal digits.
    pub fn afford_digits(&self, bits: usize) -> Result<()> {
        if bits < FREE_BITS {
            return Ok(());
        }
        // The number is halved again and again, and each level costs about a product.
        self.afford_products(f64::from((bits / 512).ilog2()), bits / 2, bits / 2)
    }

    /// For reading the digits that the text starts with.
    #[inline]
    pub fn afford_numeral(&self, text: &str) -> Result<()> {
        if text.len() < FREE_BITS {
            return Ok(());
        }
        let digits = text.trim_start().trim_start_matches(['+', '-']).bytes();
        // A digit has 3.3 bits, but reading is quicker than writing.
        self.afford_digits(digits.take_while(u8::is_ascii_digit).count() * 2)
    }
}

impl Heap {
    /// Refuses to write a number if there is no time or no memory to find its digits.
    #[inline]
    pub fn afford_spelling(&self, number: &Number) -> Result<()> {
        if matches!(number, Number::Int(_) | Number::Float(_)) {
            return Ok(());
        }
        // The digits and the working copies take about a byte for each bit.
        self.afford(number.bits())?;
        self.meter.afford_digits(number.bits())
    }
}

impl Number {
    /// The bits that an exact number takes.
    pub fn bits(&self) -> usize {
        match self {
            Number::Int(value) => (i64::BITS - value.unsigned_abs().leading_zeros()) as usize,
            Number::Big(value) => value.bit_len(),
            Number::Rational(value) => value.numerator().bit_len() + value.denominator().bit_len(),
            Number::Float(_) => 0,
        }
    }
}
