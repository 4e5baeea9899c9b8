//! `subcircuit`: the nodes that are not their own successors form one cycle, if there are any.
//!
//! The successors are all distinct. Once some node must be on the cycle, every node outside its
//! strongly connected component must stay off it.

use super::distinct::Matching;
use super::graph::Graph;
use super::{Cost, Propagator, Status};
use crate::fd::store::{ANY, Outcome, Store};
use crate::fd::{Constraint, Global, Goal, Solver, Var};
use crate::learn;

/// The variables are the successors, counted from 1.
#[derive(Debug)]
pub struct Subcircuit;

impl Global for Subcircuit {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let successors: Box<[Var]> = constraint.vars[..].into();
        successors.iter().try_for_each(|&x| solver.store.narrow(x, 1, successors.len() as i64))?;
        let matching = Matching::new(solver, &successors)?;
        let filter = Filter { successors, matching, graph: Graph::default(), values: Vec::new() };
        solver.install(constraint, ANY, filter)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        Goal::InModule(
            "clpfd_modelling",
            Box::new(Goal::Compound("subcircuit", vec![Goal::list(vars)])),
        )
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        model.circuit(vars, false);
    }

    #[cfg(test)]
    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        let next =
            |&node: &usize| usize::try_from(&values[node] - 1).ok().filter(|&it| it < values.len());
        let visited: Vec<usize> =
            (0..values.len()).filter(|node| next(node) != Some(*node)).collect();
        visited.first().is_none_or(|&first| {
            let mut tour = std::iter::successors(Some(first), next).skip(1).take(visited.len());
            tour.position(|node| node == first) == Some(visited.len() - 1)
        })
    }
}

#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(Subcircuit, &draw.arguments(draw.size))
}

struct Filter {
    successors: Box<[Var]>,
    matching: Matching,
    graph: Graph,
    values: Vec<i64>,
}

impl Propagator for Filter {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let Filter { successors, matching, graph, values } = self;
        let settled = successors.iter().all(|&x| d.is_fixed(x));
        matching.propagate(d)?;
        if let Some(visited) =
            (1..).zip(successors.iter()).position(|(node, &x)| !d.contains(x, node))
        {
            graph.clear();
            for &x in successors.iter() {
                values.clear();
                d.push_values(x, values);
                graph.add_node(values.iter().map(|&value| value as usize - 1));
            }
            graph.find_components();
            for (node, &x) in successors.iter().enumerate() {
                if graph.component[node] != graph.component[visited] {
                    d.fix(x, node as i64 + 1)?;
                }
            }
        }
        Status::Active.unless(settled)
    }

    fn cost(&self) -> Cost {
        Cost::Costly
    }

    fn held_bytes(&self) -> usize {
        4 * self.successors.len().pow(2)
    }
}
