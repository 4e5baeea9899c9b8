//! A compiled regular expression, and the search for its next match.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use fancy_regex::{CompileError, Regex, RegexBuilder, RegexInput};

use super::dialect::{Names, Subject, rewrite};
use super::settings::{CaptureType, Syntax};
use crate::error::{Error, Part, Result};

/// One search cannot be interrupted, so it gives up after this many steps back.
pub const BACKTRACK_LIMIT: usize = 10_000_000;

/// Where each group matched, in bytes. Group 0 is the whole match.
pub type Spans = Vec<Option<Range<usize>>>;

/// A subject, and whether an empty match is ruled out.
type Variant = (Subject, bool);

pub struct Pattern {
    source: String,
    pub syntax: Syntax,
    names: Names,
    /// From group 0: its key if it has a name, and its type if the name has a suffix for that.
    pub groups: Vec<(Option<String>, Option<CaptureType>)>,
    /// Those that have been needed so far. `None` can match nothing.
    variants: RefCell<Vec<(Variant, Option<Rc<Regex>>)>>,
}

fn syntax_error(message: impl ToString) -> Error {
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
        let pattern =
            Pattern { source: source.into(), syntax, names, groups, variants: RefCell::default() };
        pattern.regex(Variant::default())?;
        Ok(pattern)
    }

    fn regex(&self, variant: Variant) -> Result<Option<Rc<Regex>>> {
        if let Some((_, regex)) = self.variants.borrow().iter().find(|it| it.0 == variant) {
            return Ok(regex.clone());
        }
        let (text, _) = rewrite(&self.source, self.syntax, variant.0, Some(&self.names))
            .map_err(syntax_error)?;
        let mut builder = RegexBuilder::new(&text);
        let regex = match builder.backtrack_limit(BACKTRACK_LIMIT).find_not_empty(variant.1).build()
        {
            Ok(regex) => Some(Rc::new(regex)),
            Err(fancy_regex::Error::CompileError(error))
                if matches!(*error, CompileError::PatternCanNeverMatch) =>
            {
                None
            }
            // The position would be one in the rewritten pattern.
            Err(fancy_regex::Error::ParseError(_, error)) => return Err(syntax_error(error)),
            Err(error) => return Err(syntax_error(error)),
        };
        self.variants.borrow_mut().push((variant, regex.clone()));
        Ok(regex)
    }

    /// The first match that starts at the byte `from`, or later unless it is anchored.
    pub fn find(
        &self,
        text: &str,
        from: usize,
        variant: Variant,
        is_anchored: bool,
    ) -> Result<Option<Spans>> {
        let Some(regex) = self.regex(variant)? else { return Ok(None) };
        let input = RegexInput::new(text).from_pos(from).anchored(is_anchored);
        let found = regex.captures_input(input).map_err(|_| Error::resource("match_limit"))?;
        Ok(found.map(|groups| groups.iter().map(|it| it.map(|it| it.range())).collect()))
    }
}
