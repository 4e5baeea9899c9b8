//! Gives the reader its tokens, with their values: atoms are interned, and numbers and strings built.
//! Where a token ends is decided by `tokens`.

use super::chars::{char_at, needs_quotes, starts_number};
use super::layout::skip_layout;
use super::numbers::read_number;
use super::problem::{Failure, Problem};
use super::quoting::unquote;
use super::tokens::{TokenClass, token_at};
use super::{Quotes, ReadOptions, Span};
use crate::term::{Atom, Heap, Term};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Name(Atom),
    /// An atom in quotes that it does not need, which keep it from being an operator.
    Quoted(Atom),
    Variable,
    /// A number, or text in double or back quotes.
    Value(Term),
    /// The whole of `{|Syntax||Text|}`.
    Quotation,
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
    options: ReadOptions,
    unquoted: String,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, at: usize, options: &ReadOptions) -> Lexer<'t> {
        Lexer { text, at, options: *options, unquoted: String::new() }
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
        let is_signed =
            first == b'-' && operand_due && bytes.get(start + 1).is_some_and(u8::is_ascii);
        let digit = start + usize::from(is_signed);
        if starts_number(text, digit) {
            let kind = self.number(heap, digit, is_signed)?;
            return Ok(Token { kind, start, end: self.at });
        }
        let (class, end) = token_at(text, start, self.options.character_escapes);
        self.at = end;
        let kind = match class {
            TokenClass::Name if end == start + 1 => Kind::Name(heap.atoms.character(first.into())),
            TokenClass::Name => Kind::Name(heap.atoms.intern(&text[start..end])),
            TokenClass::Variable if self.options.var_prefix && first != b'_' => {
                Kind::Name(heap.atoms.intern(&text[start..end]))
            }
            TokenClass::Variable => Kind::Variable,
            TokenClass::Quoted => self.quoted(heap, start, first)?,
            TokenClass::Quotation => Kind::Quotation,
            TokenClass::UnclosedQuotation => {
                return Err(Problem::UnclosedQuotation.at(start..start + 2));
            }
            TokenClass::Open => Kind::Open(first),
            TokenClass::Close => Kind::Close(first),
            TokenClass::Comma => Kind::Comma,
            TokenClass::Bar => Kind::Bar,
            TokenClass::FullStop => Kind::FullStop,
            TokenClass::UnclosedQuote => {
                return Err(Problem::UnclosedQuote(first.into()).at(start..start + 1));
            }
            TokenClass::UnclosedComment => {
                return Err(Problem::UnclosedComment.at(start..start + 2));
            }
            TokenClass::Illegal => {
                let character = char_at(text, start).unwrap_or_default();
                return Err(Problem::IllegalCharacter(character).at(start..end));
            }
            TokenClass::Number | TokenClass::Comment => unreachable!("taken or skipped above"),
        };
        Ok(Token { kind, start, end })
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
        let (number, end) = read_number(self.text, start, negative, &self.options)?;
        self.at = end;
        Ok(Kind::Value(heap.number(&number)))
    }

    /// The value of the quoted token that starts at `start` and has just been passed.
    fn quoted(&mut self, heap: &mut Heap, start: usize, quote: u8) -> Result<Kind, Failure> {
        let mut content = &self.text[start + 1..self.at - 1];
        if content.bytes().any(|byte| byte == quote || byte == b'\\' || byte == b'\r') {
            self.unquoted.clear();
            unquote(
                &self.text[..self.at - 1],
                start + 1,
                quote.into(),
                self.options.character_escapes,
                &mut self.unquoted,
            )?;
            content = &self.unquoted;
        }
        let meaning = match quote {
            b'"' => self.options.double_quotes,
            b'`' => self.options.back_quotes,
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
