//! `global_cardinality`: each key occurs as often as its count says, and nothing else occurs.
//!
//! Domain consistent on the counted variables, given the bounds of the counts. A count is kept
//! between the variables that must and those that may take its key, and the counts add up.

use super::flow::Flow;
use super::{Cost, Propagator, Status};
use crate::fd::store::{ANY, Outcome, Store};
use crate::fd::{Constraint, Int, IntSet, Solver, Var};

pub fn post(solver: &mut Solver, keys: Box<[Int]>, constraint: Constraint) -> Outcome {
    let (counts, vars) = constraint.vars.split_at(keys.len());
    let allowed: IntSet = keys.iter().cloned().collect();
    vars.iter().try_for_each(|&x| solver.store.restrict(x, &allowed))?;
    counts.iter().try_for_each(|&count| solver.store.narrow(count, 0, vars.len() as i64))?;
    let (counts, vars) = (counts.into(), vars.into());
    let cardinality = Cardinality { keys, counts, vars, flow: Flow::default(), uses: Vec::new() };
    solver.install(constraint, ANY, cardinality)
}

struct Cardinality {
    keys: Box<[Int]>,
    counts: Box<[Var]>,
    vars: Box<[Var]>,
    flow: Flow,
    /// For each key, how many variables must and how many may take it.
    uses: Vec<(i64, i64)>,
}

impl Propagator for Cardinality {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let Cardinality { keys, counts, vars, flow, uses } = self;
        uses.clear();
        uses.resize(keys.len(), (0, 0));
        flow.choices.clear();
        let mut settled = true;
        for (at, &x) in vars.iter().enumerate() {
            flow.choices.add_node((0..keys.len()).filter(|&key| d.has(x, &keys[key])));
            let fixed = d.is_fixed(x);
            settled &= fixed;
            for key in flow.choices.edges(at) {
                uses[key] = (uses[key].0 + i64::from(fixed), uses[key].1 + 1);
            }
        }
        let (mut least, mut most) = (0, 0);
        for (&count, (must, may)) in counts.iter().zip(uses.iter_mut()) {
            d.narrow(count, *must, *may)?;
            (*must, *may) = d.bounds(count);
            (least, most) = (least + *must, most + *may);
        }
        let total = vars.len() as i64;
        flow.capacities.clear();
        for (&count, &(must, may)) in counts.iter().zip(uses.iter()) {
            d.narrow(count, total - (most - may), total - (least - must))?;
            let (min, max) = d.bounds(count);
            flow.capacities.push((min as usize, max as usize));
        }
        flow.solve()?;
        for (at, &x) in vars.iter().enumerate() {
            flow.impossible(at).try_for_each(|key| d.exclude(x, &keys[key]))?;
        }
        Status::Active.unless(settled)
    }

    fn cost(&self) -> Cost {
        Cost::Costly
    }

    fn held_bytes(&self) -> usize {
        8 * self.keys.len() * self.vars.len()
    }
}
