//! `hornbill test --coverage`: reports which clauses the tests of all files together left untried.

use std::io::Write;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use hornbill::tooling::toplevel::{CoverageReport, Session};

use crate::cli::arguments::has_extension;

/// What a session has covered of the program's files. The tests, a page's examples and whatever a
/// test wrote itself are left out.
pub fn take(session: &mut Session, scratch: &Path) -> Result<CoverageReport> {
    let (here, scratch) = (env::current_dir()?, fs::canonicalize(scratch)?);
    let mut report = session.take_coverage();
    report.relocate(|name| {
        // The session sees the whole file system as if it lay under its scratch folder.
        let seen = Some(Path::new(name)).filter(|path| path.is_absolute())?;
        let real = match seen.strip_prefix(&scratch) {
            Ok(_) if seen.exists() => return None,
            Ok(rest) => Path::new("/").join(rest),
            Err(_) => seen.to_owned(),
        };
        let real = fs::canonicalize(real).ok().filter(|path| !has_extension(path, &["plt"]))?;
        Some([&*real, real.strip_prefix(&here).unwrap_or(&real)].map(|it| it.display().to_string()))
    });
    Ok(report)
}

/// Writes the report on `out`, and the tracefile at `lcov`.
pub fn write(report: &CoverageReport, out: &mut impl Write, lcov: &Path) -> Result<()> {
    writeln!(out, "{}", report.text())?;
    fs::write(lcov, report.lcov()).with_context(|| format!("cannot write {}", lcov.display()))
}
