//! The text of each file of a program, and the names and operators that its module sees.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::locations::LineIndex;
use super::{Location, Position, Predicate, index};
use crate::machine::Machine;
use crate::syntax::{self, Span, TokenClass};
use crate::term::{Atom, Functor};

/// One of a program's own files, as it was read.
#[derive(Clone, Debug)]
pub struct File {
    /// As in a [`Location`].
    pub name: Arc<str>,
    /// The module that its clauses go to.
    pub module: String,
    /// Whether it starts with `:- module`.
    pub declares_module: bool,
    /// Without a byte-order mark, and with every line ended by a line feed.
    pub(super) text: String,
    pub(super) lines: LineIndex,
    /// The clauses that have syntax errors, in order.
    pub(super) unread: Vec<Span>,
    /// The characters that take two units in UTF-16, in order.
    wide: Vec<Position>,
}

/// What names mean in a module.
#[derive(Clone, Default, Debug)]
pub struct Scope {
    /// The priority and the type of each of an operator's roles.
    pub operators: BTreeMap<String, Vec<(u16, &'static str)>>,
    /// What it defines or imports, by the name and arity that it has there.
    pub predicates: BTreeMap<(String, usize), Predicate>,
}

/// A token or a comment.
#[derive(Clone)]
pub(super) struct Token<'t> {
    pub class: TokenClass,
    pub span: Span,
    pub text: &'t str,
    /// How many clauses come before it.
    pub clause: usize,
}

/// The name of a file without its folder and extension.
pub(super) fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|it| it.to_str()).unwrap_or(path)
}

impl Token<'_> {
    /// The name of the atom that it is. Escapes are left as they are written.
    pub fn atom(&self) -> Option<&str> {
        match self.class {
            TokenClass::Name => Some(self.text),
            TokenClass::Quoted => self.text.strip_prefix('\'')?.strip_suffix('\''),
            _ => None,
        }
    }
}

impl Scope {
    pub(super) fn of(m: &mut Machine, module: Atom) -> Scope {
        let mut scope = Scope::default();
        for op in m.program.ops.visible(module) {
            let roles = scope.operators.entry(m.heap.text(op.name).to_owned()).or_default();
            roles.push((op.priority, op.kind.name()));
        }
        let db = &m.program.db;
        let names = db.module(module).into_iter().flat_map(|it| it.predicates());
        let names = names.map(|id| db[id].functor).filter(|&it| db.resolve(module, it).is_some());
        for functor in names.collect::<Vec<Functor>>() {
            let key = (m.heap.text(functor.name()).to_owned(), functor.arity());
            scope.predicates.insert(key, index::resolve(m, module, functor));
        }
        scope
    }
}

impl File {
    pub(super) fn new(name: &str, text: &str, module: &str, declares_module: bool) -> File {
        let lines = LineIndex::new(name, text);
        let wide = text.char_indices().filter(|(_, c)| c.len_utf16() == 2);
        File {
            name: name.into(),
            module: module.to_owned(),
            declares_module,
            text: text.to_owned(),
            wide: wide.map(|(at, _)| lines.position(at)).collect(),
            lines,
            unread: Vec::new(),
        }
    }

    pub(super) fn with_unread(self, unread: Vec<Span>) -> File {
        File { unread, ..self }
    }

    /// How many units of UTF-16 come before a position on its line. Editors count in these.
    pub fn utf16_column(&self, position: Position) -> usize {
        let before = |place| self.wide.partition_point(|&wide| wide < place);
        position.column - 1 + before(position) - before(Position { column: 1, ..position })
    }

    /// The position after so many units of UTF-16 on a line, or else the end of that line.
    pub fn position_at_utf16(&self, line: usize, units: usize) -> Position {
        let ends = self.line(line).chars().scan(0, |used, c| {
            *used += c.len_utf16();
            Some(*used)
        });
        Position { line, column: ends.take_while(|&end| end <= units).count() + 1 }
    }

    fn line_start(&self, line: usize) -> usize {
        self.lines.line_start(line).unwrap_or(self.text.len())
    }

    pub(super) fn line(&self, line: usize) -> &str {
        self.text[self.line_start(line)..].lines().next().unwrap_or_default()
    }

    pub(super) fn offset(&self, Position { line, column }: Position) -> usize {
        let before = self.line(line).chars().take(column.saturating_sub(1));
        self.line_start(line) + before.map(char::len_utf8).sum::<usize>()
    }

    pub(super) fn span(&self, location: &Location) -> Span {
        self.offset(location.start)..self.offset(location.end)
    }

    /// The tokens start afresh where the reader did, so that a quote which has not been closed yet
    /// does not turn the rest of the file inside out.
    pub(super) fn tokens(&self) -> Vec<Token<'_>> {
        let (mut tokens, mut start, mut clause) = (Vec::new(), 0, 0);
        if self.text.starts_with("#!") {
            let text = self.line(1);
            start = text.len();
            tokens.push(Token { class: TokenClass::Comment, span: 0..start, text, clause });
        }
        for end in self.unread.iter().map(|span| span.end).chain([self.text.len()]) {
            let part = self.text.get(start..end).unwrap_or_default();
            for (class, span) in syntax::tokens(part) {
                let (text, span) = (&part[span.clone()], start + span.start..start + span.end);
                tokens.push(Token { class, span, text, clause });
                clause += usize::from(class == TokenClass::FullStop);
            }
            (start, clause) = (end, clause + 1);
        }
        tokens
    }
}
