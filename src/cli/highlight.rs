//! Colours a query as it is typed, and finds the bracket that matches the one at the cursor.
//!
//! The text is unfinished, so this splits it roughly and never fails; the reader has the last word.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Variable,
    Number,
    Quoted,
    /// Runs to the end of the text.
    OpenQuote,
    Comment,
    Bracket,
    Other,
}

const MATCHED: &str = "1;4";
const UNMATCHED: &str = "1;31";

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The kind and length of the token that a text starts with.
fn token(text: &str, first: char) -> (Kind, usize) {
    let name = text.find(|c| !is_name_char(c)).unwrap_or(text.len());
    match first {
        '%' => (Kind::Comment, text.find('\n').unwrap_or(text.len())),
        '/' if text.starts_with("/*") => {
            (Kind::Comment, text[2..].find("*/").map_or(text.len(), |at| at + 4))
        }
        '0' if text.starts_with("0'") => {
            let count =
                if text[2..].starts_with('\\') || text[2..].starts_with("''") { 4 } else { 3 };
            (Kind::Number, text.chars().take(count).map(char::len_utf8).sum())
        }
        '\'' | '"' | '`' => {
            let mut escaped = false;
            let closing = text[1..].find(|c| {
                let closes = c == first && !escaped;
                escaped = c == '\\' && !escaped;
                closes
            });
            closing.map_or((Kind::OpenQuote, text.len()), |at| (Kind::Quoted, at + 2))
        }
        '(' | ')' | '[' | ']' | '{' | '}' => (Kind::Bracket, 1),
        '0'..='9' => (Kind::Number, name),
        _ if first == '_' || first.is_uppercase() && name > 0 => (Kind::Variable, name),
        _ => (Kind::Other, name.max(first.len_utf8())),
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (kind, length) = token(&text[at..], text[at..].chars().next()?);
        at += length;
        Some((kind, at - length..at))
    })
}

/// Where the quote is that the text leaves open.
pub fn open_quote(text: &str) -> Option<usize> {
    tokens(text).last().filter(|(kind, _)| *kind == Kind::OpenQuote).map(|(_, span)| span.start)
}

/// The brackets to light: any that closes nothing, and the pair at or just before the cursor.
fn lit_brackets(text: &str, cursor: Option<usize>) -> Vec<(usize, &'static str)> {
    let (mut open, mut pairs, mut lit) = (Vec::new(), Vec::new(), Vec::new());
    for (_, span) in tokens(text).filter(|(kind, _)| *kind == Kind::Bracket) {
        match ")]}".find(&text[span.clone()]).map(|sort| b"([{"[sort]) {
            None => open.push(span.start),
            Some(opener) => match open.pop_if(|at| text.as_bytes()[*at] == opener) {
                Some(at) => pairs.push([at, span.start]),
                None => lit.push((span.start, UNMATCHED)),
            },
        }
    }
    let around = |at: usize| pairs.iter().find(|pair| pair.contains(&at));
    let pair = cursor.and_then(|at| around(at.checked_sub(1)?).or_else(|| around(at)));
    lit.extend(pair.into_iter().flatten().map(|&at| (at, MATCHED)));
    lit
}

/// `line` with colours, where it follows the `earlier` lines of its query.
pub fn paint(earlier: &str, line: &str, cursor: Option<usize>) -> String {
    let text = format!("{earlier}{line}");
    let lit = lit_brackets(&text, cursor.map(|at| earlier.len() + at));
    let mut painted = String::new();
    for (kind, span) in tokens(&text).filter(|(_, span)| span.end > earlier.len()) {
        let colour = match kind {
            Kind::Variable => Some("36"),
            Kind::Number => Some("35"),
            Kind::Quoted | Kind::OpenQuote => Some("32"),
            Kind::Comment => Some("2"),
            Kind::Bracket => {
                lit.iter().find(|(at, _)| *at == span.start).map(|(_, colour)| *colour)
            }
            Kind::Other => None,
        };
        let piece = &text[span.start.max(earlier.len())..span.end];
        match colour {
            Some(colour) => painted += &format!("\x1b[{colour}m{piece}\x1b[0m"),
            None => painted += piece,
        }
    }
    painted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_quotes_and_comments_do_not_count() {
        let text = "f(')', 0'), /* ) */ [X]) ]";
        assert_eq!(lit_brackets(text, Some(24)), [(25, UNMATCHED), (1, MATCHED), (23, MATCHED)]);
    }

    #[test]
    fn tokens_cover_any_unfinished_text() {
        let text = "Ⓐ Été = 'a\\'é' /* 0'é 0'\\ \"x % y\n0'";
        for (start, _) in text.char_indices() {
            for (end, _) in text[start..].char_indices() {
                let part = &text[start..start + end];
                assert_eq!(tokens(part).map(|(_, span)| &part[span]).collect::<String>(), part);
            }
        }
    }
}
