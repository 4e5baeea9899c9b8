//! The documentation of a predicate: from the manual that `help/1` shows, or from its own comment.

use std::collections::BTreeMap;
use std::path::Path;

use super::navigation::Symbol;
use super::{View, Workspace, indicator, spelling};
use crate::analysis::{Analysis, Definition, Location, Position, Predicate};
use crate::api::Engine;
use crate::builtins::system::help::{self, Entry};
use crate::host::MemoryHost;
use crate::load::library;
use crate::syntax::tokens;

/// What is known of a name.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Documentation {
    /// Lines of Prolog: its modes, or else its first head or its indicator.
    pub synopsis: String,
    /// Plain text, which may be empty.
    pub text: String,
    /// `built in`, `library(Name)`, or a file and line.
    pub home: String,
}

/// The entries for the built-ins and the libraries, by name and arity.
pub(super) struct Manual(pub BTreeMap<(String, usize), Vec<Documentation>>);

impl From<&Entry> for Documentation {
    fn from(entry: &Entry) -> Documentation {
        let (synopsis, text) = (entry.modes.join("\n"), entry.text.join("\n"));
        Documentation { synopsis, text, home: entry.home.clone() }
    }
}

impl Manual {
    fn new() -> Manual {
        let host = MemoryHost::new(Path::new("/"), 0);
        let mut pages = BTreeMap::<_, Vec<_>>::new();
        for entry in help::entries(&Engine::boot(Box::new(host)).machine) {
            for (name, arity) in entry.signatures().filter(|(name, _)| !name.starts_with('$')) {
                pages.entry((name.to_owned(), arity)).or_default().push((&entry).into());
            }
        }
        Manual(pages)
    }

    pub fn is_built_in(&self, name: &str, arity: usize) -> bool {
        let pages = self.0.get(&(name.to_owned(), arity));
        pages.is_some_and(|pages| pages.iter().any(|it| it.home == help::BUILT_IN))
    }

    /// Of several libraries that have the predicate, this takes the one with its module.
    pub fn page(&self, Predicate { module, name, arity }: &Predicate) -> Option<&Documentation> {
        let pages = self.0.get(&(name.clone(), *arity))?;
        let own = library::exporters(name, *arity).find(|it| it.module == module);
        let home = own.map(|it| it.source_name());
        pages.iter().find(|page| Some(&page.home) == home.as_ref()).or(pages.first())
    }
}

impl Analysis {
    /// From the comment above a clause. Without mode lines, the head stands for them.
    pub(super) fn documentation(&self, first: &Definition) -> Option<Documentation> {
        let (file, start) = (self.file(&first.clause.file)?, first.clause.start.line);
        let mut above = (1..start).rev().map(|line| file.line(line).trim()).peekable();
        let has_gap = above.next_if(|line| line.is_empty()).is_some();
        let mut comment: Vec<&str> = above.clone().take_while(|it| it.starts_with('%')).collect();
        if above.peek().is_some_and(|line| line.ends_with("*/")) {
            let length = above.clone().position(|line| line.contains("/*")).map_or(0, |it| it + 1);
            comment = above.take(length).collect();
        }
        comment.reverse();
        let is_mode = |line: &&str| line.starts_with("%!");
        // After an empty line, only a comment with modes is sure to be about what follows.
        let is_apart = has_gap && !comment.iter().any(is_mode)
            || comment
                .first()
                .is_some_and(|it| !it.starts_with(['%', '/']) || it.contains("<module>"));
        let (modes, text): (Vec<&str>, Vec<&str>) =
            comment.into_iter().filter(|_| !is_apart).partition(is_mode);
        let bare = |lines: Vec<&str>, marks: &[char]| {
            let lines =
                lines.iter().map(|it| it.trim_end_matches("*/").trim_start_matches(marks).trim());
            lines.collect::<Vec<_>>().join("\n").trim().to_owned()
        };
        let clause = file.text[file.span(&first.clause)].lines().next().unwrap_or_default();
        let mut starts = tokens(clause).map(|(_, span)| (span.start, &clause[span]));
        let neck = starts.find(|(_, token)| matches!(*token, ":-" | "-->" | "=>")).map(|it| it.0);
        let head = clause[..neck.unwrap_or(clause.len())].trim_end().to_owned();
        Some(Documentation {
            synopsis: if modes.is_empty() { head } else { bare(modes, &['%', '!']) },
            text: bare(text, &['%', '/', '*']),
            home: format!("{}:{start}", file.name),
        })
    }
}

impl Workspace {
    pub(super) fn manual(&self) -> &Manual {
        self.manual.get_or_init(Manual::new)
    }

    /// What is known of the predicate or operator at a position, and the place of its name.
    pub fn hover(&self, view: &View, position: Position) -> Option<(Location, Documentation)> {
        let (symbol, place) = view.symbol_at(position)?;
        let brief = |synopsis, home: &str| Documentation {
            synopsis,
            text: String::new(),
            home: home.into(),
        };
        let documentation = match symbol {
            Symbol::Variable(_) => return None,
            Symbol::Predicate(predicate) => {
                let analysis = &view.analysis;
                let shown = indicator(&predicate.name, predicate.arity);
                match analysis.definitions.iter().find(|it| it.predicate == predicate) {
                    Some(first) => analysis.documentation(first)?,
                    None if analysis.owns(&predicate) => {
                        let first = view.definition(position).into_iter().next()?;
                        brief(shown, &format!("{}:{}", first.file, first.start.line))
                    }
                    None => (self.manual().page(&predicate).cloned())
                        .unwrap_or_else(|| brief(shown, &format!("module {}", predicate.module))),
                }
            }
            Symbol::Atom(name) => {
                let roles = view.scope().operators.get(&name)?.iter();
                let lines = roles
                    .map(|(priority, kind)| format!("op({priority}, {kind}, {})", spelling(&name)));
                brief(lines.collect::<Vec<_>>().join("\n"), "operator")
            }
        };
        Some((place, documentation))
    }
}
