//! The common operations on integers that are not small, straight from term to term.
//!
//! Hashes, random generators and modular powers pass 64 bits only briefly, so two words are
//! computed in registers. Whatever is unusual is left to `Evaluator::binary`.

use dashu_base::Sign;
use dashu_int::IBig;

use super::Evaluator;
use super::basic::afford_bits;
use super::linear::in_one_pass;
use super::schoolbook::of_few_words;
use super::word::remainder;
use crate::term::{Atom, Heap, Term, atoms};

/// `name(left, right)` for dereferenced terms; none if the general way is needed.
#[inline]
pub fn wide_operation(
    evaluator: &mut Evaluator,
    heap: &mut Heap,
    name: Atom,
    left: Term,
    right: Term,
) -> Option<Term> {
    if let (Some(x), Some(y)) = (two_words(heap, left), two_words(heap, right)) {
        return in_registers(name, x, y).map(|value| heap.wide_integer(value));
    }
    if let Some(result) = of_few_words(heap, &mut evaluator.modulus, name, [left, right]) {
        return Some(result);
    }
    if let Some(value) = in_place(heap, name, left, right) {
        return Some(Term::small(value as i64));
    }
    let is_common =
        matches!(name, atoms::PLUS | atoms::MINUS | atoms::STAR | atoms::DOUBLE_SLASH | atoms::MOD);
    if !is_common {
        return None;
    }
    let (x, y) = (bit_room(heap, left)?, bit_room(heap, right)?);
    afford_bits(heap, x + y).ok()?;
    match name {
        atoms::PLUS | atoms::MINUS => {}
        atoms::STAR => heap.meter.afford_products(1.0, x, y).ok()?,
        _ => heap.meter.afford_division(x, y).ok()?,
    }
    if let Some(result) = in_one_pass(heap, name, left, right) {
        return Some(result);
    }
    let x = many_words(heap, left);
    if name == atoms::STAR && left == right {
        return Some(heap.big(&x.sqr().into()));
    }
    let y = many_words(heap, right);
    Some(heap.big(&match name {
        atoms::PLUS => x + y,
        atoms::MINUS => x - y,
        atoms::STAR => x * y,
        _ if y.is_zero() => return None,
        atoms::DOUBLE_SLASH => x / y,
        _ if x.sign() == y.sign() => x % y,
        _ => return None,
    }))
}

/// What can be read off a long positive integer where it lies, given a small one that is not negative.
/// A program that uses an integer as a set of bits would otherwise copy it for each bit.
#[inline]
pub(super) fn in_place(heap: &Heap, name: Atom, left: Term, right: Term) -> Option<u64> {
    let swapped = name == atoms::BIT_AND && left.as_small().is_some();
    let (long, short) = if swapped { (right, left) } else { (left, right) };
    let (Sign::Positive, words) = heap.as_sign_words(long)? else { return None };
    let short = u64::try_from(short.as_small()?).ok()?;
    match name {
        atoms::BIT_AND => Some(words[0] & short),
        atoms::GETBIT => {
            let word = usize::try_from(short / 64).ok().and_then(|at| words.get(at));
            Some(word.map_or(0, |word| word >> (short % 64) & 1))
        }
        atoms::MOD | atoms::REM if short.is_power_of_two() => Some(words[0] & (short - 1)),
        atoms::MOD | atoms::REM => {
            heap.meter.charge(words.len());
            remainder(words, short)
        }
        _ => None,
    }
}

#[inline(always)]
fn two_words(heap: &Heap, term: Term) -> Option<i128> {
    if let Some(value) = term.as_small() {
        return Some(value.into());
    }
    let (sign, size) = match heap.as_sign_words(term)? {
        (sign, &[low]) => (sign, i128::from(low)),
        (sign, &[low, high]) => {
            (sign, i128::from(i64::try_from(high).ok()?) << 64 | i128::from(low))
        }
        _ => return None,
    };
    Some(if sign == Sign::Negative { -size } else { size })
}

#[inline(always)]
fn in_registers(name: Atom, x: i128, y: i128) -> Option<i128> {
    match name {
        atoms::PLUS => x.checked_add(y),
        atoms::MINUS => x.checked_sub(y),
        atoms::STAR => x.checked_mul(y),
        atoms::DOUBLE_SLASH => x.checked_div(y),
        atoms::REM => x.checked_rem(y),
        atoms::MOD if y > 0 => Some(x.rem_euclid(y)),
        atoms::DIV if y > 0 => Some(x.div_euclid(y)),
        atoms::BIT_AND => Some(x & y),
        atoms::BIT_OR => Some(x | y),
        atoms::XOR => Some(x ^ y),
        atoms::SHIFT_RIGHT => x.checked_shr(y.try_into().ok()?),
        atoms::SHIFT_LEFT => x.checked_shl(y.try_into().ok()?).filter(|shifted| shifted >> y == x),
        _ => None,
    }
}

/// The bits that an integer's words hold; none for another term.
#[inline(always)]
fn bit_room(heap: &Heap, term: Term) -> Option<usize> {
    let words = if term.as_small().is_some() { 1 } else { heap.as_sign_words(term)?.1.len() };
    Some(64 * words)
}

#[inline(always)]
fn many_words(heap: &Heap, integer: Term) -> IBig {
    match heap.as_sign_words(integer) {
        Some((sign, words)) => crate::term::words::signed(sign, words),
        None => integer.small_value().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Number;

    #[test]
    fn the_short_cut_agrees_with_the_general_way() {
        let powers =
            [0, 1, 6, 7, 60, 63, 64, 126, 127, 128, 200, 3000].map(|bits| IBig::ONE << bits);
        let sizes = powers.iter().flat_map(|power| [power - 1, power.clone(), power + 1]);
        let numbers: Vec<Number> =
            sizes.flat_map(|size: IBig| [(-&size).into(), size.into()]).collect();
        let (mut heap, mut evaluator) = (Heap::default(), Evaluator::default());
        let terms: Vec<Term> = numbers.iter().map(|number| heap.number(number)).collect();
        let mut taken = 0;
        for name in "+ - * // rem mod div /\\ \\/ xor << >> getbit".split(' ') {
            let name = heap.atoms.intern(name);
            for (i, j) in (0..terms.len()).flat_map(|i| (0..terms.len()).map(move |j| (i, j))) {
                let Some(quick) =
                    wide_operation(&mut evaluator, &mut heap, name, terms[i], terms[j])
                else {
                    continue;
                };
                let general = evaluator.binary(&heap, name, numbers[i].clone(), numbers[j].clone());
                let general = heap.number(&general.unwrap());
                assert!(
                    heap.identical(quick, general),
                    "{name:?} {:?} {:?}",
                    numbers[i],
                    numbers[j]
                );
                taken += 1;
            }
        }
        assert!(taken > 20_000);
    }
}
