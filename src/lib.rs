//! An embeddable Prolog with a native CLP(FD) solver.

mod arith;
mod error;
mod fd;
mod host;
mod sat;
mod stream;
mod syntax;
mod term;
mod builtins;
mod code;
mod db;
mod load;
mod machine;
