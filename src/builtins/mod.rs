//! The built-in predicates, a folder to a family and a file to a topic. See `declare` for how one
//! is written.

#[macro_use]
mod declare;
mod answers;
mod arguments;
mod forms;
mod options;

mod clpfd;
mod control;
pub mod database;
pub mod flags;
mod formats;
mod io;
mod linear;
mod sat;
pub mod syntax;
pub mod system;
mod terms;
mod text;
pub mod threads;

pub use answers::Answers;
pub use arguments::{Argument, Callable, Maybe, NonNeg};
pub use clpfd::labeling::Improvements;
pub use declare::{Returned, name_in};

use crate::machine::{Builtin, Machine};
use crate::term::atoms;

const FAMILIES: &[&[&[Builtin]]] = &[
    control::TOPICS,
    database::TOPICS,
    syntax::TOPICS,
    io::TOPICS,
    system::TOPICS,
    terms::TOPICS,
    text::TOPICS,
    threads::TOPICS,
    formats::TOPICS,
    clpfd::TOPICS,
    &[flags::BUILTINS, linear::BUILTINS, sat::BUILTINS],
];

pub fn define_all(m: &mut Machine) {
    for builtin in FAMILIES.iter().copied().flatten().copied().flatten() {
        m.define(atoms::SYSTEM, builtin);
    }
    system::messages::declare_hooks(m);
}
