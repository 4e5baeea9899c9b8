//! The dual simplex method, for small problems whose bounds keep changing.
//!
//! Each row has a slack, a variable that equals its sum. As many variables as there are rows are
//! basic, and the others rest at a bound. Every variable has two bounds, so one of them always
//! suits the sign of its reduced cost, and any basis is a valid start after any change. A pivot
//! takes a basic variable that is out of bounds and puts it to rest. The inverse of the basis is
//! kept dense.
//!
//! The arithmetic is in floats, and nothing here is trusted: it only suggests multipliers.

const FEASIBLE: f64 = 1e-6;
const PIVOT: f64 = 1e-7;
const NEGLIGIBLE: f64 = 1e-11;
/// After this many pivots, rounding errors are looked for.
const PIVOTS_PER_CHECK: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Optimal,
    /// `multipliers` combine the rows into one that the bounds cannot satisfy.
    Infeasible,
    /// `multipliers` show that the prices add up to more than the ceiling.
    TooCostly,
    Unfinished,
}

#[derive(Clone, Copy, Default)]
struct Variable {
    low: f64,
    high: f64,
    value: f64,
    reduced_cost: f64,
    /// Its place in the basis.
    place: Option<u32>,
}

#[derive(Default)]
pub struct Simplex {
    /// The columns that have a price.
    prices: Vec<(usize, f64)>,
    /// For each column, a little more that it costs.
    noise: Vec<f64>,
    /// The columns, and then the slack of each row.
    variables: Vec<Variable>,
    rows: Vec<Vec<(usize, f64)>>,
    columns: Vec<Vec<(usize, f64)>>,
    basis: Vec<usize>,
    /// For each place in the basis, a factor for each row.
    inverse: Vec<Vec<f64>>,
    /// The squared length of each row of the inverse, by which its violation is discounted.
    weights: Vec<f64>,
    /// For each variable, its coefficient in the row of the latest pivot.
    pivot_row: Vec<f64>,
    pivots: u32,
    /// A factor for each row: positive for its lower bound, and negative for its upper.
    pub multipliers: Vec<f64>,
    pub work: u64,
}

impl Simplex {
    /// A problem without rows that minimises the prices and the noise.
    pub fn new(prices: Vec<(usize, f64)>, noise: Vec<f64>) -> Simplex {
        let variable = |&reduced_cost: &f64| Variable { reduced_cost, ..Variable::default() };
        let mut variables: Vec<Variable> = noise.iter().map(variable).collect();
        prices.iter().for_each(|&(column, price)| variables[column].reduced_cost += price);
        Simplex {
            variables,
            columns: vec![Vec::new(); noise.len()],
            prices,
            noise,
            rows: Vec::new(),
            basis: Vec::new(),
            inverse: Vec::new(),
            weights: Vec::new(),
            pivot_row: Vec::new(),
            pivots: 0,
            multipliers: Vec::new(),
            work: 0,
        }
    }

    #[inline(always)]
    pub fn value(&self, column: usize) -> f64 {
        self.variables[column].value
    }

    #[inline(always)]
    pub fn set_bounds(&mut self, column: usize, low: f64, high: f64) {
        let variable = &mut self.variables[column];
        if (variable.low, variable.high) != (low, high) {
            (variable.low, variable.high) = (low, high);
            self.rest(column);
        }
    }

    /// Moves a variable that is not basic to the bound that its reduced cost asks for.
    fn rest(&mut self, at: usize) {
        let Variable { low, high, value, reduced_cost, place: None } = self.variables[at] else {
            return;
        };
        let is_high =
            if reduced_cost.abs() < NEGLIGIBLE { value >= high } else { reduced_cost < 0.0 };
        self.shift(at, if is_high { high } else { low });
    }

    /// Gives a new value to a variable that is not basic, and lets the basic ones follow.
    fn shift(&mut self, at: usize, value: f64) {
        let step = value - std::mem::replace(&mut self.variables[at].value, value);
        if step != 0.0 {
            self.work += (self.basis.len() * self.columns.get(at).map_or(1, Vec::len) / 3) as u64;
            for place in 0..self.basis.len() {
                self.variables[self.basis[place]].value -= step * self.entry(place, at);
            }
        }
    }

    /// How fast the basic variable at `place` falls as the variable `at` rises.
    #[inline(always)]
    fn entry(&self, place: usize, at: usize) -> f64 {
        let factors = &self.inverse[place];
        match self.columns.get(at) {
            Some(column) => column.iter().map(|&(row, a)| a * factors[row]).sum(),
            None => -factors[at - self.columns.len()],
        }
    }

    /// Adds a row, with its slack in the basis.
    pub fn add_row(&mut self, terms: Vec<(usize, f64)>, low: f64, high: f64) {
        let (row, mut value) = (self.rows.len(), 0.0);
        let mut factors = vec![0.0; row];
        for &(column, a) in &terms {
            self.columns[column].push((row, a));
            value += a * self.value(column);
            if let Some(place) = self.variables[column].place {
                factors
                    .iter_mut()
                    .zip(&self.inverse[place as usize])
                    .for_each(|(f, g)| *f += a * g);
                self.work += row as u64 / 8;
            }
        }
        self.work += (2 * terms.len() + row) as u64;
        factors.push(-1.0);
        self.inverse.iter_mut().for_each(|factors| factors.push(0.0));
        self.weights.push(factors.iter().map(|f| f * f).sum());
        self.inverse.push(factors);
        self.basis.push(self.variables.len());
        self.variables.push(Variable {
            low,
            high,
            value,
            reduced_cost: 0.0,
            place: Some(row as u32),
        });
        self.rows.push(terms);
    }

    /// Removes the rows that do not bind, and tells for each row whether it was kept.
    pub fn remove_slack_rows(&mut self) -> Vec<bool> {
        let width = self.columns.len();
        let is_kept: Vec<bool> =
            self.variables[width..].iter().map(|it| it.place.is_none()).collect();
        let is_column: Vec<bool> = self.basis.iter().map(|&at| at < width).collect();
        keep(&mut self.basis, &is_column);
        keep(&mut self.inverse, &is_column);
        keep(&mut self.weights, &is_column);
        self.inverse.iter_mut().for_each(|factors| keep(factors, &is_kept));
        keep(&mut self.rows, &is_kept);
        let mut slacks = self.variables.split_off(width);
        keep(&mut slacks, &is_kept);
        self.variables.extend(slacks);
        for (place, &at) in (0..).zip(&self.basis) {
            self.variables[at].place = Some(place);
        }
        self.columns.iter_mut().for_each(Vec::clear);
        for (row, terms) in self.rows.iter().enumerate() {
            terms.iter().for_each(|&(column, a)| self.columns[column].push((row, a)));
            self.work += (terms.len() + is_kept.len()) as u64;
        }
        is_kept
    }

    /// Pivots until the bounds hold, or `work` reaches the deadline. Once the prices add up to more
    /// than `ceiling`, that is reason enough to stop.
    pub fn solve(&mut self, ceiling: f64, deadline: u64) -> Status {
        let status = loop {
            let Some(place) = self.most_violated() else { break Status::Optimal };
            self.work += self.prices.len() as u64 / 4;
            let cost: f64 = self.prices.iter().map(|&(at, price)| price * self.value(at)).sum();
            if cost > ceiling + 0.05 {
                break Status::TooCostly;
            } else if self.work >= deadline {
                return Status::Unfinished;
            } else if !self.pivot(place) {
                return Status::Infeasible;
            }
            self.pivots += 1;
            if self.pivots.is_multiple_of(PIVOTS_PER_CHECK) && self.has_drifted() {
                self.reset();
            }
        };
        self.multipliers.clear();
        self.multipliers
            .extend(self.variables[self.columns.len()..].iter().map(|it| it.reduced_cost));
        status
    }

    fn most_violated(&mut self) -> Option<usize> {
        self.work += self.basis.len() as u64 / 2;
        let (mut worst, mut greatest) = (None, 0.0);
        for (place, (&at, weight)) in self.basis.iter().zip(&self.weights).enumerate() {
            let Variable { low, high, value, .. } = self.variables[at];
            let excess = (low - value).max(value - high);
            if excess > FEASIBLE && excess * excess > greatest * weight {
                (worst, greatest) = (Some(place), excess * excess / weight);
            }
        }
        worst
    }

    /// Puts the basic variable at `place` to rest. Fails if nothing can bring it within its bounds.
    fn pivot(&mut self, place: usize) -> bool {
        let leaving = self.basis[place];
        let Variable { low, high, value, .. } = self.variables[leaving];
        let (bound, sign) = if value < low { (low, 1.0) } else { (high, -1.0) };
        self.compute_pivot_row(place);
        let Some((entering, flipped)) = self.ratio_test(sign, (bound - value).abs()) else {
            self.multipliers.clear();
            self.multipliers.extend(self.inverse[place].iter().map(|factor| -sign * factor));
            return false;
        };
        let step = self.variables[entering].reduced_cost / self.pivot_row[entering];
        for (variable, a) in self.variables.iter_mut().zip(&self.pivot_row) {
            if variable.place.is_none() {
                variable.reduced_cost -= step * a;
            }
        }
        for at in flipped {
            let Variable { low, high, value, .. } = self.variables[at];
            self.shift(at, if value >= high { low } else { high });
        }
        let column: Vec<f64> = (0..self.basis.len()).map(|it| self.entry(it, entering)).collect();
        let rise = (self.value(leaving) - bound) / column[place];
        self.basis.iter().zip(&column).for_each(|(&at, a)| self.variables[at].value -= rise * a);
        let Variable { low, high, value, .. } = self.variables[entering];
        self.variables[entering] = Variable {
            low,
            high,
            value: value + rise,
            reduced_cost: 0.0,
            place: Some(place as u32),
        };
        let variable = &mut self.variables[leaving];
        (variable.value, variable.reduced_cost, variable.place) = (bound, -step, None);
        self.basis[place] = entering;
        self.update_inverse(place, &column);
        true
    }

    fn compute_pivot_row(&mut self, place: usize) {
        self.pivot_row.clear();
        self.pivot_row.resize(self.columns.len(), 0.0);
        for (terms, &factor) in self.rows.iter().zip(&self.inverse[place]) {
            if factor.abs() > NEGLIGIBLE {
                terms.iter().for_each(|&(column, a)| self.pivot_row[column] += factor * a);
                self.work += terms.len() as u64 / 4;
            }
        }
        self.pivot_row.extend(self.inverse[place].iter().map(|factor| -factor));
        self.work += 20 + self.variables.len() as u64;
    }

    /// Picks the variable to enter the basis: the cheapest way to make up `shortfall` in the
    /// direction of `sign`. Cheaper ones that cannot make it all up go to their other bounds.
    fn ratio_test(&mut self, sign: f64, mut shortfall: f64) -> Option<(usize, Vec<usize>)> {
        let mut candidates = Vec::new();
        for (at, (it, &a)) in self.variables.iter().zip(&self.pivot_row).enumerate() {
            if a.abs() > PIVOT && it.place.is_none() && it.low < it.high {
                let direction = if it.value >= it.high { -1.0 } else { 1.0 };
                if sign * a * direction < 0.0 {
                    // Among ties, the largest pivot is the safest.
                    let ratio = ((it.reduced_cost * direction).max(0.0) + NEGLIGIBLE) / a.abs();
                    candidates.push((ratio, at));
                }
            }
        }
        let mut flipped = Vec::new();
        loop {
            self.work += candidates.len() as u64 / 3;
            let cheapest = candidates.iter().enumerate().min_by(|a, b| a.1.0.total_cmp(&b.1.0))?.0;
            let at = candidates.swap_remove(cheapest).1;
            shortfall -=
                self.pivot_row[at].abs() * (self.variables[at].high - self.variables[at].low);
            if shortfall <= FEASIBLE {
                return Some((at, flipped));
            }
            flipped.push(at);
        }
    }

    fn update_inverse(&mut self, place: usize, column: &[f64]) {
        let mut own = std::mem::take(&mut self.inverse[place]);
        own.iter_mut().for_each(|factor| *factor /= column[place]);
        let nonzero: Vec<(usize, f64)> = own
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, factor)| factor.abs() > NEGLIGIBLE)
            .collect();
        self.work += 3 * column.len() as u64;
        for (other, &a) in column.iter().enumerate() {
            if other != place && a.abs() > NEGLIGIBLE {
                let (factors, mut growth) = (&mut self.inverse[other], 0.0);
                for &(row, factor) in &nonzero {
                    let old = factors[row];
                    factors[row] = old - a * factor;
                    growth += factors[row] * factors[row] - old * old;
                }
                self.weights[other] = (self.weights[other] + growth).max(1e-6);
                self.work += nonzero.len() as u64 / 3;
            }
        }
        self.weights[place] = nonzero.iter().map(|(_, factor)| factor * factor).sum();
        self.inverse[place] = own;
    }

    /// Whether rounding has parted some slack from the sum that it stands for.
    fn has_drifted(&self) -> bool {
        let agrees = |(terms, slack): (&Vec<(usize, f64)>, &Variable)| {
            let sum: f64 = terms.iter().map(|&(column, a)| a * self.value(column)).sum();
            (sum - slack.value).abs() <= FEASIBLE * (1.0 + sum.abs())
        };
        !self.rows.iter().zip(&self.variables[self.columns.len()..]).all(agrees)
    }

    /// Starts again from the basis of all the slacks.
    pub fn reset(&mut self) {
        let (old, rows) = (std::mem::take(&mut self.variables), std::mem::take(&mut self.rows));
        let (prices, noise) = (std::mem::take(&mut self.prices), std::mem::take(&mut self.noise));
        *self = Simplex { work: self.work, ..Simplex::new(prices, noise) };
        let (columns, slacks) = old.split_at(self.columns.len());
        columns.iter().enumerate().for_each(|(at, it)| self.set_bounds(at, it.low, it.high));
        rows.into_iter().zip(slacks).for_each(|(terms, it)| self.add_row(terms, it.low, it.high));
    }
}

/// Keeps the items whose flags are set.
pub fn keep<T>(items: &mut Vec<T>, flags: &[bool]) {
    let mut flags = flags.iter();
    items.retain(|_| flags.next() == Some(&true));
}
