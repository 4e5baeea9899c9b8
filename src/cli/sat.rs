//! `hornbill sat`: stands in for `minisat`, with the same result file and exit statuses.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use hornbill::tooling::sat::{Fault, Formula};

const MALFORMED: i32 = 3;
const SATISFIABLE: i32 = 10;
const UNSATISFIABLE: i32 = 20;

pub struct Options {
    /// Standard input if absent.
    pub problem: Option<PathBuf>,
    pub result: Option<PathBuf>,
}

pub fn solve(Options { problem, result }: Options) -> Result<i32> {
    let name = problem.as_deref().unwrap_or(Path::new("standard input")).display();
    let report = |level, Fault { line, cause }| print_error!("{level}: {name}:{line}: {cause}");
    let bytes = read(problem.as_deref()).with_context(|| format!("cannot read {name}"))?;
    let (formula, warnings) = match Formula::read(&bytes) {
        Ok(read) => read,
        Err(fault) => {
            report("error", fault);
            return Ok(MALFORMED);
        }
    };
    drop(bytes);
    warnings.into_iter().for_each(|fault| report("warning", fault));
    let is_satisfiable = match &result {
        Some(path) if problem.as_deref().is_some_and(|problem| is_same_file(problem, path)) => {
            bail!("the result would overwrite {name}")
        }
        Some(path) => solve_into(&formula, path)
            .with_context(|| format!("cannot write {}", path.display()))?,
        None => formula.solve(&mut io::sink())?,
    };
    let (verdict, status) = if is_satisfiable {
        ("SATISFIABLE", SATISFIABLE)
    } else {
        ("UNSATISFIABLE", UNSATISFIABLE)
    };
    writeln!(io::stdout(), "{verdict}")?;
    Ok(status)
}

fn read(path: Option<&Path>) -> io::Result<Vec<u8>> {
    let Some(path) = path else {
        let mut bytes = Vec::new();
        return io::stdin().read_to_end(&mut bytes).map(|_| bytes);
    };
    fs::read(path)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && one.canonicalize().ok() == other.canonicalize().ok()
}

/// Opens the file first, so that a bad name does not cost a long search.
fn solve_into(formula: &Formula, path: &Path) -> io::Result<bool> {
    let mut file = BufWriter::new(File::create(path)?);
    let is_satisfiable = formula.solve(&mut file)?;
    file.flush().map(|()| is_satisfiable)
}
