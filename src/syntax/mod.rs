//! Prolog text: operators, reading and writing.
//!
//! Nothing here knows the machine or streams, and nothing recurses natively. Places in a text are
//! byte offsets.

mod branches;
mod chars;
mod clause;
mod cycles;
mod diagnose;
mod heads;
mod layout;
mod lexer;
mod numbers;
mod operators;
mod positions;
mod problem;
mod quoting;
mod reader;
mod spans;
#[cfg(test)]
mod tests;
mod tokens;
pub mod turbo;
mod write_options;
mod writer;

pub use branches::Branches;
pub use chars::{
    is_layout, is_name_char, is_symbol_char, is_variable_name, starts_atom, starts_variable,
};
pub use clause::{Clause, Variable, binding_list};
pub use cycles::cycle_heads;
pub use heads::rule_head;
pub use layout::{ClauseScanner, skip_layout};
pub use numbers::{format_number, parse_number};
pub use operators::{ARGUMENT_PRIORITY, MAX_PRIORITY, Op, OpKind, Operators};
pub use positions::position_term;
pub use problem::SyntaxError;
pub use quoting::{Escapes, quote_atom};
pub use reader::{Quotes, ReadOptions, read};
pub use spans::{SpanNode, Spans};
pub use tokens::{TokenClass, comments, tokens};
pub use write_options::{ShowAttributes, WriteOptions, numbered_name};
pub use writer::write;

/// A stretch of text.
pub type Span = std::ops::Range<usize>;
