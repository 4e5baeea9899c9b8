//! Templates for arithmetic on floats, for instructions that the profile has seen them at.
//!
//! A result stays in a floating-point register, *unboxed*, until something other than arithmetic
//! needs it. A result that is infinite, not a number or very small is left to the interpreter, which
//! knows what the flags say about it.

use super::facts::{Fact, INTEGER, State, TRACKED};
use super::flow::Live;
use super::ops::{Arithmetic, Condition, Float, FloatArithmetic, Op, Reg, Shift, at, cell};
use super::terms::{BOX, constant};
use super::translate::{GoesOn, Translator, Way, likely};
use crate::code::{In, Instruction as I, Label, Out, Relation};
use crate::term::{Tag, Term, atoms};

const SPARE: [Float; 2] = [Float(0), Float(1)];

fn own(register: u16) -> Float {
    Float(2 + register as u8)
}

#[derive(Clone, Copy)]
pub enum Source {
    In(In),
    Constant(i32),
}

#[derive(Clone, Copy)]
pub enum Operation {
    Compute(FloatArithmetic, Out, In, Source),
    Compare(Relation, In, Source, Label),
}

impl Operation {
    pub fn of(instruction: I) -> Option<Operation> {
        use FloatArithmetic::*;
        let compute = |kind, to, left, right| Some(Operation::Compute(kind, to, left, right));
        match instruction {
            I::Add { to, left, right } => compute(Add, to, left, Source::In(right)),
            I::Subtract { to, left, right } => compute(Subtract, to, left, Source::In(right)),
            I::Multiply { to, left, right } => compute(Multiply, to, left, Source::In(right)),
            I::Divide { to, left, right } => compute(Divide, to, left, Source::In(right)),
            I::AddConst { to, from, value } => compute(Add, to, from, Source::Constant(value)),
            I::MultiplyConst { to, from, value } => {
                compute(Multiply, to, from, Source::Constant(value))
            }
            I::Unary { to, from, name: atoms::MINUS } => {
                compute(Multiply, to, from, Source::Constant(-1))
            }
            I::Unary { to, from, name: atoms::SQRT } => {
                compute(SquareRoot, to, from, Source::In(from))
            }
            I::IfCompare { left, right, relation, fail, .. } => {
                Some(Operation::Compare(relation, left, Source::In(right), fail))
            }
            I::IfCompareConst { from, relation, value, fail, .. } => {
                Some(Operation::Compare(relation, from, Source::Constant(value), fail))
            }
            _ => None,
        }
    }

    fn sources(self) -> (In, Source) {
        let (Operation::Compute(_, _, left, right) | Operation::Compare(_, left, right, _)) = self;
        (left, right)
    }

    pub fn has_integer_form(self) -> bool {
        !matches!(self, Self::Compute(FloatArithmetic::Divide | FloatArithmetic::SquareRoot, ..))
    }

    pub fn has_unboxed(self, translator: &Translator) -> bool {
        let is_unboxed = |from| translator.fact(from).state == State::Unboxed;
        let (left, right) = self.sources();
        is_unboxed(left) || matches!(right, Source::In(right) if is_unboxed(right))
    }
}

impl Translator<'_> {
    /// Whether unboxed floats may stay so across an instruction that has none as an operand.
    pub fn spares_floats(&self, instruction: I) -> bool {
        let is_boxed = |from| self.fact(from).state != State::Unboxed;
        match instruction {
            I::Load { .. } | I::PutConst { .. } | I::PutPointer { .. } => true,
            // A float that is written in the clause is built between the operations on it.
            I::PushConst { .. } => {
                self.starts_operand(self.position)
                    || self.position > 0 && self.starts_operand(self.position - 1)
            }
            I::Arg { from, .. } | I::Args { from, .. } => is_boxed(from),
            other => Operation::of(other).is_some(),
        }
    }

    fn starts_operand(&self, position: usize) -> bool {
        const TO_FLOAT_JUST_PUSHED: i32 = Tag::Boxed as i32 - 16;
        let instruction = |n: usize| self.flow.lines.get(position + n).map(|it| it.instruction);
        matches!(instruction(0), Some(I::PushConst { value: Term::FLOAT_HEADER }))
            && matches!(instruction(2), Some(I::PutPointer { offset: TO_FLOAT_JUST_PUSHED, .. }))
    }

    /// Puts the unboxed floats that are live on the heap. It must not come between the cells of a
    /// term, and cannot: none is left once the first cell has been pushed.
    pub fn box_floats(&mut self, live: Live) {
        if !self.facts.has_unboxed() {
            return;
        }
        for register in 0..TRACKED as u16 {
            if self.facts.of(register).state != State::Unboxed {
            } else if live >> register & 1 == 1 {
                self.box_float(register, own(register));
            } else {
                self.facts.set(register, Fact::NOTHING);
            }
        }
        self.show_pushes();
    }

    fn box_float(&mut self, register: u16, value: Float) {
        let reg = self.target(Out(register), Reg::T0);
        self.point(reg, Tag::Boxed as i32);
        self.push(constant(Term::FLOAT_HEADER));
        self.emit(Op::StoreFloat(cell(Reg::Heap, self.pushed), value));
        self.pushed += 8;
        self.mov(self.x(register), reg);
        self.facts.set(register, Fact::among(BOX));
    }

    /// The register that holds an operand as a float.
    fn float(&mut self, source: Source, spare: Float) -> GoesOn<Float> {
        let from = match source {
            Source::In(from) if self.fact(from).state == State::Unboxed => return Ok(own(from.0)),
            Source::In(from) => from,
            Source::Constant(value) => {
                self.mov(Reg::T0, i64::from(value));
                self.emit(Op::IntegerToFloat(spare, Reg::T0));
                return Ok(spare);
            }
        };
        let (reg, done) = (self.target(Out(from.0), Reg::T0), self.mark());
        let convert = |this: &mut Self| {
            this.branch_on(reg, !INTEGER, Way::Slow);
            this.untag(Reg::T0, reg);
            // A float must hold it exactly.
            this.mov(Reg::T1, (1_i64 << 53) - 1);
            this.compute(Arithmetic::Add, Reg::T1, Reg::T0);
            this.go_if(Condition::NotBelow, Reg::T1, (1_i64 << 54) - 1, Way::Slow);
            this.emit(Op::IntegerToFloat(spare, Reg::T0));
        };
        if self.fact(from).is_within(INTEGER) {
            self.hold(from, Reg::T0);
            convert(self);
            return Ok(spare);
        }
        let before = self.facts;
        let other = self.aside(|this| {
            this.hold(from, Reg::T0);
            convert(this);
            this.emit(Op::Jump(done));
        });
        self.expect(from, Reg::T0, BOX, Way::Slow, Way::Local(other))?;
        let header = -(Tag::Boxed as i32);
        self.go_if(Condition::Unequal, cell(reg, header), constant(Term::FLOAT_HEADER), Way::Slow);
        self.emit(Op::LoadFloat(spare, cell(reg, header + 8)));
        self.place(done);
        self.facts = before;
        Ok(spare)
    }

    /// Unless the operation is `/` or `sqrt`, an operand is known to be no small integer.
    pub fn on_floats(&mut self, operation: Operation) -> GoesOn {
        let (first, second) = operation.sources();
        if let (Operation::Compute(FloatArithmetic::Divide, ..), Source::In(second)) =
            (operation, second)
            && !operation.has_unboxed(self)
        {
            // What two integers give depends on flags.
            let (dividend, done) = (self.dereferenced(first, Reg::T0), self.mark());
            let divisor = self.dereferenced(second, Reg::T1);
            self.emit(Op::BranchTags(dividend, !INTEGER, done));
            self.branch_on(divisor, INTEGER, Way::Slow);
            self.place(done);
        }
        let left = self.float(Source::In(first), SPARE[0])?;
        let right = self.float(second, SPARE[1])?;
        match operation {
            Operation::Compute(kind, to, ..) => self.compute_float(kind, to, left, right),
            Operation::Compare(relation, .., fail) => {
                let when = match super::arithmetic::negation(relation) {
                    Condition::Less => Condition::Below,
                    Condition::AtMost => Condition::NotAbove,
                    Condition::Greater => Condition::Above,
                    Condition::AtLeast => Condition::NotBelow,
                    other => other,
                };
                let (fail, unordered) = (self.way(likely(fail)), self.slow());
                self.emit(Op::BranchFloat(when, left, right, fail, unordered));
            }
        }
        Ok(())
    }

    fn compute_float(&mut self, kind: FloatArithmetic, to: Out, left: Float, right: Float) {
        let (result, slow) = (SPARE[0], self.slow());
        self.emit(Op::BranchByte(at(Reg::Machine, self.layout.rounding), slow));
        if left != result {
            self.emit(Op::MoveFloat(result, left));
        }
        self.emit(Op::ComputeFloat(kind, result, right));
        let done = self.mark();
        let unusual = self.aside(|this| {
            // A sum is zero only if it is so exactly.
            if matches!(kind, FloatArithmetic::Add | FloatArithmetic::Subtract) {
                this.emit(Op::FloatBits(Reg::T0, result));
                this.branch(Condition::Equal, Reg::T0, 0, done);
            }
            this.emit(Op::Jump(slow));
        });
        // The exponent must be neither the least nor the greatest.
        self.emit(Op::FloatBits(Reg::T0, result));
        self.emit(Op::Shift(Shift::Right, Reg::T0, 52.into()));
        self.compute(Arithmetic::Add, Reg::T0, 1);
        self.compute(Arithmetic::And, Reg::T0, 0x7fe);
        self.branch(Condition::Equal, Reg::T0, 0, unusual);
        self.place(done);
        if !self.is_needed(to) {
            self.facts.set(to.0, Fact::NOTHING);
        } else if usize::from(to.0) < TRACKED {
            self.emit(Op::MoveFloat(own(to.0), result));
            self.facts.set(to.0, Fact::UNBOXED);
        } else {
            self.box_float(to.0, result);
            self.show_pushes();
        }
    }
}
