//! The engine and its surroundings: messages, help, statistics, profiles, clocks and the shell.

pub mod coverage;
pub mod dates;
pub mod help;
pub mod messages;
pub mod process;
mod profiling;
mod programs;
pub mod statistics;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    coverage::BUILTINS,
    dates::BUILTINS,
    help::BUILTINS,
    messages::BUILTINS,
    process::BUILTINS,
    profiling::BUILTINS,
    programs::BUILTINS,
    statistics::BUILTINS,
];
