//! A regular expression, and the search for its next match.

use std::ops::Range;
use std::rc::Rc;

use fancy_regex::RegexInput;

use super::automata::{self, Variant};
use super::dialect::{Names, Subject, rewrite};
use super::settings::{CaptureType, Syntax};
use crate::error::{Error, Part, Result};
use crate::machine::Machine;

/// A search gives up after this many steps back.
pub const BACKTRACK_LIMIT: usize = 10_000_000;
/// One search cannot be ended half-way. So it is tried with a low limit, and again with five times
/// the last, and the engine's limits are looked at in between.
const FIRST_LIMIT: usize = BACKTRACK_LIMIT / 25;
/// A step that looks around may read the whole text. The first attempt reads about this much at most.
const FIRST_BYTES: usize = 1 << 24;
const NANOSECONDS_PER_STEP: f64 = 10.0;

/// Where each group matched, in bytes. Group 0 is the whole match.
pub type Spans = Vec<Option<Range<usize>>>;

impl Variant {
    /// What most searches need.
    pub fn plain() -> Variant {
        Variant { subject: Subject::default(), not_empty: false, backtrack_limit: FIRST_LIMIT }
    }
}

pub struct Pattern {
    source: String,
    pub syntax: Syntax,
    names: Names,
    looks_around: bool,
    /// From group 0: its key if it has a name, and its type if the name has a suffix for that.
    pub groups: Vec<(Option<String>, Option<CaptureType>)>,
}

pub fn syntax_error(message: impl ToString) -> Error {
    Error::formal("syntax_error", vec![Part::Atom(message.to_string().into())])
}

/// Splits a name such as `year_I`.
fn key_and_type(name: &Option<String>) -> Result<(Option<String>, Option<CaptureType>)> {
    let split = name.as_ref().and_then(|name| name.rsplit_once('_'));
    let Some((key, suffix)) = split.filter(|(_, suffix)| suffix.len() == 1) else {
        return Ok((name.clone(), None));
    };
    let kind = match suffix {
        "S" => CaptureType::String,
        "A" => CaptureType::Atom,
        "R" => CaptureType::Range,
        "I" | "F" | "N" | "T" => CaptureType::Term,
        _ => return Err(Error::existence("re_type_flag", Part::Atom(suffix.to_owned().into()))),
    };
    Ok((Some(key.into()), Some(kind)))
}

impl Pattern {
    pub fn new(source: &str, syntax: Syntax) -> Result<Pattern> {
        let (_, names) = rewrite(source, syntax, Subject::default(), None).map_err(syntax_error)?;
        let groups = [&None].into_iter().chain(&names).map(key_and_type).collect::<Result<_>>()?;
        let looks_around =
            ["(?=", "(?!", "(?<=", "(?<!", "(?>"].iter().any(|it| source.contains(it));
        Ok(Pattern { source: source.into(), syntax, names, looks_around, groups })
    }

    /// Its memory, without what is compiled from it.
    pub fn bytes(&self) -> usize {
        size_of::<Pattern>() + 3 * self.source.len() + 2 * size_of_val(&self.groups[..])
    }

    /// In the crate's syntax.
    pub fn rewritten(&self, subject: Subject) -> Result<String> {
        Ok(rewrite(&self.source, self.syntax, subject, Some(&self.names)).map_err(syntax_error)?.0)
    }

    /// The first match that starts at the byte `from`, or later unless it is anchored.
    pub fn find(
        self: &Rc<Pattern>,
        m: &mut Machine,
        (text, from): (&str, usize),
        (subject, not_empty): (Subject, bool),
        is_anchored: bool,
    ) -> Result<Option<Spans>> {
        let mut first = FIRST_LIMIT;
        while self.looks_around
            && first.is_multiple_of(5)
            && first > FIRST_BYTES / text.len().max(1)
        {
            first /= 5;
        }
        let attempts = std::iter::successors(Some(first), |limit| Some(5 * limit));
        for backtrack_limit in attempts.take_while(|&limit| limit <= BACKTRACK_LIMIT) {
            if backtrack_limit > first {
                m.poll()?;
                // The attempt before this one took as long as the new one must at least.
                m.heap.meter.afford_step((backtrack_limit / 5) as f64 * NANOSECONDS_PER_STEP)?;
            }
            let variant = Variant { subject, not_empty, backtrack_limit };
            let Some(regex) = automata::regex(m, self, variant)? else { return Ok(None) };
            let input = RegexInput::new(text).from_pos(from).anchored(is_anchored);
            if let Ok(found) = regex.captures_input(input) {
                return Ok(found.map(|all| all.iter().map(|it| it.map(|it| it.range())).collect()));
            }
        }
        Err(Error::resource("match_limit"))
    }
}
