//! Loads a library when one of its predicates is first called.

use super::library::{self, Library};
use super::modules::{Imports, Unknown};
use super::procedures::indicator;
use super::{Loader, Pass, Sources, abandon};
use crate::db::PredId;
use crate::error::{Part, Result};
use crate::machine::{Control, Machine, Native};
use crate::term::{Atom, Functor, Term, atoms};

fn library_for(m: &Machine, functor: Functor) -> Option<&'static Library> {
    library::autoloader(m.heap.text(functor.name()), functor.arity())
}

/// Whether a call in `module` would find a definition, perhaps by autoloading.
pub fn is_known(m: &Machine, module: Atom, functor: Functor) -> bool {
    m.program.db.resolve(module, functor).is_some() || library_for(m, functor).is_some()
}

/// The definition that a call in `module` runs, or would once it is imported from a loaded library.
pub fn definition(m: &Machine, module: Atom, functor: Functor) -> Option<PredId> {
    m.program.db.resolve(module, functor).or_else(|| {
        let name = m.heap.atoms.find(&library_for(m, functor)?.source_name())?;
        let sources = m.program.states.peek::<Sources>()?;
        m.program.db.resolve(sources.get(sources.find(name)?).module?, functor)
    })
}

/// Loads as much of a library as needs no Prolog, and gives the goal that loads the rest.
fn load(m: &mut Machine, library: &'static Library) -> Result<Option<Term>> {
    Pass::run(m, |pass| {
        // What counts as built in is seen from every module.
        let imports = if library.is_system() { Imports::All } else { Imports::NONE };
        pass.open_library(library, (atoms::SYSTEM, imports, false));
        Ok(None)
    })
}

/// Loads the library that would define a predicate, unless that takes Prolog.
pub fn load_natively(m: &mut Machine, functor: Functor) {
    let depth = m.state::<Loader>().loads.len();
    if library_for(m, functor).is_some_and(|library| !matches!(load(m, library), Ok(None))) {
        abandon(m, depth);
    }
}

/// Loads the library that would define a predicate, without importing it. If that takes Prolog,
/// arranges for `again` to run after it, with the first `arity` of `m.args`, and says how to go on.
pub fn prepare(
    m: &mut Machine,
    (module, functor): (Atom, Functor),
    arity: usize,
    again: Native,
) -> Result<Option<Control>> {
    let missing = m.program.db.resolve(module, functor).is_none();
    let Some(library) = library_for(m, functor).filter(|_| missing) else { return Ok(None) };
    Ok(load(m, library)?.map(|goal| {
        let args = m.args;
        m.then(&args[..arity], again);
        m.call(goal)
    }))
}

/// The machine's hook for a goal, `Module:Goal`, that has no definition.
pub(super) fn on_unknown(m: &mut Machine) -> Result<Control> {
    let qualified = m.args[0];
    let (module, goal) = m.heap.strip_module(atoms::USER, qualified);
    let Some(functor) = m.heap.functor(goal) else { return Err(m.unknown_procedure(qualified)) };
    if let Some(control) = prepare(m, (module, functor), 1, on_unknown)? {
        return Ok(control);
    }
    if let Some(source) = definition(m, module, functor) {
        if m.program.db.resolve(module, functor).is_none() {
            m.program.db.import(module, functor, source);
            let id = m.program.db.declare(module, functor);
            m.state::<Loader>().autoloaded.insert(id);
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
            let message = Part::Compound("error", vec![missing, Part::Var]).build(&mut m.heap);
            let args = [m.heap.atom("warning"), message];
            let warn = m.heap.make("print_message", &args);
            m.then(&[], |_| Ok(Control::Fail));
            Ok(m.call_in(atoms::SYSTEM, warn))
        }
    }
}

/// The flag `unknown` of a module. A program's modules follow `user` unless they set it.
pub fn unknown(m: &Machine, module: Atom) -> Unknown {
    let of = |module| m.program.states.peek::<Loader>()?.modules.get(&module)?.unknown;
    let inherited = || of(atoms::USER).filter(|_| !m.program.db.is_library(module));
    of(module).or_else(inherited).unwrap_or(Unknown::Error)
}
