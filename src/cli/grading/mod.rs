//! `hornbill grade`: marks each submission of a class against a spec, several at a time.
//!
//! `spec` reads the questions and `class` finds the submissions. `marking` asks each question in a
//! sandbox of its own. `results` and `report` word the marks, and `output` puts them in place.
//!
//! Invariant: a student's marks depend only on the spec and on that student's files.

mod class;
mod data;
mod expected;
mod files;
mod marking;
mod output;
mod report;
mod results;
mod settings;
mod spec;

use hornbill::tooling::path_name;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use class::{Submission, feedback_name};
use marking::Marks;
use output::{GRADESCOPE, Output, REPORT, TABLE};
use spec::{Spec, empty_trial};

pub struct Options {
    pub spec: PathBuf,
    pub submissions: PathBuf,
    pub out: PathBuf,
    /// `submissions` is one student's work, and not a class's.
    pub single: bool,
}

pub fn grade(options: &Options) -> Result<i32> {
    let spec = Spec::read(&options.spec, &[&options.submissions, &options.out])?;
    let class = class::find(options)?;
    let unwritable = || format!("cannot write the results into {}", options.out.display());
    let mut names: Vec<String> = class.iter().map(|it| feedback_name(&it.student)).collect();
    names.extend([REPORT, GRADESCOPE].map(str::to_owned));
    let output = Output::prepare(&options.out, [&options.spec, &options.submissions], &names)
        .with_context(unwritable)?;
    check_queries(&spec, &class, options.single)?;

    let marks = mark_all(&spec, &class)?;
    warn_of_unmet_queries(&spec, &marks);
    let feedback = |it: &Marks| (feedback_name(&it.student), results::feedback(&spec, it).into());
    let mut files: Vec<(String, Vec<u8>)> = marks.iter().map(feedback).collect();
    files.push((TABLE.into(), results::table(&spec, &marks)?));
    files.push((REPORT.into(), report::page(&spec, &marks)?.into()));
    if let [only] = &marks[..] {
        files.push((GRADESCOPE.into(), results::gradescope(&spec, only)?));
    }
    output.replace(&files).with_context(unwritable)?;

    let (count, max) = (marks.len(), spec.max());
    let mean = marks.iter().map(|it| it.total(&spec).value()).sum::<f64>() / count as f64;
    let [table, report] = [TABLE, REPORT].map(|name| options.out.join(name));
    let mut out = io::stdout().lock();
    writeln!(out, "{count} graded, with a mean of {mean:.1} out of {max}")?;
    writeln!(out, "see {} and {}", path_name(table), path_name(report))?;
    Ok(0)
}

/// Refuses a query that cannot be read, and warns of one that asks nothing of a submission.
fn check_queries(spec: &Spec, class: &[Submission], is_single: bool) -> Result<()> {
    for question in &spec.questions {
        let (mut empty, place) = (empty_trial(), spec.place(question));
        if let Some(complaint) = empty.syntax_error(&question.query) {
            // The exercise may be to declare an operator. One student who has not is no proof.
            let is_excused = is_single && complaint.title().contains("operator");
            if !is_excused && !class.iter().any(|it| marking::can_read(it, question)) {
                bail!("{place}: {}", complaint.render().trim_start_matches("error: ").trim_end());
            }
            continue;
        }
        let (expected, forbidden) = (&question.expected, &question.settings.forbidden);
        if expected.is_met_by(&empty.ask(&question.query, expected.answers_wanted(), forbidden)) {
            print_error!(
                "warning: {place}: this query is right without any submission; \
                 if a library answers it, add `% grade: forbid Name/Arity`"
            );
        }
    }
    Ok(())
}

/// A query that a whole class gets wrong is more often the spec's mistake than theirs.
fn warn_of_unmet_queries(spec: &Spec, class: &[Marks]) {
    for (at, question) in spec.questions.iter().enumerate() {
        if class.len() > 1 && class.iter().all(|marks| marks.faults[at].is_some()) {
            print_error!(
                "warning: {}: no submission gets this query right; \
                 compare its answer with theirs in {REPORT}",
                spec.place(question)
            );
        }
    }
}

fn mark_all(spec: &Spec, class: &[Submission]) -> Result<Vec<Marks>> {
    let style = ProgressStyle::with_template("grading {wide_bar} {pos}/{len}, {elapsed}")?;
    let progress = ProgressBar::new(class.len() as u64).with_style(style);
    progress.tick();
    let mark = |submission| {
        let marks = marking::mark(spec, submission);
        progress.inc(1);
        marks
    };
    let pool = rayon::ThreadPoolBuilder::new().stack_size(super::STACK_BYTES).build()?;
    // One at a time, so that a submission that loops holds up no other.
    let marks = pool.install(|| class.par_iter().with_max_len(1).map(mark).collect());
    progress.finish_and_clear();
    Ok(marks)
}
