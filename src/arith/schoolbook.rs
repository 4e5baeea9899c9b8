//! Products and remainders of integers of a few words, by the methods of school.
//!
//! They work on the heap. At these sizes, allocating `dashu`'s numbers would take as long as the
//! arithmetic, and modular powers and primality tests consist of little else.

use dashu_base::Sign;
use dashu_int::Word;

use super::linear::Reciprocal;
use crate::term::{Atom, Heap, Term, atoms};

/// The longest factor or divisor. Above it, `dashu` has better methods.
const SHORT: usize = 24;

/// `name(left, right)` for dereferenced terms, if it is one of these operations.
pub(super) fn of_few_words(heap: &mut Heap, name: Atom, left: Term, right: Term) -> Option<Term> {
    let measure = |term| heap.as_sign_words(term).map(|(sign, words)| (sign, words.len()));
    let ((left_sign, n), (right_sign, m)) = (measure(left)?, measure(right)?);
    let (sign, operands) = (left_sign * right_sign, [left, right]);
    Some(match name {
        atoms::STAR if n <= SHORT && left == right => {
            heap.integer_from(sign, 2 * n, operands, square)
        }
        atoms::STAR if n.max(m) <= SHORT => heap.integer_from(sign, n + m, operands, multiply),
        atoms::MOD
            if sign == Sign::Positive
                && (2..=SHORT).contains(&m)
                && (m..=2 * SHORT).contains(&n) =>
        {
            heap.integer_from(left_sign, m, operands, remainder)
        }
        _ => return None,
    })
}

/// Adds `words` times `factor` to as many words of `sum`, and gives the carry.
#[inline(always)]
fn add_row(sum: &mut [Word], words: &[Word], factor: Word) -> Word {
    let mut carry = 0;
    for (to, word) in sum.iter_mut().zip(words) {
        (*to, carry) = word.carrying_mul_add(factor, carry, *to);
    }
    carry
}

/// The result starts as zeros, here and below.
fn multiply([x, y]: [&[Word]; 2], product: &mut [Word]) {
    for (n, &factor) in y.iter().enumerate() {
        product[n + x.len()] = add_row(&mut product[n..], x, factor);
    }
}

/// Each product of two different words is made once, and their sum doubled.
fn square([x, _]: [&[Word]; 2], product: &mut [Word]) {
    for n in 1..x.len() {
        product[n + x.len() - 1] = add_row(&mut product[2 * n - 1..], &x[n..], x[n - 1]);
    }
    let (mut shifted_out, mut carry) = (0, false);
    for (pair, word) in product.as_chunks_mut().0.iter_mut().zip(x) {
        let ([low, high], (own_low, own_high)) = (*pair, word.carrying_mul(*word, 0));
        (pair[0], carry) = (low << 1 | shifted_out).carrying_add(own_low, carry);
        (pair[1], carry) = (high << 1 | low >> 63).carrying_add(own_high, carry);
        shifted_out = high >> 63;
    }
}

/// Writes the words, shifted left, and one more for what is shifted out.
#[inline(always)]
fn shift_into(to: &mut [Word], words: &[Word], shift: u32) {
    let mut below = 0;
    for (to, &word) in to.iter_mut().zip(words) {
        (*to, below) = (word << shift | below, word >> 1 >> (63 - shift));
    }
    to[words.len()] = below;
}

/// Knuth's algorithm D. To subtract a multiple of the divisor, it adds one of its complement.
fn remainder([x, y]: [&[Word]; 2], result: &mut [Word]) {
    let (m, shift) = (y.len(), y[y.len() - 1].leading_zeros());
    let (mut rest, mut divisor, mut complement) = ([0; 2 * SHORT + 1], [0; SHORT + 1], [0; SHORT]);
    shift_into(&mut rest, x, shift);
    shift_into(&mut divisor, y, shift);
    let mut borrow = false;
    for (to, &word) in complement.iter_mut().zip(&divisor[..m]) {
        (*to, borrow) = Word::borrowing_sub(0, word, borrow);
    }
    let (top, second) = (divisor[m - 1], divisor[m - 2]);
    let reciprocal = Reciprocal::of(top);
    for at in (0..=x.len() - m).rev() {
        let window = &mut rest[at..=at + m];
        // The estimate is at most two too large.
        let mut digit = Word::MAX;
        if window[m] < top {
            let left;
            (digit, left) = reciprocal.divide(window[m], window[m - 1]);
            let (low, high) = digit.carrying_mul(second, 0);
            digit -= Word::from((high, low) > (left, window[m - 2]));
        }
        let carry = add_row(window, &complement[..m], digit);
        let mut excess = window[m].wrapping_add(carry).wrapping_sub(digit);
        while excess != 0 {
            excess = excess.wrapping_add(add_row(window, &divisor[..m], 1));
        }
    }
    rest[m] = 0;
    for (to, pair) in result.iter_mut().zip(rest.windows(2)) {
        *to = pair[0] >> shift | pair[1] << 1 << (63 - shift);
    }
}

#[cfg(test)]
mod tests {
    use dashu_int::UBig;
    use proptest::prelude::*;

    use super::*;

    fn number() -> impl Strategy<Value = Vec<Word>> {
        let word = prop_oneof![any::<Word>(), Just(0), Just(1), Just(1 << 63), Just(Word::MAX)];
        let words = prop::collection::vec(word, 2..=SHORT);
        words.prop_filter("no leading zero", |words| words.last() != Some(&0))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_methods_agree_with_dashu(x in number(), y in number(), z in number()) {
            let run = |method: fn([&[Word]; 2], &mut [Word]), operands: [&[Word]; 2], length| {
                let mut result = vec![0; length];
                method(operands, &mut result);
                UBig::from_words(&result)
            };
            let [a, b, c] = [&x, &y, &z].map(|words| UBig::from_words(words));
            prop_assert_eq!(run(multiply, [&x, &y], x.len() + y.len()), &a * &b);
            prop_assert_eq!(run(square, [&x, &x], 2 * x.len()), a.sqr());
            for dividend in [a.clone(), &a * &b, &a * &c, &a * &c - UBig::ONE] {
                if dividend.as_words().len() >= z.len() {
                    prop_assert_eq!(run(remainder, [dividend.as_words(), &z], z.len()), &dividend % &c);
                }
            }
        }
    }
}
