//! Escape sequences in quoted text: reading them and writing them.

use std::fmt::Write;

use super::chars::{char_at, is_invisible, is_layout, needs_quotes};
use super::problem::{Failure, Problem};

const NAMED_ESCAPES: [(char, char); 7] = [
    ('a', '\x07'),
    ('b', '\x08'),
    ('t', '\t'),
    ('n', '\n'),
    ('v', '\x0b'),
    ('f', '\x0c'),
    ('r', '\r'),
];

/// Reads the escape whose backslash is at `at`: its character, if it stands for one, and its end.
pub(super) fn read_escape(text: &str, at: usize) -> Result<(Option<char>, usize), Failure> {
    let letter = char_at(text, at + 1).unwrap_or(' ');
    let after = (at + 1 + letter.len_utf8()).min(text.len());
    let skip = |from: usize, skipped: fn(char) -> bool| {
        text.len() - text[from..].trim_start_matches(skipped).len()
    };
    let indent = |c| c != '\n' && is_layout(c);
    let character = match letter {
        '\\' | '\'' | '"' | '`' => letter,
        'e' => '\x1b',
        's' => ' ',
        'c' => return Ok((None, skip(after, is_layout))),
        '\n' => return Ok((None, skip(after, indent))),
        '\r' if text[after..].starts_with('\n') => return Ok((None, skip(after + 1, indent))),
        '0'..='7' => return read_code(text, at, at + 1, 8),
        'x' if char_at(text, after).is_some_and(|c| c.is_ascii_hexdigit()) => {
            return read_code(text, at, after, 16);
        }
        'u' | 'U' => {
            let end = after + if letter == 'u' { 4 } else { 8 };
            return match text.get(after..end) {
                Some(digits) if digits.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                    read_code(&text[..end], at, after, 16)
                }
                _ => Err(Problem::ShortUnicodeEscape.at(at..after)),
            };
        }
        _ => match NAMED_ESCAPES.iter().find(|(name, _)| *name == letter) {
            Some(&(_, character)) => character,
            None => return Err(Problem::UnknownEscape(letter).at(at..after)),
        },
    };
    Ok((Some(character), after))
}

fn read_code(
    text: &str,
    backslash: usize,
    first: usize,
    radix: u32,
) -> Result<(Option<char>, usize), Failure> {
    let end = first + text[first..].chars().take_while(|c| c.is_digit(radix)).count();
    match u32::from_str_radix(&text[first..end], radix).ok().and_then(char::from_u32) {
        Some(character) => Ok((Some(character), end + usize::from(text[end..].starts_with('\\')))),
        None => Err(Problem::NoSuchCharacter.at(backslash..end)),
    }
}

/// Appends what `text[from..]`, the inside of a quoted token, stands for.
pub(super) fn unquote(
    text: &str,
    from: usize,
    quote: char,
    escapes: bool,
    out: &mut String,
) -> Result<(), Failure> {
    let mut at = from;
    while let Some(c) = char_at(text, at) {
        if c == '\\' && escapes {
            let (character, end) = read_escape(text, at)?;
            out.extend(character);
            at = end;
            continue;
        }
        at += c.len_utf8() + usize::from(c == quote);
        if c != '\r' || !text[at..].starts_with('\n') {
            out.push(c);
        }
    }
    Ok(())
}

/// Appends an atom's name, in quotes if it needs them.
pub fn quote_atom(name: &str, out: &mut String) {
    if needs_quotes(name) {
        quote_with(name, '\'', Escapes::Hexadecimal, out)
    } else {
        out.push_str(name)
    }
}

/// How quoted text shows characters that cannot be seen.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Escapes {
    /// As `\x1B\`.
    Hexadecimal,
    /// As `\u001B`.
    Unicode,
    /// As they are; a quote is doubled.
    None,
}

/// Appends text between quotes, with escapes for whatever would not read back or cannot be seen.
pub(super) fn quote_with(text: &str, quote: char, escapes: Escapes, out: &mut String) {
    quote_up_to(char::MAX, text, quote, escapes, out);
}

/// As `quote_with`, and also escapes the characters above `highest`.
pub(super) fn quote_up_to(
    highest: char,
    text: &str,
    quote: char,
    escapes: Escapes,
    out: &mut String,
) {
    out.push(quote);
    for c in text.chars() {
        if escapes == Escapes::None {
            out.extend(std::iter::repeat_n(c, 1 + usize::from(c == quote)));
        } else if c == quote || c == '\\' {
            out.extend(['\\', c]);
        } else if c == ' '
            || c.is_ascii_graphic()
            || !(is_invisible(c) || is_layout(c) || c > highest)
        {
            out.push(c);
        } else if let Some(&(name, _)) = NAMED_ESCAPES.iter().find(|(_, meant)| *meant == c) {
            out.extend(['\\', name]);
        } else if escapes == Escapes::Unicode && c > '\u{ffff}' {
            let _ = write!(out, "\\U{:08X}", c as u32);
        } else if escapes == Escapes::Unicode {
            let _ = write!(out, "\\u{:04X}", c as u32);
        } else {
            let _ = write!(out, "\\x{:X}\\", c as u32);
        }
    }
    out.push(quote);
}
