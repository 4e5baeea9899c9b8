//! The operations on long integers that take one pass: sums, and products and quotients by a word.
//!
//! They read their operands on the heap and write their results there. For so little work, copying
//! to and from `dashu`'s own numbers would take as long again.

use dashu_base::Sign;

use crate::term::words::Word;
use crate::term::{Atom, Heap, Term, atoms};

/// `name(left, right)` for dereferenced terms, if it is one of these operations on integers.
pub(super) fn in_one_pass(heap: &mut Heap, name: Atom, left: Term, right: Term) -> Option<Term> {
    let measure = |term: Term| match term.as_small() {
        Some(value) => Some((Sign::from(value < 0), 1)),
        None => heap.as_sign_words(term).map(|(sign, words)| (sign, words.len())),
    };
    let ((left_sign, left_length), (right_sign, right_length)) = (measure(left)?, measure(right)?);
    let (sign, length) = (left_sign * right_sign, left_length.max(right_length) + 1);
    let longer_first = if left_length < right_length { [right, left] } else { [left, right] };
    Some(match name {
        atoms::PLUS | atoms::MINUS if (sign == Sign::Positive) == (name == atoms::PLUS) => {
            heap.integer_from(left_sign, length, longer_first, add)
        }
        atoms::PLUS | atoms::MINUS => {
            let top_first = |term| heap.as_sign_words(term).map(|(_, words)| words.iter().rev());
            let is_less = match (top_first(left), top_first(right)) {
                _ if left_length != right_length => left_length < right_length,
                (Some(left), Some(right)) => left.lt(right),
                _ => return None,
            };
            let (sign, operands) =
                if is_less { (-left_sign, [right, left]) } else { (left_sign, [left, right]) };
            heap.integer_from(sign, length - 1, operands, subtract)
        }
        atoms::STAR if left_length.min(right_length) == 1 => {
            heap.integer_from(sign, length, longer_first, multiply)
        }
        atoms::DOUBLE_SLASH if right_length == 1 && right != Term::small(0) => {
            heap.integer_from(sign, left_length, [left, right], divide)
        }
        _ => return None,
    })
}

/// Applies `step`, which passes a carry on, to each pair of words. Gives the last carry.
#[inline(always)]
fn with_carry(
    [long, short]: [&[Word]; 2],
    result: &mut [Word],
    step: impl Fn(Word, Word, bool) -> (Word, bool),
) -> bool {
    // Within a chunk, the optimiser keeps the carry in the processor's flag.
    const CHUNK: usize = 8;
    let (mut carry, whole) = (false, short.len() / CHUNK * CHUNK);
    let operands = long.as_chunks::<CHUNK>().0.iter().zip(short.as_chunks::<CHUNK>().0);
    for (to, (x, y)) in result.as_chunks_mut::<CHUNK>().0.iter_mut().zip(operands) {
        (0..CHUNK).for_each(|n| (to[n], carry) = step(x[n], y[n], carry));
    }
    let mut n = whole;
    while n < short.len() || carry && n < long.len() {
        (result[n], carry) = step(long[n], short.get(n).copied().unwrap_or(0), carry);
        n += 1;
    }
    result[n..long.len()].copy_from_slice(&long[n..]);
    carry
}

#[inline(never)]
fn add(operands: [&[Word]; 2], sum: &mut [Word]) {
    sum[operands[0].len()] = with_carry(operands, sum, Word::carrying_add).into();
}

#[inline(never)]
fn subtract(operands: [&[Word]; 2], difference: &mut [Word]) {
    with_carry(operands, difference, Word::borrowing_sub);
}

#[inline(never)]
fn multiply([long, short]: [&[Word]; 2], product: &mut [Word]) {
    let (mut carry, factor) = (0, short[0]);
    if factor == 1 {
        return product[..long.len()].copy_from_slice(long);
    }
    for (to, word) in product.iter_mut().zip(long) {
        (*to, carry) = word.carrying_mul(factor, carry);
    }
    product[long.len()] = carry;
}

/// Divides two words by one by multiplying, as Möller and Granlund describe.
struct Reciprocal {
    divisor: Word,
    inverse: Word,
}

impl Reciprocal {
    /// The divisor's highest bit is set.
    #[inline(always)]
    fn of(divisor: Word) -> Reciprocal {
        let dividend = u128::from(!divisor) << 64 | u128::from(Word::MAX);
        Reciprocal { divisor, inverse: (dividend / u128::from(divisor)) as Word }
    }

    /// The quotient and the remainder. `high` is less than the divisor.
    #[inline(always)]
    fn divide(&self, high: Word, low: Word) -> (Word, Word) {
        let Reciprocal { divisor, inverse } = *self;
        let estimate = (u128::from(inverse) * u128::from(high))
            .wrapping_add(u128::from(high) << 64 | u128::from(low));
        let mut digit = ((estimate >> 64) as Word).wrapping_add(1);
        let mut rest = low.wrapping_sub(digit.wrapping_mul(divisor));
        let is_over = rest > estimate as Word;
        digit = digit.wrapping_sub(is_over.into());
        rest = std::hint::select_unpredictable(is_over, rest.wrapping_add(divisor), rest);
        if rest >= divisor {
            std::hint::cold_path();
            return (digit + 1, rest - divisor);
        }
        (digit, rest)
    }
}

#[inline(never)]
fn divide([long, short]: [&[Word]; 2], quotient: &mut [Word]) {
    let shift = short[0].leading_zeros();
    let reciprocal = Reciprocal::of(short[0] << shift);
    let shifted = |high: Word, low: Word| high << shift | low >> 1 >> (63 - shift);
    let mut rest = shifted(0, long[long.len() - 1]);
    for (n, to) in quotient.iter_mut().enumerate().rev() {
        let word = shifted(long[n], if n > 0 { long[n - 1] } else { 0 });
        (*to, rest) = reciprocal.divide(rest, word);
    }
}
