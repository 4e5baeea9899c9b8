//! Builds the learner's model of a search, a part at a time, so that a large one does not keep
//! interrupts and time limits waiting.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Learning, Search};
use crate::fd::translation::{Translation, determined, in_order};
use crate::fd::{Constraint, Solver, Var};
use crate::learn::{self, Model};

/// About what the model takes for each value that two variables must not share, for each value of
/// a variable in an `all_different`, and for each other constraint on a variable.
const BYTES_PER_CLASH: usize = 48;
const BYTES_PER_VALUE: usize = 200;
const BYTES_PER_WATCH: usize = 100;
/// The learner does not state constraints value by value beyond about this many.
const MANY_VALUES: usize = 128;
/// A cost nearer than this to its first lower bound is a mere count, whose prices prune little.
const LEAST_RISE: i64 = 32;

/// The learner's names for the variables of a search, as far as it has them.
pub struct Names {
    pub by_var: FxHashMap<Var, learn::Var>,
    /// The same, in the order of labeling, with their bounds in the model.
    pub labelled: Vec<(Var, learn::Var, (i64, i64))>,
    pub cost: Option<learn::Var>,
}

pub struct Draft {
    translation: Translation,
    /// The constraints that have yet to be stated.
    pending: std::vec::IntoIter<Constraint>,
    /// The variables that are fixed at every leaf.
    known: FxHashSet<Var>,
    names: Names,
    objective: Option<learn::Var>,
    is_finished: bool,
}

impl Draft {
    /// A cheap guess, on the low side, at the bytes of a model for labeling `vars` from the mark `root`.
    pub fn estimate(vars: &[Var], solver: &Solver, root: usize) -> usize {
        let changes = solver.store.history(&solver.levels[root].store);
        let earlier: FxHashMap<Var, (i64, i64)> =
            changes.rev().map(|(_, x, bounds)| (x, bounds)).collect();
        let bytes = |x: &Var| {
            let (low, high) = earlier.get(x).copied().unwrap_or(solver.store.bounds(*x));
            let values = high.abs_diff(low).min(MANY_VALUES as u64) as usize;
            let links = &solver.links[x.index()];
            // Plain disequalities form cliques, which take far less.
            let clashes = links.differs.iter().flat_map(|it| it.gaps()).filter(|&gap| gap != 0);
            values * (clashes.count() * BYTES_PER_CLASH + links.groups.len() * BYTES_PER_VALUE)
                + links.watches.len() * BYTES_PER_WATCH
        };
        vars.iter().map(bytes).sum()
    }

    /// Starts on the constraints as they were at the mark `root`, in at most `room` bytes.
    pub fn new(search: &Search, solver: &mut Solver, root: usize, room: usize) -> Draft {
        let cost = search.objective.as_ref().map(|objective| objective.cost);
        // The relaxation prunes by what choices cost, so a settled cost is modelled as it was while
        // still open. What has followed from fixing it is then given as facts.
        let earlier =
            search.settled.and_then(|x| while_open(solver, x)).filter(|&mark| mark < root);
        let [start, now] = [earlier.unwrap_or(root), root].map(|mark| solver.counts_at(mark).1);
        let given = [&search.vars, &solver.fixed()[start..now]].concat();
        let (network, domains) =
            solver.network_at(earlier.unwrap_or(root), &[&given, cost.as_slice()].concat());
        let known = determined(&domains, &network.constraints, &given);
        let pending = in_order(network.constraints).into_iter();
        let bounds: Vec<_> = search.vars.iter().map(|&x| domains.bounds(x)).collect();
        let mut translation = Translation::new(domains, room);
        let (mut by_var, mut labelled) = (FxHashMap::default(), Vec::new());
        for (&x, bounds) in search.vars.iter().zip(bounds) {
            if let Some(name) = translation.name(x).filter(|&name| by_var.insert(x, name).is_none())
            {
                labelled.push((x, name, bounds));
            }
        }
        let names = Names { by_var, labelled, cost: cost.and_then(|x| translation.name(x)) };
        let mut objective = names.cost;
        if earlier.is_some() {
            let present = solver.domains_at(root);
            given.iter().for_each(|&x| translation.restrict(x, &present.domain(x)));
            objective = search.settled.and_then(|x| translation.name(x));
        }
        Draft { objective, translation, pending, known, names, is_finished: false }
    }

    pub fn model(&self) -> &Model {
        &self.translation.model
    }

    /// An estimate of the memory in use.
    pub fn bytes(&self) -> usize {
        self.model().bytes() + size_of_val(self.pending.as_slice())
    }

    /// Goes on until the model takes `bytes`. Tells whether it was complete already, so that the
    /// engines are made in a turn of their own.
    pub fn advance(&mut self, bytes: usize) -> bool {
        if self.is_finished {
            return true;
        }
        while self.model().bytes() < bytes && !self.model().is_full() {
            if let Some(constraint) = self.pending.next() {
                self.translation.add_checked(&constraint, &self.known);
            } else if !self.translation.model.state_next_clique() {
                let decisions: Vec<_> = self.names.labelled.iter().map(|it| it.1).collect();
                self.translation.model.finish(&decisions, self.objective);
                self.is_finished = true;
                break;
            }
        }
        false
    }

    pub fn into_parts(self) -> (Model, Names) {
        (self.translation.model, self.names)
    }
}

/// A mark from before a cost was fixed, if the model is better made from there.
fn while_open(solver: &Solver, cost: Var) -> Option<usize> {
    let mark = solver.mark_before_fixing(cost)?;
    let rise = solver.store.low(cost) - solver.domains_at(mark).low(cost);
    (rise >= LEAST_RISE || solver.learning == Learning::Always).then_some(mark)
}
