//! The `.qa` format, alone or in the fenced blocks of a Markdown page.
//!
//! A step knows where its expected lines stand in the file, so blessing rewrites those and no others.

use std::ops::Range;

use super::input::{is_blank, query_end};

#[derive(Debug, PartialEq)]
pub enum Exchange {
    /// A `prolog` block of a page.
    Load {
        line: usize,
        program: String,
    },
    Ask {
        line: usize,
        query: String,
        expected: Range<usize>,
    },
}

/// A line that is not in the format, and why.
#[derive(Debug, PartialEq)]
pub struct Malformed(pub usize, pub &'static str);

#[derive(Clone, Copy)]
struct Line<'t> {
    number: usize,
    start: usize,
    /// With its line ending.
    text: &'t str,
}

impl Line<'_> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn is_query(&self) -> bool {
        self.text.starts_with("?-")
    }

    fn is_filler(&self) -> bool {
        self.text.trim().is_empty() || self.text.starts_with('%')
    }
}

/// A carriage return ends lines only in a text that has no line feed.
pub fn line_end(text: &str) -> char {
    if text.contains('\r') && !text.contains('\n') { '\r' } else { '\n' }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let body = text.trim_start_matches('\u{feff}');
    let mut end = text.len() - body.len();
    let lines = body.split_inclusive(line_end(text)).zip(1..).map(|(text, number)| {
        end += text.len();
        Line { number, start: end - text.len(), text }
    });
    lines.collect()
}

pub fn parse_transcript(text: &str) -> Result<Vec<Exchange>, Malformed> {
    transcript(&lines(text))
}

fn transcript(lines: &[Line]) -> Result<Vec<Exchange>, Malformed> {
    let mut entries = lines.chunk_by(|_, next| !next.is_query()).peekable();
    let preamble = entries.next_if(|lines| !lines[0].is_query()).unwrap_or_default();
    match preamble.iter().find(|line| !line.is_filler()) {
        Some(stray) => Err(Malformed(stray.number, "expected a query, starting with `?- `")),
        None => entries.map(entry).collect(),
    }
}

fn entry(lines: &[Line]) -> Result<Exchange, Malformed> {
    let mut query = String::new();
    for (at, line) in lines.iter().enumerate() {
        query += &line.text[if at == 0 { 2 } else { 0 }..].replace("\r\n", "\n");
        if query.ends_with('\r') {
            query.replace_range(query.len() - 1.., "\n");
        }
        let Some(end) = query_end(&query) else { continue };
        if !is_blank(&query[end..]) {
            return Err(Malformed(line.number, "text follows the query's full stop"));
        }
        query.truncate(end);
        let last = lines[at + 1..].iter().rfind(|line| !line.is_filler()).unwrap_or(line);
        let (query, expected) = (query.trim_start().to_owned(), line.end()..last.end());
        return Ok(Exchange::Ask { line: lines[0].number, query, expected });
    }
    Err(Malformed(lines[0].number, "the query has no full stop"))
}

/// The `prolog` and `qa` blocks of a page, up to its last query.
pub fn parse_page(text: &str) -> Result<Vec<Exchange>, Malformed> {
    let (lines, mut steps) = (lines(text), Vec::new());
    let mut rest = &lines[..];
    while let Some(at) = rest.iter().position(|line| line.text.starts_with("```")) {
        let opening = rest[at];
        let tag = opening.text.trim_start_matches('`');
        let fence = &opening.text[..opening.text.len() - tag.len()];
        let length = rest[at + 1..].iter().position(|line| line.text.trim_end() == fence);
        let length = length.ok_or(Malformed(opening.number, "the block is never closed"))?;
        let block = &rest[at + 1..][..length];
        match tag.trim() {
            "qa" => steps.extend(transcript(block)?),
            "prolog" => {
                let program = block.iter().map(|line| line.text).collect();
                steps.push(Exchange::Load { line: opening.number, program });
            }
            _ => {}
        }
        rest = &rest[at + length + 2..];
    }
    while steps.pop_if(|step| matches!(step, Exchange::Load { .. })).is_some() {}
    Ok(steps)
}

/// The text with new lines in some places, which are in order. It keeps its kind of line ending.
pub fn rewritten(text: &str, changes: &[(Range<usize>, Vec<String>)]) -> String {
    let ending = ["\r\n", "\n", "\r"].into_iter().find(|it| text.contains(it)).unwrap_or("\n");
    let (mut result, mut copied) = (String::new(), 0);
    for (place, lines) in changes {
        result += &text[copied..place.start];
        if !result.ends_with(['\n', '\r']) {
            result += ending;
        }
        result.extend(lines.iter().flat_map(|line| [line, ending]));
        copied = place.end;
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asks(text: &str, steps: Vec<Exchange>) -> Vec<(usize, String, &str)> {
        let ask = |step| match step {
            Exchange::Ask { line, query, expected } => (line, query, &text[expected]),
            Exchange::Load { line, program } => (line, program, "load"),
        };
        steps.into_iter().map(ask).collect()
    }

    #[test]
    fn comments_between_entries_are_not_output() {
        let text = "% one\n?- a,\n  b. % why\n% printed\n\ntrue.\n\n% two\n?- c.";
        let expected = [(2, "a,\n  b.".into(), "% printed\n\ntrue.\n"), (9, "c.".into(), "")];
        assert_eq!(asks(text, parse_transcript(text).unwrap()), expected);
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        for (text, line) in [("\nfact.\n", 2), ("?- a.\n?- b\n?- c.\n", 2), ("?- a. b.\n", 1)] {
            assert_eq!(parse_transcript(text).unwrap_err().0, line);
        }
    }

    #[test]
    fn a_page_gives_its_tagged_blocks() {
        let text =
            "```prolog\na.\n```\n````\n```qa\n````\n```qa\n?- a.\ntrue.\n```\n```prolog\nb.\n```";
        let expected = [(1, "a.\n".into(), "load"), (8, "a.".into(), "true.\n")];
        assert_eq!(asks(text, parse_page(text).unwrap()), expected);
    }

    #[test]
    fn rewriting_keeps_the_mark_the_endings_and_the_comments() {
        let text = "\u{feff}?- a.\r\nfalse.\r\n\r\n% b\r\n?- b.";
        let change = |step| match step {
            Exchange::Ask { expected, .. } => (expected, vec!["true.".to_owned()]),
            Exchange::Load { .. } => unreachable!(),
        };
        let changes: Vec<_> = parse_transcript(text).unwrap().into_iter().map(change).collect();
        let blessed = "\u{feff}?- a.\r\ntrue.\r\n\r\n% b\r\n?- b.\r\ntrue.\r\n";
        assert_eq!(rewritten(text, &changes), blessed);
    }
}
