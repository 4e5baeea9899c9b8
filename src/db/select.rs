//! Chooses the index that serves a call, and builds it if no call has needed it before.

use std::rc::Rc;

use super::index::{Basis, Depth, Index};
use super::list::{Cursor, End};
use super::{Clause, Predicate};
use crate::term::{Cells, Term};

/// So few clauses are scanned sooner than looked up.
const FEW: usize = 8;
const INDEXED_ARGUMENTS: usize = 16;
/// Each index costs memory, and time at every change.
const MAX_INDEXES: usize = 32;

/// The indexes of one predicate.
#[derive(Default)]
pub struct Indexes(Vec<Index>);

impl Indexes {
    #[inline]
    pub fn add(&mut self, clause: &Rc<Clause>, end: End) {
        self.0.iter_mut().for_each(|index| index.add(clause, end));
    }

    #[inline]
    pub fn note_erased(&mut self, clause: &Clause, clauses_left: usize) {
        if clauses_left == 0 {
            self.0.clear();
        }
        self.0.iter_mut().for_each(|index| index.note_erased(clause));
    }
}

impl Predicate {
    /// Tries the first bound argument, then all of them together, then each of the others, until
    /// one of these leads to few clauses.
    #[inline]
    pub(super) fn select(&mut self, cells: Cells, args: &[Term], generation: u64) -> Cursor {
        let Some(list) = &self.list else { return Cursor::Done };
        if list.len() <= FEW {
            return Cursor::over(list, generation);
        }
        let (mut bound, mut compound) = (0_u16, 0_u16);
        for (position, &arg) in args.iter().enumerate().take(INDEXED_ARGUMENTS) {
            let arg = cells.deref(arg);
            bound |= u16::from(!arg.is_var()) << position;
            compound |= u16::from(arg.is_compound()) << position;
        }
        let (mut best, mut untried) = ((list.len(), None), bound);
        let (mut positions, mut together) = (0, bound.count_ones() > 1);
        while untried != 0 {
            if positions != 0 && std::mem::take(&mut together) {
                positions = bound;
            } else {
                positions = 1 << untried.trailing_zeros();
                untried ^= positions;
            }
            for depth in [Depth::Outermost, Depth::Deep] {
                let basis = Basis { positions, depth };
                let Some(key) = basis.key(cells, args) else { break };
                let known = self.indexes.0.iter().position(|index| index.basis == basis);
                if known.is_none() && self.indexes.0.len() < MAX_INDEXES {
                    self.indexes.0.push(Index::build(basis, list));
                }
                let index = &self.indexes.0[known.unwrap_or(self.indexes.0.len() - 1)];
                match index.find(key, generation).filter(|_| index.basis == basis) {
                    Some((count, cursor)) if count <= FEW => return cursor,
                    Some((count, cursor)) if count < best.0 => best = (count, Some(cursor)),
                    _ => {}
                }
                if positions & compound == 0 {
                    break;
                }
            }
        }
        best.1.unwrap_or_else(|| Cursor::over(list, generation))
    }
}
