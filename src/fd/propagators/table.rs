//! `tuples_in`: the variables equal one row of a table. Domain consistent.
//!
//! Simple tabular reduction: rows that no longer fit move behind a backtrackable count, and only
//! the columns whose domains have changed are tested.

use std::sync::Arc;

use super::support::Support;
use super::{Cost, Propagator, Status};
use crate::fd::store::{ANY, Cell, Outcome, Store, require};
use crate::fd::{Constraint, Int, Solver, Var};

/// Stands for a size that says nothing about change.
const UNKNOWN: u64 = u64::MAX;

/// Posts a table of one column or more.
pub fn post(solver: &mut Solver, cells: Arc<[Int]>, constraint: Constraint) -> Outcome {
    let vars = &constraint.vars;
    let first_place = |x: &Var| vars.iter().position(|y| y == x).unwrap_or(0);
    let twins: Vec<usize> = vars.iter().map(first_place).collect();
    let agrees = |row: &[Int]| row.iter().zip(&twins).all(|(value, &twin)| *value == row[twin]);
    let numbered = (0..).step_by(vars.len()).zip(cells.chunks(vars.len()));
    let rows: Box<[usize]> = numbered.filter(|(_, row)| agrees(row)).map(|(at, _)| at).collect();
    let store = &mut solver.store;
    let column = |&x| Column { x, size: store.new_cell(UNKNOWN), support: Support::default() };
    let columns = vars.iter().map(column).collect();
    let live = store.new_cell(rows.len() as u64);
    solver.install(constraint, ANY, Table { cells, rows, live, columns })
}

struct Column {
    x: Var,
    /// The size of the domain when the rows were last tested against it.
    size: Cell,
    support: Support,
}

struct Table {
    cells: Arc<[Int]>,
    /// Where each row starts; the first `live` still fit.
    rows: Box<[usize]>,
    live: Cell,
    columns: Box<[Column]>,
}

impl Propagator for Table {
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
