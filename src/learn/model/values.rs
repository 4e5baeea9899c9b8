//! Literals that say `x = value`.
//!
//! Each is a truth value of its own, tied to the bounds of `x` by clauses, and made when first
//! needed. A variable that has one for every value is *encoded*, and constraints about values are
//! then clauses over those.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Model, Row};
use crate::learn::literal::{Lit, Var};

/// No variable with more values than this is encoded.
const MAX_ENCODED: i64 = 1024;

/// The values of a variable in ascending order, each with the literal that it is taken.
pub type Encoding = Arc<[(i64, Lit)]>;

pub struct Domain {
    intervals: SmallVec<[(i64, i64); 1]>,
    size: i64,
    /// How many of its values have literals.
    named: i64,
    pub encoding: Option<Encoding>,
    /// The variable equals this other one plus this offset.
    pub alias: Option<(Var, i64)>,
    /// It is the start of a task that shares a resource with others.
    pub shares_resource: bool,
    /// Other literals select its value, and tell the relaxation all that its own would.
    is_selected: bool,
}

impl Domain {
    pub fn new(intervals: &[(i64, i64)]) -> Domain {
        let size = intervals.iter().map(|(low, high)| high - low + 1).sum();
        let intervals = intervals.into();
        Domain {
            intervals,
            size,
            named: 0,
            encoding: None,
            alias: None,
            shares_resource: false,
            is_selected: false,
        }
    }

    pub fn bounds(&self) -> (i64, i64) {
        (self.intervals[0].0, self.intervals[self.intervals.len() - 1].1)
    }

    fn contains(&self, value: i64) -> bool {
        let at = self.intervals.partition_point(|&(_, high)| high < value);
        self.intervals.get(at).is_some_and(|&(low, _)| low <= value)
    }
}

impl Model {
    /// The number of values of `x`.
    pub fn size(&self, x: Var) -> i64 {
        self.domains[x.index()].size
    }

    pub fn contains(&self, x: Var, value: i64) -> bool {
        self.domains[x.index()].contains(value)
    }

    /// The values of `x` in ascending order.
    pub fn values(&self, x: Var) -> impl Iterator<Item = i64> + use<> {
        self.domains[x.index()].intervals.clone().into_iter().flat_map(|(low, high)| low..=high)
    }

    /// The literal for `x = value`, if there is one already.
    fn known_equality(&self, x: Var, value: i64) -> Option<Lit> {
        let (low, high) = self.bounds(x);
        match high - low {
            _ if !self.contains(x, value) => Some(Lit::FALSE),
            0 => Some(Lit::TRUE),
            1 => Some(x.at_least(high).is(value == high)),
            _ => self.equalities.get(&(x, value)).copied(),
        }
    }

    /// The literal for `x = value`.
    pub fn equals(&mut self, x: Var, value: i64) -> Lit {
        self.known_equality(x, value).unwrap_or_else(|| {
            let lit = self.new_lit();
            self.name_equality(x, value, lit);
            lit
        })
    }

    /// `lit` is true exactly when `x = value`.
    pub fn name_equality(&mut self, x: Var, value: i64, lit: Lit) {
        if let Some(known) = self.known_equality(x, value) {
            return self.equivalent(known, lit);
        }
        self.equalities.insert((x, value), lit);
        self.domains[x.index()].named += 1;
        self.clause([!lit, x.at_least(value)]);
        self.clause([!lit, x.at_most(value)]);
        self.clause([lit, x.at_most(value - 1), x.at_least(value + 1)]);
    }

    /// Gives every value of `x` a literal, unless there are too many.
    pub(super) fn encode(&mut self, x: Var) -> Option<Encoding> {
        if let Some(encoding) = &self.domains[x.index()].encoding {
            return Some(encoding.clone());
        }
        if self.size(x) > MAX_ENCODED || self.is_full() {
            return None;
        }
        let encoding: Encoding =
            self.values(x).map(|value| (value, self.equals(x, value))).collect();
        self.domains[x.index()].encoding = Some(encoding.clone());
        // The bounds imply this, but only by way of a long chain of reasons.
        let lits: Vec<Lit> = encoding.iter().map(|&(_, lit)| lit).collect();
        let rows = self.rows.len();
        self.clause(lits.iter().copied());
        self.rows.truncate(rows);
        if !self.domains[x.index()].is_selected {
            self.row_of_lits(&lits, 1, 1);
        }
        Some(encoding)
    }

    /// Whether constraints on `x` had better be stated value by value.
    pub(super) fn is_enumerable(&self, x: Var) -> bool {
        self.size(x) <= 128 || self.domains[x.index()].encoding.is_some()
    }

    /// `truth` is true exactly when `x` is in one of the intervals, which ascend and do not touch.
    pub fn member(&mut self, x: Var, intervals: &[(i64, i64)], truth: Lit) {
        let (low, high) = self.bounds(x);
        let clip = |&(from, to): &(i64, i64)| {
            Some((from.max(low), to.min(high))).filter(|it| it.0 <= it.1)
        };
        let inside: Vec<(i64, i64)> = intervals.iter().filter_map(clip).collect();
        let starts = [low].into_iter().chain(inside.iter().map(|&(_, to)| to + 1));
        let ends = inside.iter().map(|&(from, _)| from - 1).chain([high]);
        let outside: Vec<(i64, i64)> = starts.zip(ends).filter(|(from, to)| from <= to).collect();
        let parts = [(inside, truth), (outside, !truth)];
        for (intervals, lit) in &parts {
            if let [(from, to)] = intervals[..]
                && from == to
            {
                return self.name_equality(x, from, *lit);
            }
        }
        for (intervals, lit) in &parts {
            for &(from, to) in intervals {
                self.clause([*lit, x.at_most(from - 1), x.at_least(to + 1)]);
            }
        }
        let is_scattered = parts.iter().map(|(intervals, _)| intervals.len()).sum::<usize>() > 3;
        if is_scattered && self.is_enumerable(x) {
            self.encode(x);
        }
        if is_scattered || self.size(x) <= 32 {
            self.memberships.push((x, parts[0].0.clone(), truth));
        }
    }

    /// Exactly one of the options is known to be true. `y` has the value that goes with it.
    pub(super) fn select(&mut self, mut options: Vec<(i64, Lit)>, y: Var) {
        options.sort_unstable();
        let mut previous = self.bounds(y).0 - 1;
        for group in options.chunk_by(|a, b| a.0 == b.0) {
            let value = group[0].0;
            self.clause([y.at_most(previous), y.at_least(value)]);
            previous = value;
            if let [(_, lit)] = group {
                self.name_equality(y, value, *lit);
                continue;
            }
            let (taken, rows) = (self.equals(y, value), self.rows.len());
            let lits: Vec<Lit> = group.iter().map(|&(_, lit)| lit).collect();
            lits.iter().for_each(|&lit| self.clause([!lit, taken]));
            self.clause(lits.iter().copied().chain([!taken]));
            self.rows.truncate(rows);
            self.unions.push((taken, lits));
        }
        self.clause([y.at_most(previous)]);
        self.domains[y.index()].is_selected = true;
        self.selections.push((y, options));
    }

    /// Encodes the variables that are half encoded, and ties the literals of values to the rest.
    pub(super) fn complete_encodings(&mut self) {
        for x in self.vars() {
            if 2 * self.domains[x.index()].named >= self.size(x) {
                self.encode(x);
            }
        }
        for x in self.vars() {
            if let Some((y, offset)) = self.domains[x.index()].alias
                && [x, y].iter().any(|it| self.domains[it.index()].encoding.is_some())
            {
                self.same_values(Lit::TRUE, x, y, offset);
            }
        }
        for (x, inside, truth) in std::mem::take(&mut self.memberships) {
            let Some(encoding) = self.domains[x.index()].encoding.clone() else { continue };
            let is_inside = |value| inside.iter().any(|&(from, to)| from <= value && value <= to);
            let options = encoding.iter().map(|&(value, lit)| (is_inside(value).into(), lit));
            let flag = self.new_var(&[(0, 1)]);
            self.select(options.collect(), flag);
            self.equivalent(flag.is_true(), truth);
        }
        self.add_value_rows();
    }

    /// If `guard` is true then `x = y + offset`, value by value.
    pub(super) fn same_values(&mut self, guard: Lit, x: Var, y: Var, offset: i64) {
        let Some((xs, ys)) = self.encode(x).zip(self.encode(y)) else { return };
        for (encoding, other, offset) in [(xs, y, -offset), (ys, x, offset)] {
            for &(value, lit) in encoding.iter() {
                let same = self.equals(other, value + offset);
                self.clause([!guard, !lit, same]);
            }
        }
    }

    /// Tells the relaxation that an integer in its rows is the sum of each value times its literal.
    fn add_value_rows(&mut self) {
        let mut is_wanted = vec![false; self.domains.len()];
        let terms = self.rows.iter().flat_map(|row| &row.terms);
        terms.map(|&(_, x)| x).chain(self.objective).for_each(|x| is_wanted[x.index()] = true);
        let selections = self.selections.iter().filter(|(y, _)| is_wanted[y.index()]);
        let mut sources: Vec<_> = selections.cloned().collect();
        for x in self.vars().filter(|x| is_wanted[x.index()]) {
            let domain = &self.domains[x.index()];
            let encoding = domain.encoding.as_ref().filter(|_| !domain.is_selected);
            sources.extend(encoding.map(|it| (x, it.to_vec())));
        }
        for (x, options) in sources {
            let (low, high) = self.bounds(x);
            let weighted = options.iter().map(|&(value, lit)| (value - low, lit));
            if let Some((mut terms, constant)) = self.linearise(weighted).filter(|_| high > low + 1)
            {
                terms.push((-1, x));
                terms.iter().for_each(|&(_, x)| is_wanted[x.index()] = true);
                self.add_row(Row { terms, low: -constant - low, high: -constant - low });
            }
        }
        for (taken, mut lits) in std::mem::take(&mut self.unions).into_iter().rev() {
            if is_wanted[taken.var().index()] || self.is_given(taken) || self.is_given(!taken) {
                lits.iter().for_each(|lit| is_wanted[lit.var().index()] = true);
                lits.push(!taken);
                self.row_of_lits(&lits, 1, 1);
            }
        }
    }
}
