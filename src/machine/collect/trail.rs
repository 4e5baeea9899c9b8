//! Dropping the trail entries that backtracking will not need, and moving the rest.

use rustc_hash::FxHashMap;

use super::marks::Moves;
use crate::machine::Execution;
use crate::machine::stack::choice;
use crate::machine::trail::{ASSIGNMENT, SOLVER, UNDO};
use crate::term::Term;

/// Stands for each word of a dropped entry until the trail is compacted.
const DROPPED: u64 = 7;

fn width(entry: u64) -> usize {
    if matches!(entry & 7, ASSIGNMENT | SOLVER | UNDO) { 2 } else { 1 }
}

/// The values that undoing assignments will put back.
pub fn old_values(trail: &[u64]) -> impl Iterator<Item = Term> + '_ {
    let mut words = trail.iter().rev();
    std::iter::from_fn(move || {
        loop {
            let entry = *words.next()?;
            let payload = if width(entry) == 2 { *words.next()? } else { 0 };
            if entry & 7 == ASSIGNMENT {
                return Some(Term::from_bits(payload));
            }
        }
    })
}

impl Execution {
    /// Drops entries for cells younger than their choice point, and all but the oldest for each cell
    /// and choice point. Adds each trailed cell below `from` to `sources`.
    pub(super) fn thin_trail(&mut self, from: usize, sources: &mut Vec<usize>) {
        let mut end = self.trail.len();
        let mut later: FxHashMap<u64, usize> = FxHashMap::default();
        for at in self.stack.choices() {
            let start = self.stack.get(at, choice::TRAIL);
            let young = self.stack.get(at, choice::HEAP).max(self.frozen);
            if !later.is_empty() {
                later = FxHashMap::default();
            }
            while end > start {
                let entry = self.trail[end - 1];
                end -= width(entry);
                let (is_cell, index) = (entry & 7 <= ASSIGNMENT, Term::from_bits(entry).index());
                if is_cell
                    && index < from
                    && self.heap[index].is_pointer()
                    && self.heap[index].index() >= from
                {
                    sources.push(index);
                }
                if is_cell && entry >= young {
                    self.trail[end..end + width(entry)].fill(DROPPED);
                } else if width(entry) == 2
                    && let Some(newer) = later.insert(entry, end)
                {
                    self.trail[newer..newer + 2].fill(DROPPED);
                }
            }
        }
    }

    /// Also drops entries for dead cells, and updates the choice points.
    pub(super) fn compact_trail(&mut self, moves: &Moves) {
        // Survivors are packed against the top, as entries can be read only from there.
        let length = self.trail.len();
        let (mut end, mut packed) = (length, length);
        let choices: Vec<_> = self.stack.choices().collect();
        for &at in &choices {
            while end > self.stack.get(at, choice::TRAIL) {
                let entry = self.trail[end - 1];
                end -= width(entry);
                let (payload, index) = (self.trail[end], Term::from_bits(entry).index());
                let (payload, entry) = match entry & 7 {
                    DROPPED => continue,
                    SOLVER | UNDO => (payload, entry),
                    _ if !moves.is_live(index) => continue,
                    kind => (
                        moves.term(Term::from_bits(payload)).bits(),
                        (moves.index(index) as u64) << 3 | kind,
                    ),
                };
                packed -= width(entry);
                self.trail[packed] = payload;
                self.trail[packed + width(entry) - 1] = entry;
            }
            self.stack.set(at, choice::TRAIL, packed);
            self.stack.set(
                at,
                choice::HEAP,
                moves.index(self.stack.get(at, choice::HEAP) as usize / 8) as u64 * 8,
            );
        }
        self.trail.drain(..packed);
        for at in choices {
            self.stack.set(at, choice::TRAIL, self.stack.get(at, choice::TRAIL) - packed);
        }
    }
}
