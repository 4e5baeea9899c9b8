//! The engine and its surroundings: flags, messages, help, statistics, clocks and the shell.

pub mod dates;
pub mod flags;
pub mod help;
pub mod messages;
pub mod process;
mod source_flags;
pub mod statistics;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    dates::BUILTINS,
    flags::BUILTINS,
    help::BUILTINS,
    messages::BUILTINS,
    process::BUILTINS,
    statistics::BUILTINS,
];
