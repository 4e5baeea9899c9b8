//! `global_cardinality`: each key occurs as often as its count says, and nothing else occurs.
//!
//! Domain consistent on the counted variables, given the bounds of the counts. A count is kept
//! between the variables that must and those that may take its key, and the counts add up.

use super::flow::Flow;
use super::{Cost, Propagator, Status};
use crate::fd::store::{ANY, Outcome, Store};
use crate::fd::{Constraint, Global, Goal, Int, IntSet, Solver, Var};
use crate::learn;

/// The keys, which differ. The variables are a count for each, and then those that are counted.
#[derive(Debug)]
pub struct Cardinality(pub Box<[Int]>);

impl Global for Cardinality {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let keys = self.0.clone();
        let (counts, vars) = constraint.vars.split_at(keys.len());
        let allowed: IntSet = keys.iter().cloned().collect();
        vars.iter().try_for_each(|&x| solver.store.restrict(x, &allowed))?;
        counts.iter().try_for_each(|&count| solver.store.narrow(count, 0, vars.len() as i64))?;
        let (counts, vars) = (counts.into(), vars.into());
        let filter = Filter { keys, counts, vars, flow: Flow::default(), uses: Vec::new() };
        solver.install(constraint, ANY, filter)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        let pair = |(key, &count): (&Int, &Var)| {
            Goal::Compound("-", vec![Goal::Int(key.clone()), Goal::Var(count)])
        };
        let pairs = Goal::List(self.0.iter().zip(vars).map(pair).collect());
        Goal::Compound("global_cardinality", vec![Goal::list(&vars[self.0.len()..]), pairs])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        let (counts, vars) = vars.split_at(self.0.len());
        for (key, &count) in self.0.iter().zip(counts) {
            model.count(vars, key.small().unwrap_or(i64::MAX), count);
        }
        let terms: Vec<_> = counts.iter().map(|&count| (1, count)).collect();
        model.equal(learn::Lit::TRUE, &terms, vars.len() as i64);
    }

    fn outputs(&self, is_fixed: &[bool]) -> Vec<usize> {
        if is_fixed[self.0.len()..].contains(&false) {
            Vec::new()
        } else {
            (0..self.0.len()).collect()
        }
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        let (counts, items) = values.split_at(self.0.len());
        let mut items: Vec<_> = items.iter().collect();
        items.sort_unstable();
        let uses = |key: &Int| {
            let key = key.to_big();
            items.partition_point(|it| **it <= key) - items.partition_point(|it| **it < key)
        };
        self.0.iter().map(uses).sum::<usize>() == items.len()
            && self.0.iter().zip(counts).all(|(key, count)| *count == uses(key).into())
    }
}

#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    let keys: Box<[Int]> = draw.domain().values().take(3).collect();
    let vars = draw.arguments(keys.len() + draw.size);
    Constraint::global(Cardinality(keys), &vars)
}

struct Filter {
    keys: Box<[Int]>,
    counts: Box<[Var]>,
    vars: Box<[Var]>,
    flow: Flow,
    /// For each key, how many variables must and how many may take it.
    uses: Vec<(i64, i64)>,
}

impl Propagator for Filter {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let Filter { keys, counts, vars, flow, uses } = self;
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
