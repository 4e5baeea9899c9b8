//! Works out what to branch on first, and which values are the cheap ones.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Model;
use crate::learn::literal::{Lit, Side, Var};

impl Model {
    /// The objective, and whatever pushes up one of these sides by way of a sum.
    pub(super) fn wanted_low(&self) -> Vec<Side> {
        let mut pushing: FxHashMap<Side, Vec<usize>> = FxHashMap::default();
        for (id, sum) in self.sums.iter().enumerate().filter(|(_, sum)| sum.guard == Lit::TRUE) {
            sum.terms.iter().for_each(|&(_, side)| pushing.entry(-side).or_default().push(id));
        }
        let mut wanted_low: Vec<Side> = self.objective.iter().map(|x| x.side()).collect();
        let mut is_settled: FxHashSet<Var> = self.objective.into_iter().collect();
        let (mut followed, mut next) = (FxHashSet::default(), 0);
        while let Some(side) = wanted_low.get(next).copied() {
            next += 1;
            for &id in pushing.get(&side).into_iter().flatten().filter(|&&id| followed.insert(id)) {
                let sides = self.sums[id].terms.iter().map(|&(_, side)| side);
                wanted_low.extend(sides.filter(|side| is_settled.insert(side.var())));
            }
        }
        wanted_low
    }

    pub(super) fn choose_preferences(&mut self, wanted_low: &[Side]) {
        self.mark_minor();
        for (guard, x, _, y) in self.orderings().filter(|it| it.2 > 0).collect::<Vec<_>>() {
            // A decision must be open whenever its variable is.
            let (low, high) = self.bounds(guard.var());
            if high == low + 1 {
                self.preferences[guard.var().index()].order = Some((guard, x, y));
            }
        }
        for side in wanted_low {
            self.preferences[side.var().index()].high_is_cheap = side.sign() < 0;
        }
        // Where two integers share literals, as an index and its price do, the price knows best.
        let integers = self.decisions.iter().copied().chain(wanted_low.iter().map(|it| it.var()));
        for x in integers.collect::<Vec<_>>() {
            let encoding = self.domains[x.index()].encoding.iter().flat_map(|it| it.iter());
            let mut lits: Vec<Lit> = encoding.map(|&(_, lit)| lit).collect();
            if self.preferences[x.index()].high_is_cheap {
                lits.reverse();
            }
            self.offer(lits.into());
        }
        self.price_decisions(wanted_low);
    }

    /// The objective, and the variables that equations in two terms tie to it.
    pub(in crate::learn) fn costs(&self) -> Vec<Var> {
        let is_cost = |&(_, x): &(i64, Var)| Some(x) == self.objective;
        let pairs = self.rows.iter().filter(|row| row.low == row.high && row.terms.len() == 2);
        let terms = pairs.filter(|row| row.terms.iter().any(is_cost)).flat_map(|row| &row.terms);
        terms.filter(|term| !is_cost(term)).map(|&(_, x)| x).chain(self.objective).collect()
    }

    fn mark_minor(&mut self) {
        let ordered: FxHashSet<Var> = self.orderings().flat_map(|(_, x, _, y)| [x, y]).collect();
        let mut decisions: FxHashSet<Var> = self.decisions.iter().copied().collect();
        // Deciding the cost first would ask for the best solution before there is any.
        self.costs().iter().for_each(|x| _ = decisions.remove(x));
        for x in self.vars() {
            let (domain, (low, high)) = (&self.domains[x.index()], self.bounds(x));
            let stands_alone = domain.encoding.is_none() && !ordered.contains(&x);
            let is_major = high - low <= 1
                || domain.shares_resource
                || (stands_alone && decisions.contains(&x));
            self.preferences[x.index()].is_minor = !is_major;
        }
    }

    /// Makes the literals, cheapest first, the values of one choice.
    fn offer(&mut self, lits: Arc<[Lit]>) {
        for &lit in lits.iter().filter(|_| lits.len() > 2) {
            self.preferences[lit.var().index()].choice = Some((lit, lits.clone()));
        }
    }

    /// Orders the values of each decision that selects a part of the cost.
    fn price_decisions(&mut self, wanted_low: &[Side]) {
        let signs: FxHashMap<Var, i64> =
            wanted_low.iter().map(|it| (it.var(), it.sign())).collect();
        let mut prices: FxHashMap<Lit, i64> = FxHashMap::default();
        for (y, options) in &self.selections {
            let Some(sign) = signs.get(y) else { continue };
            for &(value, lit) in options {
                let price = prices.entry(lit).or_default();
                *price = price.saturating_add(sign * value);
            }
        }
        for x in self.decisions.clone() {
            let encoding = self.domains[x.index()].encoding.iter().flat_map(|it| it.iter());
            let priced =
                encoding.filter_map(|&(value, lit)| Some((*prices.get(&lit)?, value, lit)));
            let mut options: Vec<(i64, i64, Lit)> = priced.collect();
            if options.len() > 2 {
                options.sort_unstable();
                self.offer(options.iter().map(|it| it.2).collect());
                self.priced.push((x, options.iter().map(|it| it.1).collect()));
            }
        }
    }
}
