//! The classes of characters that make up tokens, shared by the reader and the writer.

use unicode_ident::{is_xid_continue, is_xid_start};

const NAME: u8 = 1;
const SYMBOL: u8 = 2;

const ASCII_CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => NAME,
            b'#' | b'$' | b'&' | b'*' | b'+' | b'-' | b'.' | b'/' | b':' | b'<' | b'=' | b'>'
            | b'?' | b'@' | b'^' | b'~' | b'\\' => SYMBOL,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// A letter, digit or underscore: what a name or variable continues with.
#[inline]
pub fn is_name_char(c: char) -> bool {
    if c.is_ascii() { ASCII_CLASSES[c as usize] == NAME } else { is_xid_continue(c) }
}

/// A character of atoms such as `=..` and `→`.
#[inline]
pub fn is_symbol_char(c: char) -> bool {
    if c.is_ascii() {
        return ASCII_CLASSES[c as usize] == SYMBOL;
    }
    !(is_xid_continue(c) || c.is_numeric() || is_layout(c) || is_invisible(c))
}

#[inline]
pub fn starts_variable(c: char) -> bool {
    c == '_' || c.is_uppercase() && is_xid_start(c)
}

/// A letter that is not a capital.
#[inline]
pub fn starts_atom(c: char) -> bool {
    is_xid_start(c) && !c.is_uppercase()
}

/// The value of a decimal digit of a script other than ASCII.
pub fn foreign_digit(c: char) -> Option<u32> {
    // Apart from the Ethiopic digits and one of New Tai Lue, the numeric characters that may
    // continue a name but not start one are Unicode's decimal digits. They come in runs of ten.
    let is_decimal = |c: char| {
        c.is_numeric()
            && is_xid_continue(c)
            && !is_xid_start(c)
            && !matches!(c, '\0'..='\x7f' | '\u{1369}'..='\u{1371}' | '\u{19da}')
    };
    is_decimal(c).then(|| ('\0'..c).rev().take_while(|&it| is_decimal(it)).count() as u32 % 10)
}

/// Whether a decimal digit of any script stands at a byte offset.
#[inline]
pub fn starts_number(text: &str, at: usize) -> bool {
    match text.as_bytes().get(at) {
        Some(0x80..) => char_at(text, at).and_then(foreign_digit).is_some(),
        byte => byte.is_some_and(u8::is_ascii_digit),
    }
}

/// White space of any script, or a byte-order mark.
#[inline]
pub fn is_layout(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// Control and formatting characters, which the writer shows as escapes.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{e000}'..='\u{f8ff}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// The character that starts at a byte offset.
#[inline]
pub fn char_at(text: &str, at: usize) -> Option<char> {
    text.get(at..)?.chars().next()
}

/// Where the letters, digits and underscores that start at `at` end.
#[inline]
pub fn name_end(text: &str, at: usize) -> usize {
    run_end(text, at, NAME, is_name_char)
}

/// Where the symbol characters that start at `at` end.
#[inline]
pub fn symbols_end(text: &str, at: usize) -> usize {
    run_end(text, at, SYMBOL, is_symbol_char)
}

#[inline(always)]
fn run_end(text: &str, mut at: usize, class: u8, belongs: fn(char) -> bool) -> usize {
    while let Some(&byte) = text.as_bytes().get(at) {
        if ASCII_CLASSES[byte as usize] == class {
            at += 1;
        } else if byte.is_ascii() {
            break;
        } else {
            return text[at..].find(|c| !belongs(c)).map_or(text.len(), |length| at + length);
        }
    }
    at
}

/// Whether an atom must be quoted to read back as itself.
pub fn needs_quotes(name: &str) -> bool {
    match name.chars().next() {
        Some(first) if starts_atom(first) => name_end(name, 0) < name.len(),
        Some(first) if is_symbol_char(first) => {
            symbols_end(name, 0) < name.len() || name == "." || name.starts_with("/*")
        }
        _ => !matches!(name, "!" | ";" | "{}"),
    }
}

/// Whether the text reads as one variable.
pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(starts_variable) && name_end(name, 0) == name.len()
}
