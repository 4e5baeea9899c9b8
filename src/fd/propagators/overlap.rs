//! `serialized` and `disjoint2`: boxes in one or two dimensions do not overlap.
//!
//! Two boxes are apart when, along some axis, one ends before the other starts. When only one
//! axis is left to part them on, each is kept off the stretch that the other surely covers. Pairs
//! that are surely apart move behind a backtrackable count. In one dimension, the tasks that
//! must lie within a window must also fit in it together.

use super::{Cost, Propagator, Status};
use crate::fd::store::{BOUNDS, Cell, Fail, Outcome, Store, require};
use crate::fd::{Constraint, Global, Goal, Int, Solver, Var};
use crate::learn;

/// A start and a length.
type Extent = [Var; 2];

/// `[start, duration]` for each task.
#[derive(Debug)]
pub struct Serialized;

impl Global for Serialized {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        post(solver, 1, constraint)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        let column = |at: usize| Goal::chunks(vars, 2, |task| Goal::Var(task[at]));
        Goal::Compound("serialized", vec![column(0), column(1)])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        let tasks = vars.as_chunks().0;
        let timed = tasks.iter().map(|&[start, length]| Some((start, model.value(length)?)));
        match timed.collect::<Option<Vec<_>>>() {
            Some(tasks) => model.serialized(&tasks),
            None => model.disjoint(&tasks.chunks(1).collect::<Vec<_>>()),
        }
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        are_apart(values, 1)
    }
}

/// `[x, width, y, height]` for each rectangle.
#[derive(Debug)]
pub struct Disjoint;

impl Global for Disjoint {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        post(solver, 2, constraint)
    }

    fn goal(&self, vars: &[Var], _: &Store) -> Goal {
        let rectangles = Goal::chunks(vars, 4, |sides| Goal::Compound("r", Goal::vars(sides)));
        Goal::Compound("disjoint2", vec![rectangles])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        model.disjoint(&vars.as_chunks().0.chunks(2).collect::<Vec<_>>());
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        are_apart(values, 2)
    }
}

fn are_apart(values: &[dashu_int::IBig], axes: usize) -> bool {
    let extents = values.as_chunks::<2>().0;
    let mut boxes: Vec<_> = extents.chunks(axes).collect();
    boxes.sort_unstable();
    let parted = |i: usize, j: usize| {
        boxes[i].iter().zip(boxes[j]).any(|([a, m], [b, n])| a + m <= *b || b + n <= *a)
    };
    let is_clear = |i: usize| {
        let end = &boxes[i][0][0] + &boxes[i][0][1];
        (i + 1..boxes.len()).take_while(|&j| boxes[j][0][0] < end).all(|j| parted(i, j))
    };
    extents.iter().all(|[_, length]| *length >= 0.into()) && (0..boxes.len()).all(is_clear)
}

#[cfg(test)]
pub fn sample_tasks(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(Serialized, &draw.shuffled(2 * draw.size))
}

#[cfg(test)]
pub fn sample_rectangles(draw: &mut crate::fd::tests::Draw) -> Constraint {
    Constraint::global(Disjoint, &draw.shuffled(4 * draw.size))
}

fn post(solver: &mut Solver, axes: usize, constraint: Constraint) -> Outcome {
    let extents: Box<[Extent]> = constraint.vars.as_chunks().0.into();
    extents.iter().try_for_each(|&[_, length]| solver.store.at_least(length, &Int::ZERO))?;
    let boxes = extents.len() / axes;
    let open = solver.store.new_cell((boxes * boxes.saturating_sub(1) / 2) as u64);
    let overlap = Overlap { extents, axes, pairs: Vec::new(), open, tasks: Vec::new() };
    solver.install(constraint, BOUNDS, overlap)
}

struct Overlap {
    /// The extents of each box in turn.
    extents: Box<[Extent]>,
    axes: usize,
    /// Pairs of boxes, by their first extents; the first `open` may still overlap.
    pairs: Vec<(u32, u32)>,
    open: Cell,
    /// The latest end, earliest start and least length of each task.
    tasks: Vec<(Int, Int, Int)>,
}

fn may_precede(d: &Store, [start, length]: Extent, [next, _]: Extent) -> bool {
    d.low(start) + d.low(length) <= d.high(next)
}

fn must_precede(d: &Store, [start, length]: Extent, [next, _]: Extent) -> bool {
    d.high(start) + d.high(length) <= d.low(next)
}

/// Narrows `a`, given that it lies before or after `b`.
fn keep_off(d: &mut Store, a: Extent, b: Extent) -> Outcome {
    let ([start, length], [other, other_length]) = (a, b);
    let (first, last) = (d.high(other) - d.low(length) + 1, d.low(other) + d.low(other_length) - 1);
    d.exclude_range(start, first, last)?;
    if !may_precede(d, b, a) {
        d.at_most(length, &(d.high(other) - d.low(start)))?;
    }
    Ok(())
}

impl Overlap {
    /// Narrows one pair, and tells whether it is surely apart.
    fn part(&self, d: &mut Store, (i, j): (u32, u32)) -> Outcome<bool> {
        let (mut usable, mut choices) = (None, 0);
        for axis in 0..self.axes {
            let (a, b) = (self.extents[i as usize + axis], self.extents[j as usize + axis]);
            if must_precede(d, a, b) || must_precede(d, b, a) {
                return Ok(true);
            }
            if may_precede(d, a, b) || may_precede(d, b, a) {
                (usable, choices) = (Some((a, b)), choices + 1);
            }
        }
        let (a, b) = usable.ok_or(Fail)?;
        if choices == 1 {
            keep_off(d, a, b)?;
            keep_off(d, b, a)?;
        }
        Ok(false)
    }

    fn check_load(&mut self, d: &Store) -> Outcome {
        let task = |&[start, length]: &Extent| {
            (d.high(start) + d.low(length), d.low(start), d.low(length))
        };
        self.tasks.clear();
        self.tasks.extend(self.extents.iter().map(task));
        self.tasks.sort_unstable();
        for (_, opening, _) in &self.tasks {
            let mut finish = opening.clone();
            for (deadline, _, length) in self.tasks.iter().filter(|task| task.1 >= *opening) {
                finish = finish + length;
                require(finish <= *deadline)?;
            }
        }
        Ok(())
    }
}

impl Propagator for Overlap {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        // The pairs are listed only now, once their memory has been checked against the budget.
        if self.pairs.is_empty() {
            let before = |end: usize| (0..end as u32).step_by(self.axes);
            let pairs_with = |j: u32| before(j as usize).map(move |i| (i, j));
            self.pairs = before(self.extents.len()).flat_map(pairs_with).collect();
        }
        let mut open = d.get(self.open) as usize;
        for at in (0..open).rev() {
            if self.part(d, self.pairs[at])? {
                open -= 1;
                self.pairs.swap(at, open);
            }
        }
        d.put(self.open, open as u64);
        if self.axes == 1 {
            self.check_load(d)?;
        }
        Status::Active.unless(open == 0)
    }

    fn steps(&self, size: usize) -> usize {
        2 * size * size / self.axes
    }

    fn cost(&self) -> Cost {
        Cost::Costly
    }

    fn held_bytes(&self) -> usize {
        4 * (self.extents.len() / self.axes).pow(2)
    }
}
