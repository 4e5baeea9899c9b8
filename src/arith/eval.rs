//! Walks an expression.
//!
//! A shallow expression of machine integers and floats is tried first, in registers. Anything else,
//! errors included, starts again on explicit stacks, with the arguments taken last to first.

use super::integer::small;
use super::{Evaluator, Rounding, blame, not_evaluable, power, table};
use crate::error::{Error, Part, Result};
use crate::term::{Functor, Heap, Number, Tag, Term, View, atoms};

const QUICK_DEPTH: u32 = 12;
/// With this many steps waiting, the expression is checked for cycles, once.
const SUSPICIOUS_DEPTH: usize = 1024;

#[derive(Clone, Copy)]
enum Quick {
    Int(i64),
    Float(f64),
    Unknown,
}

enum Task {
    Evaluate(Term),
    Apply(Functor),
    Restore(Rounding),
}

/// Empty between evaluations; kept for their room.
#[derive(Default)]
pub(super) struct Stacks {
    steps: Vec<Task>,
    values: Vec<Number>,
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

    #[inline(never)]
    fn eval_any(&mut self, heap: &Heap, term: Term) -> Result<Number> {
        let rounding = self.flags.rounding;
        let result = self.run(heap, term);
        if result.is_err() || self.stacks.steps.capacity() > SUSPICIOUS_DEPTH {
            self.flags.rounding = rounding;
            self.stacks = Stacks::default();
        }
        result
    }

    fn run(&mut self, heap: &Heap, root: Term) -> Result<Number> {
        let mut finite = false;
        self.enter(heap, root)?;
        while let Some(step) = self.stacks.steps.pop() {
            match step {
                Task::Evaluate(term) => self.enter(heap, term)?,
                Task::Apply(functor) => {
                    let value = self.apply(heap, functor)?;
                    self.stacks.values.push(value);
                }
                Task::Restore(rounding) => self.flags.rounding = rounding,
            }
            if self.stacks.steps.len() >= SUSPICIOUS_DEPTH && !finite {
                if !heap.is_acyclic(root) {
                    return Err(Error::type_error("expression", root).with_message("cyclic term"));
                }
                finite = true;
            }
        }
        Ok(self.pop())
    }

    /// Pushes the value of a leaf, or the steps of a compound.
    fn enter(&mut self, heap: &Heap, term: Term) -> Result<()> {
        let Stacks { steps, values } = &mut self.stacks;
        match heap.view(term) {
            View::Number(number) => values.push(number),
            View::Var(_) => return Err(Error::instantiation()),
            View::Atom(name) if !name.is_text() => {
                return Err(Error::type_error("evaluable", name));
            }
            View::Atom(name) => steps.push(Task::Apply(Functor::new(name, 0))),
            View::String(text) => values.push(only_code(text).ok_or_else(|| not_single(term))?),
            View::Compound(Functor::PAIR, _) => values.push(listed_code(heap, term)?),
            View::Compound(functor, &[inner, mode]) if functor.name() == atoms::ROUNDTOWARD => {
                let rounding = Rounding::from_term(heap, mode)?;
                steps.extend([Task::Restore(self.flags.rounding), Task::Evaluate(inner)]);
                self.flags.rounding = rounding;
            }
            View::Compound(functor, args) => {
                steps.push(Task::Apply(functor));
                steps.extend(args.iter().map(|&arg| Task::Evaluate(arg)));
            }
        }
        Ok(())
    }

    fn apply(&mut self, heap: &Heap, functor: Functor) -> Result<Number> {
        match (functor.name(), functor.arity()) {
            (name, 0) => table::constant(name).ok_or_else(|| not_evaluable(functor))?(self),
            (name, 1) => {
                let x = self.pop();
                self.unary(heap, name, x)
            }
            (name, 2) => {
                let (x, y) = (self.pop(), self.pop());
                self.binary(heap, name, x, y)
            }
            (atoms::POWM, 3) => power::modular(self.pop(), self.pop(), self.pop())
                .map_err(|error| blame(error, functor)),
            _ => Err(not_evaluable(functor)),
        }
    }

    fn pop(&mut self) -> Number {
        self.stacks.values.pop().expect("every evaluated argument leaves a value")
    }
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
