//! Spreads the objective over the variables that it is made of.
//!
//! A model defines its cost in steps: a sum of parts, each a sum over the values of a choice. With
//! a price on the cost alone, every other column would be free, and the simplex method would
//! wander among ties until all those rows had joined it. Subtracting multiples of equations from
//! the objective changes no solution's cost, and puts the prices where the choices are.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::learn::literal::Var;
use crate::learn::model::Model;

/// The objective is the sum of `terms` and of the multiples of some equations.
#[derive(Default)]
pub struct Prices {
    pub terms: BTreeMap<Var, f64>,
    /// The place of each equation among the rows, and its multiple.
    pub equations: Vec<(usize, f64)>,
}

impl Prices {
    pub fn new(model: &Model) -> Prices {
        // An equation defines the variable of its widest term.
        let width = |&(a, x): &(i64, Var)| a.abs() * (model.bounds(x).1 - model.bounds(x).0);
        let mut definitions: FxHashMap<Var, Vec<(usize, i64)>> = FxHashMap::default();
        for (at, row) in model.rows.iter().enumerate().filter(|(_, row)| row.low == row.high) {
            let widest = row.terms.iter().map(width).max().unwrap_or(0);
            for &(a, x) in row.terms.iter().filter(|it| width(it) == widest && widest > it.0.abs())
            {
                definitions.entry(x).or_default().push((at, a));
            }
        }
        let terms = model.objective.iter().map(|&x| (x, 1.0)).collect();
        let mut prices = Prices { terms, equations: Vec::new() };
        let (mut due, mut replaced) = (VecDeque::from_iter(model.objective), FxHashSet::default());
        while let Some(x) = due.pop_front() {
            let is_fresh = |&(at, _): &(usize, i64)| {
                !model.rows[at].terms.iter().any(|(_, y)| replaced.contains(y))
            };
            let Some((at, a)) = definitions.remove(&x).into_iter().flatten().find(is_fresh) else {
                continue;
            };
            let multiple = prices.terms[&x] / a as f64;
            for &(b, y) in &model.rows[at].terms {
                *prices.terms.entry(y).or_default() -= multiple * b as f64;
                due.push_back(y);
            }
            prices.terms.remove(&x);
            prices.equations.push((at, multiple));
            replaced.insert(x);
        }
        prices
    }
}
