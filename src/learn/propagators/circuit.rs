//! The chosen arcs form one cycle, apart from the nodes that stay out by following themselves.
//!
//! Other constraints give each node one arc out and one arc in. Here a path may not close while a
//! node outside it must be visited, and what a visited node cannot reach must stay out.

use super::Propagator;
use crate::learn::literal::{Lit, Side};
use crate::learn::trail::{Outcome, Trail};

/// For each node, the other nodes that may follow it, each with the literal that says so.
pub type Arcs = Vec<Vec<(usize, Lit)>>;

pub struct Circuit {
    pub arcs: Arcs,
    /// For each node, that it is on the cycle.
    pub is_visited: Vec<Lit>,
}

impl Propagator for Circuit {
    fn watched(&self) -> Vec<Side> {
        let arcs = self.arcs.iter().flatten().flat_map(|&(_, lit)| [lit.side, -lit.side]);
        arcs.chain(self.is_visited.iter().map(|lit| lit.side)).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        trail.work += self.arcs.iter().map(|arcs| 8 + arcs.len() as u64).sum::<u64>();
        let visited: Vec<usize> =
            (0..self.arcs.len()).filter(|&it| trail.is_true(self.is_visited[it])).collect();
        self.keep_paths_open(trail, &visited)?;
        visited.first().map_or(Ok(()), |&root| self.check_reach(trail, root))
    }

    fn is_costly(&self) -> bool {
        true
    }
}

impl Circuit {
    fn keep_paths_open(&self, trail: &mut Trail, visited: &[usize]) -> Outcome {
        let chosen =
            |arcs: &Vec<(usize, Lit)>| arcs.iter().copied().find(|arc| trail.is_true(arc.1));
        let next: Vec<Option<(usize, Lit)>> = self.arcs.iter().map(chosen).collect();
        let mut is_entered = vec![false; next.len()];
        next.iter().flatten().for_each(|&(node, _)| is_entered[node] = true);
        // For each node, the first node of the latest path that was seen to pass through it.
        let (mut owners, mut path) = (vec![usize::MAX; next.len()], Vec::new());
        for first in (0..next.len()).filter(|&node| !is_entered[node] && next[node].is_some()) {
            let mut last = first;
            owners[first] = first;
            path.clear();
            while let Some((node, lit)) = next[last].filter(|&(node, _)| owners[node] != first) {
                path.push(lit);
                (last, owners[node]) = (node, first);
            }
            let closing = self.arcs[last].iter().find(|&&(node, _)| node == first);
            if let Some((&(_, lit), &outside)) =
                closing.zip(visited.iter().find(|&&it| owners[it] != first))
            {
                trail.infer(!lit, path.iter().copied().chain([self.is_visited[outside]]))?;
            }
        }
        Ok(())
    }

    fn check_reach(&self, trail: &mut Trail, root: usize) -> Outcome {
        let (mut is_reached, mut reached, mut at) = (vec![false; self.arcs.len()], vec![root], 0);
        is_reached[root] = true;
        while let Some(&from) = reached.get(at) {
            at += 1;
            for &(node, lit) in &self.arcs[from] {
                if !is_reached[node] && !trail.is_false(lit) {
                    is_reached[node] = true;
                    reached.push(node);
                }
            }
        }
        for node in (0..self.arcs.len()).filter(|&node| !is_reached[node]) {
            let exits =
                reached.iter().flat_map(|&it| &self.arcs[it]).filter(|arc| !is_reached[arc.0]);
            trail.infer(
                !self.is_visited[node],
                exits.map(|arc| !arc.1).chain([self.is_visited[root]]),
            )?;
        }
        Ok(())
    }
}
