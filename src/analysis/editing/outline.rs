//! The predicates of a file, in order.

use super::{View, indicator, spelling};
use crate::analysis::{Definition, Location};
use crate::syntax;

/// A run of clauses of one predicate.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Heading {
    /// `name/2`, or `name//0` for a grammar rule, with the module if that is not the file's.
    pub title: String,
    /// The name in the first head.
    pub name: Location,
    /// From the first clause to the last.
    pub extent: Location,
}

impl View {
    /// The file's predicates.
    pub fn outline(&self) -> Vec<Heading> {
        let file = self.file();
        let own = self.analysis.definitions.iter().filter(|it| it.name.file == file.name);
        let heading = |run: &[&Definition]| {
            let (Definition { predicate, name, clause }, last) = (run[0], run[run.len() - 1]);
            let text = &file.text[file.span(clause)];
            let mut tokens = syntax::tokens(text).map(|(_, span)| &text[span]);
            let neck = tokens.find(|it| matches!(*it, ":-" | "=>" | "-->"));
            let mut title = match predicate.arity.checked_sub(2).filter(|_| neck == Some("-->")) {
                Some(written) => format!("{}//{written}", spelling(&predicate.name)),
                None => indicator(&predicate.name, predicate.arity),
            };
            if predicate.module != file.module {
                title = format!("{}:{title}", spelling(&predicate.module));
            }
            let extent = Location { end: last.clause.end, ..clause.clone() };
            Heading { title, name: name.clone(), extent }
        };
        own.collect::<Vec<_>>().chunk_by(|a, b| a.predicate == b.predicate).map(heading).collect()
    }
}
