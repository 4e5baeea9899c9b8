//! Finds the calls in a program to predicates that nothing defines.
//!
//! It follows control constructs and meta-arguments. A predicate that the program asserts, declares
//! at run time or tests for anywhere counts as defined, so that a correct program gets no warning.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::autoload::{self, is_known};
use super::goals::{self, CalledAs, Subterm};
use super::modules::Unknown;
use super::procedures::{ClauseParts, declared_items, indicator, parse_indicator};
use super::{Loader, Sources, meta_modes};
use crate::db::{ClauseKind, Origin, PredId};
use crate::machine::Machine;
use crate::term::{Atom, Functor, Term, atoms};

type Name = (Atom, Functor);

/// Looking into a goal takes about as long as this many calls.
const CALLS_PER_GOAL: usize = 64;

/// Calls `visit` for each goal that a stored clause's body may run.
fn each_goal(
    m: &mut Machine,
    module: Atom,
    body: Term,
    mut visit: impl FnMut(&mut Machine, Name, Term),
) {
    let body = Subterm { module, term: body, place: None };
    goals::each_goal(m, body, CalledAs::Closure(0), |m, functor, goal| {
        visit(m, (goal.module, functor), goal.term);
    });
}

/// The predicates that a goal defines when it runs, or knows may be missing.
fn provided_by(m: &mut Machine, (module, functor): Name, goal: Term) -> Vec<Name> {
    let Some(&first) = m.heap.args(goal).first() else { return Vec::new() };
    let of_clause = |m: &mut Machine, clause| {
        ClauseParts::of(&mut m.heap, module, clause).map(|parts| (parts.module, parts.functor))
    };
    match (m.heap.text(functor.name()), functor.arity()) {
        ("assert" | "asserta" | "assertz" | "retract" | "retractall", 1 | 2)
        | ("predicate_property", 2) => of_clause(m, first).into_iter().collect(),
        ("current_predicate", 2) if goal.is_compound() && m.heap.args(goal).len() == 2 => {
            of_clause(m, m.heap.arg(goal, 1)).into_iter().collect()
        }
        ("dynamic" | "current_predicate", _) => {
            let items = declared_items(&m.heap, module, first).unwrap_or_default();
            let parse = |(module, item)| parse_indicator(&m.heap, module, item).ok();
            items.into_iter().filter_map(parse).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn asserted_by(m: &mut Machine, module: Atom, body: Term) -> Vec<Name> {
    let mut found = Vec::new();
    each_goal(m, module, body, |m, name, goal| found.extend(provided_by(m, name, goal)));
    found
}

/// One of the program's predicates that asserts or retracts clauses of this one.
pub fn changer_of(m: &mut Machine, changed: Functor) -> Option<PredId> {
    let files = m.state::<Sources>().iter().filter(|(_, source)| !source.is_library);
    let predicates: Vec<PredId> = files.flat_map(|(_, file)| file.predicates.clone()).collect();
    let name = Term::atom(changed.name());
    predicates.into_iter().find(|&id| {
        let rules = m.program.db[id].clauses().into_iter().filter(|it| it.kind != ClauseKind::Fact);
        // Most clauses do not have the name at all, and need not be copied.
        let mut rules = rules.filter(|it| {
            it.term.cells().iter().any(|&cell| cell == name || cell == changed.header())
        });
        rules.any(|clause| {
            let (_, body) = m.load_clause(&clause);
            asserted_by(m, clause.module, body).iter().any(|&(_, functor)| functor == changed)
        })
    })
}

/// A message `undefined_call(PI, Caller, File, Line, Offset)` for the first call of
/// each undefined predicate in the program's files.
pub fn calls(m: &mut Machine) -> Vec<Term> {
    let files = m.state::<Sources>().iter().filter(|(_, source)| !source.is_library);
    let predicates: Vec<PredId> = files.flat_map(|(_, file)| file.predicates.clone()).collect();
    let mut missing = IndexMap::<Name, (PredId, Origin), FxBuildHasher>::default();
    let mut provided = FxHashSet::default();
    let top = m.heap.top();
    for caller in predicates {
        m.heap.meter.burn(m.program.db[caller].clause_count());
        for clause in m.program.db[caller].clauses() {
            let Some(origin) = clause.origin.filter(|_| clause.kind != ClauseKind::Fact) else {
                continue;
            };
            let (_, body) = m.load_clause(&clause);
            each_goal(m, clause.module, body, |m, name @ (module, functor), goal| {
                m.heap.meter.burn(CALLS_PER_GOAL);
                provided.extend(provided_by(m, name, goal));
                if !is_known(m, module, functor) && meta_modes(m, module, functor).is_none() {
                    missing.entry(name).or_insert((caller, origin));
                }
            });
            m.heap.truncate(top);
        }
    }
    missing.retain(|&(module, functor), _| {
        let assumed_defined =
            |id| m.program.states.peek::<Loader>().is_some_and(|l| l.assumed_defined.contains(&id));
        let is_provided = |module| {
            provided.contains(&(module, functor))
                || m.program.db.local(module, functor).is_some_and(assumed_defined)
        };
        autoload::unknown(m, module) == Unknown::Error
            && !is_provided(module)
            && !is_provided(atoms::USER)
    });
    missing.sort_by(|_, (_, a), _, (_, b)| (a.source, a.offset).cmp(&(b.source, b.offset)));
    missing.into_iter().map(|(name, (caller, origin))| message(m, name, caller, origin)).collect()
}

fn message(m: &mut Machine, (module, functor): Name, caller: PredId, origin: Origin) -> Term {
    let file = m.state::<Sources>().get(origin.source).name.into();
    let called = m.program.db.declare(module, functor);
    let [called, caller] = [called, caller].map(|id| indicator(m, id).build(&mut m.heap));
    let [line, offset] = [origin.line, origin.offset].map(|number| Term::count(number as usize));
    m.heap.make("undefined_call", &[called, caller, file, line, offset])
}
