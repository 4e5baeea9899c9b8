//! Finds the structure that a model states only piece by piece.
//!
//! Variables that differ in pairs are all different, and tasks that are apart in pairs share a
//! machine. Both are cliques of a graph, and knowing them allows counting arguments. So are
//! choices that exclude one another in pairs.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Model;
use crate::learn::literal::{Lit, Side, Var};

/// Cliques that together hold every edge. Each is grown greedily from an edge that none has yet.
fn cliques<T: Copy + Ord + Hash>(edges: impl Iterator<Item = (T, T)>) -> Vec<Vec<T>> {
    let mut neighbours: BTreeMap<T, BTreeSet<T>> = BTreeMap::new();
    for (x, y) in edges.flat_map(|(x, y)| [(x, y), (y, x)]).filter(|(x, y)| x != y) {
        neighbours.entry(x).or_default().insert(y);
    }
    let (mut covered, mut found) = (FxHashSet::default(), Vec::new());
    // In a dense graph the cliques overlap so much that they would dwarf the edges.
    let edges = neighbours.values().map(BTreeSet::len).sum::<usize>();
    let mut effort = (200 * edges).min(10_000_000 + 10 * edges);
    for (&x, around) in &neighbours {
        for &y in around.range(x..) {
            if covered.contains(&(x, y)) {
                continue;
            }
            let mut clique = vec![x, y];
            for &z in around.iter().take(effort) {
                if clique[1..].iter().all(|member| neighbours[member].contains(&z)) {
                    clique.push(z);
                }
            }
            effort = effort.saturating_sub(around.len() + 8 * clique.len().pow(2));
            covered.extend(clique.iter().flat_map(|&a| clique.iter().map(move |&b| (a, b))));
            found.push(clique);
        }
    }
    found
}

impl Model {
    /// States one of the cliques among the pairs that must differ. Tells whether any was left.
    pub fn state_next_clique(&mut self) -> bool {
        if !self.differences.is_empty() {
            let found = cliques(std::mem::take(&mut self.differences).into_iter());
            self.cliques.extend(found.into_iter().rev());
        }
        let Some(clique) = self.cliques.pop().filter(|_| !self.is_full()) else { return false };
        match clique[..] {
            [x, y] => self.state_unequal(Lit::TRUE, &[(1, x), (-1, y)], 0),
            _ => self.all_different(&clique),
        }
        true
    }

    /// Tells the relaxation that at most one is true in each clique of the literals that bear on the
    /// cost. From the pairs alone it would make them all a half.
    pub(super) fn add_clique_rows(&mut self, wanted_low: &[Side]) {
        let is_flag = |&x: &Var| self.bounds(x).1 == self.bounds(x).0 + 1;
        let flags: FxHashSet<Var> = wanted_low.iter().map(|it| it.var()).filter(is_flag).collect();
        let pairs = self.clauses.iter().filter(|clause| clause.len() == 2);
        let pairs = pairs.filter(|pair| pair.iter().all(|lit| flags.contains(&lit.var())));
        for clique in cliques(pairs.map(|pair| (!pair[0], !pair[1]))) {
            if clique.len() > 2 {
                self.row_of_lits(&clique, 0, 1);
            }
        }
    }

    /// For each guarded `x + gap <= y`, its guard, `x`, `gap` and `y`.
    pub(in crate::learn) fn orderings(&self) -> impl Iterator<Item = (Lit, Var, i64, Var)> {
        self.sums.iter().filter(|sum| sum.guard != Lit::TRUE).filter_map(|sum| {
            let [(1, p), (1, q)] = sum.terms[..] else { return None };
            let (x, y) = if p.sign() > 0 { (p, q) } else { (q, p) };
            (p.sign() != q.sign()).then(|| (sum.guard, x.var(), -sum.limit, y.var()))
        })
    }

    /// Checks the load of each set of tasks in which, for every two, one must precede the other.
    pub(super) fn find_machines(&mut self) {
        let positive = self.orderings().filter(|&(_, _, gap, _)| gap > 0);
        let orders: FxHashMap<Lit, _> =
            positive.map(|(guard, x, gap, y)| (guard, (x, gap, y))).collect();
        let stated =
            self.clauses.iter().filter(|clause| clause.len() == 2).map(|it| (it[0], it[1]));
        let alternatives = stated.chain(self.orderings().map(|(guard, ..)| (guard, !guard)));
        let mut gaps = BTreeMap::new();
        for (a, b) in alternatives {
            if let Some((&(x, x_gap, y), &(v, y_gap, w))) = orders.get(&a).zip(orders.get(&b))
                && (v, w) == (y, x)
                && !(self.ordered.contains(&(x, y)) || self.ordered.contains(&(y, x)))
            {
                gaps.extend([((x, y), x_gap), ((y, x), y_gap)]);
            }
        }
        for clique in cliques(gaps.keys().copied()) {
            let length = |x: Var| clique.iter().filter_map(|&y| gaps.get(&(x, y)).copied()).min();
            let tasks: Vec<_> = clique.iter().map(|&x| (x, length(x).unwrap_or(0))).collect();
            self.check_machine(&tasks);
        }
    }
}
