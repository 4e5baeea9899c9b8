//! Control: calling goals, collecting their answers, tabling, and stepping through them.

pub mod calls;
pub mod code;
pub mod depth;
pub mod determinism;
pub mod lambda;
pub mod solutions;
pub mod stepping;
pub mod tabling;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    calls::BUILTINS,
    calls::CALLS,
    code::BUILTINS,
    depth::BUILTINS,
    determinism::BUILTINS,
    lambda::BUILTINS,
    lambda::ARROWS,
    solutions::BUILTINS,
    stepping::BUILTINS,
    tabling::BUILTINS,
];
