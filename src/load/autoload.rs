//! Finds a predicate that is called without being defined: in a bundled library, in a file that
//! `autoload/1,2` has named, in a later import module, or through `user:exception/3`.
//!
//! A module inherits the names that it lacks from `user`. A name that a load is yet to define must
//! not be inherited meanwhile, so it is *reserved*: imported from a module that defines nothing.

use super::flags::Autoload;
use super::library::{self, Library};
use super::modules::{Imports, Unknown, ancestors};
use super::options::Request;
use super::procedures::indicator;
use super::{Loader, Pass, Sources, abandon, flags};
use crate::db::PredId;
use crate::error::{Part, Result};
use crate::machine::{Control, Machine, Native};
use crate::term::{Atom, Attributes, Functor, Term, atoms};

/// The module that reserved names are imported from.
const RESERVED: &str = "$reserved";

fn is_declared_by_file(m: &Machine, module: Atom) -> bool {
    let info = m.program.states.peek::<Loader>().and_then(|loader| loader.modules.get(&module));
    info.is_some_and(|info| info.file.is_some())
}

/// The library that a call in `module` would load.
fn library_for(m: &Machine, module: Atom, functor: Functor) -> Option<&'static Library> {
    let (name, arity) = (m.heap.text(functor.name()), functor.arity());
    let own = library::exporters(name, arity).find(|it| it.module == m.heap.text(module));
    let is_allowed = |library: &&Library| match flags(m).autoload {
        Autoload::Always => true,
        Autoload::User | Autoload::UserOrExplicit if module == atoms::USER => true,
        _ => library.is_system() || m.program.db.is_library(module),
    };
    own.filter(|_| !is_declared_by_file(m, module))
        .or_else(|| library::autoloader(name, arity).filter(is_allowed))
}

fn reserve(m: &mut Machine, module: Atom, functor: Functor) -> PredId {
    let nowhere = m.heap.atoms.intern_static(RESERVED);
    let record = m.program.db.module_mut(nowhere);
    (record.parent, record.library) = (None, true);
    let source = m.program.db.declare(nowhere, functor);
    import_weakly(m, module, functor, source)
}

/// Imports a name so that a definition or another import may replace it without a warning.
fn import_weakly(m: &mut Machine, module: Atom, functor: Functor, source: PredId) -> PredId {
    m.program.db.import(module, functor, source);
    let id = m.program.db.declare(module, functor);
    m.state::<Loader>().autoloaded.insert(id);
    id
}

fn drop_weak_import(m: &mut Machine, id: PredId) {
    let loader = m.state::<Loader>();
    loader.autoloaded.remove(&id);
    loader.autoload_goals.remove(&id);
    m.program.db.update(id, |predicate| predicate.import = None);
}

/// `user` is about to define a name. A call such as `lists:last/2` must still mean the library's.
pub(super) fn reserve_in_libraries(m: &mut Machine, functor: Functor) {
    let exporters: Vec<_> =
        library::exporters(m.heap.text(functor.name()), functor.arity()).collect();
    for library in exporters.into_iter().filter(|library| !library.is_system()) {
        let module = m.heap.atoms.intern_static(library.module);
        if !is_declared_by_file(m, module) {
            reserve(m, module, functor);
        }
    }
}

/// A file declares `module`, and from now on says what the module's names mean.
pub(super) fn release_reserved(m: &mut Machine, module: Atom) {
    let db = &m.program.db;
    let is_reserved =
        |&id: &PredId| db[id].import.is_some_and(|it| m.heap.text(db[it].module) == RESERVED);
    let names = db.module(module).into_iter().flat_map(|module| module.predicates());
    for id in names.filter(is_reserved).collect::<Vec<_>>() {
        drop_weak_import(m, id);
    }
}

/// Drops the imports that stand for what later import modules define, as those have changed.
pub(super) fn forget_inherited(m: &mut Machine) {
    let weak: Vec<PredId> = m.state::<Loader>().autoloaded.iter().copied().collect();
    for id in weak {
        let db = &m.program.db;
        if db[id].import.is_some_and(|source| !db.is_library(db[source].module)) {
            drop_weak_import(m, id);
        }
    }
}

/// Has `goal` run to define a predicate when that is first needed.
pub fn declare(m: &mut Machine, module: Atom, functor: Functor, goal: Term) {
    if super::procedures::own_or_imported(m, module, functor).is_none() {
        let (id, goal) = (reserve(m, module, functor), m.heap.store(goal, Attributes::Drop));
        m.state::<Loader>().autoload_goals.insert(id, goal);
    }
}

/// The declaration by `autoload/1,2` that a name leads to, through inheritance and imports.
fn declared(m: &Machine, module: Atom, functor: Functor) -> Option<PredId> {
    const MAX_IMPORT_LINKS: usize = 16;
    let goals = &m.program.states.peek::<Loader>()?.autoload_goals;
    if goals.is_empty() {
        return None;
    }
    let db = &m.program.db;
    ancestors(m, module).into_iter().find_map(|module| {
        let chain = std::iter::successors(db.local(module, functor), |&id| db[id].import);
        chain.take(MAX_IMPORT_LINKS).find(|id| goals.contains_key(id))
    })
}

/// The definition in an import module. The database itself follows only each module's first.
fn inherited(m: &Machine, module: Atom, functor: Functor) -> Option<PredId> {
    let db = &m.program.db;
    if db.local(module, functor).is_some_and(|id| db[id].import.is_some()) {
        return None;
    }
    ancestors(m, module).into_iter().skip(1).find_map(|module| db.resolve(module, functor))
}

/// Whether a name is defined or declared as seen from `module`, leaving the libraries aside.
pub fn is_visible(m: &Machine, module: Atom, functor: Functor) -> bool {
    let found = m.program.db.resolve(module, functor);
    found
        .or_else(|| inherited(m, module, functor))
        .or_else(|| declared(m, module, functor))
        .is_some()
}

/// Whether a call in `module` would find a definition, perhaps by autoloading.
pub fn is_known(m: &Machine, module: Atom, functor: Functor) -> bool {
    is_visible(m, module, functor) || library_for(m, module, functor).is_some()
}

/// The definition that a call in `module` runs, or would once it is imported from a loaded library.
pub fn definition(m: &Machine, module: Atom, functor: Functor) -> Option<PredId> {
    m.program.db.resolve(module, functor).or_else(|| inherited(m, module, functor)).or_else(|| {
        let name = m.heap.atoms.find(&library_for(m, module, functor)?.source_name())?;
        let sources = m.program.states.peek::<Sources>()?;
        m.program.db.resolve(sources.get(sources.find(name)?).module?, functor)
    })
}

/// Loads as much of a library as needs no Prolog, and gives the goal that loads the rest.
fn load(m: &mut Machine, library: &'static Library) -> Result<Option<Term>> {
    Pass::run(m, |pass| {
        // What counts as built in is seen from every module.
        let imports = if library.is_system() { Imports::All } else { Imports::NONE };
        pass.open_library(library, Request::new(atoms::SYSTEM, imports));
        Ok(None)
    })
}

/// Loads the library that would define a predicate, unless that takes Prolog.
pub fn load_natively(m: &mut Machine, functor: Functor) {
    library_for(m, atoms::SYSTEM, functor).inspect(|library| load_now(m, library));
}

/// Loads a library within the calling built-in, or not at all if it needs Prolog.
pub(super) fn load_now(m: &mut Machine, library: &'static Library) {
    let depth = m.state::<Loader>().loads.len();
    if !matches!(load(m, library), Ok(None)) {
        abandon(m, depth);
    }
}

/// Loads the file or the library that would define a predicate. If that takes Prolog, arranges for
/// `again` to run after it, with the first `arity` of `m.args`, and says how to go on.
pub fn prepare(
    m: &mut Machine,
    (module, functor): (Atom, Functor),
    arity: usize,
    again: Native,
) -> Result<Option<Control>> {
    if m.program.db.resolve(module, functor).is_some() {
        return Ok(None);
    }
    let goal = if let Some(id) = declared(m, module, functor) {
        let goal = m.state::<Loader>().autoload_goals.remove(&id);
        drop_weak_import(m, id);
        goal.map(|goal| m.heap.load(&goal))
    } else if let Some(library) = library_for(m, module, functor) {
        load(m, library)?
    } else {
        None
    };
    Ok(goal.map(|goal| {
        let args = m.args;
        m.then(&args[..arity], again);
        m.call(goal)
    }))
}

/// Whether the program has clauses for `user:exception/3`.
pub fn has_exception_hook(m: &Machine) -> bool {
    super::request::has_clauses(m, "exception", 3, 0)
}

/// The machine's hook for a goal, `Module:Goal`, that has no definition.
pub(super) fn on_unknown(m: &mut Machine) -> Result<Control> {
    let qualified = m.args[0];
    let (module, goal) = m.heap.strip_module(atoms::USER, qualified);
    if let Some(functor) = m.heap.functor(goal)
        && !m.program.db.is_library(module)
        && has_exception_hook(m)
        && !is_known(m, module, functor)
    {
        let ask = m.heap.make("$undefined_predicate", &[qualified]);
        return Ok(m.call_in(atoms::SYSTEM, ask));
    }
    call_undefined(m)
}

/// Calls `m.args[0]`, a `Module:Goal`, after loading its definition if there is one to load.
pub fn call_undefined(m: &mut Machine) -> Result<Control> {
    let qualified = m.args[0];
    let (module, goal) = m.heap.strip_module(atoms::USER, qualified);
    let Some(functor) = m.heap.functor(goal) else { return Err(m.unknown_procedure(qualified)) };
    if let Some(control) = prepare(m, (module, functor), 1, call_undefined)? {
        return Ok(control);
    }
    if let Some(source) = definition(m, module, functor) {
        if m.program.db.resolve(module, functor).is_some() {
            return Ok(m.call_in(module, goal));
        }
        let id = import_weakly(m, module, functor, source);
        let home = m.program.db[source].module;
        if flags(m).verbose_autoload
            && m.program.db.is_library(home)
            && !m.program.db.is_library(module)
        {
            let goal = m.heap.structure(atoms::COLON, &[module.into(), goal]);
            m.then_call(goal);
            let message = Part::Compound("autoload", vec![indicator(m, id), home.into()]);
            return Ok(print_message(m, "informational", message));
        }
        return Ok(m.call_in(module, goal));
    }
    match unknown(m, module) {
        Unknown::Error => Err(m.unknown_procedure(qualified)),
        Unknown::Fail => Ok(Control::Fail),
        Unknown::Warning => {
            let id = m.program.db.declare(module, functor);
            let missing =
                Part::Compound("existence_error", vec!["procedure".into(), indicator(m, id)]);
            m.then(&[], |_| Ok(Control::Fail));
            Ok(print_message(m, "warning", Part::Compound("error", vec![missing, Part::Var])))
        }
    }
}

fn print_message(m: &mut Machine, kind: &'static str, message: Part) -> Control {
    let goal = Part::Compound("print_message", vec![kind.into(), message]).build(&mut m.heap);
    m.call_in(atoms::SYSTEM, goal)
}

/// The flag `unknown` of a module. A program's modules follow `user` unless they set it.
pub fn unknown(m: &Machine, module: Atom) -> Unknown {
    let of = |module| m.program.states.peek::<Loader>()?.modules.get(&module)?.unknown;
    let inherited = || of(atoms::USER).filter(|_| !m.program.db.is_library(module));
    of(module).or_else(inherited).unwrap_or(Unknown::Error)
}
