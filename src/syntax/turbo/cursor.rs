//! Steps through the tokens of one section, and words its syntax errors.
//!
//! Invariant: the last token only marks the end. It is never taken, and matches nothing.

use super::Fault;
use super::lexer::{Kind, Token};
use crate::syntax::Span;

pub struct Cursor<'a, 't> {
    tokens: &'a [Token<'t>],
    at: usize,
}

impl<'a, 't> Cursor<'a, 't> {
    pub fn new(tokens: &'a [Token<'t>]) -> Cursor<'a, 't> {
        Cursor { tokens, at: 0 }
    }

    pub fn peek(&self) -> Option<&'a Token<'t>> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Option<&'a Token<'t>> {
        self.tokens[..self.tokens.len() - 1].get(self.at + distance)
    }

    pub fn sees(&self, spellings: &[&str]) -> bool {
        self.peek().is_some_and(|token| token.is_any(spellings))
    }

    pub fn take_if(&mut self, test: impl FnOnce(&Token) -> bool) -> Option<&'a Token<'t>> {
        let token = self.peek().filter(|token| test(token))?;
        self.at += 1;
        Some(token)
    }

    pub fn eat(&mut self, spellings: &[&str]) -> bool {
        self.take_if(|token| token.is_any(spellings)).is_some()
    }

    pub fn expect(&mut self, spelling: &str, wanted: &str) -> Result<(), Fault> {
        if self.eat(&[spelling]) { Ok(()) } else { Err(self.missing(wanted)) }
    }

    pub fn word(&mut self, wanted: &str) -> Result<&'a Token<'t>, Fault> {
        self.take_if(|token| token.is_word()).ok_or_else(|| self.missing(wanted))
    }

    /// From `start` to the end of the last token taken.
    pub fn span_from(&self, start: usize) -> Span {
        start..self.tokens[..self.at].last().map_or(start, |token| token.span.end)
    }

    /// The error for something that should come next. At the end of a line it is placed there,
    /// and not at the innocent token that starts the next.
    pub fn missing(&self, wanted: &str) -> Fault {
        let cause = format!("expected {wanted}");
        match (self.peek(), self.tokens[..self.at].last()) {
            (Some(Token { kind: Kind::Bad(why), span, .. }), _) => {
                Fault { span: span.clone(), cause: why.to_string() }
            }
            (Some(token), None) => Fault { span: token.span.clone(), cause },
            (Some(token), Some(last)) if !token.starts_line || last.is(".") => {
                Fault { span: token.span.clone(), cause }
            }
            (_, last) => {
                let end = last.unwrap_or(&self.tokens[0]).span.end;
                Fault { span: end..end, cause }
            }
        }
    }

    /// Calls `item` until the tokens run out. After an error, goes on at the first later token
    /// that `resumes` accepts. It is given the faulty item's first token, the previous and the next.
    pub fn each(
        &mut self,
        resumes: fn(&Token, &Token, &Token) -> bool,
        mut item: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Vec<Fault> {
        let mut faults = Vec::new();
        while self.peek().is_some() {
            let start = self.at;
            if let Err(fault) = item(self) {
                faults.push(fault);
                self.at = self.at.max(start + 1);
                while self.peek().is_some_and(|next| {
                    !resumes(&self.tokens[start], &self.tokens[self.at - 1], next)
                }) {
                    self.at += 1;
                }
            }
        }
        faults
    }
}
