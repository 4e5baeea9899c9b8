//! The Turbo Prolog front end: translates a program into Prolog clauses and directives.
//!
//! Sections may come in any order, so the whole text is read first: the declarations, then the
//! clauses, then the goals. What comes out runs on `library(turbo)`, and keeps the places of the
//! original text, so that every message shows what the user wrote.

mod cursor;
mod declarations;
mod goals;
mod lexer;
mod output;
mod parser;
mod sections;
mod standard;
#[cfg(test)]
mod tests;
mod values;

use cursor::Cursor;
use declarations::Declarations;
use goals::{Translator, indicator};
use lexer::{Kind, Lexer, Token};
pub use output::Output;
use parser::{Form, Node, Parser, Rule};
use sections::{Block, Section};

use super::{Span, SyntaxError};

const DEFAULT_DATABASE: &str = "dbasedom";

/// Something wrong at a place in the text.
#[derive(Debug)]
pub struct Fault {
    pub span: Span,
    pub cause: String,
}

impl From<Fault> for SyntaxError {
    fn from(Fault { span, cause }: Fault) -> SyntaxError {
        let (formal, next) = (cause.clone().into(), span.end);
        SyntaxError {
            formal,
            span,
            cause,
            is_too_large: false,
            hint: None,
            repairs: Vec::new(),
            related: None,
            library: None,
            next,
        }
    }
}

/// One step of loading a program.
#[derive(Debug)]
pub enum Item {
    /// A clause or a directive.
    Term(Output),
    Error(Fault),
    Warning(Fault),
}

/// What is needed to translate a goal against a program.
pub struct Dialect {
    declarations: Declarations,
    module: String,
    pub has_goal: bool,
}

/// Whether the text starts with a section, perhaps after compiler directives. It is Turbo Prolog
/// if it also does not start with a Prolog clause.
pub fn starts_with_section(text: &str) -> bool {
    if !Lexer::new(text).next().is_some_and(|first| sections::may_start_program(&first)) {
        return false;
    }
    let tokens: Vec<Token> = Lexer::new(text).collect();
    sections::heading(&tokens, sections::directive_length(&tokens)).is_some()
}

/// Translates a program that is to be loaded into `module`. A predicate whose name and arity
/// `is_taken` by the system gets `turbo_` before its name.
pub fn translate(
    text: &str,
    module: &str,
    mut is_taken: impl FnMut(&str, usize) -> bool,
) -> (Dialect, Vec<Item>) {
    let (tokens, mut faults) = sections::remove_includes(Lexer::new(text).collect());
    let blocks = sections::split(&tokens);
    let mut declarations = read_declarations(&blocks, &mut faults);
    let (rules, goals) = read_bodies(&blocks, &declarations, &mut faults);
    for Rule { head, .. } in &rules {
        if let Form::Named(name) = &head.form {
            declarations.define(name, head.parts.len(), head.span.clone());
        }
    }
    for ((_, arity), predicate) in &mut declarations.predicates {
        if is_taken(&predicate.spelling, *arity) {
            predicate.spelling.insert_str(0, "turbo_");
        }
    }
    let dialect = Dialect { declarations, module: module.into(), has_goal: !goals.is_empty() };
    faults.sort_by_key(|fault| fault.span.start);
    let mut items: Vec<Item> = faults.into_iter().map(Item::Error).collect();
    items.extend(dialect.preamble().map(|goal| Item::Term(directive(goal))));
    for rule in &rules {
        dialect.add(&mut items, |translator| translator.rule(rule));
    }
    for goal in &goals {
        dialect.add(&mut items, |translator| translator.query("run_goal", goal).map(directive));
    }
    (dialect, items)
}

fn directive(goal: Output) -> Output {
    let span = goal.span();
    Output::compound(":-", [goal], &span)
}

fn read_declarations(blocks: &[Block], faults: &mut Vec<Fault>) -> Declarations {
    let mut declared = Declarations::default();
    for Block { section, name, tokens } in blocks {
        let database = (*section == Section::Database).then(|| name.unwrap_or(DEFAULT_DATABASE));
        let read = |cursor: &mut Cursor| match section {
            Section::Constants => declared.read_constant(cursor),
            Section::Domains => declared.read_domain(cursor),
            _ => declared.read_predicate(cursor, database),
        };
        if !matches!(section, Section::Clauses | Section::Goal) {
            faults.extend(Cursor::new(tokens).each(|_, _, next| next.starts_line, read));
        }
    }
    declared
}

fn read_bodies(
    blocks: &[Block],
    declarations: &Declarations,
    faults: &mut Vec<Fault>,
) -> (Vec<Rule>, Vec<Node>) {
    let (mut rules, mut goals) = (Vec::new(), Vec::new());
    for Block { section, tokens, .. } in blocks {
        let read = |cursor: &mut Cursor| {
            let mut parser = Parser::new(cursor, &declarations.constants);
            match section {
                Section::Goal => parser.goal().map(|goal| goals.push(goal)),
                _ => parser.rule().map(|rule| rules.push(rule)),
            }
        };
        faults.extend(match section {
            Section::Clauses => Cursor::new(tokens).each(starts_clause, read),
            Section::Goal => Cursor::new(tokens).each(|_, last, _| last.is("."), read),
            _ => continue,
        });
    }
    (rules, goals)
}

/// Whether a clause starts at `next`, after a faulty one that began at `first`. If that one lacks
/// its full stop, the next is known by a name that starts a line which is indented no deeper.
fn starts_clause(first: &Token, last: &Token, next: &Token) -> bool {
    let ends_goal = last.is_any(&[")", "]", "!"])
        || last.kind != Kind::Symbol && !last.is_any(&["if", "and", "or"]);
    let is_head = next.kind == Kind::Name && !next.is_any(&["if", "and", "or"]);
    last.is(".")
        || ends_goal && is_head && next.starts_line && next.indentation <= first.indentation
}

impl Dialect {
    /// Loads the run-time library and makes the databases dynamic.
    fn preamble(&self) -> impl Iterator<Item = Output> {
        let start = &(0..0);
        let library = Output::compound("library", [Output::atom("turbo", start)], start);
        let predicates = self.declarations.predicates.iter();
        let dynamic = predicates.filter(|(_, p)| p.database.is_some()).map(|((_, arity), p)| {
            Output::compound("dynamic", [indicator(&p.spelling, *arity, &p.span)], &p.span)
        });
        [Output::compound("use_module", [library], start)].into_iter().chain(dynamic)
    }

    fn add(
        &self,
        items: &mut Vec<Item>,
        translate: impl FnOnce(&mut Translator) -> Result<Output, Fault>,
    ) {
        let mut translator = Translator::new(self);
        let translated = translate(&mut translator);
        items.extend(translator.warnings.into_iter().map(Item::Warning));
        items.push(translated.map_or_else(Item::Error, Item::Term));
    }

    /// The goal that answers a line typed at the prompt.
    pub fn query(&self, text: &str) -> Result<Output, Fault> {
        let tokens: Vec<Token> = Lexer::new(text).collect();
        let mut cursor = Cursor::new(&tokens);
        let goal = Parser::new(&mut cursor, &self.declarations.constants).goal()?;
        if cursor.peek().is_some() {
            return Err(cursor.missing("one goal on a line"));
        }
        Translator::new(self).query("answer_goal", &goal)
    }
}
