//! Marks one submission: loads it afresh for each question, asks it, and says why a point was lost.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::Result;
use hornbill::tooling::toplevel::{Allowance, Cause, Complaint, Ending, Limit, Reply, Trial};

use super::class::Submission;
use super::files::{Files, is_program};
use super::settings::Points;
use super::spec::{Question, Spec};
use crate::cli::testing::diff::diff;
use hornbill::tooling::toplevel::compare::Lines;

/// Where a submission lies in its sandbox.
const HOME: &str = "/submission";
/// How much of what a submission says is kept.
const MAX_REMARKS: usize = 20;
const MAX_LINES: usize = 1000;
const MAX_LINE_BYTES: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Reason {
    Wrong,
    Error,
    Time,
    Memory,
    Syntax,
    Forbidden,
}

/// Why a question earned nothing.
#[derive(Clone)]
pub struct Fault {
    pub reason: Reason,
    /// What the submission did, in a few lines that are alike for all who did the same.
    pub gist: String,
    /// What its student is told.
    pub explanation: String,
}

pub struct Marks {
    pub student: String,
    pub handed_in: String,
    /// What was said about the files, and while loading them.
    pub remarks: Vec<String>,
    /// One for each question.
    pub faults: Vec<Option<Fault>>,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Reason::Wrong => "wrong",
            Reason::Error => "error",
            Reason::Time => "time",
            Reason::Memory => "memory",
            Reason::Syntax => "syntax error",
            Reason::Forbidden => "forbidden",
        })
    }
}

impl Marks {
    /// Each question, with the points that it earned and its fault.
    pub fn rows<'a>(
        &'a self,
        spec: &'a Spec,
    ) -> impl Iterator<Item = (&'a Question, Points, Option<&'a Fault>)> {
        spec.questions.iter().zip(&self.faults).map(|(question, fault)| match fault {
            None => (question, question.settings.points, None),
            Some(fault) => (question, Points::default(), Some(fault)),
        })
    }

    pub fn total(&self, spec: &Spec) -> Points {
        self.rows(spec).map(|(_, points, _)| points).sum()
    }

    fn remark(&mut self, text: &str) {
        let text = clipped(text.lines()).join("\n");
        if self.remarks.len() < MAX_REMARKS && !self.remarks.contains(&text) {
            self.remarks.push(text);
        }
    }
}

/// Lines that are fit to show: few, short, and without characters that would steer a terminal.
fn clipped<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let clip = |line: &str| {
        let start = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
        let start = start.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}");
        if line.len() > MAX_LINE_BYTES { start + " [...]" } else { start }
    };
    lines.take(MAX_LINES).map(clip).collect()
}

impl Fault {
    fn new(reason: Reason, what: &str) -> Fault {
        let gist = clipped(what.lines()).join("\n");
        Fault { reason, explanation: format!("error: {gist}"), gist }
    }

    fn stopped(limit: Limit, allowance: &Allowance, subject: &str) -> Fault {
        let size = |bytes: usize| match bytes {
            0..0x10_0000 => format!("{bytes} bytes"),
            _ => format!("{} MB", bytes >> 20),
        };
        let (reason, what) = match limit {
            Limit::Time => (Reason::Time, format!("did not end within {:?}", allowance.time)),
            Limit::Inferences => {
                (Reason::Time, format!("did not end within {} inferences", allowance.inferences))
            }
            Limit::Output => (Reason::Time, format!("wrote more than {}", size(allowance.output))),
            Limit::Memory => {
                (Reason::Memory, format!("needed more than {}", size(allowance.memory)))
            }
        };
        Fault::new(reason, &format!("{subject} {what}"))
    }

    fn raised(complaint: &Complaint) -> Fault {
        let reason = match complaint.cause {
            Cause::Exceeded(Limit::Memory) => Reason::Memory,
            Cause::Exceeded(_) => Reason::Time,
            Cause::Sandbox => Reason::Forbidden,
            Cause::Syntax | Cause::Other => Reason::Error,
        };
        let [gist, explanation] =
            [complaint.title(), complaint.render()].map(|text| clipped(text.lines()).join("\n"));
        Fault { reason, gist, explanation }
    }

    /// What is wrong with a reply that is not the expected one.
    fn of(question: &Question, reply: &Reply) -> Fault {
        match &reply.ending {
            Ending::Raised(complaint) => Fault::raised(complaint),
            Ending::Halted(status) => {
                Fault::new(Reason::Error, &format!("the program called halt({status})"))
            }
            Ending::Forbidden(called) => Fault::new(
                Reason::Forbidden,
                &format!("the program called {called}, which this exercise forbids"),
            ),
            Ending::Stopped(limit) => {
                let mut fault = Fault::stopped(*limit, &question.settings.allowance, "the query");
                if !reply.answers.is_empty() {
                    fault.explanation += "\nnote: that was while it looked for a further answer";
                }
                fault
            }
            Ending::Exhausted | Ending::Enough => {
                let [expected, given] =
                    [question.expected.transcript(), question.expected.transcript_of(reply)]
                        .map(|lines| Lines(clipped(lines.0.iter().map(String::as_str))));
                let explanation = format!(
                    "error: the answer is wrong (- is expected, + is yours)\n{}",
                    diff(&expected, &given)
                );
                // The answers come last, after the output.
                let gist = given.0[given.0.len().saturating_sub(6)..].join("\n");
                Fault { reason: Reason::Wrong, gist, explanation }
            }
        }
    }
}

/// A sandbox with the submission and the question's data in it, and the files to load there.
fn set_up(files: &Files, question: &Question) -> Result<(Trial, Vec<PathBuf>)> {
    let (home, wanted) = (Path::new(HOME), &question.settings.load);
    let programs = files.programs(wanted)?;
    let directory = home.join(programs.first().and_then(|it| it.parent()).unwrap_or(Path::new("")));
    // A later file replaces an earlier one. The teacher's data wins, but a model solution must not.
    let (models, data): (Vec<_>, Vec<_>) =
        question.data.iter().cloned().partition(|(path, _)| is_program(path));
    let renamed =
        wanted.iter().zip(&programs).map(|(name, it)| (name.into(), files.contents[it].clone()));
    let own = files.contents.iter().map(|(path, content)| (home.join(path), content.clone()));
    let all: Vec<_> = models.into_iter().chain(renamed).chain(own).chain(data).collect();
    let trial = Trial::new(&directory, &all, question.settings.allowance);
    Ok((trial, programs.iter().map(|path| home.join(path)).collect()))
}

/// Whether a query can be read with the operators that a submission declares.
pub fn can_read(submission: &Submission, question: &Question) -> bool {
    let ready = submission.read().and_then(|files| set_up(&files, question));
    ready.is_ok_and(|(mut trial, programs)| {
        trial.load(&programs);
        trial.syntax_error(&question.query).is_none()
    })
}

/// Marks one submission, question by question.
struct Marker<'a> {
    files: &'a Files,
    marks: &'a mut Marks,
    /// For each way of loading that has been tried, by its first question: what keeps any question
    /// from being asked. So a load that does not end is waited for only once.
    loads: Vec<(&'a Question, Option<Fault>)>,
}

impl<'a> Marker<'a> {
    fn ask(&mut self, question: &'a Question) -> Option<Fault> {
        let settings = &question.settings;
        let loads_alike = |(other, _): &&(&Question, _)| {
            (&other.settings.load, other.settings.allowance) == (&settings.load, settings.allowance)
                && other.data.iter().map(|it| &it.0).eq(question.data.iter().map(|it| &it.0))
        };
        let obstacle = self.loads.iter().find(loads_alike).map(|(_, obstacle)| obstacle.clone());
        let obstacle = obstacle.unwrap_or_else(|| {
            let obstacle = self.inspect(question);
            self.loads.push((question, obstacle.clone()));
            obstacle
        });
        if obstacle.is_some() {
            return obstacle;
        }
        let (mut trial, programs) = match set_up(self.files, question) {
            Ok(ready) => ready,
            Err(error) => return Some(Fault::new(Reason::Error, &error.to_string())),
        };
        let loaded = trial.load(&programs);
        let reply =
            trial.ask(&question.query, question.expected.answers_wanted(), &settings.forbidden);
        if question.expected.is_met_by(&reply) {
            return None;
        }
        let mut fault = Fault::of(question, &reply);
        if matches!(fault.reason, Reason::Wrong | Reason::Error) && has_syntax_error(&loaded) {
            fault.reason = Reason::Syntax;
            fault.explanation += "\nnote: a clause with a syntax error is left out of the program";
        }
        Some(fault)
    }

    /// Loads the submission only to note what is said. Gives what would keep a query from running.
    fn inspect(&mut self, question: &Question) -> Option<Fault> {
        let (mut trial, programs) = match set_up(self.files, question) {
            Ok(ready) => ready,
            Err(error) => return Some(Fault::new(Reason::Error, &error.to_string())),
        };
        let loaded = trial.load(&programs);
        let mut complaints = loaded.complaints.clone();
        let obstacle = match &loaded.ending {
            Ending::Stopped(limit) => {
                Some(Fault::stopped(*limit, &question.settings.allowance, "loading the program"))
            }
            _ if !trial.has_clauses() => {
                Some(Fault::new(Reason::Error, "the submission defines no predicate"))
            }
            _ => None,
        };
        if let Ending::Raised(complaint) = &loaded.ending {
            complaints.push(complaint.clone());
        } else if obstacle.is_none() {
            complaints.extend(trial.undefined_calls());
        }
        complaints.iter().take(MAX_REMARKS).for_each(|it| self.marks.remark(&it.render()));
        let is_unreadable = has_syntax_error(&loaded) && !trial.has_clauses();
        let unreadable = || Fault::new(Reason::Syntax, "no clause of the submission can be read");
        obstacle.map(|fault| if is_unreadable { unreadable() } else { fault })
    }
}

fn has_syntax_error(loaded: &Reply) -> bool {
    loaded.complaints.iter().any(|complaint| complaint.cause == Cause::Syntax)
}

/// Runs `job`, so that a fault of hornbill's own costs one question and not the whole run.
fn contained<T>(submission: &Submission, job: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(job)).map_err(|_| {
        print_error!("warning: hornbill failed on {:?}; mark it yourself", submission.handed_in);
        Fault::new(Reason::Error, "hornbill itself failed here; ask your teacher to look at it")
    })
}

pub fn mark(spec: &Spec, submission: &Submission) -> Marks {
    let (student, handed_in) = (submission.student.clone(), submission.handed_in.clone());
    let mut marks = Marks { student, handed_in, remarks: Vec::new(), faults: Vec::new() };
    let unreadable =
        |error| Fault::new(Reason::Error, &format!("the submission cannot be read: {error:#}"));
    let files =
        contained(submission, || submission.read()).and_then(|read| read.map_err(unreadable));
    marks.faults = match files {
        Err(fault) => vec![Some(fault); spec.questions.len()],
        Ok(files) => {
            files.notes.iter().for_each(|note| marks.remark(&format!("warning: {note}")));
            let mut marker = Marker { files: &files, marks: &mut marks, loads: Vec::new() };
            let ask =
                |question| contained(submission, || marker.ask(question)).unwrap_or_else(Some);
            spec.questions.iter().map(ask).collect()
        }
    };
    marks
}
