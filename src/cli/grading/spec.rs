//! Reads a spec: a `.qa` file whose queries are the questions, with their `% grade:` comments.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hornbill::tooling::analysis::{TokenClass, tokens};
use hornbill::tooling::toplevel::{Content, Trial};

use super::data::Data;
use super::expected::Expected;
use super::files::decode;
use super::settings::{Points, Settings, directive};
use hornbill::tooling::toplevel::qa::{self, Exchange, Malformed};

pub struct Spec {
    /// As the teacher wrote it.
    pub path: PathBuf,
    pub questions: Vec<Question>,
}

pub struct Question {
    pub line: usize,
    /// No other question has it.
    pub name: String,
    pub query: String,
    pub expected: Expected,
    pub settings: Settings,
    /// The teacher's files that the submission can read, by their paths from the spec's folder.
    pub data: Vec<(PathBuf, Content)>,
}

/// A sandbox with no program in it.
pub fn empty_trial() -> Trial {
    Trial::new(Path::new("/"), &[], Settings::default().allowance)
}

impl Spec {
    /// Reads the spec and its data. Nothing under the paths in `private` counts as data.
    pub fn read(path: &Path, private: &[&Path]) -> Result<Spec> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = decode(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        let place = |line: usize| format!("{}:{line}", path.display());
        let steps = qa::parse_transcript(&text)
            .map_err(|Malformed(line, why)| anyhow!("{}: {why}", place(line)))?;
        ensure!(!steps.is_empty(), "{} holds no query", path.display());
        let lines: Vec<&str> = text.lines().collect();
        let has_late_comment = |line: &&str| {
            let mut comments = tokens(line).filter(|(class, _)| *class == TokenClass::Comment);
            comments.any(|(_, span)| span.start > 0 && directive(&line[span]).is_some())
        };
        if let Some(at) = lines.iter().position(has_late_comment) {
            bail!("{}: a `% grade:` comment must start its line, before the query", place(at + 1));
        }
        let (mut data, mut empty) = (Data::beside(path, private)?, empty_trial());
        let mut follow =
            |settings: &mut Settings, data: &mut Data, range: std::ops::Range<usize>| {
                for (at, comment) in range.filter_map(|at| Some((at, directive(lines[at])?))) {
                    settings.apply(comment, &mut empty).with_context(|| place(at + 1))?;
                    data.named(&settings.data).with_context(|| place(at + 1))?;
                }
                anyhow::Ok(())
            };
        let refuse_comments = |mut range: std::ops::Range<usize>| {
            let Some(at) = range.find(|&at| directive(lines[at]).is_some()) else { return Ok(()) };
            bail!(
                "{}: this comment is neither at the top nor directly before a query",
                place(at + 1)
            )
        };
        let (mut common, mut questions, mut read_to) = (Settings::default(), Vec::new(), 0);
        for step in steps {
            let Exchange::Ask { line, query, expected } = step else { continue };
            let comments = lines[..line - 1].iter().rev().take_while(|it| it.starts_with('%'));
            let own = line - 1 - comments.count()..line - 1;
            if questions.is_empty() {
                for at in 0..own.start {
                    follow(&mut common, &mut data, at..at + 1)?;
                    ensure!(common.name.is_none(), "{}: `name` is for one query", place(at + 1));
                }
            } else {
                refuse_comments(read_to..own.start)?;
            }
            let mut settings = Settings { load: Vec::new(), ..common.clone() };
            follow(&mut settings, &mut data, own)?;
            if settings.load.is_empty() {
                settings.load.clone_from(&common.load);
            }
            let expected = Expected::parse(&query, &text[expected], &settings)
                .map_err(|why| anyhow!("{}: {why}", place(line)))?;
            let data = data.for_query(&query, &settings.data).with_context(|| place(line))?;
            let name = unique_name(&questions, settings.name.as_deref());
            questions.push(Question { line, name, query, expected, settings, data });
            read_to = line;
        }
        refuse_comments(read_to..lines.len())?;
        Ok(Spec { path: path.to_owned(), questions })
    }

    pub fn max(&self) -> Points {
        self.questions.iter().map(|question| question.settings.points).sum()
    }

    pub fn place(&self, question: &Question) -> String {
        format!("{}:{}", self.path.display(), question.line)
    }
}

/// A name for the next question that is not yet that of a column of the marks.
fn unique_name(earlier: &[Question], given: Option<&str>) -> String {
    let mut name = given.map_or_else(|| format!("q{}", earlier.len() + 1), str::to_owned);
    while ["student", "total", "max"].contains(&&*name) || earlier.iter().any(|it| it.name == name)
    {
        name += &format!(" (q{})", earlier.len() + 1);
    }
    name
}
