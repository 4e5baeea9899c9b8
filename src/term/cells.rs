//! A read-only view of cells, the same for the heap and a stored term, and the keys that clause
//! selection takes from them.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHasher};

use super::{Functor, Tag, Term};

/// How far into a term the deep keys and comparisons look. It also ends them on a cyclic term.
const LEADING_SYMBOLS: usize = 256;

#[derive(Clone, Copy)]
pub struct Cells<'a>(pub &'a [Term]);

/// Terms with different keys do not unify. It is the cell of an atom or small integer, the header
/// of a compound, or a hash tagged `Boxed`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Key(pub Term);

impl Key {
    pub const PAIR: Key = Key(Functor::PAIR.header());

    fn hashed(hash: u64) -> Key {
        Key(Term(hash << 3 | Tag::Boxed as u64))
    }

    /// For the bits of a key: a number that is consecutive for consecutive integers, and for atoms
    /// that were made one after another.
    #[inline]
    pub fn serial_number(bits: u64) -> u64 {
        Term(bits).as_atom().map_or(bits >> 3, |atom| atom.slot() as u64)
    }

    /// One key for two terms together.
    #[inline]
    pub fn with(self, other: Key) -> Key {
        Key::hashed(FxBuildHasher.hash_one((self, other)))
    }

    /// The tag of the terms that have this key.
    pub fn tag(self) -> Tag {
        match self.0.tag() {
            Tag::Header if self == Key::PAIR => Tag::Pair,
            Tag::Header => Tag::Struct,
            tag => tag,
        }
    }
}

impl<'a> Cells<'a> {
    #[inline(always)]
    pub fn deref(self, mut term: Term) -> Term {
        while term.is_var() {
            let next = self.0[term.index()];
            if next == term {
                break;
            }
            term = next;
        }
        term
    }

    /// The dereferenced term in a cell.
    #[inline(always)]
    pub fn at(self, index: usize) -> Term {
        self.deref(self.0[index])
    }

    /// The functor of a dereferenced compound or atom.
    #[inline]
    pub fn functor(self, term: Term) -> Option<Functor> {
        match term.tag() {
            Tag::Pair => Some(Functor::PAIR),
            Tag::Struct => Some(Functor::from_header(self.0[term.index()])),
            _ => term.as_atom().map(|name| Functor::new(name, 0)),
        }
    }

    /// The indexes of the argument cells of a dereferenced term.
    #[inline]
    pub fn places(self, term: Term) -> std::ops::Range<usize> {
        let at = term.index();
        match term.tag() {
            Tag::Pair => at..at + 2,
            Tag::Struct => at + 1..at + 1 + Functor::from_header(self.0[at]).arity(),
            _ => 0..0,
        }
    }

    /// The dereferenced arguments of a dereferenced term.
    pub fn args(
        self,
        term: Term,
    ) -> impl DoubleEndedIterator<Item = Term> + ExactSizeIterator + 'a {
        self.places(term).map(move |place| self.at(place))
    }

    /// The header and raw cells of a box.
    pub fn boxed(self, term: Term) -> &'a [Term] {
        let at = term.index();
        &self.0[at..=at + self.0[at].raw_cells().unwrap_or(0)]
    }

    /// The key of a dereferenced term's outermost symbol; none for a variable.
    #[inline(always)]
    pub fn key(self, term: Term) -> Option<Key> {
        match term.tag() {
            Tag::Ref | Tag::Attributed => None,
            Tag::Struct => Some(Key(self.0[term.index()])),
            Tag::Pair => Some(Key::PAIR),
            Tag::Boxed => Some(self.box_key(term)),
            _ => Some(Key(term)),
        }
    }

    #[inline(never)]
    fn box_key(self, term: Term) -> Key {
        let cells = self.boxed(term);
        Key::hashed(FxBuildHasher.hash_one((&cells[..cells.len().min(32)], cells.last())))
    }

    /// The key of the symbol that these argument positions lead to in a dereferenced term, or of
    /// the one where they lead no further. None if a variable is on the way.
    #[inline]
    pub fn key_at(self, mut term: Term, path: &[usize]) -> Option<Key> {
        for &position in path {
            let Some(place) = self.places(term).nth(position) else { break };
            term = self.at(place);
        }
        self.key(term)
    }

    /// A key of a dereferenced term's leading symbols; none if a variable is among them.
    #[inline]
    pub fn deep_key(self, term: Term) -> Option<Key> {
        if term.is_compound() { self.compound_key(term) } else { self.key(term) }
    }

    fn compound_key(self, term: Term) -> Option<Key> {
        let mut hasher = FxHasher::default();
        self.hash_leading(term, &mut hasher, &mut { LEADING_SYMBOLS })?;
        Some(Key::hashed(hasher.finish()))
    }

    /// Each symbol takes one from `budget`, which so bounds the recursion.
    #[inline]
    fn hash_leading(self, term: Term, hasher: &mut FxHasher, budget: &mut usize) -> Option<()> {
        hasher.write_u64(self.key(term)?.0.0);
        *budget -= 1;
        for place in self.places(term) {
            match self.at(place) {
                _ if *budget == 0 => break,
                arg if arg.is_pointer() => self.hash_leading(arg, hasher, budget)?,
                arg => {
                    hasher.write_u64(arg.0);
                    *budget -= 1;
                }
            }
        }
        Some(())
    }

    /// False if a term of these cells and one of `others` differ in one of their leading symbols.
    pub fn may_unify(self, term: Term, others: Cells, other: Term) -> bool {
        self.leading_agree(term, others, other, &mut { LEADING_SYMBOLS })
    }

    fn leading_agree(self, term: Term, others: Cells, other: Term, budget: &mut usize) -> bool {
        let (term, other) = (self.deref(term), others.deref(other));
        *budget -= 1;
        let Some((key, other_key)) = self.key(term).zip(others.key(other)) else { return true };
        key == other_key
            && self.places(term).zip(others.places(other)).all(|(own, its)| {
                *budget == 0 || self.leading_agree(self.0[own], others, others.0[its], budget)
            })
    }

    /// Lays out in `out`, as stored terms are, the outlines of these terms. An outline has a term's
    /// leading symbols, and a variable of its own in place of each variable and of all the rest. So
    /// it is small, and unifies with whatever the term does. Equal outlines have equal cells.
    pub fn outline(self, terms: &[Term], out: &mut Vec<Term>) {
        out.clear();
        out.extend_from_slice(terms);
        let mut at = 0;
        while let Some(&cell) = out.get(at) {
            let term = self.deref(cell);
            let block = match term.tag() {
                Tag::Boxed => self.boxed(term),
                Tag::Struct | Tag::Pair => &self.0[term.index()..self.places(term).end],
                _ => &[],
            };
            if !term.is_pointer() {
                out[at] = term;
                at += term.raw_cells().unwrap_or(0);
            } else if term.is_var() || out.len() + block.len() > terms.len() + LEADING_SYMBOLS {
                out[at] = Term::pointer(Tag::Ref, at);
            } else {
                out[at] = Term::pointer(term.tag(), out.len());
                out.extend_from_slice(block);
            }
            at += 1;
        }
    }
}
