//! Terms: tagged cells, the atom table, numbers, the heap, and the walkers over it.
//!
//! Nothing here knows the machine, so nothing here binds a variable. No walker recurses natively,
//! and each ends on cyclic terms.

mod atom;
pub mod atoms;
mod boxes;
mod cell;
mod cells;
mod effort;
pub mod error;
mod heap;
mod list;
mod meter;
mod number;
mod order;
mod raw;
mod revisit;
mod seen;
mod stored;
#[cfg(test)]
mod tests;
pub mod variant;
mod walk;
pub mod words;

pub use atom::{Atom, AtomMarks, AtomTable};
pub use boxes::CharacterCounts;
pub use cell::{Functor, MAX_ARITY, Tag, Term};
pub use cells::{Cells, Key};
pub use heap::{Heap, View};
pub use list::ListEnd;
pub use meter::Meter;
pub use number::{Number, Ratio};
pub use revisit::Revisits;
pub use seen::Seen;
pub use stored::{Attributes, Stored};
