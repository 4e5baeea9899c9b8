//! Opens and closes loads: whether a file needs reading, what it replaces, and what happens after it.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::flags::Verbosity;
use super::library::{self, Library};
use super::modules::Imports;
use super::options::{Reload, Request};
use super::{Cursor, Load, LoadOptions, Loader, Pass, SourceId, Sources, Style, locate};
use crate::db::{Database, Flags};
use crate::error::Result;
use crate::host::path_name;
use crate::machine::{Control, Machine};
use crate::term::{Atom, Attributes, Functor, Tag, Term, atoms};

/// Loads a file, a library or a list of them into the calling module.
pub fn load(m: &mut Machine, spec: Term, options: LoadOptions) -> Result<Control> {
    let module = m.context;
    let goal = Pass::run(m, |pass| pass.open(module, spec, options))?;
    Ok(goal.map_or(Control::Succeed, |goal| m.call(goal)))
}

/// Loads a text as if it were the file `name`.
pub fn load_text(
    m: &mut Machine,
    name: Atom,
    text: String,
    options: LoadOptions,
) -> Result<Control> {
    load_named(m, name, Some(text), options)
}

/// Loads what is typed as if it were the file `name`.
pub fn load_interactive(m: &mut Machine, name: Atom) -> Result<Control> {
    load_named(m, name, None, LoadOptions::CONSULT)
}

fn load_named(
    m: &mut Machine,
    name: Atom,
    text: Option<String>,
    options: LoadOptions,
) -> Result<Control> {
    let (module, name) = (m.context, m.heap.atoms.pin(name));
    let request = options.request(&mut m.heap, module)?;
    let goal = Pass::run(m, |pass| {
        let file = pass.sources().declare(name);
        if pass.is_open(file)
            || options.reload == Reload::Never && pass.sources().get(file).is_loaded
        {
            pass.import_file(file, &request);
        } else {
            let is_interactive = text.is_none();
            pass.sources().get_mut(file).modified = request.modified;
            pass.begin(file, text.unwrap_or_default().into(), None, request);
            if let Some(load) = pass.load() {
                load.cursor.is_interactive = is_interactive;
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
        pass.begin(file, text.into(), None, Request::new(atoms::SYSTEM, Imports::All));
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

/// Records the file and line at which an exception ended the loads above `depth`, for its message.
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
        (self.module, self.flags.file) = (load.outer_module, load.outer_flags);
        if load.request.scope_settings {
            self.style = load.outer_style;
        }
        Some(load)
    }
}

/// Whether `user` has more than `count` clauses for a hook.
pub fn has_clauses(m: &Machine, name: &str, arity: usize, count: usize) -> bool {
    let hook = m.heap.atoms.find(name);
    let hook = hook.and_then(|name| m.program.db.local(atoms::USER, Functor::new(name, arity)));
    hook.is_some_and(|id| m.program.db[id].clause_count() > count)
}

impl Pass<'_> {
    /// Starts to load `spec`, or gives the goal that will.
    pub(super) fn open(
        &mut self,
        module: Atom,
        spec: Term,
        options: LoadOptions,
    ) -> Result<Option<Term>> {
        let heap = &mut self.m.heap;
        let (module, mut spec) = heap.strip_module(module, spec);
        let module = heap.atoms.pin(module);
        if spec.is(Tag::Pair) || spec == Term::NIL {
            match heap.elements(spec)?[..] {
                [] => return Ok(None),
                [only] if !matches!(heap.functor(only), Some(Functor::PAIR | Functor::COLON)) => {
                    spec = only;
                }
                _ => return Ok(Some(self.continue_in_prolog("$load_each", module, spec, options))),
            }
        }
        if spec == Term::atom(atoms::USER) {
            return Ok(Some(heap.make("$load_user", &[module.into()])));
        }
        let request = options.request(heap, module)?;
        let by_program = !self.m.program.db.is_library(module);
        let is_hooked = by_program && has_clauses(self.m, "prolog_load_file", 2, 0);
        if is_hooked && !options.is_past_hook(&self.m.heap) {
            return Ok(Some(self.continue_in_prolog("$load_hooked", module, spec, options)));
        }
        // The prelude has the one clause of file_search_path/2 that every program starts with.
        let may_be_hidden = by_program
            && spec.is_compound()
            && (has_clauses(self.m, "file_search_path", 2, 1)
                || has_clauses(self.m, "library_directory", 1, 0));
        if let Some(name) = locate::library_name(&self.m.heap, spec).filter(|_| !may_be_hidden) {
            if let Some(library) = library::find(&name) {
                self.open_library(library, request);
                return Ok(None);
            } else if library::is_built_in(&name) {
                return Ok(None);
            }
        }
        if self.m.heap.args(spec).len() == 1 {
            return Ok(Some(self.continue_in_prolog("$load_alias", module, spec, options)));
        }
        let expands = options.expand || self.loader().flags.file_name_variables;
        let is_pattern = locate::path_text(&self.m.heap, spec)?.contains(['$', '*', '?', '[', '{']);
        match locate::find_file(self.m, spec) {
            Err(_) if expands && is_pattern => {
                Ok(Some(self.continue_in_prolog("$load_pattern", module, spec, options)))
            }
            found => self.open_file(&found?, options.reload, request).map(|()| None),
        }
    }

    /// The goal that has `library/system/source_files.pl` go on with a request.
    fn continue_in_prolog(
        &mut self,
        name: &str,
        module: Atom,
        spec: Term,
        options: LoadOptions,
    ) -> Term {
        let options = options.to_list(&mut self.m.heap);
        self.m.heap.make(name, &[module.into(), spec, options])
    }

    pub(super) fn open_library(&mut self, library: &'static Library, request: Request) {
        let file = self.source_named(&library.source_name());
        let source = self.sources().get_mut(file);
        if source.is_loaded {
            return self.import_file(file, &request);
        }
        (source.is_library, source.is_system) = (true, library.is_system());
        self.begin(file, library.text.into(), None, Request { module: None, ..request });
    }

    fn open_file(&mut self, path: &Path, reload: Reload, request: Request) -> Result<()> {
        let file = self.source_named(&path_name(path));
        let wanted = match reload {
            _ if !self.sources().get(file).is_loaded => true,
            Reload::Always => true,
            Reload::IfChanged => has_changed(self.m, file),
            Reload::Never => false,
        };
        if !wanted || self.is_open(file) {
            self.import_file(file, &request);
            return Ok(());
        }
        self.sources().get_mut(file).modified =
            request.modified.or_else(|| locate::modified(self.m, path));
        let encoding = request.encoding.unwrap_or(self.m.env.streams.default_encoding);
        let (text, first_bad_byte) = locate::read_text(self.m, path, encoding)?;
        self.begin(file, text.into(), first_bad_byte, request);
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
        first_bad_byte: Option<usize>,
        request: Request,
    ) {
        let into = request.into;
        let encoding = request.encoding.unwrap_or(self.m.env.streams.default_encoding);
        unload(self.m, file);
        let text = super::Lines::new(text);
        let loaded_from = super::position(self.m).map(|(source, _, line)| (source, line));
        self.sources().set_text(file, text.clone());
        let source = self.sources().get_mut(file);
        (source.loaded_from, source.load_count) = (loaded_from, source.load_count + 1);
        (source.is_loaded, source.context) = (true, into);
        let is_library = source.is_library;
        let items = self.translate_turbo(&text, into);
        self.sources().get_mut(file).turbo = items.clone();
        let mut cursor = Cursor::new(file, text, encoding, first_bad_byte);
        cursor.turbo = items.map(|items| (items, 0));
        if !request.check_script {
            cursor.next = 0;
        }
        let flags = &mut self.loader().flags.file;
        let outer_flags = *flags;
        flags.optimise = request.optimise.unwrap_or(flags.optimise);
        if let Some(silent) = request.silent {
            flags.verbose_load = if silent { Verbosity::Silent } else { Verbosity::Normal };
        }
        let announced_since = if is_library { None } else { self.announce_start(file) };
        let loader = self.loader();
        let outer_style = loader.style;
        if is_library {
            loader.style = Style::default();
        }
        let module = if is_library { atoms::SYSTEM } else { into };
        loader.loads.push(Load {
            file,
            is_library,
            cursor,
            includers: Vec::new(),
            request,
            announced_since,
            outer_flags,
            outer_module: std::mem::replace(&mut loader.module, module),
            outer_style,
            current: None,
            first_clauses: FxHashMap::default(),
            asserted_before_reload: Vec::new(),
            branches: Vec::new(),
            initializations: Vec::new(),
            begun: false,
            ended: false,
        });
    }

    /// Closes the latest load, which has been read to its end.
    pub(super) fn finish(&mut self) {
        let Some(load) = self.loader().pop() else { return };
        for (id, asserted) in &load.asserted_before_reload {
            if let Err(error) = self.merge_asserted(*id, asserted) {
                self.report_error(error);
            }
        }
        if !load.is_library {
            self.check_exports(load.file);
        }
        self.import_file(load.file, &load.request);
        for goal in &load.initializations {
            let goal = self.m.heap.load(goal);
            self.pending_goals.push(goal);
        }
        if let Some(start) = load.announced_since {
            self.announce_end(&load, start);
        }
    }

    /// Says that a load starts, if the flag `verbose_load` asks for that. Gives the processor time
    /// if the flag asks for its end.
    fn announce_start(&mut self, file: SourceId) -> Option<Duration> {
        let depth = self.loader().loads.len();
        match self.loader().flags.file.verbose_load {
            Verbosity::Silent => return None,
            Verbosity::Brief if depth > 0 => return None,
            Verbosity::Brief | Verbosity::Normal => {}
            Verbosity::Full => {
                let name = self.sources().get(file).name.into();
                let args = [Term::count(depth), self.m.heap.make("file", &[name, name])];
                let start = self.m.heap.make("start", &args);
                self.report("informational", "load_file", &[start]);
            }
        }
        Some(self.m.env.host.cpu_time())
    }

    fn announce_end(&mut self, load: &Load, start: Duration) {
        let depth = self.loader().loads.len();
        let m = &mut *self.m;
        let sources = m.program.states.get::<Sources>();
        let (source, heap) = (sources.get(load.file), &mut m.exec.heap);
        let args = [
            Term::count(depth),
            heap.make("file", &[source.name.into(); 2]),
            heap.atom("compiled"),
            source.module.unwrap_or(load.request.into).into(),
            heap.float(m.env.host.cpu_time().saturating_sub(start).as_secs_f64()),
            Term::count(clause_count(&m.program.db, sources, load.file)),
        ];
        let done = heap.make("done", &args);
        self.report("informational", "load_file", &[done]);
    }
}

/// How many clauses have come from a file and those that it includes.
pub fn clause_count(db: &Database, sources: &Sources, file: SourceId) -> usize {
    let clauses = sources.get(file).predicates.iter().flat_map(|&id| db[id].clauses());
    let origins = clauses.filter_map(|clause| clause.origin);
    origins.filter(|origin| sources.is_part_of(origin.source, file)).count()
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
                let Flags { dynamic, wrapped, .. } = predicate.flags;
                predicate.flags = Flags { dynamic, wrapped, ..Flags::default() };
                predicate.meta = None;
            });
        }
    }
    let source = sources.get_mut(file);
    (source.is_loaded, source.module) = (false, None);
    source.includes.clear();
}
