//! What the flag `optimise` changes in a program: the calls of `library(debug)` are left out.

use super::{Pass, autoload, meta_modes};
use crate::term::{Atom, Functor, Term, atoms};

impl Pass<'_> {
    /// Replaces, in a rule that has just been read, `debug/3` and `assertion/1` by `true` and
    /// `debugging/1` by `fail`. As in SWI-Prolog, that takes `library(debug)` to have been loaded.
    pub(super) fn remove_debug_goals(&mut self, module: Atom, clause: Term) {
        let flags = self.loader().flags;
        let m = &mut *self.m;
        if !flags.optimise_debug.unwrap_or(flags.file.optimise)
            || m.program.db.is_library(module)
            || !matches!(m.heap.functor(clause), Some(Functor::RULE | Functor::MATCH_RULE))
        {
            return;
        }
        let library = m.heap.atoms.find("prolog_debug");
        let Some(library) = library.filter(|&name| m.program.db.is_library(name)) else { return };
        let mut cells: Vec<usize> = m.heap.cells().places(clause).skip(1).collect();
        while let Some(cell) = cells.pop() {
            let goal = m.heap.deref(m.heap[cell]);
            let Some((functor, _)) = m.heap.compound(goal) else { continue };
            let home = autoload::definition(m, module, functor).map(|id| m.program.db[id].module);
            match (home == Some(library), m.heap.text(functor.name()), functor.arity()) {
                (true, "debug", 3) | (true, "assertion", 1) => {
                    _ = m.heap.set_cell(cell, Term::TRUE)
                }
                (true, "debugging", 1) => _ = m.heap.set_cell(cell, atoms::FAIL.into()),
                _ => {
                    let modes = meta_modes(m, module, functor).unwrap_or_default();
                    let arguments = m.heap.cells().places(goal).zip(modes);
                    let goals = arguments.filter(|&(_, mode)| mode == Term::small(0));
                    cells.extend(goals.map(|(cell, _)| cell));
                }
            }
        }
    }
}
