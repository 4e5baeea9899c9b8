//! Opens and closes loads: whether a file needs reading, what it replaces, and what happens after it.

use std::borrow::Cow;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::library::{self, Library};
use super::modules::Imports;
use super::{Load, Loader, Pass, Reader, SourceId, Sources, Style, locate};
use crate::db::Flags;
use crate::error::{Error, Result};
use crate::machine::{Control, Machine};
use crate::term::{Atom, Attributes, Functor, Heap, Tag, Term, atoms};

/// When a file that has been loaded before is read again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum When {
    Always,
    Changed,
    Never,
}

/// The options of a load. Prolog passes them on as `how(If, Imports, Reexport)`.
#[derive(Clone, Copy)]
pub struct How {
    pub again: When,
    /// As in `use_module/2`; none means all.
    pub imports: Option<Term>,
    pub reexport: bool,
}

impl How {
    pub const CONSULT: How = How { again: When::Always, imports: None, reexport: false };
    pub const ONCE: How = How { again: When::Never, ..How::CONSULT };

    pub fn from_term(heap: &Heap, term: Term) -> Result<How> {
        let [again, imports, reexport] =
            heap.named(term, "how").ok_or_else(|| Error::expected("load_options", term))?;
        let again = match heap.as_name(again) {
            Some("true") => When::Always,
            Some("changed" | "exists") => When::Changed,
            Some("not_loaded") => When::Never,
            _ => return Err(Error::domain("if", again)),
        };
        Ok(How { again, imports: Some(imports), reexport: reexport == Term::TRUE })
    }

    fn to_term(self, heap: &mut Heap) -> Term {
        let again = heap.atom(["true", "changed", "not_loaded"][self.again as usize]);
        let imports = self.imports.unwrap_or_else(|| heap.atom("all"));
        heap.make("how", &[again, imports, Term::boolean(self.reexport)])
    }
}

/// Loads a file, a library or a list of them into the calling module.
pub fn load(m: &mut Machine, spec: Term, how: How) -> Result<Control> {
    let module = m.context;
    let goal = Pass::run(m, |pass| pass.open(module, spec, how))?;
    Ok(goal.map_or(Control::Succeed, |goal| m.call(goal)))
}

/// Loads a text as if it were the file `name`.
pub fn load_text(m: &mut Machine, name: Atom, text: String) -> Result<Control> {
    load_named(m, name, Some(text))
}

/// Loads what is typed as if it were the file `name`.
pub fn load_typed(m: &mut Machine, name: Atom) -> Result<Control> {
    load_named(m, name, None)
}

fn load_named(m: &mut Machine, name: Atom, text: Option<String>) -> Result<Control> {
    let (module, name) = (m.context, m.heap.atoms.pin(name));
    let goal = Pass::run(m, |pass| {
        let file = pass.sources().declare(name);
        if !pass.is_open(file) {
            let is_typed = text.is_none();
            pass.begin(file, text.unwrap_or_default().into(), None, (module, Imports::All, false));
            if let Some(load) = pass.load() {
                load.reader.is_typed = is_typed;
            }
        }
        Ok(None)
    })?;
    Ok(goal.map_or(Control::Succeed, |goal| m.call(goal)))
}

pub(super) fn load_prelude(m: &mut Machine, text: &'static str) {
    let (name, top) = (m.heap.atoms.intern_static("library(prelude)"), m.heap.top());
    let left = Pass::run(m, |pass| {
        let file = pass.sources().declare(name);
        let source = pass.sources().get_mut(file);
        (source.is_library, source.is_system) = (true, true);
        pass.begin(file, text.into(), None, (atoms::SYSTEM, Imports::All, false));
        Ok(None)
    });
    debug_assert!(matches!(left, Ok(None)), "the prelude needs Prolog at {:?}", super::position(m));
    m.heap.truncate(top);
}

/// Drops the loads above `depth`, as an exception has ended them.
pub fn abandon(m: &mut Machine, depth: usize) {
    while m.state::<Loader>().loads.len() > depth {
        if let Some(load) = m.state::<Loader>().pop() {
            m.state::<Sources>().get_mut(load.file).is_loaded = false;
        }
    }
}

/// Keeps, for the message, the place at which an exception has left the loads above `depth`.
pub fn note_exception(m: &mut Machine, depth: usize, ball: Term) {
    let is_open = m.state::<Loader>().loads.len() > depth;
    let Some((source, _, line)) = super::position(m).filter(|_| is_open) else { return };
    let place = Pass::new(m).place((source, line));
    let note = m.heap.structure(atoms::MINUS, &[ball, place]);
    m.state::<Loader>().ended_by = Some(m.heap.store(note, Attributes::Drop));
}

impl Loader {
    fn pop(&mut self) -> Option<Load> {
        let load = self.loads.pop()?;
        (self.module, self.style) = (load.outer_module, load.outer_style);
        Some(load)
    }
}

/// The module that asks for a file, what it imports, and whether it exports that too.
type Importer = (Atom, Imports, bool);

impl Pass<'_> {
    /// Starts to load `spec`, or gives the goal that will.
    pub(super) fn open(&mut self, module: Atom, spec: Term, how: How) -> Result<Option<Term>> {
        let heap = &mut self.m.heap;
        let (module, mut spec) = heap.strip_module(module, spec);
        let module = heap.atoms.pin(module);
        if spec.is(Tag::Pair) || spec == Term::NIL {
            match heap.elements(spec)?[..] {
                [] => return Ok(None),
                [only] if !matches!(heap.functor(only), Some(Functor::PAIR | Functor::COLON)) => {
                    spec = only;
                }
                _ => return Ok(Some(self.delegate("$load_each", module, spec, how))),
            }
        }
        if spec == Term::atom(atoms::USER) {
            return Ok(Some(heap.make("$load_user", &[module.into()])));
        }
        let importer = (module, Imports::from_term(heap, how.imports)?, how.reexport);
        if let Some(name) = locate::library_name(heap, spec) {
            if let Some(library) = library::find(&name) {
                self.open_library(library, importer);
                return Ok(None);
            } else if library::is_built_in(&name) {
                return Ok(None);
            } else if library::is_not_provided(&name) {
                self.report("error", "not_provided", &[spec]);
                return Ok(None);
            }
        }
        if heap.args(spec).len() == 1 {
            return Ok(Some(self.delegate("$load_alias", module, spec, how)));
        }
        let path = locate::find_file(self.m, spec)?;
        self.open_file(&path, how.again, importer)?;
        Ok(None)
    }

    fn delegate(&mut self, name: &str, module: Atom, spec: Term, how: How) -> Term {
        let how = how.to_term(&mut self.m.heap);
        self.m.heap.make(name, &[module.into(), spec, how])
    }

    pub(super) fn open_library(&mut self, library: &'static Library, importer: Importer) {
        let file = self.source_named(&library.source_name());
        let source = self.sources().get_mut(file);
        if source.is_loaded {
            return self.import_file(file, importer);
        }
        (source.is_library, source.is_system) = (true, library.is_system());
        self.begin(file, library.text.into(), None, importer);
    }

    fn open_file(&mut self, path: &Path, again: When, importer: Importer) -> Result<()> {
        let file = self.source_named(&path.to_string_lossy());
        let wanted = match again {
            _ if !self.sources().get(file).is_loaded => true,
            When::Always => true,
            When::Changed => has_changed(self.m, file),
            When::Never => false,
        };
        if !wanted || self.is_open(file) {
            self.import_file(file, importer);
            return Ok(());
        }
        self.sources().get_mut(file).modified = locate::modified(self.m, path);
        let (text, undecoded) = locate::read_text(self.m, path)?;
        self.begin(file, text.into(), undecoded, importer);
        Ok(())
    }

    pub(super) fn source_named(&mut self, name: &str) -> SourceId {
        let name = self.m.heap.atoms.intern(name);
        self.m.heap.atoms.pin(name);
        self.sources().declare(name)
    }

    fn is_open(&mut self, file: SourceId) -> bool {
        self.loader().loads.iter().any(|load| load.file == file)
    }

    fn begin(
        &mut self,
        file: SourceId,
        text: Cow<'static, str>,
        undecoded: Option<usize>,
        (into, imports, reexport): Importer,
    ) {
        unload(self.m, file);
        let text = super::Lines::new(text);
        let source = self.sources().get_mut(file);
        (source.text, source.is_loaded, source.context) = (text.clone(), true, into);
        let is_library = source.is_library;
        let items = self.translate_turbo(&text, into);
        self.sources().get_mut(file).turbo = items.clone();
        let turbo = items.map(|items| (items, 0));
        let loader = self.loader();
        let outer_style = loader.style;
        if is_library {
            loader.style = Style::default();
        }
        let module = if is_library { atoms::SYSTEM } else { into };
        loader.loads.push(Load {
            file,
            is_library,
            reader: Reader { turbo, ..Reader::new(file, text, undecoded) },
            includers: Vec::new(),
            into,
            imports,
            reexport,
            outer_module: std::mem::replace(&mut loader.module, module),
            outer_style,
            current: None,
            started: FxHashMap::default(),
            survivors: Vec::new(),
            branches: Vec::new(),
            initializations: Vec::new(),
            ended: false,
        });
    }

    /// Closes the latest load, which has been read to its end.
    pub(super) fn finish(&mut self) {
        let Some(load) = self.loader().pop() else { return };
        for (id, asserted) in &load.survivors {
            if let Err(error) = self.merge_asserted(*id, asserted) {
                self.report_error(error);
            }
        }
        if !load.is_library {
            self.check_exports(load.file);
        }
        self.import_file(load.file, (load.into, load.imports, load.reexport));
        for goal in &load.initializations {
            let goal = self.m.heap.load(goal);
            self.actions.push(goal);
        }
    }
}

/// Whether a file, or one that it includes, has changed since it was read.
pub fn has_changed(m: &Machine, file: SourceId) -> bool {
    let Some(sources) = m.program.states.peek::<Sources>() else { return false };
    sources.get(file).includes.iter().chain([&file]).map(|&id| sources.get(id)).any(|source| {
        let now = || locate::modified(m, Path::new(m.heap.text(source.name)));
        source.modified.is_some_and(|then| now().is_some_and(|now| now != then))
    })
}

/// Erases the clauses that came from a file, and the declarations of what it alone defined.
pub fn unload(m: &mut Machine, file: SourceId) {
    if !m.state::<Sources>().get(file).predicates.is_empty() {
        crate::tabling::abolish_all(m);
    }
    let sources = m.program.states.get::<Sources>();
    for &id in &sources.get(file).predicates {
        for clause in m.program.db[id].clauses() {
            if clause.origin.is_some_and(|origin| sources.is_part_of(origin.source, file)) {
                m.program.db.erase(&clause);
            }
        }
        if m.program.db[id].clause_count() == 0 && !m.program.db[id].flags.multifile {
            m.program.db.update(id, |predicate| {
                predicate.flags = Flags { dynamic: predicate.flags.dynamic, ..Flags::default() };
                predicate.meta = None;
            });
        }
    }
    let source = sources.get_mut(file);
    (source.is_loaded, source.module) = (false, None);
    source.includes.clear();
}
