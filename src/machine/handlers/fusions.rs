//! The handlers: one for each instruction, and one for each frequent run of them.
//!
//! A fused handler only replaces the first instruction's, so a jump into the middle of a run works.

use super::{Handler, handler};
use crate::code::Opcode;
use crate::code::instructions::{self as op, with_instructions};

macro_rules! nest {
    () => { () };
    ($first:ident $($rest:ident)*) => { (op::$first, nest!($($rest)*)) };
}

macro_rules! single_handlers {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $kind:ty),* } $columns:tt)*) => {
        static SINGLE: [Handler; Opcode::ALL.len()] = [$(handler::<nest!($name)>),*];
    };
}

with_instructions!(single_handlers);

macro_rules! fused_handlers {
    ($($($name:ident)+,)*) => {
        /// The first pattern that fits wins, so longer runs come first.
        fn fused(run: &[Opcode]) -> Option<Handler> {
            match run {
                $([$(Opcode::$name,)+ ..] => Some(handler::<nest!($($name)+)>),)*
                _ => None,
            }
        }
    };
}

include!("fused_runs.rs");

/// The handler for the first instruction of a run, which may run some of the others too.
pub fn handler_for(run: &[Opcode]) -> u64 {
    fused(run).map_or_else(|| single_handler(run), |handler| handler as usize as u64)
}

/// The handler for the first instruction alone.
pub fn single_handler(run: &[Opcode]) -> u64 {
    SINGLE[run[0] as usize] as usize as u64
}
