//! The types of a built-in's parameters. Each raises the ISO error for an argument that does not fit.

use crate::error::{Error, Result};
use crate::machine::{Machine, Text};
use crate::term::{Atom, ListEnd, Number, Term};

pub trait Argument: Sized {
    /// `term` is dereferenced.
    fn take(m: &Machine, term: Term) -> Result<Self>;
}

impl Argument for Term {
    #[inline(always)]
    fn take(_: &Machine, term: Term) -> Result<Term> {
        Ok(term)
    }
}

/// Also `[]` and blobs.
impl Argument for Atom {
    #[inline]
    fn take(_: &Machine, term: Term) -> Result<Atom> {
        term.as_atom().ok_or_else(|| Error::expected("atom", term))
    }
}

impl Argument for i64 {
    #[inline]
    fn take(m: &Machine, term: Term) -> Result<i64> {
        m.heap.as_i64(term).ok_or_else(|| match m.heap.is_integer(term) {
            true => Error::representation("int64_t"),
            false => Error::expected("integer", term),
        })
    }
}

impl Argument for Number {
    fn take(m: &Machine, term: Term) -> Result<Number> {
        m.heap.as_number(term).ok_or_else(|| Error::expected("number", term))
    }
}

impl Argument for bool {
    fn take(m: &Machine, term: Term) -> Result<bool> {
        match m.heap.as_name(term) {
            Some("true" | "on") => Ok(true),
            Some("false" | "off") => Ok(false),
            _ => Err(Error::expected("bool", term)),
        }
    }
}

/// A proper list's dereferenced elements.
impl Argument for Vec<Term> {
    fn take(m: &Machine, term: Term) -> Result<Vec<Term>> {
        m.heap.elements(term)
    }
}

/// An integer that is not negative. One too large for memory counts as `usize::MAX`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NonNeg(usize);

impl NonNeg {
    pub fn get(self) -> usize {
        self.0
    }
}

impl Argument for NonNeg {
    #[inline]
    fn take(m: &Machine, term: Term) -> Result<NonNeg> {
        if let Some(count) = term.as_count() {
            return Ok(NonNeg(count));
        }
        match m.heap.as_number(term) {
            Some(Number::Int(value)) if value >= 0 => {
                Ok(NonNeg(value.try_into().unwrap_or(usize::MAX)))
            }
            Some(Number::Big(value)) if value > dashu_int::IBig::ZERO => Ok(NonNeg(usize::MAX)),
            Some(Number::Int(_) | Number::Big(_)) => Err(Error::domain("not_less_than_zero", term)),
            _ => Err(Error::expected("integer", term)),
        }
    }
}

/// An argument that may be unbound.
pub struct Maybe<T> {
    pub value: Option<T>,
    pub term: Term,
}

impl<T: PartialEq> Maybe<T> {
    pub fn allows(&self, candidate: T) -> bool {
        self.value.as_ref().is_none_or(|value| *value == candidate)
    }
}

impl<T: Argument> Argument for Maybe<T> {
    #[inline]
    fn take(m: &Machine, term: Term) -> Result<Maybe<T>> {
        let value = if term.is_var() { None } else { Some(T::take(m, term)?) };
        Ok(Maybe { value, term })
    }
}

/// A callable term without its module prefix, and the module it is meant for.
#[derive(Clone, Copy)]
pub struct Callable {
    pub module: Atom,
    pub term: Term,
}

impl Argument for Callable {
    #[inline]
    fn take(m: &Machine, term: Term) -> Result<Callable> {
        let (module, term) = m.heap.strip_module(m.context, term);
        if !crate::dict::is_callable(&m.heap, term) {
            return Err(Error::expected("callable", term));
        }
        Ok(Callable { module, term })
    }
}

/// An atom, a string, or a list of codes or characters; `[]` is the empty list.
impl Argument for Text {
    fn take(m: &Machine, term: Term) -> Result<Text> {
        if let Some(atom) = term.as_atom().filter(|atom| atom.is_text()) {
            return Ok(Text::Atom(atom));
        }
        if m.heap.is_string(term) {
            return Ok(Text::String(term));
        }
        // The first element says which kind of list it is.
        let is_char =
            |first| m.heap.as_name(first).is_some_and(|name| name.parse::<char>().is_ok());
        let of_chars = m.heap.as_pair(term).is_some_and(|(first, _)| is_char(first));
        let (mut text, mut stray) = (String::with_capacity(24), None);
        let end = m.heap.scan_list(term, |element| {
            let character = match of_chars {
                true => m.heap.as_name(element).and_then(|name| name.parse().ok()),
                false => element.as_small().and_then(|code| char::from_u32(code.try_into().ok()?)),
            };
            match character {
                Some(character) => text.push(character),
                None => stray = stray.or(Some(element)),
            }
        });
        match (end, stray) {
            (ListEnd::Nil, None) => Ok(Text::Owned(text)),
            (ListEnd::Partial(_), _) => Err(Error::instantiation()),
            (ListEnd::Other(_), Some(stray)) if stray.is_var() => Err(Error::instantiation()),
            (ListEnd::Nil, Some(stray)) => {
                Err(Error::expected(if of_chars { "character" } else { "character_code" }, stray))
            }
            (ListEnd::Other(rest), _) if rest == term => Err(Error::type_error("text", term)),
            _ => Err(Error::type_error("list", term)),
        }
    }
}
