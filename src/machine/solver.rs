//! What the machine does for the finite-domain solver: marks its trail, and lets copies take
//! their constraints along.

use super::Machine;
use super::stack::choice;
use super::trail::SOLVER;
use crate::fd::Solver;
use crate::term::{Heap, Term};

/// Rewrites the attributes that refer to the solver so that a copy of a term can stand alone.
/// Gives each cell it overwrote with its old content.
pub type MakePortable = fn(&mut Machine, Term) -> Vec<(usize, Term)>;

impl Machine {
    /// The solver, to change. Backtracking undoes the changes.
    #[inline]
    pub fn solver(&mut self) -> &mut Solver {
        if self.solver_entry <= self.stack.get(self.stack.choice(), choice::TRAIL) as usize {
            let mark = self.fd.mark();
            self.push_wide(mark as u64, SOLVER);
            self.solver_entry = self.trail.len();
        }
        &mut self.fd
    }

    /// Runs `copy`, which copies `term` with its attributes, so that constraints are copied too.
    #[inline]
    pub fn with_constraints<T>(&mut self, term: Term, copy: impl FnOnce(&mut Heap) -> T) -> T {
        let overwritten = match self.make_portable {
            Some(make_portable) if !self.heap.is_ground(term) => make_portable(self, term),
            _ => Vec::new(),
        };
        let result = copy(&mut self.heap);
        for (cell, content) in overwritten.into_iter().rev() {
            self.heap.cells[cell] = content;
        }
        result
    }
}
