//! The variables equal one row of a table. Domain consistent.
//!
//! A value goes when each row that has it has lost another value, and those are the reason. This is
//! for tables so long that a truth value for each row would swamp the search.

use super::Propagator;
use crate::learn::literal::{Lit, Side};
use crate::learn::trail::{Outcome, Trail};

pub struct Table {
    /// For each value of each column, the literal that it is taken.
    lits: Vec<Lit>,
    /// The rows, one after the other, as places in `lits`.
    cells: Vec<u32>,
    width: usize,
    /// For each of `lits`, the rows that have it.
    holders: Vec<Vec<u32>>,
}

impl Table {
    pub fn new(lits: Vec<Lit>, cells: Vec<u32>, width: usize) -> Table {
        let mut holders = vec![Vec::new(); lits.len()];
        for (row, values) in (0..).zip(cells.chunks(width)) {
            values.iter().for_each(|&value| holders[value as usize].push(row));
        }
        Table { lits, cells, width, holders }
    }

    fn row(&self, row: u32) -> impl Iterator<Item = usize> + Clone {
        self.cells[row as usize * self.width..][..self.width].iter().map(|&it| it as usize)
    }

    /// A few lost values, among which is one of each of these rows.
    fn blame(&self, rows: &[u32], is_lost: &[bool]) -> Vec<Lit> {
        let (mut is_blamed, mut causes) = (vec![false; self.lits.len()], Vec::new());
        for mut values in rows.iter().map(|&row| self.row(row)) {
            if !values.clone().any(|it| is_blamed[it])
                && let Some(lost) = values.find(|&it| is_lost[it])
            {
                is_blamed[lost] = true;
                causes.push(!self.lits[lost]);
            }
        }
        causes
    }
}

impl Propagator for Table {
    fn watched(&self) -> Vec<Side> {
        self.lits.iter().map(|lit| -lit.side).collect()
    }

    fn propagate(&self, trail: &mut Trail) -> Outcome {
        let is_lost: Vec<bool> = self.lits.iter().map(|&lit| trail.is_false(lit)).collect();
        let mut is_settled = is_lost.clone();
        trail.work += 10 + self.lits.len() as u64;
        for (value, rows) in self.holders.iter().enumerate() {
            if is_settled[value] {
                continue;
            }
            let support = rows.iter().position(|&row| !self.row(row).any(|it| is_lost[it]));
            trail.work += support.unwrap_or(2 * rows.len()) as u64;
            match support {
                Some(at) => self.row(rows[at]).for_each(|it| is_settled[it] = true),
                None => trail.infer(!self.lits[value], self.blame(rows, &is_lost))?,
            }
        }
        Ok(())
    }

    fn is_costly(&self) -> bool {
        true
    }
}
