//! A module: a table of names, and where to look for those it lacks.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::PredId;
use crate::term::{Atom, Functor, atoms};

pub struct Module {
    /// Searched for names this module lacks. Set it before the module's code runs.
    pub parent: Option<Atom>,
    /// Part of the system or a bundled library: left out of backtraces and traces.
    pub library: bool,
    pub exports: Vec<Functor>,
    pub(super) predicates: IndexMap<Functor, PredId, FxBuildHasher>,
}

impl Module {
    pub(super) fn new() -> Module {
        Module {
            parent: Some(atoms::USER),
            library: false,
            exports: Vec::new(),
            predicates: IndexMap::default(),
        }
    }

    /// Every name on record, in order of first mention: defined, imported, or only called.
    pub fn predicates(&self) -> impl Iterator<Item = PredId> + '_ {
        self.predicates.values().copied()
    }
}
