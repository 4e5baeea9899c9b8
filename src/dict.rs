//! How a dict lies on the heap.
//!
//! `Tag{Key1: Value1, ...}` is the compound `dict(Tag, Value1, Key1, ...)`, whose name is a reserved
//! symbol that no program can spell. So unifying, comparing, copying and storing need nothing of
//! their own. Values come before keys because that gives SWI-Prolog's order of dicts.
//!
//! Invariant: keys are atoms or small integers, in standard order and without duplicates, so that
//! equal dicts are equal terms. `=../2` can break that; a look-up may then miss, but stays in bounds.

use crate::error::{Error, Result};
use crate::term::{Functor, Heap, MAX_ARITY, Tag, Term, atoms};

/// A dereferenced key, and its value.
pub type Entry = (Term, Term);

/// Up to this many keys, comparing every cell is quicker than comparing a few texts.
const SCANNED: usize = 24;

/// A term that is known to be a dict.
#[derive(Clone, Copy)]
pub struct Dict {
    pub term: Term,
    pub size: usize,
}

pub fn is_dict_functor(functor: Functor) -> bool {
    functor.name() == atoms::DICT && functor.arity() % 2 == 1
}

/// Whether a dereferenced term is an atom, or a compound that is no dict.
#[inline]
pub fn is_callable(heap: &Heap, term: Term) -> bool {
    term.is_callable() && !heap.functor(term).is_some_and(is_dict_functor)
}

/// Whether a dereferenced term can be a key.
pub fn is_key(term: Term) -> bool {
    term.is(Tag::Atom) || term.is(Tag::Int)
}

/// The dereferenced term, if it can be a key.
pub fn checked_key(term: Term) -> Result<Term> {
    if is_key(term) { Ok(term) } else { Err(Error::expected("dict-key", term)) }
}

/// Sorts by key. Gives a key that occurs twice, if there is one.
pub fn sort<T>(heap: &Heap, entries: &mut [(Term, T)]) -> Option<Term> {
    entries.sort_by(|left, right| heap.compare(left.0, right.0));
    entries.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0)
}

impl Dict {
    #[inline]
    pub fn of(heap: &Heap, term: Term) -> Option<Dict> {
        let term = heap.deref(term);
        let functor = heap.functor(term).filter(|&functor| is_dict_functor(functor))?;
        Some(Dict { term, size: functor.arity() / 2 })
    }

    /// A dict of entries in any order.
    pub fn new(heap: &mut Heap, tag: Term, mut entries: Vec<Entry>) -> Result<Dict> {
        match sort(heap, &mut entries) {
            Some(key) => Err(Error::formal("duplicate_key", vec![key.into()])),
            None => Dict::from_sorted(heap, tag, &entries),
        }
    }

    pub fn from_sorted(heap: &mut Heap, tag: Term, entries: &[Entry]) -> Result<Dict> {
        let arity = 2 * entries.len() + 1;
        if arity > MAX_ARITY {
            return Err(Error::representation("max_arity"));
        }
        heap.reserve(arity + 1)?;
        let term = heap.open(Functor::new(atoms::DICT, arity));
        heap.push_cell(tag);
        for &(key, value) in entries {
            heap.push_cell(value);
            heap.push_cell(key);
        }
        Ok(Dict { term, size: entries.len() })
    }

    pub fn tag(self, heap: &Heap) -> Term {
        heap.arg(self.term, 0)
    }

    /// The place among the arguments, counted from 0, of the value of the entry at `position`.
    pub fn value_argument(position: usize) -> usize {
        2 * position + 1
    }

    pub fn entry(self, heap: &Heap, position: usize) -> Entry {
        let value = Dict::value_argument(position);
        (heap.arg(self.term, value + 1), heap.arg(self.term, value))
    }

    pub fn entries(self, heap: &Heap) -> impl DoubleEndedIterator<Item = Entry> + '_ {
        self.rows(heap).iter().map(|&[value, key]| (heap.deref(key), heap.deref(value)))
    }

    fn rows(self, heap: &Heap) -> &[[Term; 2]] {
        heap.args(self.term)[1..].as_chunks().0
    }

    /// The position of a dereferenced key.
    pub fn position(self, heap: &Heap, key: Term) -> Option<usize> {
        let rows = self.rows(heap);
        if self.size <= SCANNED {
            return rows.iter().position(|row| heap.deref(row[1]) == key);
        }
        rows.binary_search_by(|row| heap.compare(row[1], key)).ok()
    }

    pub fn get(self, heap: &Heap, key: Term) -> Option<Term> {
        self.position(heap, key).map(|position| self.entry(heap, position).1)
    }

    /// A copy in which `changes`, which are sorted, replace entries or are added.
    pub fn with(self, heap: &mut Heap, changes: &[Entry]) -> Result<Dict> {
        let old: Vec<Entry> = self.entries(heap).collect();
        let (mut merged, mut rest) = (Vec::with_capacity(old.len() + changes.len()), &old[..]);
        for &change in changes {
            let before = rest.partition_point(|entry| heap.compare(entry.0, change.0).is_lt());
            merged.extend_from_slice(&rest[..before]);
            merged.push(change);
            let replaced = rest.get(before).is_some_and(|entry| entry.0 == change.0);
            rest = &rest[before + usize::from(replaced)..];
        }
        merged.extend_from_slice(rest);
        Dict::from_sorted(heap, self.tag(heap), &merged)
    }
}

/// The error for a key that must be there.
pub fn missing_key(key: Term, dict: Term) -> Error {
    Error::formal("existence_error", vec!["key".into(), key.into(), dict.into()])
}
