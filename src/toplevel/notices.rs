//! The remarks that follow an answer on a terminal: of files that have changed, and of variables
//! that wait to be labeled.

use rustc_hash::FxHashMap;

use super::Session;
use super::goal::show;
use crate::load::{self, SourceId, Sources};
use crate::machine::{Machine, State};
use crate::message::{Level, Report, short_path};
use crate::term::{Functor, Heap, Term, atoms};

const MAX_NAMED: usize = 8;

/// For each file that has been said to have changed, its `load_count` then.
#[derive(Default)]
struct Announced(FxHashMap<SourceId, usize>);

impl State for Announced {}

pub(super) fn remark(m: &mut Machine, text: String) {
    show(m, &Report { level: Level::Information, ..Report::error(text) });
}

impl Session {
    /// Says which loaded files have changed, but only once until they are loaded again.
    pub fn announce_changed_files(&mut self) {
        let m = &mut *self.engine.machine;
        let loaded = m.state::<Sources>().iter().filter(|(_, source)| source.is_loaded);
        let loaded: Vec<_> =
            loaded.map(|(id, source)| (id, source.name, source.load_count)).collect();
        for (id, name, count) in loaded {
            if load::has_changed(m, id) && m.state::<Announced>().0.insert(id, count) != Some(count)
            {
                let path = short_path(m, m.heap.text(name));
                remark(
                    m,
                    format!("{path} has changed since it was loaded: `make.` loads it again"),
                );
            }
        }
    }
}

/// The variable and the domain of a residual goal such as `X in 1..3`.
fn domain_goal(heap: &Heap, goal: Term) -> Option<[Term; 2]> {
    let is_domain = |term| ["..", "\\/"].iter().any(|name| heap.named::<2>(term, name).is_some());
    let goal = heap.strip_module(atoms::USER, goal).1;
    heap.named(goal, "in").filter(|&[_, domain]| is_domain(domain))
}

/// How to get values for the finite-domain variables that an answer shows.
pub(super) fn labeling_hint(
    heap: &Heap,
    names: &[&str],
    values: &[Term],
    goals: &[Term],
) -> Option<String> {
    let mut open = FxHashMap::default();
    for [var, domain] in goals.iter().filter_map(|&goal| domain_goal(heap, goal)) {
        open.insert(var, !heap.has_name(domain, |name| matches!(heap.text(name), "inf" | "sup")));
    }
    let mut holders: Vec<(&str, Term)> = Vec::new();
    for (&name, &value) in names.iter().zip(values) {
        // A variable without both bounds cannot be labeled, and is often meant to stay open.
        let mut variables = heap.variables(value);
        variables.retain(|var| open.remove(var) == Some(true));
        holders.extend((!variables.is_empty()).then_some((name, heap.deref(value))));
    }
    let listed = holders.iter().map(|it| it.0).collect::<Vec<_>>().join(", ");
    let is_flat = |list| {
        let is_simple = |&it: &Term| heap.deref(it).is_var() || heap.deref(it).as_small().is_some();
        heap.functor(list) == Some(Functor::PAIR)
            && heap.elements(list).is_ok_and(|all| all.iter().all(is_simple))
    };
    let goal = match holders[..] {
        [] => return None,
        _ if holders.len() > MAX_NAMED => "label/1".to_owned(),
        [(name, list)] if is_flat(list) => format!("`label({name})`"),
        _ if holders.iter().all(|it| it.1.is_var()) => format!("`label([{listed}])`"),
        _ => format!("`term_variables([{listed}], Open), label(Open)`"),
    };
    Some(format!("some variables have only a domain: add {goal} to search for their values"))
}
