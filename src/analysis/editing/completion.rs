//! The names that may finish the word at the cursor.

use std::collections::{BTreeMap, BTreeSet};

use super::{Documentation, View, Workspace, indicator, spelling};
use crate::analysis::files::Token;
use crate::analysis::{Location, Position, Predicate};
use crate::builtins::system::help::BUILT_IN;
use crate::load::library;
use crate::syntax::{self, TokenClass};

/// A name that may be meant.
#[derive(Clone, Debug)]
pub struct Completion {
    /// As a menu shows it: a predicate has its arity.
    pub label: String,
    /// What to put in place of the word.
    pub text: String,
    /// What it names.
    pub kind: CompletionKind,
    /// If there is any.
    pub documentation: Option<Documentation>,
}

/// What a completion names.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CompletionKind {
    /// Of the clause at the cursor.
    Variable,
    /// One that can be called there.
    Predicate,
    /// Inside `library(...)`.
    Library,
}

fn plain(name: &str, kind: CompletionKind) -> Completion {
    Completion { label: name.to_owned(), text: name.to_owned(), kind, documentation: None }
}

impl Workspace {
    /// The word before a position, and what it may become, the program's own names first.
    pub fn complete(&self, view: &View, position: Position) -> (Location, Vec<Completion>) {
        use TokenClass::{Comment, Quoted, UnclosedComment, UnclosedQuote, Variable};
        let (file, tokens) = (view.file(), view.file().tokens());
        let end = file.offset(position);
        let start = file.text[..end].trim_end_matches(syntax::is_name_char).len();
        let word = &file.text[start..end];
        let current = tokens.iter().find(|it| it.span.start < end && end <= it.span.end);
        let earlier = tokens.iter().take_while(|it| it.span.end <= start).map(|it| it.text);
        let found = match (current, &earlier.collect::<Vec<_>>()[..]) {
            (Some(Token { class: Comment | Quoted | UnclosedComment | UnclosedQuote, .. }), _) => {
                Vec::new()
            }
            (Some(own @ Token { class: Variable, .. }), _) => {
                let others = tokens.iter().filter(|it| {
                    it.clause == own.clause && it.class == Variable && it.span != own.span
                });
                let names: BTreeSet<&str> = others.map(|it| it.text).collect();
                let names = names.into_iter().filter(|&it| it.starts_with(word) && it != "_");
                names.map(|it| plain(it, CompletionKind::Variable)).collect()
            }
            (_, [.., "library", "("]) => libraries("", word),
            (_, [.., "library", "(", folder, "/"]) => libraries(&format!("{folder}/"), word),
            (_, [.., module, ":"]) if view.analysis.scopes.contains_key(*module) => {
                self.predicates(view, word, own_predicates(view, module, word))
            }
            (_, [.., module, ":"]) if library::find(module).is_some() => {
                let exports = library::EXPORTS.iter().filter(|it| it.library().module == *module);
                self.predicates(view, word, exports.map(exported).collect())
            }
            _ => {
                let mut names = own_predicates(view, &file.module, word);
                let built_in =
                    self.manual().0.iter().filter(|(_, pages)| pages[0].home == BUILT_IN);
                names.extend(built_in.map(|((name, arity), _)| {
                    let predicate =
                        Predicate { module: "system".into(), name: name.clone(), arity: *arity };
                    (name.clone(), predicate)
                }));
                let exports = library::EXPORTS.iter().filter(|it| it.library().autoloaded);
                names.extend(exports.map(exported));
                self.predicates(view, word, names)
            }
        };
        (file.lines.locate(start..end), found)
    }

    /// Of the predicates with one name and arity, the first hides the others.
    fn predicates(
        &self,
        view: &View,
        word: &str,
        names: Vec<(String, Predicate)>,
    ) -> Vec<Completion> {
        let definitions = view.analysis.definitions.iter().rev();
        let first_clauses: BTreeMap<_, _> = definitions.map(|it| (&it.predicate, it)).collect();
        let mut seen = BTreeSet::new();
        let fitting =
            names.iter().filter(|(name, _)| name.starts_with(word) && !name.starts_with('$'));
        let completion = |(name, predicate): &(String, Predicate)| Completion {
            label: indicator(name, predicate.arity),
            text: spelling(name),
            kind: CompletionKind::Predicate,
            documentation: match first_clauses.get(predicate) {
                Some(first) => view.analysis.documentation(first),
                None if view.analysis.owns(predicate) => None,
                None => self.manual().page(predicate).cloned(),
            },
        };
        fitting.filter(|(name, it)| seen.insert((name, it.arity))).map(completion).collect()
    }
}

/// What a module defines, imports or inherits. Its clauses that cannot be read yet count too.
fn own_predicates(view: &View, module: &str, word: &str) -> Vec<(String, Predicate)> {
    let heads = view.analysis.definitions.iter().map(|it| &it.predicate);
    let heads = heads.filter(|it| it.module == module).map(|it| (&it.name, it));
    let visible = view.analysis.scopes_of(module).flat_map(|scope| &scope.predicates);
    let all = heads.chain(visible.map(|((name, _), predicate)| (name, predicate)));
    all.filter(|it| it.0.starts_with(word)).map(|(name, it)| (name.clone(), it.clone())).collect()
}

fn exported(export: &library::Export) -> (String, Predicate) {
    let (module, name) = (export.library().module.to_owned(), export.name().to_owned());
    (name.clone(), Predicate { module, name, arity: export.arity.into() })
}

fn libraries(folder: &str, word: &str) -> Vec<Completion> {
    let public = library::LIBRARIES.iter().filter(|it| !it.is_system() && !it.is_part());
    let names = public.filter_map(|it| it.name.strip_prefix(folder));
    names.filter(|it| it.starts_with(word)).map(|it| plain(it, CompletionKind::Library)).collect()
}
