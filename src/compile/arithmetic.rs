//! Arithmetic on registers, building no terms.
//!
//! `is/2` evaluates a function's operands from right to left, and a comparison's from left to right.
//! The order decides which of two errors is raised, so the code keeps to it.

use super::emit::Emitter;
use super::ir::{Op, Reg};
use crate::arith::Evaluator;
use crate::code::{In, Instruction as I, Label, Relation};
use crate::term::{Tag, Term, atoms};

fn immediate(term: Term) -> Option<i32> {
    term.as_small()?.try_into().ok().filter(|&value| value != i32::MIN)
}

impl Emitter<'_> {
    /// A register that holds the expression's value.
    pub fn evaluate(&mut self, expression: Term) -> Reg {
        let (reg, is_number) = self.operand(expression);
        if is_number { reg } else { self.produce(|to| I::Evaluate { to, from: In(reg) }) }
    }

    /// A register that holds the expression or its value, and whether it is surely the value.
    fn operand(&mut self, expression: Term) -> (Reg, bool) {
        let functor =
            self.cells.functor(expression).filter(|&functor| Evaluator::is_operation(functor));
        let arg = |n: usize| self.cells.at(expression.index() + n);
        match functor
            .filter(|_| expression.is(Tag::Struct))
            .map(|functor| (functor.name(), functor.arity()))
        {
            Some((name, 1)) => {
                let from = In(self.operand(arg(1)).0);
                let reg = self.produce(|to| match name {
                    atoms::ABS => I::Absolute { to, from },
                    _ => I::Unary { to, from, name },
                });
                (reg, true)
            }
            // The second argument of `roundtoward` is a mode, not a number.
            Some((name, 2)) if arg(2).as_atom().is_none() => {
                (self.binary(name, arg(1), arg(2)), true)
            }
            _ => (self.register(expression), expression.is(Tag::Int)),
        }
    }

    fn binary(&mut self, name: crate::term::Atom, left: Term, right: Term) -> Reg {
        let commutes = matches!(name, atoms::PLUS | atoms::STAR);
        let (left, right) =
            if commutes && immediate(left).is_some() { (right, left) } else { (left, right) };
        if immediate(right).is_none() {
            let (right, left) = self.operands(right, left);
            return self.operation(name, left, right);
        }
        let from = In(self.operand(left).0);
        match (name, immediate(right)) {
            (atoms::PLUS, Some(value)) => {
                return self.produce(|to| I::AddConst { to, from, value });
            }
            (atoms::MINUS, Some(value @ 1..)) => {
                return self.produce(|to| I::AddConst { to, from, value: -value });
            }
            (atoms::STAR, Some(value)) => {
                return self.produce(|to| I::MultiplyConst { to, from, value });
            }
            (atoms::DOUBLE_SLASH, Some(value @ 1..)) => {
                return self.produce(|to| I::QuotientConst { to, from, value });
            }
            (atoms::MOD, Some(value @ 1..)) => {
                return self.produce(|to| I::ModuloConst { to, from, value });
            }
            _ => {}
        }
        let right = In(self.operand(right).0);
        self.operation(name, from, right)
    }

    /// Registers for two operands that are to be evaluated in this order. If the first is only a
    /// variable, the instruction that uses it evaluates it, after the code of the second has run.
    fn operands(&mut self, first: Term, second: Term) -> (In, In) {
        let (reg, is_number) = self.operand(first);
        let is_late = !is_number && second.is_compound();
        self.ir.ops.extend(is_late.then_some(Op::Hold(reg)));
        let other = self.operand(second).0;
        self.ir.ops.extend(is_late.then_some(Op::Release));
        (In(reg), In(other))
    }

    fn operation(&mut self, name: crate::term::Atom, left: In, right: In) -> Reg {
        self.produce(|to| match name {
            atoms::PLUS => I::Add { to, left, right },
            atoms::MINUS => I::Subtract { to, left, right },
            atoms::STAR => I::Multiply { to, left, right },
            atoms::SLASH => I::Divide { to, left, right },
            atoms::DOUBLE_SLASH => I::Quotient { to, left, right },
            atoms::MOD => I::Modulo { to, left, right },
            atoms::BIT_AND => I::BitAnd { to, left, right },
            atoms::BIT_OR => I::BitOr { to, left, right },
            atoms::XOR => I::BitXor { to, left, right },
            atoms::SHIFT_LEFT => I::ShiftLeft { to, left, right },
            atoms::SHIFT_RIGHT => I::ShiftRight { to, left, right },
            atoms::MIN => I::Minimum { to, left, right },
            atoms::MAX => I::Maximum { to, left, right },
            _ => I::Binary { to, left, right, name },
        })
    }

    pub fn compare(
        &mut self,
        relation: Relation,
        left: Term,
        right: Term,
        unsure: Label,
        fail: Label,
    ) {
        if immediate(left).is_some() && immediate(right).is_none() {
            return self.compare(relation.mirrored(), right, left, unsure, fail);
        }
        if let Some(value) = immediate(right) {
            let left = In(self.operand(left).0);
            let (low, span) = relation.range(right.bits() as i64);
            return self.emit(I::IfCompareConst {
                from: left,
                relation,
                value,
                low,
                span,
                unsure,
                fail,
            });
        }
        let ((left, right), (low, span)) = (self.operands(left, right), relation.range(0));
        self.emit(I::IfCompare { left, right, relation, low, span, unsure, fail });
    }
}
