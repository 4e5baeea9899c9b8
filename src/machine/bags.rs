//! The bags in which `findall/3` collects its answers.
//!
//! A bag is its list laid out as stored cells, so that closing it is one copy.

use super::{Execution, Machine};
use crate::error::Result;
use crate::term::{AtomMarks, Attributes, Heap, Tag, Term};

/// A bag this large asks the budget before it grows.
const SMALL_BAG: usize = 1 << 12;

struct Bag {
    /// The latest choice point when it was opened.
    choice: usize,
    /// Cell 0 is the list.
    cells: Vec<Term>,
    /// The cell that holds the list's tail.
    tail: usize,
}

#[derive(Default)]
pub(super) struct Bags {
    open: Vec<Bag>,
    spare: Vec<Vec<Term>>,
    /// The cells in all open bags.
    total: usize,
}

impl Bags {
    /// Gives the innermost bag's new length and its old capacity.
    #[inline]
    fn add(&mut self, heap: &mut Heap, term: Term) -> Option<(usize, usize)> {
        let bag = self.open.last_mut()?;
        let (at, capacity) = (bag.cells.len(), bag.cells.capacity());
        bag.cells[bag.tail] = Term::pointer(Tag::Pair, at);
        bag.cells.extend_from_slice(&[term, Term::NIL]);
        bag.tail = at + 1;
        if term.is_pointer() {
            heap.copy_out(&mut bag.cells, at, Attributes::Keep);
        }
        self.total += bag.cells.len() - at;
        Some((bag.cells.len(), capacity))
    }

    fn pop(&mut self) -> Option<Bag> {
        self.open.pop().inspect(|bag| self.total -= bag.cells.len())
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.open.iter().for_each(|bag| marks.cells(&bag.cells));
    }

    pub fn bytes(&self) -> usize {
        self.total * 8
    }

    /// Drops the bags that were opened at or after this choice point.
    pub fn unwound_to(&mut self, choice: usize) {
        while self.open.last().is_some_and(|bag| bag.choice >= choice) {
            self.pop();
        }
    }
}

impl Execution {
    /// Whether a `findall/3` that began at or after this choice point is still collecting.
    pub fn is_collecting_since(&self, choice: usize) -> bool {
        self.bags.open.last().is_some_and(|bag| bag.choice >= choice)
    }

    pub fn open_bag(&mut self) {
        let mut cells = self.bags.spare.pop().unwrap_or_default();
        cells.push(Term::NIL);
        self.bags.total += 1;
        self.bags.open.push(Bag { choice: self.latest_choice(), cells, tail: 0 });
    }
}

impl Machine {
    /// Adds a copy of a dereferenced term to the innermost bag. False if there is none.
    #[inline]
    pub fn add_to_bag(&mut self, term: Term) -> Result<bool> {
        let add = |m: &mut Machine| m.exec.bags.add(&mut m.exec.heap, term);
        let Some((length, capacity)) = self.with_portable_constraints(term, add) else {
            return Ok(false);
        };
        if length > capacity && length > SMALL_BAG {
            self.refresh_budget();
            self.heap.afford(length * 4)?;
        }
        Ok(true)
    }

    /// Removes the innermost bag, and gives its terms as a list that ends in `tail`.
    #[inline]
    pub fn close_bag(&mut self, tail: Term) -> Result<Option<Term>> {
        let Some(mut bag) = self.bags.pop() else { return Ok(None) };
        if bag.cells.len() > SMALL_BAG {
            self.refresh_budget();
            self.heap.reserve(bag.cells.len())?;
        }
        let start = self.heap.copy_in(&bag.cells);
        self.heap.set_cell(start + bag.tail, tail);
        if bag.cells.capacity() <= SMALL_BAG {
            bag.cells.clear();
            self.bags.spare.push(bag.cells);
        }
        Ok(Some(self.heap[start]))
    }
}
