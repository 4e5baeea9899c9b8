//! A worded message, and its layout on the page.
//!
//! Invariant: a report owns its text and holds no term, so it outlives the query it is about.

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};

use super::{SourceText, Style};
use crate::syntax::Span;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Level {
    Error,
    Warning,
    /// Shown as a comment.
    Information,
    /// Shown as it is.
    Text,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub level: Level,
    /// What is wrong, without the place.
    pub title: String,
    pub excerpt: Option<Excerpt>,
    pub notes: Vec<String>,
    pub helps: Vec<String>,
    /// Some of the helps, as changes that an editor can make. They are not shown.
    pub fixes: Vec<Fix>,
}

/// A change to one source.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub path: String,
    /// The start and the end of each stretch, as lines and columns, with what to put there.
    pub edits: Vec<([(usize, usize); 2], String)>,
}

/// Some whole lines of a source, with marks. The first mark is the main one.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub path: Option<String>,
    text: String,
    first_line: usize,
    marks: Vec<(Span, String)>,
}

/// Beyond these, a mark covers only the start of its span, and further marks are left out.
const MAX_MARKED_LINES: usize = 3;
const MAX_MARKS: usize = 12;

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

impl Excerpt {
    fn new(source: &SourceText, mut marks: Vec<(Span, String)>) -> Option<Excerpt> {
        let text = &**source.text;
        marks.truncate(MAX_MARKS);
        for (span, _) in &mut marks {
            let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
            *span = start..text.floor_char_boundary(span.end).max(start);
            if text[span.clone()].lines().nth(MAX_MARKED_LINES).is_some() {
                span.end = line_end(text, start);
            }
        }
        let first = marks.iter().map(|(span, _)| span.start).min()?;
        let start = text[..first].rfind('\n').map_or(0, |at| at + 1);
        let end = line_end(text, marks.iter().map(|(span, _)| span.end).max()?);
        for (span, _) in &mut marks {
            *span = span.start - start..span.end - start;
        }
        let (path, first_line) = (source.path.clone(), source.line_at(start));
        Some(Excerpt { path, text: text[start..end].to_owned(), first_line, marks })
    }

    /// The line and column of the main mark, both from 1.
    pub fn position(&self) -> (usize, usize) {
        self.position_at(self.marks[0].0.start)
    }

    /// The start and the end of each mark, as lines and columns, with its label.
    pub fn marks(&self) -> impl Iterator<Item = ([(usize, usize); 2], &str)> {
        let ends = |span: &Span| [span.start, span.end].map(|at| self.position_at(at));
        self.marks.iter().map(move |(span, label)| (ends(span), label.as_str()))
    }

    fn position_at(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        (self.first_line + before.matches('\n').count(), column)
    }
}

impl Report {
    pub fn error(title: impl Into<String>) -> Report {
        let (excerpt, notes, helps, fixes) = Default::default();
        Report { level: Level::Error, title: title.into(), excerpt, notes, helps, fixes }
    }

    pub fn note(mut self, text: impl Into<String>) -> Report {
        self.notes.push(text.into());
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Report {
        self.helps.push(text.into());
        self
    }

    /// Points at stretches of a source, each with a label that may be empty.
    pub fn mark(&mut self, source: &SourceText, marks: Vec<(Span, String)>) {
        self.excerpt = Excerpt::new(source, marks);
    }

    /// Offers to replace stretches of a source, if that is a file. They must not overlap.
    pub fn offer(
        &mut self,
        source: &SourceText,
        title: impl Into<String>,
        edits: Vec<(Span, String)>,
    ) {
        let ends = |span: Span| [span.start, span.end].map(|at| source.position(at));
        let edits = edits.into_iter().map(|(span, text)| (ends(span), text)).collect();
        let fix = |path| Fix { title: title.into(), path, edits };
        self.fixes.extend(source.path.clone().filter(|_| source.turbo.is_none()).map(fix));
    }

    /// Offers to add a directive in front of a file's clauses.
    pub fn offer_directive(&mut self, source: &SourceText, directive: &str) {
        let at = source.after_header();
        let edit = (at..at, format!("{directive}\n"));
        self.offer(source, format!("Add `{directive}`"), vec![edit]);
    }

    /// The lines to show, each ended.
    pub fn render(&self, style: Style) -> String {
        let prefixed =
            |prefix| self.title.lines().map(|line| format!("{prefix}{line}\n")).collect();
        let (level, name) = match self.level {
            Level::Error => (annotate_snippets::Level::ERROR, "error"),
            Level::Warning => (annotate_snippets::Level::WARNING, "warning"),
            Level::Information => return prefixed("% "),
            Level::Text => return prefixed(""),
        };
        let renderer = match style {
            Style::Plain => Renderer::plain(),
            Style::Coloured => Renderer::styled(),
            Style::Title => {
                return format!("{name}: {}\n", self.title.lines().next().unwrap_or(""));
            }
        };
        let text = renderer.term_width(120).render(&[self.group(level)]);
        let mut lines: Vec<&str> = text.lines().collect();
        if self.excerpt.is_none() && self.notes.len() + self.helps.len() > 0 {
            // The margin between the title and the notes, which looks lost without a source.
            let margin = self.title.lines().count().max(1);
            lines =
                lines.iter().take(margin).chain(lines.iter().skip(margin + 1)).copied().collect();
        }
        lines.join("\n") + "\n"
    }

    fn group<'a>(&'a self, level: annotate_snippets::Level<'a>) -> Group<'a> {
        let mut group = Group::with_title(level.primary_title(&self.title));
        if let Some(excerpt) = &self.excerpt {
            let marks = excerpt.marks.iter().enumerate().map(|(n, (span, label))| {
                let main = n == 0 || label.is_empty();
                let kind = if main { AnnotationKind::Primary } else { AnnotationKind::Context };
                kind.span(span.clone()).label(Some(label.as_str()).filter(|text| !text.is_empty()))
            });
            let snippet = Snippet::source(&excerpt.text).line_start(excerpt.first_line);
            group = group.element(snippet.path(excerpt.path.as_deref()).annotations(marks));
        }
        let notes = self.notes.iter().map(|text| annotate_snippets::Level::NOTE.message(text));
        let helps = self.helps.iter().map(|text| annotate_snippets::Level::HELP.message(text));
        group.elements(notes).elements(helps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_span_can_be_marked() {
        for text in ["", "é", "a(é).\r\n\r\n\tb.\n", "1\n2\n3\n4\n5\n6"] {
            let source = SourceText { path: Some("a.pl".into()), ..SourceText::typed(text) };
            for (start, end) in (0..16).flat_map(|start| (0..16).map(move |end| (start, end))) {
                let mut report = Report::error("wrong");
                report.mark(&source, vec![(start..end, "here".into())]);
                assert!(report.render(Style::Plain).starts_with("error: wrong\n"));
            }
        }
    }

    #[test]
    fn columns_count_characters() {
        let source = SourceText::typed("a.\nété(X).\n");
        let mut report = Report::error("wrong");
        report.mark(&source, vec![(9..10, String::new())]);
        assert_eq!(report.excerpt.unwrap().position(), (2, 5));
    }
}
