//! `cumulative`: the tasks that run at any moment use at most the limit.
//!
//! Timetabling. Each task surely runs from its latest start to its earliest end; those parts add
//! up to a profile, and a task is kept away from wherever it would take the profile over the limit.
//! The cost does not depend on the length of the horizon.

use dashu_int::IBig;

use super::linear::{self, Form};
use super::{Cost, Propagator, Status};
use crate::fd::store::{BOUNDS, Outcome, Store, require};
use crate::fd::{Constraint, Global, Goal, Int, Relation, Solver, Var};
use crate::learn;

/// `[start, duration, end, use]` for each task.
#[derive(Debug)]
pub struct Cumulative {
    pub limit: Int,
    /// Other constraints already say that each start and duration add up to the end.
    pub linked: bool,
}

impl Global for Cumulative {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let (tasks, limit): (Box<[[Var; 4]]>, _) =
            (constraint.vars.as_chunks().0.into(), self.limit.clone());
        for &[start, duration, end, usage] in tasks.iter().filter(|_| !self.linked) {
            solver.store.at_least(duration, &Int::ONE)?;
            solver.store.within(usage, &Int::ZERO, &limit)?;
            let terms = [(Int::ONE, start), (Int::ONE, duration), (Int::Small(-1), end)];
            let terms = terms.into_iter().collect();
            linear::post(solver, Form { terms, relation: Relation::Equal, constant: Int::ZERO })?;
        }
        let linked =
            Constraint::global(Cumulative { limit: limit.clone(), linked: true }, &constraint.vars);
        solver.install(
            linked,
            BOUNDS,
            Filter { tasks, limit, changes: Vec::new(), sure: Vec::new() },
        )
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        let task = |task: &[Var]| {
            Goal::Compound("task", Goal::vars(task).into_iter().chain([Goal::Anything]).collect())
        };
        let limit = Goal::Compound("limit", vec![Goal::Int(self.limit.clone())]);
        Goal::Compound("cumulative", vec![Goal::chunks(vars, 4, task), Goal::List(vec![limit])])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        let task = |&[start, duration, end, usage]: &[learn::Var; 4]| learn::Task {
            start,
            duration,
            end,
            usage,
        };
        let tasks: Vec<learn::Task> = vars.as_chunks().0.iter().map(task).collect();
        model.cumulative(&tasks, self.limit.small().unwrap_or(i64::MAX));
    }

    fn holds(&self, values: &[IBig]) -> bool {
        let (tasks, limit) = (values.as_chunks().0, self.limit.to_big());
        let steps = |[start, _, end, usage]: &[IBig; 4]| {
            [(start.clone(), usage.clone()), (end.clone(), -usage)]
        };
        let mut changes: Vec<(IBig, IBig)> = tasks.iter().flat_map(steps).collect();
        changes.sort_unstable();
        let mut used = IBig::ZERO;
        tasks.iter().all(|[start, duration, end, usage]| {
            *duration > IBig::ZERO && *usage >= IBig::ZERO && start + duration == *end
        }) && changes.into_iter().all(|(_, change)| {
            used += change;
            used <= limit
        })
    }
}

/// Gives each task an end of its own that fits its start and duration, so that schedules exist.
#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    let mut vars = Vec::new();
    for start in draw.arguments(3) {
        let [duration, usage] = [1, 0].map(|least| draw.seldom_open(least, least + 2));
        vars.extend([start, duration, draw.sum(start, duration), usage]);
    }
    Constraint::global(Cumulative { limit: Int::Small(draw.size as i64), linked: false }, &vars)
}

struct Filter {
    tasks: Box<[[Var; 4]]>,
    limit: Int,
    /// Moments in order, each with the height of the profile from then on.
    changes: Vec<(Int, Int)>,
    /// For each task, the part counted in the profile: from, until, and height.
    sure: Vec<(Int, Int, Int)>,
}

impl Filter {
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

impl Propagator for Filter {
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
            // Only the part of the profile within the task's reach can narrow it.
            let (earliest, latest, room) = (d.low(start), d.high(end), &self.limit - own);
            let first = self.changes.partition_point(|it| it.0 <= earliest).saturating_sub(1);
            let steps = self.changes[first..].windows(2).take_while(|it| it[0].0 < latest);
            for [(from, height), (until, _)] in steps.map(|w| [&w[0], &w[1]]) {
                if from == until {
                    continue;
                }
                if sure_from <= from && until <= sure_until {
                    d.at_most(usage, &(&self.limit - height + own))?;
                } else if *height > room {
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

    fn steps(&self, _: usize) -> usize {
        self.tasks.len() * (16 + self.tasks.len())
    }

    fn cost(&self) -> Cost {
        Cost::Costly
    }
}
