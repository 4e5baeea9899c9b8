//! Solves a DIMACS file, without an engine.

use std::io;
use std::time::Duration;

use batsat::SolverOpts;

use super::dimacs::{self, Fault};
use super::{Cnf, Solver, Verdict};
use crate::host::{Host, SystemHost};

/// The clauses of a DIMACS file.
pub struct Formula(Cnf);

impl Formula {
    /// The formula in a file, and the warnings about it.
    pub fn read(file: &[u8]) -> Result<(Formula, Vec<Fault>), Fault> {
        let (text, ..) = encoding_rs::UTF_8.decode(file);
        dimacs::read(&text).map(|problem| (Formula(problem.cnf), problem.warnings))
    }

    /// Searches for a model, and writes MiniSat's result file. Every so often it gives `should_stop`
    /// the processor time that the process has used.
    pub fn solve(
        &self,
        tuning: SolverOpts,
        mut should_stop: impl FnMut(Duration) -> bool,
        result: &mut dyn io::Write,
    ) -> io::Result<Verdict> {
        let (mut solver, host) = (Solver::new(tuning), SystemHost::new());
        solver.add(&self.0);
        let verdict = solver.solve(&[], || should_stop(host.process_cpu_time()));
        match verdict {
            Verdict::Satisfiable => dimacs::write_result(Some(&solver), &self.0, result)?,
            Verdict::Unsatisfiable => dimacs::write_result(None, &self.0, result)?,
            Verdict::Stopped => result.write_all(b"INDET\n")?,
        }
        Ok(verdict)
    }
}
