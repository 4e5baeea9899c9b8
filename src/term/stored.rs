//! Terms kept off the heap: in clauses, records, exceptions and `findall` bags.
//!
//! A stored term is laid out like a little heap, so that bringing it back is one linear pass.
//! Copying out leaves forwarding marks in the original, which keeps sharing and cycles, and
//! removes them before it returns.

use smallvec::SmallVec;

use super::{Atom, AtomMarks, Cells, Functor, Heap, Tag, Term};

/// What a copy does with attributed variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attributes {
    Keep,
    Drop,
}

/// A term that outlives backtracking. Cell 0 is its root. Whoever keeps one must trace its atoms.
#[derive(Clone, Debug)]
pub struct Stored(Box<[Term]>);

impl Stored {
    /// The terms that `Cells::outline` has laid out.
    pub fn from_outline(cells: &[Term]) -> Stored {
        Stored(cells.into())
    }

    pub fn cells(&self) -> &[Term] {
        &self.0
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// False if no atom or compound in the term has this name. A float can give a false `true`.
    #[inline]
    pub fn may_have_name(&self, name: Atom) -> bool {
        // An atom and a functor both keep their name in the upper half of the cell.
        self.0.iter().any(|cell| (cell.0 >> 32) as u32 == name.0 && !cell.is(Tag::Int))
    }

    /// A part is copied after the first cell that leads to it, so a cycle needs a cell that leads
    /// back. A shared part or a float can give a false `true`.
    #[inline]
    pub fn may_be_cyclic(&self) -> bool {
        self.0.iter().enumerate().any(|(at, cell)| cell.is_compound() && cell.index() <= at)
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        marks.cells(&self.0);
    }
}

/// Most terms are too short to be worth a call of `memcpy`.
#[inline(always)]
fn append(to: &mut Vec<Term>, cells: &[Term]) {
    match *cells {
        [a, b] => to.extend_from_slice(&[a, b]),
        [a, b, c] => to.extend_from_slice(&[a, b, c]),
        [a, b, c, d] => to.extend_from_slice(&[a, b, c, d]),
        _ => to.extend_from_slice(cells),
    }
}

impl Heap {
    pub fn store(&mut self, term: Term, attributes: Attributes) -> Stored {
        self.store_all(&[term], attributes)
    }

    /// Stores terms that may share variables. They become the first cells.
    pub fn store_all(&mut self, roots: &[Term], attributes: Attributes) -> Stored {
        let mut cells = std::mem::take(&mut self.scratch);
        append(&mut cells, roots);
        self.copy_out(&mut cells, 0, attributes);
        if cells.len() > 1 << 12 {
            return Stored(cells.into_boxed_slice());
        }
        let stored = Stored(cells.as_slice().into());
        cells.clear();
        self.scratch = cells;
        stored
    }

    /// A fresh copy of a stored term.
    #[inline]
    pub fn load(&mut self, stored: &Stored) -> Term {
        match *stored.cells() {
            [root] if !root.is_pointer() => root,
            _ => {
                let start = self.copy_in(stored.cells());
                self.cells[start]
            }
        }
    }

    /// Appends stored cells to the heap, and gives the index of the first.
    #[inline]
    pub fn copy_in(&mut self, cells: &[Term]) -> usize {
        let start = self.top();
        append(&mut self.cells, cells);
        self.meter.charge(cells.len());
        let (copy, shift) = (&mut self.cells[start..], (start as u64) << 3);
        let mut at = 0;
        while let Some(cell) = copy.get_mut(at) {
            at += 1;
            if cell.is_pointer() {
                cell.0 += shift;
            } else if let Some(raw) = cell.raw_cells() {
                at += raw;
            }
        }
        start
    }

    /// `out[from..]` holds heap terms: replaces them by copies, whose parts are appended to `out`.
    /// True if an attributed variable was met.
    pub fn copy_out(&mut self, out: &mut Vec<Term>, from: usize, attributes: Attributes) -> bool {
        let mut attributed = false;
        let mut at = from;
        while let Some(&cell) = out.get(at) {
            if cell.is_pointer() {
                out[at] = self.copy_cell(cell, at, out, attributes, &mut attributed);
            } else if let Some(to) = cell.moved_to() {
                out[at] = Term::pointer(Tag::Ref, to);
            } else if let Some(raw) = cell.raw_cells() {
                at += raw;
            } else if cell == COPIED_ATTRIBUTED {
                out[at] = Term::pointer(Tag::Attributed, at);
            }
            at += 1;
        }
        self.meter.charge(at - from);
        while let Some((index, cell)) = self.overwritten.pop() {
            self.cells[index] = cell;
        }
        // These come second, as a variable may have been marked before the pair that holds it.
        while let Some(var) = self.overwritten_variables.pop() {
            self.cells[var.index()] = var;
        }
        if self.overwritten.capacity() + self.overwritten_variables.capacity() > 1 << 16 {
            (self.overwritten, self.overwritten_variables) = Default::default();
        }
        attributed
    }

    #[inline(always)]
    fn forward(&mut self, index: usize, mark: Term) {
        self.overwritten.push((index, std::mem::replace(&mut self.cells[index], mark)));
    }

    /// What `out[at]` must hold for `cell`. A compound's arguments are appended as they are, and
    /// the caller's scan reaches them later.
    #[inline(always)]
    fn copy_cell(
        &mut self,
        mut cell: Term,
        at: usize,
        out: &mut Vec<Term>,
        attributes: Attributes,
        attributed: &mut bool,
    ) -> Term {
        while cell.is_var() {
            let index = cell.index();
            let content = self.cells[index];
            if let Some(to) = content.moved_to() {
                return Term::pointer(Tag::Ref, to);
            }
            if content != cell {
                cell = content;
                continue;
            }
            let mut home = at;
            if cell.is(Tag::Attributed) {
                *attributed = true;
                if attributes == Attributes::Keep {
                    home = out.len();
                    out.extend_from_slice(&[COPIED_ATTRIBUTED, self.cells[index + 1]]);
                }
            }
            self.overwritten_variables.push(cell);
            self.cells[index] = Term::moved_variable(home);
            return Term::pointer(Tag::Ref, home);
        }
        if !cell.is_pointer() {
            return cell;
        }
        let (index, to) = (cell.index(), out.len());
        let first = self.cells[index];
        if first.is_moved_block() {
            return Term::pointer(cell.tag(), first.moved_to().unwrap_or_default());
        }
        if cell.is(Tag::Pair) {
            out.extend_from_slice(&[first, self.cells[index + 1]]);
        } else {
            let rest = first.raw_cells().unwrap_or_else(|| Functor::from_header(first).arity());
            append(out, &self.cells[index..=index + rest]);
        }
        self.forward(index, Term::moved_block(to));
        Term::pointer(cell.tag(), to)
    }

    /// A copy with fresh variables that shares nothing with the original.
    pub fn duplicate(&mut self, term: Term, attributes: Attributes) -> Term {
        let term = self.deref(term);
        if !term.is_pointer() {
            return term;
        }
        let stored = self.store(term, attributes);
        self.load(&stored)
    }

    /// A copy with fresh variables. Ground parts are shared, except in huge or deep terms.
    pub fn copy(&mut self, term: Term, attributes: Attributes) -> Term {
        let top = self.top();
        let mut copier =
            SharingCopy { renamed: SmallVec::new(), attributes, steps: 0, renamings: 0 };
        self.cells.push(term);
        if copier.replace(self, top, 0) {
            return self.cells[top];
        }
        self.cells.truncate(top);
        if self.is_ground(term) { term } else { self.duplicate(term, attributes) }
    }
}

/// Stands in the output for an attributed variable's own cell until the scan reaches it.
const COPIED_ATTRIBUTED: Term = Functor::new(super::atoms::NIL, super::MAX_ARITY).header();

/// The quick copy of small terms with few variables, such as lambdas.
struct SharingCopy {
    renamed: SmallVec<[(Term, Term); 16]>,
    attributes: Attributes,
    steps: usize,
    /// How many occurrences of variables it has met.
    renamings: usize,
}

impl SharingCopy {
    /// Bounds the native stack; `steps` bounds the work on a term with much sharing.
    const MAX_DEPTH: usize = 20;
    const MAX_STEPS: usize = 512;
    const MAX_VARIABLES: usize = 64;

    /// Replaces the term in a new cell by its copy. False if it gives up.
    #[inline(always)]
    fn replace(&mut self, heap: &mut Heap, place: usize, depth: usize) -> bool {
        let term = heap.deref(heap.cells[place]);
        let copy = if term.is_var() {
            self.rename(term, place)
        } else if term.is_compound() {
            self.copy_compound(heap, term, depth)
        } else {
            Some(term)
        };
        copy.map(|copy| heap.cells[place] = copy).is_some()
    }

    fn copy_compound(&mut self, heap: &mut Heap, term: Term, depth: usize) -> Option<Term> {
        let places = Cells(&heap.cells).places(term);
        self.steps += places.len();
        if self.steps > Self::MAX_STEPS {
            return None;
        }
        if depth == Self::MAX_DEPTH {
            return heap.is_ground(term).then_some(term);
        }
        let (start, renamings) = (heap.top(), self.renamings);
        (term.index()..places.end).for_each(|place| heap.cells.push(heap.cells[place]));
        for place in heap.top() - places.len()..heap.top() {
            if !heap.cells[place].is_atomic() && !self.replace(heap, place, depth + 1) {
                return None;
            }
        }
        if self.renamings > renamings {
            return Some(Term::pointer(term.tag(), start));
        }
        heap.cells.truncate(start);
        Some(term)
    }

    /// A new variable lives in the cell of its first occurrence.
    #[inline]
    fn rename(&mut self, var: Term, place: usize) -> Option<Term> {
        self.renamings += 1;
        if let Some(&(_, fresh)) = self.renamed.iter().find(|(old, _)| *old == var) {
            return Some(fresh);
        }
        if self.renamed.len() == Self::MAX_VARIABLES
            || var.is(Tag::Attributed) && self.attributes == Attributes::Keep
        {
            return None;
        }
        self.renamed.push((var, Term::pointer(Tag::Ref, place)));
        Some(Term::pointer(Tag::Ref, place))
    }
}
