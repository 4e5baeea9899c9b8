//! Linear relations. Each becomes the simplest form that states it: a bound, a clause, or a sum.

use super::{Model, Row};
use crate::learn::literal::{Lit, Var};
use crate::learn::sum::{MAX_MAGNITUDE, Sum};

/// A coefficient and its variable.
pub type Term = (i64, Var);

fn negated(terms: &[Term]) -> Vec<Term> {
    terms.iter().map(|&(a, x)| (a.saturating_neg(), x)).collect()
}

impl Model {
    /// The variable that `x` is an alias of, or `x` itself, and how much greater `x` is.
    pub(in crate::learn) fn origin(&self, mut x: Var) -> (Var, i64) {
        let mut total = 0;
        while let Some((y, offset)) = self.domains[x.index()].alias {
            (x, total) = (y, total + offset);
        }
        (x, total)
    }

    /// Merges the terms on each variable and moves constants to the right-hand side. Gives `None`
    /// if the numbers are too large to compute with.
    fn simplify(&self, terms: &[Term], constant: i64) -> Option<(Vec<Term>, i64)> {
        let magnitude = |&(a, x): &Term| {
            let (low, high) = self.bounds(x);
            i128::from(a).abs() * i128::from(low.abs().max(high.abs()) + 1)
        };
        if terms.iter().map(magnitude).sum::<i128>() + i128::from(constant).abs() > MAX_MAGNITUDE {
            return None;
        }
        let (mut open, mut constant) = (Vec::with_capacity(terms.len()), constant);
        for &(a, x) in terms {
            match self.value(x) {
                Some(value) => constant -= a * value,
                None => open.push((a, x)),
            }
        }
        open.sort_unstable_by_key(|&(_, x)| x);
        let merged = |alike: &[Term]| (alike.iter().map(|&(a, _)| a).sum(), alike[0].1);
        let terms = open.chunk_by(|a, b| a.1 == b.1).map(merged).filter(|&(a, _)| a != 0);
        Some((terms.collect(), constant))
    }

    /// As `simplify`, with each alias replaced by its origin.
    fn simplify_origins(&self, terms: &[Term], constant: i64) -> Option<(Vec<Term>, i64)> {
        let (mut terms, mut constant) = self.simplify(terms, constant)?;
        for (a, x) in &mut terms {
            let (origin, offset) = self.origin(*x);
            (*x, constant) = (origin, constant.checked_sub(a.checked_mul(offset)?)?);
        }
        self.simplify(&terms, constant)
    }

    /// The least and the greatest sum of simplified terms.
    fn range(&self, terms: &[Term]) -> (i64, i64) {
        terms.iter().fold((0, 0), |(least, most), &(a, x)| {
            let (low, high) = self.bounds(x);
            (least + (a * low).min(a * high), most + (a * low).max(a * high))
        })
    }

    /// The weights of the true literals, as terms and a constant, if each variable has two values.
    pub(super) fn linearise(
        &self,
        weighted: impl Iterator<Item = (i64, Lit)>,
    ) -> Option<(Vec<Term>, i64)> {
        let (mut terms, mut constant) = (Vec::new(), 0i64);
        for (weight, lit) in weighted.filter(|&(_, lit)| !self.is_given(!lit)) {
            let (low, high) = self.bounds(lit.var());
            if self.is_given(lit) {
                constant = constant.checked_add(weight)?;
            } else if high == low + 1 {
                // The literal is `side >= value`, and the side is either that or one less.
                terms.push((weight * lit.side.sign(), lit.var()));
                constant = constant.checked_add(weight.checked_mul(1 - lit.value)?)?;
            } else {
                return None;
            }
        }
        Some((terms, constant))
    }

    /// The row that says how many of the literals are true, if there is one and it says anything.
    pub(in crate::learn) fn counting_row(
        &self,
        lits: impl Iterator<Item = Lit>,
        low: i64,
        high: i64,
    ) -> Option<Row> {
        let (terms, constant) = self.linearise(lits.map(|lit| (1, lit)))?;
        self.simplify_row(Row { terms, low: low - constant, high: high.saturating_sub(constant) })
    }

    fn simplify_row(&self, Row { terms, low, high }: Row) -> Option<Row> {
        let (terms, shift) = self.simplify(&terms, 0)?;
        let (least, most) = self.range(&terms);
        let (low, high) = (low.saturating_add(shift), high.saturating_add(shift));
        let (low, high) = (low.max(least), high.min(most));
        let says_something = terms.len() > 1 && low <= high && (low, high) != (least, most);
        says_something.then_some(Row { terms, low, high })
    }

    /// Tells the relaxation how many of the literals are true, if it can be told.
    pub(super) fn row_of_lits(&mut self, lits: &[Lit], low: i64, high: i64) {
        let row = self.counting_row(lits.iter().copied(), low, high);
        self.keep_row(row);
    }

    pub(super) fn add_row(&mut self, row: Row) {
        self.keep_row(self.simplify_row(row));
    }

    /// Tells the relaxation of each clause that ties a truth value to a bound of an integer, such
    /// as a fixed charge to an amount above 0. If the truth value is true, the bound drops to the
    /// least value. An encoded integer has better rows already.
    pub(super) fn add_threshold_rows(&mut self) {
        let mut is_wanted = vec![false; self.domains.len()];
        self.rows.iter().flat_map(|row| &row.terms).for_each(|(_, x)| is_wanted[x.index()] = true);
        for at in 0..self.clauses.len() {
            let [a, b] = self.clauses[at][..] else { continue };
            for (bound, flag) in [(a, b), (b, a)] {
                let (x, sign) = (bound.var(), bound.side.sign());
                let (low, high) = self.bounds(x);
                let drop = bound.value - if sign > 0 { low } else { -high };
                if high > low + 1
                    && self.domains[x.index()].encoding.is_none()
                    && is_wanted[x.index()]
                    && is_wanted[flag.var().index()]
                    && let Some((mut terms, constant)) = self.linearise([(drop, flag)].into_iter())
                {
                    terms.push((sign, x));
                    let low = bound.value.saturating_sub(constant);
                    self.add_row(Row { terms, low, high: i64::MAX });
                }
            }
        }
    }

    fn keep_row(&mut self, row: Option<Row>) {
        self.bytes += row.as_ref().map_or(0, |row| 64 + 40 * row.terms.len());
        self.rows.extend(row);
    }

    /// If `guard` is true then the terms add up to at most `limit`.
    pub fn at_most(&mut self, guard: Lit, terms: &[Term], limit: i64) {
        let Some((terms, limit)) = self.simplify_origins(terms, limit) else { return };
        let (least, most) = self.range(&terms);
        if most <= limit || self.is_given(!guard) {
            return;
        } else if least > limit {
            return self.clause([!guard]);
        }
        // That a term is above its least, or below its greatest.
        let is_raised = |&(a, x): &Term| {
            let (low, high) = self.bounds(x);
            if a > 0 { x.at_least(low + 1) } else { x.at_most(high - 1) }
        };
        let is_lowered = |&(a, x): &Term| is_raised(&(-a, x));
        let lightest = terms.iter().map(|&(a, _)| a.abs()).min().unwrap_or(0);
        let is_flag = |&(_, x): &Term| self.bounds(x).1 == self.bounds(x).0 + 1;
        let fits_alone = |term: &Term| is_flag(term) && least + term.0.abs() <= limit;
        if let [(a, x)] = terms[..] {
            let side = if a > 0 { x.side() } else { -x.side() };
            self.clause([!guard, side.at_most(limit.div_euclid(a.abs()))]);
        } else if most - lightest <= limit {
            let lits: Vec<Lit> = terms.iter().map(is_lowered).chain([!guard]).collect();
            self.clause(lits);
        } else if self.is_given(guard)
            && least + 2 * lightest > limit
            && terms.iter().all(fits_alone)
        {
            let lits: Vec<Lit> = terms.iter().map(is_raised).collect();
            self.at_most_one(&lits);
        } else {
            self.add_sum(guard, terms, limit, most);
        }
    }

    /// Adds a sum of simplified terms, which can add up to `most`.
    fn add_sum(&mut self, mut guard: Lit, mut terms: Vec<Term>, limit: i64, most: i64) {
        if self.is_given(guard) {
            guard = Lit::TRUE;
        } else if terms.iter().any(|&(_, x)| x == guard.var()) {
            let copy = self.new_lit();
            self.clause([!guard, copy]);
            guard = copy;
        }
        let Some(sum) = Sum::new(guard, &terms, limit, |x| self.bounds(x)) else { return };
        self.bytes += 2 * sum.bytes();
        self.sums.push(sum);
        // A false guard lifts the limit to `most`. The order of two tasks gains nothing from such a
        // row.
        if (guard == Lit::TRUE || terms.len() > 2)
            && let Some((lift, constant)) = self.linearise([(limit - most, !guard)].into_iter())
        {
            terms.extend(lift);
            self.add_row(Row { terms, low: i64::MIN, high: limit.saturating_sub(constant) });
        }
    }

    /// If `guard` is true then the terms add up to more than `limit`.
    pub fn above(&mut self, guard: Lit, terms: &[Term], limit: i64) {
        self.at_most(guard, &negated(terms), !limit);
    }

    /// `truth` is true exactly when the terms add up to at most `limit`.
    pub fn at_most_iff(&mut self, truth: Lit, terms: &[Term], limit: i64) {
        self.at_most(truth, terms, limit);
        self.above(!truth, terms, limit);
    }

    /// If `guard` is true then the terms add up to `total`.
    pub fn equal(&mut self, guard: Lit, terms: &[Term], total: i64) {
        let Some((terms, total)) = self.simplify_origins(terms, total) else { return };
        let rows = self.rows.len();
        self.at_most(guard, &terms, total);
        self.at_most(guard, &negated(&terms), -total);
        if self.is_given(guard) {
            self.rows.truncate(rows);
            self.add_row(Row { terms: terms.clone(), low: total, high: total });
        }
        match (&terms[..], as_difference(&terms)) {
            (&[(a, x)], _) if total % a == 0 && self.is_enumerable(x) => {
                let lit = self.equals(x, total / a);
                self.clause([!guard, lit]);
            }
            (_, Some((x, y))) if self.is_given(guard) && total.unsigned_abs() < 1 << 32 => {
                let (younger, alias) = if x > y { (x, (y, total)) } else { (y, (x, -total)) };
                self.domains[younger.index()].alias = Some(alias);
            }
            (_, Some((x, y))) if self.size(x).max(self.size(y)) <= 32 => {
                self.same_values(guard, x, y, total);
            }
            _ => {}
        }
    }

    /// If `guard` is true then the terms do not add up to `total`.
    pub fn unequal(&mut self, guard: Lit, terms: &[Term], total: i64) {
        let Some((terms, total)) = self.simplify(terms, total) else { return };
        match (&terms[..], as_difference(&terms)) {
            _ if self.is_given(!guard) => {}
            (_, Some((x, y))) if total == 0 && self.is_given(guard) => {
                self.differences.push((x, y))
            }
            _ => self.state_unequal(guard, &terms, total),
        }
    }

    /// As `unequal` for simplified terms, and at once.
    pub(super) fn state_unequal(&mut self, guard: Lit, terms: &[Term], total: i64) {
        if let [(a, x)] = *terms {
            let taken = if total % a == 0 { self.equals(x, total / a) } else { Lit::FALSE };
            return self.clause([!guard, !taken]);
        }
        if let [(a, x), (b, y)] = *terms
            && self.is_enumerable(x)
            && self.is_enumerable(y)
            && let Some((xs, _)) = self.encode(x).zip(self.encode(y))
        {
            for &(value, lit) in xs.iter().filter(|&&(value, _)| (total - a * value) % b == 0) {
                let other = self.equals(y, (total - a * value) / b);
                self.clause([!guard, !lit, !other]);
            }
            return;
        }
        let below = self.new_lit();
        let above = if self.is_given(guard) { !below } else { self.new_lit() };
        self.clause([!guard, below, above]);
        self.at_most_iff(below, terms, total - 1);
        self.at_most_iff(!above, terms, total);
    }

    /// If `guard` is true then `x + gap <= y`.
    pub fn precedes(&mut self, guard: Lit, x: Var, gap: i64, y: Var) {
        self.at_most(guard, &[(1, x), (-1, y)], -gap);
    }
}

/// For the terms of `x - y`, those two.
fn as_difference(terms: &[Term]) -> Option<(Var, Var)> {
    match *terms {
        [(1, x), (-1, y)] | [(-1, y), (1, x)] => Some((x, y)),
        _ => None,
    }
}
