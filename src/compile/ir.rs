//! The compiler's intermediate form: instructions on virtual registers, with labels and calls.
//!
//! Invariant: jumps only go forward. Virtual registers `0..arity` are the arguments, and every exit
//! from the block needs them where they came in.

use crate::code::{Address, Instruction, Label};
use crate::term::{Key, Term};

/// A virtual register.
pub type Reg = u16;

/// Backtracking.
pub const FAIL: Label = Label(1);
const FIRST_LOCAL: u64 = 2;
const EXIT: u64 = 1 << 32;

pub enum Destination {
    None,
    Fail,
    Local(usize),
    Exit(usize),
}

pub fn destination(label: Label) -> Destination {
    match label {
        Label::NONE => Destination::None,
        FAIL => Destination::Fail,
        Label(number) if number >= EXIT => Destination::Exit((number - EXIT) as usize),
        Label(number) => Destination::Local((number - FIRST_LOCAL) as usize),
    }
}

pub fn local_label(number: usize) -> Label {
    Label(FIRST_LOCAL + number as u64)
}

pub fn exit_label(number: usize) -> Label {
    Label(EXIT + number as u64)
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Reg(Reg),
    Const(Term),
}

#[derive(Debug)]
pub enum Op {
    Do(Instruction),
    Label(Label),
    /// A call follows: what lives across it can go to the frame now, freeing its register.
    Spill,
    /// `before` runs just ahead of the call itself.
    Call {
        entry: Address,
        args: Vec<Value>,
        before: [Option<Instruction>; 2],
        last: bool,
    },
    Proceed,
    /// What follows goes in this section. Section 0 is the expected path, and is laid out first.
    Section(usize),
    /// What follows belongs to the goal in this cell of the clause.
    Goal(u32),
    /// The next instruction or call relies on what the numbered name means.
    Name(u32),
    /// Until the matching `Release`, `is/2` would have evaluated this operand already. See
    /// `Note::earlier`.
    Hold(Reg),
    Release,
}

#[derive(Default)]
pub struct Ir {
    pub ops: Vec<Op>,
    pub arity: usize,
    pub labels: usize,
    /// For each virtual register, the cell of the clause's variable that it holds.
    pub variables: Vec<Option<u32>>,
    pub literals: Vec<Vec<Term>>,
}

/// Allocated code, ready to be laid out.
pub enum Line {
    Do(Instruction),
    Label(Label),
    Note(crate::code::Note),
    /// The next instruction relies on what the numbered name means.
    Name(u32),
    /// A switch table of `1 << (64 - shift)` entries.
    Table {
        shift: u8,
        cases: Vec<(Key, Label)>,
    },
}
