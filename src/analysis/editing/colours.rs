//! Colours a file by what its tokens mean in its program.

use std::collections::BTreeMap;

use super::View;
use crate::analysis::{Location, Position};
use crate::syntax::TokenClass;

/// What a stretch of text is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Colour {
    /// The name in a clause's head.
    Head,
    /// A use of one of the program's predicates.
    Call,
    /// A use of a built-in or a library's predicate.
    BundledCall,
    /// An operator of the file's module, or the cut.
    Operator,
    /// Any other name.
    Atom,
    /// Named or not.
    Variable,
    /// A character code is one too.
    Number,
    /// Text in double quotes or backquotes, or a quasi-quotation.
    Text,
    /// Of either kind.
    Comment,
}

impl View {
    /// In order. None spans two lines, and brackets and commas have none.
    pub fn colours(&self) -> Vec<(Location, Colour)> {
        let (file, analysis) = (self.file(), &self.analysis);
        let calls = analysis.references.iter().map(|it| {
            (
                &it.name,
                if analysis.owns(&it.predicate) { Colour::Call } else { Colour::BundledCall },
            )
        });
        let names = calls.chain(analysis.definitions.iter().map(|it| (&it.name, Colour::Head)));
        let names: BTreeMap<Position, Colour> = names
            .filter(|it| it.0.file == file.name)
            .map(|(at, colour)| (at.start, colour))
            .collect();
        let (operators, mut colours) = (&self.scope().operators, Vec::new());
        for token in file.tokens() {
            let colour = match token.class {
                _ if token.atom().is_some() => {
                    let is_operator = token.text == "!" || operators.contains_key(token.text);
                    let has_arguments = file.text[token.span.end..].starts_with('(');
                    match names.get(&file.lines.position(token.span.start)) {
                        Some(Colour::BundledCall) | None if is_operator && !has_arguments => {
                            Colour::Operator
                        }
                        Some(&colour) => colour,
                        None => Colour::Atom,
                    }
                }
                TokenClass::Variable => Colour::Variable,
                TokenClass::Number => Colour::Number,
                TokenClass::Quoted | TokenClass::UnclosedQuote => Colour::Text,
                TokenClass::Quotation | TokenClass::UnclosedQuotation => Colour::Text,
                TokenClass::Comment | TokenClass::UnclosedComment => Colour::Comment,
                _ => continue,
            };
            let mut start = token.span.start;
            for line in token.text.split('\n') {
                if !line.is_empty() {
                    colours.push((file.lines.locate(start..start + line.len()), colour));
                }
                start += line.len() + 1;
            }
        }
        colours
    }
}
