//! A session for a test: it has no input, and what it writes is kept as a transcript.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use super::compare::Lines;
use super::{Outcome, Paging, Session, qa};
use crate::api::limits::Limits;
use crate::api::{Answer, Engine, Query, Value};
use crate::builtins::system::coverage::CoverageReport;
use crate::host::{Host, SystemHost};
use crate::message::{Messages, Style};
use crate::stream::{Capacity, Role};

/// The most bytes of a transcript that are kept, beyond those that a test expects.
pub const TRANSCRIPT_LIMIT: usize = 8 << 20;

/// The output, answers and messages of a test.
#[derive(Default)]
pub struct Transcript {
    pub text: String,
    /// More was written than is kept.
    pub is_truncated: bool,
}

/// What a fixture's query was to give, and what it gave.
pub struct Comparison {
    pub expected: Lines,
    pub actual: Lines,
    pub ending: Outcome,
    pub transcript: Transcript,
}

/// How many of a file's unit tests came to each end.
#[derive(Clone, Copy, Default)]
pub struct UnitTestCounts {
    pub passed: usize,
    pub failed: usize,
    /// Blocked, marked `fixme`, with a condition that does not hold, or never reached.
    pub skipped: usize,
}

impl Session {
    /// A session that reads files as if it were in `folder`, but makes them under `scratch`. It
    /// stops a goal after `timeout`, or when the transcript is full.
    pub fn for_fixture(folder: &Path, scratch: &Path, timeout: Duration) -> io::Result<Session> {
        let limits = Limits { time: Some(timeout), ..Limits::default() };
        Session::for_fixture_on(Box::new(SystemHost::over(folder, scratch)?), limits)
    }

    /// As [`for_fixture`](Self::for_fixture), with the files of any host.
    pub fn for_fixture_on(host: Box<dyn Host>, limits: Limits) -> io::Result<Session> {
        let mut engine = Engine::boot(host);
        engine.set_limits(limits, None);
        let m = &mut *engine.machine;
        m.state::<Messages>().style = Style::Title;
        let output = m.env.streams.open_memory(&mut m.exec.heap.atoms);
        let input = m.env.streams.open_reader(&mut m.exec.heap.atoms, Box::new(io::empty()));
        m.env.streams.adopt(input, &[Role::UserInput, Role::Input]);
        m.env.streams.adopt(output, &[Role::UserOutput, Role::UserError, Role::Output]);
        let mut session = Session { engine, terminal: None, transcript: Some(output) };
        session.set_flag("verbose", Value::atom("silent")).map_err(io::Error::other)?;
        session.expect_output(0);
        Ok(session)
    }

    /// Runs a query of a fixture's text, whose expected lines stand at `place`.
    pub fn compare(&mut self, query: &str, text: &str, place: Range<usize>) -> Comparison {
        self.expect_output(place.len());
        let expected = Lines::new(&text[place].replace(qa::line_end(text), "\n"));
        let ending = self.ask(query, Paging::AtMost(expected.answers_wanted()));
        let transcript = self.take_transcript();
        let actual = match (&transcript.text, ending) {
            (said, Outcome::Halted(status)) => {
                let gap = if said.is_empty() || said.ends_with('\n') { "" } else { "\n" };
                Lines::new(&format!("{said}{gap}exit: {status}"))
            }
            (said, _) => Lines::new(said),
        };
        Comparison { expected, actual, ending, transcript }
    }

    /// Records from now on which clauses are entered, and which exit.
    pub fn start_coverage(&mut self) {
        self.engine.machine.start_coverage();
    }

    /// Ends that recording.
    pub fn take_coverage(&mut self) -> CoverageReport {
        CoverageReport::take(&mut self.engine.machine, |_| true)
    }

    /// Makes room in the transcript for this many bytes more than usual.
    fn expect_output(&mut self, bytes: usize) {
        self.set_capacity(Capacity { bytes: TRANSCRIPT_LIMIT + bytes, aborts: true });
    }

    fn set_capacity(&mut self, capacity: Capacity) {
        let streams = &mut self.engine.machine.env.streams;
        if let Some(stream) = self.transcript.and_then(|id| streams.get_mut(id).ok()) {
            stream.capacity = Some(capacity);
        }
    }

    /// What has been written since the last call.
    pub fn take_transcript(&mut self) -> Transcript {
        let streams = &mut self.engine.machine.env.streams;
        let Some(id) = self.transcript else { return Transcript::default() };
        streams.set_column(id, 0);
        let is_truncated = streams.get_mut(id).is_ok_and(|it| std::mem::take(&mut it.is_truncated));
        Transcript { text: streams.take_memory(id), is_truncated }
    }

    /// Loads a file of `library(plunit)` tests and runs them. Messages are kept whole, with their
    /// places. The tests are not judged by their output, so a full transcript does not stop them.
    pub fn run_unit_tests(&mut self, file: &str) -> (Outcome, UnitTestCounts) {
        self.engine.machine.state::<Messages>().style = Style::Plain;
        self.set_capacity(Capacity { bytes: TRANSCRIPT_LIMIT, aborts: false });
        let plunit = Value::compound("library", [Value::atom("plunit")]);
        let goals = [
            Value::compound("use_module", [plunit]),
            Value::compound("consult", [Value::atom(file)]),
            Value::atom("run_tests"),
        ];
        let stopped = goals.iter().map(|goal| self.call(goal)).find(|it| *it != Outcome::Succeeded);
        let how = match stopped {
            Some(Outcome::TimedOut) => Some("timed out".to_owned()),
            Some(Outcome::Halted(status)) => Some(format!("called halt({status})")),
            _ => None,
        };
        if let Some(how) = how {
            let report = Value::compound("report_stop", [Value::atom(&how)]);
            self.call(&Value::compound(":", [Value::atom("plunit"), report]));
        }
        let answer = self.engine.query("plunit:test_counts(P, F, S)").and_then(Query::first);
        let counts = |answer: Answer| {
            let [passed, failed, skipped] = ["P", "F", "S"].map(|it| answer.get(it).unwrap_or(0));
            UnitTestCounts { passed, failed, skipped }
        };
        (
            stopped.unwrap_or(Outcome::Succeeded),
            answer.ok().flatten().map(counts).unwrap_or_default(),
        )
    }

    /// The name of each unit test of the latest run, and whether it passed, unless it was skipped.
    pub fn unit_test_results(&mut self) -> Vec<(String, Option<bool>)> {
        let result = |answer: Answer| {
            let word: String = answer.get("Word").ok()?;
            let has_passed = matches!(&*word, "passed" | "failed").then(|| word == "passed");
            Some((answer.get("Who").ok()?, has_passed))
        };
        let answers = self.engine.query("plunit:test_result(Who, Word)").into_iter().flatten();
        answers.flatten().filter_map(result).collect()
    }
}
