//! Terms: their types, order, parts, variables and attributes; lists, numbers and assignment.

pub mod arithmetic;
pub mod attributes;
pub mod comparison;
pub mod dicts;
pub mod globals;
pub mod hashing;
pub mod lists;
mod mixing;
pub mod random;
pub mod sharing;
pub mod sorting;
pub mod structure;
pub mod types;
pub mod variables;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    arithmetic::BUILTINS,
    attributes::BUILTINS,
    comparison::BUILTINS,
    dicts::BUILTINS,
    globals::BUILTINS,
    hashing::BUILTINS,
    lists::BUILTINS,
    random::BUILTINS,
    sharing::BUILTINS,
    sorting::BUILTINS,
    structure::BUILTINS,
    types::BUILTINS,
    variables::BUILTINS,
];
