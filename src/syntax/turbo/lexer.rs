//! Splits Turbo Prolog text into tokens.
//!
//! Lexing never stops: text that makes no token becomes [`Kind::Bad`], and the parser reports it.
//! The last token is always [`Kind::End`].

use nom::branch::alt;
use nom::character::complete::{char, digit1, hex_digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::{IResult, Parser};

use crate::syntax::{Span, parse_number};
use crate::term::Number;

#[derive(Clone, PartialEq, Debug)]
pub enum Kind {
    Name,
    Variable,
    Number(Number),
    /// In double quotes, or several characters in single ones.
    Text(String),
    Char(char),
    Symbol,
    Bad(&'static str),
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub span: Span,
    pub starts_line: bool,
    /// The bytes before the first token of its line.
    pub indentation: usize,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Variable)
    }

    /// Whether this is one of the symbols, or of the words in any case.
    pub fn is_any(&self, spellings: &[&str]) -> bool {
        (self.is_word() || self.kind == Kind::Symbol)
            && spellings.iter().any(|spelling| self.text.eq_ignore_ascii_case(spelling))
    }

    pub fn is(&self, spelling: &str) -> bool {
        self.is_any(&[spelling])
    }
}

/// Longer ones first.
const SYMBOLS: &[&str] = &[
    ":-", "<>", "><", "<=", "=<", ">=", "\\=", "(", ")", "[", "]", "|", ",", ";", ".", "!", "=",
    "<", ">", "+", "-", "*", "/",
];

pub struct Lexer<'t> {
    text: &'t str,
    at: usize,
    indentation: usize,
    ended: bool,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Lexer<'t> {
        // DOS editors end a file with Ctrl-Z.
        let text = text.split('\x1a').next().unwrap_or(text);
        Lexer { text, at: 0, indentation: 0, ended: false }
    }
}

impl<'t> Iterator for Lexer<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        if self.ended {
            return None;
        }
        let rest = skip_layout(&self.text[self.at..]);
        let start = self.text.len() - rest.len();
        let starts_line = self.at == 0 || self.text[self.at..start].contains(['\n', '\r']);
        if starts_line {
            self.indentation =
                start - self.text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        }
        let (kind, length) = token(rest);
        self.at = start + length;
        self.ended = kind == Kind::End;
        Some(Token {
            kind,
            text: &rest[..length],
            span: start..self.at,
            starts_line,
            indentation: self.indentation,
        })
    }
}

fn skip_layout(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if text.starts_with('%') {
            text = text.trim_start_matches(|c| c != '\n' && c != '\r');
        } else if let Some((_, after)) = text.strip_prefix("/*").and_then(|t| t.split_once("*/")) {
            text = after;
        } else {
            return text;
        }
    }
}

/// The kind and length of the token that `text` starts with.
fn token(text: &str) -> (Kind, usize) {
    let Some(first) = text.chars().next() else { return (Kind::End, 0) };
    if text.starts_with("/*") {
        (Kind::Bad("this comment is never closed"), text.len())
    } else if first.is_alphabetic() || first == '_' {
        let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let is_variable = first.is_uppercase() || first == '_';
        (if is_variable { Kind::Variable } else { Kind::Name }, text.len() - rest.len())
    } else if let Ok((_, digits)) = numeral(text) {
        let number = parse_number(&digits.replace('$', "0x"));
        (number.map_or(Kind::Bad("this number is out of range"), Kind::Number), digits.len())
    } else if first == '"' || first == '\'' {
        quoted(text, first)
    } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        (Kind::Symbol, symbol.len())
    } else if "\u{2018}\u{2019}\u{201c}\u{201d}".contains(first) {
        (Kind::Bad("this is a typographic quote: use \" or '"), first.len_utf8())
    } else {
        (Kind::Bad("this character has no meaning in Turbo Prolog"), first.len_utf8())
    }
}

fn numeral(text: &str) -> IResult<&str, &str> {
    let exponent = (one_of("eE"), opt(one_of("+-")), digit1);
    let decimal = recognize((digit1, opt((char('.'), digit1)), opt(exponent)));
    alt((decimal, recognize((char('$'), hex_digit1)))).parse(text)
}

fn quoted(text: &str, quote: char) -> (Kind, usize) {
    // The quote itself as a character needs no backslash.
    if text.starts_with("'''") {
        return (Kind::Char('\''), 3);
    }
    let mut content = String::new();
    let mut rest = text[1..].chars();
    loop {
        match rest.next() {
            // Only the quote is taken, so that a full stop on this line still ends the clause.
            None | Some('\n' | '\r') => return (Kind::Bad("this quote is never closed"), 1),
            Some('\\') => content.extend(escape(&mut rest)),
            Some(c) if c == quote => break,
            Some(c) => content.push(c),
        }
    }
    let length = text.len() - rest.as_str().len();
    match content.parse() {
        Ok(character) if quote == '\'' => (Kind::Char(character), length),
        _ => (Kind::Text(content), length),
    }
}

/// What follows a backslash: a letter, a decimal code of up to three digits, or itself.
fn escape(rest: &mut std::str::Chars) -> Option<char> {
    let text = rest.as_str();
    let digits = text.bytes().take(3).take_while(u8::is_ascii_digit).count();
    if digits > 0 {
        *rest = text[digits..].chars();
        return text[..digits].parse().ok().and_then(char::from_u32);
    }
    Some(match rest.next()? {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        'b' => '\x08',
        other => other,
    })
}
