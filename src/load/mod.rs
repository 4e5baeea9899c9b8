//! Loads programs: from files, from text, and from the libraries embedded in the binary.
//!
//! The loader keeps a stack of the loads that are open. A [`Pass`] reads and adds clauses, and runs
//! declarations, until it meets something that needs Prolog: another directive, an expansion hook or
//! a message. It hands that over as a goal to `library/system/load_driver.pl`, which runs it and asks
//! for the next pass. A library of clauses and declarations thus loads without running any Prolog.
//!
//! Invariant: between passes the loader holds no heap term, and the atoms it holds are pinned.

mod adding;
pub mod autoload;
mod directives;
pub mod flags;
pub mod goals;
pub mod grammar;
pub mod library;
mod locate;
mod meta;
pub mod modules;
pub mod operators;
mod optimise;
mod options;
mod pass;
pub mod procedures;
mod request;
mod sources;
#[cfg(test)]
mod tests;
pub mod turbo;
mod typed;
pub mod undefined;
mod waiting;

pub use adding::{Role, note_declaration};
pub use directives::{defer_initialization, take_branch};
pub use flags::{flags, read_options, with_write_flags};
pub use locate::{absolute_path, library_name, path_text};
pub use meta::meta_modes;
pub use options::{LoadOptions, encoding_named};
pub use pass::{Pass, expansion_hooks};
pub use request::{
    abandon, clause_count, has_changed, has_clauses, load, load_text, load_typed, note_exception,
    unload,
};
pub use sources::{SourceId, Sources};
pub use typed::next_clause_length;

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::db::{Clause, PredId};
use crate::machine::{Machine, State};
use crate::stream::Encoding;
use crate::syntax::Span;
use crate::syntax::turbo::Item;
use crate::term::{Atom, AtomMarks, Functor, Stored, atoms};
use directives::Branch;
use flags::{FileFlags, Flags};
use modules::ModuleInfo;
use options::Request;
use procedures::Mark;
pub use sources::Lines;
use sources::SourceText;

pub static PRELUDE: &str = include_str!("../../prelude.pl");

/// The predicates by which a program changes how files and predicates are found and read.
const HOOKS: &[(&str, usize)] = &[
    ("term_expansion", 2),
    ("term_expansion", 4),
    ("goal_expansion", 2),
    ("goal_expansion", 4),
    ("file_search_path", 2),
    ("library_directory", 1),
    ("prolog_load_file", 2),
    ("exception", 3),
    ("expand_query", 4),
];

/// Which warnings `style_check/1` has left on.
#[derive(Clone, Copy)]
pub struct Style {
    pub singleton: bool,
    pub discontiguous: bool,
}

impl Default for Style {
    fn default() -> Style {
        Style { singleton: true, discontiguous: true }
    }
}

pub struct Loader {
    /// The module that clauses go to, and whose flags and operators apply to what is read.
    pub module: Atom,
    pub style: Style,
    pub flags: Flags,
    /// Only declarations are run, for `analysis`.
    pub checking: bool,
    /// `Goal-Place`, from `initialization(Goal, main)`.
    pub main: Option<Stored>,
    /// `Ball-Place`, for the latest exception that has ended a load.
    pub ended_by: Option<Stored>,
    pub modules: FxHashMap<Atom, ModuleInfo>,
    /// The imports that no program asked for, which give way silently.
    pub autoloaded: FxHashSet<PredId>,
    /// For each predicate that `autoload/1,2` has declared, the goal that loads it.
    autoload_goals: FxHashMap<PredId, Stored>,
    /// The declarations that do not change how a predicate runs.
    marks: FxHashSet<(PredId, Mark)>,
    /// What the directives that a check did not run would have defined.
    presumed: FxHashSet<PredId>,
    /// The first file that declared each predicate dynamic or discontiguous.
    declared_in: FxHashMap<PredId, SourceId>,
    loads: Vec<Load>,
}

impl Default for Loader {
    fn default() -> Loader {
        Loader {
            module: atoms::USER,
            style: Style::default(),
            flags: Flags::default(),
            autoload_goals: FxHashMap::default(),
            marks: FxHashSet::default(),
            checking: false,
            main: None,
            ended_by: None,
            modules: FxHashMap::default(),
            autoloaded: FxHashSet::default(),
            presumed: FxHashSet::default(),
            declared_in: FxHashMap::default(),
            loads: Vec::new(),
        }
    }
}

impl State for Loader {
    fn mark_atoms(&self, marks: &mut AtomMarks) {
        let goals = self.loads.iter().flat_map(|load| &load.initializations);
        let goals = goals.chain(self.autoload_goals.values());
        goals.chain(&self.main).chain(&self.ended_by).for_each(|goal| goal.mark_atoms(marks));
    }
}

impl Loader {
    /// The file being loaded, and the one being read, which differs inside `:- include`.
    pub fn files(&self) -> Option<(SourceId, SourceId)> {
        self.loads.last().map(|load| (load.file, load.reader.source))
    }
}

/// One file on its way in.
struct Load {
    file: SourceId,
    is_library: bool,
    reader: Reader,
    /// The readers that wait for an `:- include` to end.
    includers: Vec<Reader>,
    request: Request,
    /// The processor time at the start, if the end is to be announced.
    announced_since: Option<Duration>,
    /// What to restore at the end.
    outer_module: Atom,
    outer_style: Style,
    outer_flags: FileFlags,
    /// The predicate of the latest clause.
    current: Option<(Atom, Functor, PredId)>,
    /// The predicates that have got a clause, each with the source and line of its first.
    started: FxHashMap<PredId, (SourceId, u32)>,
    /// The clauses that had been asserted to its predicates when it was loaded again.
    survivors: Vec<(PredId, Vec<Rc<Clause>>)>,
    /// The `:- if` directives that are open.
    branches: Vec<Branch>,
    /// Goals for after the file.
    initializations: Vec<Stored>,
    /// The expansion hooks have been given `begin_of_file`.
    begun: bool,
    /// Nothing more is to be read.
    ended: bool,
}

/// A place in a source's text.
struct Reader {
    source: SourceId,
    text: SourceText,
    /// What the text was decoded from.
    encoding: Encoding,
    /// Where the next term starts.
    next: usize,
    /// The latest term, and the line it starts on.
    span: Span,
    line: u32,
    /// The first character that stands for bytes that could not be decoded, until it is reported.
    undecoded: Option<usize>,
    /// If the text is Turbo Prolog, its items and how many have been taken.
    turbo: Option<(Rc<[Item]>, usize)>,
    /// More of the text may come from the keyboard.
    is_typed: bool,
}

impl Reader {
    fn new(
        source: SourceId,
        text: SourceText,
        encoding: Encoding,
        undecoded: Option<usize>,
    ) -> Reader {
        let next = if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 };
        Reader {
            source,
            text,
            encoding,
            next,
            span: 0..0,
            line: 1,
            undecoded,
            turbo: None,
            is_typed: false,
        }
    }

    /// The line of an offset, counted from the latest term's start.
    fn line_at(&self, offset: usize) -> u32 {
        let breaks = |range: Span| {
            let between = self.text.as_bytes().get(range).unwrap_or_default();
            between.iter().filter(|&&byte| byte == b'\n').count() as u32
        };
        self.line + breaks(self.span.start..offset) - breaks(offset..self.span.start)
    }

    fn move_to(&mut self, span: Span, next: usize) {
        self.line = self.line_at(span.start);
        (self.span, self.next) = (span, next);
    }
}

/// Turns autoloading on, declares the loader's hooks and loads the prelude, which needs the built-ins.
pub fn install(m: &mut Machine) {
    m.program.on_unknown = autoload::on_unknown;
    for &(name, arity) in HOOKS {
        let functor = Functor::new(m.heap.atoms.intern_static(name), arity);
        let modules = [atoms::USER, atoms::SYSTEM];
        for &module in &modules[..if name.ends_with("expansion") { 2 } else { 1 }] {
            let id = m.program.db.declare(module, functor);
            m.program
                .db
                .update(id, |hook| (hook.flags.dynamic, hook.flags.multifile) = (true, true));
        }
    }
    request::load_prelude(m, PRELUDE);
}

/// The source, the span and the first line of the term being loaded.
pub fn position(m: &Machine) -> Option<(SourceId, Span, u32)> {
    let reader = &m.program.states.peek::<Loader>()?.loads.last()?.reader;
    Some((reader.source, reader.span.clone(), reader.line))
}

/// Makes `span` of the file being loaded the latest term again, for the clauses and messages that an
/// expansion has put off until the file's end. Without a span, the end itself is.
pub fn revisit(m: &mut Machine, span: Option<Span>) {
    if let Some(Load { reader, ended: true, .. }) = m.state::<Loader>().loads.last_mut() {
        let end = reader.text.len();
        let span = span.filter(|span| reader.text.get(span.clone()).is_some());
        reader.move_to(span.unwrap_or(end..end), reader.next);
    }
}

/// The module of the file being loaded, or else the one that queries are typed in.
pub fn source_module(m: &Machine) -> Atom {
    m.program.states.peek::<Loader>().map_or(atoms::USER, |loader| loader.module)
}
