//! What the name at a position stands for, where that is defined, and where it is used.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{View, Workspace};
use crate::analysis::files::{Token, stem};
use crate::analysis::{Analysis, Location, Position, Predicate, ReferenceKind};
use crate::syntax::TokenClass;

pub(super) enum Symbol {
    /// With all its occurrences.
    Variable(Vec<Location>),
    Predicate(Predicate),
    /// An atom that the program is not seen to call.
    Atom(String),
}

impl Analysis {
    /// Each head and each reference.
    pub(super) fn occurrences(&self) -> impl Iterator<Item = (&Predicate, &Location)> {
        let heads = self.definitions.iter().map(|it| (&it.predicate, &it.name));
        heads.chain(self.references.iter().map(|it| (&it.predicate, &it.name)))
    }

    fn places_of(&self, predicate: &Predicate) -> impl Iterator<Item = &Location> {
        self.occurrences().filter(move |it| it.0 == predicate).map(|it| it.1)
    }
}

impl View {
    /// The name that a cursor is in or just after, and its place.
    pub(super) fn symbol_at(&self, position: Position) -> Option<(Symbol, Location)> {
        let (file, tokens) = (self.file(), self.file().tokens());
        let offset = file.offset(position);
        let touches = |it: &&Token| (it.span.start..=it.span.end).contains(&offset);
        let is_name = |it: &&Token| it.class == TokenClass::Variable || it.atom().is_some();
        // In `X=1`, a cursor after the `X` means the word rather than the symbol.
        let is_word = |it: &&Token| it.text.starts_with(crate::syntax::is_name_char);
        let token = tokens.iter().filter(touches).filter(is_name).max_by_key(is_word)?;
        let place = file.lines.locate(token.span.clone());
        let symbol = match token.atom() {
            None if token.text == "_" => Symbol::Variable(vec![place.clone()]),
            None => {
                let same =
                    tokens.iter().filter(|it| it.clause == token.clause && it.text == token.text);
                Symbol::Variable(same.map(|it| file.lines.locate(it.span.clone())).collect())
            }
            Some(name) => match self.analysis.occurrences().find(|it| *it.1 == place) {
                Some((predicate, _)) => Symbol::Predicate(predicate.clone()),
                None => Symbol::Atom(name.to_owned()),
            },
        };
        Some((symbol, place))
    }

    /// The clauses of the predicate at a position or, if it has none, the places that declare or
    /// assert it. For a variable it is the first occurrence, and for a file's name that file.
    pub fn definition(&self, position: Position) -> Vec<Location> {
        let analysis = &self.analysis;
        let heads = |wanted: &dyn Fn(&Predicate) -> bool| -> Vec<Location> {
            let found = analysis.definitions.iter().filter(|it| wanted(&it.predicate));
            found.map(|it| it.name.clone()).collect()
        };
        let first_of = |choices: [Vec<Location>; 2]| {
            choices.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
        };
        match self.symbol_at(position) {
            None => Vec::new(),
            Some((Symbol::Variable(places), _)) => places.into_iter().take(1).collect(),
            Some((Symbol::Predicate(predicate), _)) => {
                let others = analysis
                    .references
                    .iter()
                    .filter(|it| it.predicate == predicate && it.kind != ReferenceKind::Call);
                let others = others.filter(|_| analysis.owns(&predicate));
                first_of([
                    heads(&|it| *it == predicate),
                    others.map(|it| it.name.clone()).collect(),
                ])
            }
            Some((Symbol::Atom(name), place)) => {
                let files = analysis.files.iter().filter(|it| it.name != place.file);
                let files = files.filter(|it| stem(&it.name) == stem(&name));
                let starts = files.map(|it| it.lines.locate(0..0)).collect();
                first_of([starts, heads(&|it| it.name == name)])
            }
        }
    }
}

impl Workspace {
    /// The occurrences, throughout the project, of the predicate or variable at a position.
    pub fn references(
        &mut self,
        file: &str,
        position: Position,
        with_heads: bool,
    ) -> Vec<Location> {
        self.forget_saved_files();
        let Some(view) = self.view(file) else { return Vec::new() };
        match view.symbol_at(position) {
            Some((Symbol::Variable(places), _)) => places,
            Some((Symbol::Predicate(predicate), _)) => {
                let (mut places, programs) = self.occurrences(&view, &predicate);
                let heads = programs.iter().flat_map(|it| &it.definitions);
                for head in heads.filter(|_| !with_heads) {
                    places.remove(&head.name);
                }
                places.into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Where a predicate occurs, and the programs that it is in. Two programs may each have their
    /// own `main/0`, so they mean the same predicate only if they share a place where it occurs.
    pub(super) fn occurrences(
        &mut self,
        view: &View,
        predicate: &Predicate,
    ) -> (BTreeSet<Location>, Vec<Rc<Analysis>>) {
        let mut places: BTreeSet<_> = view.analysis.places_of(predicate).cloned().collect();
        let (mut joined, mut others) = (vec![view.analysis.clone()], Vec::new());
        for file in self.files_where(|text| text.contains(&predicate.name)) {
            let program = self.program(&file);
            if !joined.iter().chain(&others).any(|it| Rc::ptr_eq(it, &program)) {
                others.push(program);
            }
        }
        let is_bundled = !view.analysis.owns(predicate);
        loop {
            let shares = |it: &Rc<Analysis>| {
                it.places_of(predicate).any(|it| is_bundled || places.contains(it))
            };
            let Some(index) = others.iter().position(shares) else { return (places, joined) };
            let program = others.swap_remove(index);
            places.extend(program.places_of(predicate).cloned());
            joined.push(program);
        }
    }
}
