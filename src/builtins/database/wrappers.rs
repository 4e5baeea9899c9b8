//! Sends the calls of a wrapped predicate to `library(prolog_wrap)`, which keeps the wrappers.

use crate::builtins::{Callable, NonNeg};
use crate::db::{Flags, PredId};
use crate::error::{Error, Result};
use crate::load::procedures::{definable, head_functor, own_or_imported};
use crate::machine::{Control, Machine};
use crate::term::{Functor, Term, atoms};

const LIBRARY: &str = "prolog_wrap";

fn call_wrapper(m: &mut Machine, id: PredId, goal: Term) -> Result<Control> {
    let goal = m.heap.make("enter", &[Term::count(id.0 as usize), goal]);
    let library = m.heap.atoms.intern_static(LIBRARY);
    Ok(m.call_in(library, goal))
}

/// The predicate that a key stands for, if the goal is one of its own.
fn keyed(m: &Machine, key: NonNeg, goal: Term) -> Result<PredId> {
    let id = m.program.db.numbered(key.get());
    let fits = |&id: &PredId| {
        let predicate = &m.program.db[id];
        Some(predicate.functor) == m.heap.functor(goal) && predicate.builtin.is_none()
    };
    id.filter(fits).ok_or_else(|| Error::existence("wrapper", goal))
}

/// The names of a predicate's wrappers as a list, from the outside in.
pub(super) fn names(m: &mut Machine, id: PredId) -> Term {
    let [library, layer] = [LIBRARY, "layer"].map(|name| m.heap.atoms.intern_static(name));
    let layers = m.program.db.local(library, Functor::new(layer, 3));
    let layers = layers.map_or_else(Vec::new, |layers| m.program.db[layers].clauses());
    let own =
        layers.iter().map(|it| it.term.cells()).filter(|it| it[0] == Term::count(id.0 as usize));
    m.heap.list(&own.map(|arguments| arguments[2]).collect::<Vec<_>>())
}

builtins! {
    /// '$wrap_key'(:Head, +Create, -Key) is semidet.
    /// Key stands for Head's predicate. With Create, that must be one that a program may define.
    fn wrap_key(m: &mut Machine, head: Callable, creates: bool, key: Term) -> Result<bool> {
        let functor = head_functor(&m.heap, head.term)?;
        let found = own_or_imported(m, head.module, functor);
        let id = match found.or_else(|| m.program.db.resolve(head.module, functor)) {
            Some(id) if creates => definable(m, m.program.db[id].module, functor)?,
            None if creates => definable(m, head.module, functor)?,
            Some(id) if m.program.db[id].flags.wrapped && m.program.db[id].builtin.is_none() => id,
            _ => return Ok(false),
        };
        m.unify(key, Term::count(id.0 as usize))
    }

    /// '$set_wrapped'(+Key, +Head, +IsWrapped) is det.
    fn set_wrapped(m: &mut Machine, key: NonNeg, head: Term, is_wrapped: bool) -> Result<bool> {
        let id = keyed(m, key, head)?;
        m.program.on_wrapped = call_wrapper;
        m.program.db.update(id, |predicate| predicate.flags.wrapped = is_wrapped);
        Ok(true)
    }

    /// '$call_unwrapped'(+Key, +Goal) is nondet.
    fn call_unwrapped(m: &mut Machine, key: NonNeg, goal: Term) -> Result<Control> {
        let id = keyed(m, key, goal)?;
        let predicate = &m.program.db[id];
        let Flags { dynamic, discontiguous, multifile, tabled, .. } = predicate.flags;
        m.exec.context = predicate.module;
        if !(dynamic || discontiguous || multifile || tabled || predicate.clause_count() > 0) {
            let goal = m.exec.heap.structure(atoms::COLON, &[m.exec.context.into(), goal]);
            return Err(m.unknown_procedure(goal));
        }
        if tabled { (m.program.on_tabled)(m, id, goal) } else { m.call_clauses(id, goal) }
    }
}
