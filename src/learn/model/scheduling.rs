//! Tasks that share machines and resources, and rectangles that share a plane.
//!
//! Two tasks that cannot overlap get a truth value for their order. Those are what the search
//! decides and learns about, as an order stays meaningful when all the times shift.

use super::Model;
use crate::learn::literal::Var;
use crate::learn::propagators::{Load, NoOverlap, Overload, Span, Timetable};

/// With more tasks than this on a machine, their pairs get no truth values.
const MAX_ORDERED: usize = 150;
/// The check of windows takes quadratic time, and is not made for more tasks than this.
const MAX_CHECKED: usize = 200;
/// With more boxes than this, their pairs get no truth values.
const MAX_PARTED: usize = 100;
/// The usages of all the tasks must add up within 64 bits.
const MAX_CAPACITY: i64 = 1 << 36;

/// Other constraints must say that the start and the duration add up to the end.
#[derive(Clone, Copy)]
pub struct Task {
    pub start: Var,
    pub duration: Var,
    pub end: Var,
    pub usage: Var,
}

impl Model {
    /// Whether `x` is the start of a task whose order with others has no truth values.
    pub(in crate::learn) fn shares_resource(&self, x: Var) -> bool {
        self.domains[x.index()].shares_resource
    }

    /// Tasks, each a start and a length that is not negative, do not overlap.
    pub fn serialized(&mut self, tasks: &[(Var, i64)]) {
        if tasks.len() > MAX_ORDERED {
            let usage = self.constant(1);
            let span = |&(start, offset): &(Var, i64)| Span { start, end: start, offset, usage };
            return self.timetable(tasks.iter().map(span).collect(), 1);
        }
        for (at, &(x, x_length)) in tasks.iter().enumerate() {
            for &(y, y_length) in &tasks[..at] {
                let x_is_first = self.new_lit();
                self.precedes(x_is_first, x, x_length, y);
                self.precedes(!x_is_first, y, y_length, x);
                self.ordered.insert((self.origin(x).0, self.origin(y).0));
            }
        }
        self.check_machine(tasks);
    }

    /// Adds the check that tasks which cannot overlap fit in each window together.
    pub(super) fn check_machine(&mut self, tasks: &[(Var, i64)]) {
        let load = |&(start, length): &(Var, i64)| Load { start, length, energy: length };
        self.check_windows(tasks.iter().map(load).collect(), 1);
    }

    fn check_windows(&mut self, mut tasks: Vec<Load>, capacity: i64) {
        tasks.retain(|task| task.energy > 0);
        let is_modest = tasks.iter().all(|task| task.energy < 1 << 52);
        if is_modest && capacity > 0 && (3..=MAX_CHECKED).contains(&tasks.len()) {
            self.add_propagator(Overload { tasks, capacity });
        }
    }

    fn timetable(&mut self, mut tasks: Vec<Span>, capacity: i64) {
        tasks.sort_by_key(|task| -self.bounds(task.usage).0);
        tasks.iter().for_each(|task| self.domains[task.start.index()].shares_resource = true);
        self.add_propagator(Timetable { tasks, capacity });
    }

    /// The tasks that run at any moment use at most the capacity. No usage may be negative.
    pub fn cumulative(&mut self, tasks: &[Task], capacity: i64) {
        if !(0..=MAX_CAPACITY).contains(&capacity) {
            return;
        }
        let length = |task: &Task| self.bounds(task.duration).0.max(0);
        let usage = |task: &Task| self.bounds(task.usage).0;
        let load = |task: &Task| Load {
            start: task.start,
            length: length(task),
            energy: length(task).saturating_mul(usage(task)),
        };
        let loads = tasks.iter().map(load).collect();
        // No two of the tasks that take more than half of the capacity can overlap.
        let heavy = || tasks.iter().filter(|task| 2 * usage(task) > capacity && length(task) > 0);
        let machine: Vec<(Var, i64)> = heavy().map(|task| (task.start, length(task))).collect();
        let is_plain =
            |task: &Task| self.value(task.duration).is_some() && self.value(task.usage).is_some();
        let fits = |task: &&Task| is_plain(task) && usage(task) <= capacity;
        if heavy().filter(fits).count() == tasks.len() {
            return self.serialized(&machine);
        }
        let span = |&Task { start, duration, end, usage }: &Task| match self.value(duration) {
            Some(offset) => Span { start, end: start, offset, usage },
            None => Span { start, end, offset: 0, usage },
        };
        self.timetable(tasks.iter().map(span).collect(), capacity);
        self.check_windows(loads, capacity);
        self.check_machine(&machine);
    }

    /// Boxes, each a start and a length along each axis, are apart along at least one axis.
    pub fn disjoint(&mut self, boxes: &[&[[Var; 2]]]) {
        if boxes.len() > MAX_PARTED {
            self.add_propagator(NoOverlap { boxes: boxes.iter().map(|it| it.to_vec()).collect() });
        } else {
            (0..boxes.len())
                .for_each(|at| boxes[..at].iter().for_each(|b| self.part(boxes[at], b)));
        }
        if boxes.first().is_some_and(|first| first.len() == 2) {
            self.project(boxes, 0);
            self.project(boxes, 1);
        }
    }

    fn part(&mut self, a: &[[Var; 2]], b: &[[Var; 2]]) {
        let mut ways = Vec::new();
        for (p, q) in a.iter().zip(b).flat_map(|(p, q)| [(p, q), (q, p)]) {
            let way = self.new_lit();
            self.at_most_iff(way, &[(1, p[0]), (1, p[1]), (-1, q[0])], 0);
            ways.push(way);
        }
        self.clause(ways);
    }

    /// The rectangles that any line across one axis meets must fit along the other.
    fn project(&mut self, boxes: &[&[[Var; 2]]], axis: usize) {
        let (mut tasks, mut low, mut high) = (Vec::new(), i64::MAX, i64::MIN);
        for sides in boxes {
            let ([start, length], [across, usage]) = (sides[axis], sides[1 - axis]);
            let shortest = self.bounds(length).0;
            if shortest > 0 && self.bounds(usage).0 > 0 {
                low = low.min(self.bounds(across).0);
                high = high.max(self.bounds(across).1 + self.bounds(usage).1);
                tasks.push(Task { start, duration: self.constant(shortest), end: start, usage });
            }
        }
        if tasks.len() > 2 {
            self.cumulative(&tasks, high - low);
        }
    }
}
