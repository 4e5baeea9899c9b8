//! The tokenizer: says where each token of a text ends, and of what class it is.
//!
//! It builds nothing and never fails, so it also serves text that is unfinished or wrong. The reader
//! (through `lexer`, which adds the tokens' values), the search for the end of a clause, and syntax
//! colouring all use it, and so cannot disagree about what is quoted or a comment.

use super::Span;
use super::chars::{
    char_at, foreign_digit, is_layout, is_symbol_char, name_end, starts_atom, starts_variable,
    symbols_end,
};
use super::layout::{comment_end, is_full_stop, line_end, quoted_end, skip_layout};
use super::numbers::{foreign_numeral, scan_numeral};

/// What sort of token a stretch of text is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TokenClass {
    /// An atom without quotes, such as `foo`, `=..` or `!`.
    Name,
    /// `X`, `_x` or `_`.
    Variable,
    /// Without a sign: only the parser knows whether a `-` is one.
    Number,
    /// Text in quotes of any kind.
    Quoted,
    /// The whole of `{|Syntax||Text|}`.
    Quotation,
    /// One of `( [ {`.
    Open,
    /// One of `) ] }`.
    Close,
    /// `,`
    Comma,
    /// `|`
    Bar,
    /// A `.` that ends a clause.
    FullStop,
    /// Of either kind, without the line feed after a `%` one.
    Comment,
    /// Runs to the end of the text.
    UnclosedQuote,
    /// Runs to the end of the text.
    UnclosedComment,
    /// Runs to the end of the text.
    UnclosedQuotation,
    /// One character that can start no token.
    Illegal,
}

/// The class and the end of the token at `start`, which is inside the text and not white space.
/// `escapes` is the flag `character_escapes`.
#[inline(always)]
pub(super) fn token_at(text: &str, start: usize, escapes: bool) -> (TokenClass, usize) {
    use TokenClass::*;
    let (bytes, next) = (text.as_bytes(), start + 1);
    match bytes[start] {
        b'a'..=b'z' => (Name, name_end(text, next)),
        b'A'..=b'Z' | b'_' => (Variable, name_end(text, next)),
        b'0'..=b'9' => (Number, scan_numeral(text, start, escapes).1),
        b'{' if bytes.get(next) == Some(&b'|') => quotation_at(text, start, escapes),
        b'(' | b'[' | b'{' => (Open, next),
        b')' | b']' | b'}' => (Close, next),
        b',' => (Comma, next),
        b'|' => (Bar, next),
        b'!' | b';' => (Name, next),
        b'.' if is_full_stop(text, start) => (FullStop, next),
        b'%' => (Comment, line_end(text, start)),
        b'/' if bytes.get(next) == Some(&b'*') => match comment_end(bytes, next + 1, 1) {
            Ok(end) => (Comment, end),
            Err(_) => (UnclosedComment, text.len()),
        },
        quote @ (b'\'' | b'"' | b'`') => match quoted_end(bytes, next, quote, escapes) {
            Some(end) => (Quoted, end),
            None => (UnclosedQuote, text.len()),
        },
        _ => match char_at(text, start).unwrap_or_default() {
            first if is_symbol_char(first) => (Name, symbols_end(text, start)),
            first if starts_atom(first) => (Name, name_end(text, start)),
            first if starts_variable(first) => (Variable, name_end(text, start)),
            first if foreign_digit(first).is_some() => (Number, foreign_numeral(text, start).1),
            first => (Illegal, start + first.len_utf8()),
        },
    }
}

/// The token that starts with `{|`. It is a plain brace if no `||` follows in the same clause.
#[cold]
fn quotation_at(text: &str, start: usize, escapes: bool) -> (TokenClass, usize) {
    let mut at = skip_layout(text, start + 2);
    while at < text.len() && !text[at..].starts_with("||") {
        // Stopping at another `{|` also keeps this function from calling itself.
        if text[at..].starts_with("{|") || is_full_stop(text, at) {
            return (TokenClass::Open, start + 1);
        }
        at = skip_layout(text, token_at(text, at, escapes).1);
    }
    match quotation_end(text, at + 2) {
        Some(end) => (TokenClass::Quotation, end),
        None => (TokenClass::UnclosedQuotation, text.len()),
    }
}

/// The offset after the `|}` that closes quoted text starting at `from`.
pub(super) fn quotation_end(text: &str, from: usize) -> Option<usize> {
    text.get(from..)?.find("|}").map(|length| from + length + 2)
}

/// The tokens and comments of a text, in order. Only white space lies between them.
pub fn tokens(text: &str) -> impl Iterator<Item = (TokenClass, Span)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|c| !is_layout(c))?;
        let class;
        (class, end) = token_at(text, start, true);
        Some((class, start..end))
    })
}

/// The comments before the first full stop. Lines that start with `%` continue the one above.
pub fn comments(text: &str) -> Vec<Span> {
    let is_line = |span: &Span| text[span.start..].starts_with('%');
    let clause = tokens(text).take_while(|(class, _)| *class != TokenClass::FullStop);
    let mut found = Vec::<Span>::new();
    for (_, span) in clause.filter(|(class, _)| *class == TokenClass::Comment) {
        match found.last_mut() {
            Some(last) if is_line(last) && is_line(&span) && last.end + 1 == span.start => {
                last.end = span.end;
            }
            _ => found.push(span),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::TokenClass::*;
    use super::*;

    #[test]
    fn each_token_has_its_class_and_extent() {
        let text = "é(X, 1.5e3|0'.) =.. 'it''s' /* /* */ */. \"open";
        let found: Vec<_> = tokens(text).map(|(class, span)| (class, &text[span])).collect();
        let expected = [
            (Name, "é"),
            (Open, "("),
            (Variable, "X"),
            (Comma, ","),
            (Number, "1.5e3"),
            (Bar, "|"),
            (Number, "0'."),
            (Close, ")"),
            (Name, "=.."),
            (Quoted, "'it''s'"),
            (Comment, "/* /* */ */"),
            (FullStop, "."),
            (UnclosedQuote, "\"open"),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn tokens_cover_any_unfinished_text() {
        let text = "Ⓐ Été = 'a\\'é' /* 0'é 0'\\é 0x \"x % y\n\u{200b}0'";
        let visible = |text: &str| text.replace(is_layout, "");
        for (start, _) in text.char_indices() {
            for (end, _) in text[start..].char_indices() {
                let part = &text[start..start + end];
                let joined: String = tokens(part).map(|(_, span)| &part[span]).collect();
                assert_eq!(visible(&joined), visible(part));
            }
        }
    }
}
