//! Floats, big integers, rationals and strings: a header and raw bytes on the heap.
//!
//! Invariant: equal values have equal cells, padding included, so boxes compare as memory.

use std::cmp::Ordering;

use dashu_base::Sign;
use dashu_int::{IBig, UBig};

use super::words::{self, Word, joined};
use super::{Heap, Number, Ratio, Tag, Term};

const FLOAT: u8 = 0;
const POSITIVE: u8 = 1;
const NEGATIVE: u8 = 2;
/// The numerator's signed length in words, the numerator, then the denominator.
const RATIONAL: u8 = 3;
const ASCII: u8 = 4;
const UNICODE: u8 = 5;
/// A long string that is not ASCII: its length in bytes, its [`CharacterCounts`], then the text.
const COUNTED: u8 = 6;

#[allow(unsafe_code)]
fn as_words(cells: &[Term]) -> &[Word] {
    // SAFETY: `Term` is a transparent `u64`, and so is `Word`.
    unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
}

#[allow(unsafe_code)]
fn as_words_mut(cells: &mut [Term]) -> &mut [Word] {
    // SAFETY: as above. The cells are the raw part of a box, which may hold any bits.
    unsafe { std::slice::from_raw_parts_mut(cells.as_mut_ptr().cast(), cells.len()) }
}

fn signed(negative: bool, cells: &[Term]) -> IBig {
    let sign = if negative { Sign::Negative } else { Sign::Positive };
    words::signed(sign, as_words(cells))
}

fn ratio_from(cells: &[Term]) -> Ratio {
    let length = cells[0].0 as i64;
    let (above, below) = cells[1..].split_at(length.unsigned_abs() as usize);
    Ratio::from_reduced(signed(length < 0, above), words::unsigned(as_words(below)))
}

/// For each block of a UTF-8 text, how many characters start in it or before it. With these, a
/// position is found without reading the text from its start.
#[derive(Clone, Copy)]
pub struct CharacterCounts<'a>(pub &'a [u64]);

impl CharacterCounts<'_> {
    /// The bytes in a block. A text of one block needs no counts.
    pub const BLOCK: usize = 128;

    pub fn of(text: &str) -> impl Iterator<Item = u64> {
        text.as_bytes().chunks(Self::BLOCK).scan(0, |count, block| {
            let starts_character = |byte: &u8| u8::from(byte & 0xc0 != 0x80);
            *count += u64::from(block.iter().map(starts_character).sum::<u8>());
            Some(*count)
        })
    }

    pub fn total(self) -> usize {
        self.0.last().map_or(0, |&count| count as usize)
    }

    /// A place at most a block before a position in `text`: its offsets in characters and in bytes.
    pub fn place_before(self, text: &str, position: usize) -> (usize, usize) {
        // The byte offset exceeds the position by at most what all wide characters add.
        let first = (position / Self::BLOCK).min(self.0.len());
        let last = ((position + text.len() - self.total()) / Self::BLOCK).min(self.0.len());
        let block = first + self.0[first..last].partition_point(|&count| count <= position as u64);
        let characters = CharacterCounts(&self.0[..block]).total();
        (characters, text.ceil_char_boundary(block * Self::BLOCK))
    }
}

impl Term {
    /// Opens a float; its bits are the next cell.
    pub const FLOAT_HEADER: Term = Term::raw_header(FLOAT, 8);
}

impl Heap {
    fn open_box(&mut self, kind: u8, bytes: usize) -> Term {
        self.meter.charge(bytes / 8);
        let term = Term::pointer(Tag::Boxed, self.top());
        self.cells.push(Term::raw_header(kind, bytes));
        term
    }

    fn push_words(&mut self, words: &[Word]) {
        self.cells.extend(words.iter().map(|&word| Term(word)));
    }

    /// The header and raw cells of a dereferenced box.
    #[inline]
    pub fn box_cells(&self, term: Term) -> &[Term] {
        let at = term.index();
        let length = self.cells[at].raw_bytes().div_ceil(8);
        self.meter.charge(length / 4);
        &self.cells[at..=at + length]
    }

    #[inline]
    fn box_kind(&self, term: Term) -> Option<u8> {
        term.is(Tag::Boxed).then(|| self.cells[term.index()].raw_kind())
    }

    #[inline]
    pub fn float(&mut self, value: f64) -> Term {
        let term = Term::pointer(Tag::Boxed, self.top());
        self.cells.extend_from_slice(&[Term::FLOAT_HEADER, Term(value.to_bits())]);
        term
    }

    #[inline]
    pub fn integer(&mut self, value: i64) -> Term {
        Term::try_small(value).unwrap_or_else(|| self.wide_integer(value.into()))
    }

    #[inline]
    pub fn wide_integer(&mut self, value: i128) -> Term {
        let size = value.unsigned_abs();
        match (size as Word, (size >> Word::BITS) as Word) {
            (low, 0) => self.signed_words((value < 0).into(), &[low]),
            (low, high) => self.signed_words((value < 0).into(), &[low, high]),
        }
    }

    #[inline]
    pub fn big(&mut self, value: &IBig) -> Term {
        let (sign, words) = value.as_sign_words();
        self.signed_words(sign, &joined(words))
    }

    /// An integer of at most `length` words, which `fill` computes from the words of two others.
    #[inline]
    pub fn integer_from(
        &mut self,
        sign: Sign,
        length: usize,
        operands: [Term; 2],
        fill: impl FnOnce([&[Word]; 2], &mut [Word]),
    ) -> Term {
        let (start, kind) = (self.top(), if sign == Sign::Negative { NEGATIVE } else { POSITIVE });
        let term = self.open_box(kind, length * 8);
        self.cells.resize(start + 1 + length, Term(0));
        let (old, new) = self.cells.split_at_mut(start + 1);
        let small = operands.map(|it| [it.small_value().unsigned_abs()]);
        let words = |n: usize| match operands[n].index() {
            _ if operands[n].is(Tag::Int) => &small[n][..],
            at => as_words(&old[at + 1..][..old[at].raw_bytes() / 8]),
        };
        fill([words(0), words(1)], as_words_mut(new));
        let (used, lowest) =
            (new.iter().rposition(|word| word.0 != 0).map_or(0, |n| n + 1), new[0]);
        if used <= 1 {
            self.cells.truncate(start);
            return self.signed_words(sign, &[lowest.0]);
        }
        self.cells[start] = Term::raw_header(kind, used * 8);
        self.cells.truncate(start + 1 + used);
        term
    }

    #[inline(always)]
    fn signed_words(&mut self, sign: Sign, words: &[Word]) -> Term {
        if let [] | [_] = words {
            let value = sign * i128::from(words.first().copied().unwrap_or(0));
            if let Some(small) = i64::try_from(value).ok().and_then(Term::try_small) {
                return small;
            }
        }
        let kind = if sign == Sign::Negative { NEGATIVE } else { POSITIVE };
        let term = self.open_box(kind, words.len() * 8);
        self.push_words(words);
        term
    }

    #[inline]
    pub fn number(&mut self, number: &Number) -> Term {
        match number {
            Number::Int(value) => self.integer(*value),
            Number::Float(value) => self.float(*value),
            Number::Big(value) => self.big(value),
            Number::Rational(value) => self.ratio(value.numerator(), value.denominator()),
        }
    }

    /// The parts are in lowest terms, and the denominator is not 1.
    pub fn ratio(&mut self, numerator: &IBig, denominator: &UBig) -> Term {
        let ((sign, above), below) = (numerator.as_sign_words(), denominator.as_words());
        let (above, below) = (joined(above), joined(below));
        let term = self.open_box(RATIONAL, (1 + above.len() + below.len()) * 8);
        let length = above.len() as i64;
        self.cells.push(Term(if sign == Sign::Negative { -length } else { length } as u64));
        self.push_words(&above);
        self.push_words(&below);
        term
    }

    pub fn string(&mut self, text: &str) -> Term {
        let term = match text.is_ascii() {
            true => self.open_box(ASCII, text.len()),
            false if text.len() <= CharacterCounts::BLOCK => self.open_box(UNICODE, text.len()),
            false => {
                let blocks = text.len().div_ceil(CharacterCounts::BLOCK);
                let term = self.open_box(COUNTED, (1 + blocks) * 8 + text.len());
                self.cells.push(Term(text.len() as u64));
                self.cells.extend(CharacterCounts::of(text).map(Term));
                term
            }
        };
        let (whole, rest) = text.as_bytes().as_chunks::<8>();
        self.cells.extend(whole.iter().map(|&bytes| Term(u64::from_ne_bytes(bytes))));
        if !rest.is_empty() {
            let mut last = [0; 8];
            last[..rest.len()].copy_from_slice(rest);
            self.cells.push(Term(u64::from_ne_bytes(last)));
        }
        term
    }

    #[inline]
    pub fn as_float(&self, term: Term) -> Option<f64> {
        let term = self.deref(term);
        (self.box_kind(term)? == FLOAT).then(|| f64::from_bits(self.cells[term.index() + 1].0))
    }

    #[inline]
    pub fn as_number(&self, term: Term) -> Option<Number> {
        let term = self.deref(term);
        if let Some(value) = term.as_small() {
            return Some(Number::Int(value));
        }
        match self.box_kind(term)? {
            FLOAT => Some(Number::Float(f64::from_bits(self.cells[term.index() + 1].0))),
            ASCII.. => None,
            kind => Some(self.exact_number(kind, &self.box_cells(term)[1..])),
        }
    }

    fn exact_number(&self, kind: u8, cells: &[Term]) -> Number {
        if kind != RATIONAL {
            return signed(kind == NEGATIVE, cells).into();
        }
        ratio_from(cells).into()
    }

    /// A dereferenced integer or rational as a fraction.
    pub fn as_ratio(&self, term: Term) -> Option<Ratio> {
        if let Some(value) = term.as_small() {
            return Some(IBig::from(value).into());
        }
        let (kind, cells) = (self.box_kind(term)?, &self.box_cells(term)[1..]);
        match kind {
            POSITIVE | NEGATIVE => Some(signed(kind == NEGATIVE, cells).into()),
            _ => (kind == RATIONAL).then(|| ratio_from(cells)),
        }
    }

    /// The order of two dereferenced integers, without copying them; none for other terms.
    pub fn compare_integers(&self, left: Term, right: Term) -> Option<Ordering> {
        let beyond_small =
            |sign| if sign == Sign::Negative { Ordering::Less } else { Ordering::Greater };
        Some(match (left.as_small(), right.as_small()) {
            (Some(a), Some(b)) => a.cmp(&b),
            (None, Some(_)) => beyond_small(self.as_sign_words(left)?.0),
            (Some(_), None) => beyond_small(self.as_sign_words(right)?.0).reverse(),
            (None, None) => {
                let ((sign, a), (other, b)) =
                    (self.as_sign_words(left)?, self.as_sign_words(right)?);
                if sign != other {
                    return Some(beyond_small(sign));
                }
                let size = a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()));
                if sign == Sign::Negative { size.reverse() } else { size }
            }
        })
    }

    /// The sign and the words, lowest first, of a dereferenced integer that is not small.
    #[inline(always)]
    pub fn as_sign_words(&self, term: Term) -> Option<(Sign, &[Word])> {
        let kind @ (POSITIVE | NEGATIVE) = self.box_kind(term)? else { return None };
        Some(((kind == NEGATIVE).into(), as_words(&self.box_cells(term)[1..])))
    }

    /// The value of an integer that fits 64 bits.
    #[inline]
    pub fn as_i64(&self, term: Term) -> Option<i64> {
        let term = self.deref(term);
        term.as_small().or_else(|| match self.as_sign_words(term)? {
            (sign, &[size]) => i64::try_from(sign * i128::from(size)).ok(),
            _ => None,
        })
    }

    /// The header that a dereferenced box would have with no counts in it, the counts, and the cells
    /// of the value itself.
    #[inline]
    pub fn box_parts(&self, term: Term) -> (Term, CharacterCounts<'_>, &[Term]) {
        let at = term.index();
        let cells = &self.cells[at..=at + self.cells[at].raw_bytes().div_ceil(8)];
        if cells[0].raw_kind() != COUNTED {
            return (cells[0], CharacterCounts(&[]), &cells[1..]);
        }
        let length = cells[1].0 as usize;
        let (counts, text) = cells[2..].split_at(length.div_ceil(CharacterCounts::BLOCK));
        (Term::raw_header(UNICODE, length), CharacterCounts(as_words(counts)), text)
    }

    #[inline]
    pub fn as_string(&self, term: Term) -> Option<&str> {
        self.unmetered_string(term).inspect(|text| self.meter.charge_text(text))
    }

    /// As `as_string`, for a use whose time does not depend on the length.
    #[inline]
    #[allow(unsafe_code)]
    pub fn unmetered_string(&self, term: Term) -> Option<&str> {
        let term = self.deref(term);
        if self.box_kind(term)? < ASCII {
            return None;
        }
        let (header, _, cells) = self.box_parts(term);
        // SAFETY: `string` copied this many bytes of a `str` into these cells.
        Some(unsafe {
            let bytes = std::slice::from_raw_parts(cells.as_ptr().cast(), header.raw_bytes());
            std::str::from_utf8_unchecked(bytes)
        })
    }

    #[inline]
    pub fn is_string(&self, term: Term) -> bool {
        self.box_kind(self.deref(term)).is_some_and(|kind| kind >= ASCII)
    }

    /// Whether the term is a string whose characters are one byte each.
    #[inline]
    pub fn is_ascii_string(&self, term: Term) -> bool {
        self.box_kind(self.deref(term)) == Some(ASCII)
    }

    #[inline]
    pub fn is_integer(&self, term: Term) -> bool {
        let term = self.deref(term);
        term.is(Tag::Int) || matches!(self.box_kind(term), Some(POSITIVE | NEGATIVE))
    }

    #[inline]
    pub fn is_number(&self, term: Term) -> bool {
        let term = self.deref(term);
        term.is(Tag::Int) || self.box_kind(term).is_some_and(|kind| kind < ASCII)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_found_near_every_position() {
        let mut heap = Heap::default();
        for unit in ["é", "a€", "😀", "plain text with one ü", "€€€€€€€€€a"]
        {
            for text in [128, 129, 256, 700].map(|bytes: usize| unit.repeat(bytes / unit.len() + 2))
            {
                let term = heap.string(&text);
                assert_eq!(heap.as_string(term), Some(&text[..]));
                let (_, counts, _) = heap.box_parts(term);
                let offsets: Vec<usize> =
                    text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
                assert_eq!(counts.total(), offsets.len() - 1);
                for (position, offset) in offsets.iter().enumerate() {
                    let (characters, bytes) = counts.place_before(&text, position);
                    assert_eq!(offsets[characters], bytes);
                    assert!(offset - bytes <= CharacterCounts::BLOCK);
                }
            }
        }
    }

    #[test]
    fn integers_compare_in_place_as_their_values_do() {
        let sizes = [0, 59, 60, 63, 64, 128, 129].map(|bits| IBig::ONE << bits);
        let values: Vec<IBig> = sizes.iter().flat_map(|size| [size - 1, size + 1, -size]).collect();
        let mut heap = Heap::default();
        for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            let (left, right) = (heap.big(a), heap.big(b));
            assert_eq!(heap.compare_integers(left, right), Some(a.cmp(b)));
            assert_eq!(heap.as_i64(left), i64::try_from(a).ok());
        }
    }
}
