//! The remainder of a long integer by one word, and the greatest common divisor that uses it.
//!
//! Dividing takes a word at a time, each step waiting for the last. A remainder alone can be summed
//! from products that do not wait for each other, which is several times as fast.

use dashu_base::Gcd;
use dashu_int::{IBig, UBig};

use crate::term::words::{Word, joined};

/// The words that are folded into the sum at each step.
const STRIDE: usize = 8;
/// Below this many words, preparing costs more than it saves.
const LONG: usize = 40;

/// The number with these words, lowest first, modulo `divisor`. None unless the number is long, and
/// the divisor is positive and leaves four bits for the carries of a sum.
pub(super) fn remainder(words: &[Word], divisor: Word) -> Option<Word> {
    if words.len() < LONG || !(1..1 << 60).contains(&divisor) {
        return None;
    }
    let reduced = |value: u128| (value % u128::from(divisor)) as Word;
    // What a unit in each of the first places is worth, modulo the divisor.
    let mut worth = [1; STRIDE + 2];
    for place in 1..worth.len() {
        worth[place] = reduced(u128::from(worth[place - 1]) << Word::BITS);
    }
    let weigh = |words: &[Word], worth: &[Word]| -> u128 {
        words.iter().zip(worth).map(|(&word, &worth)| u128::from(word) * u128::from(worth)).sum()
    };
    let (strides, top) = words.as_chunks::<STRIDE>();
    Some(reduced(strides.iter().rfold(weigh(top, &worth), |sum, stride| {
        weigh(stride, &worth) + weigh(&[sum as Word, (sum >> Word::BITS) as Word], &worth[STRIDE..])
    })))
}

pub(super) fn gcd(x: &IBig, y: &IBig) -> UBig {
    match (&*joined(x.as_sign_words().1), &*joined(y.as_sign_words().1)) {
        ([], []) => UBig::ZERO,
        ([1], _) | (_, [1]) => UBig::ONE,
        (&[word], words) | (words, &[word]) => {
            remainder(words, word).map_or_else(|| x.gcd(y), |rest| word.gcd(rest).into())
        }
        _ => x.gcd(y),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_agrees_with_dividing() {
        for length in LONG..LONG + STRIDE + 1 {
            let full = (UBig::ONE << (64 * length)) - UBig::ONE;
            for number in [UBig::from(3_u8).pow(41 * length), full] {
                for divisor in [1, 2, 10, 1_000_003, 1 << 59, (1 << 60) - 93, (1 << 60) - 1] {
                    assert_eq!(remainder(number.as_words(), divisor), Some(&number % divisor));
                }
            }
        }
    }
}
