//! Atoms, strings and characters.

pub mod characters;
pub mod conversion;
pub mod joining;
mod places;
pub mod subtext;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] =
    &[characters::BUILTINS, conversion::BUILTINS, joining::BUILTINS, subtext::BUILTINS];
