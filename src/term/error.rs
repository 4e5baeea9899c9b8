//! Errors on their way to becoming Prolog exceptions.
//!
//! An error describes its term without touching the heap. The machine builds the term, and adds the
//! running built-in as the context, before anything is collected or undone.

use std::borrow::Cow;

use crate::term::{Atom, Functor, Heap, Number, Term};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One word, so that `Result<bool>` comes back in registers.
#[derive(Debug)]
pub struct Error(Box<ErrorKind>);

#[derive(Debug)]
pub enum ErrorKind {
    /// `error(Formal, context(Culprit, Message))`. The culprit defaults to the running built-in.
    Iso { formal: Part, culprit: Option<Part>, message: Option<Part> },
    /// Any term, thrown as it is.
    Ball(Part),
    /// Ends the query with this term. Cleanups run, and no `catch/3` sees it.
    Abort(Part),
    /// Ends the query at once, asking the host to exit with this status.
    Halt(i32),
}

/// A term that is not on the heap yet.
#[derive(Debug, Clone)]
pub enum Part {
    Term(Term),
    Atom(Cow<'static, str>),
    String(String),
    Number(Number),
    Compound(&'static str, Vec<Part>),
    Var,
}

impl Part {
    pub fn build(&self, heap: &mut Heap) -> Term {
        match self {
            Part::Term(term) => *term,
            Part::Atom(text) => heap.atom(text),
            Part::String(text) => heap.string(text),
            Part::Number(number) => heap.number(number),
            Part::Var => heap.var(),
            Part::Compound(name, parts) => {
                let args: Vec<Term> = parts.iter().map(|part| part.build(heap)).collect();
                heap.make(name, &args)
            }
        }
    }

    /// `Module:self`.
    pub fn in_module(self, module: impl Into<Part>) -> Part {
        Part::Compound(":", vec![module.into(), self])
    }
}

macro_rules! part_from {
    ($($source:ty => |$value:ident| $part:expr;)*) => {$(
        impl From<$source> for Part {
            fn from($value: $source) -> Part {
                $part
            }
        }
    )*};
}

part_from! {
    Term => |term| Part::Term(term);
    Atom => |atom| Part::Term(atom.into());
    &'static str => |name| Part::Atom(name.into());
    String => |name| Part::Atom(name.into());
    Number => |number| Part::Number(number);
    i64 => |value| Part::Number(value.into());
    Functor => |f| Part::Compound("/", vec![f.name().into(), Term::count(f.arity()).into()]);
}

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind) -> Error {
        Error(Box::new(kind))
    }

    pub fn kind(&self) -> &ErrorKind {
        &self.0
    }

    pub fn into_kind(self) -> ErrorKind {
        *self.0
    }

    /// `error(name(parts…), _)`.
    #[cold]
    pub fn formal(name: &'static str, parts: Vec<Part>) -> Error {
        let formal = Part::Compound(name, parts);
        Error::new(ErrorKind::Iso { formal, culprit: None, message: None })
    }

    pub fn ball(ball: impl Into<Part>) -> Error {
        Error::new(ErrorKind::Ball(ball.into()))
    }

    pub fn abort(reason: impl Into<Part>) -> Error {
        Error::new(ErrorKind::Abort(reason.into()))
    }

    pub fn halt(status: i32) -> Error {
        Error::new(ErrorKind::Halt(status))
    }

    #[cold]
    pub fn instantiation() -> Error {
        Error::formal("instantiation_error", vec![])
    }

    #[cold]
    pub fn uninstantiation(found: impl Into<Part>) -> Error {
        Error::formal("uninstantiation_error", vec![found.into()])
    }

    #[cold]
    pub fn type_error(expected: &'static str, found: impl Into<Part>) -> Error {
        Error::formal("type_error", vec![expected.into(), found.into()])
    }

    /// An instantiation error for a dereferenced variable, else a type error.
    #[cold]
    pub fn expected(expected: &'static str, found: Term) -> Error {
        if found.is_var() { Error::instantiation() } else { Error::type_error(expected, found) }
    }

    #[cold]
    pub fn domain(domain: &'static str, found: impl Into<Part>) -> Error {
        Error::formal("domain_error", vec![domain.into(), found.into()])
    }

    #[cold]
    pub fn existence(kind: &'static str, missing: impl Into<Part>) -> Error {
        Error::formal("existence_error", vec![kind.into(), missing.into()])
    }

    #[cold]
    pub fn permission(action: &'static str, kind: &'static str, what: impl Into<Part>) -> Error {
        Error::formal("permission_error", vec![action.into(), kind.into(), what.into()])
    }

    #[cold]
    pub fn representation(limit: &'static str) -> Error {
        Error::formal("representation_error", vec![limit.into()])
    }

    #[cold]
    pub fn evaluation(what: &'static str) -> Error {
        Error::formal("evaluation_error", vec![what.into()])
    }

    #[cold]
    pub fn resource(what: &'static str) -> Error {
        Error::formal("resource_error", vec![what.into()])
    }

    /// The memory budget, which the flag `stack_limit` sets, is used up.
    #[cold]
    pub fn out_of_memory() -> Error {
        Error::resource("stack")
    }

    /// Sets the second argument of `context/2`, such as the system's reason for an I/O error.
    pub fn with_message(mut self, text: impl Into<Part>) -> Error {
        if let ErrorKind::Iso { message, .. } = &mut *self.0 {
            *message = Some(text.into());
        }
        self
    }

    /// Sets the first argument of `context/2`, unless it is set already.
    pub fn with_culprit(mut self, who: impl Into<Part>) -> Error {
        if let ErrorKind::Iso { culprit: culprit @ None, .. } = &mut *self.0 {
            *culprit = Some(who.into());
        }
        self
    }
}
