//! Products and remainders of integers of a few words, by the methods of school.
//!
//! They work on the heap. At these sizes, allocating `dashu`'s numbers would take as long as the
//! arithmetic, and modular powers and primality tests consist of little else. A product is made a
//! column at a time, so that its sums stay in registers.

use dashu_base::Sign;
use dashu_int::UBig;

use crate::term::words::{Word, joined, unsigned};
use crate::term::{Atom, Heap, Term, atoms};

/// The longest factor or divisor. Above it, allocating matters little.
const SHORT: usize = 16;

/// `$function::<N>`, where `N` is the length. With it known, the loops become straight code, which
/// is more than twice as fast.
macro_rules! for_length {
    ($length:expr, $function:ident) => {
        for_length!($length, $function, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($length:expr, $function:ident, $($n:literal)*) => {
        match $length {
            $($n => $function::<$n>,)*
            _ => $function::<SHORT>,
        }
    };
}

/// `name(left, right)` for dereferenced terms, if it is one of these operations.
pub(super) fn of_few_words(
    heap: &mut Heap,
    modulus: &mut Modulus,
    name: Atom,
    operands @ [left, right]: [Term; 2],
) -> Option<Term> {
    let ((left_sign, x), (right_sign, y)) = (heap.as_sign_words(left)?, heap.as_sign_words(right)?);
    let (sign, n, m) = (left_sign * right_sign, x.len(), y.len());
    let is_reducible = sign == Sign::Positive && m <= SHORT && (m..=2 * m).contains(&n);
    Some(match name {
        atoms::STAR if n <= SHORT && left == right => {
            heap.integer_from(sign, 2 * n, operands, for_length!(n, square))
        }
        atoms::STAR if n.min(m) > 1 && n.max(m) <= SHORT => {
            heap.integer_from(sign, 2 * n.max(m), operands, for_length!(n.max(m), multiply))
        }
        atoms::MOD if is_reducible && modulus.is_prepared_for(y) => {
            heap.integer_from(left_sign, m + 1, operands, |[x, _], to| {
                for_length!(m, reduce)(modulus, x, to)
            })
        }
        _ => return None,
    })
}

/// Adds `x[i] * y[n - i]` to `carry` for each such `i` below `end`. Gives the lowest word, and leaves
/// the rest for the next column.
#[inline(always)]
fn column(carry: &mut u128, [x, y]: [&[Word]; 2], n: usize, end: usize) -> Word {
    let mut low = *carry as Word;
    *carry >>= Word::BITS;
    for i in (n + 1).saturating_sub(y.len())..end.min(x.len()) {
        let high;
        (low, high) = x[i].carrying_mul(y[n - i], low);
        *carry += u128::from(high);
    }
    low
}

/// Fills `to` with the words of a product from the `first` up, without the carry from those below.
/// With `ABOVE_DIAGONAL`, it takes only the products `x[i] * y[j]` with `i < j`.
#[inline(always)]
fn columns<const ABOVE_DIAGONAL: bool>(x: &[Word], y: &[Word], first: usize, to: &mut [Word]) {
    let mut carry = 0;
    // The optimiser would not unroll a loop this large.
    macro_rules! each {
        ($($k:literal)*) => {$(
            if let (n, Some(to)) = (first + $k, to.get_mut($k)) {
                *to = column(&mut carry, [x, y], n, if ABOVE_DIAGONAL { n.div_ceil(2) } else { n + 1 });
            }
        )*};
    }
    each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
}

#[inline(always)]
fn padded<const N: usize>(words: &[Word]) -> [Word; N] {
    let mut all = [0; N];
    all[..words.len()].copy_from_slice(words);
    all
}

fn multiply<const N: usize>([x, y]: [&[Word]; 2], product: &mut [Word]) {
    columns::<false>(&padded::<N>(x), &padded::<N>(y), 0, &mut product[..2 * N]);
}

/// Each product of two different words is made once, and their sum doubled.
fn square<const N: usize>([x, _]: [&[Word]; 2], product: &mut [Word]) {
    let (x, product) = (&x[..N], &mut product[..2 * N]);
    columns::<true>(x, x, 0, product);
    let (mut shifted_out, mut carry) = (0, false);
    for (pair, word) in product.as_chunks_mut().0.iter_mut().zip(x) {
        let ([low, high], (own_low, own_high)) = (*pair, word.carrying_mul(*word, 0));
        (pair[0], carry) = (low << 1 | shifted_out).carrying_add(own_low, carry);
        (pair[1], carry) = (high << 1 | low >> 63).carrying_add(own_high, carry);
        shifted_out = high >> 63;
    }
}

/// The latest divisor. One that is used again gets a reciprocal, for Barrett's reduction.
#[derive(Default)]
pub(super) struct Modulus {
    words: Vec<Word>,
    /// One word longer, or empty.
    reciprocal: Vec<Word>,
}

impl Modulus {
    #[inline]
    fn is_prepared_for(&mut self, divisor: &[Word]) -> bool {
        if self.words != divisor {
            divisor.clone_into(&mut self.words);
            self.reciprocal.clear();
        } else if self.reciprocal.is_empty() {
            let scale = (UBig::ONE << (128 * divisor.len())) - UBig::ONE;
            self.reciprocal.extend_from_slice(&joined((scale / unsigned(divisor)).as_words()));
        }
        !self.reciprocal.is_empty()
    }
}

/// The divisor has `N` words, `x` at most twice as many, and `rest` one more than `N`.
fn reduce<const N: usize>(modulus: &Modulus, x: &[Word], rest: &mut [Word]) {
    let (divisor, rest) = (&modulus.words[..N], &mut rest[..=N]);
    let (x, mut estimate) = (padded::<{ 2 * SHORT }>(x), [0; SHORT + 3]);
    // Leaving out the lower columns makes the quotient a few units too small at most.
    columns::<false>(&x[N - 1..2 * N], &modulus.reciprocal[..=N], N - 1, &mut estimate[..N + 3]);
    columns::<false>(&estimate[2..N + 3], divisor, 0, rest);
    let mut borrow = false;
    for (to, word) in rest.iter_mut().zip(x) {
        (*to, borrow) = word.borrowing_sub(*to, borrow);
    }
    while rest[N] != 0 || rest[..N].iter().rev().ge(divisor.iter().rev()) {
        borrow = false;
        for (to, &word) in rest.iter_mut().zip(divisor) {
            (*to, borrow) = to.borrowing_sub(word, borrow);
        }
        rest[N] -= Word::from(borrow);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn number() -> impl Strategy<Value = Vec<Word>> {
        let word = prop_oneof![any::<Word>(), Just(0), Just(1), Just(1 << 63), Just(Word::MAX)];
        let words = prop::collection::vec(word, 1..=SHORT);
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
            let run = |length, method: &dyn Fn(&mut [Word])| {
                let mut result = vec![0; length];
                method(&mut result);
                UBig::from_words(&result)
            };
            let [a, b, c] = [&x, &y, &z].map(|words| UBig::from_words(words));
            prop_assert_eq!(run(2 * SHORT, &|to| for_length!(x.len().max(y.len()), multiply)([&x, &y], to)), &a * &b);
            prop_assert_eq!(run(2 * x.len(), &|to| for_length!(x.len(), square)([&x, &x], to)), a.sqr());
            let mut modulus = Modulus::default();
            prop_assert!(!modulus.is_prepared_for(&z) && modulus.is_prepared_for(&z));
            let full = (UBig::ONE << (128 * z.len())) - UBig::ONE;
            for dividend in [a.clone(), &a * &b, &a * &c, &a * &c - UBig::ONE, c.sqr(), full] {
                let words = dividend.as_words();
                if (z.len()..=2 * z.len()).contains(&words.len()) {
                    prop_assert_eq!(run(z.len() + 1, &|to| for_length!(z.len(), reduce)(&modulus, words, to)), &dividend % &c);
                }
            }
        }
    }
}
