//! Finds the text that a message is about, and reads a clause of it again with its spans.

use std::path::Path;
use std::rc::Rc;

use crate::db::Origin;
use crate::host::path_name;
use crate::load::{self, Lines, Sources};
use crate::machine::Machine;
use crate::syntax::turbo::Item;
use crate::syntax::{self, Clause, ReadOptions, Span, SpanNode, SyntaxError, TokenClass};
use crate::term::{Atom, Functor, Heap, Term};

pub struct SourceText {
    /// As it is shown; a query has none.
    pub path: Option<String>,
    pub text: Rc<Lines>,
    /// What the text was translated to, if it is Turbo Prolog.
    pub turbo: Option<Rc<[Item]>>,
}

/// A path as the user would type it: from the working directory, if it lies below that.
pub fn short_path(m: &Machine, path: &str) -> String {
    let short = Path::new(path).strip_prefix(m.env.host.current_directory());
    short.map_or_else(|_| path.to_owned(), path_name)
}

/// `file:line`.
pub fn place(m: &Machine, origin: Origin) -> Option<String> {
    let source = SourceText::numbered(m, origin.source)?;
    Some(format!("{}:{}", source.path?, origin.line))
}

impl SourceText {
    /// A text that is in no file, such as a query.
    pub fn typed(text: &str) -> SourceText {
        SourceText { path: None, text: Lines::new(text.to_owned()), turbo: None }
    }

    pub fn numbered(m: &Machine, number: u32) -> Option<SourceText> {
        let source = m.program.states.peek::<Sources>()?.get(number);
        let path = short_path(m, m.heap.text(source.name));
        Some(SourceText {
            path: Some(path),
            text: source.text.clone(),
            turbo: source.turbo.clone(),
        })
    }

    pub fn named(m: &Machine, file: Term) -> Option<SourceText> {
        let number = m.program.states.peek::<Sources>()?.find(m.heap.deref(file).as_atom()?)?;
        SourceText::numbered(m, number)
    }

    /// The number, from 1, of the line that holds an offset.
    pub fn line_at(&self, offset: usize) -> usize {
        self.text.starts().partition_point(|&start| start <= offset)
    }

    /// The line and the column of an offset, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_at(offset);
        (line, self.text[self.text.starts()[line - 1]..offset].chars().count() + 1)
    }

    /// The start of the first line after what must come first: `#!`, the encoding and the module.
    pub fn after_header(&self) -> usize {
        let text = &**self.text;
        let next_line =
            |at: usize| text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
        let mut at = if text.starts_with("#!") { next_line(0) } else { 0 };
        loop {
            let rest = &text[at..];
            let mut tokens =
                syntax::tokens(rest).filter(|(class, _)| *class != TokenClass::Comment);
            let start: Vec<&str> = tokens.by_ref().take(2).map(|(_, span)| &rest[span]).collect();
            let is_header = matches!(start[..], [":-", "module" | "encoding"]);
            match tokens.find(|(class, _)| *class == TokenClass::FullStop).filter(|_| is_header) {
                Some((_, stop)) => at = next_line(at + stop.start),
                None => return at,
            }
        }
    }

    /// A line without its indentation.
    pub fn line(&self, number: usize) -> Span {
        let start = self.text.starts().get(number.saturating_sub(1));
        let start = start.copied().unwrap_or(self.text.len());
        let line = self.text[start..].lines().next().unwrap_or_default().trim_end();
        start + line.len() - line.trim_start().len()..start + line.len()
    }

    pub fn read(
        &self,
        m: &mut Machine,
        module: Atom,
        offset: usize,
    ) -> Result<Option<Clause<'_>>, Box<SyntaxError>> {
        if let Some(items) = &self.turbo {
            return Ok(items.iter().find_map(|item| match item {
                Item::Term(output) if output.span().start == offset => {
                    Some(output.build(&mut m.heap, &self.text))
                }
                _ => None,
            }));
        }
        if !self.text.is_char_boundary(offset) {
            return Ok(None);
        }
        let options = ReadOptions { spans: true, ..load::read_options(m, module) };
        syntax::read(&mut m.exec.heap, &m.program.ops, &self.text, offset, &options)
    }
}

/// A subterm of a clause that was read again, with its place.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub term: Term,
    node: SpanNode<'a>,
}

impl<'a> Located<'a> {
    pub fn root(clause: &'a Clause) -> Option<Located<'a>> {
        Some(Located { term: clause.term, node: clause.spans.as_ref()?.root() })
    }

    pub fn span(self) -> Span {
        self.node.span()
    }

    /// The place of its name or operator.
    pub fn name(self) -> Span {
        self.node.name()
    }

    pub fn arg(self, heap: &Heap, position: usize) -> Option<Located<'a>> {
        let term = heap.deref(*heap.args(self.term).get(position)?);
        Some(Located { term, node: self.node.arg(position)? })
    }

    pub fn follow(self, heap: &Heap, path: &[usize]) -> Option<Located<'a>> {
        path.iter().try_fold(self, |at, &position| at.arg(heap, position))
    }

    /// The first subterm, from the left, that is wanted.
    pub fn find(self, heap: &Heap, wanted: impl Fn(Term) -> bool) -> Option<Located<'a>> {
        let mut pending = vec![self];
        while let Some(next) = pending.pop() {
            if wanted(next.term) {
                return Some(next);
            }
            pending.extend((0..heap.args(next.term).len()).rev().filter_map(|n| next.arg(heap, n)));
        }
        None
    }

    /// The head and the body of a rule of any kind; a fact is both.
    pub fn head_and_body(self, heap: &Heap) -> (Located<'a>, Located<'a>) {
        let is_rule = [":-", "-->", "=>"].iter().any(|n| heap.named::<2>(self.term, n).is_some());
        let parts = self.arg(heap, 0).zip(self.arg(heap, 1));
        parts.filter(|_| is_rule).unwrap_or((self, self))
    }

    /// The first call of a predicate, written whole or else, as in a grammar rule or a closure,
    /// without its last arguments.
    pub fn call_of(self, heap: &Heap, callee: Functor) -> Option<Located<'a>> {
        let shortened = |f: Functor| f.name() == callee.name() && f.arity() < callee.arity();
        self.find(heap, |term| heap.functor(term) == Some(callee))
            .or_else(|| self.find(heap, |term| heap.functor(term).is_some_and(shortened)))
    }
}
