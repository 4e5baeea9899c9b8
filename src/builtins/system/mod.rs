//! The engine and its surroundings: messages, help, statistics, clocks and the shell.

pub mod dates;
pub mod help;
pub mod messages;
pub mod process;
mod programs;
pub mod statistics;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    dates::BUILTINS,
    help::BUILTINS,
    messages::BUILTINS,
    process::BUILTINS,
    programs::BUILTINS,
    statistics::BUILTINS,
];
