//! Compiled code: the instruction table, and what the machine knows about places in code.

mod entry;
mod site;

pub use entry::{Code, Entry};
pub use site::Site;
