//! The program: its clauses, records, declarations, modules and source files.

pub mod clauses;
pub mod declarations;
pub mod listeners;
pub mod listing;
pub mod loading;
pub mod modules;
pub mod properties;
pub mod records;
pub mod transactions;
pub mod wrappers;

use crate::machine::Builtin;

pub const TOPICS: &[&[Builtin]] = &[
    clauses::BUILTINS,
    declarations::BUILTINS,
    listeners::BUILTINS,
    listing::BUILTINS,
    loading::BUILTINS,
    modules::BUILTINS,
    properties::BUILTINS,
    records::BUILTINS,
    transactions::BUILTINS,
    wrappers::BUILTINS,
];
