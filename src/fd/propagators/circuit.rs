//! `circuit`: the successors form one cycle through all the nodes.
//!
//! The successors are all distinct, no path may close early, and every node must stay reachable
//! from every other.

use super::distinct::Matching;
use super::graph::Graph;
use super::{Cost, Propagator, Status};
use crate::fd::store::{ANY, Outcome, Store, require};
use crate::fd::{Constraint, Global, Goal, Solver, Var};
use crate::learn;

/// The variables are the successors, counted from 1.
#[derive(Debug)]
pub struct Circuit;

impl Global for Circuit {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let successors: Box<[Var]> = constraint.vars[..].into();
        let size = successors.len() as i64;
        for (node, &x) in (1..).zip(&successors) {
            solver.store.narrow(x, 1, size)?;
            if size > 1 {
                solver.store.remove(x, node)?;
            }
        }
        let matching = Matching::new(solver, &successors)?;
        let filter = Filter { successors, matching, graph: Graph::default(), values: Vec::new() };
        solver.install(constraint, ANY, filter)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        Goal::Compound("circuit", vec![Goal::list(vars)])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        model.circuit(vars, true);
    }

    #[cfg(test)]
    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        let next =
            |&node: &usize| usize::try_from(&values[node] - 1).ok().filter(|&it| it < values.len());
        let mut tour = std::iter::successors(Some(0), next).skip(1).take(values.len());
        tour.position(|node| node == 0) == Some(values.len() - 1)
    }
}

#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(Circuit, &draw.arguments(draw.size))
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
        graph.clear();
        for &x in successors.iter() {
            values.clear();
            d.push_values(x, values);
            graph.add_node(values.iter().map(|&value| value as usize - 1));
        }
        graph.find_components();
        require(graph.component.windows(2).all(|pair| pair[0] == pair[1]))?;

        let next = |node: usize| {
            let mut edges = graph.edges(node);
            edges.next().filter(|_| edges.next().is_none())
        };
        // Marks the nodes that have a fixed predecessor; a path starts at each of the others.
        values.clear();
        values.resize(successors.len(), 0);
        (0..successors.len()).filter_map(next).for_each(|node| values[node] = 1);
        for start in (0..successors.len()).filter(|&node| values[node] == 0) {
            let path = std::iter::successors(Some(start), |&node| next(node));
            if let Some((steps, end)) = path.take(successors.len()).enumerate().last()
                && steps + 1 < successors.len()
            {
                d.remove(successors[end], start as i64 + 1)?;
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
