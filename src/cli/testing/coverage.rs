//! `hornbill test --coverage`: reports which clauses the tests of all files together left untried.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hornbill::tooling::path_name;
use hornbill::tooling::toplevel::{CoverageReport, Session};

use crate::cli::arguments::has_extension;

/// The path without links, in the form that a session gives it.
fn canonical(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).map(|it| path_name(it).into())
}

/// What a session has covered of the program's files. The tests, a page's examples and whatever a
/// test wrote itself are left out.
pub fn take(session: &mut Session, folder: &Path, scratch: &Path) -> Result<CoverageReport> {
    let (here, scratch) = (canonical(Path::new("."))?, canonical(scratch)?);
    let folder = canonical(folder)?;
    let root = folder.ancestors().last().unwrap_or(&folder);
    let mut report = session.take_coverage();
    report.relocate(|name| {
        // The session sees the whole file system as if it lay under its scratch folder.
        let seen = Some(Path::new(name)).filter(|path| path.is_absolute())?;
        let real = match seen.strip_prefix(&scratch) {
            Ok(_) if seen.exists() => return None,
            Ok(rest) => root.join(rest),
            Err(_) => seen.to_owned(),
        };
        let real = canonical(&real).ok().filter(|path| !has_extension(path, &["plt"]))?;
        Some([&*real, real.strip_prefix(&here).unwrap_or(&real)].map(path_name))
    });
    Ok(report)
}

/// Writes the report on `out`, and the tracefile at `lcov`.
pub fn write(report: &CoverageReport, out: &mut impl Write, lcov: &Path) -> Result<()> {
    writeln!(out, "{}", report.text())?;
    fs::write(lcov, report.lcov()).with_context(|| format!("cannot write {}", lcov.display()))
}
