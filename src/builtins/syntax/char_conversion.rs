//! The character conversion table, which `read/1` applies while the flag `char_conversion` is true.

use rustc_hash::FxHashMap;

use crate::builtins::{Answers, Maybe};
use crate::error::{Error, Result};
use crate::machine::{Machine, State};
use crate::term::Term;

#[derive(Default)]
struct Conversions(FxHashMap<char, char>);

impl State for Conversions {}

/// A clause's text with its characters converted, apart from those in quotes.
pub fn convert(m: &mut Machine, text: String) -> String {
    if m.program.states.peek::<Conversions>().is_none()
        || crate::builtins::flags::value(m, "char_conversion") != Some(Term::TRUE)
    {
        return text;
    }
    let Conversions(table) = m.state();
    let (mut quote, mut escaped) = (None, false);
    let converted = |c: char| {
        if quote.is_some() {
            quote = quote.filter(|&quote| escaped || c != quote);
            escaped = c == '\\' && !escaped;
            return c;
        }
        quote = Some(c).filter(|c| matches!(c, '\'' | '"' | '`'));
        table.get(&c).copied().unwrap_or(c)
    };
    text.chars().map(converted).collect()
}

fn character(m: &Machine, term: Term) -> Result<char> {
    let named = m.heap.as_name(term).and_then(|name| name.parse().ok());
    named.ok_or_else(|| Error::expected("character", term))
}

builtins! {
    /// char_conversion(+From, +To) is det.
    /// While the flag char_conversion is true, read/1 takes an unquoted From for To.
    fn char_conversion(m: &mut Machine, from: Term, to: Term) -> Result<bool> {
        let (from, to) = (character(m, from)?, character(m, to)?);
        m.state::<Conversions>().0.insert(from, to);
        Ok(true)
    }

    /// current_char_conversion(?From, ?To) is nondet.
    /// From is converted to To. An unbound From runs through the first 256 characters.
    fn current_char_conversion(m: &mut Machine, from: Maybe<Term>, to: Maybe<Term>)
        -> Result<Answers<(Term, Term)>>
    {
        to.value.map(|to| character(m, to)).transpose()?;
        let only = from.value.map(|from| character(m, from)).transpose()?;
        let pair = |from| {
            let to = m.state::<Conversions>().0.get(&from).copied().unwrap_or(from);
            (m.heap.character(from), m.heap.character(to))
        };
        Ok(only.map_or('\0'..='\u{ff}', |only| only..=only).map(pair).collect())
    }
}
