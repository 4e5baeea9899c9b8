//! How a term is to be written, and the names that its variables get.

use rustc_hash::FxHashMap;

use super::operators::MAX_PRIORITY;
use super::quoting::Escapes;
use crate::error::Result;
use crate::term::{Atom, Heap, Term, atoms};

/// What is written after an attributed variable.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ShowAttributes {
    Ignore,
    Dots,
    Write,
    /// The names of the attributes, as `{name = ...}`.
    Names,
}

impl ShowAttributes {
    /// By their names in the option `attributes` and the flag `write_attributes`.
    pub const NAMES: [(&str, ShowAttributes); 4] = [
        ("ignore", ShowAttributes::Ignore),
        ("dots", ShowAttributes::Dots),
        ("write", ShowAttributes::Write),
        ("portray", ShowAttributes::Names),
    ];
}

/// The options of `write_term/2`.
#[derive(Clone, Debug)]
pub struct WriteOptions {
    /// Whose operators apply.
    pub module: Atom,
    pub quoted: bool,
    pub ignore_ops: bool,
    /// Whether `'$VAR'(N)` is written as a variable's name.
    pub numbervars: bool,
    /// Whether a space follows each comma.
    pub spacing: bool,
    /// A term of a higher priority is put in brackets.
    pub priority: u16,
    /// Whether the term is an operator's operand, so that an atom that is one needs brackets.
    pub operand: bool,
    /// Deeper terms and later list elements become `...`; 0 sets no limit.
    pub max_depth: usize,
    /// Text to write in place of dereferenced variables, and of compounds below the root.
    pub names: FxHashMap<Term, String>,
    /// Writes lists as ordinary compounds with this name, as it is to be spelt.
    pub list_functor: Option<&'static str>,
    /// Whether `{}(X)` is written as `{X}`.
    pub braces: bool,
    pub string_quote: char,
    pub escapes: Escapes,
    pub attributes: ShowAttributes,
    /// Whether a rational number is written `1/3`.
    pub natural_rationals: bool,
    /// Whether an atom that starts with a capital needs no quotes.
    pub var_prefix: bool,
    /// The character that the text will follow, so that a space can keep the tokens apart.
    pub follows: Option<char>,
    /// With `quoted`, an atom that has a character above this one is put in quotes.
    pub highest_unquoted: char,
    /// A character above this one is written in quotes as an escape sequence.
    pub highest_unescaped: char,
}

impl Default for WriteOptions {
    fn default() -> WriteOptions {
        WriteOptions {
            module: atoms::USER,
            quoted: false,
            ignore_ops: false,
            numbervars: false,
            spacing: false,
            priority: MAX_PRIORITY,
            operand: false,
            max_depth: 0,
            names: FxHashMap::default(),
            list_functor: None,
            braces: true,
            string_quote: '"',
            escapes: Escapes::Hexadecimal,
            attributes: ShowAttributes::Ignore,
            natural_rationals: false,
            var_prefix: false,
            follows: None,
            highest_unquoted: char::MAX,
            highest_unescaped: char::MAX,
        }
    }
}

impl WriteOptions {
    /// As `write/1`.
    pub fn write() -> WriteOptions {
        WriteOptions { numbervars: true, ..WriteOptions::default() }
    }

    /// As `writeq/1`.
    pub fn writeq() -> WriteOptions {
        WriteOptions { quoted: true, ..WriteOptions::write() }
    }

    /// As `write_canonical/1`, once [`name_variables`](Self::name_variables) has been called.
    pub fn canonical() -> WriteOptions {
        let plain = WriteOptions { highest_unquoted: '\u{ff}', ..WriteOptions::default() };
        WriteOptions { quoted: true, ignore_ops: true, braces: false, ..plain }
    }

    /// Has quoted text keep to the characters up to `highest`, which are those of its destination.
    pub fn keep_to(&mut self, highest: char) {
        self.highest_unquoted = self.highest_unquoted.min(highest);
        self.highest_unescaped = highest;
    }

    /// Names the variables of `term` `A`, `B` and so on, and those that occur once `_`.
    pub fn name_variables(&mut self, heap: &Heap, term: Term) -> Result<()> {
        let (mut letters, variables) = ((0..).map(numbered_name), heap.occurrences(term));
        // A name takes as much again as its place in the table.
        heap.afford_table(2 * variables.len())?;
        for (var, alone) in variables {
            let name = if alone { None } else { letters.next() };
            self.names.insert(var, name.unwrap_or_else(|| "_".to_owned()));
        }
        Ok(())
    }
}

/// `A` to `Z`, then `A1` and so on.
pub fn numbered_name(number: u64) -> String {
    let letter = char::from(b'A' + (number % 26) as u8);
    if number < 26 { letter.into() } else { format!("{letter}{}", number / 26) }
}
