//! The linear relaxation: bounds that come from adding constraints together.
//!
//! Learning reasons about one constraint at a time, and so cannot see that 42 duties do not fit in
//! 40 slots, or what a knapsack can be worth at best. The simplex method finds, in floats, the
//! multiples of the rows that show such things. Those are rounded to integers, and the rows are
//! added up exactly. The result is an ordinary sum, which is valid whatever the multiples were, and
//! which prunes and explains as any other does. So a rounding error can cost strength, but never a
//! solution.
//!
//! A row joins the simplex only once its solution violates it.

mod budget;
mod simplex;
mod subtours;

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::brancher::Brancher;
use super::literal::{Lit, Var};
use super::model::{Model, Row};
use super::sum::Sum;
use super::trail::{Outcome, Trail};
use budget::Budget;
use simplex::{Simplex, Status};

/// The most rows in the simplex at one time.
const MAX_ROWS: usize = 1000;
/// The most rows that join it at once.
const ROWS_PER_ROUND: usize = 100;
/// How many runs it earns by finding a conflict, and by ruling out a value.
const RUNS_PER_CONFLICT: u64 = 12;
const RUNS_PER_PRUNING: u64 = 2;

pub struct Relaxation {
    simplex: Simplex,
    /// The variable of each column, and the column of each variable.
    vars: Vec<Var>,
    columns: Vec<usize>,
    objective: Option<usize>,
    /// All the rows, each with whether it is in the simplex.
    pool: Vec<(Row, bool)>,
    /// For each row of the simplex, its place in the pool and what it was divided by.
    active: Vec<(usize, f64)>,
    /// With this many rows, those that do not bind are removed.
    tidy_at: usize,
    model: Arc<Model>,
    /// The simplex has a solution within the present bounds.
    is_current: bool,
    /// How far it has raised the lower bound on the cost at the root, once it has been solved
    /// there.
    lift: Option<i64>,
    budget: Budget,
}

impl Relaxation {
    /// The relaxation of a model, unless it could tell nothing that propagation does not.
    pub fn new(model: &Arc<Model>) -> Option<Relaxation> {
        model.rows.iter().find(|row| row.terms.len() > 2)?;
        let arcs = model.circuits.iter().flatten().flatten().map(|&(_, lit)| lit.var());
        let terms = model.rows.iter().flat_map(|row| &row.terms);
        let mut vars: Vec<Var> = terms.map(|&(_, x)| x).chain(arcs).collect();
        vars.sort_unstable();
        vars.dedup();
        let mut columns = vec![usize::MAX; model.preferences.len()];
        vars.iter().enumerate().for_each(|(column, x)| columns[x.index()] = column);
        // Tiny random costs break the ties on which the simplex method would go round in circles.
        let mut random = SplitMix64::seed_from_u64(0);
        let cost = |&x: &Var| {
            let (low, high) = model.bounds(x);
            let tiny = random.random_range(1e-5..2e-5) / (high - low + 1) as f64;
            if Some(x) == model.objective { 1.0 } else { tiny }
        };
        Some(Relaxation {
            simplex: Simplex::new(vars.iter().map(cost).collect()),
            objective: model.objective.and_then(|x| vars.binary_search(&x).ok()),
            vars,
            columns,
            pool: model.rows.iter().map(|row| (row.clone(), false)).collect(),
            active: Vec::new(),
            tidy_at: 150,
            model: model.clone(),
            is_current: false,
            lift: None,
            budget: Budget::default(),
        })
    }

    pub fn bytes(&self) -> usize {
        let cuts = self.pool[self.model.rows.len()..].iter();
        8 * self.active.len().pow(2) + cuts.map(|(row, _)| 40 * row.terms.len()).sum::<usize>()
    }

    /// The bounds of the cost at the root, or zeros if the relaxation does not know the cost.
    fn cost_bounds(&self, trail: &Trail) -> (i64, i64) {
        self.objective.map_or((0, 0), |column| trail.root_bounds(self.vars[column]))
    }

    /// How much work it may do now. With an objective it is first solved at the root. It is
    /// promising if that has closed a good part of the gap between the bounds of the cost.
    fn allowance(&mut self, trail: &Trail) -> Option<u64> {
        let (floor, ceiling) = self.cost_bounds(trail);
        let is_untried = floor < ceiling && self.lift.is_none() && trail.level() == 0;
        let is_promising =
            floor < ceiling && self.lift.is_some_and(|lift| 4 * lift >= ceiling - floor);
        self.budget.trial(is_untried).or_else(|| self.budget.allowance(trail.work, is_promising))
    }

    /// Solves the relaxation if it can afford to, and propagates the sum that comes of it. That is
    /// added to `sums`, to be explained later. Tells whether it was done before the deadline.
    pub fn propagate(
        &mut self,
        trail: &mut Trail,
        sums: &mut Vec<Sum>,
        deadline: u64,
    ) -> Outcome<bool> {
        self.is_current = false;
        let Some(allowance) = self.allowance(trail) else {
            return Ok(true);
        };
        let started = self.simplex.work;
        let status =
            self.solve(trail, started + allowance.min(deadline.saturating_sub(trail.work)));
        self.is_current = status == Status::Optimal;
        let has_news =
            status == Status::Infeasible || (self.is_current && self.objective.is_some());
        let sum = has_news.then(|| self.combine(trail)).flatten();
        self.budget.spend(self.simplex.work - started, status != Status::Unfinished);
        trail.work += self.simplex.work - started;
        if let Some(sum) = sum {
            let (events, floor) = (trail.events.len(), self.cost_bounds(trail).0);
            sums.push(sum);
            let outcome = sums[sums.len() - 1].propagate(sums.len() as u32 - 1, trail);
            if trail.level() == 0 {
                self.lift = Some(self.lift.unwrap_or(0) + self.cost_bounds(trail).0 - floor);
            }
            // Values that it rules out lead to conflicts which others will find.
            let pruned = trail.events[events..]
                .iter()
                .filter(|it| Some(it.side.var()) != self.model.objective);
            if pruned.count() > 0 {
                self.budget.reward(RUNS_PER_PRUNING);
            }
            if outcome.is_err() {
                self.budget.reward(RUNS_PER_CONFLICT);
            } else if trail.events.len() == events {
                sums.pop();
            }
            outcome?;
        }
        Ok(status != Status::Unfinished || trail.work < deadline)
    }

    fn solve(&mut self, trail: &Trail, deadline: u64) -> Status {
        for (column, &x) in self.vars.iter().enumerate() {
            let (low, high) = trail.bounds(x);
            self.simplex.set_bounds(column, low as f64, high as f64);
        }
        self.simplex.work += self.vars.len() as u64;
        loop {
            let status = self.simplex.solve(self.objective, deadline);
            if status != Status::Optimal || !(self.admit_rows() || self.cut_subtours()) {
                return status;
            }
        }
    }

    fn value(&self, x: Var) -> f64 {
        self.simplex.value(self.columns[x.index()])
    }

    /// Adds the rows that are violated most to the simplex, and tells whether there were any.
    fn admit_rows(&mut self) -> bool {
        let mut violated = Vec::new();
        for (at, (row, _)) in self.pool.iter().enumerate().filter(|(_, it)| !it.1) {
            let sum: f64 = row.terms.iter().map(|&(a, x)| a as f64 * self.value(x)).sum();
            let excess = (row.low as f64 - sum).max(sum - row.high as f64);
            self.simplex.work += 1 + row.terms.len() as u64 / 2;
            if excess > 1e-4 && excess > 1e-5 * scale(row) {
                violated.push((excess / scale(row), at));
            }
        }
        if violated.is_empty() {
            return false;
        }
        violated.sort_by(|a, b| b.0.total_cmp(&a.0));
        violated.truncate(ROWS_PER_ROUND);
        if self.active.len() + violated.len() > self.tidy_at {
            let is_kept = self.simplex.remove_slack_rows();
            self.active
                .iter()
                .zip(&is_kept)
                .for_each(|(&(at, _), &is_kept)| self.pool[at].1 = is_kept);
            simplex::keep(&mut self.active, &is_kept);
            self.tidy_at = (self.tidy_at + 10).max(3 * self.active.len() / 2).min(MAX_ROWS);
        }
        violated.truncate(MAX_ROWS - self.active.len());
        for &(_, at) in &violated {
            let (row, is_active) = &mut self.pool[at];
            let scale = scale(row);
            let terms = row.terms.iter().map(|&(a, x)| (self.columns[x.index()], a as f64 / scale));
            self.simplex.add_row(terms.collect(), row.low as f64 / scale, row.high as f64 / scale);
            self.active.push((at, scale));
            *is_active = true;
        }
        !violated.is_empty()
    }

    /// Adds rows that say that a tour leaves certain sets of nodes, and tells whether there were
    /// any.
    fn cut_subtours(&mut self) -> bool {
        let (model, known) = (self.model.clone(), self.pool.len());
        for arcs in model.circuits.iter().filter(|_| self.active.len() < MAX_ROWS) {
            let mut flows = vec![vec![0.0; arcs.len()]; arcs.len()];
            for (from, arcs) in arcs.iter().enumerate() {
                for &(to, lit) in arcs {
                    let side = lit.side.sign() as f64 * self.value(lit.var());
                    flows[from][to] = side + 1.0 - f64::from(lit.value);
                }
            }
            self.simplex.work += (arcs.len().pow(3) / 6 + 2 * arcs.len().pow(2)) as u64;
            for set in subtours::neglected_sets(flows) {
                let exits =
                    set.iter().flat_map(|&node| &arcs[node]).filter(|arc| !set.contains(&arc.0));
                let row = model.counting_row(exits.map(|&(_, lit)| lit), 1, i64::MAX);
                self.pool.extend(row.map(|row| (row, false)));
            }
        }
        let has_cut = self.pool.len() > known && self.admit_rows();
        if !has_cut {
            self.pool.truncate(known);
        }
        has_cut
    }

    /// Adds up the rows, in integers, in about the proportions that the simplex suggests.
    fn combine(&mut self, trail: &Trail) -> Option<Sum> {
        let suggested = self.active.iter().zip(&self.simplex.multipliers);
        let used: Vec<(&Row, f64)> = suggested
            .filter(|(_, multiplier)| multiplier.abs() > 1e-9)
            .map(|(&(at, scale), multiplier)| (&self.pool[at].0, multiplier / scale))
            .collect();
        let root_bounds = |x: Var| trail.root_bounds(x);
        let magnitude = |&(a, x): &(i64, Var)| {
            let (low, high) = root_bounds(x);
            (a as f64 * (low.abs().max(high.abs()) + 1) as f64).abs()
        };
        let weigh = |(row, multiplier): &(&Row, f64)| {
            multiplier.abs() * row.terms.iter().map(magnitude).sum::<f64>()
        };
        let factor = 2f64.powi(56) / used.iter().map(weigh).sum::<f64>();
        let (mut totals, mut limit) = (vec![0i64; self.vars.len()], 0i64);
        for (row, multiplier) in used {
            let times = -(multiplier * factor).round() as i64;
            limit = limit.checked_add(times.checked_mul(if times > 0 {
                row.high
            } else {
                row.low
            })?)?;
            for &(a, x) in &row.terms {
                let total = &mut totals[self.columns[x.index()]];
                *total = total.checked_add(times.checked_mul(a)?)?;
            }
            self.simplex.work += row.terms.len() as u64;
        }
        let mut terms = Vec::new();
        for (a, &x) in totals.into_iter().zip(&self.vars).filter(|&(a, _)| a != 0) {
            match root_bounds(x) {
                (low, high) if low == high => limit = limit.checked_sub(a.checked_mul(low)?)?,
                _ => terms.push((a, x)),
            }
        }
        self.simplex.work += (self.vars.len() / 2 + 6 * terms.len()) as u64;
        Sum::new(Lit::TRUE, &terms, limit, root_bounds)
    }

    /// The decision that the solution of the relaxation suggests, if it has one for the present
    /// bounds: to round the most active of its fractional values, or else to follow it on
    /// `fallback`.
    pub fn advise(&self, trail: &Trail, brancher: &Brancher, fallback: Var) -> Option<Lit> {
        if !self.is_current {
            return None;
        }
        let is_inside = |x: Var| {
            let (low, high) = trail.bounds(x);
            low < high && low as f64 - 0.5 < self.value(x) && self.value(x) < high as f64 + 0.5
        };
        let fraction = |x: Var| (self.value(x) - self.value(x).round()).abs();
        let fractional = self.vars.iter().copied().filter(|&x| fraction(x) > 1e-3 && is_inside(x));
        let score = |x: Var| brancher.activity(x) * fraction(x);
        let x = fractional.max_by(|&x, &y| score(x).total_cmp(&score(y))).unwrap_or(fallback);
        if self.columns[x.index()] == usize::MAX || !is_inside(x) {
            return None;
        }
        let (value, (low, high)) = (self.value(x), trail.bounds(x));
        let split = (value.ceil() as i64).clamp(low + 1, high);
        Some(x.at_least(split).is(value.round() as i64 >= split))
    }
}

/// The greatest coefficient of a row.
fn scale(row: &Row) -> f64 {
    row.terms.iter().map(|&(a, _)| a.abs()).max().unwrap_or(1) as f64
}
