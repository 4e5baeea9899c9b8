//! `cumulative`: the tasks that run at any moment use at most the limit.
//!
//! Timetabling. Each task surely runs from its latest start to its earliest end; those parts add
//! up to a profile, and a task is kept away from wherever it would take the profile over the limit.
//! The cost does not depend on the length of the horizon.

use super::linear::{self, Form};
use super::{Cost, Propagator, Status};
use crate::fd::store::{BOUNDS, Outcome, Store, require};
use crate::fd::{Constraint, Int, Kind, Relation, Solver, Var};

pub fn post(solver: &mut Solver, vars: &[Var], limit: &Int, linked: bool) -> Outcome {
    let tasks: Box<[[Var; 4]]> = vars.as_chunks().0.into();
    for &[start, duration, end, usage] in tasks.iter().filter(|_| !linked) {
        solver.store.at_least(duration, &Int::ONE)?;
        solver.store.within(usage, &Int::ZERO, limit)?;
        let terms = [(Int::ONE, start), (Int::ONE, duration), (Int::Small(-1), end)];
        let terms = terms.into_iter().collect();
        linear::post(solver, Form { terms, relation: Relation::Equal, constant: Int::ZERO })?;
    }
    let constraint = Constraint::new(Kind::Cumulative { limit: limit.clone(), linked: true }, vars);
    let (changes, sure) = (Vec::new(), Vec::new());
    solver.install(constraint, BOUNDS, Cumulative { tasks, limit: limit.clone(), changes, sure })
}

struct Cumulative {
    tasks: Box<[[Var; 4]]>,
    limit: Int,
    /// Moments in order, each with the height of the profile from then on.
    changes: Vec<(Int, Int)>,
    /// For each task, the part counted in the profile: from, until, and height.
    sure: Vec<(Int, Int, Int)>,
}

impl Cumulative {
    fn build_profile(&mut self, d: &Store) -> Outcome {
        self.changes.clear();
        self.sure.clear();
        for &[start, _, end, usage] in &self.tasks {
            let (from, until, height) = (d.high(start), d.low(end), d.low(usage));
            if from < until {
                self.changes.push((from.clone(), height.clone()));
                self.changes.push((until.clone(), -&height));
            }
            self.sure.push((from, until, height));
        }
        // At one moment the falls come first, so no passing height is too great.
        self.changes.sort_unstable();
        let mut height = Int::ZERO;
        for (_, change) in &mut self.changes {
            height = height + &*change;
            require(height <= self.limit)?;
            *change = height.clone();
        }
        Ok(())
    }
}

impl Propagator for Cumulative {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let is_settled = |task: &[Var; 4]| task.iter().all(|&x| d.is_fixed(x));
        let settled = self.tasks.iter().all(is_settled);
        self.build_profile(d)?;
        for (&[start, duration, end, usage], (sure_from, sure_until, own)) in
            self.tasks.iter().zip(&self.sure)
        {
            if d.is_fixed(start) && d.is_fixed(end) && d.is_fixed(usage) {
                continue;
            }
            for [(from, height), (until, _)] in self.changes.windows(2).map(|w| [&w[0], &w[1]]) {
                if from == until {
                    continue;
                }
                if sure_from <= from && until <= sure_until {
                    d.at_most(usage, &(&self.limit - height + own))?;
                } else if height + own > self.limit {
                    d.exclude_range(start, from - d.low(duration) + 1, until - 1)?;
                    if d.high(start) < *from {
                        d.at_most(end, from)?;
                    } else if d.low(end) > *until {
                        d.at_least(start, until)?;
                    }
                }
            }
        }
        Status::Active.unless(settled)
    }

    fn cost(&self) -> Cost {
        Cost::Costly
    }
}
