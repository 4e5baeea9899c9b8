//! How much memory a module's clauses take, and the limit that `set_module/1` can put on it.

use rustc_hash::FxHashMap;

use crate::db::Clause;
use crate::error::{Error, Result};
use crate::machine::{Machine, State};
use crate::term::Atom;

struct Budget {
    limit: usize,
    /// No less than the module's size. Erasing a clause does not lower it, so the clauses are
    /// counted again only when this passes the limit.
    charged: usize,
}

#[derive(Default)]
struct Budgets(FxHashMap<Atom, Budget>);

impl State for Budgets {}

/// The bytes of the module's living clauses.
pub fn size(m: &Machine, module: Atom) -> usize {
    let predicates = m.program.db.module(module).into_iter().flat_map(|it| it.predicates());
    let predicates = predicates.inspect(|_| m.heap.meter.burn(1));
    let clauses = predicates.flat_map(|id| m.program.db[id].clauses());
    clauses.inspect(|_| m.heap.meter.burn(1)).map(|clause| clause.bytes()).sum()
}

pub fn limit(m: &Machine, module: Atom) -> Option<usize> {
    Some(m.program.states.peek::<Budgets>()?.0.get(&module)?.limit)
}

/// A limit of 0 stands for none.
pub fn set_limit(m: &mut Machine, module: Atom, limit: usize) -> Result<()> {
    m.program.db.module_mut(module);
    let charged = size(m, module);
    if limit == 0 {
        m.state::<Budgets>().0.remove(&module);
    } else if limit < charged {
        return Err(Error::permission("limit", "program_space", module));
    } else {
        m.program.db.has_module_limits = true;
        m.state::<Budgets>().0.insert(module, Budget { limit, charged });
    }
    Ok(())
}

/// Refuses a clause that would take its module past its limit.
#[inline]
pub fn afford(m: &mut Machine, clause: &Clause) -> Result<()> {
    if m.program.db.has_module_limits { charge(m, clause) } else { Ok(()) }
}

#[cold]
fn charge(m: &mut Machine, clause: &Clause) -> Result<()> {
    let module = m.program.db[clause.predicate].module;
    let Some(&Budget { limit, mut charged }) = m.state::<Budgets>().0.get(&module) else {
        return Ok(());
    };
    if charged + clause.bytes() > limit {
        charged = size(m, module);
    }
    charged += clause.bytes();
    m.state::<Budgets>().0.insert(module, Budget { limit, charged });
    if charged > limit { Err(Error::resource("program_space")) } else { Ok(()) }
}
