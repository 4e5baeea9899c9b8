//! An embeddable Prolog with a native CLP(FD) solver.

mod api;
mod arith;
mod builtins;
mod code;
mod compile;
mod db;
mod error;
mod fd;
mod host;
mod load;
mod machine;
mod message;
mod sat;
mod stream;
mod syntax;
mod term;

#[doc(hidden)]
pub use api::tooling;
pub use api::{
    Answer, BigInt, Engine, EngineBuilder, Error, ErrorKind, FromValue, InterruptHandle, Parked,
    Position, Query, Rational, Result, Value, Values,
};
