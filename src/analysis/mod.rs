//! Tells what is wrong with a program, and where its predicates are defined and used, as plain data.
//!
//! The program is loaded into an engine of its own, by the same loader that would run it, so the
//! diagnostics are those that a user would see. Reading goes on after an error. The sources are then
//! read once more, with spans, for the index of definitions and references.
//!
//! Invariant: analysing a program has no effect. Its directives and initialization goals are not run.
//! The code that decides what is loaded (the tests of `:- if`, and expansion and message hooks) must
//! run, so the engine gets a host that can only read files and that discards all output.

mod closures;
mod editing;
mod files;
mod guesses;
mod host;
mod index;
mod locations;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use crate::api::limits::Limits;
use crate::api::{Engine, Query, Value};
use crate::host::{Host, SystemHost};
use crate::load::Loader;
use crate::message::{Level, Messages, Report, Style};
pub use editing::{Colour, Completion, CompletionKind, Documentation, Heading, View, Workspace};
pub use files::{File, Scope};
use host::ReadOnlyHost;
pub use locations::{Location, Position};

/// The program to analyse.
#[derive(Clone, Default, Debug)]
pub struct Request {
    /// Its main file, named as for `consult/1`. The files that it loads are analysed too.
    pub file: String,
    /// Texts to read in place of files, such as an editor's buffers. The files need not exist.
    pub unsaved: BTreeMap<PathBuf, String>,
    /// How long loading may take. Running out of time is a diagnostic.
    pub time_limit: Option<Duration>,
}

/// What was found in a program.
#[derive(Clone, Default, Debug)]
pub struct Analysis {
    /// In the order in which loading reports them.
    pub diagnostics: Vec<Diagnostic>,
    /// File by file, in the order of the text.
    pub definitions: Vec<Definition>,
    /// File by file, in the order of the text.
    pub references: Vec<Reference>,
    /// The program's own, in the order of loading.
    pub files: Vec<File>,
    /// For `user` and the modules of those files.
    pub scopes: BTreeMap<String, Scope>,
}

impl Analysis {
    /// The program's file that has this name in a [`Location`].
    pub fn file(&self, name: &str) -> Option<&File> {
        self.files.iter().find(|file| *file.name == *name)
    }
}

/// How bad a diagnostic is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    /// A part of the program was not loaded.
    Error,
    /// The program was loaded, but probably does not mean what it says.
    Warning,
}

/// An error or a warning.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// The name of the message's term, or of the error inside it: `singletons`, `syntax_error`.
    pub code: String,
    /// What is wrong, without the place.
    pub message: String,
    /// The places that it is about, the main one first, each with a label that may be empty.
    pub labels: Vec<(Location, String)>,
    /// Further facts.
    pub notes: Vec<String>,
    /// What to try.
    pub helps: Vec<String>,
    /// Changes that would mend it, the likeliest first. They are alternatives.
    pub fixes: Vec<Fix>,
    report: Report,
}

/// A change to the program that a diagnostic suggests.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Fix {
    /// What it does, as an entry of a menu.
    pub title: String,
    /// Each stretch with its replacement, in the order of the text. An empty stretch is an insertion.
    pub edits: Vec<(Location, String)>,
}

/// A predicate, under the module that defines it. An unknown one is under its caller's module.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Predicate {
    /// `system` for a built-in.
    pub module: String,
    /// Without quotes.
    pub name: String,
    /// For a nonterminal, this counts the two hidden arguments.
    pub arity: usize,
}

/// A clause or grammar rule. One with a syntax error counts too, if its head is whole.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Definition {
    /// What it belongs to.
    pub predicate: Predicate,
    /// The name in its head.
    pub name: Location,
    /// All of it, with the full stop.
    pub clause: Location,
}

/// A use of a predicate's name outside the heads of its clauses.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Reference {
    /// What the name stands for.
    pub predicate: Predicate,
    /// Where the name is.
    pub name: Location,
    /// How it is used.
    pub kind: ReferenceKind,
}

/// How a predicate's name is used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ReferenceKind {
    /// As a goal, a closure or a nonterminal.
    Call,
    /// In the argument of `assertz/1`, `retract/1`, `clause/2` and the like.
    Database,
    /// In a list of exports or imports, or a directive such as `dynamic`.
    Declaration,
}

impl Diagnostic {
    fn new(term: &Value, report: Report) -> Diagnostic {
        let marks = report.excerpt.iter().flat_map(|excerpt| {
            let file = excerpt.path.as_deref();
            excerpt.marks().filter_map(move |([start, end], label)| {
                let [start, end] = [start, end].map(|(line, column)| Position { line, column });
                Some((Location { file: file?.into(), start, end }, label.to_owned()))
            })
        });
        let fixes = report.fixes.iter().map(|fix| {
            let edits = fix.edits.iter().map(|(ends, text)| {
                let [start, end] = ends.map(|(line, column)| Position { line, column });
                (Location { file: fix.path.as_str().into(), start, end }, text.clone())
            });
            Fix { title: fix.title.clone(), edits: edits.collect() }
        });
        Diagnostic {
            fixes: fixes.collect(),
            severity: if report.level == Level::Error {
                Severity::Error
            } else {
                Severity::Warning
            },
            code: code_of(term).to_owned(),
            message: report.title.clone(),
            labels: marks.collect(),
            notes: report.notes.clone(),
            helps: report.helps.clone(),
            report,
        }
    }

    /// The lines that the command shows for it, with an excerpt of the source.
    pub fn render(&self, coloured: bool) -> String {
        self.report.render(if coloured { Style::Coloured } else { Style::Plain })
    }
}

fn code_of(message: &Value) -> &str {
    match message {
        Value::Compound(name, args) if name == "error" && args.len() == 2 => code_of(&args[0]),
        Value::Compound(name, _) | Value::Atom(name) => name,
        _ => "unknown",
    }
}

/// Analyses a program. Whatever goes wrong, even a missing file, is a diagnostic.
pub fn analyse(request: Request) -> Analysis {
    analyse_on(Box::new(SystemHost::new()), request)
}

fn analyse_on(host: Box<dyn Host>, request: Request) -> Analysis {
    let host = ReadOnlyHost::new(host, request.unsaved);
    let mut engine = Engine::boot(Box::new(host));
    engine.set_limits(Limits { time: request.time_limit, ..Limits::default() }, None);
    engine.machine.state::<Loader>().checking = true;
    engine.machine.state::<Messages>().held = Some(Vec::new());

    let load = Value::compound("consult", [Value::Atom(request.file)]);
    let goal = Value::compound(",", [load, Value::atom("$warn_undefined")]);
    let stopped_by = engine.call(&goal).and_then(Query::first).err();

    let m = &mut *engine.machine;
    let mut diagnostics = Vec::new();
    for (report, term) in m.state::<Messages>().held.take().unwrap_or_default() {
        let term = m.heap.load(&term);
        let room = &mut crate::api::marshal::Room(m.stack_limit());
        let term = crate::api::marshal::value_of(&m.heap, term, &Default::default(), room);
        diagnostics.push(Diagnostic::new(&term.unwrap_or(Value::var("_")), report));
    }
    diagnostics.extend(stopped_by.map(|it| Diagnostic::new(it.term(), it.report().clone())));
    closures::declare(m);
    Analysis { diagnostics, ..index::build(m) }
}
