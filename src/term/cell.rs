//! The 64-bit cell: three tag bits, and a payload that is a value or a heap offset.
//!
//! A pointer's payload is a cell index, so the cell without its tag is a byte offset. An unbound
//! variable is a cell that points at itself.

use super::{Atom, atoms};

/// The largest arity of a compound term.
pub const MAX_ARITY: usize = (1 << 27) - 1;

/// What a cell holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Tag {
    /// Points at a variable, bound or not.
    Ref = 0,
    /// Points at an attributed variable: its own cell, then its attributes.
    Attributed = 1,
    /// Points at a functor header followed by the arguments.
    Struct = 2,
    /// Points at the head and tail of a list, which have no header.
    Pair = 3,
    Int = 4,
    Atom = 5,
    /// Points at a header followed by raw bytes: a float, big integer, rational or string.
    Boxed = 6,
    /// Opens a structure or a box. Never the value of a term.
    Header = 7,
}

// A header's kind lies in the two bits above the tag.
const HEADER_KIND: u64 = 0b11_111;
const FUNCTOR: u64 = 0b00_111;
const RAW: u64 = 0b01_111;
const MOVED_VARIABLE: u64 = 0b10_111;
const MOVED_BLOCK: u64 = 0b11_111;

/// One cell. It means something only with the heap it came from, and until the next collection.
///
/// The tests here do not follow references: use [`Heap::deref`](super::Heap::deref) first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Term(pub(super) u64);

impl Term {
    pub const NIL: Term = Term::atom(atoms::NIL);
    pub const TRUE: Term = Term::atom(atoms::TRUE);
    pub const MIN_SMALL: i64 = -(1 << 60);
    pub const MAX_SMALL: i64 = (1 << 60) - 1;

    #[inline(always)]
    pub const fn tag(self) -> Tag {
        match self.0 & 7 {
            0 => Tag::Ref,
            1 => Tag::Attributed,
            2 => Tag::Struct,
            3 => Tag::Pair,
            4 => Tag::Int,
            5 => Tag::Atom,
            6 => Tag::Boxed,
            _ => Tag::Header,
        }
    }

    #[inline(always)]
    pub const fn is(self, tag: Tag) -> bool {
        self.0 & 7 == tag as u64
    }

    /// The cell as a word, to hash or to compute with.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The heap index a pointer cell leads to.
    #[inline(always)]
    pub const fn index(self) -> usize {
        (self.0 >> 3) as usize
    }

    /// Whether the payload is a heap index.
    #[inline(always)]
    pub const fn is_pointer(self) -> bool {
        (0b0100_1111 >> (self.0 & 7)) & 1 != 0
    }

    #[inline(always)]
    pub const fn atom(atom: Atom) -> Term {
        Term((atom.0 as u64) << 32 | Tag::Atom as u64)
    }

    /// An integer known to lie in `MIN_SMALL..=MAX_SMALL`; `Heap::integer` takes any.
    #[inline(always)]
    pub const fn small(value: i64) -> Term {
        debug_assert!(value >= Self::MIN_SMALL && value <= Self::MAX_SMALL);
        Term((value << 3) as u64 | Tag::Int as u64)
    }

    #[inline(always)]
    pub const fn try_small(value: i64) -> Option<Term> {
        if (value << 3) >> 3 == value { Some(Term::small(value)) } else { None }
    }

    /// A length, index or other count of things in memory.
    #[inline(always)]
    pub const fn count(value: usize) -> Term {
        Term::small(value as i64)
    }

    #[inline(always)]
    pub const fn code(character: char) -> Term {
        Term::small(character as i64)
    }

    pub const fn boolean(value: bool) -> Term {
        Term::atom(if value { atoms::TRUE } else { atoms::FALSE })
    }

    /// A plain or attributed variable, once dereferenced.
    #[inline(always)]
    pub const fn is_var(self) -> bool {
        self.0 & 6 == 0
    }

    #[inline(always)]
    pub const fn is_compound(self) -> bool {
        self.0 & 6 == 2
    }

    #[inline(always)]
    pub const fn is_atomic(self) -> bool {
        self.0 & 4 != 0
    }

    /// What `atom/1` accepts: not `[]`, and not a blob such as a stream.
    #[inline(always)]
    pub const fn is_text_atom(self) -> bool {
        self.0 & (1 << 63 | 7) == Tag::Atom as u64
    }

    #[inline(always)]
    pub const fn is_callable(self) -> bool {
        self.is_compound() || self.is_text_atom()
    }

    /// The value of a cell known to be a small integer.
    #[inline(always)]
    pub const fn small_value(self) -> i64 {
        self.0 as i64 >> 3
    }

    #[inline(always)]
    pub const fn as_small(self) -> Option<i64> {
        if self.is(Tag::Int) { Some(self.small_value()) } else { None }
    }

    /// A small integer that is not negative, as a count. Where a count has only 32 bits, a greater
    /// one is the greatest, so that it passes neither for a small one nor for no count at all.
    #[inline]
    pub fn as_count(self) -> Option<usize> {
        self.as_small().filter(|&it| it >= 0).map(|it| it.try_into().unwrap_or(usize::MAX))
    }

    /// Any entry of the atom table, `[]` and blobs included.
    #[inline(always)]
    pub const fn as_atom(self) -> Option<Atom> {
        if self.is(Tag::Atom) { Some(Atom((self.0 >> 32) as u32)) } else { None }
    }

    #[inline(always)]
    pub const fn as_functor_header(self) -> Option<Functor> {
        if self.0 & HEADER_KIND == FUNCTOR { Some(Functor(self.0)) } else { None }
    }

    pub(super) const fn raw_header(kind: u8, bytes: usize) -> Term {
        Term((bytes as u64) << 8 | (kind as u64) << 5 | RAW)
    }

    pub(super) const fn raw_kind(self) -> u8 {
        (self.0 >> 5) as u8 & 7
    }

    pub(super) const fn raw_bytes(self) -> usize {
        (self.0 >> 8) as usize
    }

    /// For a box's header, how many cells of raw bytes follow; a linear scan must skip them.
    #[inline(always)]
    pub const fn raw_cells(self) -> Option<usize> {
        if self.0 & HEADER_KIND == RAW { Some(self.raw_bytes().div_ceil(8)) } else { None }
    }

    pub(super) const fn moved_variable(to: usize) -> Term {
        Term((to as u64) << 5 | MOVED_VARIABLE)
    }

    pub(super) const fn moved_block(to: usize) -> Term {
        Term((to as u64) << 5 | MOVED_BLOCK)
    }

    /// Where a copy in progress has put this cell.
    #[inline(always)]
    pub(super) const fn moved_to(self) -> Option<usize> {
        if self.0 & MOVED_VARIABLE == MOVED_VARIABLE { Some((self.0 >> 5) as usize) } else { None }
    }

    #[inline(always)]
    pub(super) const fn is_moved_block(self) -> bool {
        self.0 & HEADER_KIND == MOVED_BLOCK
    }
}

impl From<Atom> for Term {
    fn from(atom: Atom) -> Term {
        Term::atom(atom)
    }
}

/// A name and an arity, packed as a structure's header cell. Constants can be patterns.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Functor(u64);

impl Functor {
    pub const PAIR: Functor = Functor::new(atoms::PAIR, 2);
    pub const COMMA: Functor = Functor::new(atoms::COMMA, 2);
    pub const OR: Functor = Functor::new(atoms::SEMICOLON, 2);
    pub const BAR: Functor = Functor::new(atoms::BAR, 2);
    pub const IF: Functor = Functor::new(atoms::ARROW, 2);
    pub const SOFT_IF: Functor = Functor::new(atoms::SOFT_ARROW, 2);
    pub const NOT: Functor = Functor::new(atoms::NOT_PROVABLE, 1);
    pub const CALL: Functor = Functor::new(atoms::CALL, 1);
    pub const RULE: Functor = Functor::new(atoms::NECK, 2);
    pub const MATCH_RULE: Functor = Functor::new(atoms::MATCH_NECK, 2);
    pub const DIRECTIVE: Functor = Functor::new(atoms::NECK, 1);
    pub const COLON: Functor = Functor::new(atoms::COLON, 2);
    pub const EQUALS: Functor = Functor::new(atoms::EQUALS, 2);
    pub const MINUS: Functor = Functor::new(atoms::MINUS, 2);
    pub const SLASH: Functor = Functor::new(atoms::SLASH, 2);
    pub const CARET: Functor = Functor::new(atoms::CARET, 2);
    pub const CURLY: Functor = Functor::new(atoms::CURLY, 1);
    pub const VAR: Functor = Functor::new(atoms::VAR_NAME, 1);
    pub const ERROR: Functor = Functor::new(atoms::ERROR, 2);
    /// One link of an attribute chain: `att(Module, Value, Rest)`.
    pub const ATT: Functor = Functor::new(atoms::ATT, 3);

    #[inline(always)]
    pub const fn new(name: Atom, arity: usize) -> Functor {
        debug_assert!(arity <= MAX_ARITY);
        Functor((name.0 as u64) << 32 | (arity as u64) << 5 | FUNCTOR)
    }

    #[inline(always)]
    pub const fn name(self) -> Atom {
        Atom((self.0 >> 32) as u32)
    }

    #[inline(always)]
    pub const fn arity(self) -> usize {
        (self.0 as u32 >> 5) as usize
    }

    #[inline(always)]
    pub const fn header(self) -> Term {
        Term(self.0)
    }

    /// Whether its arguments are goals of the body that it stands in.
    pub fn is_control(self) -> bool {
        matches!(self, Self::COMMA | Self::OR | Self::BAR | Self::IF | Self::SOFT_IF | Self::NOT)
    }

    /// The functor in a cell known to be a structure's header.
    #[inline(always)]
    pub const fn from_header(header: Term) -> Functor {
        debug_assert!(header.0 & HEADER_KIND == FUNCTOR);
        Functor(header.0)
    }
}
