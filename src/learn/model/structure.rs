//! Finds the structure that a model states only piece by piece.
//!
//! Variables that differ in pairs are all different, and tasks that are apart in pairs share a
//! machine. Both are cliques of a graph, and knowing them allows counting arguments. The objective
//! also tells which end of each variable is the cheap one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Model;
use crate::learn::literal::{Lit, Side, Var};

/// Cliques that together hold every edge. Each is grown greedily from an edge that none has yet.
fn cliques(edges: impl Iterator<Item = (Var, Var)>) -> Vec<Vec<Var>> {
    let mut neighbours: BTreeMap<Var, BTreeSet<Var>> = BTreeMap::new();
    for (x, y) in edges.flat_map(|(x, y)| [(x, y), (y, x)]).filter(|(x, y)| x != y) {
        neighbours.entry(x).or_default().insert(y);
    }
    let (mut covered, mut found) = (FxHashSet::default(), Vec::new());
    // In a dense graph the cliques overlap so much that they would dwarf the edges.
    let mut effort = 200 * neighbours.values().map(BTreeSet::len).sum::<usize>();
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
    pub(super) fn state_differences(&mut self) {
        for clique in cliques(std::mem::take(&mut self.differences).into_iter()) {
            match clique[..] {
                _ if self.is_full() => return,
                [x, y] => self.state_unequal(Lit::TRUE, &[(1, x), (-1, y)], 0),
                _ => self.all_different(&clique),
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

    pub(super) fn choose_preferences(&mut self) {
        let ordered: FxHashSet<Var> = self.orderings().flat_map(|(_, x, _, y)| [x, y]).collect();
        let decisions: FxHashSet<Var> = self.decisions.iter().copied().collect();
        for x in self.vars() {
            let (domain, (low, high)) = (&self.domains[x.index()], self.bounds(x));
            let stands_alone = domain.encoding.is_none() && !ordered.contains(&x);
            let is_major = high - low <= 1
                || domain.shares_resource
                || (stands_alone && decisions.contains(&x));
            self.preferences[x.index()].is_minor = !is_major;
        }
        // A side that is wanted low wants low whatever pushes it up, by way of a sum.
        let mut pushing: FxHashMap<Side, Vec<usize>> = FxHashMap::default();
        for (id, sum) in self.sums.iter().enumerate().filter(|(_, sum)| sum.guard == Lit::TRUE) {
            sum.terms.iter().for_each(|&(_, side)| pushing.entry(-side).or_default().push(id));
        }
        let mut wanted_low: Vec<Side> = self.objective.iter().map(|x| x.side()).collect();
        let mut is_settled: FxHashSet<Var> = self.objective.into_iter().collect();
        let (mut followed, mut next) = (FxHashSet::default(), 0);
        while let Some(&side) = wanted_low.get(next) {
            next += 1;
            self.preferences[side.var().index()].high_is_cheap = side.sign() < 0;
            for &id in pushing.get(&side).into_iter().flatten().filter(|&&id| followed.insert(id)) {
                let sides = self.sums[id].terms.iter().map(|&(_, side)| side);
                wanted_low.extend(sides.filter(|side| is_settled.insert(side.var())));
            }
        }
        // Where two integers share literals, as an index and its price do, the price knows best.
        for x in self.decisions.iter().copied().chain(wanted_low.iter().map(|side| side.var())) {
            let Some(encoding) =
                self.domains[x.index()].encoding.as_ref().filter(|it| it.len() > 2)
            else {
                continue;
            };
            let mut lits: Vec<Lit> = encoding.iter().map(|&(_, lit)| lit).collect();
            if self.preferences[x.index()].high_is_cheap {
                lits.reverse();
            }
            let lits: Arc<[Lit]> = lits.into();
            lits.iter().for_each(|&lit| {
                self.preferences[lit.var().index()].choice = Some((lit, lits.clone()))
            });
        }
    }
}
