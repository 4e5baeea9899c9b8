//! Global variables. Each is a heap cell that backtracking never frees, so it is assigned in the
//! same ways as an argument of a term.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Execution;
use crate::term::{Atom, Functor, Tag, Term, atoms};

/// Each name, with a reference to its cell.
pub(super) type Globals = IndexMap<Atom, Term, FxBuildHasher>;

/// What a variable holds before `b_setval/2`, and after backtracking over it. No term is this cell.
const UNSET: Term = Functor::new(atoms::NIL, 0).header();

impl Execution {
    /// The index of the variable's cell, which is made if need be.
    #[inline]
    pub fn global_cell(&mut self, name: Atom) -> usize {
        if let Some(cell) = self.globals.get(&name) {
            return cell.index();
        }
        let index = self.heap.push_cell(UNSET);
        self.keep_heap();
        self.globals.insert(name, Term::pointer(Tag::Ref, index));
        index
    }

    /// The variable's value, if it has one.
    #[inline]
    pub fn global(&self, name: Atom) -> Option<Term> {
        Some(self.heap[self.globals.get(&name)?.index()]).filter(|&value| value != UNSET)
    }

    pub fn global_names(&self) -> impl Iterator<Item = Atom> + '_ {
        self.globals.keys().copied()
    }

    pub fn remove_global(&mut self, name: Atom) {
        self.globals.swap_remove(&name);
    }
}
