//! The integration tests, as one binary so that they are linked once.

mod command_line;
mod containment;
mod embedding;
mod fixtures;
mod grading;
mod language_server;
mod layers;
mod messages;
mod metering;
#[cfg(native_tier)]
mod native_code;
mod native_stack;
mod nothing_lost;
mod odd_arguments;
mod promises;
mod sat;
mod support;
mod switches;
#[cfg(target_os = "linux")]
mod terminal;
mod threads;
mod turbo;
