//! Building and reading Prolog lists.

use super::{Heap, Tag, Term};
use crate::term::error::{Error, Result};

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
        self.meter.charge(self.top() - start);
        match self.cells[start..].last_mut() {
            Some(last) => *last = tail,
            None => return tail,
        }
        Term::pointer(Tag::Pair, start)
    }

    /// As `list_onto`, for a list so long that making it may have to be ended half-way.
    pub fn long_list(&mut self, items: impl IntoIterator<Item = Term>, tail: Term) -> Result<Term> {
        const STRETCH: usize = 1 << 16;
        let mut items = items.into_iter();
        let mut start = self.top();
        let list = self.list_onto(items.by_ref().take(STRETCH), tail);
        while self.top() - start == 2 * STRETCH {
            self.meter.spend(0)?;
            start = self.top();
            self.cells[start - 1] = self.list_onto(items.by_ref().take(STRETCH), tail);
        }
        Ok(list)
    }

    /// `length` new variables, followed by `tail`, if the limits allow.
    pub fn fresh_list(&mut self, length: usize, tail: Term) -> Result<Term> {
        self.reserve(length.saturating_mul(2))?;
        let start = self.top();
        self.long_list((0..length).map(|n| Term::pointer(Tag::Ref, start + 2 * n)), tail)
    }

    /// The list of character codes, followed by `tail`.
    pub fn codes(&mut self, text: &str, tail: Term) -> Term {
        self.list_onto(text.chars().map(Term::code), tail)
    }

    /// The list of one-character atoms, followed by `tail`.
    pub fn chars(&mut self, text: &str, tail: Term) -> Term {
        let start = self.top();
        let list = self.codes(text, tail);
        for (place, character) in (start..).step_by(2).zip(text.chars()) {
            self.cells[place] = self.character(character);
        }
        list
    }

    /// The first pair whose head, not dereferenced, is `wanted`; or else how the list ends.
    #[inline(always)]
    pub fn find_pair(
        &self,
        list: Term,
        mut wanted: impl FnMut(Term) -> bool,
    ) -> Result<Term, ListEnd> {
        let mut rest = self.deref(list);
        // While each pair lies just after the last, a read need not wait for the one before.
        if rest.is(Tag::Pair) {
            let mut at = rest.index();
            for &[head, tail] in self.cells[at..].as_chunks().0 {
                if tail != Term::pointer(Tag::Pair, at + 2) {
                    break;
                } else if wanted(head) {
                    self.meter.charge(at - rest.index());
                    return Ok(Term::pointer(Tag::Pair, at));
                }
                at += 2;
            }
            self.meter.charge(at - rest.index());
            rest = Term::pointer(Tag::Pair, at);
        }
        // Brent's cycle test: compare with a pair that is renewed after ever longer laps.
        let (mut landmark, mut lap, mut left) = (rest, 64_usize, 64);
        while rest.is(Tag::Pair) {
            let tail = self.cells[rest.index() + 1];
            if wanted(self.cells[rest.index()]) {
                return Ok(rest);
            }
            rest = if tail.is(Tag::Pair) { tail } else { self.deref(tail) };
            if rest == landmark {
                return Err(ListEnd::Cycle(rest));
            }
            left -= 1;
            if left == 0 {
                lap *= 2;
                self.meter.charge(lap);
                (landmark, left) = (rest, lap);
            }
        }
        Err(match rest {
            Term::NIL => ListEnd::Nil,
            _ if rest.is_var() => ListEnd::Partial(rest),
            _ => ListEnd::Other(rest),
        })
    }

    #[inline(always)]
    fn visit_heads(&self, list: Term, mut visit: impl FnMut(Term)) -> ListEnd {
        let never = |head| {
            visit(head);
            false
        };
        self.find_pair(list, never).err().unwrap_or(ListEnd::Nil)
    }

    /// Gives each dereferenced element to `visit`, and says how the list ends.
    #[inline]
    pub fn scan_list(&self, list: Term, mut visit: impl FnMut(Term)) -> ListEnd {
        self.visit_heads(list, |head| visit(self.deref(head)))
    }

    /// How many pairs there are, and what they end in.
    pub fn skip_list(&self, list: Term) -> (usize, ListEnd) {
        let mut length = 0;
        let end = self.visit_heads(list, |_| length += 1);
        (length, end)
    }

    /// The dereferenced elements of a proper list, or the ISO error.
    pub fn elements(&self, list: Term) -> Result<Vec<Term>> {
        let mut items = Vec::with_capacity(16);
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
