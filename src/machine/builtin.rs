//! A built-in predicate as its declaration gives it, and the table of them.

use super::{Control, Machine, Native, Program};
use crate::code::Treatment;
use crate::db::PredId;
use crate::error::{Error, Part, Result};
use crate::term::{Atom, Functor, Term, atoms};

pub const MAX_BUILTIN_ARITY: usize = 32;

pub struct Builtin {
    pub name: &'static str,
    pub arity: usize,
    /// The modes and determinism on the first line, then what it does.
    pub doc: &'static str,
    /// Its `meta_predicate` specifiers with blanks between, or nothing if it has no meta-argument.
    /// Those left out at the end are `?`.
    pub meta: &'static str,
    pub treatment: Treatment,
    /// It only succeeds, fails or throws, so it can run without a frame.
    pub inline: bool,
    pub run: Native,
}

impl Builtin {
    /// Names the built-in as an error's context, unless it is internal.
    #[cold]
    fn blame(&self, error: Error) -> Error {
        if self.name.starts_with('$') {
            return error;
        }
        let indicator = Part::Compound("/", vec![self.name.into(), (self.arity as i64).into()]);
        error.with_culprit(indicator.in_module(atoms::SYSTEM))
    }
}

impl Program {
    #[inline]
    pub fn builtin(&self, id: PredId) -> Option<&'static Builtin> {
        self.db[id].builtin.map(|position| self.builtins[position as usize])
    }

    /// The arguments that a predicate calls: each position, and how many arguments it adds.
    pub fn goal_arguments(&self, id: PredId) -> Vec<(usize, usize)> {
        if let Some(builtin) = self.builtin(id) {
            let specifiers = builtin.meta.split(' ').enumerate();
            return specifiers.filter_map(|(at, it)| Some((at, it.parse().ok()?))).collect();
        }
        let added = |specifier: Term| match specifier.as_small() {
            Some(count) => Some(count as usize),
            None => (specifier == atoms::CARET.into()).then_some(0),
        };
        let specifiers = self.db[id].meta.iter().flatten().enumerate();
        specifiers.filter_map(|(at, &it)| Some((at, added(it)?))).collect()
    }
}

impl Machine {
    /// Defines a built-in in `module`, which is `system` for all but the host's own.
    pub fn define(&mut self, module: Atom, builtin: &'static Builtin) {
        let Program { db, builtins, .. } = &mut self.program;
        let name = self.exec.heap.atoms.intern_static(builtin.name);
        let id = db.declare(module, Functor::new(name, builtin.arity));
        debug_assert!(db[id].builtin.is_none(), "{} is defined twice", builtin.name);
        debug_assert!(builtin.meta.split(' ').count() <= builtin.arity.max(1));
        db.update(id, |predicate| predicate.builtin = Some(builtins.len() as u32));
        builtins.push(builtin);
        if builtin.treatment != Treatment::Ordinary {
            db.set_treatment(&self.exec.heap, id, builtin.treatment);
        }
    }

    /// Every built-in; `Predicate::builtin` is a position in this.
    pub fn builtins(&self) -> &[&'static Builtin] {
        &self.program.builtins
    }

    /// A predicate's `meta_predicate` specifiers, whether it is written in Prolog or in Rust.
    pub fn meta_specifiers(&mut self, id: PredId) -> Option<Vec<Term>> {
        let Some(builtin) = self.program.builtin(id).filter(|it| !it.meta.is_empty()) else {
            return self.program.db[id].meta.as_deref().map(Vec::from);
        };
        let words = builtin.meta.split(' ').chain(std::iter::repeat("?")).take(builtin.arity);
        Some(
            words
                .map(|word| word.parse().map_or_else(|_| self.heap.atom(word), Term::small))
                .collect(),
        )
    }

    #[inline]
    pub fn run_builtin(&mut self, builtin: &Builtin) -> Result<Control> {
        (builtin.run)(self).map_err(|error| builtin.blame(error))
    }
}
