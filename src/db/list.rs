//! A sequence of clauses that can change while calls are reading it.
//!
//! Positions never shift: a list only grows at its ends. When half of it is erased the owner takes a
//! compacted copy, and running calls keep the old one. So adding and erasing take constant time.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use super::Clause;
use super::sampling::Futility;
use crate::term::{AtomMarks, Cells, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    First,
    Last,
}

#[derive(Clone, Default)]
pub struct ClauseList {
    items: RefCell<VecDeque<Rc<Clause>>>,
    /// The position of `items[0]`.
    front: Cell<isize>,
    /// How many items at the front are known to be erased, so that a queue is not rescanned.
    dead_prefix: Cell<usize>,
    living: Cell<usize>,
    pub(super) futility: Cell<Futility>,
}

impl ClauseList {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.living.get()
    }

    pub(super) fn living(&self) -> Vec<Rc<Clause>> {
        self.items.borrow().iter().filter(|clause| !clause.is_erased()).cloned().collect()
    }

    /// Up to `size` living clauses: the first two, which every scan reaches, and others scattered so
    /// that no regular pattern in the list hides from them.
    pub(super) fn sample(&self, size: usize) -> Vec<Rc<Clause>> {
        const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
        let (items, start) = (self.items.borrow(), self.dead_prefix.get());
        let scattered =
            |n| ((n as f64 * GOLDEN_RATIO).fract() * (items.len() - start) as f64) as usize;
        let mut sample = Vec::with_capacity(size);
        for offset in [0, 1].into_iter().chain((1..4 * size).map(scattered)) {
            if let Some(clause) = items.get(start + offset).filter(|clause| !clause.is_erased())
                && sample.len() < size
                && !sample.iter().any(|known| Rc::ptr_eq(known, clause))
            {
                sample.push(clause.clone());
            }
        }
        sample
    }

    /// A list of the living clauses only.
    pub(super) fn compacted(&self) -> ClauseList {
        let items = RefCell::new(self.living().into());
        ClauseList { items, living: self.living.clone(), ..ClauseList::default() }
    }

    pub(super) fn push(&self, clause: Rc<Clause>, end: End) {
        self.living.set(self.len() + 1);
        match end {
            End::Last => self.items.borrow_mut().push_back(clause),
            End::First => {
                self.items.borrow_mut().push_front(clause);
                self.front.set(self.front.get() - 1);
                self.dead_prefix.set(0);
            }
        }
    }

    /// One of the list's clauses has just been erased.
    pub(super) fn note_erased(list: &mut Rc<ClauseList>) {
        list.living.set(list.len() - 1);
        let unread = Rc::strong_count(list) == 1;
        let mut items = list.items.borrow_mut();
        let mut dead = list.dead_prefix.get();
        while items.get(dead).is_some_and(|clause| clause.is_erased()) {
            dead += 1;
        }
        if unread {
            items.drain(..std::mem::take(&mut dead));
            while items.back().is_some_and(|clause| clause.is_erased()) {
                items.pop_back();
            }
        }
        list.dead_prefix.set(dead);
        let sparse = items.len() > 2 * list.len() + 4;
        drop(items);
        if sparse {
            *list = Rc::new(list.compacted());
        }
    }

    /// A list of living clauses of one predicate, which are given in any order.
    pub(super) fn sorted(mut clauses: Vec<Rc<Clause>>) -> ClauseList {
        clauses.sort_by_key(|clause| clause.rank());
        let living = Cell::new(clauses.len());
        ClauseList { items: RefCell::new(clauses.into()), living, ..ClauseList::default() }
    }

    /// Where the clause is, or else where it belongs.
    pub(super) fn position(&self, clause: &Clause) -> Result<usize, usize> {
        self.items.borrow().binary_search_by_key(&clause.rank(), |it| it.rank())
    }

    /// A clause that the list once had is no longer erased.
    pub(super) fn restore(list: &mut Rc<ClauseList>, clause: &Rc<Clause>) {
        let at = list.position(clause).unwrap_or_else(|at| {
            // Positions are about to shift, so running calls must keep the old list.
            if Rc::strong_count(list) > 1 {
                *list = Rc::new(ClauseList::clone(list));
            }
            list.items.borrow_mut().insert(at, clause.clone());
            at
        });
        list.living.set(list.len() + 1);
        list.dead_prefix.set(list.dead_prefix.get().min(at));
    }

    pub(super) fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.items.borrow().iter().for_each(|clause| clause.mark_atoms(marks));
    }
}

impl Clause {
    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        marks.atom(self.module);
        self.term.mark_atoms(marks);
    }

    /// As `may_match`, but it looks inside the arguments too.
    pub(super) fn may_unify(&self, cells: Cells, args: &[Term]) -> bool {
        let own = self.cells();
        args.iter().zip(own.0).all(|(&arg, &pattern)| cells.may_unify(arg, own, pattern))
    }

    /// The clauses of a predicate are in the order of this number.
    #[inline]
    fn rank(&self) -> i64 {
        if self.is_prepended { -(self.born as i64) } else { self.born as i64 }
    }

    #[inline]
    fn precedes(&self, other: &Clause) -> bool {
        self.rank() < other.rank()
    }
}

/// The clauses that a call has still to try.
pub enum Cursor {
    Done,
    One(Rc<Clause>),
    Two(Rc<Clause>, Rc<Clause>),
    Many {
        list: Rc<ClauseList>,
        position: isize,
        generation: u64,
    },
    /// The clauses of two cursors, in the order of their predicate.
    Merged(Box<[Side; 2]>),
}

/// The next clause of one of two merged cursors, and its others.
pub struct Side {
    first: Option<Rc<Clause>>,
    rest: Cursor,
}

impl Side {
    #[inline]
    fn new(mut rest: Cursor, cells: Cells, args: &[Term]) -> Side {
        let is_unchecked = matches!(rest, Cursor::One(_));
        let first = rest.next(cells, args);
        Side { first: first.filter(|clause| !is_unchecked || clause.may_match(cells, args)), rest }
    }
}

impl Cursor {
    #[inline]
    pub(super) fn over(list: &Rc<ClauseList>, generation: u64) -> Cursor {
        let position = list.front.get() + list.dead_prefix.get() as isize;
        Cursor::Many { list: list.clone(), position, generation }
    }

    /// As `over`, for a short list, in which it looks inside the arguments for the only match.
    pub(super) fn over_deep_matches(
        list: &Rc<ClauseList>,
        cells: Cells,
        args: &[Term],
        generation: u64,
    ) -> Cursor {
        let items = list.items.borrow();
        let mut matches = items.iter().filter(|it| !it.is_erased() && it.may_unify(cells, args));
        match (matches.next(), matches.next()) {
            (None, _) => Cursor::Done,
            (Some(only), None) => Cursor::One(only.clone()),
            _ => Cursor::over(list, generation),
        }
    }

    /// A cursor over the clauses of both, which have none in common.
    pub(super) fn merge(self, other: Cursor, cells: Cells, args: &[Term]) -> Cursor {
        if self.is_done() {
            return other;
        }
        let sides = [Side::new(self, cells, args), Side::new(other, cells, args)];
        if !sides.iter().all(|side| side.rest.is_done()) {
            return Cursor::Merged(Box::new(sides));
        }
        match sides.map(|side| side.first) {
            [None, None] => Cursor::Done,
            [Some(only), None] | [None, Some(only)] => Cursor::One(only),
            [Some(first), Some(second)] if first.precedes(&second) => Cursor::Two(first, second),
            [Some(second), Some(first)] => Cursor::Two(first, second),
        }
    }

    /// The next clause that may match the arguments. It looks ahead, so that after the last such
    /// clause the cursor is `Done`.
    #[inline]
    pub fn next(&mut self, cells: Cells, args: &[Term]) -> Option<Rc<Clause>> {
        let Cursor::Many { list, position, generation } = self else {
            return match std::mem::replace(self, Cursor::Done) {
                Cursor::One(clause) => Some(clause),
                Cursor::Done => None,
                merged => self.next_of_merged(merged, cells, args),
            };
        };
        let items = list.items.borrow();
        let mut at = (*position - list.front.get()) as usize;
        let mut found = None;
        while let Some(clause) = items.get(at) {
            if clause.is_visible(*generation) && clause.may_match(cells, args) {
                if found.is_some() {
                    *position = list.front.get() + at as isize;
                    return found;
                }
                found = Some(clause.clone());
            }
            at += 1;
        }
        drop(items);
        *self = Cursor::Done;
        found
    }

    /// Gives the first clause of `merged`, and becomes a cursor over the others.
    #[inline(never)]
    fn next_of_merged(
        &mut self,
        merged: Cursor,
        cells: Cells,
        args: &[Term],
    ) -> Option<Rc<Clause>> {
        let mut sides = match merged {
            Cursor::Two(first, second) => {
                *self = Cursor::One(second);
                return Some(first);
            }
            Cursor::Merged(sides) => sides,
            _ => return None,
        };
        let second_is_next = match (&sides[0].first, &sides[1].first) {
            (Some(first), Some(second)) => second.precedes(first),
            (first, _) => first.is_none(),
        };
        let side = &mut sides[usize::from(second_is_next)];
        let found = std::mem::replace(&mut side.first, side.rest.next(cells, args));
        if sides.iter().any(|side| side.first.is_some()) {
            *self = Cursor::Merged(sides);
        }
        found
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        matches!(self, Cursor::Done)
    }

    /// Marks the atoms of the clauses that only this cursor may still hold.
    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        match self {
            Cursor::Done => {}
            Cursor::One(clause) => clause.mark_atoms(marks),
            Cursor::Two(first, second) => {
                [first, second].iter().for_each(|it| it.mark_atoms(marks))
            }
            Cursor::Many { list, .. } => list.mark_atoms(marks),
            Cursor::Merged(sides) => {
                for side in sides.iter() {
                    side.first.iter().for_each(|clause| clause.mark_atoms(marks));
                    side.rest.mark_atoms(marks);
                }
            }
        }
    }
}
