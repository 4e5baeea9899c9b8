//! Splits text into tokens. Atoms are interned, and numbers and strings built, on the way.

use super::chars::{
    char_at, is_symbol_char, name_end, needs_quotes, starts_atom, starts_variable, symbols_end,
};
use super::layout::{is_full_stop, quoted_end, skip_layout};
use super::numbers::read_number;
use super::problem::{Failure, Problem};
use super::quoting::unquote;
use super::{Quotes, ReadOptions, Span};
use crate::term::{Atom, Heap, Term, atoms};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Name(Atom),
    /// An atom in quotes that it does not need, which keep it from being an operator.
    Quoted(Atom),
    Variable,
    /// A number, or text in double or back quotes.
    Value(Term),
    /// One of `( [ {`.
    Open(u8),
    /// One of `) ] }`.
    Close(u8),
    Comma,
    Bar,
    FullStop,
    EndOfText,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn span(self) -> Span {
        self.start..self.end
    }
}

#[derive(Clone)]
pub struct Lexer<'t> {
    pub text: &'t str,
    pub at: usize,
    double_quotes: Quotes,
    back_quotes: Quotes,
    unquoted: String,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, at: usize, options: &ReadOptions) -> Lexer<'t> {
        let ReadOptions { double_quotes, back_quotes, .. } = *options;
        Lexer { text, at, double_quotes, back_quotes, unquoted: String::new() }
    }

    /// Whether this byte follows the last token, with no layout between.
    #[inline]
    pub fn touches(&self, byte: u8) -> bool {
        self.text.as_bytes().get(self.at) == Some(&byte)
    }

    /// Takes this byte, if it is the next token.
    #[inline]
    pub fn take(&mut self, byte: u8) -> bool {
        let next = skip_layout(self.text, self.at);
        let found = self.text.as_bytes().get(next) == Some(&byte);
        if found {
            self.at = next + 1;
        }
        found
    }

    /// The next token. Where an operand is due, a minus sign belongs to the number it touches.
    #[inline]
    pub fn next(&mut self, heap: &mut Heap, operand_due: bool) -> Result<Token, Failure> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let start = skip_layout(text, self.at);
        let Some(&first) = bytes.get(start) else {
            return Ok(Token { kind: Kind::EndOfText, start: self.at, end: self.at });
        };
        self.at = start + 1;
        let kind = match first {
            b'a'..=b'z' => self.name(heap, start, name_end(text, start + 1)),
            b'A'..=b'Z' | b'_' => {
                self.at = name_end(text, start + 1);
                Kind::Variable
            }
            b'0'..=b'9' => self.number(heap, start, false)?,
            b'(' | b'[' | b'{' => Kind::Open(first),
            b')' | b']' | b'}' => Kind::Close(first),
            b',' => Kind::Comma,
            b'|' => Kind::Bar,
            b'!' => Kind::Name(atoms::CUT),
            b';' => Kind::Name(atoms::SEMICOLON),
            b'\'' | b'"' | b'`' => self.quoted(heap, start, first)?,
            b'.' if is_full_stop(text, start) => Kind::FullStop,
            b'-' if operand_due && bytes.get(start + 1).is_some_and(u8::is_ascii_digit) => {
                self.number(heap, start + 1, true)?
            }
            b'/' if self.touches(b'*') => return Err(Problem::UnclosedComment.at(start..start + 2)),
            _ => self.other(heap, start)?,
        };
        Ok(Token { kind, start, end: self.at })
    }

    #[inline]
    fn name(&mut self, heap: &mut Heap, start: usize, end: usize) -> Kind {
        self.at = end;
        Kind::Name(match self.text.as_bytes()[start..end] {
            [only] => heap.atoms.character(only.into()),
            _ => heap.atoms.intern(&self.text[start..end]),
        })
    }

    #[inline]
    fn number(&mut self, heap: &mut Heap, start: usize, negative: bool) -> Result<Kind, Failure> {
        // Most numbers are a few digits before a comma or bracket.
        let mut value = 0;
        for (length, &byte) in self.text.as_bytes()[start..].iter().take(18).enumerate() {
            match byte {
                b'0'..=b'9' => value = value * 10 + i64::from(byte - b'0'),
                b',' | b')' | b']' => {
                    self.at = start + length;
                    return Ok(Kind::Value(Term::small(if negative { -value } else { value })));
                }
                _ => break,
            }
        }
        let (number, end) = read_number(self.text, start, negative)?;
        self.at = end;
        Ok(Kind::Value(heap.number(&number)))
    }

    /// A token of symbol characters, or one that starts beyond ASCII.
    fn other(&mut self, heap: &mut Heap, start: usize) -> Result<Kind, Failure> {
        let first = char_at(self.text, start).unwrap_or_default();
        if is_symbol_char(first) {
            Ok(self.name(heap, start, symbols_end(self.text, start)))
        } else if starts_atom(first) {
            Ok(self.name(heap, start, name_end(self.text, start)))
        } else if starts_variable(first) {
            self.at = name_end(self.text, start);
            Ok(Kind::Variable)
        } else {
            Err(Problem::IllegalCharacter(first).at(start..start + first.len_utf8()))
        }
    }

    fn quoted(&mut self, heap: &mut Heap, start: usize, quote: u8) -> Result<Kind, Failure> {
        self.at = quoted_end(self.text.as_bytes(), start + 1, quote)
            .ok_or(Problem::UnclosedQuote(quote.into()).at(start..start + 1))?;
        let mut content = &self.text[start + 1..self.at - 1];
        if content.bytes().any(|byte| byte == quote || byte == b'\\' || byte == b'\r') {
            self.unquoted.clear();
            unquote(&self.text[..self.at - 1], start + 1, quote.into(), &mut self.unquoted)?;
            content = &self.unquoted;
        }
        let meaning = match quote {
            b'"' => self.double_quotes,
            b'`' => self.back_quotes,
            _ if needs_quotes(content) => return Ok(Kind::Name(heap.atoms.intern(content))),
            _ => return Ok(Kind::Quoted(heap.atoms.intern(content))),
        };
        Ok(Kind::Value(match meaning {
            Quotes::String => heap.string(content),
            Quotes::Codes => heap.codes(content, Term::NIL),
            Quotes::Chars => heap.chars(content, Term::NIL),
            Quotes::Atom => heap.atom(content),
        }))
    }
}
