//! The back end for x86-64: all that the native tier knows of a processor.
//!
//! It uses only instructions that every such processor has. Rust is called by the System V
//! convention on every system. The encoder is our own because the assembler crates either fix an
//! operand's kind at compile time, or bring tables that the dynamic linker relocates at each start.

use super::ops::{Arithmetic, Condition, FloatArithmetic, Mark, Memory, Op, Reg, Shift, Value};

/// The back end's own temporary.
const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const RSI: u8 = 6;
const RDI: u8 = 7;
const CALLEE_SAVED: [u8; 6] = [3, 5, 12, 13, 14, 15];

fn number(reg: Reg) -> u8 {
    match reg {
        Reg::T0 => RCX,
        Reg::T1 => RDX,
        Reg::Machine => 3,
        Reg::Base => 5,
        Reg::Trail => 11,
        Reg::Heap => 12,
        Reg::Frame => 13,
        Reg::Choice => 14,
        Reg::Fuel => 15,
        Reg::X(n) => [RSI, RDI, 8, 9, 10][usize::from(n)],
    }
}

/// A gate is one long jump at an odd address, and no handler in Rust has such an address.
const GATE_BYTES: usize = 5;
const ALIGNMENT: usize = 16;

/// If a handler is a gate, where native code starts behind it.
#[inline(always)]
pub fn behind_gate(handler: u64) -> Option<u64> {
    (handler & 1 == 1).then_some(handler + GATE_BYTES as u64)
}

// The processor's numbers for conditions. Flipping the lowest bit negates one.
const OVERFLOW: u8 = 0;
const CARRY: u8 = 2;
const ZERO: u8 = 4;
const NOT_ZERO: u8 = 5;
const NEGATIVE: u8 = 8;
const UNORDERED: u8 = 10;

fn code_of(condition: Condition) -> u8 {
    match condition {
        Condition::Below => CARRY,
        Condition::NotBelow => 3,
        Condition::Equal => ZERO,
        Condition::Unequal => NOT_ZERO,
        Condition::NotAbove => 6,
        Condition::Above => 7,
        Condition::Less => 12,
        Condition::AtLeast => 13,
        Condition::AtMost => 14,
        Condition::Greater => 15,
    }
}

// The operations that share one encoding, by their number in it.
const ADD: u8 = 0;
const AND: u8 = 4;
const SUB: u8 = 5;
const XOR: u8 = 6;
const CMP: u8 = 7;

/// The operand that may be a register or memory.
#[derive(Clone, Copy)]
enum Place {
    Reg(u8),
    /// A base, an index with the logarithm of its scale, and an offset.
    Memory(u8, Option<(u8, u8)>, i32),
}

impl From<Memory> for Place {
    fn from(Memory { base, index, offset }: Memory) -> Place {
        Place::Memory(number(base), index.map(|index| (number(index), 0)), offset)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Width {
    Byte,
    Half,
    Word,
}

/// What cannot be encoded until it is known where everything lies.
#[derive(Clone, Copy)]
enum Late {
    Mark(Mark),
    Jump(Option<u8>, Mark),
    /// A call or a jump that always has its long form, with its opcode.
    Long(u8, Mark),
    /// Padding that aligns what follows the gate.
    Padding,
}

#[derive(Default)]
struct Encoder {
    bytes: Vec<u8>,
    /// Each with its place in `bytes`.
    late: Vec<(usize, Late)>,
}

/// Machine code that is to lie `origin` bytes into an aligned region. `places` has the offset of
/// each mark there, and gets those of the new ones.
pub fn encode<'a>(ops: impl Iterator<Item = &'a Op>, origin: usize, places: &mut [u32]) -> Vec<u8> {
    let mut encoder = Encoder::default();
    ops.for_each(|&op| encoder.op(op));
    encoder.link(origin, places)
}

/// A jump between two offsets. It is no longer than the first operation of any exit.
pub fn jump(from: usize, to: usize) -> [u8; 5] {
    let [a, b, c, d] = (to.wrapping_sub(from + 5) as u32).to_le_bytes();
    [0xe9, a, b, c, d]
}

impl Encoder {
    fn instruction(&mut self, width: Width, opcode: &[u8], reg: u8, place: Place) {
        let (base, index) = match place {
            Place::Reg(base) => (base, 0),
            Place::Memory(base, index, _) => (base, index.map_or(0, |(index, _)| index)),
        };
        let prefix =
            u8::from(width == Width::Word) << 3 | reg >> 3 << 2 | index >> 3 << 1 | base >> 3;
        if prefix != 0 || width == Width::Byte && base >= 4 {
            self.bytes.push(0x40 | prefix);
        }
        self.bytes.extend_from_slice(opcode);
        let (reg, base) = ((reg & 7) << 3, base & 7);
        let Place::Memory(_, index, offset) = place else {
            return self.bytes.push(0xc0 | reg | base);
        };
        let size = if offset == 0 && base != 5 { 0 } else { 2 - u8::from(fits::<i8>(offset)) };
        match index.or((base == 4).then_some((4, 0))) {
            None => self.bytes.push(size << 6 | reg | base),
            Some((index, scale)) => {
                self.bytes.extend([size << 6 | reg | 4, scale << 6 | (index & 7) << 3 | base]);
            }
        }
        self.bytes.extend_from_slice(&offset.to_le_bytes()[..usize::from(size * size)]);
    }

    fn word(&mut self, opcode: u8, reg: u8, place: Place) {
        self.instruction(Width::Word, &[opcode], reg, place);
    }

    /// An instruction whose opcode holds its register.
    fn with_register(&mut self, width: Width, opcode: u8, reg: u8) {
        if width == Width::Word || reg >= 8 {
            self.bytes.push(0x40 | u8::from(width == Width::Word) << 3 | reg >> 3);
        }
        self.bytes.push(opcode | reg & 7);
    }

    fn float(&mut self, prefix: u8, width: Width, opcode: u8, reg: u8, place: Place) {
        self.bytes.push(prefix);
        self.instruction(width, &[0x0f, opcode], reg, place);
    }

    fn later(&mut self, late: Late) {
        self.late.push((self.bytes.len(), late));
    }

    fn jump_if(&mut self, condition: u8, mark: Mark) {
        self.later(Late::Jump(Some(condition), mark));
    }

    fn load(&mut self, reg: u8, value: Value) {
        match value {
            Value::Constant(constant) => {
                let (width, size) =
                    if fits::<u32>(constant) { (Width::Half, 4) } else { (Width::Word, 8) };
                self.with_register(width, 0xb8, reg);
                self.bytes.extend_from_slice(&constant.to_le_bytes()[..size]);
            }
            Value::Reg(from) if number(from) == reg => {}
            Value::Reg(from) => self.word(0x8b, reg, Place::Reg(number(from))),
            Value::Memory(from) => self.word(0x8b, reg, from.into()),
        }
    }

    fn place(&mut self, value: Value) -> Place {
        match value {
            Value::Memory(memory) => memory.into(),
            other => Place::Reg(self.register(other)),
        }
    }

    fn register(&mut self, value: Value) -> u8 {
        let Value::Reg(reg) = value else {
            self.load(RAX, value);
            return RAX;
        };
        number(reg)
    }

    fn store(&mut self, to: Place, value: Value) {
        if let Value::Constant(constant) = value
            && fits::<i32>(constant)
        {
            self.word(0xc7, 0, to);
            return self.bytes.extend_from_slice(&constant.to_le_bytes()[..4]);
        }
        let from = self.register(value);
        self.word(0x89, from, to);
    }

    fn combine(&mut self, kind: u8, to: Place, value: Value) {
        match (to, value) {
            (_, Value::Constant(constant)) if fits::<i32>(constant) => {
                let (opcode, size) = if fits::<i8>(constant) { (0x83, 1) } else { (0x81, 4) };
                self.word(opcode, kind, to);
                self.bytes.extend_from_slice(&constant.to_le_bytes()[..size]);
            }
            (Place::Reg(to), Value::Memory(from)) => self.word(kind << 3 | 3, to, from.into()),
            _ => {
                let from = self.register(value);
                self.word(kind << 3 | 1, from, to);
            }
        }
    }

    fn compute(&mut self, kind: Arithmetic, to: u8, value: Value) {
        let kind = match kind {
            Arithmetic::Add => ADD,
            Arithmetic::Or => 1,
            Arithmetic::And => AND,
            Arithmetic::Subtract => SUB,
            Arithmetic::Xor => XOR,
            Arithmetic::Multiply => {
                let by = self.place(value);
                return self.instruction(Width::Word, &[0x0f, 0xaf], to, by);
            }
        };
        self.combine(kind, Place::Reg(to), value);
    }

    fn test_bits(&mut self, reg: u8, bits: u8) {
        match reg {
            RAX => self.bytes.push(0xa8),
            _ => self.instruction(Width::Byte, &[0xf6], 0, Place::Reg(reg)),
        }
        self.bytes.push(bits);
    }

    /// Gives the condition that holds if the tag is in the set.
    fn test_tags(&mut self, reg: u8, tags: u8) -> u8 {
        // A run of one, two or four tags is one test of the bits above, once it is moved to 0.
        for (run, condition) in [(tags, ZERO), (!tags, NOT_ZERO)] {
            let (first, length) = (run.trailing_zeros(), run.count_ones());
            if length.is_power_of_two() && u32::from(run) == ((1 << length) - 1) << first {
                if first > 0 {
                    let lowered = Place::Memory(reg, None, -(first as i32));
                    self.instruction(Width::Half, &[0x8d], RAX, lowered);
                }
                self.test_bits(if first > 0 { RAX } else { reg }, 8 - length as u8);
                return condition;
            }
        }
        self.load(RAX, Value::Constant(i64::from(tags) * 0x0101_0101));
        self.instruction(Width::Half, &[0x0f, 0xa3], reg, Place::Reg(RAX));
        CARRY
    }

    fn op(&mut self, op: Op) {
        let reg = |reg: Reg| Place::Reg(number(reg));
        match op {
            Op::Mark(mark) => self.later(Late::Mark(mark)),
            Op::Move(Value::Reg(to), from) => self.load(number(to), from),
            Op::Move(to, from) => {
                let to = self.place(to);
                self.store(to, from);
            }
            Op::StoreHalf(to, value) => {
                self.instruction(Width::Half, &[0xc7], 0, to.into());
                self.bytes.extend(value.to_le_bytes());
            }
            Op::Address(to, from) => self.word(0x8d, number(to), from.into()),
            Op::Compute(kind, to, by) => self.compute(kind, number(to), by),
            Op::Checked(kind, to, by, mark) => {
                self.compute(kind, number(to), by);
                self.jump_if(OVERFLOW, mark);
            }
            Op::Shift(kind, to, by) => {
                let kind = match kind {
                    Shift::Left => 4,
                    Shift::Right => 5,
                    Shift::RightSigned => 7,
                };
                let Value::Constant(count) = by else { return self.word(0xd3, kind, reg(to)) };
                self.word(0xc1, kind, reg(to));
                self.bytes.push(count as u8);
            }
            Op::Divide => {
                self.load(RAX, Reg::T1.into());
                self.bytes.extend([0x48, 0x99]);
                self.word(0xf7, 7, Place::Reg(RCX));
                self.word(0x8b, RCX, Place::Reg(RAX));
            }
            Op::MoveIf(when, to, from) => {
                let from = self.place(from);
                self.word(CMP << 3 | 3, number(to), from);
                self.instruction(Width::Word, &[0x0f, 0x40 | code_of(when)], number(to), from);
            }
            Op::ReplaceVariable(to, from) => {
                let condition = self.test_tags(number(to), super::facts::VARIABLE);
                self.instruction(Width::Word, &[0x0f, 0x40 | condition], number(to), reg(from));
            }
            Op::CountDown(counter, mark) => {
                self.combine(SUB, reg(counter), Value::Constant(1));
                self.jump_if(NEGATIVE, mark);
            }
            Op::Jump(mark) => self.later(Late::Jump(None, mark)),
            Op::JumpTo(target) => self.instruction(Width::Half, &[0xff], 4, reg(target)),
            Op::Branch(when, left, right, mark) => {
                let left = self.place(left);
                self.combine(CMP, left, right);
                self.jump_if(code_of(when), mark);
            }
            Op::BranchTags(term, tags, mark) => {
                let condition = self.test_tags(number(term), tags);
                self.jump_if(condition, mark);
            }
            Op::BranchByte(byte, mark) => {
                self.instruction(Width::Half, &[0x80], CMP, byte.into());
                self.bytes.push(0);
                self.jump_if(NOT_ZERO, mark);
            }
            Op::BranchTagsDiffer(left, right, mark) => {
                self.load(RAX, left.into());
                self.combine(XOR, Place::Reg(RAX), right.into());
                self.test_bits(RAX, 7);
                self.jump_if(NOT_ZERO, mark);
            }
            Op::Follow(var, unbound) => {
                self.load(RAX, var.into());
                self.combine(AND, Place::Reg(RAX), Value::Constant(!7));
                self.word(0x8b, RAX, Place::Memory(RAX, Some((number(Reg::Base), 0)), 0));
                self.combine(CMP, Place::Reg(RAX), var.into());
                self.jump_if(ZERO, unbound);
                self.word(0x8b, number(var), Place::Reg(RAX));
            }
            Op::Trail(var, trail) => {
                self.load(RAX, trail.into());
                self.store(Place::Memory(RAX, Some((number(Reg::Trail), 3)), 0), var.into());
                self.word(0xff, 0, reg(Reg::Trail));
            }
            Op::TopOfTrail(to, trail) => {
                self.load(RAX, trail.into());
                self.word(0x8b, number(to), Place::Memory(RAX, Some((number(Reg::Trail), 3)), -8));
            }
            Op::LoadFloat(to, from) => self.float(0xf2, Width::Half, 0x10, to.0, from.into()),
            Op::StoreFloat(to, from) => self.float(0xf2, Width::Half, 0x11, from.0, to.into()),
            Op::MoveFloat(to, from) => {
                self.float(0x66, Width::Half, 0x28, to.0, Place::Reg(from.0));
            }
            Op::IntegerToFloat(to, from) => {
                // Cleared first, or the conversion would wait for the register's old value.
                self.float(0x66, Width::Half, 0x57, to.0, Place::Reg(to.0));
                self.float(0xf2, Width::Word, 0x2a, to.0, reg(from));
            }
            Op::FloatBits(to, from) => self.float(0x66, Width::Word, 0x7e, from.0, reg(to)),
            Op::ComputeFloat(kind, to, by) => {
                let opcode = match kind {
                    FloatArithmetic::SquareRoot => 0x51,
                    FloatArithmetic::Add => 0x58,
                    FloatArithmetic::Multiply => 0x59,
                    FloatArithmetic::Subtract => 0x5c,
                    FloatArithmetic::Divide => 0x5e,
                };
                self.float(0xf2, Width::Half, opcode, to.0, Place::Reg(by.0));
            }
            Op::BranchFloat(when, left, right, mark, unordered) => {
                self.float(0x66, Width::Half, 0x2e, left.0, Place::Reg(right.0));
                self.jump_if(UNORDERED, unordered);
                self.jump_if(code_of(when), mark);
            }
            Op::Call(mark) => self.later(Late::Long(0xe8, mark)),
            Op::Return => self.bytes.push(0xc3),
            Op::Push(from) => self.with_register(Width::Half, 0x50, number(from)),
            Op::Pop(to) => self.with_register(Width::Half, 0x58, number(to)),
            // Six pushes and two return addresses have left the stack aligned.
            Op::CallRust => {
                self.load(RDI, Reg::Machine.into());
                self.load(RSI, Reg::T0.into());
                self.instruction(Width::Half, &[0xff], 2, Place::Reg(RDX));
                self.word(0x8b, RCX, Place::Reg(RAX));
            }
            Op::Prologue => {
                CALLEE_SAVED.iter().for_each(|&it| self.with_register(Width::Half, 0x50, it));
                self.word(0x8b, number(Reg::Machine), Place::Reg(RDI));
                self.word(0x8b, RCX, Place::Reg(RSI));
            }
            Op::Epilogue => {
                CALLEE_SAVED.iter().rev().for_each(|&it| self.with_register(Width::Half, 0x58, it));
                self.op(Op::Return);
            }
            Op::Gate(gate, for_interpreter) => {
                self.later(Late::Padding);
                self.later(Late::Mark(gate));
                self.later(Late::Long(0xe9, for_interpreter));
            }
            Op::Dispatch(ungated) => {
                self.word(0x8b, RAX, Place::Memory(RCX, None, 0));
                self.test_bits(RAX, 1);
                self.jump_if(ZERO, ungated);
                self.combine(ADD, Place::Reg(RAX), Value::Constant(GATE_BYTES as i64));
                self.instruction(Width::Half, &[0xff], 4, Place::Reg(RAX));
            }
            Op::JumpToRust(address) => {
                self.load(RAX, Value::Constant(address as i64));
                self.instruction(Width::Half, &[0xff], 4, Place::Reg(RAX));
            }
        }
    }

    /// Gives each mark its place, if `size_of` says how long each late part is, from its index and
    /// its place. Gives the places of the late parts too.
    fn lay_out(
        &self,
        origin: usize,
        places: &mut [u32],
        size_of: impl Fn(usize, usize) -> usize,
    ) -> Vec<usize> {
        let mut added = origin;
        let place = |(n, &(at, late)): (usize, &(usize, Late))| {
            let place = at + added;
            if let Late::Mark(mark) = late {
                places[mark.0 as usize] = place as u32;
            }
            added += size_of(n, place);
            place
        };
        self.late.iter().enumerate().map(place).collect()
    }

    fn link(self, origin: usize, places: &mut [u32]) -> Vec<u8> {
        let longest = |n: usize| match self.late[n].1 {
            Late::Mark(_) => 0,
            Late::Jump(Some(_), _) => 6,
            Late::Jump(None, _) | Late::Long(..) => 5,
            Late::Padding => ALIGNMENT - 1,
        };
        // A jump that is near when everything has its longest form is near in any case.
        let starts = self.lay_out(origin, places, |n, _| longest(n));
        let is_near = |(&(_, late), start): (&(usize, Late), usize)| match late {
            Late::Jump(_, mark) => (places[mark.0 as usize] as usize).abs_diff(start) < 126,
            _ => false,
        };
        let near: Vec<bool> = self.late.iter().zip(starts).map(is_near).collect();
        let size_of = |n: usize, place: usize| match self.late[n].1 {
            Late::Padding => (place + GATE_BYTES).wrapping_neg() % ALIGNMENT,
            _ if near[n] => 2,
            _ => longest(n),
        };
        self.lay_out(origin, places, size_of);

        let (mut code, mut copied) = (Vec::with_capacity(2 * self.bytes.len()), 0);
        for (n, &(at, late)) in self.late.iter().enumerate() {
            code.extend_from_slice(&self.bytes[std::mem::replace(&mut copied, at)..at]);
            let end = origin + code.len() + size_of(n, origin + code.len());
            match late {
                Late::Mark(_) => {}
                Late::Padding => code.resize(end - origin, 0xcc),
                Late::Jump(None, _) => code.push(if near[n] { 0xeb } else { 0xe9 }),
                Late::Jump(Some(when), _) if near[n] => code.push(0x70 | when),
                Late::Jump(Some(when), _) => code.extend([0x0f, 0x80 | when]),
                Late::Long(opcode, _) => code.push(opcode),
            }
            if let Late::Jump(_, mark) | Late::Long(_, mark) = late {
                let distance = places[mark.0 as usize].wrapping_sub(end as u32);
                code.extend_from_slice(&distance.to_le_bytes()[..if near[n] { 1 } else { 4 }]);
            }
        }
        code.extend_from_slice(&self.bytes[copied..]);
        code
    }
}

fn fits<T: TryFrom<i64>>(value: impl Into<i64>) -> bool {
    T::try_from(value.into()).is_ok()
}
