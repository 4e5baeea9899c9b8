//! The head of a rule whose body cannot be read, found from its tokens.

use super::{Span, TokenClass, tokens};

/// Where the name is of the rule that a text starts with, and its arity with any hidden arguments.
pub fn rule_head(text: &str) -> Option<(Span, usize)> {
    let mut tokens = tokens(text).filter(|(class, _)| *class != TokenClass::Comment);
    let Some((TokenClass::Name, name)) = tokens.next() else { return None };
    let (mut depth, mut arity) = (0_usize, 0);
    for (class, token) in tokens {
        match (class, depth, &text[token]) {
            (TokenClass::Open, 0, "(") if arity == 0 => (depth, arity) = (1, 1),
            (_, 0, ":-" | "=>") => return Some((name, arity)),
            (_, 0, "-->") => return Some((name, arity + 2)),
            (_, 0, _) => return None,
            (TokenClass::Open, ..) => depth += 1,
            (TokenClass::Close, ..) => depth -= 1,
            (TokenClass::Comma, 1, _) => arity += 1,
            _ => {}
        }
    }
    None
}
