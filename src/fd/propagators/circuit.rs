//! `circuit` and `subcircuit`: the nodes that are not their own successors form one cycle.
//!
//! The successors are all distinct. Once some node must be on the cycle, every node outside its
//! strongly connected component must stay off it. If all must be on it, no path may close early.

use super::distinct::Matching;
use super::graph::Graph;
use super::{Cost, Propagator, Status};
use crate::fd::store::{ANY, Outcome, Store};
use crate::fd::{Constraint, Global, Goal, Solver, Var};
use crate::learn;

/// The variables are the successors, counted from 1.
#[derive(Debug)]
pub struct Circuit {
    /// No node may stay out, unless it is the only one.
    pub visits_all: bool,
}

impl Global for Circuit {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let (successors, visits_all): (Box<[Var]>, _) =
            (constraint.vars[..].into(), self.visits_all);
        let size = successors.len() as i64;
        for (node, &x) in (1..).zip(&successors) {
            solver.store.narrow(x, 1, size)?;
            if visits_all && size > 1 {
                solver.store.remove(x, node)?;
            }
        }
        let (matching, graph) = (Matching::new(solver, &successors)?, Graph::default());
        let filter = Filter { successors, visits_all, matching, graph, values: Vec::new() };
        solver.install(constraint, ANY, filter)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        let named = |name| Goal::Compound(name, vec![Goal::list(vars)]);
        match self.visits_all {
            true => named("circuit"),
            false => Goal::InModule("clpfd_modelling", Box::new(named("subcircuit"))),
        }
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        model.circuit(vars, self.visits_all);
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        let next =
            |&node: &usize| usize::try_from(&values[node] - 1).ok().filter(|&it| it < values.len());
        let mut visited =
            (0..values.len()).filter(|node| self.visits_all || next(node) != Some(*node));
        visited.next().is_none_or(|first| {
            let others = visited.count();
            let mut tour = std::iter::successors(Some(first), next).skip(1).take(others + 1);
            tour.position(|node| node == first) == Some(others)
        })
    }
}

#[cfg(test)]
pub fn sample_whole(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(Circuit { visits_all: true }, &draw.arguments(draw.size))
}

#[cfg(test)]
pub fn sample_part(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(Circuit { visits_all: false }, &draw.arguments(draw.size))
}

struct Filter {
    successors: Box<[Var]>,
    visits_all: bool,
    matching: Matching,
    graph: Graph,
    values: Vec<i64>,
}

impl Filter {
    /// Keeps off the cycle the nodes that cannot be on one with `visited`.
    fn keep_connected(&mut self, d: &mut Store, visited: usize) -> Outcome {
        let Filter { successors, graph, values, .. } = self;
        graph.clear();
        for &x in successors.iter() {
            values.clear();
            d.push_values(x, values);
            graph.add_node(values.iter().map(|&value| value as usize - 1));
        }
        graph.find_components();
        (0..successors.len())
            .filter(|&node| graph.component[node] != graph.component[visited])
            .try_for_each(|node| d.fix(successors[node], node as i64 + 1))
    }

    fn keep_paths_open(&mut self, d: &mut Store) -> Outcome {
        let Filter { successors, graph, values, .. } = self;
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
        Ok(())
    }
}

impl Propagator for Filter {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let settled = self.successors.iter().all(|&x| d.is_fixed(x));
        self.matching.propagate(d)?;
        let visited = (1..).zip(&self.successors).position(|(node, &x)| !d.contains(x, node));
        if let Some(visited) = visited {
            self.keep_connected(d, visited)?;
            if self.visits_all {
                self.keep_paths_open(d)?;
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
