//! Which predicates `prolog_listen/2` watches. `library/system/events.pl` keeps the listeners.
//!
//! The built-ins that change clauses cannot run Prolog. For a watched predicate they queue a goal,
//! which runs before the next one of the program, and whose failure is theirs.

use std::rc::Rc;

use super::clauses::{reference, referenced};
use crate::db::{Clause, Mark, PredId};
use crate::load::procedures::{own_or_imported, parse_indicator};
use crate::machine::{Machine, State};
use crate::term::{Term, atoms};

#[derive(Default)]
struct Watched {
    abort: bool,
}

impl State for Watched {}

#[inline]
pub(super) fn is_watched(m: &Machine, id: PredId) -> bool {
    m.program.db[id].has_mark(Mark::Watched) && !m.program.db.defers_events()
}

pub fn has_abort_listener(m: &mut Machine) -> bool {
    m.state::<Watched>().abort
}

pub(super) fn channel(id: PredId) -> Term {
    Term::count(id.0 as usize)
}

/// Queues the call of a watched predicate's listeners.
#[cold]
pub(super) fn notify(m: &mut Machine, id: PredId, action: &str, context: Term) {
    let args = [channel(id), m.heap.atom(action), context];
    let goal = m.heap.make("$notify", &args);
    m.call_soon(atoms::SYSTEM, goal);
}

#[cold]
pub(super) fn notify_of_clause(m: &mut Machine, action: &str, clause: &Rc<Clause>) {
    let reference = reference(m, "clause", clause);
    notify(m, clause.predicate, action, reference);
}

builtins! {
    /// '$watch'(:Event, -Channel) is det.
    /// Has '$notify'/3 called with Channel on each Event: abort, erase of a record, or a change to
    /// the predicate Name/Arity.
    fn watch(m: &mut Machine, event: Term, key: Term) -> Result<bool> {
        let (module, event) = m.heap.strip_module(m.context, event);
        let id = match m.heap.as_name(event) {
            Some("abort") => {
                m.state::<Watched>().abort = true;
                return m.unify(key, event);
            }
            Some("erase") => super::records::records(m),
            _ => {
                let (module, functor) = parse_indicator(&m.heap, module, event)?;
                own_or_imported(m, module, functor).unwrap_or_else(|| m.program.db.declare(module, functor))
            }
        };
        m.program.db.mark(id, Mark::Watched);
        m.unify(key, channel(id))
    }

    /// '$erase_unheard'(+Reference) is det.
    /// As erase/1, without calling any listener.
    fn erase_unheard(m: &mut Machine, reference: Term) -> Result<bool> {
        referenced(m, reference)?.inspect(|clause| _ = m.program.db.erase(clause));
        Ok(true)
    }
}
