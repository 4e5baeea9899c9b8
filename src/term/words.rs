//! Big integers as 64-bit words, lowest first, which is how the heap keeps them.
//!
//! `dashu`'s own words are only as wide as a pointer. So on a 32-bit target, such as WebAssembly,
//! they are joined and split on the way, and terms and results are the same everywhere.

use dashu_base::Sign;
use dashu_int::{IBig, UBig};

pub type Word = u64;

/// The same number as in these words of `dashu`'s.
#[cfg(target_pointer_width = "64")]
#[inline(always)]
pub fn joined(words: &[dashu_int::Word]) -> impl std::ops::Deref<Target = [Word]> {
    words
}

#[cfg(target_pointer_width = "32")]
pub fn joined(words: &[dashu_int::Word]) -> impl std::ops::Deref<Target = [Word]> {
    let whole = |pair: &[u32]| pair.iter().rfold(0, |high, &low| high << 32 | Word::from(low));
    words.chunks(2).map(whole).collect::<smallvec::SmallVec<[Word; 8]>>()
}

#[inline(always)]
pub fn unsigned(words: &[Word]) -> UBig {
    #[cfg(target_pointer_width = "32")]
    let words: &smallvec::SmallVec<[u32; 16]> =
        &words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect();
    UBig::from_words(words)
}

#[inline(always)]
pub fn signed(sign: Sign, words: &[Word]) -> IBig {
    IBig::from_parts(sign, unsigned(words))
}
