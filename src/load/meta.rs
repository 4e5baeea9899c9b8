//! Which arguments of a name's predicate are goals, even before a library for it is imported.

use super::autoload;
use crate::machine::Machine;
use crate::term::{Atom, Functor, Term};

/// The `meta_predicate` specifiers of what a name stands for in `module`, if it has any.
pub fn meta_modes(m: &mut Machine, module: Atom, functor: Functor) -> Option<Vec<Term>> {
    // A declaration counts before the clauses have been read.
    let declared =
        m.program.db.local(module, functor).filter(|&id| m.program.db[id].meta.is_some());
    let id = declared.or_else(|| autoload::definition(m, module, functor))?;
    m.meta_specifiers(id)
}
