//! The operations that instructions are translated to. They are about as small as a processor's
//! own, but belong to no processor: a back end such as `x86_64.rs` turns them into machine code.

use std::fmt;

/// A register, by its role. The back end keeps one more for itself.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reg {
    /// Two temporaries, which hold nothing from one instruction to the next.
    T0,
    T1,
    /// The address of the `Machine`.
    Machine,
    /// The address of the heap. A pointer cell is an offset from it.
    Base,
    /// The heap's top, in bytes.
    Heap,
    Frame,
    Choice,
    Fuel,
    /// The trail's length.
    Trail,
    /// One of the first [`PINNED`] argument registers. The others stay in the `Machine`.
    X(u8),
}

pub const PINNED: u16 = 5;

/// A floating-point register.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Float(pub u8);

/// The word at `base + index + offset`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Memory {
    pub base: Reg,
    pub index: Option<Reg>,
    pub offset: i32,
}

pub fn at(base: Reg, offset: i32) -> Memory {
    Memory { base, index: None, offset }
}

/// The heap cell `offset` bytes from where a register points.
pub fn cell(pointer: Reg, offset: i32) -> Memory {
    Memory { base: Reg::Base, index: Some(pointer), offset }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Value {
    Reg(Reg),
    Memory(Memory),
    Constant(i64),
}

impl From<Reg> for Value {
    fn from(reg: Reg) -> Value {
        Value::Reg(reg)
    }
}

impl From<Memory> for Value {
    fn from(memory: Memory) -> Value {
        Value::Memory(memory)
    }
}

impl From<i64> for Value {
    fn from(constant: i64) -> Value {
        Value::Constant(constant)
    }
}

/// A place in native code. Numbers are unique in an image, so later code can jump into earlier.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Mark(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shift {
    Left,
    Right,
    RightSigned,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FloatArithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
}

/// `Below` and `Above` compare without sign.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Condition {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Below,
    NotBelow,
    Above,
    NotAbove,
}

/// The first operand is the one that is written.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Mark(Mark),
    Move(Value, Value),
    /// Stores 32 bits.
    StoreHalf(Memory, u32),
    Address(Reg, Memory),
    Compute(Arithmetic, Reg, Value),
    /// As `Compute`, but jumps on signed overflow.
    Checked(Arithmetic, Reg, Value, Mark),
    /// The count is a constant or `T0`.
    Shift(Shift, Reg, Value),
    /// Divides `T1` by `T0`, towards zero. The quotient goes to `T0` and the remainder to `T1`.
    Divide,
    /// Replaces the register by the value if the two compare so.
    MoveIf(Condition, Reg, Value),
    /// Replaces the first register by the second if it holds a variable.
    ReplaceVariable(Reg, Reg),
    /// Subtracts one, and jumps if the result is negative.
    CountDown(Reg, Mark),

    Jump(Mark),
    JumpTo(Reg),
    Branch(Condition, Value, Value, Mark),
    /// Jumps if the cell's tag has its bit in the set.
    BranchTags(Reg, u8, Mark),
    /// Jumps unless the byte is zero.
    BranchByte(Memory, Mark),
    BranchTagsDiffer(Reg, Reg, Mark),
    /// Replaces a variable by what its cell holds, or jumps if that is the variable itself.
    Follow(Reg, Mark),
    /// Pushes a register on the trail, whose address lies in memory.
    Trail(Reg, Memory),
    /// Loads the trail's last entry.
    TopOfTrail(Reg, Memory),

    LoadFloat(Float, Memory),
    StoreFloat(Memory, Float),
    MoveFloat(Float, Float),
    IntegerToFloat(Float, Reg),
    FloatBits(Reg, Float),
    ComputeFloat(FloatArithmetic, Float, Float),
    /// Jumps to the last mark if either is not a number. The condition is one without sign.
    BranchFloat(Condition, Float, Float, Mark, Mark),

    /// Routines use the processor's stack.
    Call(Mark),
    Return,
    Push(Reg),
    Pop(Reg),
    /// In a routine that has pushed nothing: calls the Rust function in `T1` with `Machine` and
    /// `T0`. Its result goes to `T0`. Only `Machine` is sure to be kept.
    CallRust,
    /// Passes a call from Rust on to the Rust function at this address, with its arguments.
    JumpToRust(u64),
    /// Starts the function that Rust calls, with `Machine` and `T0`.
    Prologue,
    /// Returns from that function.
    Epilogue,
    /// A way in, whose address, the first mark, takes the place of an instruction's handler. It
    /// sends the interpreter to the second mark, and `Dispatch` to the next operation.
    Gate(Mark, Mark),
    /// Goes through the gate of the instruction that `T0` points at, or jumps if it has none.
    Dispatch(Mark),
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reg::X(n) => write!(f, "x{n}"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let index = self.index.map_or(String::new(), |index| format!("+{index}"));
        write!(f, "[{}{index}{:+}]", self.base, self.offset)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Value::Reg(reg) => reg.fmt(f),
            Value::Memory(memory) => memory.fmt(f),
            Value::Constant(small @ -9999..=9999) => small.fmt(f),
            Value::Constant(constant) => write!(f, "{constant:#x}"),
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "m{}", self.0)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Op::Mark(mark) => write!(f, "{mark}:"),
            Op::Move(to, from) => write!(f, "Move {to}, {from}"),
            Op::Address(to, from) => write!(f, "Address {to}, {from}"),
            Op::Compute(kind, to, by) => write!(f, "{kind:?} {to}, {by}"),
            Op::Checked(kind, to, by, mark) => write!(f, "{kind:?} {to}, {by}, overflow {mark}"),
            Op::Shift(kind, to, by) => write!(f, "Shift{kind:?} {to}, {by}"),
            Op::MoveIf(when, to, from) => write!(f, "MoveIf{when:?} {to}, {from}"),
            Op::CountDown(reg, mark) => write!(f, "CountDown {reg}, {mark}"),
            Op::Jump(mark) => write!(f, "Jump {mark}"),
            Op::Call(mark) => write!(f, "Call {mark}"),
            Op::Branch(when, left, right, mark) => write!(f, "If{when:?} {left}, {right}, {mark}"),
            Op::BranchTags(reg, tags, mark) => write!(f, "IfTagIn {reg}, {tags:08b}, {mark}"),
            Op::Follow(reg, mark) => write!(f, "Follow {reg}, unbound {mark}"),
            Op::Trail(reg, _) => write!(f, "Trail {reg}"),
            Op::LoadFloat(to, from) => write!(f, "LoadFloat f{}, {from}", to.0),
            Op::StoreFloat(to, from) => write!(f, "StoreFloat {to}, f{}", from.0),
            Op::Gate(mark, _) => write!(f, "Gate {mark}"),
            Op::Dispatch(mark) => write!(f, "Dispatch t0, {mark}"),
            other => write!(f, "{other:?}"),
        }
    }
}
