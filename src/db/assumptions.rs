//! What compiled code takes for granted, and what happens when that stops being true.
//!
//! Code keeps what held when it was made: which predicate each name meant, and the [`Premise`]s.
//! Every such assumption is recorded here with the blocks that rely on it. When one breaks:
//! 1. the predicates of those blocks are reset, so that their next call compiles them anew;
//! 2. for a meaning or the occurs check, the blocks themselves are repaired in place, for the
//!    clauses that are running them now.
//!
//! A *record* is the database's slot for one `Module:Name/Arity`, defined or not: a [`PredId`].

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Clause, ClauseKind, Database, PredId};
use crate::code::{Address, Block, EntryKind, Premise};
use crate::term::{Atom, Functor, Heap, Term};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Assumption {
    /// Looking up `name` went through the record `via`, which has not changed since. `via` is the
    /// name itself, an import, or the same name in a parent module.
    Meaning {
        name: PredId,
        via: PredId,
    },
    Premise(Premise),
}

struct Dependent {
    /// The predicate that the block is code for.
    owner: PredId,
    block: Weak<Block>,
    /// For a meaning, the record that the block's goal names. Unused for a premise.
    name: PredId,
}

#[derive(Default)]
struct Dependents {
    all: Vec<Dependent>,
    /// The length of `all` after it was last cleared of freed blocks.
    pruned: usize,
}

#[derive(Default)]
pub(super) struct Assumptions {
    on_records: FxHashMap<PredId, Dependents>,
    on_premises: [Dependents; 3],
    refuted: [bool; 3],
    /// The names of the built-ins that refute `Premise::NoMutation`.
    pub mutators: SmallVec<[Atom; 4]>,
    /// Counts changes to what names mean, for caches that are too small to track each name.
    epoch: u64,
}

impl Database {
    /// As `resolve`, for the compiler: adds what the answer rests on to `assumed`. Also gives the
    /// module's own record of the name, unless its meaning is fixed.
    pub fn resolve_assuming(
        &mut self,
        module: Atom,
        functor: Functor,
        assumed: &mut Vec<Assumption>,
    ) -> (Option<PredId>, Option<PredId>) {
        let mut tried = SmallVec::<[_; 4]>::new();
        let found =
            self.search(module, functor, 0, &mut |module, functor| tried.push((module, functor)));
        if found.is_some_and(|id| self[id].has_fixed_meaning) {
            return (found, None);
        }
        let name = self.declare(module, functor);
        for (module, functor) in tried {
            let assumption = Assumption::Meaning { name, via: self.declare(module, functor) };
            if !assumed.contains(&assumption) {
                assumed.push(assumption);
            }
        }
        (found, Some(name))
    }

    /// Records that a block of `owner`'s code relies on these assumptions.
    pub fn rely_on(&mut self, assumed: &[Assumption], owner: PredId, block: &Rc<Block>) {
        for &assumption in assumed {
            let (dependents, name) = match assumption {
                Assumption::Meaning { name, via } => {
                    (self.assumptions.on_records.entry(via).or_default(), name)
                }
                Assumption::Premise(premise) => {
                    (&mut self.assumptions.on_premises[premise as usize], owner)
                }
            };
            if dependents.all.len() > 2 * dependents.pruned + 16 {
                dependents.all.retain(|dependent| dependent.block.strong_count() > 0);
                dependents.pruned = dependents.all.len();
            }
            dependents.all.push(Dependent { owner, block: Rc::downgrade(block), name });
        }
    }

    #[inline]
    pub fn holds(&self, premise: Premise) -> bool {
        !self.assumptions.refuted[premise as usize]
    }

    /// The premise no longer holds.
    pub fn refute(&mut self, premise: Premise) {
        self.assumptions.refuted[premise as usize] = true;
        for dependent in std::mem::take(&mut self.assumptions.on_premises[premise as usize]).all {
            let Some(block) = dependent.block.upgrade() else { continue };
            self.get_mut(dependent.owner).reset_code();
            // Under the other premises, clauses that are running go on as they were compiled.
            if premise == Premise::NoOccursCheck {
                block
                    .rewrite(self.choose_handler, |_, instruction| instruction.with_occurs_check());
            }
        }
    }

    /// The premise holds again. Code that did without it is still right, but slower.
    pub fn restore(&mut self, premise: Premise) {
        if std::mem::take(&mut self.assumptions.refuted[premise as usize]) {
            self.recompile_all();
        }
    }

    /// Refutes `NoMutation` if a new rule of the user's names one of the `mutators`. Waiting for
    /// its first call would be too late: calls in progress have left out clauses by then.
    #[inline]
    pub(super) fn check_for_mutators(&mut self, clause: &Clause) {
        if clause.kind != ClauseKind::Fact
            && self.holds(Premise::NoMutation)
            && !self.is_library(clause.module)
            && self.assumptions.mutators.iter().any(|&name| clause.term.may_have_name(name))
        {
            self.refute(Premise::NoMutation);
        }
    }

    /// The same for a query or a directive of the user's that is about to run.
    pub fn check_goal_for_mutators(&mut self, heap: &Heap, goal: Term) {
        if self.holds(Premise::NoMutation)
            && heap.has_name(goal, |name| self.assumptions.mutators.contains(&name))
        {
            self.refute(Premise::NoMutation);
        }
    }

    /// The record has been defined, abolished, imported or declared anew.
    pub(super) fn meaning_changed(&mut self, id: PredId) {
        self.assumptions.epoch += 1;
        self.get_mut(id).reset_code();
        if !self.assumptions.on_records.is_empty()
            && let Some(dependents) = self.assumptions.on_records.remove(&id)
        {
            self.call_by_name(dependents);
        }
    }

    /// Any name may mean something else now, as when a module gets another parent.
    pub fn reset_all_code(&mut self) {
        self.recompile_all();
        for dependents in std::mem::take(&mut self.assumptions.on_records).into_values() {
            self.call_by_name(dependents);
        }
    }

    /// Has each predicate compiled anew at its next call. Running clauses go on as they are.
    pub fn recompile_all(&mut self) {
        self.assumptions.epoch += 1;
        self.predicates.iter_mut().for_each(super::Predicate::reset_code);
    }

    /// Has the dependents' goals look their name up when they are reached.
    fn call_by_name(&mut self, dependents: Dependents) {
        for Dependent { owner, block, name } in dependents.all {
            let Some(block) = block.upgrade() else { continue };
            self.get_mut(owner).reset_code();
            if block.names.iter().any(|&(_, known)| known == name.0) {
                let entry = Address::of(self.entry(name, EntryKind::ByName));
                block.rewrite(self.choose_handler, |word, instruction| {
                    let is_its_goal = block.names.binary_search(&(word as u32, name.0)).is_ok();
                    instruction.calling_by_name(entry).filter(|_| is_its_goal)
                });
            }
        }
    }

    #[inline]
    pub fn epoch(&self) -> u64 {
        self.assumptions.epoch
    }
}
