//! `hornbill sat`: stands in for `minisat`, with the same result file and exit statuses.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use flate2::bufread::MultiGzDecoder;
use hornbill::tooling::sat::{Fault, Formula, Verdict};
use memory_stats::memory_stats;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::minisat_options::Settings;

const MALFORMED: i32 = 3;
const SATISFIABLE: i32 = 10;
const UNSATISFIABLE: i32 = 20;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// How often the memory in use is measured, which takes far longer than a step of the search.
const MEMORY_PERIOD: Duration = Duration::from_millis(20);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub struct Options {
    /// Standard input if absent.
    pub problem: Option<PathBuf>,
    pub result: Option<PathBuf>,
    pub settings: Settings,
}

pub fn solve(Options { problem, result, settings }: Options) -> Result<i32> {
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
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    let verdict = match &result {
        Some(path) if problem.as_deref().is_some_and(|problem| is_same_file(problem, path)) => {
            bail!("the result would overwrite {name}")
        }
        Some(path) => solve_into(&formula, settings, path)
            .with_context(|| format!("cannot write {}", path.display()))?,
        None => search(&formula, settings, &mut io::sink())?,
    };
    let (verdict, status) = match verdict {
        Verdict::Satisfiable => ("SATISFIABLE", SATISFIABLE),
        Verdict::Unsatisfiable => ("UNSATISFIABLE", UNSATISFIABLE),
        Verdict::Stopped => ("INDETERMINATE", 0),
    };
    writeln!(io::stdout(), "{verdict}")?;
    Ok(status)
}

/// The bytes of a file or of standard input, unpacked if they are gzip.
fn read(path: Option<&Path>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match path {
        Some(path) => File::open(path)?.read_to_end(&mut bytes)?,
        None => io::stdin().read_to_end(&mut bytes)?,
    };
    if !bytes.starts_with(GZIP_MAGIC) {
        return Ok(bytes);
    }
    let mut unpacked = Vec::new();
    MultiGzDecoder::new(&bytes[..]).read_to_end(&mut unpacked).map(|_| unpacked)
}

/// Solves until a signal or a limit stops it.
fn search(formula: &Formula, settings: Settings, result: &mut dyn Write) -> io::Result<Verdict> {
    let Settings { tuning, cpu_limit, memory_limit } = settings;
    let mut next_measurement = Duration::ZERO;
    let mut is_out_of_memory = |limit, now| {
        let is_due = now >= next_measurement;
        if is_due {
            next_measurement = now + MEMORY_PERIOD;
        }
        is_due && memory_stats().is_some_and(|used| used.physical_mem > limit)
    };
    let should_stop = |cpu_time| {
        INTERRUPTED.load(Ordering::Relaxed)
            || cpu_limit.is_some_and(|limit| cpu_time >= limit)
            || memory_limit.is_some_and(|limit| is_out_of_memory(limit, cpu_time))
    };
    formula.solve(tuning, should_stop, result)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && one.canonicalize().ok() == other.canonicalize().ok()
}

/// Opens the file first, so that a bad name does not cost a long search.
fn solve_into(formula: &Formula, settings: Settings, path: &Path) -> io::Result<Verdict> {
    let mut file = BufWriter::new(File::create(path)?);
    let verdict = search(formula, settings, &mut file)?;
    file.flush().map(|()| verdict)
}
