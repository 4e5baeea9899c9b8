//! `hornbill test`: runs each file in an engine and a scratch folder of its own, several at a time.
//!
//! Invariant: blessing replaces a file whole or not at all, and never records a query that was
//! stopped for its time or its output.

mod coverage;
pub mod diff;
mod junit;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use hornbill::tooling::path_name;
use hornbill::tooling::toplevel::qa::{self, Exchange, Malformed};
use hornbill::tooling::toplevel::{
    Comparison, CoverageReport, Outcome, Session, TRANSCRIPT_LIMIT, Transcript,
};

use super::arguments::has_extension;
use junit::{Suite, Verdict};

/// The name of the test that fails when something outside a file's tests does.
const WHOLE_FILE: &str = "the file";
const EXCERPT_LINES: usize = 10;
const EXCERPT_BYTES: usize = 1000;

pub struct Options {
    pub paths: Vec<PathBuf>,
    pub bless: bool,
    pub timeout: Duration,
    /// Where to write the results as JUnit XML.
    pub junit: Option<PathBuf>,
    /// Where to write the lcov tracefile, if coverage is to be recorded.
    pub coverage: Option<PathBuf>,
}

/// What came of one file.
#[derive(Default)]
struct FileResults {
    passed: usize,
    blessed: usize,
    skipped: usize,
    failed: usize,
    /// What to show of the failures. One report covers all the unit tests of a file.
    reports: Vec<String>,
    /// The errors that were blessed, which are seldom what the author meant to record.
    blessed_errors: Vec<String>,
    /// Each test by name, for JUnit XML.
    cases: Vec<(String, Verdict)>,
    coverage: CoverageReport,
}

impl FileResults {
    fn fail(&mut self, name: &str, report: String) {
        self.failed += 1;
        self.cases.push((name.to_owned(), Verdict::Failed(report.clone())));
        self.reports.push(report);
    }
}

pub fn test(options: &Options) -> Result<i32> {
    let mut files = BTreeSet::new();
    for path in &options.paths {
        if path.is_file() && !has_extension(path, &["qa", "plt", "md"]) {
            bail!("{} is not a .qa, .plt or .md file", path_name(path));
        }
        collect(path, &mut files).with_context(|| format!("cannot read {}", path_name(path)))?;
    }
    let (mut passed, mut blessed, mut failed, mut skipped) = (0, 0, 0, 0);
    let (waiting, (finished, all_results)) = (Mutex::new(files.iter()), mpsc::channel());
    let (mut out, mut suites) = (io::stdout(), Vec::new());
    let mut covered = CoverageReport::default();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(files.len()) {
            let (waiting, finished) = (&waiting, finished.clone());
            let next = move || waiting.lock().ok()?.next();
            let run = move |file: &PathBuf| {
                let started = Instant::now();
                let mut results = run_file(file, options);
                let cases = std::mem::take(&mut results.cases);
                let suite = Suite { path: file.clone(), time: started.elapsed(), cases };
                finished.send((results, suite)).ok()
            };
            scope.spawn(move || std::iter::from_fn(next).try_for_each(run));
        }
        drop(finished);
        all_results.into_iter().try_for_each(|(results, suite): (FileResults, Suite)| {
            suites.push(suite);
            covered.merge(results.coverage);
            (passed, blessed) = (passed + results.passed, blessed + results.blessed);
            (failed, skipped) = (failed + results.failed, skipped + results.skipped);
            results.blessed_errors.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
            results.reports.iter().try_for_each(|failure| writeln!(out, "FAIL {failure}\n"))
        })
    })?;
    if let Some(lcov) = &options.coverage {
        coverage::write(&covered, &mut out, lcov)?;
    }
    if blessed > 0 {
        writeln!(out, "{blessed} blessed")?;
    }
    if skipped > 0 {
        writeln!(out, "{skipped} skipped")?;
    }
    let found_none = passed + blessed + failed + skipped == 0;
    if found_none {
        print_error!("error: found no fixture to run");
    }
    writeln!(out, "{} passed, {failed} failed", passed + blessed)?;
    if let Some(path) = &options.junit {
        suites.sort_by(|a, b| a.path.cmp(&b.path));
        fs::write(path, junit::document(&suites)?)
            .with_context(|| format!("cannot write {}", path_name(path)))?;
    }
    Ok(i32::from(failed > 0 || found_none))
}

/// Adds a file, or the fixtures under a folder. Links to folders are not followed from there.
fn collect(path: &Path, files: &mut BTreeSet<PathBuf>) -> io::Result<()> {
    if !fs::metadata(path)?.is_dir() {
        files.insert(path.to_owned());
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_fixture = has_extension(&entry.path(), &["qa", "plt"]) && entry.path().is_file();
        if !is_hidden && (is_fixture || entry.file_type()?.is_dir()) {
            collect(&entry.path(), files)?;
        }
    }
    Ok(())
}

fn run_file(path: &Path, options: &Options) -> FileResults {
    let mut results = FileResults::default();
    let run = std::panic::AssertUnwindSafe(|| {
        let (whole, scratch) = (fs::canonicalize(path)?, tempfile::tempdir()?);
        // A page's examples are for a reader who is in the project's folder.
        let is_page = has_extension(path, &["md"]);
        let folder = whole.parent().filter(|_| !is_page).unwrap_or(Path::new("."));
        let mut session = Session::for_fixture(folder, scratch.path(), options.timeout)?;
        if options.coverage.is_some() {
            session.start_coverage();
        }
        if has_extension(path, &["plt"]) {
            run_unit_tests(&mut session, path, &whole, &mut results);
        } else {
            let text = fs::read_to_string(path)?;
            let steps = if is_page { qa::parse_page(&text) } else { qa::parse_transcript(&text) };
            let steps = steps.map_err(|Malformed(line, why)| anyhow!("line {line}: {why}"))?;
            if steps.is_empty() && !is_page {
                bail!("it holds no query");
            }
            run_steps(&mut session, path, &text, steps, options, &mut results)?;
        }
        if options.coverage.is_some() {
            results.coverage = coverage::take(&mut session, folder, scratch.path())?;
        }
        Ok(())
    });
    let done =
        std::panic::catch_unwind(run).unwrap_or_else(|_| Err(anyhow!("the engine panicked")));
    if let Err(error) = done {
        results.fail(WHOLE_FILE, format!("{}: {error:#}", path_name(path)));
    }
    results
}

/// Each test counts. So does, as one failure, whatever goes wrong outside the tests.
fn run_unit_tests(session: &mut Session, path: &Path, whole: &Path, results: &mut FileResults) {
    let (outcome, counts) = session.run_unit_tests(&path_name(whole));
    (results.passed, results.skipped) = (counts.passed, counts.skipped);
    let was_cut_short = !matches!(outcome, Outcome::Succeeded | Outcome::Failed);
    let failed = counts.failed + usize::from(was_cut_short);
    if failed > 0 || outcome == Outcome::Failed || session.message_counts().errors > 0 {
        results.fail(
            WHOLE_FILE,
            format!("{}\n{}", path_name(path), excerpt(&session.take_transcript())),
        );
        results.failed = failed.max(1);
    } else if counts.passed + counts.skipped == 0 {
        results.fail(WHOLE_FILE, format!("{}: it holds no test", path_name(path)));
    }
    if counts.failed > 0 && !was_cut_short {
        // The failing tests account for the report.
        results.cases.clear();
    }
    for (name, has_passed) in session.unit_test_results() {
        let verdict = match has_passed {
            Some(true) => Verdict::Passed,
            Some(false) => Verdict::Failed(results.reports.concat()),
            None => Verdict::Skipped,
        };
        results.cases.push((name, verdict));
    }
}

/// What to show of a transcript: all of it, or its start if it overflowed.
fn excerpt(Transcript { text, is_truncated }: &Transcript) -> String {
    if !is_truncated {
        return text.trim_end().to_owned();
    }
    let start = text[..text.floor_char_boundary(EXCERPT_BYTES)].split_inclusive('\n');
    let start: String = start.take(EXCERPT_LINES).collect();
    format!("wrote more than {} MB, starting with:\n{}", TRANSCRIPT_LIMIT >> 20, start.trim_end())
}

fn run_steps(
    session: &mut Session,
    path: &Path,
    text: &str,
    steps: Vec<Exchange>,
    options: &Options,
    results: &mut FileResults,
) -> Result<()> {
    let (mut changes, mut errors) = (Vec::new(), Vec::new());
    for step in steps {
        let (line, query, place) = match step {
            Exchange::Ask { line, query, expected } => (line, query, expected),
            Exchange::Load { line, program } => {
                let first_line = program.lines().next().and_then(|first| first.strip_prefix("% "));
                let given = first_line.filter(|name| name.ends_with(".pl")).map(str::to_owned);
                let name = given.unwrap_or_else(|| format!("{}:{line}", path_name(path)));
                let before = session.message_counts().errors;
                session.consult_text(&name, &program);
                let said = session.take_transcript();
                if session.message_counts().errors > before || said.is_truncated {
                    results.fail(&name, format!("{name}\n{}", excerpt(&said)));
                }
                continue;
            }
        };
        let Comparison { expected, actual, ending, transcript } =
            session.compare(&query, text, place.clone());
        let name = format!("line {line}: {}", query.lines().next().unwrap_or_default());
        let heading = format!("{}:{line}\n?- {query}", path_name(path));
        if transcript.is_truncated {
            results.fail(&name, format!("{heading}\n{}", excerpt(&transcript)));
            continue;
        }
        if ending == Outcome::TimedOut {
            results.fail(&name, format!("{heading}\ntimed out after {:?}", options.timeout));
        } else if expected.allow(&actual) {
            results.passed += 1;
            results.cases.push((name, Verdict::Passed));
        } else if options.bless {
            if let Some(error) = actual.0.iter().find(|line| line.starts_with("error: ")) {
                errors.push(format!("{}: `{query}` now expects {error}", path_name(path)));
            }
            changes.push((place, actual.0));
            results.cases.push((name, Verdict::Passed));
        } else {
            results.fail(&name, format!("{heading}\n{}", diff::diff(&expected, &actual)));
        }
    }
    if !changes.is_empty() {
        replace(path, text, &qa::rewritten(text, &changes)).context("cannot bless it")?;
        (results.blessed, results.blessed_errors) = (changes.len(), errors);
    }
    Ok(())
}

fn replace(path: &Path, old: &str, new: &str) -> Result<()> {
    let path = fs::canonicalize(path)?;
    if fs::read_to_string(&path)? != old {
        bail!("it was changed while it ran");
    }
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(new.as_bytes())?;
    draft.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
