//! Building and reading Prolog lists.

use super::{Heap, Tag, Term};
use crate::error::{Error, Result};

/// What a chain of list pairs ends in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ListEnd {
    Nil,
    Partial(Term),
    Other(Term),
    /// It never ends; the term is a pair on the cycle.
    Cycle(Term),
}

impl Heap {
    /// The head and tail of a list pair, not dereferenced.
    #[inline(always)]
    pub fn as_pair(&self, term: Term) -> Option<(Term, Term)> {
        let term = self.deref(term);
        term.is(Tag::Pair).then(|| (self.cells[term.index()], self.cells[term.index() + 1]))
    }

    #[inline]
    pub fn list(&mut self, items: &[Term]) -> Term {
        self.list_onto(items.iter().copied(), Term::NIL)
    }

    /// The items followed by `tail`.
    pub fn list_onto(&mut self, items: impl IntoIterator<Item = Term>, tail: Term) -> Term {
        let items = items.into_iter();
        let start = self.top();
        self.cells.reserve(items.size_hint().0 * 2);
        for item in items {
            let next = Term::pointer(Tag::Pair, self.top() + 2);
            self.cells.extend_from_slice(&[item, next]);
        }
        match self.cells[start..].last_mut() {
            Some(last) => *last = tail,
            None => return tail,
        }
        Term::pointer(Tag::Pair, start)
    }

    /// The list of character codes, followed by `tail`.
    pub fn codes(&mut self, text: &str, tail: Term) -> Term {
        self.list_onto(text.chars().map(Term::code), tail)
    }

    /// The list of one-character atoms, followed by `tail`.
    pub fn chars(&mut self, text: &str, tail: Term) -> Term {
        let chars: Vec<Term> = text.chars().map(|c| self.character(c)).collect();
        self.list_onto(chars, tail)
    }

    /// Gives each dereferenced element to `visit`, and says how the list ends.
    #[inline]
    pub fn scan_list(&self, list: Term, mut visit: impl FnMut(Term)) -> ListEnd {
        // Brent's cycle test: compare with a pair that is renewed at each power of two.
        let mut rest = self.deref(list);
        let (mut landmark, mut steps) = (rest, 0_usize);
        while rest.is(Tag::Pair) {
            visit(self.deref(self.cells[rest.index()]));
            rest = self.deref(self.cells[rest.index() + 1]);
            if rest == landmark {
                return ListEnd::Cycle(rest);
            }
            steps += 1;
            if steps & (steps - 1) == 0 {
                landmark = rest;
            }
        }
        match rest {
            Term::NIL => ListEnd::Nil,
            _ if rest.is_var() => ListEnd::Partial(rest),
            _ => ListEnd::Other(rest),
        }
    }

    /// How many pairs there are, and what they end in.
    pub fn skip_list(&self, list: Term) -> (usize, ListEnd) {
        let mut length = 0;
        let end = self.scan_list(list, |_| length += 1);
        (length, end)
    }

    /// The dereferenced elements of a proper list, or the ISO error.
    pub fn elements(&self, list: Term) -> Result<Vec<Term>> {
        let mut items = Vec::new();
        self.scan_list(list, |item| items.push(item)).require_nil(list)?;
        Ok(items)
    }
}

impl ListEnd {
    /// The ISO error for `list`, unless it is proper.
    #[inline]
    pub fn require_nil(self, list: Term) -> Result<()> {
        match self {
            ListEnd::Nil => Ok(()),
            ListEnd::Partial(_) => Err(Error::instantiation()),
            ListEnd::Other(_) | ListEnd::Cycle(_) => Err(Error::type_error("list", list)),
        }
    }
}
