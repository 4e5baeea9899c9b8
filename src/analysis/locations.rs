//! Places in a source, as lines and columns.
//!
//! The loader drops a byte-order mark and turns every line ending into a line feed, so its byte
//! offsets do not fit the file as it was saved. Lines and columns do.

use std::sync::Arc;

use crate::syntax::Span;

/// A place between two characters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

/// A stretch of a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Location {
    /// From the working directory if it lies below that, and otherwise absolute.
    pub file: Arc<str>,
    /// Before its first character.
    pub start: Position,
    /// After its last character.
    pub end: Position,
}

/// Turns the byte offsets of one text into positions, each in logarithmic time.
#[derive(Clone, Debug)]
pub struct LineIndex {
    file: Arc<str>,
    line_starts: Vec<usize>,
    /// The offsets of the bytes that continue a character, which take no column.
    continuations: Vec<usize>,
}

impl LineIndex {
    pub fn new(file: &str, text: &str) -> LineIndex {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        LineIndex {
            file: file.into(),
            line_starts: [0].into_iter().chain(after_breaks).collect(),
            continuations: (0..text.len()).filter(|&at| !text.is_char_boundary(at)).collect(),
        }
    }

    pub fn locate(&self, span: Span) -> Location {
        let [start, end] = [span.start, span.end].map(|offset| self.position(offset));
        Location { file: self.file.clone(), start, end }
    }

    /// The offset of a line, counted from 1.
    pub fn line_start(&self, line: usize) -> Option<usize> {
        self.line_starts.get(line.checked_sub(1)?).copied()
    }

    pub fn position(&self, offset: usize) -> Position {
        let characters = |offset| offset - self.continuations.partition_point(|&at| at < offset);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position { line, column: characters(offset) - characters(self.line_starts[line - 1]) + 1 }
    }
}
