//! What `library(prolog_profile)` needs from the engine.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::db::PredId;
use crate::error::Error;
use crate::load::procedures::{declared_items, parse_indicator};
use crate::machine::{Clock, Machine, PredicateCounts, Profile};
use crate::message;
use crate::term::{Term, atoms};

/// `Module:Name/Arity`, or `goal` for the goal that was profiled.
fn name_of(m: &mut Machine, id: Option<PredId>) -> Term {
    let Some(id) = id else { return m.heap.atom("goal") };
    let (module, functor) = (m.program.db[id].module, m.program.db[id].functor);
    let indicator = m.heap.indicator(functor);
    m.heap.structure(atoms::COLON, &[module.into(), indicator])
}

fn row(
    m: &mut Machine,
    id: Option<PredId>,
    counts: PredicateCounts,
    mut callers: Vec<(Option<PredId>, u64)>,
) -> Term {
    callers.sort_by_key(|&(caller, calls)| (Reverse(calls), caller));
    let pair = |(caller, calls): (_, u64)| {
        let parts = [name_of(m, caller), Term::small(calls as i64)];
        m.heap.structure(atoms::MINUS, &parts)
    };
    let callers: Vec<Term> = callers.into_iter().map(pair).collect();
    let place = id.and_then(|id| message::defined_at(m, &m.program.db[id])).unwrap_or_default();
    let PredicateCounts { calls, redos, exits, inferences, time } = counts;
    let figures = [calls, redos, exits, inferences, time.as_micros() as u64];
    let figures = m.heap.make("counts", &figures.map(|figure| Term::small(figure as i64)));
    let parts = [name_of(m, id), m.heap.string(&place), figures, m.heap.list(&callers)];
    m.heap.make("row", &parts)
}

builtins! {
    /// '$start_profile'(+WallTime) is det.
    fn start_profile(m: &mut Machine, is_wall_time: bool) -> Result<bool> {
        match m.start_profile(if is_wall_time { Clock::Wall } else { Clock::Processor }) {
            true => Ok(true),
            false => Err(Error::permission("start", "profiler", "again")),
        }
    }

    /// '$stop_profile' is det.
    fn stop_profile(m: &mut Machine) -> Result<bool> {
        m.stop_profile();
        Ok(true)
    }

    /// '$profile_rows'(-Rows) is det.
    /// Each is row(Predicate, Place, counts(Calls, Redos, Exits, Inferences, Microseconds), Callers).
    fn profile_rows(m: &mut Machine, rows: Term) -> Result<bool> {
        let profile = m.state::<Profile>();
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        for (caller, callee, calls) in profile.arcs() {
            callers.entry(Some(callee)).or_default().push((caller, calls));
        }
        let counted: Vec<_> = profile.predicates().map(|(id, &counts)| (id, counts)).collect();
        let found = counted.into_iter().map(|(id, counts)| row(m, id, counts, callers.remove(&id).unwrap_or_default()));
        let found: Vec<Term> = found.collect();
        let found = m.heap.list(&found);
        m.unify(rows, found)
    }

    /// noprofile(:Indicators) is det.
    /// Has profile/1 charge these predicates to their callers.
    #[meta = ":"]
    fn noprofile(m: &mut Machine, indicators: Term) -> Result<crate::machine::Control> {
        for (module, item) in declared_items(&m.heap, m.context, indicators)? {
            let (module, functor) = parse_indicator(&m.heap, module, item)?;
            let id = m.program.db.declare(module, functor);
            m.state::<Profile>().left_out.insert(id);
        }
        Ok(true.into())
    }
}
