//! Threads and engines, which take turns on one core, and the ways in which they talk.
//!
//! Both are *tasks*: a coroutine of the machine, with a record here. A thread may run whenever it
//! waits for nothing. An engine may run only while another task, its *client*, waits for its answer.
//!
//! A built-in that must wait leaves a step that tries again, and lets another task run. So a task
//! may always be woken for no reason, and that is how signals and time limits reach one that waits.

mod engines;
mod messages;
mod mutexes;
mod names;
mod pausing;
mod private;
mod scheduler;
mod signals;
mod switching;
mod tasks;

pub use pausing::{pause, pause_reads, sleep};
pub use tasks::{count, quit};

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    engines::BUILTINS,
    messages::BUILTINS,
    mutexes::BUILTINS,
    names::BUILTINS,
    pausing::BUILTINS,
    signals::BUILTINS,
    tasks::BUILTINS,
];
