//! Constraints about the values of many variables, stated over the literals of those values.

use super::Model;
use super::values::Encoding;
use crate::learn::literal::{Lit, Var};
use crate::learn::propagators::{AllDifferent, Arcs, Circuit, Table};

/// One constraint makes at most this many literals for values.
const MAX_NEW_VALUES: i64 = 250_000;
/// With more rows than this, those of a table get no truth values of their own.
const MAX_NAMED_ROWS: usize = 1000;

impl Model {
    /// The encodings of all the variables, unless that would take too many new literals.
    fn encode_all(&mut self, vars: &[Var]) -> Option<Vec<Encoding>> {
        let new = vars.iter().filter(|x| self.domains[x.index()].encoding.is_none());
        let count = new.map(|&x| self.size(x)).fold(0, i64::saturating_add);
        vars.iter().map(|&x| (count <= MAX_NEW_VALUES).then(|| self.encode(x))?).collect()
    }

    pub fn all_different(&mut self, vars: &[Var]) {
        let Some(encodings) = self.encode_all(vars) else {
            // Different integers are the starts of tasks of length 1 that do not overlap.
            let tasks: Vec<(Var, i64)> = vars.iter().map(|&x| (x, 1)).collect();
            return self.serialized(&tasks);
        };
        let mut takers: Vec<(i64, Lit)> =
            encodings.iter().flat_map(|it| it.iter().copied()).collect();
        takers.sort_unstable();
        let by_value = || takers.chunk_by(|a, b| a.0 == b.0);
        let spare = by_value().count().checked_sub(vars.len());
        let Some(spare) = spare else { return self.clause([]) };
        for takers in by_value() {
            let lits: Vec<Lit> = takers.iter().map(|&(_, lit)| lit).collect();
            let rows = self.rows.len();
            self.at_most_one(&lits);
            if spare == 0 {
                self.clause(lits.iter().copied());
                self.rows.truncate(rows);
                self.row_of_lits(&lits, 1, 1);
            }
        }
        // With many values to spare, Hall sets are too rare to look for.
        if vars.len() > 3 && spare < vars.len() {
            let values: Vec<i64> = by_value().map(|takers| takers[0].0).collect();
            let placed =
                |&(value, lit): &(i64, Lit)| (values.partition_point(|&it| it < value), lit);
            let choices = encodings.iter().map(|it| it.iter().map(placed).collect());
            let members = vars.iter().copied().zip(choices).collect();
            self.add_propagator(AllDifferent { values, members });
        }
    }

    /// `count` of the variables equal `value`.
    pub fn count(&mut self, vars: &[Var], value: i64, count: Var) {
        let lits: Vec<Lit> = vars.iter().map(|&x| self.equals(x, value)).collect();
        if let Some((mut terms, constant)) = self.linearise(lits.into_iter().map(|lit| (1, lit))) {
            terms.push((-1, count));
            self.equal(Lit::TRUE, &terms, -constant);
        }
    }

    /// `value` is the item at `index`, counting from 1.
    pub fn element(&mut self, index: Var, items: &[Var], value: Var) {
        self.clause([index.at_least(1)]);
        self.clause([index.at_most(items.len() as i64)]);
        let choice = |(place, &item): (i64, &Var)| (self.equals(index, place), item);
        let mut choices: Vec<(Lit, Var)> = (1..).zip(items).map(choice).collect();
        choices.retain(|&(lit, _)| lit != Lit::FALSE);
        let constant = |&(lit, item): &(Lit, Var)| Some((self.value(item)?, lit));
        if let Some(options) = choices.iter().map(constant).collect() {
            return self.select(options, value);
        }
        for &(lit, item) in &choices {
            self.equal(lit, &[(1, item), (-1, value)], 0);
        }
        self.at_most_some(value.side(), choices.iter().map(|&(lit, item)| (lit, item.side())));
        self.at_most_some(-value.side(), choices.iter().map(|&(lit, item)| (lit, -item.side())));
    }

    /// The variables equal one of the rows.
    pub fn table<'a>(&mut self, vars: &[Var], rows: impl Iterator<Item = &'a [i64]>) {
        let fits = |row: &&[i64]| row.iter().zip(vars).all(|(&value, &x)| self.contains(x, value));
        let mut rows: Vec<&[i64]> = rows.filter(fits).collect();
        rows.sort_unstable();
        rows.dedup();
        // A column that tells the rows apart spares each of them a literal of its own.
        let is_key = |&column: &usize| {
            let mut values: Vec<i64> = rows.iter().map(|row| row[column]).collect();
            values.sort_unstable();
            values.windows(2).all(|pair| pair[0] != pair[1])
        };
        let key = (0..vars.len()).find(is_key);
        if key.is_none() && rows.len() > MAX_NAMED_ROWS && self.long_table(vars, &rows) {
            return;
        }
        let choose = |row: &&[i64]| match key {
            Some(column) => self.equals(vars[column], row[column]),
            None => self.new_lit(),
        };
        let chosen: Vec<Lit> = rows.iter().map(choose).collect();
        let known = self.rows.len();
        self.clause(chosen.iter().copied());
        self.rows.truncate(known);
        self.row_of_lits(&chosen, 1, 1);
        for (column, &x) in vars.iter().enumerate() {
            self.select(
                rows.iter().map(|row| row[column]).zip(chosen.iter().copied()).collect(),
                x,
            );
        }
    }

    /// States a table of rows that fit the domains by a propagator. Tells whether it could.
    pub(in crate::learn) fn long_table(&mut self, vars: &[Var], rows: &[&[i64]]) -> bool {
        let Some(encodings) = self.encode_all(vars) else { return false };
        let (mut lits, mut cells) = (Vec::new(), vec![0; rows.len() * vars.len()]);
        for (column, encoding) in encodings.iter().enumerate() {
            for (row, cells) in rows.iter().zip(cells.chunks_mut(vars.len())) {
                cells[column] =
                    (lits.len() + encoding.partition_point(|it| it.0 < row[column])) as u32;
            }
            lits.extend(encoding.iter().map(|&(_, lit)| lit));
        }
        self.bytes += 2 * size_of_val(&cells[..]);
        self.add_propagator(Table::new(lits, cells, vars.len()));
        true
    }

    /// Going from each position to the one it holds, counting from 1, is one tour. Unless it
    /// `visits_all`, a position may stay out of it by holding its own number.
    pub fn circuit(&mut self, successors: &[Var], visits_all: bool) {
        let (mut arcs, mut is_visited, size) = (Arcs::new(), Vec::new(), successors.len() as i64);
        let Some(encodings) = self.encode_all(successors) else { return };
        for ((own, &x), encoding) in (1..).zip(successors).zip(encodings) {
            self.clause([x.at_least(1)]);
            self.clause([x.at_most(size)]);
            let others =
                encoding.iter().filter(|&&(value, _)| value != own && (1..=size).contains(&value));
            arcs.push(others.map(|&(value, lit)| (value as usize - 1, lit)).collect());
            is_visited.push(!self.equals(x, own));
        }
        self.all_different(successors);
        if visits_all && size > 1 {
            is_visited.iter().for_each(|&lit| self.clause([lit]));
            self.circuits.push(arcs.clone());
        }
        self.add_propagator(Circuit { arcs, is_visited });
    }

    /// The first of each pair, taken in order, are lexicographically at most the second.
    pub fn lex(&mut self, pairs: impl Iterator<Item = (Var, Var)>) {
        let mut is_tied = Lit::TRUE;
        for (x, y) in pairs {
            self.precedes(is_tied, x, 0, y);
            let (is_less, stays_tied) = (self.new_lit(), self.new_lit());
            self.at_most_iff(is_less, &[(1, x), (-1, y)], -1);
            self.clause([!is_tied, is_less, stays_tied]);
            is_tied = stays_tied;
        }
    }
}
