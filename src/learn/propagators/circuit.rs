//! The chosen arcs form no cycle short of a whole tour.
//!
//! Other constraints give each node one arc out and one arc in. Here a path may not close early, and
//! every node must stay within reach of the first.

use super::Propagator;
use crate::learn::literal::{Lit, Side};
use crate::learn::trail::{Outcome, Trail};

/// For each node, the nodes that may follow it, each with the literal that says so.
pub type Arcs = Vec<Vec<(usize, Lit)>>;

pub struct Circuit(pub Arcs);

impl Propagator for Circuit {
    fn watched(&self) -> Vec<Side> {
        self.0.iter().flatten().flat_map(|&(_, lit)| [lit.side, -lit.side]).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        trail.work += self.0.iter().map(|arcs| 8 + arcs.len() as u64).sum::<u64>();
        self.keep_paths_open(trail)?;
        self.check_reach(trail)
    }

    fn is_costly(&self) -> bool {
        true
    }
}

impl Circuit {
    fn keep_paths_open(&self, trail: &mut Trail) -> Outcome {
        let chosen =
            |arcs: &Vec<(usize, Lit)>| arcs.iter().copied().find(|arc| trail.is_true(arc.1));
        let next: Vec<Option<(usize, Lit)>> = self.0.iter().map(chosen).collect();
        let mut is_entered = vec![false; next.len()];
        next.iter().flatten().for_each(|&(node, _)| is_entered[node] = true);
        let mut path = Vec::new();
        for first in (0..next.len()).filter(|&node| !is_entered[node]) {
            let mut last = first;
            path.clear();
            while let Some((node, lit)) = next[last].filter(|_| path.len() < next.len()) {
                path.push(lit);
                last = node;
            }
            let closing = self.0[last].iter().find(|&&(node, _)| node == first);
            if let Some(&(_, lit)) = closing.filter(|_| path.len() + 1 < next.len()) {
                trail.infer(!lit, path.iter().copied())?;
            }
        }
        Ok(())
    }

    fn check_reach(&self, trail: &mut Trail) -> Outcome {
        let (mut is_reached, mut reached) = (vec![false; self.0.len()], vec![0]);
        is_reached[0] = true;
        for at in 0..self.0.len() {
            let Some(&from) = reached.get(at) else {
                let arcs = reached.iter().flat_map(|&node| &self.0[node]);
                return trail.fail(arcs.filter(|arc| !is_reached[arc.0]).map(|arc| !arc.1));
            };
            for &(node, lit) in &self.0[from] {
                if !is_reached[node] && !trail.is_false(lit) {
                    is_reached[node] = true;
                    reached.push(node);
                }
            }
        }
        Ok(())
    }
}
