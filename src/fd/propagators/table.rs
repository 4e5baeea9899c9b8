//! `tuples_in`: the variables equal one row of a table. Domain consistent.
//!
//! Simple tabular reduction: rows that no longer fit move behind a backtrackable count, and only
//! the columns whose domains have changed are tested.

use std::sync::Arc;

use super::support::Support;
use super::{Cost, Propagator, Status};
use crate::fd::store::{ANY, Cell, Outcome, Store, require};
use crate::fd::{Constraint, Global, Goal, Int, Solver, Var};
use crate::learn;

/// Stands for a size that says nothing about change.
const UNKNOWN: u64 = u64::MAX;

/// The rows of a table of one column or more, one after the other.
#[derive(Debug)]
pub struct Table(pub Arc<[Int]>);

impl Global for Table {
    fn post(&self, solver: &mut Solver, constraint: Constraint) -> Outcome {
        let (vars, cells) = (&constraint.vars, self.0.clone());
        let first_place = |x: &Var| vars.iter().position(|y| y == x).unwrap_or(0);
        let twins: Vec<usize> = vars.iter().map(first_place).collect();
        let agrees = |row: &[Int]| row.iter().zip(&twins).all(|(value, &twin)| *value == row[twin]);
        let numbered = (0..).step_by(vars.len()).zip(cells.chunks(vars.len()));
        let rows: Box<[usize]> =
            numbered.filter(|(_, row)| agrees(row)).map(|(at, _)| at).collect();
        let store = &mut solver.store;
        let column = |&x| Column { x, size: store.new_cell(UNKNOWN), support: Support::default() };
        let columns = vars.iter().map(column).collect();
        let live = store.new_cell(rows.len() as u64);
        solver.install(constraint, ANY, Filter { cells, rows, live, columns })
    }

    fn goal(&self, vars: &[Var], domains: &Store) -> Goal {
        let fits = |row: &&[Int]| row.iter().zip(vars).all(|(value, &x)| domains.has(x, value));
        let row = |row: &[Int]| Goal::List(row.iter().cloned().map(Goal::Int).collect());
        let rows = self.0.chunks(vars.len()).filter(fits).map(row).collect();
        Goal::Compound("tuples_in", vec![Goal::List(vec![Goal::list(vars)]), Goal::List(rows)])
    }

    fn teach(&self, vars: &[learn::Var], model: &mut learn::Model) {
        // The learner's variables never reach the stand-in for a big value.
        let cells: Vec<i64> =
            self.0.iter().map(|value| value.small().unwrap_or(i64::MAX)).collect();
        model.table(vars, cells.chunks(vars.len()));
    }

    fn outputs(&self, is_fixed: &[bool]) -> Vec<usize> {
        let (inputs, mut outputs): (Vec<usize>, Vec<usize>) =
            (0..is_fixed.len()).partition(|&column| is_fixed[column]);
        let by_inputs = |a: &&[Int], b: &&[Int]| {
            inputs.iter().map(|&at| &a[at]).cmp(inputs.iter().map(|&at| &b[at]))
        };
        let mut rows: Vec<&[Int]> = self.0.chunks(is_fixed.len()).collect();
        rows.sort_unstable_by(by_inputs);
        for pair in rows.windows(2).filter(|pair| by_inputs(&pair[0], &pair[1]).is_eq()) {
            outputs.retain(|&column| pair[0][column] == pair[1][column]);
        }
        outputs
    }

    fn holds(&self, values: &[dashu_int::IBig]) -> bool {
        let values: Vec<Int> = values.iter().cloned().map(Int::from).collect();
        self.0.chunks(values.len()).any(|row| row == values)
    }
}

#[cfg(test)]
pub fn sample(draw: &mut crate::fd::tests::Draw) -> Constraint {
    let cells = (0..12 * draw.size).map(|_| draw.value()).collect();
    Constraint::global(Table(cells), &draw.arguments(draw.size))
}

struct Column {
    x: Var,
    /// The size of the domain when the rows were last tested against it.
    size: Cell,
    support: Support,
}

struct Filter {
    cells: Arc<[Int]>,
    /// Where each row starts; the first `live` still fit.
    rows: Box<[usize]>,
    live: Cell,
    columns: Box<[Column]>,
}

impl Propagator for Filter {
    fn propagate(&mut self, d: &mut Store) -> Outcome<Status> {
        let mut live = d.get(self.live) as usize;
        for (place, column) in self.columns.iter().enumerate() {
            if d.get(column.size) == d.count(column.x) && d.get(column.size) != UNKNOWN {
                continue;
            }
            for at in (0..live).rev() {
                if !d.has(column.x, &self.cells[self.rows[at] + place]) {
                    live -= 1;
                    self.rows.swap(at, live);
                }
            }
        }
        require(live > 0)?;
        d.put(self.live, live as u64);
        let mut open = 0;
        for (place, Column { x, size, support }) in self.columns.iter_mut().enumerate() {
            if !d.is_fixed(*x) {
                support.begin(d, *x);
                self.rows[..live].iter().for_each(|row| support.add(&self.cells[row + place]));
                support.apply(d, *x)?;
                open += usize::from(!d.is_fixed(*x));
            }
            if d.get(*size) != d.count(*x) {
                d.put(*size, d.count(*x));
            }
        }
        Status::Stable.unless(open <= 1)
    }

    fn cost(&self) -> Cost {
        Cost::Costly
    }

    fn held_bytes(&self) -> usize {
        size_of_val(&*self.rows) + size_of_val(&*self.cells) / Arc::strong_count(&self.cells)
    }
}
