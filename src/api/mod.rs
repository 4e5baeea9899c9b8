//! The public surface: engines, queries, values and errors.
//!
//! Invariant: nothing here lends out a term. Values go in by binding and come out owned, so a host
//! never sees the heap or the collector.

mod builder;
mod convert;
mod dict;
mod engine;
mod error;
pub(crate) mod goals;
pub(crate) mod limits;
pub(crate) mod marshal;
mod parked;
pub(crate) mod predicate;
pub(crate) mod query;
#[cfg(feature = "serde")]
mod serde;
pub(crate) mod sliced;
mod value;

pub use builder::EngineBuilder;
pub use convert::FromValue;
pub use dict::Dict;
pub use engine::Engine;
pub use error::{Error, ErrorKind, Position, Result};
pub use limits::InterruptHandle;
pub use parked::Parked;
pub use query::{Answer, Query};
pub use value::{BigInt, Rational, Value, Values};
