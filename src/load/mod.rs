//! Loads programs: from files, from text, and from the libraries embedded in the binary.
//!
//! Loads nest, so the loader keeps a stack of open ones. A built-in cannot run Prolog, so loading
//! alternates between Rust and Prolog. A [`Pass`] reads terms, adds clauses and runs declarations until
//! it meets something that needs Prolog: any other directive, an expansion hook or a message. It
//! returns that as a goal to `library/system/load_driver.pl`, which runs the goal and starts the next
//! pass. A library of only clauses and declarations thus loads in one pass, with no Prolog at all.
//!
//! Invariant: between passes the loader holds no heap term and only pinned atoms, because the
//! collector may run then and does not look here.

mod adding;
pub mod autoload;
mod directives;
pub mod flags;
pub mod goals;
pub mod grammar;
mod interactive;
mod lending;
pub mod library;
pub mod lints;
mod locate;
mod meta;
pub mod modules;
pub mod operators;
mod optimise;
mod options;
mod pass;
pub mod procedures;
mod query_names;
mod request;
mod sources;
pub mod space;
#[cfg(test)]
mod tests;
mod threads;
pub mod turbo;
pub mod undefined;
mod waiting;

pub use adding::{Role, note_declaration};
pub use directives::{activate_branch, defer_initialization};
pub use flags::{flags, read_options, with_write_flags};
pub use interactive::{await_clause, next_clause_length};
pub use lending::source_stream;
pub use locate::{absolute_path, library_name, path_text};
pub use meta::meta_modes;
pub use options::{LoadOptions, encoding_named};
pub use pass::{Pass, expansion_hooks};
pub use query_names::{TypedQuery, query_bindings};
pub use request::{
    abandon, clause_count, has_changed, has_clauses, load, load_interactive, load_text,
    note_exception, unload,
};
pub use sources::{SourceId, Sources};
pub use threads::{Parked, is_loading_library};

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
    /// Whether the outermost load is of the script that the command line named with `-s` or `-l`.
    pub has_script: bool,
    /// `Goal-Place`, from `initialization(Goal, main)`.
    pub main: Option<Stored>,
    /// `Ball-Place`, for the latest exception that has ended a load.
    pub ended_by: Option<Stored>,
    pub modules: FxHashMap<Atom, ModuleInfo>,
    /// The imports that autoloading made. A definition or an explicit import replaces one without a
    /// warning.
    pub autoloaded: FxHashSet<PredId>,
    /// For each predicate that `autoload/1,2` has declared, the goal that loads it.
    autoload_goals: FxHashMap<PredId, Stored>,
    /// While `checking`, the predicates that the skipped directives would have asserted or declared.
    /// Calls to them are not reported as undefined.
    assumed_defined: FxHashSet<PredId>,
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
            checking: false,
            has_script: false,
            main: None,
            ended_by: None,
            modules: FxHashMap::default(),
            autoloaded: FxHashSet::default(),
            assumed_defined: FxHashSet::default(),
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
    /// Whether the file being loaded is the command line's script.
    pub fn is_in_script(&self) -> bool {
        self.has_script && self.loads.len() == 1
    }

    /// The file being loaded, and the one being read, which differs inside `:- include`.
    pub fn files(&self) -> Option<(SourceId, SourceId)> {
        self.loads.last().map(|load| (load.file, load.cursor.source))
    }
}

/// The state of one file that is being loaded.
struct Load {
    file: SourceId,
    is_library: bool,
    cursor: Cursor,
    /// The cursors of the files that wait for an `:- include` to end.
    includers: Vec<Cursor>,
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
    first_clauses: FxHashMap<PredId, (SourceId, u32)>,
    /// The clauses that had been asserted to its predicates when it was loaded again.
    asserted_before_reload: Vec<(PredId, Vec<Rc<Clause>>)>,
    /// The `:- if` directives that are open.
    branches: Vec<Branch>,
    /// The goals of `initialization/1`, to run when the file has ended.
    initializations: Vec<Stored>,
    /// The expansion hooks have been given `begin_of_file`.
    begun: bool,
    /// Nothing more is to be read.
    ended: bool,
}

/// A place in a source's text.
struct Cursor {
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
    first_bad_byte: Option<usize>,
    /// If the text is Turbo Prolog, its items and how many have been taken.
    turbo: Option<(Rc<[Item]>, usize)>,
    /// The text is typed, as in `[user]`, and grows a clause at a time.
    is_interactive: bool,
    /// The stream on the rest of the text that a directive or a hook has been given.
    lent: Option<crate::stream::StreamId>,
}

impl Cursor {
    fn new(
        source: SourceId,
        text: SourceText,
        encoding: Encoding,
        first_bad_byte: Option<usize>,
    ) -> Cursor {
        let next = if text.starts_with("#!") { text.find('\n').unwrap_or(text.len()) } else { 0 };
        Cursor {
            source,
            text,
            encoding,
            next,
            span: 0..0,
            line: 1,
            first_bad_byte,
            turbo: None,
            is_interactive: false,
            lent: None,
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
    let cursor = &m.program.states.peek::<Loader>()?.loads.last()?.cursor;
    Some((cursor.source, cursor.span.clone(), cursor.line))
}

/// Makes `span` of the file being loaded the latest term again, for the clauses and messages that an
/// expansion has put off until the file's end. Without a span, the end itself is.
pub fn revisit(m: &mut Machine, span: Option<Span>) {
    if let Some(Load { cursor, ended: true, .. }) = m.state::<Loader>().loads.last_mut() {
        let end = cursor.text.len();
        let span = span.filter(|span| cursor.text.get(span.clone()).is_some());
        cursor.move_to(span.unwrap_or(end..end), cursor.next);
    }
}

/// The module of the file being loaded, or else the one that queries are typed in.
pub fn source_module(m: &Machine) -> Atom {
    m.program.states.peek::<Loader>().map_or(atoms::USER, |loader| loader.module)
}
