//! The built-in predicates, a file to a topic. See `declare` for how one is written.

#[macro_use]
mod declare;
mod answers;
mod arguments;

mod attributes;
mod format;
mod io;
mod sat;

pub use answers::{Answers, IntoTerm};
pub use arguments::{Argument, Callable, Maybe, NonNeg};
pub use declare::{Returned, name_in};

use crate::machine::{Builtin, Machine};
use crate::term::atoms;

#[rustfmt::skip]
const TOPICS: &[&[Builtin]] = &[
    attributes::BUILTINS,
    format::BUILTINS,
    io::capture::BUILTINS,
    io::characters::BUILTINS,
    io::dates::BUILTINS,
    io::edinburgh::BUILTINS,
    io::file_names::BUILTINS,
    io::files::BUILTINS,
    io::lines::BUILTINS,
    io::opening::BUILTINS,
    io::process::BUILTINS,
    io::properties::BUILTINS,
    io::statistics::BUILTINS,
    sat::BUILTINS,
];

pub fn define_all(m: &mut Machine) {
    for builtin in TOPICS.iter().copied().flatten() {
        m.define(atoms::SYSTEM, builtin);
    }
}
