//! Nondeterministic built-ins that can say all their answers at once.

use super::Returned;
use crate::error::Result;
use crate::machine::{Control, Machine};
use crate::term::{Atom, Heap, Term, atoms};

/// Tuples, each unified in turn with as many of the built-in's last arguments.
pub struct Answers<T>(Vec<T>);

impl<T> FromIterator<T> for Answers<T> {
    fn from_iter<I: IntoIterator<Item = T>>(answers: I) -> Self {
        Answers(answers.into_iter().collect())
    }
}

pub trait IntoTerm {
    fn into_term(self, heap: &mut Heap) -> Term;
}

impl IntoTerm for Term {
    fn into_term(self, _: &mut Heap) -> Term {
        self
    }
}

impl IntoTerm for Atom {
    fn into_term(self, _: &mut Heap) -> Term {
        self.into()
    }
}

impl IntoTerm for i64 {
    fn into_term(self, heap: &mut Heap) -> Term {
        heap.integer(self)
    }
}

macro_rules! tuple_answers {
    ($($width:literal: $($part:ident $field:tt),*;)*) => {$(
        impl<$($part: IntoTerm),*> Returned for Answers<($($part,)*)> {
            const INLINE: bool = false;

            fn finish(self, m: &mut Machine, arity: usize) -> Result<Control> {
                let heap = &mut m.exec.heap;
                let template = heap.structure(atoms::MINUS, &m.exec.args[arity - $width..arity]);
                let rows = self.0.into_iter().map(|answer| {
                    let parts = [$(answer.$field.into_term(heap)),*];
                    heap.structure(atoms::MINUS, &parts)
                });
                let rows: Vec<Term> = rows.collect();
                m.answers(template, &rows)
            }
        }
    )*};
}

tuple_answers! {
    1: A 0;
    2: A 0, B 1;
    3: A 0, B 1, C 2;
}
