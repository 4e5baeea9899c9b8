//! The built-in predicates, a file to a topic. See `declare` for how one is written.

#[macro_use]
mod declare;
mod answers;
mod arguments;

mod arithmetic;
mod attributes;
mod char_conversion;
mod characters;
mod clpfd;
mod comparison;
mod control;
mod conversion;
mod database;
mod declarations;
pub mod flags;
mod format;
mod globals;
mod grammar;
mod hashing;
mod help;
mod io;
mod joining;
mod lambda;
mod listing;
mod lists;
mod loading;
mod messages;
mod modules;
pub mod operators;
mod options;
mod properties;
mod random;
mod reading;
mod records;
mod sat;
mod solutions;
mod sorting;
mod stepping;
mod structure;
mod subtext;
pub mod tabling;
mod text;
mod types;
mod variables;
pub mod writing;

pub use answers::Answers;
pub use arguments::{Argument, Callable, Maybe, NonNeg};
pub use declare::{Returned, name_in};

use crate::machine::{Builtin, Machine};
use crate::term::atoms;

#[rustfmt::skip]
const TOPICS: &[&[Builtin]] = &[
    attributes::BUILTINS,
    control::BUILTINS,
    control::CALLS,
    globals::BUILTINS,
    lambda::ARROWS,
    lambda::BUILTINS,
    solutions::BUILTINS,
    stepping::BUILTINS,
    database::BUILTINS,
    declarations::BUILTINS,
    flags::BUILTINS,
    grammar::BUILTINS,
    loading::BUILTINS,
    help::BUILTINS,
    messages::BUILTINS,
    modules::BUILTINS,
    properties::BUILTINS,
    records::BUILTINS,
    char_conversion::BUILTINS,
    listing::BUILTINS,
    operators::BUILTINS,
    reading::BUILTINS,
    writing::BUILTINS,
    tabling::BUILTINS,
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
    arithmetic::BUILTINS,
    characters::BUILTINS,
    clpfd::domains::BUILTINS,
    clpfd::expressions::BUILTINS,
    clpfd::globals::BUILTINS,
    clpfd::labeling::BUILTINS,
    clpfd::residuals::BUILTINS,
    comparison::BUILTINS,
    conversion::BUILTINS,
    hashing::BUILTINS,
    joining::BUILTINS,
    lists::BUILTINS,
    random::BUILTINS,
    sorting::BUILTINS,
    structure::BUILTINS,
    subtext::BUILTINS,
    types::BUILTINS,
    variables::BUILTINS,
];

pub fn define_all(m: &mut Machine) {
    for builtin in TOPICS.iter().copied().flatten() {
        m.define(atoms::SYSTEM, builtin);
    }
    messages::declare_hooks(m);
}
