//! The predicates that compiled lambdas become. They are kept in `system`, where no listing or
//! backtrace shows them.
//!
//! Each is made once for the clause that it is written in. It is freed, with the loops that were
//! copied for it, when that clause is gone and none of them is running or named by any term.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use crate::code::Code;
use crate::compile::Lambda;
use crate::db::{Clause, ClauseKind, End, Mark, PredId};
use crate::machine::Program;
use crate::term::{Atom, AtomMarks, AtomTable, Functor, Term, atoms};

/// A clause, known by the address of its cells.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ClauseKey(usize);

impl From<&[Term]> for ClauseKey {
    fn from(cells: &[Term]) -> ClauseKey {
        ClauseKey(cells.as_ptr().addr())
    }
}

/// The lambdas of one clause.
struct Group {
    source: Rc<Clause>,
    /// None for a lambda whose body is not callable.
    names: FxHashMap<Lambda, Option<Atom>>,
    predicates: Vec<PredId>,
}

#[derive(Default)]
pub(super) struct Lambdas {
    groups: FxHashMap<ClauseKey, Group>,
    /// How many predicates have been made for lambdas and loops. No name is used twice.
    made: u64,
}

impl Lambdas {
    /// The name of a lambda's predicate, if it has been looked at.
    pub fn get(&self, (clause, lambda): &(ClauseKey, Lambda)) -> Option<&Option<Atom>> {
        self.groups.get(clause)?.names.get(lambda)
    }
}

impl Program {
    /// Frees the code that is out of date and not `running`, and the lambdas that only such code
    /// used. `marks` has the atoms of all live terms, and gets those of the code that stays.
    pub(in crate::machine) fn sweep_code(
        &mut self,
        running: &BTreeSet<Code>,
        atoms: &AtomTable,
        marks: &mut AtomMarks,
    ) {
        for &code in running {
            if let Some((id, _)) = self.code.locate(code) {
                marks.atom(self.db[self.code.get(id).predicate].functor.name());
            }
        }
        // A lambda's own clause may be the source of others.
        loop {
            self.code.current.retain(|&id, _| self.db[id].is_defined());
            running.iter().for_each(|&code| self.code.keep(code));
            self.code.sweep(&self.db);
            if !self.release_lambdas(|name| atoms.survives(name, marks)) {
                break;
            }
        }
        self.code.mark_atoms(marks);
        let lambdas = self.auxiliaries.lambdas.groups.values().flat_map(|group| &group.predicates);
        let loops = self.auxiliaries.loops.values().flatten();
        lambdas.chain(loops).for_each(|&id| self.db[id].mark_atoms(marks));
    }

    /// False if all are still needed.
    fn release_lambdas(&mut self, is_named: impl Fn(Atom) -> bool) -> bool {
        let (db, auxiliaries) = (&mut self.db, &mut self.auxiliaries);
        let name = |id: &PredId| db[*id].functor.name();
        let loops = auxiliaries.loops.iter();
        let looping: FxHashSet<Atom> = loops
            .filter(|(_, copy)| copy.as_ref().map(name).is_some_and(&is_named))
            .map(|(key, _)| key.closure.name())
            .collect();
        let mut dead: Vec<PredId> = Vec::new();
        auxiliaries.lambdas.groups.retain(|_, group| {
            let stays = Rc::strong_count(&group.source) > 1
                || group
                    .predicates
                    .iter()
                    .map(name)
                    .any(|it| is_named(it) || looping.contains(&it));
            dead.extend(group.predicates.iter().filter(|_| !stays));
            stays
        });
        let names: FxHashSet<Atom> = dead.iter().map(name).collect();
        auxiliaries.loops.retain(|key, copy| {
            let stays = !names.contains(&key.closure.name());
            dead.extend(copy.filter(|_| !stays));
            stays
        });
        dead.iter().for_each(|&id| db.release_auxiliary(id));
        !dead.is_empty()
    }
}

impl Linker<'_> {
    /// A new predicate, whose name is `prefix` and a number.
    pub(super) fn declare_auxiliary(&mut self, prefix: &str, arity: usize) -> PredId {
        let made = &mut self.program.auxiliaries.lambdas.made;
        let name = self.heap.atoms.intern(&format!("{prefix}{made}"));
        *made += 1;
        let id = self.program.db.declare(atoms::SYSTEM, Functor::new(name, arity));
        self.program.db.mark(id, Mark::Auxiliary);
        id
    }

    /// Defines `Name(Shared…, Copied…, Parameters…) :- Body`, after a copy of `Copied` if need be.
    pub(super) fn define_lambda(&mut self, source: &Rc<Clause>, lambda: Lambda) {
        let heap = &mut *self.heap;
        // The lambda's terms point into the stored clause. Copy it to the heap, and move them along.
        let shift = (heap.copy_in(source.term.cells()) as u64) << 3;
        let moved = |term: &Term| {
            if term.is_pointer() { Term::from_bits(term.bits() + shift) } else { *term }
        };
        let [shared, copied, parameters] = [&lambda.shared, &lambda.copied, &lambda.parameters]
            .map(|terms| terms.iter().map(moved).collect::<Vec<_>>());
        let mut fresh = |count: usize| (0..count).map(|_| heap.var()).collect::<Vec<_>>();
        let (originals, mut arguments) = (fresh(copied.len()), fresh(lambda.arguments));
        let mut body = moved(&lambda.body);
        if parameters.len() < arguments.len() {
            body = heap.structure(atoms::CALL, &[&[body], &arguments[parameters.len()..]].concat());
        }
        if copied.is_empty() {
            arguments[..parameters.len()].copy_from_slice(&parameters);
        } else {
            let [left, right] =
                [&arguments[..parameters.len()], &parameters].map(|terms| heap.list(terms));
            let [shared, originals, copied] =
                [&shared, &originals, &copied].map(|terms| heap.list(terms));
            for goal in [
                heap.structure(atoms::EQUALS, &[left, right]),
                heap.make("$copy_unshared", &[shared, originals, copied]),
            ] {
                body = heap.structure(atoms::COMMA, &[goal, body]);
            }
        }
        let arguments = [shared, originals, arguments].concat();
        let predicate = self.declare_auxiliary("$lambda", arguments.len());
        let name = self.program.db[predicate].functor.name();
        let parts = (self.heap.structure(name, &arguments), body);
        let clause =
            Clause::new(self.heap, predicate, lambda.module, parts, ClauseKind::Rule, None);
        let defined = clause.ok().map(|clause| self.program.db.add(clause, End::Last));
        let group = self.program.auxiliaries.lambdas.groups.entry(source.term.cells().into());
        let group = group.or_insert_with(|| Group {
            source: source.clone(),
            names: FxHashMap::default(),
            predicates: Vec::new(),
        });
        group.names.insert(lambda, defined.map(|_| name));
        group.predicates.push(predicate);
    }
}
