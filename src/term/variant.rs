//! The variant encoding: terms as flat lists of cells that are equal exactly when the terms are
//! variants, that is, the same but for the names of their variables.
//!
//! It lists terms in prefix order: a compound as its functor, a box as its raw cells, and a variable
//! as its number in order of first occurrence. No encoding of N terms is a prefix of another.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Functor, Heap, Tag, Term};
use crate::term::error::{Error, Result};

/// Encodes terms, reusing its memory.
#[derive(Default)]
pub struct Encoder {
    pub cells: Vec<Term>,
    /// The variables met, in order of their numbers.
    pub variables: Vec<Term>,
    /// The numbers of all but the first few, which a linear search finds sooner.
    numbers: FxHashMap<Term, usize>,
    pending: Vec<Term>,
}

impl Encoder {
    const SEARCHED: usize = 16;

    #[inline]
    pub fn clear(&mut self) {
        self.cells.clear();
        self.variables.clear();
        if !self.numbers.is_empty() {
            self.numbers = FxHashMap::default();
        }
    }

    /// Appends a term, which must be finite and free of attributed variables.
    #[inline]
    pub fn push(&mut self, heap: &Heap, term: Term) -> Result<()> {
        let term = heap.deref(term);
        if term.is_pointer() {
            return self.push_tree(heap, term);
        }
        self.cells.push(term);
        Ok(())
    }

    fn push_tree(&mut self, heap: &Heap, root: Term) -> Result<()> {
        let mut check_at = self.cells.len() + heap.top() + 2;
        self.pending.clear();
        self.pending.push(root);
        while let Some(term) = self.pending.pop() {
            let term = heap.deref(term);
            match term.tag() {
                Tag::Attributed => return Err(Error::type_error("free_of_attvar", root)),
                Tag::Ref => {
                    let number = self.number(term);
                    heap.afford_table(number)?;
                    self.cells.push(Term::pointer(Tag::Ref, number));
                }
                Tag::Boxed => self.cells.extend_from_slice(heap.box_cells(term)),
                _ => match heap.compound(term) {
                    Some((functor, args)) => {
                        self.cells.push(functor.header());
                        self.pending.extend(args.iter().rev());
                    }
                    None => self.cells.push(term),
                },
            }
            // Only sharing or a cycle makes an encoding longer than the heap.
            if self.cells.len() + self.pending.len() > check_at {
                if !heap.is_acyclic(root) {
                    return Err(Error::type_error("acyclic_term", root));
                }
                check_at *= 2;
                heap.afford(check_at * 8)?;
                heap.meter.spend(1)?;
            }
        }
        heap.meter.charge(self.cells.len());
        Ok(())
    }

    fn number(&mut self, var: Term) -> usize {
        let fresh = self.variables.len();
        let number = match self.variables.iter().take(Self::SEARCHED).position(|&v| v == var) {
            Some(number) => number,
            None if fresh < Self::SEARCHED => fresh,
            None => *self.numbers.entry(var).or_insert(fresh),
        };
        if number == fresh {
            self.variables.push(var);
        }
        number
    }
}

/// Builds the terms of an encoding on the heap, one after another.
pub struct Decoder<'a> {
    cells: &'a [Term],
    variables: SmallVec<[Term; 4]>,
}

impl<'a> Decoder<'a> {
    #[inline]
    pub fn new(cells: &'a [Term]) -> Decoder<'a> {
        Decoder { cells, variables: SmallVec::new() }
    }

    #[inline]
    pub fn next(&mut self, heap: &mut Heap) -> Term {
        match self.cells {
            [first, rest @ ..] if first.is(Tag::Int) || first.is(Tag::Atom) => {
                self.cells = rest;
                *first
            }
            _ => self.tree(heap),
        }
    }

    fn tree(&mut self, heap: &mut Heap) -> Term {
        let root = heap.var();
        let mut holes = SmallVec::<[usize; 16]>::from_slice(&[root.index()]);
        while let Some(hole) = holes.pop() {
            let cell = self.cells[0];
            let (own, rest) = self.cells.split_at(1 + cell.raw_cells().unwrap_or(0));
            self.cells = rest;
            heap.cells[hole] = if let Some(functor) = cell.as_functor_header() {
                open(heap, functor, &mut holes)
            } else if cell.is(Tag::Header) {
                heap.cells.extend_from_slice(own);
                Term::pointer(Tag::Boxed, heap.top() - own.len())
            } else if cell.is(Tag::Ref) {
                if cell.index() == self.variables.len() {
                    self.variables.push(Term::pointer(Tag::Ref, hole));
                }
                self.variables[cell.index()]
            } else {
                cell
            };
        }
        heap.deref(root)
    }
}

fn open(heap: &mut Heap, functor: Functor, holes: &mut SmallVec<[usize; 16]>) -> Term {
    let term = heap.skeleton(functor);
    holes.extend((heap.top() - functor.arity()..heap.top()).rev());
    term
}
