//! Walks an expression.
//!
//! A shallow expression of machine integers and floats is tried first, in registers. Anything else,
//! errors included, starts again on explicit stacks, with the arguments taken last to first. An
//! argument that is already a number stays on the heap until its function is applied.

use super::integer::{small, try_small};
use super::wide::in_place;
use super::{Evaluator, Flags, Rounding, blame, not_evaluable, power, table};
use crate::error::{Error, Part, Result};
use crate::term::{Atom, Functor, Heap, Number, Tag, Term, View, atoms};

const QUICK_DEPTH: u32 = 12;
/// Stacks that have grown past this many frames are freed after use.
const KEPT_FRAMES: usize = 1 << 14;

#[derive(Clone, Copy)]
enum Quick {
    Int(i64),
    Float(f64),
    Unknown,
}

/// A compound that waits for the value of an argument.
#[derive(Clone, Copy)]
struct Frame {
    compound: Term,
    position: u32,
    /// The mode outside the compound, which `roundtoward` puts back.
    rounding: Rounding,
}

/// Empty between evaluations; kept for their room.
#[derive(Default)]
pub(super) struct Stacks {
    /// The path from the root to the subexpression being evaluated.
    frames: Vec<Frame>,
    /// Computed arguments that wait for the others of their compound.
    values: Vec<Number>,
    /// The operations of a chain, outermost first, each with its right operand.
    links: Vec<(Atom, i64)>,
    /// The size of `values`, which counts against the memory budget.
    bits: usize,
}

impl Evaluator {
    /// The value of an expression.
    #[inline]
    pub fn eval(&mut self, heap: &Heap, term: Term) -> Result<Number> {
        match self.quick(heap, term, QUICK_DEPTH) {
            Quick::Int(value) => Ok(Number::Int(value)),
            Quick::Float(value) => Ok(Number::Float(value)),
            Quick::Unknown => self.eval_any(heap, term),
        }
    }

    #[inline(always)]
    fn quick(&self, heap: &Heap, term: Term, depth: u32) -> Quick {
        let term = heap.deref(term);
        match term.tag() {
            Tag::Int => Quick::Int(term.small_value()),
            Tag::Struct if depth > 0 => self.quick_operation(heap, term.index(), depth - 1),
            _ => heap.as_float(term).map_or(Quick::Unknown, Quick::Float),
        }
    }

    fn quick_operation(&self, heap: &Heap, at: usize, depth: u32) -> Quick {
        let functor = Functor::from_header(heap[at]);
        if functor.arity() != 2 {
            return match (functor.arity(), functor.name()) {
                (1, name @ (atoms::MINUS | atoms::ABS)) => {
                    match self.quick(heap, heap[at + 1], depth) {
                        Quick::Int(x) if x >= 0 && name == atoms::ABS => Quick::Int(x),
                        Quick::Int(x) => x.checked_neg().map_or(Quick::Unknown, Quick::Int),
                        _ => Quick::Unknown,
                    }
                }
                _ => Quick::Unknown,
            };
        }
        if functor.name() == atoms::ROUNDTOWARD {
            return self
                .quick_rounded(heap, heap[at + 1], heap[at + 2])
                .map_or(Quick::Unknown, Quick::Float);
        }
        let left = self.quick(heap, heap[at + 1], depth);
        if let Quick::Unknown = left {
            return left;
        }
        let (x, y) = match (left, self.quick(heap, heap[at + 2], depth)) {
            (Quick::Int(x), Quick::Int(y)) => {
                return small(functor.name(), x, y).map_or(Quick::Unknown, Quick::Int);
            }
            (Quick::Int(x), Quick::Float(y)) => (x as f64, y),
            (Quick::Float(x), Quick::Int(y)) => (x, y as f64),
            (Quick::Float(x), Quick::Float(y)) => (x, y),
            _ => return Quick::Unknown,
        };
        let value = match functor.name() {
            atoms::PLUS => x + y,
            atoms::MINUS => x - y,
            atoms::STAR => x * y,
            atoms::SLASH => x / y,
            _ => return Quick::Unknown,
        };
        if self.flags.accepts(value) { Quick::Float(value) } else { Quick::Unknown }
    }

    /// One operation on two floats in a direction, which is what interval arithmetic consists of.
    #[inline(never)]
    fn quick_rounded(&self, heap: &Heap, expression: Term, mode: Term) -> Option<f64> {
        let (functor, &[x, y]) = heap.compound(expression)? else { return None };
        let float = |term| match heap.compound(term) {
            Some((functor, &[inner])) if functor.name() == atoms::MINUS => {
                heap.as_float(inner).filter(|it| it.is_normal()).map(|it| Number::Float(-it))
            }
            _ => heap.as_float(term).map(Number::Float),
        };
        let (x, y) = (float(x)?, float(y)?);
        let flags = Flags { rounding: Rounding::from_term(heap, mode).ok()?, ..self.flags };
        let result = match functor.name() {
            atoms::PLUS => flags.add(heap, x, y),
            atoms::MINUS => flags.subtract(heap, x, y),
            atoms::STAR => flags.multiply(heap, x, y),
            _ => return None,
        };
        if let Ok(Number::Float(value)) = result { Some(value) } else { None }
    }

    #[inline(never)]
    fn eval_any(&mut self, heap: &Heap, term: Term) -> Result<Number> {
        let rounding = self.flags.rounding;
        let result = self.run(heap, term);
        if result.is_err() || self.stacks.frames.capacity() > KEPT_FRAMES {
            self.flags.rounding = rounding;
            self.stacks = Stacks::default();
        }
        result
    }

    /// The value of a long expression that nests to the left, as sums are read and mostly built,
    /// if all of it is of machine integers.
    fn chain(&mut self, heap: &Heap, mut term: Term) -> Option<i64> {
        let (cells, links) = (heap.cells(), &mut self.stacks.links);
        links.clear();
        // What is added last needs no link, and a plain sum so takes one pass.
        let (mut added, mut length) = (0_i64, 0);
        let mut value = loop {
            term = cells.deref(term);
            if !term.is(Tag::Struct) {
                break term.as_small()?;
            }
            let &[header, left, right] = cells.0[term.index()..].first_chunk()?;
            let functor = Functor::from_header(header);
            if functor.arity() != 2 || length == KEPT_FRAMES {
                return None;
            }
            let right = cells.deref(right).as_small()?;
            match functor.name() {
                atoms::PLUS if links.is_empty() => added = added.checked_add(right)?,
                name => links.push((name, right)),
            }
            length += 1;
            term = left;
        };
        heap.meter.charge(length);
        for &(name, right) in links.iter().rev() {
            value = small(name, value, right)?;
        }
        value.checked_add(added)
    }

    fn run(&mut self, heap: &Heap, root: Term) -> Result<Number> {
        if let Some(value) = self.chain(heap, root) {
            return Ok(Number::Int(value));
        }
        let mut value = self.descend(heap, root, root)?;
        while let Some(frame) = self.stacks.frames.pop() {
            let (functor, args) = heap.compound(frame.compound).expect("a frame holds a compound");
            let position = frame.position as usize;
            if let (0, &[_, right], &Number::Int(x)) = (position, args, &value)
                && let Some(y) = heap.deref(right).as_small()
                && let Some(result) = small(functor.name(), x, y)
            {
                value = Number::Int(result);
            } else if functor == Functor::new(atoms::ROUNDTOWARD, 2) {
                self.flags.rounding = frame.rounding;
            } else if let Some(next) = last_to_evaluate(heap, &args[..position]) {
                heap.meter.spend(cost(&value))?;
                self.stacks.push(value);
                heap.afford(self.stacks.bits / 8)?;
                self.stacks.frames.push(Frame { position: next as u32, ..frame });
                value = self.descend(heap, root, args[next])?;
            } else {
                heap.meter.spend(cost(&value))?;
                self.stacks.push(value);
                value = self.apply(heap, functor, args)?;
            }
        }
        Ok(value)
    }

    /// Goes down to the first subexpression that can be computed at once, and gives its value.
    fn descend(&mut self, heap: &Heap, root: Term, mut term: Term) -> Result<Number> {
        loop {
            term = heap.deref(term);
            let Some((functor, args)) = heap.compound(term).filter(|_| term.is(Tag::Struct)) else {
                return self.leaf(heap, term);
            };
            heap.meter.charge(args.len());
            let rounding = self.flags.rounding;
            let position = if functor == Functor::new(atoms::ROUNDTOWARD, 2) {
                self.flags.rounding = Rounding::from_term(heap, args[1])?;
                0
            } else if let Some(position) = last_to_evaluate(heap, args) {
                position
            } else {
                return self.apply(heap, functor, args);
            };
            // A path into a cycle repeats itself, so it comes to meet its own midpoint (Floyd).
            let frames = &mut self.stacks.frames;
            if frames.get(frames.len() / 2).is_some_and(|middle| middle.compound == term) {
                return Err(Error::type_error("expression", root).with_message("cyclic term"));
            }
            frames.push(Frame { compound: term, position: position as u32, rounding });
            term = args[position];
        }
    }

    fn leaf(&mut self, heap: &Heap, term: Term) -> Result<Number> {
        match heap.view(term) {
            View::Number(number) => Ok(number),
            View::Var(_) => Err(Error::instantiation()),
            View::Atom(name) if !name.is_text() => Err(Error::type_error("evaluable", name)),
            View::Atom(name) => self.apply(heap, Functor::new(name, 0), &[]),
            View::String(text) => only_code(text).ok_or_else(|| not_single(term)),
            View::Compound(..) => listed_code(heap, term),
        }
    }

    /// The values of the arguments that are not numbers are on the stack, the first on top.
    fn apply(&mut self, heap: &Heap, functor: Functor, args: &[Term]) -> Result<Number> {
        let stacks = &mut self.stacks;
        let mut operand = |argument| heap.as_number(argument).unwrap_or_else(|| stacks.pop());
        match (functor.name(), args) {
            (name, []) => table::constant(name).ok_or_else(|| not_evaluable(functor))?(self),
            (name, &[x]) => {
                let x = operand(x);
                self.unary(heap, name, x)
            }
            (name, &[x, y]) => {
                if let Some(value) = in_place(heap, name, heap.deref(x), heap.deref(y)) {
                    return Ok(Number::Int(value as i64));
                }
                let (x, y) = (operand(x), operand(y));
                match try_small(name, &x, &y) {
                    Some(value) => Ok(value),
                    None => self.binary(heap, name, x, y),
                }
            }
            (atoms::POWM, &[x, y, z]) => power::modular(heap, operand(x), operand(y), operand(z))
                .map_err(|error| blame(error, functor)),
            _ => Err(not_evaluable(functor)),
        }
    }
}

/// What an operation on this value costs, in calls.
fn cost(value: &Number) -> usize {
    1 + value.bits() / 512
}

impl Stacks {
    fn push(&mut self, value: Number) {
        self.bits += value.bits();
        self.values.push(value);
    }

    fn pop(&mut self) -> Number {
        let value = self.values.pop().expect("every evaluated argument leaves a value");
        self.bits -= value.bits();
        value
    }
}

/// The position of the last argument that is not a number.
#[inline(always)]
fn last_to_evaluate(heap: &Heap, args: &[Term]) -> Option<usize> {
    args.iter().rposition(|&argument| !heap.is_number(argument))
}

fn only_code(text: &str) -> Option<Number> {
    text.parse::<char>().ok().map(|character| Number::Int(character as i64))
}

fn not_single(text: Term) -> Error {
    Error::formal("type_error", vec![Part::from(atoms::NIL), text.into()])
        .with_message("\"x\" must hold one character")
}

/// The value of `[C]`, which is what `"c"` reads as when `double_quotes` is `codes` or `chars`.
fn listed_code(heap: &Heap, list: Term) -> Result<Number> {
    let element = heap.arg(list, 0);
    let code = match element.as_small() {
        Some(code) => (0..=char::MAX as i64).contains(&code).then_some(Number::Int(code)),
        None => heap.as_name(element).and_then(only_code),
    };
    let code = code.ok_or_else(|| Error::expected("character", element))?;
    if heap.arg(list, 1) == Term::NIL { Ok(code) } else { Err(not_single(list)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_expression_needs_no_native_stack() {
        let mut heap = Heap::default();
        let mut sum = Term::small(0);
        for _ in 0..200_000 {
            sum = heap.structure(atoms::PLUS, &[sum, Term::small(2)]);
        }
        assert_eq!(Evaluator::default().eval(&heap, sum).unwrap(), Number::Int(400_000));
    }

    #[test]
    fn a_cyclic_expression_is_an_error_and_the_next_one_works() {
        let mut heap = Heap::default();
        let hole = heap.var();
        let cycle = heap.structure(atoms::STAR, &[hole, hole]);
        heap.set_cell(hole.index(), cycle);
        let root = heap.structure(atoms::SQRT, &[Term::small(4)]);
        let mut evaluator = Evaluator::default();
        assert!(evaluator.eval(&heap, cycle).is_err());
        assert_eq!(evaluator.eval(&heap, root).unwrap(), Number::Float(2.0));
    }
}
