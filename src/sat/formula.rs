//! Solves a DIMACS file, without an engine.

use std::io;

use super::dimacs::{self, Fault};
use super::{Cnf, Solver, Verdict};

/// The clauses of a DIMACS file.
pub struct Formula(Cnf);

impl Formula {
    /// The formula in a file, and the warnings about it.
    pub fn read(file: &[u8]) -> Result<(Formula, Vec<Fault>), Fault> {
        let (text, ..) = encoding_rs::UTF_8.decode(file);
        dimacs::read(&text).map(|problem| (Formula(problem.cnf), problem.warnings))
    }

    /// Writes MiniSat's result file, and says whether there is a model.
    pub fn solve(&self, result: &mut dyn io::Write) -> io::Result<bool> {
        let mut solver = Solver::default();
        solver.add(&self.0);
        let is_satisfiable = solver.solve(&[], || false) == Verdict::Satisfiable;
        dimacs::write_result(is_satisfiable.then_some(&solver), &self.0, result)?;
        Ok(is_satisfiable)
    }
}
