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
mod prices;
mod simplex;
mod subtours;

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::brancher::Brancher;
use super::literal::{Lit, Var};
use super::model::{Model, Row};
use super::sum::Sum;
use super::trail::{Event, Outcome, Trail};
use budget::Budget;
use prices::Prices;
use simplex::{Simplex, Status};

/// The most rows in the simplex at one time.
const MAX_ROWS: usize = 1000;
/// The most rows that join it at once.
const ROWS_PER_ROUND: usize = 100;
/// Rows that do not bind are first removed when there are this many.
const FIRST_TIDY: usize = 150;
/// How many runs it earns by finding a conflict, and by ruling out a value.
const RUNS_PER_CONFLICT: u64 = 12;
const RUNS_PER_PRUNING: u64 = 2;
/// Starting a run has a cost, so it is not paused before it has done this much work.
const SHORTEST_RUN: u64 = 1_000_000;
/// A variable of a wider range is measured in larger units, as the tolerances are absolute.
const MAX_RANGE: i64 = 1 << 12;

#[derive(Default)]
pub struct Relaxation {
    simplex: Simplex,
    /// The variable of each column, and the column of each variable.
    vars: Vec<Var>,
    columns: Vec<usize>,
    /// The unit of each column.
    units: Vec<f64>,
    objective: Option<usize>,
    /// The rows whose multiples make up the difference between the objective and the prices.
    equations: Vec<(usize, f64)>,
    /// What those add up to.
    base_cost: f64,
    /// The objective and its copies.
    costs: Vec<Var>,
    /// All the rows, each with whether it is in the simplex.
    pool: Vec<(Row, bool)>,
    /// For each row of the simplex, its place in the pool and what it was divided by.
    active: Vec<(usize, f64)>,
    /// With this many rows, those that do not bind are removed.
    tidy_at: usize,
    model: Arc<Model>,
    /// The simplex has a solution within the bounds as they were after this many events.
    solved_at: Option<usize>,
    /// The variables that are not integers in that solution, and how far each is from one.
    fractional: Vec<(Var, f64)>,
    /// How far it has raised the lower bound on the cost at the root, once it has been solved
    /// there.
    lift: Option<i64>,
    /// The bound on the cost that it last found at the root.
    root_cost: i64,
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
        let mut relaxation = Relaxation {
            vars,
            pool: model.rows.iter().map(|row| (row.clone(), false)).collect(),
            model: model.clone(),
            costs: model.costs(),
            ..Relaxation::default()
        };
        relaxation.start_simplex();
        Some(relaxation)
    }

    /// Makes a simplex without rows, with a column for each of `vars`.
    fn start_simplex(&mut self) {
        let Relaxation { vars, model, columns, .. } = self;
        *columns = vec![usize::MAX; model.preferences.len()];
        vars.iter().enumerate().for_each(|(column, x)| columns[x.index()] = column);
        let range = |x: Var| model.bounds(x).1 - model.bounds(x).0;
        let unit = |x: Var| ((range(x) / MAX_RANGE) as u64).next_power_of_two() as f64;
        self.units = vars.iter().copied().map(unit).collect();
        self.objective = model.objective.and_then(|x| vars.binary_search(&x).ok());
        let Prices { terms, equations } =
            self.objective.map(|_| Prices::new(model)).unwrap_or_default();
        self.equations = equations;
        self.base_cost =
            self.equations.iter().map(|&(at, times)| times * self.pool[at].0.low as f64).sum();
        let prices = terms.into_iter().map(|(x, price)| (columns[x.index()], price * unit(x)));
        // Tiny random costs break the ties on which the simplex method would go round in circles.
        let mut random = SplitMix64::seed_from_u64(0);
        let noise = |&x: &Var| random.random_range(1e-5..2e-5) * unit(x) / (range(x) + 1) as f64;
        let work = self.simplex.work;
        self.simplex = Simplex::new(
            prices.filter(|it| it.0 != usize::MAX).collect(),
            vars.iter().map(noise).collect(),
        );
        self.simplex.work = work;
        self.pool.iter_mut().for_each(|(_, is_active)| *is_active = false);
        (self.active, self.tidy_at, self.solved_at) = (Vec::new(), FIRST_TIDY, None);
    }

    /// At the root, starts again without the variables that are fixed, if that is most of them. A
    /// good solution often rules out nearly all, and every pivot would still pass over them.
    fn shed_fixed(&mut self, trail: &Trail) {
        let is_kept = |x: Var| !trail.is_fixed(x) || self.costs.contains(&x);
        if 2 * self.vars.iter().filter(|&&x| is_kept(x)).count() < self.vars.len() {
            self.vars.retain(|&x| is_kept(x));
            self.pool.iter_mut().for_each(|(row, _)| substitute(row, trail, is_kept));
            self.start_simplex();
        }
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
        let is_untried = self.objective.is_some() && self.lift.is_none() && trail.level() == 0;
        // With the cost settled, the gap is what the relaxation alone would leave.
        let floor = if floor < ceiling { floor } else { self.root_cost };
        let is_promising = self.lift.is_some_and(|lift| lift > 0 && 4 * lift >= ceiling - floor);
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
        if self.still_holds(trail) {
            return Ok(true);
        }
        let Some(allowance) = self.allowance(trail) else {
            return Ok(true);
        };
        if trail.level() == 0 {
            self.shed_fixed(trail);
        }
        let started = self.simplex.work;
        let turn = deadline.saturating_sub(trail.work).max(SHORTEST_RUN);
        let status = self.solve(trail, started + allowance.min(turn));
        let is_solved = status == Status::Optimal;
        if is_solved {
            self.note_solution(trail);
        }
        let is_priced = status == Status::TooCostly || (is_solved && self.objective.is_some());
        let has_news = is_priced || status == Status::Infeasible;
        let sum = has_news.then(|| self.combine(trail, is_priced)).flatten();
        self.budget.spend(self.simplex.work - started, status != Status::Unfinished);
        trail.work += self.simplex.work - started;
        if is_solved
            && trail.level() == 0
            && let Some(cost) = self.objective.map(|it| self.vars[it])
        {
            self.root_cost = (self.value(cost) - 0.1).ceil() as i64;
            let (floor, ceiling) = trail.root_bounds(cost);
            let known = if floor < ceiling || self.lift.is_some() {
                floor
            } else {
                self.model.bounds(cost).0
            };
            self.lift = Some(self.lift.unwrap_or(0) + (self.root_cost.min(ceiling) - known).max(0));
        }
        if let Some(sum) = sum {
            let events = trail.events.len();
            sums.push(sum);
            let outcome = sums[sums.len() - 1].propagate(sums.len() as u32 - 1, trail);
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

    /// Hears that events have been taken back.
    pub fn forget(&mut self) {
        self.solved_at = None;
    }

    /// Hears that the events at the root are about to be dropped.
    pub fn forget_history(&mut self, trail: &Trail) {
        self.solved_at = self.still_holds(trail).then_some(0);
    }

    /// Whether the latest solution is within the bounds, so that a run would tell nothing new.
    fn still_holds(&mut self, trail: &Trail) -> bool {
        let admits = |event: &Event| {
            let x = event.side.var();
            if self.objective.is_some() && self.costs.contains(&x) {
                return Some(-event.side) != self.model.objective.map(Var::side);
            }
            !self.has_column(x)
                || event.side.sign() as f64 * self.value(x) > event.new as f64 - 1e-3
        };
        let holds = self.solved_at.is_some_and(|at| trail.events[at..].iter().all(admits));
        self.solved_at = holds.then_some(trail.events.len());
        holds
    }

    fn note_solution(&mut self, trail: &Trail) {
        let fraction = |&x: &Var| (x, (self.value(x) - self.value(x).round()).abs());
        self.fractional = self.vars.iter().map(fraction).filter(|it| it.1 > 1e-3).collect();
        self.solved_at = Some(trail.events.len());
        self.simplex.work += self.vars.len() as u64 / 2;
    }

    fn solve(&mut self, trail: &Trail, deadline: u64) -> Status {
        for (column, &x) in self.vars.iter().enumerate() {
            // Resting on a proved bound of the cost would make every price 0, and prune nothing.
            let is_cost = self.objective.is_some() && self.costs.contains(&x);
            let (low, high) = if is_cost { self.model.bounds(x) } else { trail.bounds(x) };
            let unit = self.units[column];
            self.simplex.set_bounds(column, low as f64 / unit, high as f64 / unit);
        }
        self.simplex.work += self.vars.len() as u64;
        let ceiling = self.objective.map_or(f64::INFINITY, |column| {
            trail.bounds(self.vars[column]).1 as f64 - self.base_cost
        });
        loop {
            let status = self.simplex.solve(ceiling, deadline);
            if status != Status::Optimal || !(self.admit_rows() || self.cut_subtours(trail)) {
                return status;
            }
        }
    }

    fn has_column(&self, x: Var) -> bool {
        self.columns[x.index()] != usize::MAX
    }

    fn value(&self, x: Var) -> f64 {
        let column = self.columns[x.index()];
        self.simplex.value(column) * self.units[column]
    }

    /// The terms of a row, by columns and in their units.
    fn scaled(&self, row: &Row) -> impl Iterator<Item = (usize, f64)> {
        let columns = row.terms.iter().map(|&(a, x)| (self.columns[x.index()], a as f64));
        columns.map(|(column, a)| (column, a * self.units[column]))
    }

    /// The greatest coefficient among those.
    fn scale(&self, row: &Row) -> f64 {
        self.scaled(row).map(|(_, a)| a.abs()).fold(1.0, f64::max)
    }

    /// Adds the rows that are violated most to the simplex, and tells whether there were any.
    fn admit_rows(&mut self) -> bool {
        let mut violated = Vec::new();
        for (at, (row, _)) in self.pool.iter().enumerate().filter(|(_, it)| !it.1) {
            let sum: f64 = row.terms.iter().map(|&(a, x)| a as f64 * self.value(x)).sum();
            let excess = (row.low as f64 - sum).max(sum - row.high as f64);
            self.simplex.work += 1 + row.terms.len() as u64 / 2;
            if excess > 1e-4 && excess > 1e-5 * self.scale(row) {
                violated.push((excess / self.scale(row), at));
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
            let row = &self.pool[at].0;
            let scale = self.scale(row);
            let terms = self.scaled(row).map(|(column, a)| (column, a / scale)).collect();
            self.simplex.add_row(terms, row.low as f64 / scale, row.high as f64 / scale);
            self.active.push((at, scale));
            self.pool[at].1 = true;
        }
        !violated.is_empty()
    }

    /// Adds rows that say that a tour leaves certain sets of nodes, and tells whether there were
    /// any.
    fn cut_subtours(&mut self, trail: &Trail) -> bool {
        let (model, known) = (self.model.clone(), self.pool.len());
        for arcs in model.circuits.iter().filter(|_| self.active.len() < MAX_ROWS) {
            let mut flows = vec![vec![0.0; arcs.len()]; arcs.len()];
            for (from, arcs) in arcs.iter().enumerate() {
                for &(to, lit) in arcs {
                    let side = match self.has_column(lit.var()) {
                        true => lit.side.sign() as f64 * self.value(lit.var()),
                        false => trail.low(lit.side) as f64,
                    };
                    flows[from][to] = side + 1.0 - lit.value as f64;
                }
            }
            self.simplex.work += (arcs.len().pow(3) / 6 + 2 * arcs.len().pow(2)) as u64;
            for set in subtours::neglected_sets(flows) {
                let exits =
                    set.iter().flat_map(|&node| &arcs[node]).filter(|arc| !set.contains(&arc.0));
                if let Some(mut row) = model.counting_row(exits.map(|&(_, lit)| lit), 1, i64::MAX) {
                    substitute(&mut row, trail, |x| self.has_column(x));
                    self.pool.push((row, false));
                }
            }
        }
        let has_cut = self.pool.len() > known && self.admit_rows();
        if !has_cut {
            self.pool.truncate(known);
        }
        has_cut
    }

    /// Adds up the rows, in integers, in about the proportions that the simplex suggests. If those
    /// come from the prices, the sum bounds the objective.
    fn combine(&mut self, trail: &Trail, is_priced: bool) -> Option<Sum> {
        let suggested = self.active.iter().zip(&self.simplex.multipliers);
        let used: Vec<(&Row, f64)> = suggested
            .filter(|(_, multiplier)| multiplier.abs() > 1e-9)
            .map(|(&(at, scale), multiplier)| (at, multiplier / scale))
            .chain(self.equations.iter().copied().filter(|_| is_priced))
            .map(|(at, multiplier)| (&self.pool[at].0, multiplier))
            .collect();
        let root_bounds = |x: Var| trail.root_bounds(x);
        let magnitude = |&(a, x): &(i64, Var)| {
            let (low, high) = root_bounds(x);
            (a as f64 * (low.abs().max(high.abs()) + 1) as f64).abs()
        };
        let weigh = |(row, multiplier): &(&Row, f64)| {
            multiplier.abs() * row.terms.iter().map(magnitude).sum::<f64>()
        };
        // A power of two keeps whole multiples exact.
        let factor = (2f64.powi(57) / used.iter().map(weigh).sum::<f64>()).log2().floor().exp2();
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
        self.solved_at?;
        let is_inside = |x: Var| {
            let (low, high) = trail.bounds(x);
            low < high && low as f64 - 0.5 < self.value(x) && self.value(x) < high as f64 + 0.5
        };
        let fractional = self.fractional.iter().filter(|it| is_inside(it.0));
        let scores = fractional.map(|&(x, fraction)| (x, brancher.activity(x) * fraction));
        let x = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(fallback, |it| it.0);
        if !self.has_column(x) || !is_inside(x) {
            return None;
        }
        let (value, (low, high)) = (self.value(x), trail.bounds(x));
        let split = (value.ceil() as i64).clamp(low + 1, high);
        Some(x.at_least(split).is(value.round() as i64 >= split))
    }
}

/// Takes out of a row the variables that are not kept, which must be fixed for good.
fn substitute(row: &mut Row, trail: &Trail, is_kept: impl Fn(Var) -> bool) {
    let fixed = row.terms.extract_if(.., |&mut (_, x)| !is_kept(x));
    let total: i64 = fixed.map(|(a, x)| a * trail.root_low(x.side())).sum();
    (row.low, row.high) = (row.low - total, row.high - total);
}
