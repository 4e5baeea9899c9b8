//! An embeddable Prolog with a native CLP(FD) solver.

mod error;
mod host;
mod stream;
mod term;
