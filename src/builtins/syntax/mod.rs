//! Reading and writing terms, operators, and grammar rules.

pub mod char_conversion;
pub mod grammar;
pub mod operators;
pub mod reading;
pub mod writing;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    char_conversion::BUILTINS,
    grammar::BUILTINS,
    operators::BUILTINS,
    reading::BUILTINS,
    writing::BUILTINS,
];
