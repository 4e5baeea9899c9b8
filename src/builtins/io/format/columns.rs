//! The text that one call of `format` has made, and its column stops.
//!
//! `~t` marks a place where padding may go. A column stop shares the missing width among the marks
//! made since the stop before, so text after the first mark is held back until then.

use smallvec::SmallVec;

use crate::error::Result;
use crate::stream::column_after;
use crate::term::Heap;

/// Where padding may go in the text, and what to pad with.
#[derive(Clone, Copy)]
pub struct Fill {
    pub at: usize,
    pub character: char,
}

pub struct Columns {
    pub text: String,
    pub fills: Vec<Fill>,
    pub last_stop: u64,
    /// The column at offset `measured` of the text.
    column: u64,
    measured: usize,
}

/// The order in which marks get the padding that cannot be shared equally. As in SWI-Prolog, it is
/// the middle one, then those 1 to its right, 2 to its left, 3 to its right and so on; then the rest.
fn spare_padding_rank(mark: usize, count: usize) -> (bool, usize) {
    let distance = mark.abs_diff(count / 2);
    ((mark > count / 2) != (distance % 2 == 1), distance)
}

impl Columns {
    /// `column` is where `text` ends.
    pub fn new(text: String, column: u64) -> Columns {
        Columns { measured: text.len(), text, fills: Vec::new(), last_stop: 0, column }
    }

    pub fn column(&mut self) -> u64 {
        self.column = column_after(self.column, &self.text[self.measured..]);
        self.measured = self.text.len();
        self.column
    }

    /// Adds text of the format itself. SWI-Prolog takes a tab in it to lead to one column before a
    /// multiple of 8, and programs have set their column stops by that.
    #[inline]
    pub fn push_literal(&mut self, mut literal: &str) {
        while let Some(tab) = literal.bytes().position(|byte| byte == b'\t') {
            self.text.push_str(&literal[..tab]);
            self.column = (self.column() + 1) | 7;
            self.text.push('\t');
            (self.measured, literal) = (self.text.len(), &literal[tab + 1..]);
        }
        self.text.push_str(literal);
    }

    pub fn repeat(&mut self, heap: &Heap, character: char, count: usize) -> Result<()> {
        heap.afford(count.saturating_mul(character.len_utf8()).saturating_add(self.text.len()))?;
        self.text.extend(std::iter::repeat_n(character, count));
        Ok(())
    }

    pub fn mark_fill(&mut self, character: char) {
        self.fills.push(Fill { at: self.text.len(), character });
    }

    /// Pads to `stop`. If the text is past it already, `wraps` goes to that column of a new line.
    pub fn stop_at(&mut self, heap: &Heap, stop: u64, wraps: bool) -> Result<()> {
        if wraps && self.column() >= stop {
            let character = self.fills.last().map_or(' ', |fill| fill.character);
            self.fills.clear();
            self.text.push('\n');
            self.mark_fill(character);
        }
        let missing = stop.saturating_sub(self.column()) as usize;
        if self.fills.is_empty() {
            self.mark_fill(' ');
        }
        let (start, count) = (self.fills[0].at, self.fills.len());
        let held = self.text.split_off(start);
        let mut favoured: SmallVec<[usize; 4]> = (0..count).collect();
        favoured.sort_by_key(|&n| spare_padding_rank(n, count));
        favoured.truncate(missing % count);
        favoured.sort_unstable();
        for n in 0..count {
            let share = missing / count + usize::from(favoured.binary_search(&n).is_ok());
            self.repeat(heap, self.fills[n].character, share)?;
            let end = self.fills.get(n + 1).map_or(held.len(), |next| next.at - start);
            self.text.push_str(&held[self.fills[n].at - start..end]);
        }
        self.fills.clear();
        (self.column, self.measured) = (self.column.max(stop), self.text.len());
        self.last_stop = self.column;
        Ok(())
    }

    /// Removes and returns the text that no later column stop can change.
    pub fn take_settled(&mut self) -> String {
        self.column();
        let settled =
            self.fills.first().map_or(self.text.len(), |fill| fill.at.min(self.text.len()));
        self.fills.iter_mut().for_each(|fill| fill.at -= settled);
        self.measured -= settled;
        self.text.drain(..settled).collect()
    }
}
