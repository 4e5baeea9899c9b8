//! Colours a query as it is typed, and finds the bracket that matches the one at the cursor.

use hornbill::tooling::analysis::{TokenClass, tokens};

const MATCHED: &str = "1;4";
const UNMATCHED: &str = "1;31";

/// Where the quote is that the text leaves open.
pub fn open_quote(text: &str) -> Option<usize> {
    tokens(text)
        .last()
        .filter(|(class, _)| *class == TokenClass::UnclosedQuote)
        .map(|(_, span)| span.start)
}

/// The brackets to highlight, with their colours: any that closes nothing, and the pair at or just before the cursor.
fn highlighted_brackets(text: &str, cursor: Option<usize>) -> Vec<(usize, &'static str)> {
    let (mut open, mut pairs, mut brackets) = (Vec::new(), Vec::new(), Vec::new());
    for (_, span) in
        tokens(text).filter(|(class, _)| matches!(class, TokenClass::Open | TokenClass::Close))
    {
        match ")]}".find(&text[span.clone()]).map(|sort| b"([{"[sort]) {
            None => open.push(span.start),
            Some(opener) => match open.pop_if(|at| text.as_bytes()[*at] == opener) {
                Some(at) => pairs.push([at, span.start]),
                None => brackets.push((span.start, UNMATCHED)),
            },
        }
    }
    let around = |at: usize| pairs.iter().find(|pair| pair.contains(&at));
    let pair = cursor.and_then(|at| around(at.checked_sub(1)?).or_else(|| around(at)));
    brackets.extend(pair.into_iter().flatten().map(|&at| (at, MATCHED)));
    brackets
}

/// `line` with colours, where it follows the `earlier` lines of its query.
pub fn paint(earlier: &str, line: &str, cursor: Option<usize>) -> String {
    let text = format!("{earlier}{line}");
    let brackets = highlighted_brackets(&text, cursor.map(|at| earlier.len() + at));
    let (mut painted, mut done) = (String::new(), earlier.len());
    for (class, span) in tokens(&text).filter(|(_, span)| span.end > earlier.len()) {
        let colour = match class {
            TokenClass::Variable => Some("36"),
            TokenClass::Number => Some("35"),
            TokenClass::Quoted | TokenClass::UnclosedQuote => Some("32"),
            TokenClass::Quotation | TokenClass::UnclosedQuotation => Some("32"),
            TokenClass::Comment | TokenClass::UnclosedComment => Some("2"),
            _ => brackets.iter().find(|(at, _)| *at == span.start).map(|(_, colour)| *colour),
        };
        if let Some(colour) = colour {
            let start = span.start.max(done);
            painted +=
                &format!("{}\x1b[{colour}m{}\x1b[0m", &text[done..start], &text[start..span.end]);
            done = span.end;
        }
    }
    painted + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_quotes_and_comments_do_not_count() {
        let text = "f(')', 0'), /* ) */ [X]) ]";
        assert_eq!(
            highlighted_brackets(text, Some(24)),
            [(25, UNMATCHED), (1, MATCHED), (23, MATCHED)]
        );
    }

    #[test]
    fn a_line_is_painted_as_the_rest_of_its_query() {
        let painted = paint("f('a\n", "b', X, 1.5) ", None);
        assert_eq!(painted, "\x1b[32mb'\x1b[0m, \x1b[36mX\x1b[0m, \x1b[35m1.5\x1b[0m) ");
    }
}
