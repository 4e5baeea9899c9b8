//! Numbers as text, in both directions.

use std::fmt::Write;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::ReadOptions;
use super::chars::{char_at, foreign_digit, is_layout, is_name_char, starts_number};
use super::problem::{Failure, Problem};
use super::quoting::read_escape;
use crate::term::Number;

const EXPONENT_BITS: u64 = 0x7ff << 52;
const ONE_BITS: u64 = 0x3ff << 52;

/// The number that a whole text spells, with an optional sign and no layout.
pub fn parse_number(text: &str) -> Option<Number> {
    let start = usize::from(text.starts_with(['+', '-']));
    if !starts_number(text, start) {
        return None;
    }
    let (number, end) =
        read_number(text, start, text.starts_with('-'), &ReadOptions::default()).ok()?;
    (end == text.len()).then_some(number)
}

/// Reads the number whose first digit is at `start`, and gives its end.
pub(super) fn read_number(
    text: &str,
    start: usize,
    negative: bool,
    options: &ReadOptions,
) -> Result<(Number, usize), Failure> {
    let (number, end) = if text.as_bytes()[start].is_ascii() {
        read_unsigned(text, start, options)?
    } else {
        let (ascii, end) = foreign_numeral(text, start);
        let read = read_unsigned(&ascii, 0, options);
        (read.map_err(|_| Problem::IllegalNumber.at(start..end))?.0, end)
    };
    let signed = match number {
        _ if !negative => number,
        Number::Int(value) => Number::Int(-value),
        Number::Big(value) => (-value).into(),
        Number::Rational(value) => (-*value).into(),
        Number::Float(value) => Number::Float(-value),
    };
    Ok((signed, end))
}

/// The number at `start`, whose digits are those of one script other than ASCII: its spelling in
/// ASCII, and its end.
#[cold]
pub(super) fn foreign_numeral(text: &str, start: usize) -> (String, usize) {
    let zero_of = |c: char| Some(c as u32 - foreign_digit(c)?);
    let zero = char_at(text, start).and_then(zero_of).unwrap_or_default();
    // A point, an exponent's letter and its sign are the most marks that a number has.
    let mut marks = 0;
    let transcribe = |c: char| match c {
        '_' => Some(c),
        '.' | 'e' | 'E' | 'r' | '+' | '-' => {
            marks += 1;
            (marks <= 3).then_some(c)
        }
        _ => char::from_digit((c as u32).checked_sub(zero)?, 10),
    };
    let mut ascii: String = text[start..].chars().map_while(transcribe).collect();
    ascii.truncate(scan_numeral(&ascii, 0, false).1);
    let end = start + text[start..].chars().take(ascii.len()).map(char::len_utf8).sum::<usize>();
    (ascii, end)
}

fn is_digit_at(text: &str, at: usize, radix: u32) -> bool {
    text.as_bytes().get(at).is_some_and(|&byte| char::from(byte).is_digit(radix))
}

fn digits_end(text: &str, mut at: usize, radix: u32) -> usize {
    while is_digit_at(text, at, radix) {
        at += 1;
    }
    at
}

/// The form in which a number is written.
pub(super) enum Numeral {
    /// `digits` is the offset after any prefix such as `0x` or `16'`.
    Integer {
        digits: usize,
        radix: u32,
    },
    /// `divider` is the offset of the `r` or the `/`.
    Rational {
        divider: usize,
    },
    /// `suffix` is where an `Inf` or a `NaN` starts, or else the end.
    Float {
        suffix: usize,
    },
    Character(char),
    Illegal,
}

/// The form and the end of the number whose first digit is at `start`.
pub(super) fn scan_numeral(text: &str, start: usize, escapes: bool) -> (Numeral, usize) {
    let integer =
        |digits, radix| (Numeral::Integer { digits, radix }, groups_end(text, digits, radix));
    let end = digits_end(text, start, 10);
    let digits = &text[start..end];
    match text.as_bytes().get(end) {
        Some(b'\'') if digits == "0" => return scan_character(text, start, escapes),
        Some(b'\'') => match digits.parse() {
            Ok(radix @ 2..=36) if is_digit_at(text, end + 1, radix) => {
                return integer(end + 1, radix);
            }
            _ => {}
        },
        Some(letter @ (b'x' | b'o' | b'b')) if digits == "0" => {
            let radix = match letter {
                b'x' => 16,
                b'o' => 8,
                _ => 2,
            };
            if !is_digit_at(text, end + 1, radix) {
                return (Numeral::Illegal, end + 1);
            }
            return integer(end + 1, radix);
        }
        Some(b'.') if is_digit_at(text, end + 1, 10) => {
            return scan_float(text, start, digits_end(text, end + 1, 10));
        }
        Some(b'e' | b'E') if exponent_end(text, end) > end => return scan_float(text, start, end),
        _ => {}
    }
    let (whole, end) = integer(start, 10);
    if text.as_bytes().get(end) == Some(&b'r') && is_digit_at(text, end + 1, 10) {
        return (Numeral::Rational { divider: end }, groups_end(text, end + 1, 10));
    }
    (whole, end)
}

fn read_unsigned(
    text: &str,
    start: usize,
    options: &ReadOptions,
) -> Result<(Number, usize), Failure> {
    let (numeral, end) = match scan_numeral(text, start, options.character_escapes) {
        (Numeral::Integer { digits, .. }, end)
            if options.natural_rationals
                && digits == start
                && text[end..].starts_with('/')
                && is_digit_at(text, end + 1, 10) =>
        {
            (Numeral::Rational { divider: end }, groups_end(text, end + 1, 10))
        }
        scanned => scanned,
    };
    let illegal = || Problem::IllegalNumber.at(start..end);
    let number = match numeral {
        Numeral::Integer { digits, radix } => integer_value(&text[digits..end], radix),
        Numeral::Rational { divider } => {
            let part = |digits| integer_value(digits, 10).to_rational();
            match (part(&text[start..divider]), part(&text[divider + 1..end])) {
                (Some(above), Some(below)) if !below.is_zero() => {
                    RBig::from_parts_signed(above.trunc(), below.trunc()).into()
                }
                _ => return Err(illegal()),
            }
        }
        Numeral::Float { suffix } => {
            let value: f64 = text[start..suffix].parse().map_err(|_| illegal())?;
            Number::Float(match &text[suffix..end] {
                "Inf" => f64::INFINITY,
                "NaN" => f64::from_bits(value.to_bits() | EXPONENT_BITS),
                _ if value.is_infinite() => return Err(Problem::FloatOverflow.at(start..end)),
                _ => value,
            })
        }
        Numeral::Character(character) => Number::Int(character as i64),
        Numeral::Illegal => return Err(illegal()),
    };
    Ok((number, end))
}

/// Scans `0'c`.
fn scan_character(text: &str, start: usize, escapes: bool) -> (Numeral, usize) {
    let at = start + 2;
    let (character, end) = match char_at(text, at) {
        Some('\\') if escapes => read_escape(text, at).unwrap_or((None, at + 1)),
        Some('\'') if text[at + 1..].starts_with('\'') => (Some('\''), at + 2),
        other => (other, at + other.map_or(0, char::len_utf8)),
    };
    (character.map_or(Numeral::Illegal, Numeral::Character), end)
}

/// The end of some digits, which may be in groups: `1_000_000` or `1 000 000`. Only decimal
/// groups after a space must be of three, so that `[1 2]` is reported as a missing comma.
fn groups_end(text: &str, start: usize, radix: u32) -> usize {
    let mut end = digits_end(text, start, radix);
    loop {
        let group = match text.as_bytes().get(end) {
            Some(b'_') => text.len() - text[end + 1..].trim_start_matches(is_layout).len(),
            Some(b' ') if radix < 10 => end + 1,
            Some(b' ') if radix == 10 && digits_end(text, end + 1, 10) == end + 4 => end + 1,
            _ => break,
        };
        if !is_digit_at(text, group, radix) {
            break;
        }
        end = digits_end(text, group, radix);
    }
    end
}

fn integer_value(groups: &str, radix: u32) -> Number {
    let digits = || groups.chars().filter(|c| c.is_digit(radix));
    let small = digits().try_fold(0_i64, |value, digit| {
        value.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into())
    });
    let big = || UBig::from_str_radix(&digits().collect::<String>(), radix).unwrap_or_default();
    small.map_or_else(|| IBig::from(big()).into(), Number::Int)
}

/// The end of the exponent at `at`, or `at` if there is none.
fn exponent_end(text: &str, at: usize) -> usize {
    let first = match text.as_bytes()[at..] {
        [b'e' | b'E', b'+' | b'-', ..] => at + 2,
        [b'e' | b'E', ..] => at + 1,
        _ => return at,
    };
    if is_digit_at(text, first, 10) { digits_end(text, first, 10) } else { at }
}

fn scan_float(text: &str, start: usize, fraction_end: usize) -> (Numeral, usize) {
    let suffix = exponent_end(text, fraction_end);
    let follows = |word| {
        text[suffix..].strip_prefix(word).is_some_and(|rest| !rest.starts_with(is_name_char))
    };
    // A NaN's payload is written as the fraction of a float between 1 and 2.
    let is_payload = || text[start..suffix].parse().is_ok_and(|it: f64| it > 1.0 && it < 2.0);
    let is_special = follows("Inf") || follows("NaN") && is_payload();
    (Numeral::Float { suffix }, suffix + if is_special { 3 } else { 0 })
}

/// Appends a number as `write/1` shows it.
pub fn format_number(number: &Number, out: &mut String) {
    let _ = match number {
        Number::Int(value) => write!(out, "{value}"),
        Number::Big(value) => write!(out, "{value}"),
        Number::Rational(value) => write!(out, "{}r{}", value.numerator(), value.denominator()),
        Number::Float(value) => return format_float(*value, out),
    };
}

/// Appends the shortest text that reads back as this float.
fn format_float(value: f64, out: &mut String) {
    if value.is_nan() {
        // The payload is shown as the fraction of a float between 1 and 2.
        format_float(f64::from_bits(value.to_bits() & ((1 << 52) - 1) | ONE_BITS), out);
        return out.push_str("NaN");
    }
    if value.is_infinite() {
        return out.push_str(if value < 0.0 { "-1.0Inf" } else { "1.0Inf" });
    }
    let start = out.len();
    // Large values take an exponent only once they are whole.
    if value == 0.0 || value.abs() >= 1e-4 && (value.abs() < 1e15 || value.fract() != 0.0) {
        let _ = write!(out, "{value}");
        if !out[start..].contains('.') {
            out.push_str(".0");
        }
        return;
    }
    let text = format!("{value:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let fraction = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    let _ = write!(out, "{mantissa}{fraction}e{sign}{exponent}");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Option<String> {
        let mut out = String::new();
        format_number(&parse_number(text)?, &mut out);
        Some(out)
    }

    #[test]
    fn numbers_read_and_print() {
        for (text, expected) in [
            ("-9223372036854775808", "-9223372036854775808"),
            ("+1 000_000", "1000000"),
            ("0xffffffffffffffffff", "4722366482869645213695"),
            ("36'Zz", "1295"),
            ("0'\\n", "10"),
            ("-2r4", "-1r2"),
            ("1234567890123456.5", "1234567890123456.5"),
            ("4r2", "2"),
            ("1e15", "1.0e+15"),
            ("0.00001", "1.0e-5"),
            ("-0.0", "-0.0"),
            ("-1.0Inf", "-1.0Inf"),
            ("1.5NaN", "1.5NaN"),
        ] {
            assert_eq!(shown(text).as_deref(), Some(expected));
        }
    }

    #[test]
    fn other_text_is_no_number() {
        for text in ["", "-", "- 1", "1.", ".5", "1e", "1e999", "0x", "1r0", "0'", "1 2", "1_", "é"]
        {
            assert_eq!(parse_number(text), None, "{text}");
        }
    }
}
