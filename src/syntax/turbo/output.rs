//! A translated clause: a Prolog term off the heap, each part with its place in the Turbo text.
//!
//! The loader collects garbage between clauses, so each is put on the heap only when its turn
//! comes. Depth is bounded by that of the parser's tree.

use indexmap::IndexMap;

use crate::syntax::{Clause, Span, Spans, Variable};
use crate::term::{Heap, Number, Term};

#[derive(Clone, Debug)]
enum Shape {
    /// By name in lower case. A name that starts with a digit is not the user's.
    Variable(String),
    Number(Number),
    Nil,
    Compound(String, Vec<Output>),
    /// At least one part, joined to the right by a functor of two arguments.
    Chain(&'static str, Vec<Output>),
}

#[derive(Clone, Debug)]
pub struct Output {
    shape: Shape,
    span: Span,
}

impl Output {
    pub fn variable(name: &str, span: &Span) -> Output {
        Output { shape: Shape::Variable(name.to_lowercase()), span: span.clone() }
    }

    pub fn number(number: Number, span: &Span) -> Output {
        Output { shape: Shape::Number(number), span: span.clone() }
    }

    /// An atom if there are no arguments.
    pub fn compound(name: &str, arguments: impl Into<Vec<Output>>, span: &Span) -> Output {
        Output { shape: Shape::Compound(name.into(), arguments.into()), span: span.clone() }
    }

    pub fn atom(name: &str, span: &Span) -> Output {
        Output::compound(name, [], span)
    }

    pub fn chain(functor: &'static str, parts: Vec<Output>, span: &Span) -> Output {
        Output { shape: Shape::Chain(functor, parts), span: span.clone() }
    }

    pub fn list(mut elements: Vec<Output>, span: &Span) -> Output {
        elements.push(Output { shape: Shape::Nil, span: span.clone() });
        Output::chain("[|]", elements, span)
    }

    pub fn in_module(self, module: &str) -> Output {
        let span = self.span.clone();
        Output::compound(":", [Output::atom(module, &span), self], &span)
    }

    /// A call of a predicate of `library(turbo)`.
    pub fn runtime(name: &str, arguments: impl Into<Vec<Output>>, span: &Span) -> Output {
        Output::compound(name, arguments, span).in_module("turbo")
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }

    /// Puts the term on the heap. `text` is what it was translated from.
    pub fn build<'t>(&self, heap: &mut Heap, text: &'t str) -> Clause<'t> {
        let mut builder =
            Builder { heap, text, spans: Spans::default(), variables: IndexMap::new() };
        let term = builder.term(self);
        let is_users = |name: &str| !name.starts_with(|c: char| c.is_ascii_digit());
        let variables = builder.variables.into_iter().filter(|(name, _)| is_users(name));
        Clause {
            has_dots: false,
            quotations: Vec::new(),
            term,
            span: self.span(),
            next: self.span.end,
            variables: variables.map(|(_, variable)| variable).collect(),
            spans: Some(builder.spans),
        }
    }
}

struct Builder<'h, 'o, 't> {
    heap: &'h mut Heap,
    text: &'t str,
    spans: Spans,
    variables: IndexMap<&'o str, Variable<'t>>,
}

impl<'o> Builder<'_, 'o, '_> {
    fn term(&mut self, output: &'o Output) -> Term {
        let span = output.span();
        let (term, arity) = match &output.shape {
            Shape::Variable(name) => (self.variable(name, &span), 0),
            Shape::Number(number) => (self.heap.number(number), 0),
            Shape::Nil => (Term::NIL, 0),
            Shape::Compound(name, arguments) => {
                let terms: Vec<Term> = arguments.iter().map(|part| self.term(part)).collect();
                (self.heap.make(name, &terms), terms.len())
            }
            Shape::Chain(functor, parts) => {
                let terms: Vec<Term> = parts.iter().map(|part| self.term(part)).collect();
                let joined = terms.into_iter().rev().reduce(|right, left| {
                    self.spans.combine(2, span.end..span.end);
                    self.heap.make(functor, &[left, right])
                });
                return joined.unwrap_or(Term::NIL);
            }
        };
        self.spans.combine(arity, span);
        term
    }

    fn variable(&mut self, name: &'o str, span: &Span) -> Term {
        if name == "_" {
            return self.heap.var();
        }
        let variable = self.variables.entry(name).or_insert_with(|| Variable {
            name: &self.text[span.clone()],
            term: self.heap.var(),
            count: 0,
            span: span.clone(),
        });
        variable.count += 1;
        variable.term
    }
}
