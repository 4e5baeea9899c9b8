//! Instructions that compute and compare. Small integers are handled here, on their tagged cells, where
//! overflow of the cell is overflow of the integer. All else is a slow path to the evaluator.

use super::terms::either;
use super::{Fallback, Flow, Registers, Semantics, after, fallback};
use crate::arith::{ratio_operation, wide_operation};
use crate::code::{Code, In, Label, Location, Out, Relation, instructions};
use crate::error::{Error, Part, Result};
use crate::machine::Machine;
use crate::machine::stack::frame;
use crate::term::{Atom, Number, Tag, Term, atoms};

const INT: i64 = Tag::Int as i64;

/// The cell of the small integer in a register, less its tag, which is the integer times eight.
macro_rules! scaled {
    ($r:ident, $register:expr, $slow:expr) => {{
        let mut term = $r.get($register);
        if !term.is(Tag::Int) {
            term = $r.deref(term);
            if !term.is(Tag::Int) {
                return $slow;
            }
        }
        term.bits() as i64 - INT
    }};
}

/// Instructions on two registers. The closure works on scaled integers, and gives up with `None`.
macro_rules! binary_operations {
    ($($name:ident $atom:ident |$a:ident, $b:ident| $result:expr;)*) => { semantics! {$(
        $name(op, r) {
            let slow = slow_path!(|m, op, here| {
                m.compute(here, after::<Self>(here), op.to, atoms::$atom, op.left, m.x[op.right.0 as usize])
            });
            let ($a, $b) = (scaled!(r, op.left, slow), scaled!(r, op.right, slow));
            let result: Option<i64> = $result;
            let Some(result) = result else { return slow };
            r.set(op.to, Term::from_bits((result + INT) as u64));
        }
    )*}};
}

/// As `binary_operations`, with a constant that is not scaled.
macro_rules! constant_operations {
    ($($name:ident $atom:ident |$a:ident, $b:ident| $result:expr;)*) => { semantics! {$(
        $name(op, r) {
            let slow = slow_path!(|m, op, here| {
                m.compute(here, after::<Self>(here), op.to, atoms::$atom, op.from, Term::small(op.value.into()))
            });
            let ($a, $b) = (scaled!(r, op.from, slow), i64::from(op.value));
            let result: Option<i64> = $result;
            let Some(result) = result else { return slow };
            r.set(op.to, Term::from_bits((result + INT) as u64));
        }
    )*}};
}

/// For a positive divisor. Many processors divide 32 bits several times as fast as 64.
#[inline(always)]
fn divide(dividend: i64, divisor: i64) -> Option<(i64, i64)> {
    if (dividend | divisor) >> 32 == 0 {
        let (quotient, remainder) = (
            (dividend as u32).checked_div(divisor as u32)?,
            (dividend as u32).checked_rem(divisor as u32)?,
        );
        return Some((quotient.into(), remainder.into()));
    }
    (divisor > 0).then(|| (dividend / divisor, dividend % divisor))
}

/// `/` of integers is an integer when it divides exactly, unless the flag `iso` says otherwise.
#[inline(always)]
fn exact_quotient(m: &Machine, dividend: i64, divisor: i64) -> Option<i64> {
    let (quotient, remainder) = divide(dividend, divisor)?;
    (remainder == 0 && !m.env.arith.flags.iso).then_some(quotient << 3)
}

#[inline(always)]
fn modulo(dividend: i64, divisor: i64) -> Option<i64> {
    let (_, remainder) = divide(dividend, divisor)?;
    Some((remainder + (divisor & remainder >> 63)) << 3)
}

/// As `binary_operations`, with a second closure for when an operand is a float.
macro_rules! mixed_operations {
    ($($name:ident $atom:ident |$a:ident, $b:ident $(, $m:ident)?| $result:expr, $float:expr;)*) => {
        semantics! {$(
            $name(op, r) {
                let ($a, $b) = (scaled!(r, op.left, fallback::<Self>()), scaled!(r, op.right, fallback::<Self>()));
                $(let $m = &*r.m;)?
                let result: Option<i64> = $result;
                let Some(result) = result else { return fallback::<Self>() };
                r.set(op.to, Term::from_bits((result + INT) as u64));
            }
        )*}
        $(impl Semantics for Fallback<instructions::$name> {
            #[inline(always)]
            fn execute(&self, r: &mut Registers) -> Flow {
                let (left, right) = (r.value(self.0.left), r.value(self.0.right));
                if !(left.is(Tag::Int) && right.is(Tag::Int))
                    && let (Some($a), Some($b)) = (r.double(left), r.double(right))
                    && r.m.env.arith.flags.accepts($float)
                {
                    r.set(self.0.to, Term::from_bits(r.h + Tag::Boxed as u64));
                    r.push(Term::FLOAT_HEADER);
                    r.push(Term::from_bits(f64::to_bits($float)));
                    return Flow::Next;
                }
                slow_path!(|m, Self(op), here| {
                    m.compute(here, after::<Self>(here), op.to, atoms::$atom, op.left, m.x[op.right.0 as usize])
                })
            }
        })*
    };
}

impl Registers<'_> {
    /// A dereferenced float, or an integer that a float holds exactly.
    #[inline(always)]
    fn double(&self, term: Term) -> Option<f64> {
        if term.is(Tag::Boxed)
            && self.cell(term, -(Tag::Boxed as i32)).bits() == Term::FLOAT_HEADER.bits()
        {
            return Some(f64::from_bits(self.cell(term, 8 - Tag::Boxed as i32).bits()));
        }
        term.as_small().filter(|value| value.unsigned_abs() < 1 << 53).map(|value| value as f64)
    }
}

mixed_operations! {
    Add PLUS |a, b| a.checked_add(b), a + b;
    Subtract MINUS |a, b| a.checked_sub(b), a - b;
    Multiply STAR |a, b| a.checked_mul(b >> 3), a * b;
    Divide SLASH |a, b, m| exact_quotient(m, a >> 3, b >> 3), a / b;
}

binary_operations! {
    Quotient DOUBLE_SLASH |a, b| divide(a >> 3, b >> 3).map(|(quotient, _)| quotient << 3);
    Modulo MOD |a, b| modulo(a >> 3, b >> 3);
    BitAnd BIT_AND |a, b| Some(a & b);
    BitOr BIT_OR |a, b| Some(a | b);
    BitXor XOR |a, b| Some(a ^ b);
    ShiftLeft SHIFT_LEFT |a, b| if (0..63 * 8).contains(&b) { a.checked_mul(1 << (b >> 3)) } else { None };
    ShiftRight SHIFT_RIGHT |a, b| (0..64 * 8).contains(&b).then(|| a >> (b >> 3) & !7);
    Minimum MIN |a, b| Some(a.min(b));
    Maximum MAX |a, b| Some(a.max(b));
}

constant_operations! {
    AddConst PLUS |a, b| a.checked_add(b << 3);
    MultiplyConst STAR |a, b| a.checked_mul(b);
    QuotientConst DOUBLE_SLASH |a, b| divide(a >> 3, b).map(|(quotient, _)| quotient << 3);
    ModuloConst MOD |a, b| modulo(a >> 3, b);
}

semantics! {
    Evaluate(op, r) {
        let value = scaled!(r, op.from, slow_path!(|m, op, here| {
            let result = m.operand(0, m.x[op.from.0 as usize]);
            m.deliver(here, after::<Self>(here), op.to, result)
        }));
        r.set(op.to, Term::from_bits((value + INT) as u64));
    }
    Absolute(op, r) {
        let slow = slow_path!(|m, op, here| {
            m.compute_unary(here, after::<Self>(here), op.to, atoms::ABS, op.from)
        });
        let Some(result) = scaled!(r, op.from, slow).checked_abs() else { return slow };
        r.set(op.to, Term::from_bits((result + INT) as u64));
    }
    Unary(_, _r) {
        return slow_path!(|m, op, here| {
            m.compute_unary(here, after::<Self>(here), op.to, op.name, op.from)
        });
    }
    Binary(_, _r) {
        return slow_path!(|m, op, here| {
            m.compute(here, after::<Self>(here), op.to, op.name, op.left, m.x[op.right.0 as usize])
        });
    }
    IfCompare(op, r) {
        let slow = fallback::<Self>;
        let difference = (scaled!(r, op.left, slow()) >> 1) - (scaled!(r, op.right, slow()) >> 1);
        if (difference as u64).wrapping_sub(op.low) > op.span {
            goto!(op.fail);
        }
    }
    IfCompareConst(op, r) {
        let cell = INT + scaled!(r, op.from, slow_path!(|m, op, here| {
            let sides = [m.x[op.from.0 as usize], Term::small(op.value.into())];
            m.compare_numbers(here, after::<Self>(here), op.relation, sides, [op.unsure, op.fail])
        }));
        if (cell as u64).wrapping_sub(op.low) > op.span {
            goto!(op.fail);
        }
    }
}

fallbacks! {
    IfCompare(op, r) {
        let (left, right) = (r.value(op.left), r.value(op.right));
        let (Some(a), Some(b)) = (r.double(left), r.double(right)) else {
            return slow_path!(|m, Self(op), here| {
                let sides = [m.x[op.left.0 as usize], m.x[op.right.0 as usize]];
                m.compare_numbers(here, after::<Self>(here), op.relation, sides, [op.unsure, op.fail])
            });
        };
        if !op.relation.holds(a.partial_cmp(&b)) {
            goto!(op.fail);
        }
    }
}

impl Machine {
    #[inline]
    fn operand(&mut self, position: usize, term: Term) -> Result<Number> {
        if let Some(number) = self.heap.as_number(term) {
            return Ok(number);
        }
        self.env.arith.eval(&self.exec.heap, term).inspect_err(|_| {
            self.events.unbound_operand = self.heap.deref(term).is_var().then_some(position);
        })
    }

    /// A float, or an integer that a float holds exactly.
    #[inline(always)]
    fn as_double(&self, term: Term) -> Option<f64> {
        match term.as_small() {
            Some(value) => (value.unsigned_abs() < 1 << 53).then_some(value as f64),
            None => self.heap.as_float(term),
        }
    }

    #[inline(never)]
    fn compute(
        &mut self,
        here: Code,
        next: Code,
        to: Out,
        name: Atom,
        left: In,
        right: Term,
    ) -> Code {
        let (left, right) = (self.heap.deref(self.x[left.0 as usize]), self.heap.deref(right));
        if let (Some(a), Some(b)) = (left.as_small(), right.as_small())
            && let Some(value) = crate::arith::small(name, a, b).and_then(Term::try_small)
        {
            self.x[to.0 as usize] = value;
            return next;
        }
        if !left.is(Tag::Int)
            && let (Some(a), Some(b)) = (self.as_double(left), self.as_double(right))
        {
            let value = match name {
                atoms::PLUS => a + b,
                atoms::STAR => a * b,
                // Ties, and a choice of the integer, are left to the evaluator.
                atoms::MAX | atoms::MIN if !right.is(Tag::Int) && a != b && !(a - b).is_nan() => {
                    self.x[to.0 as usize] =
                        if (a > b) == (name == atoms::MAX) { left } else { right };
                    return next;
                }
                _ => f64::NAN,
            };
            if self.env.arith.flags.accepts(value) {
                return self.deliver(here, next, to, Ok(Number::Float(value)));
            }
        }
        let exact = wide_operation(&mut self.env.arith, &mut self.exec.heap, name, left, right)
            .or_else(|| ratio_operation(&mut self.heap, name, left, right));
        if let Some(value) = exact {
            self.x[to.0 as usize] = value;
            self.restore_slack();
            return next;
        }
        let result = match self.operand(1, right) {
            Ok(right) => self
                .operand(0, left)
                .and_then(|left| self.env.arith.binary(&self.exec.heap, name, left, right)),
            // Of two unbound operands, a message names the one that is written first.
            Err(_) if left.is_var() && right.is_var() => self.operand(0, left),
            Err(error) => Err(error),
        };
        self.deliver(here, next, to, result)
    }

    #[inline(never)]
    fn compute_unary(&mut self, here: Code, next: Code, to: Out, name: Atom, from: In) -> Code {
        let term = self.heap.deref(self.x[from.0 as usize]);
        if let Some(value) = self.env.arith.flags.plain_unary(&mut self.exec.heap, name, term) {
            self.x[to.0 as usize] = value;
            self.restore_slack();
            return next;
        }
        let result =
            self.operand(0, term).and_then(|x| self.env.arith.unary(&self.exec.heap, name, x));
        self.deliver(here, next, to, result)
    }

    fn deliver(&mut self, here: Code, next: Code, to: Out, result: Result<Number>) -> Code {
        match result {
            Ok(number) => {
                self.x[to.0 as usize] = self.heap.number(&number);
                self.restore_slack();
                next
            }
            Err(error) => self.raise_in_arithmetic(here, error),
        }
    }

    #[inline(never)]
    fn compare_numbers(
        &mut self,
        here: Code,
        next: Code,
        relation: Relation,
        sides: [Term; 2],
        [unsure, fail]: [Label; 2],
    ) -> Code {
        let [left, right] = sides.map(|side| self.heap.deref(side));
        if let (Some(a), Some(b)) = (self.as_double(left), self.as_double(right)) {
            return either(relation.holds(a.partial_cmp(&b)), next, fail);
        }
        if unsure != Label::NONE && !(self.heap.is_number(left) && self.heap.is_number(right)) {
            return unsure.code();
        }
        match self
            .operand(0, left)
            .and_then(|left| Ok(crate::arith::compare(&left, &self.operand(1, right)?)))
        {
            Ok(order) => either(relation.holds(order), next, fail),
            Err(error) => self.raise_in_arithmetic(here, error),
        }
    }

    /// Blames the predicate that the instruction is part of.
    #[cold]
    fn raise_in_arithmetic(&mut self, here: Code, mut error: Error) -> Code {
        let (mut goal, mut earlier) = (None, Default::default());
        if let Some((clause, note)) = self.program.code.explain(here) {
            goal = clause.cells().functor(clause.cells().at(note.goal as usize));
            earlier = note.earlier.clone();
        }
        for location in earlier {
            let operand = match location {
                Location::Register(n) => self.x[usize::from(n)],
                Location::Slot(n) => self.stack.get(self.stack.frame(), frame::slot(n.into())),
            };
            if let Err(first) = self.env.arith.eval(&self.exec.heap, operand) {
                // If both are for an unbound variable, the note can still name this instruction's.
                let is_alike = self.heap.deref(operand).is_var();
                self.events.unbound_operand = self.events.unbound_operand.filter(|_| is_alike);
                error = first;
                break;
            }
        }
        if let Some(functor) = goal {
            error = error.with_culprit(Part::from(functor).in_module(atoms::SYSTEM));
        }
        self.raise(here, error)
    }
}
