//! The kinds of operand. An operand's type says what the instruction does with it, which is all
//! that liveness analysis, register allocation and linking need to know.

use std::cmp::Ordering;

use super::Code;
use crate::term::{Atom, Tag, Term};

/// A register that is read. Before allocation, a virtual one.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct In(pub u16);

/// A register that is written, after every `In` was read, and only if the instruction goes on.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Out(pub u16);

/// Where to jump: the compiler's number for the place, then its address.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Label(pub u64);

impl Label {
    /// No place: the instruction deals with the case itself.
    pub const NONE: Label = Label(0);

    #[inline(always)]
    pub fn code(self) -> Code {
        Code::from_word(self.0)
    }
}

/// The `Site` for the place after the instruction. It must be the last operand.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct SiteRef(pub u64);

/// The address of something that outlives the code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Address(pub u64);

impl Address {
    pub fn of<T>(value: *const T) -> Address {
        Address(value.expose_provenance() as u64)
    }

    #[inline(always)]
    pub fn pointer<T>(self) -> *const T {
        std::ptr::with_exposed_provenance(self.0 as usize)
    }
}

/// The outcomes of a comparison that a test accepts.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Relation(pub u8);

impl Relation {
    pub const ALL: [Relation; 6] =
        [Self::LESS, Self::EQUAL, Self::GREATER, Self::AT_MOST, Self::AT_LEAST, Self::UNEQUAL];
    pub const LESS: Relation = Relation(1);
    pub const EQUAL: Relation = Relation(2);
    pub const GREATER: Relation = Relation(4);
    pub const AT_MOST: Relation = Relation(3);
    pub const AT_LEAST: Relation = Relation(6);
    /// The only one that holds for NaN.
    pub const UNEQUAL: Relation = Relation(13);

    #[inline(always)]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        self.0 >> order.map_or(3, |order| order as i8 + 1) & 1 != 0
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Relation::LESS => "<",
            Relation::EQUAL => "=",
            Relation::GREATER => ">",
            Relation::AT_MOST => "=<",
            Relation::AT_LEAST => ">=",
            _ => "\\=",
        }
    }

    /// The same relation with its operands swapped.
    pub fn mirrored(self) -> Relation {
        Relation(self.0 & 10 | (self.0 & 1) << 2 | (self.0 & 4) >> 2)
    }

    /// `(low, span)` such that the relation holds between `x` and `pivot` exactly if
    /// `x - low <= span`, in wrapping arithmetic: one test for all six.
    pub fn range(self, pivot: i64) -> (u64, u64) {
        let (low, high) = match self {
            Relation::LESS => (i64::MIN, pivot - 1),
            Relation::AT_MOST => (i64::MIN, pivot),
            Relation::EQUAL => (pivot, pivot),
            Relation::AT_LEAST => (pivot, i64::MAX),
            Relation::GREATER => (pivot + 1, i64::MAX),
            _ => (pivot + 1, pivot - 1),
        };
        (low as u64, high.wrapping_sub(low) as u64)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum TypeTest {
    Var,
    Nonvar,
    Atom,
    Atomic,
    Compound,
    Callable,
    Integer,
    Float,
    Number,
    String,
    SmallInteger,
    VarOrSmallInteger,
}

impl TypeTest {
    const ALL: [TypeTest; 12] = {
        use TypeTest::*;
        [
            Var,
            Nonvar,
            Atom,
            Atomic,
            Compound,
            Callable,
            Integer,
            Float,
            Number,
            String,
            SmallInteger,
            VarOrSmallInteger,
        ]
    };

    /// A bit for each tag that passes, and a bit for each whose value must be inspected.
    pub fn masks(self) -> (u8, u8) {
        let bits = |tags: &[Tag]| tags.iter().map(|&tag| 1 << tag as u8).sum::<u8>();
        let (var, compound) = (bits(&[Tag::Ref, Tag::Attributed]), bits(&[Tag::Struct, Tag::Pair]));
        let (int, atom, boxed) = (bits(&[Tag::Int]), bits(&[Tag::Atom]), bits(&[Tag::Boxed]));
        match self {
            TypeTest::Var => (var, 0),
            TypeTest::Nonvar => (!var, 0),
            TypeTest::Atom => (0, atom),
            TypeTest::Atomic => (int | atom | boxed, 0),
            TypeTest::Compound => (compound, 0),
            TypeTest::Callable => (compound, atom),
            TypeTest::Integer | TypeTest::Number => (int, boxed),
            TypeTest::Float | TypeTest::String => (0, boxed),
            TypeTest::SmallInteger => (int, 0),
            TypeTest::VarOrSmallInteger => (var | int, 0),
        }
    }
}

pub const TABLE_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Where the search for a key starts in a switch table of `1 << (64 - shift)` entries.
#[inline(always)]
pub fn table_slot(key: u64, shift: u8) -> usize {
    (key.wrapping_mul(TABLE_MULTIPLIER) >> shift) as usize
}

pub enum Operand<'a> {
    In(&'a mut u16),
    Out(&'a mut u16),
    Label(&'a mut Label),
    Site(&'a mut SiteRef),
    Address(Address),
    Constant(Term),
    Relation(Relation),
    Type(TypeTest),
    Number(i64),
}

/// A field of an instruction.
pub trait Field: Copy {
    fn bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
    fn operand(&mut self) -> Operand<'_>;
}

/// A row is the type, its value as bits, the value of some bits, and the value as an operand.
macro_rules! fields {
    ($($kind:ty: |$value:ident, $given:ident| $bits:expr, $from_bits:expr, $operand:expr;)*) => {$(
        impl Field for $kind {
            fn bits(self) -> u64 {
                let $value = self;
                $bits as u64
            }

            fn from_bits($given: u64) -> Self {
                $from_bits
            }

            fn operand(&mut self) -> Operand<'_> {
                let $value = self;
                $operand
            }
        }
    )*};
}

fields! {
    In: |it, bits| it.0, In(bits as u16), Operand::In(&mut it.0);
    Out: |it, bits| it.0, Out(bits as u16), Operand::Out(&mut it.0);
    Label: |it, bits| it.0, Label(bits), Operand::Label(it);
    SiteRef: |it, bits| it.0, SiteRef(bits), Operand::Site(it);
    Address: |it, bits| it.0, Address(bits), Operand::Address(*it);
    Term: |it, bits| it.bits(), Term::from_bits(bits), Operand::Constant(*it);
    Atom: |it, bits| Term::atom(it).bits() >> 32, Atom::from_bits(bits as u32), Operand::Constant(Term::atom(*it));
    Relation: |it, bits| it.0, Relation(bits as u8), Operand::Relation(*it);
    TypeTest: |it, bits| it, TypeTest::ALL[bits as usize], Operand::Type(*it);
    u8: |it, bits| it, bits as u8, Operand::Number((*it).into());
    u16: |it, bits| it, bits as u16, Operand::Number((*it).into());
    u32: |it, bits| it, bits as u32, Operand::Number((*it).into());
    i32: |it, bits| it as u32, bits as i32, Operand::Number((*it).into());
    u64: |it, bits| it, bits, Operand::Number(*it as i64);
}
