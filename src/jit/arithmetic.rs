//! Templates for arithmetic on small integers. They work on the tagged cells, where overflow of
//! the cell is overflow of the integer.

use super::facts::{Fact, INTEGER};
use super::floats::Operation;
use super::ops::{Arithmetic, Condition, Op, Reg, Shift, Value, at};
use super::terms::constant;
use super::translate::{GoesOn, Translator, Way, likely};
use crate::code::{In, Instruction as I, Out, Relation};
use crate::term::{Tag, Term};

const TAG: i64 = Tag::Int as i64;

/// The condition under which a relation between two integers does not hold.
pub fn negation(relation: Relation) -> Condition {
    match relation {
        Relation::LESS => Condition::AtLeast,
        Relation::AT_MOST => Condition::Greater,
        Relation::EQUAL => Condition::Unequal,
        Relation::AT_LEAST => Condition::Less,
        Relation::GREATER => Condition::AtMost,
        _ => Condition::Equal,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Division {
    Quotient,
    Modulo,
}

impl Translator<'_> {
    /// An instruction that is not arithmetic is left to the interpreter.
    pub fn arithmetic(&mut self, instruction: I) -> GoesOn {
        let mut other = Way::Slow;
        if let Some(operation) = Operation::of(instruction)
            && self.profile.has_floats(self.line().code)
        {
            if !operation.has_integer_form() {
                return self.on_floats(operation);
            }
            other = Way::Local(self.aside(|this| match this.on_floats(operation) {
                Ok(()) => this.jump(Way::Likely(this.next().code)),
                Err(way) => way.into_iter().for_each(|way| this.jump(way)),
            }));
        }
        let (to, result) = match instruction {
            I::IfCompare { left, right, relation, fail, .. } => {
                let [left, right] = self.integers(left, right, other)?;
                self.go_if(negation(relation), left, right, likely(fail));
                return Ok(());
            }
            I::IfCompareConst { from, relation, value, fail, .. } => {
                let (left, right) = (self.integer(from, other)?, Term::small(value.into()));
                self.go_if(negation(relation), left, constant(right), likely(fail));
                return Ok(());
            }
            I::Evaluate { to, from } => (to, self.integer(from, other)?),
            I::Add { to, left, right } => {
                let [left, right] = self.integers(left, right, other)?;
                self.emit(Op::Address(Reg::T0, at(left, -TAG as i32)));
                (to, self.checked(Arithmetic::Add, right))
            }
            I::Subtract { to, left, right } => {
                let [left, right] = self.integers(left, right, other)?;
                self.mov(Reg::T0, left);
                self.checked(Arithmetic::Subtract, right);
                return self.tag_result(to);
            }
            I::Multiply { to, left, right } => {
                let [left, right] = self.integers(left, right, other)?;
                self.emit(Op::Address(Reg::T0, at(left, -TAG as i32)));
                self.untag(Reg::T1, right);
                self.checked(Arithmetic::Multiply, Reg::T1);
                return self.tag_result(to);
            }
            I::AddConst { to, from, value } => {
                let from = self.integer(from, other)?;
                self.mov(Reg::T0, from);
                (to, self.checked(Arithmetic::Add, i64::from(value) << 3))
            }
            I::MultiplyConst { to, from, value } => {
                let from = self.integer(from, other)?;
                self.emit(Op::Address(Reg::T0, at(from, -TAG as i32)));
                self.checked(Arithmetic::Multiply, i64::from(value));
                return self.tag_result(to);
            }
            I::Absolute { to, from } => {
                let from = self.integer(from, other)?;
                self.negate(from);
                self.emit(Op::MoveIf(Condition::Less, Reg::T0, Reg::T1.into()));
                (to, Reg::T0)
            }
            I::Unary { to, from, name: crate::term::atoms::MINUS } => {
                let from = self.integer(from, other)?;
                (to, self.negate(from))
            }
            I::BitAnd { to, left, right } => (to, self.bitwise(Arithmetic::And, left, right)?),
            I::BitOr { to, left, right } => (to, self.bitwise(Arithmetic::Or, left, right)?),
            I::BitXor { to, left, right } => {
                self.bitwise(Arithmetic::Xor, left, right)?;
                return self.tag_result(to);
            }
            I::Minimum { to, left, right } => (to, self.extreme(Condition::Greater, left, right)?),
            I::Maximum { to, left, right } => (to, self.extreme(Condition::Less, left, right)?),
            I::ShiftLeft { to, left, right } => return self.shift(Shift::Left, to, left, right),
            I::ShiftRight { to, left, right } => {
                return self.shift(Shift::RightSigned, to, left, right);
            }
            I::Quotient { to, left, right } => {
                return self.divide(Division::Quotient, to, left, right);
            }
            I::Modulo { to, left, right } => return self.divide(Division::Modulo, to, left, right),
            I::QuotientConst { to, from, value } => {
                return self.divide_by(Division::Quotient, to, from, value.into());
            }
            I::ModuloConst { to, from, value } => {
                return self.divide_by(Division::Modulo, to, from, value.into());
            }
            _ => return Err(Some(Way::Slow)),
        };
        self.set(to, result, Fact::among(INTEGER));
        Ok(())
    }

    fn integer(&mut self, from: In, other: Way) -> GoesOn<Reg> {
        self.expect(from, Reg::T0, INTEGER, other, other)
    }

    pub fn untag(&mut self, to: Reg, from: Reg) {
        self.mov(to, from);
        self.emit(Op::Shift(Shift::RightSigned, to, 3.into()));
    }

    /// The result is in `T0`, times eight.
    fn tag_result(&mut self, to: Out) -> GoesOn {
        let reg = self.target(to, Reg::T0);
        self.emit(Op::Address(reg, at(Reg::T0, TAG as i32)));
        self.set(to, reg, Fact::among(INTEGER));
        Ok(())
    }

    fn checked(&mut self, kind: Arithmetic, by: impl Into<Value>) -> Reg {
        let overflow = self.slow();
        self.emit(Op::Checked(kind, Reg::T0, by.into(), overflow));
        Reg::T0
    }

    /// Leaves the operand in `T1`.
    fn negate(&mut self, from: Reg) -> Reg {
        self.mov(Reg::T1, from);
        self.mov(Reg::T0, 2 * TAG);
        self.checked(Arithmetic::Subtract, Reg::T1)
    }

    fn bitwise(&mut self, kind: Arithmetic, left: In, right: In) -> GoesOn<Reg> {
        let [left, right] = self.integers(left, right, Way::Slow)?;
        self.mov(Reg::T0, left);
        self.compute(kind, Reg::T0, right);
        Ok(Reg::T0)
    }

    fn extreme(&mut self, is_worse: Condition, left: In, right: In) -> GoesOn<Reg> {
        let [left, right] = self.integers(left, right, Way::Slow)?;
        self.mov(Reg::T0, left);
        self.emit(Op::MoveIf(is_worse, Reg::T0, right.into()));
        Ok(Reg::T0)
    }

    fn shift(&mut self, kind: Shift, to: Out, left: In, right: In) -> GoesOn {
        let [count, _] = self.integers(right, left, Way::Slow)?;
        self.untag(Reg::T0, count);
        self.go_if(Condition::Above, Reg::T0, 62, Way::Slow);
        if kind == Shift::Left {
            // As a multiplication, which tells of overflow.
            self.mov(Reg::T1, 1);
            self.emit(Op::Shift(kind, Reg::T1, Reg::T0.into()));
            self.mov(Reg::T0, self.x(left.0));
            self.compute(Arithmetic::Subtract, Reg::T0, TAG);
            self.checked(Arithmetic::Multiply, Reg::T1);
        } else {
            self.mov(Reg::T1, self.x(left.0));
            self.emit(Op::Shift(kind, Reg::T1, Reg::T0.into()));
            self.mov(Reg::T0, !7);
            self.compute(Arithmetic::And, Reg::T0, Reg::T1);
        }
        self.tag_result(to)
    }

    fn divide(&mut self, kind: Division, to: Out, left: In, right: In) -> GoesOn {
        let [divisor, dividend] = self.integers(right, left, Way::Slow)?;
        self.go_if(Condition::AtMost, divisor, TAG, Way::Slow);
        self.untag(Reg::T0, divisor);
        self.untag(Reg::T1, dividend);
        self.long_division(kind, self.x(right.0));
        self.tag_result(to)
    }

    /// Of `T1` by `T0`, which is positive and has this cell. `T0` gets the result times eight.
    fn long_division(&mut self, kind: Division, divisor: Value) {
        self.emit(Op::Divide);
        if kind == Division::Modulo {
            self.mov(Reg::T0, Reg::T1);
        }
        self.emit(Op::Shift(Shift::Left, Reg::T0, 3.into()));
        if kind == Division::Modulo {
            // The result takes the divisor's sign.
            self.emit(Op::Shift(Shift::RightSigned, Reg::T1, 63.into()));
            self.compute(Arithmetic::And, Reg::T1, divisor);
            self.compute(Arithmetic::And, Reg::T1, !7);
            self.compute(Arithmetic::Add, Reg::T0, Reg::T1);
        }
    }

    /// The divisor is positive, and below 2^31.
    fn divide_by(&mut self, kind: Division, to: Out, from: In, divisor: i64) -> GoesOn {
        let dividend = self.integer(from, Way::Slow)?;
        if kind == Division::Modulo && divisor.count_ones() == 1 {
            self.mov(Reg::T0, dividend);
            self.compute(Arithmetic::And, Reg::T0, (divisor - 1) << 3);
            return self.tag_result(to);
        }
        self.untag(Reg::T1, dividend);
        let done = self.mark();
        let large = self.aside(|this| {
            this.mov(Reg::T0, divisor);
            this.long_division(kind, constant(Term::small(divisor)).into());
            this.emit(Op::Jump(done));
        });
        self.branch(Condition::Above, Reg::T1, i64::from(i32::MAX), large);
        // Multiplying by a reciprocal that is rounded up is exact for dividends below 2^31.
        let shift = 31 + (divisor as u64).next_power_of_two().ilog2();
        self.mov(Reg::T0, (1_u64 << shift).div_ceil(divisor as u64) as i64);
        self.compute(Arithmetic::Multiply, Reg::T0, Reg::T1);
        self.emit(Op::Shift(Shift::Right, Reg::T0, i64::from(shift).into()));
        if kind == Division::Modulo {
            self.compute(Arithmetic::Multiply, Reg::T0, -divisor);
            self.compute(Arithmetic::Add, Reg::T0, Reg::T1);
        }
        self.emit(Op::Shift(Shift::Left, Reg::T0, 3.into()));
        self.place(done);
        self.tag_result(to)
    }
}
