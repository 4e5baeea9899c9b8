//! Finds the ends of layout, comments, quoted text and clauses, without building anything.

use super::ReadOptions;
use super::chars::{char_at, is_layout};
use super::tokens::{TokenClass, token_at};

/// The offset of the next token. It stops at a block comment that is never closed.
#[inline]
pub fn skip_layout(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b' ' | b'\t'..=b'\r' => at += 1,
            b'%' => at = line_end(text, at),
            b'/' if bytes.get(at + 1) == Some(&b'*') => match comment_end(bytes, at + 2, 1) {
                Ok(end) => at = end,
                Err(_) => break,
            },
            0x80.. => match char_at(text, at) {
                Some(c) if is_layout(c) => at += c.len_utf8(),
                _ => break,
            },
            _ => break,
        }
    }
    at
}

/// The offset of the newline that ends the line, or the end of the text.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

/// The offset after `depth` nested block comments, or how many are still open at the end.
pub(super) fn comment_end(bytes: &[u8], from: usize, mut depth: usize) -> Result<usize, usize> {
    for (index, pair) in bytes[from..].windows(2).enumerate() {
        match pair {
            b"/*" => depth += 1,
            b"*/" if depth == 1 => return Ok(from + index + 2),
            b"*/" => depth -= 1,
            _ => {}
        }
    }
    Err(depth)
}

/// Whether the byte at `at` is a full stop that ends a clause.
#[inline]
pub fn is_full_stop(text: &str, at: usize) -> bool {
    text.as_bytes()[at] == b'.' && char_at(text, at + 1).is_none_or(|c| is_layout(c) || c == '%')
}

/// The offset after the escape sequence whose backslash is at `at`.
fn escape_end(bytes: &[u8], at: usize) -> usize {
    let (first, radix) = match bytes.get(at + 1) {
        Some(b'x') => (at + 2, 16),
        Some(b'0'..=b'7') => (at + 1, 8),
        Some(byte) if byte.is_ascii() => return at + 2,
        _ => return at + 1,
    };
    let digits = bytes[first..].iter().take_while(|&&byte| char::from(byte).is_digit(radix));
    let end = first + digits.count();
    end + usize::from(end > first && bytes.get(end) == Some(&b'\\'))
}

/// The offset after the quote that closes text starting at `at`; a doubled quote does not.
pub fn quoted_end(bytes: &[u8], mut at: usize, quote: u8, escapes: bool) -> Option<usize> {
    loop {
        match *bytes.get(at)? {
            b'\\' if escapes => at = escape_end(bytes, at),
            byte if byte != quote => at += 1,
            _ if bytes.get(at + 1) == Some(&quote) => at += 2,
            _ => return Some(at + 1),
        }
    }
}

/// What the scanner was in the middle of when the text ran out.
#[derive(Clone, Copy, Default, Debug)]
enum Inside {
    #[default]
    Tokens,
    Quotes(u8),
    Comments(usize),
}

/// Tells whether a text that arrives line by line holds a whole clause yet.
#[derive(Clone, Default, Debug)]
pub struct ClauseScanner {
    at: usize,
    inside: Inside,
    /// Where to scan from again if the text broke off inside a token. Whatever text is added, the
    /// tokens before this offset stay as they are.
    restart: usize,
    /// A backslash is an ordinary character, as the flag `character_escapes` is off.
    plain_backslash: bool,
}

impl ClauseScanner {
    /// A scanner for text that will be read with `options`. It ignores the text before `offset`.
    pub fn starting_at(offset: usize, options: &ReadOptions) -> ClauseScanner {
        let plain_backslash = !options.character_escapes;
        ClauseScanner { at: offset, restart: offset, plain_backslash, inside: Inside::Tokens }
    }

    /// As `scan`, for a text that may break off anywhere, even inside a token.
    pub fn scan_prefix(&mut self, text: &str) -> Option<usize> {
        let end = self.scan(text).filter(|&end| end < text.len());
        if end.is_none() && !text.ends_with('\n') {
            (self.at, self.inside) = (self.restart, Inside::Tokens);
        }
        end
    }

    /// The offset after the first full stop. Without one, call again once lines have been added.
    pub fn scan(&mut self, text: &str) -> Option<usize> {
        loop {
            let end = match self.inside {
                Inside::Tokens => Ok(self.at),
                Inside::Quotes(quote) => {
                    quoted_end(text.as_bytes(), self.at, quote, !self.plain_backslash)
                        .ok_or(self.inside)
                }
                Inside::Comments(depth) => {
                    comment_end(text.as_bytes(), self.at, depth).map_err(Inside::Comments)
                }
            };
            (self.at, self.inside) = match end {
                Ok(end) => (skip_layout(text, end), Inside::Tokens),
                Err(inside) => (text.len(), inside),
            };
            let start = self.at;
            let first = *text.as_bytes().get(start)?;
            if start + 1 < text.len() {
                self.restart = start;
            }
            (self.at, self.inside) = match token_at(text, start, !self.plain_backslash) {
                (TokenClass::FullStop, end) => return Some(end),
                (TokenClass::UnclosedQuote, _) => (start + 1, Inside::Quotes(first)),
                (TokenClass::UnclosedComment, _) => (start + 2, Inside::Comments(1)),
                (TokenClass::UnclosedQuotation, _) => return None,
                (_, end) => (end, Inside::Tokens),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_clause(text: &str) -> Option<&str> {
        ClauseScanner::default().scan(text).map(|end| &text[..end])
    }

    #[test]
    fn only_a_real_full_stop_ends_a_clause() {
        for clause in [
            "a.",
            "X =.. Y.",
            "f('. ', \". \", 0'. , 0''', 0'\\', 16'ff, 1.5).",
            "'\\x41\\' = 'it''s. '.",
            "f({|text(X)|| it's. |}, _{a: X.b}).",
            "a /* . /* . */ . */ % . \n.",
        ] {
            let text = format!("{clause} b.");
            assert_eq!(first_clause(&text), Some(clause));
            let mut scanner = ClauseScanner::default();
            let end = (0..text.len()).find_map(|length| scanner.scan_prefix(&text[..length]));
            assert_eq!(end, Some(clause.len()));
        }
        assert_eq!(first_clause("f('open). b."), None);
    }

    #[test]
    fn scanning_resumes_inside_quotes_and_comments() {
        let (mut scanner, mut text) = (ClauseScanner::default(), String::new());
        for line in ["% first.\n", "/* a.\n", "*/ f('b.\n", "c')\n"] {
            text.push_str(line);
            assert_eq!(scanner.scan(&text), None);
        }
        text.push_str(". g.\n");
        assert_eq!(scanner.scan(&text), Some(text.len() - 4));
    }
}
