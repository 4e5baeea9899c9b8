//! Numbers as `format` writes them. Floats round as C's `printf` does; the others are exact, with
//! halves rounded away from zero.

use std::fmt::Write;

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};

use crate::term::{Number, Ratio};

/// No float has more digits than this, and Rust's formatter refuses very long precisions.
const FLOAT_DIGITS: usize = 1100;

fn zeros(count: usize, out: &mut String) {
    out.extend(std::iter::repeat_n('0', count));
}

/// Writes `digits` with a point `decimals` from the right, and the whole part in groups.
fn place_point(digits: &str, decimals: usize, groups: Option<(usize, char)>, out: &mut String) {
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    if whole.is_empty() {
        out.push('0');
    }
    for (n, digit) in whole.chars().enumerate() {
        if let Some((size, separator)) = groups
            && n > 0
            && (whole.len() - n).checked_rem(size) == Some(0)
        {
            out.push(separator);
        }
        out.push(digit);
    }
    if decimals > 0 {
        out.push('.');
        zeros(decimals - fraction.len(), out);
        out.push_str(fraction);
    }
}

/// `~Nd`, `~ND` and `~NI`.
pub fn integer(value: &IBig, decimals: usize, groups: Option<(usize, char)>, out: &mut String) {
    if *value < IBig::ZERO {
        out.push('-');
    }
    place_point(&value.unsigned_abs().to_string(), decimals, groups, out);
}

/// `|value| * 10^power`, rounded.
fn scaled(value: &Ratio, power: i64) -> UBig {
    let scale = UBig::from(10u8).pow(power.unsigned_abs() as usize);
    let (top, bottom) = (value.numerator().unsigned_abs(), value.denominator().clone());
    let (top, bottom) = if power < 0 { (top, bottom * scale) } else { (top * scale, bottom) };
    (top * 2u8 + &bottom) / (bottom * 2u8)
}

/// Writes the sign, and returns `false` after writing an infinity or NaN in full.
fn begin(number: &Number, out: &mut String) -> bool {
    let (is_negative, special) = match number {
        Number::Float(value) if value.is_nan() => (false, "nan"),
        Number::Float(value) if value.is_infinite() => (*value < 0.0, "inf"),
        Number::Float(value) => (value.is_sign_negative(), ""),
        _ => (number.standard_order(&Number::Int(0)).is_lt(), ""),
    };
    out.push_str(if is_negative { "-" } else { "" });
    out.push_str(special);
    special.is_empty()
}

/// `~Nf`.
pub fn fixed(number: &Number, decimals: usize, out: &mut String) {
    if !begin(number, out) {
        return;
    }
    if let Number::Float(value) = number {
        let _ = write!(out, "{:.*}", decimals.min(FLOAT_DIGITS), value.abs());
        return zeros(decimals.saturating_sub(FLOAT_DIGITS), out);
    }
    let exact = number.to_rational().unwrap_or_default();
    place_point(&scaled(&exact, decimals as i64).to_string(), decimals, None, out);
}

/// The first `decimals + 1` significant digits of a finite number, and the first's power of ten.
fn significant(number: &Number, decimals: usize) -> (String, i64) {
    if let Number::Float(value) = number {
        let text = format!("{:.*e}", decimals.min(FLOAT_DIGITS), value.abs());
        let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
        let mut digits = mantissa.replace('.', "");
        zeros(decimals.saturating_sub(FLOAT_DIGITS), &mut digits);
        return (digits, exponent.parse().unwrap_or(0));
    }
    let exact = number.to_rational().unwrap_or_default();
    if exact.is_zero() {
        return ("0".repeat(decimals + 1), 0);
    }
    let power = |part: &UBig| part.ilog(&UBig::from(10u8)) as i64;
    let mut exponent = power(&exact.numerator().unsigned_abs()) - power(exact.denominator()) - 1;
    loop {
        let digits = scaled(&exact, decimals as i64 - exponent).to_string();
        if digits.len() <= decimals + 1 {
            return (digits, exponent);
        }
        exponent += 1;
    }
}

fn push_exponent(exponent: i64, out: &mut String) {
    let _ = write!(out, "e{exponent:+03}");
}

/// `~Ne`.
pub fn scientific(number: &Number, decimals: usize, out: &mut String) {
    if begin(number, out) {
        let (digits, exponent) = significant(number, decimals);
        place_point(&digits, decimals, None, out);
        push_exponent(exponent, out);
    }
}

/// `~Ng`: `precision` significant digits without trailing zeros, with an exponent only if needed.
pub fn general(number: &Number, precision: usize, out: &mut String) {
    if !begin(number, out) {
        return;
    }
    let last = precision.max(1) as i64 - 1;
    let (digits, exponent) = significant(number, last as usize);
    let is_plain = (-4..=last).contains(&exponent);
    let decimals = if is_plain { last - exponent } else { last } as usize;
    place_point(&digits, decimals, None, out);
    if decimals > 0 {
        out.truncate(out.trim_end_matches('0').trim_end_matches('.').len());
    }
    if !is_plain {
        push_exponent(exponent, out);
    }
}
