//! `element`: the value is the item at the index, counting from 1. Domain consistent.

use super::support::Support;
use super::{Propagator, Status, channel};
use crate::fd::store::{ANY, Outcome, Store};
use crate::fd::{Constraint, Global, Goal, Int, Solver, Var};
use crate::learn;

/// `[index, value, items...]`.
#[derive(Debug)]
pub struct Element;

impl Global for Element {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let (index, value) = (constraint.vars[0], constraint.vars[1]);
        let items: Box<[Var]> = constraint.vars[2..].into();
        solver.store.narrow(index, 1, items.len() as i64)?;
        let repeats = index == value || items.contains(&index) || items.contains(&value);
        let (support, places) = (Support::default(), Vec::new());
        let windows = |&x: &Var| {
            solver.store.narrow_bounds(x).map_or(USUAL_WINDOWS, |(min, max)| 1 + (max - min) / 64)
        };
        let steps = 2 + items.iter().map(windows).sum::<i64>() as usize;
        let filter = Filter { index, value, items, repeats, support, places, steps };
        solver.install(constraint, ANY, filter)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        Goal::Compound(
            "element",
            vec![Goal::Var(vars[0]), Goal::list(&vars[2..]), Goal::Var(vars[1])],
        )
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        model.element(vars[0], &vars[2..], vars[1]);
    }

    fn outputs(&self, is_fixed: &[bool]) -> Vec<usize> {
        if is_fixed[0] && !is_fixed[2..].contains(&false) { vec![1] } else { Vec::new() }
    }

    fn holds_at_least_values(&self, is_fixed: &[bool]) -> bool {
        is_fixed[0]
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        usize::try_from(&values[0] - 1).is_ok_and(|at| values[2..].get(at) == Some(&values[1]))
    }
}

#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(Element, &draw.arguments(draw.size + 2))
}

struct Filter {
    index: Var,
    value: Var,
    items: Box<[Var]>,
    /// The index or the value also stands elsewhere, so that one pass may not be enough.
    repeats: bool,
    support: Support,
    places: Vec<i64>,
    steps: usize,
}

/// A run reads each item 64 values at a time. This is the guess for one that has no close bounds yet.
const USUAL_WINDOWS: i64 = 4;

impl Propagator for Filter {
    fn steps(&self, _: usize) -> usize {
        self.steps
    }

    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let Filter { index, value, repeats, .. } = *self;
        if !d.is_fixed(index) {
            self.narrow(d)?;
        }
        let status = if repeats { Status::Active } else { Status::Stable };
        let (place, last) = d.bounds(index);
        if place != last {
            return Ok(status);
        }
        let item = self.items[place as usize - 1];
        channel::shift(d, item, value, 0)?;
        status.unless(item == value || d.is_fixed(value))
    }
}

impl Filter {
    fn narrow(&mut self, d: &mut Store) -> Outcome {
        let Filter { index, value, .. } = *self;
        self.places.clear();
        d.push_values(index, &mut self.places);
        self.support.begin(d, value);
        for &place in &self.places {
            let item = self.items[place as usize - 1];
            let known = if item == index { Some(Int::Small(place)) } else { d.value(item) };
            match known {
                _ if index == value && item != index && !d.contains(item, place) => {
                    d.remove(index, place)?;
                }
                Some(known) if d.has(value, &known) => self.support.add(&known),
                None if d.overlap(item, value) => self.support.add_domain(d, item),
                _ => d.remove(index, place)?,
            }
        }
        self.support.apply(d, value)
    }
}
