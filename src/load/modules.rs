//! Module declarations, and importing what a module exports.

use smallvec::SmallVec;

use super::operators::declare_operators;
use super::options::Request;
use super::procedures::parse_indicator;
use super::{Loader, Pass, SourceId, Sources, library, library_name};
use crate::db::PredId;
use crate::error::{Error, Part, Result};
use crate::machine::Machine;
use crate::syntax::{Op, OpKind, ReadOptions};
use crate::term::{Atom, Functor, Heap, Term, atoms};

/// What happens on a call to a predicate that is not defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknown {
    Error,
    Warning,
    Fail,
}

/// What the database does not know of a module.
#[derive(Default)]
pub struct ModuleInfo {
    pub file: Option<SourceId>,
    pub exported_operators: Vec<Op>,
    /// The flags that say how its text is read.
    pub syntax: ReadOptions,
    /// The modules that it inherits from after the first, which is the database's `parent`.
    pub later_parents: Vec<Atom>,
    pub unknown: Option<Unknown>,
    /// What `set_module/1` has said that it is.
    pub class: Option<&'static str>,
}

pub fn info(m: &mut Machine, module: Atom) -> &mut ModuleInfo {
    m.program.db.module_mut(module);
    m.state::<Loader>().modules.entry(module).or_default()
}

/// The modules that `module` looks in for the names that it lacks, in order.
pub fn parents(m: &Machine, module: Atom) -> impl Iterator<Item = Atom> + '_ {
    let first = m.program.db.module(module).map_or(Some(atoms::USER), |module| module.parent);
    let info = m.program.states.peek::<Loader>().and_then(|loader| loader.modules.get(&module));
    first.into_iter().chain(info.into_iter().flat_map(|info| info.later_parents.iter().copied()))
}

/// The module and all that it inherits from, once each, in the order in which they are searched.
pub fn ancestors(m: &Machine, module: Atom) -> SmallVec<[Atom; 4]> {
    let (mut found, mut pending) = (SmallVec::new(), SmallVec::<[Atom; 4]>::from_slice(&[module]));
    while let Some(next) = pending.pop() {
        if !found.contains(&next) {
            found.push(next);
            let at = pending.len();
            pending.extend(parents(m, next));
            pending[at..].reverse();
        }
    }
    found
}

/// Replaces the modules that `module` inherits from. The built-ins stay visible if there is none.
pub fn set_parents(m: &mut Machine, module: Atom, parents: &[Atom]) -> Result<()> {
    if parents.iter().any(|&parent| ancestors(m, parent).contains(&module)) {
        let error = Error::permission("add_import", "module", module);
        return Err(error.with_message("would create a cycle"));
    }
    parents.iter().for_each(|&parent| _ = m.program.db.module_mut(parent));
    let last_resort = (module != atoms::SYSTEM).then_some(atoms::SYSTEM);
    m.program.db.module_mut(module).parent = parents.first().copied().or(last_resort);
    info(m, module).later_parents = parents.iter().skip(1).copied().collect();
    if module == atoms::USER || parents != [atoms::USER] || m.program.ops.heirs().contains(&module)
    {
        m.program.ops.inherit(m.exec.heap.atoms.pin(module), Vec::new());
        for heir in m.program.ops.heirs() {
            let lineage = ancestors(m, heir).to_vec();
            m.program.ops.inherit(heir, lineage);
        }
    }
    super::autoload::forget_inherited(m);
    m.program.db.reset_all_code();
    Ok(())
}

/// The second argument of `use_module/2`.
pub(super) enum Imports {
    All,
    Only(Vec<Item>),
    Except(Vec<Item>),
}

pub(super) enum Item {
    Predicate {
        functor: Functor,
        alias: Option<Atom>,
    },
    /// A part that is missing matches any.
    Operator {
        priority: Option<i64>,
        kind: Option<OpKind>,
        name: Option<Atom>,
    },
}

impl Imports {
    pub const NONE: Imports = Imports::Only(Vec::new());

    pub fn from_term(heap: &mut Heap, term: Option<Term>) -> Result<Imports> {
        let Some(term) = term.filter(|&term| heap.as_name(term) != Some("all")) else {
            return Ok(Imports::All);
        };
        let except = heap.named(term, "except");
        let items = heap.elements(except.map_or(term, |[list]| list))?;
        let items = items.into_iter().map(|item| Item::from_term(heap, item));
        items
            .collect::<Result<_>>()
            .map(except.map_or(Imports::Only as fn(_) -> _, |_| Imports::Except))
    }

    /// Each export that is wanted, with the name it gets.
    fn predicates(&self, exports: &[Functor]) -> Vec<(Functor, Atom)> {
        let listed = |items: &'_ [Item]| -> Vec<(Functor, Option<Atom>)> {
            let predicate = |item: &Item| match *item {
                Item::Predicate { functor, alias } => Some((functor, alias)),
                Item::Operator { .. } => None,
            };
            items.iter().filter_map(predicate).collect()
        };
        match self {
            Imports::All => exports.iter().map(|&functor| (functor, functor.name())).collect(),
            Imports::Only(items) => {
                listed(items).iter().map(|&(f, alias)| (f, alias.unwrap_or(f.name()))).collect()
            }
            Imports::Except(items) => {
                let listed = listed(items);
                let name = |functor: Functor| match listed.iter().find(|item| item.0 == functor) {
                    Some(&(_, alias)) => alias,
                    None => Some(functor.name()),
                };
                exports.iter().filter_map(|&functor| Some((functor, name(functor)?))).collect()
            }
        }
    }

    fn wants_operator(&self, op: Op) -> bool {
        let matches = |item: &Item| match *item {
            Item::Operator { priority, kind, name } => {
                priority.is_none_or(|priority| priority == op.priority.into())
                    && kind.is_none_or(|kind| kind == op.kind)
                    && name.is_none_or(|name| name == op.name)
            }
            Item::Predicate { .. } => false,
        };
        match self {
            Imports::All => true,
            Imports::Only(items) => items.iter().any(matches),
            Imports::Except(items) => !items.iter().any(matches),
        }
    }
}

impl Item {
    fn from_term(heap: &mut Heap, term: Term) -> Result<Item> {
        if let Some([priority, kind, name]) = heap.named(term, "op") {
            let kind = heap.as_name(kind).and_then(OpKind::from_name);
            let name = name.as_atom().map(|name| heap.atoms.pin(name));
            return Ok(Item::Operator { priority: priority.as_small(), kind, name });
        }
        let (term, alias) = match heap.named(term, "as") {
            Some([term, alias]) => {
                let alias = alias.as_atom().ok_or_else(|| Error::expected("atom", alias))?;
                (term, Some(heap.atoms.pin(alias)))
            }
            None => (term, None),
        };
        let (_, functor) = parse_indicator(heap, atoms::USER, term)?;
        heap.atoms.pin(functor.name());
        Ok(Item::Predicate { functor, alias })
    }
}

pub fn export(m: &mut Machine, module: Atom, functor: Functor) {
    let exports = &mut m.program.db.module_mut(module).exports;
    if !exports.contains(&functor) {
        exports.push(functor);
    }
}

/// Makes `functor` in `module` stand for `source`. False if the module has its own definition.
pub fn import(m: &mut Machine, module: Atom, functor: Functor, source: PredId) -> Result<bool> {
    let id = m.program.db.declare(module, functor);
    if id == source {
        return Ok(true);
    }
    if m.program.db[id].is_defined() {
        return Ok(false);
    }
    let was_autoloaded = m.state::<Loader>().autoloaded.remove(&id);
    let Some(earlier) = m.program.db[id].import.filter(|_| !was_autoloaded) else {
        m.program.db.import(module, functor, source);
        return Ok(true);
    };
    let definition =
        |id: PredId| m.program.db.resolve(m.program.db[id].module, m.program.db[id].functor);
    let from_library = |id: PredId| m.program.db.is_library(m.program.db[id].module);
    if definition(earlier) == definition(source) || from_library(earlier) && from_library(source) {
        return Ok(true);
    }
    let action = Part::Compound("import_into", vec![module.into()]);
    let what = Part::from(m.program.db[source].functor).in_module(m.program.db[source].module);
    let reason = format!("already imported from {}", m.heap.text(m.program.db[earlier].module));
    Err(Error::formal("permission_error", vec![action, "procedure".into(), what])
        .with_message(reason))
}

impl Pass<'_> {
    /// `:- module(Name, Exports)`.
    pub(super) fn declare_module(&mut self, name: Term, exports: Term) -> Result<()> {
        let Some(load) = self.load() else { return Ok(()) };
        let (file, is_library) = (load.file, load.is_library);
        let Request { module: chosen, redefine_module, .. } = load.request;
        // A module that loads a file into itself goes on as it was, and the file is a part of it.
        if chosen == Some(self.loader().module) {
            return Ok(());
        }
        let name = chosen.map_or(name, Term::from);
        let mut module = self.module_name(name, file)?;
        let items = self.m.heap.elements(exports)?;
        let mut displaced = None;
        if let Some(other) = info(self.m, module).file.filter(|&other| other != file)
            && self.sources().get(other).module == Some(module)
        {
            if is_library {
                // The program has taken the library's name for a module of its own.
                module = self.sources().get(file).name;
            } else if self.sources().get(other).is_library && !self.sources().get(other).is_system {
                displaced = Some(other);
            } else if redefine_module && !self.sources().get(other).is_library {
                super::unload(self.m, other);
            } else {
                self.load().into_iter().for_each(|load| load.ended = true);
                let other = self.sources().get(other).name;
                let reason = format!("already loaded from {}", self.m.heap.text(other));
                return Err(Error::permission("redefine", "module", module).with_message(reason));
            }
        }
        self.sources().get_mut(file).module = Some(module);
        self.loader().module = module;
        super::autoload::release_reserved(self.m, module);
        *info(self.m, module) = ModuleInfo { file: Some(file), ..ModuleInfo::default() };
        if let Some(library) = displaced {
            self.displace_library(library, module);
        }
        let declared = self.m.program.db.module_mut(module);
        declared.exports.clear();
        if is_library {
            (declared.library, declared.parent) = (true, Some(atoms::SYSTEM));
            self.m.program.ops.isolate(&mut self.m.exec.heap.atoms, module);
        }
        for item in items {
            if let Err(error) = self.export_item(module, item) {
                self.report_error(error);
            }
        }
        Ok(())
    }

    /// Frees the name of a loaded library's module for a program's own. The library is loaded again
    /// under another name, and whatever imported from it follows. Its private predicates stay behind
    /// until the program replaces them, as they may be running: `member/2` may be driving this load.
    fn displace_library(&mut self, file: SourceId, module: Atom) {
        let m = &mut *self.m;
        let (db, source) = (&mut m.program.db, m.program.states.get::<Sources>().get_mut(file));
        source.predicates.retain(|&id| db[id].module != module);
        (source.is_loaded, source.module) = (false, None);
        let record = db.module_mut(module);
        (record.library, record.parent) = (false, Some(atoms::USER));
        for functor in record.exports.clone() {
            let id = db.declare(module, functor);
            db[id].clauses().iter().for_each(|clause| _ = db.erase(clause));
            db.update(id, |it| (it.flags, it.meta, it.import) = (Default::default(), None, None));
        }
        let name = library_name(&m.exec.heap, source.name.into());
        name.and_then(|name| library::find(&name)).inspect(|it| super::autoload::load_now(m, it));
        let Some(renamed) = m.state::<Sources>().get(file).module else { return };
        let db = &mut m.program.db;
        let all: Vec<PredId> = db.modules().flat_map(|(_, module)| module.predicates()).collect();
        for id in all {
            if let Some(old) = db[id].import.filter(|&old| db[old].module == module) {
                let new = db.declare(renamed, db[old].functor);
                db.mark(new, crate::db::Mark::Pinned);
                db.update(id, |predicate| predicate.import = Some(new));
            }
        }
    }

    /// The name given, or the file's if that is unbound.
    fn module_name(&mut self, name: Term, file: SourceId) -> Result<Atom> {
        let path = self.sources().get(file).name;
        let heap = &mut self.m.heap;
        let name = if name.is_var() {
            let stem = std::path::Path::new(heap.text(path)).file_stem().unwrap_or_default();
            let stem = stem.display().to_string();
            heap.atom(&stem)
        } else {
            name
        };
        match name.as_atom() {
            Some(atoms::SYSTEM) => Err(Error::permission("redefine", "module", name)),
            Some(name) => Ok(heap.atoms.pin(name)),
            None => Err(Error::type_error("atom", name)),
        }
    }

    fn export_item(&mut self, module: Atom, item: Term) -> Result<()> {
        let m = &mut *self.m;
        if let Some(parts) = m.heap.named(item, "op") {
            for op in declare_operators(m, module, parts)? {
                m.heap.atoms.pin(op.name);
                info(m, module).exported_operators.push(op);
            }
        } else {
            let (_, functor) = parse_indicator(&m.heap, module, item)?;
            export(m, module, functor);
        }
        Ok(())
    }

    /// Reports the exports that a module's file has not defined.
    pub(super) fn check_exports(&mut self, file: SourceId) {
        let Some(module) = self.sources().get(file).module else { return };
        for functor in self.m.program.db.module_mut(module).exports.clone() {
            // What it imports from a module that is still loading may yet be defined there.
            let db = &self.m.program.db;
            let is_imported = db.local(module, functor).is_some_and(|id| db[id].import.is_some());
            if !is_imported && !super::autoload::is_known(self.m, module, functor) {
                let args = [module.into(), self.m.heap.indicator(functor)];
                self.report("error", "undefined_export", &args);
            }
        }
    }

    /// Imports from the module of a file, if it has one.
    pub(super) fn import_file(&mut self, file: SourceId, request: &Request) {
        let &Request { into, ref imports, reexport, .. } = request;
        let Some(module) = self.sources().get(file).module.filter(|&module| module != into) else {
            return;
        };
        for op in info(self.m, module).exported_operators.clone() {
            if imports.wants_operator(op) {
                self.m.program.ops.define(&mut self.m.exec.heap.atoms, into, op);
                if reexport {
                    info(self.m, into).exported_operators.push(op);
                }
            }
        }
        let exports = self.m.program.db.module_mut(module).exports.clone();
        let is_listed = matches!(imports, Imports::Only(_));
        for (functor, name) in imports.predicates(&exports) {
            let local = Functor::new(name, functor.arity());
            if is_listed && !exports.contains(&functor) && !self.import_unexported(module, functor)
            {
                continue;
            }
            let source = self.m.program.db.declare(module, functor);
            match import(self.m, into, local, source) {
                Ok(true) => {}
                Ok(false) => self.report_override(into, source),
                Err(error) => self.report_error(error),
            }
            if reexport {
                export(self.m, into, local);
            }
        }
    }

    /// Whether to import what a module does not export. A name that another library has is left to
    /// autoloading, since ours do not divide their predicates exactly as SWI-Prolog's do.
    fn import_unexported(&mut self, module: Atom, functor: Functor) -> bool {
        let m = &mut *self.m;
        let is_defined = m.program.db.resolve(module, functor).is_some();
        let elsewhere = library::autoloader(m.heap.text(functor.name()), functor.arity()).is_some();
        if !(m.program.db.is_library(module) && (is_defined || elsewhere)) {
            let heap = &mut m.heap;
            let what = Part::from(functor).in_module(module).build(heap);
            let args = [heap.string("~q is not exported"), heap.list(&[what])];
            self.report("warning", "format", &args);
        }
        is_defined
    }
}
