//! What reading gives besides the term: its place, and its named variables.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::chars::starts_variable;
use super::{Span, Spans};
use crate::term::{Heap, Term, atoms};

/// A term that has been read.
#[derive(Debug)]
pub struct Clause<'t> {
    pub term: Term,
    /// From the first token to the full stop.
    pub span: Span,
    /// Where to read the next clause.
    pub next: usize,
    /// In order of first occurrence, without `_`.
    pub variables: SmallVec<[Variable<'t>; 4]>,
    /// Present if the options asked for them.
    pub spans: Option<Spans>,
    /// Whether the text has the dot of `Dict.key`. The compound `'.'(A, B)` does not count.
    pub has_dots: bool,
    pub quotations: Vec<Quotation<'t>>,
}

/// `{|Syntax||Text|}`. In the term, the variable `result` stands in its place.
#[derive(Debug)]
pub struct Quotation<'t> {
    pub syntax: Term,
    pub text: &'t str,
    pub result: Term,
}

#[derive(Clone, Debug)]
pub struct Variable<'t> {
    pub name: &'t str,
    pub term: Term,
    /// How often it occurs.
    pub count: usize,
    /// Its first occurrence.
    pub span: Span,
}

impl Variable<'_> {
    /// Whether the name says that the variable is used once, as `_Rest` and `__rest` do.
    fn is_marked(&self) -> bool {
        self.name.strip_prefix('_').is_some_and(|rest| rest.starts_with(starts_variable))
    }

    fn is_numbered(&self) -> bool {
        matches!(self.name.as_bytes(), [b'_', b'0'..=b'9', ..])
    }
}

impl<'t> Clause<'t> {
    /// The variables that occur once, and whose names do not say so.
    pub fn singletons(&self) -> impl Iterator<Item = &Variable<'t>> {
        self.variables.iter().filter(|var| var.count == 1 && !var.is_marked() && !var.is_numbered())
    }

    /// The variables whose names say that they occur once, but which occur more often.
    pub fn repeated_singletons(&self) -> impl Iterator<Item = &Variable<'t>> {
        self.variables.iter().filter(|var| var.count > 1 && var.is_marked())
    }

    /// Whether the term has functions on dicts or quasi-quotations, which only Prolog can expand.
    #[inline]
    pub fn has_notation(&self) -> bool {
        self.has_dots || !self.quotations.is_empty()
    }

    /// The list of `quasi_quotation(Syntax, Codes, Bindings, Result)`.
    pub fn quotation_list(&self, heap: &mut Heap) -> Term {
        let bindings = self.bindings(heap);
        let describe = |quotation: &Quotation| {
            let codes = heap.codes(&quotation.text.replace("\r\n", "\n"), Term::NIL);
            heap.make("quasi_quotation", &[quotation.syntax, codes, bindings, quotation.result])
        };
        let items: Vec<Term> = self.quotations.iter().map(describe).collect();
        heap.list(&items)
    }

    /// The list of `Name = Variable`.
    pub fn bindings(&self, heap: &mut Heap) -> Term {
        binding_list(heap, &self.variables)
    }
}

/// The list of `Name = Variable` for some variables.
pub fn binding_list<'a, 't: 'a>(
    heap: &mut Heap,
    variables: impl IntoIterator<Item = &'a Variable<'t>>,
) -> Term {
    let binding = |var: &Variable| {
        let name = heap.atom(var.name);
        heap.structure(atoms::EQUALS, &[name, var.term])
    };
    let bindings: Vec<Term> = variables.into_iter().map(binding).collect();
    heap.list(&bindings)
}

/// The variables met so far in a clause. The first few are searched, the rest hashed.
#[derive(Default)]
pub(super) struct VariableTable<'t> {
    pub all: SmallVec<[Variable<'t>; 4]>,
    later: FxHashMap<&'t str, usize>,
}

impl<'t> VariableTable<'t> {
    const SEARCHED: usize = 24;

    pub fn occurrence(&mut self, heap: &mut Heap, name: &'t str, span: Span) -> Term {
        if name == "_" {
            return heap.var();
        }
        let early = self.all.iter().take(Self::SEARCHED).position(|var| var.name == name);
        if let Some(index) = early.or_else(|| self.later.get(name).copied()) {
            self.all[index].count += 1;
            return self.all[index].term;
        }
        if self.all.len() >= Self::SEARCHED {
            self.later.insert(name, self.all.len());
        }
        let term = heap.var();
        self.all.push(Variable { name, term, count: 1, span });
        term
    }
}
