//! Regular expressions. `library(pcre)` has the flags, splitting and replacing.

mod automata;
mod dialect;
mod pattern;
mod settings;

use std::rc::Rc;

use self::dialect::Subject;
use self::pattern::{BACKTRACK_LIMIT, Pattern, Spans};
use self::settings::{CaptureType, Search, Syntax};
use crate::builtins::Argument;
use crate::dict::Dict;
use crate::error::{Error, Result};
use crate::machine::{Machine, Text};
use crate::term::Term;

/// The pattern that a blob holds, or that text spells.
fn compiled(m: &mut Machine, regex: Term, syntax: Syntax) -> Result<Rc<Pattern>> {
    if let Some(pattern) = regex.as_atom().and_then(|atom| m.heap.atoms.blob::<Pattern>(atom)) {
        return Ok(pattern);
    }
    let key = (m.text(&Text::take(m, regex)?).to_owned(), syntax);
    automata::pattern(m, key)
}

/// The matches in one text, from left to right.
struct Matches {
    pattern: Rc<Pattern>,
    text: String,
    subject: Subject,
    search: Search,
    is_anchored: bool,
    /// The byte at which the next search starts.
    from: usize,
    /// The last byte at which a match may start.
    last_start: usize,
    /// A byte offset and its character offset, from which the next one is counted.
    counted: (usize, usize),
}

impl Matches {
    fn new(m: &mut Machine, regex: Term, text: &Text, options: Term) -> Result<Matches> {
        let (syntax, search) = settings::read(m, options)?;
        let pattern = compiled(m, regex, syntax)?;
        let text = m.text(text).to_owned();
        let from = text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(search.start);
        let from = from.ok_or_else(|| Error::domain("offset", search.start as i64))?;
        let subject = Subject {
            has_final_newline: text.ends_with('\n'),
            is_unicode: !text.is_ascii(),
            not_line_start: search.not_line_start,
            not_line_end: search.not_line_end,
        };
        let line_length = pattern.syntax.first_line.then(|| text[from..].find('\n')).flatten();
        let last_start = line_length.map_or(text.len(), |length| from + length);
        let is_anchored = syntax.anchored || pattern.syntax.anchored;
        Ok(Matches {
            pattern,
            text,
            subject,
            search,
            is_anchored,
            from,
            last_start,
            counted: (0, 0),
        })
    }

    fn next(&mut self, m: &mut Machine) -> Result<Option<Spans>> {
        let mut find = |from, not_empty, is_anchored| {
            self.pattern.find(m, (&self.text, from), (self.subject, not_empty), is_anchored)
        };
        let mut found;
        if self.search.not_empty_at_start {
            found = find(self.from, true, true)?;
            if let (None, false, Some(c)) =
                (&found, self.is_anchored, self.text[self.from..].chars().next())
            {
                found = find(self.from + c.len_utf8(), self.search.not_empty, false)?;
            }
        } else {
            found = find(self.from, self.search.not_empty, self.is_anchored)?;
        }
        let whole = found.as_ref().and_then(|spans| spans[0].clone());
        let Some(whole) = whole.filter(|it| it.start <= self.last_start) else { return Ok(None) };
        // After an empty match, the next must not be the same one again.
        (self.from, self.search.not_empty_at_start) = (whole.end, whole.is_empty());
        Ok(found)
    }

    fn characters_before(&mut self, byte: usize) -> Term {
        let (known, count) = self.counted;
        let between = self.text[known.min(byte)..known.max(byte)].chars().count();
        self.counted = (byte, if byte < known { count - between } else { count + between });
        Term::small(self.counted.1 as i64)
    }

    /// `match(Start, End, Dict, Unread)`, where Unread has a pair `String-Variable` for each value
    /// of Dict that is to be read as a term.
    fn term(&mut self, m: &mut Machine, spans: &Spans, as_text: bool) -> Result<Term> {
        let pattern = self.pattern.clone();
        let (mut entries, mut unread) = (Vec::<(Term, Term)>::new(), Vec::new());
        let last = spans.iter().rposition(Option::is_some).unwrap_or(0);
        for (number, (span, (name, kind))) in spans[..=last].iter().zip(&pattern.groups).enumerate()
        {
            let key = name.as_ref().map_or(Term::small(number as i64), |name| m.heap.atom(name));
            let is_rival =
                |other: usize| pattern.groups[other].0 == *name && spans[other].is_some();
            // Of groups that share a name, the first that matched counts.
            if name.is_some()
                && (entries.iter().any(|entry| entry.0 == key)
                    || span.is_none() && (number..=last).any(is_rival))
            {
                continue;
            }
            let span = span.clone().unwrap_or_default();
            let text = &self.text[span.clone()];
            m.heap.afford(text.len())?;
            let default = if as_text { CaptureType::String } else { pattern.syntax.capture_type };
            let value = match kind.unwrap_or(default) {
                CaptureType::Atom => m.heap.atom(text),
                CaptureType::Range if !as_text => {
                    let length = Term::small(text.chars().count() as i64);
                    m.heap.make("-", &[self.characters_before(span.start), length])
                }
                CaptureType::String | CaptureType::Range => m.heap.string(text),
                CaptureType::Term => {
                    let pair = [m.heap.string(text), m.heap.var()];
                    unread.push(m.heap.make("-", &pair));
                    pair[1]
                }
            };
            entries.push((key, value));
        }
        let tag = m.heap.atom("re_match");
        let dict = Dict::new(&mut m.heap, tag, entries)?.term;
        let whole = spans[0].clone().unwrap_or_default();
        let [start, end] = [whole.start, whole.end].map(|byte| self.characters_before(byte));
        let unread = m.heap.list(&unread);
        Ok(m.heap.make("match", &[start, end, dict, unread]))
    }
}

builtins! {
    /// '$re_compile'(+Pattern, +Options, -Regex) is det.
    /// Regex is a blob.
    fn re_compile(m: &mut Machine, pattern: Term, options: Term, regex: Term) -> Result<bool> {
        let (syntax, _) = settings::read(m, options)?;
        let pattern = compiled(m, pattern, syntax)?;
        let blob = m.heap.atoms.new_blob("regex", pattern.clone());
        m.heap.atoms.set_weight(blob, pattern.bytes());
        m.unify(regex, blob.into())
    }

    /// '$re_match'(+Regex, +Text, +Options) is semidet.
    /// Regex matches a part of Text.
    fn re_match(m: &mut Machine, regex: Term, text: Text, options: Term) -> Result<bool> {
        m.poll()?;
        Ok(Matches::new(m, regex, &text, options)?.next(m)?.is_some())
    }

    /// '$re_matches'(+Regex, +Text, +Options, +All, +AsText, -Matches) is det.
    /// Matches has a term match/4 for the first match, or for all. AsText overrides the capture type.
    fn re_matches(m: &mut Machine, regex: Term, text: Text, options: Term, all: bool, as_text: bool, list: Term) -> Result<bool> {
        m.poll()?;
        let (mut matches, mut terms) = (Matches::new(m, regex, &text, options)?, Vec::new());
        while (all || terms.is_empty()) && let Some(spans) = matches.next(m)? {
            terms.push(matches.term(m, &spans, as_text)?);
            m.poll()?;
        }
        let terms = m.heap.list(&terms);
        m.unify(list, terms)
    }

    /// '$re_flush' is det.
    /// Forgets the patterns that were compiled.
    fn re_flush(m: &mut Machine) -> Result<bool> {
        *m.state::<automata::Cache>() = Default::default();
        Ok(true)
    }

    /// '$re_match_limit'(-Steps) is det.
    /// A search gives up after backtracking Steps times.
    fn re_match_limit(m: &mut Machine, steps: Term) -> Result<bool> {
        m.unify(steps, Term::small(BACKTRACK_LIMIT as i64))
    }
}
