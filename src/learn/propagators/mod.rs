//! The constraints that clauses and sums would state weakly, or at too great a length.
//!
//! A propagator keeps no state. It reads the bounds, and gives with each inference the true
//! literals that imply it. Weaker literals make better reasons, as the clauses learnt from them
//! apply more often.
//!
//! Invariant: run with all its variables fixed, a propagator fails if its constraint is false,
//! unless it is there only to strengthen others.

mod all_different;
mod at_most_one;
mod circuit;
mod maximum;
mod no_overlap;
mod overload;
mod product;
mod table;
mod timetable;

pub use all_different::AllDifferent;
pub use at_most_one::AtMostOne;
pub use circuit::{Arcs, Circuit};
pub use maximum::AtMostSome;
pub use no_overlap::NoOverlap;
pub use overload::{Load, Overload};
pub use product::Product;
pub use table::Table;
pub use timetable::{Span, Timetable};

use super::literal::Side;
use super::trail::{Outcome, Trail};

pub trait Propagator: Send + Sync {
    /// It runs again when the lower bound of one of these rises.
    fn watched(&self) -> Vec<Side>;

    fn propagate(&self, trail: &mut Trail) -> Outcome;

    /// Whether it should wait until the cheap ones are done.
    fn is_costly(&self) -> bool {
        false
    }

    /// Whether it only strengthens others, and should run less often while it finds nothing.
    fn is_optional(&self) -> bool {
        false
    }
}
