//! Keeps incremental tables up to date, with an incremental dependency graph.
//!
//! While such a table is evaluated, the database records its lookups in dynamic predicates, and
//! this module records the incremental tables that it calls. A change to a clause that one of those
//! lookups could match makes the table *stale*, and all that depend on it *suspect*. Nothing more
//! happens until one of them is called. A stale table is then evaluated again. A suspect one first
//! brings the tables it called up to date, in the order it called them, and becomes stale only if
//! the answers of one have changed. So a change costs nothing above a table that it leaves as it was.
//!
//! Invariant: whatever depends on a stale or suspect table is stale or suspect too, or is waiting
//! in `Changes::postponed`.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::answers::{Answer, answers_from};
use super::completion::IncompleteTable;
use super::evaluate::{EVALUATION, call_for, number};
use super::subgoals::{Status, SubgoalId, Subgoals};
use super::{Options, Tables};
use crate::db::{CurrentReader, Database, Readers};
use crate::error::Result;
use crate::machine::{Control, Machine};
use crate::term::{AtomMarks, Term};

/// Roughly the memory of a node, and of an edge at both its ends.
const NODE_BYTES: usize = size_of::<Node>() + 96;
const EDGE_BYTES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Validity {
    #[default]
    Valid,
    Suspect,
    /// It is suspect, and `verify` has come to this dependency. If an exception ends that, or the
    /// table is called meanwhile, it counts as stale.
    Verifying {
        next: usize,
        has_evaluated: bool,
    },
    Stale,
}

/// An incremental table's part of the dependency graph.
#[derive(Default)]
pub struct Node {
    validity: Validity,
    /// What it depends on changed while it was incomplete.
    is_postponed: bool,
    /// The tables that it called, in the order of their first calls.
    dependencies: Vec<SubgoalId>,
    dependents: Readers,
    /// Its number, as the database's records hold it. Dropping this withdraws them.
    as_reader: Option<Rc<SubgoalId>>,
    /// Its number, as the `dependents` of other tables hold it.
    as_dependent: Option<Rc<SubgoalId>>,
    /// While it is evaluated again, the answers that it had before.
    previous: Option<Rc<[Term]>>,
    /// When it was last completed, and when that last changed its answers.
    completed_at: u64,
    changed_at: u64,
}

impl Node {
    fn bytes(&self) -> usize {
        let previous = self.previous.as_deref().map_or(0, size_of_val);
        NODE_BYTES + self.dependencies.len() * EDGE_BYTES + previous
    }

    pub fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.previous.iter().for_each(|answers| marks.cells(answers));
    }
}

#[derive(Default)]
pub struct Changes {
    /// The database's reader, once an incremental table has been declared.
    reader: Option<CurrentReader>,
    /// Some dynamic predicate has been declared incremental or opaque. Until then lookups are not
    /// recorded, so that they can be compiled, and any change to the database drops the tables.
    is_selective: bool,
    /// The generation of the database that was last looked at.
    generation: u64,
    /// Tables whose inputs changed while they were incomplete. They become stale only when no table
    /// is incomplete: else one that changes its own inputs would be evaluated again at every call.
    postponed: Vec<SubgoalId>,
    /// Counts completions.
    clock: u64,
}

impl Changes {
    pub fn activate(&mut self, db: &Database) {
        self.reader.get_or_insert_with(|| db.reads.current.clone());
    }

    /// Follows the database in the same way as the tables of another thread do.
    pub fn follow_as(&mut self, other: &Changes) {
        if self.reader.is_none() {
            self.reader.clone_from(&other.reader);
        }
        self.is_selective = other.is_selective;
    }

    #[inline]
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }
}

impl Subgoals {
    fn node(&self, id: SubgoalId) -> Option<&Node> {
        self.get(id)?.node.as_deref()
    }

    fn node_mut(&mut self, id: SubgoalId) -> Option<&mut Node> {
        self.get_mut(id)?.node.as_deref_mut()
    }

    fn is_incomplete(&self, id: SubgoalId) -> bool {
        self.get(id).is_some_and(|subgoal| !matches!(subgoal.status, Status::Complete(_)))
    }
}

impl Tables {
    /// From now on, tables follow only what they have looked up.
    pub fn follow_lookups(&mut self, db: &mut Database) {
        self.changes.is_selective = true;
        if db.record_lookups() {
            self.abolish_where(Options::follows_changes);
        }
    }

    /// The derivations that run next are for this table.
    #[inline]
    pub fn derive_for(&mut self, target: usize) {
        self.stack.set_running_target(target);
        self.announce_reader();
    }

    /// Tells the database whose derivation is running, after that may have changed.
    #[inline]
    pub fn announce_reader(&self) {
        if let Some(reader) = &self.changes.reader {
            let node = self.stack.running_subgoal().and_then(|id| self.subgoals.node(id));
            reader.replace(node.and_then(|node| node.as_reader.as_ref()).map(Rc::downgrade));
        }
    }

    /// Invalidates the tables that changes to the database have concerned since the last time.
    #[inline]
    pub fn take_in_changes(&mut self, db: &mut Database) {
        if self.changes.reader.is_some() {
            self.invalidate_affected(db);
        }
    }

    fn invalidate_affected(&mut self, db: &mut Database) {
        self.invalidate(db.reads.affected.take().collect(), Validity::Stale);
        if !self.stack.tables.is_empty() {
            return;
        }
        let mut postponed = std::mem::take(&mut self.changes.postponed);
        postponed.retain(|&id| self.subgoals.node(id).is_some_and(|node| node.is_postponed));
        self.invalidate(postponed, Validity::Stale);
        let seen = std::mem::replace(&mut self.changes.generation, db.generation());
        let concerns_all = std::mem::take(&mut db.reads.concerns_all);
        if concerns_all || !self.changes.is_selective && seen != db.generation() {
            self.abolish_where(Options::follows_changes);
        }
    }

    /// Makes these tables stale or suspect, and all that depend on them suspect.
    fn invalidate(&mut self, tables: Vec<SubgoalId>, validity: Validity) {
        let mut pending: Vec<_> = tables.into_iter().map(|id| (id, validity)).collect();
        while let Some((id, validity)) = pending.pop() {
            let is_incomplete = self.subgoals.is_incomplete(id);
            let Some(node) = self.subgoals.node_mut(id) else { continue };
            if is_incomplete {
                if !std::mem::replace(&mut node.is_postponed, true) {
                    self.changes.postponed.push(id);
                }
                continue;
            }
            node.validity = match node.validity {
                Validity::Valid | Validity::Suspect => validity,
                Validity::Verifying { .. } | Validity::Stale => Validity::Stale,
            };
            node.as_dependent = None;
            node.as_reader.take_if(|_| node.validity == Validity::Stale);
            pending.extend(node.dependents.take().map(|id| (id, Validity::Suspect)));
        }
    }

    /// Takes a table that is about to be removed out of the graph.
    pub fn detach(&mut self, id: SubgoalId) {
        let Some(mut node) = self.subgoals[id].node.take() else { return };
        self.subgoals.bytes -= node.bytes();
        node.previous.take().into_iter().for_each(|answers| self.subgoals.retire(answers));
        self.invalidate(node.dependents.take().collect(), Validity::Stale);
    }

    pub fn is_suspect(&self, id: SubgoalId) -> bool {
        self.subgoals.node(id).is_some_and(|node| node.validity == Validity::Suspect)
    }

    pub fn is_up_to_date(&self, id: SubgoalId) -> bool {
        self.subgoals.node(id).is_none_or(|node| node.validity == Validity::Valid)
    }

    /// Readies an incremental subgoal that is new or stale for its evaluation.
    pub fn reset_if_stale(&mut self, id: SubgoalId) {
        if self.subgoals.node(id).is_some_and(|node| node.validity == Validity::Valid) {
            return;
        }
        let mut node = Box::new(Node {
            as_reader: Some(Rc::new(id)),
            as_dependent: Some(Rc::new(id)),
            ..Node::default()
        });
        if let Status::Complete(answers) = self.subgoals.set_status(id, Status::New) {
            node.previous = Some(answers);
        }
        if let Some(old) = self.subgoals[id].node.take() {
            self.subgoals.bytes -= old.bytes();
            node.changed_at = old.changed_at;
        }
        self.subgoals.bytes += node.bytes();
        self.subgoals[id].node = Some(node);
    }

    /// The running derivation, if there is one and it is of an incremental table, calls `callee`.
    pub fn add_dependency(&mut self, callee: SubgoalId) {
        let Some(caller) = self.stack.running_subgoal().filter(|&id| id != callee) else { return };
        if !self.subscribe(caller, callee) {
            return;
        }
        let Some(Node { dependencies, .. }) = self.subgoals.node_mut(caller) else { return };
        let before = dependencies.len();
        // Repeats come from derivations of several tables taking turns.
        if before >= 64 && before == dependencies.capacity() {
            let mut seen = FxHashSet::default();
            dependencies.retain(|&id| seen.insert(id));
            dependencies.reserve(dependencies.len());
        }
        dependencies.push(callee);
        let after = dependencies.len();
        self.subgoals.bytes = self.subgoals.bytes + after * EDGE_BYTES - before * EDGE_BYTES;
    }

    /// Has `dependent` invalidated with `table`. False if that is known already, or if either is
    /// not incremental.
    fn subscribe(&mut self, dependent: SubgoalId, table: SubgoalId) -> bool {
        let token = self.subgoals.node(dependent).and_then(|node| node.as_dependent.as_ref());
        let token = token.map(Rc::downgrade);
        token.zip(self.subgoals.node_mut(table)).is_some_and(|(it, node)| node.dependents.add(&it))
    }

    /// Goes through the dependencies of a suspect table, up to one that needs work first. If there
    /// is none such, the table is left valid or stale.
    fn next_to_update(&mut self, id: SubgoalId) -> Option<SubgoalId> {
        loop {
            let node = self.subgoals.node(id)?;
            let Validity::Verifying { next, has_evaluated } = node.validity else { return None };
            let Some(&dependency) = node.dependencies.get(next) else {
                self.subgoals.node_mut(id)?.validity = Validity::Valid;
                return None;
            };
            // A table that is incomplete, or being verified, is in a cycle with this one.
            let unchanged = self.subgoals.node(dependency).filter(|other| {
                other.changed_at <= node.completed_at && !self.subgoals.is_incomplete(dependency)
            });
            let (validity, work) = match unchanged.map(|other| other.validity) {
                Some(Validity::Valid) => {
                    self.subscribe(id, dependency);
                    (Validity::Verifying { next: next + 1, has_evaluated: false }, None)
                }
                Some(Validity::Suspect) if !has_evaluated => return Some(dependency),
                Some(Validity::Stale) if !has_evaluated => {
                    (Validity::Verifying { next, has_evaluated: true }, Some(dependency))
                }
                _ => (Validity::Stale, None),
            };
            self.subgoals.node_mut(id)?.validity = validity;
            if work.is_some() {
                return work;
            }
        }
    }
}

/// Finds out whether a suspect table is valid or stale, and then succeeds.
pub fn verify(m: &mut Machine, id: SubgoalId) -> Result<Control> {
    if let Some(node) = m.state::<Tables>().subgoals.node_mut(id) {
        node.validity = Validity::Verifying { next: 0, has_evaluated: false };
        node.as_dependent = Some(Rc::new(id));
    }
    m.then(&[Term::count(id as usize)], go_on_verifying);
    Ok(Control::Succeed)
}

fn go_on_verifying(m: &mut Machine) -> Result<Control> {
    let (id, tables) = (m.exec.args[0], m.program.states.get::<Tables>());
    tables.take_in_changes(&mut m.program.db);
    let Some(dependency) = tables.next_to_update(number(id) as SubgoalId) else {
        return Ok(Control::Succeed);
    };
    m.exec.then(&[id], go_on_verifying);
    if tables.is_suspect(dependency) {
        return verify(m, dependency);
    }
    let predicate = tables.subgoals.predicate(dependency).0;
    let goal = tables.subgoals.goal(&mut m.exec.heap, dependency);
    call_for(m, predicate, goal, Some(EVALUATION))
}

/// Notes that an incremental table is complete, and gives the answers that it is to keep. If they
/// are those it had before, they keep their old order, which the tables above it have seen.
pub fn completed(
    subgoals: &mut Subgoals,
    table: &IncompleteTable,
    answers: Rc<[Term]>,
    now: u64,
) -> Rc<[Term]> {
    let Some(node) = subgoals.node_mut(table.subgoal) else { return answers };
    node.completed_at = now;
    let previous = node.previous.take();
    let is_same = previous.as_ref().is_some_and(|previous| {
        let is_there =
            |old: Answer| table.answers.find(old.cells).is_some_and(|new| new.truth == old.truth);
        **previous == *answers
            || table.moded_from.is_none()
                && answers_from(previous, 0).count() == answers_from(&answers, 0).count()
                && answers_from(previous, 0).all(is_there)
    });
    if !is_same {
        node.changed_at = now;
    }
    let Some(previous) = previous else { return answers };
    subgoals.bytes -= size_of_val(&*previous);
    if is_same {
        return previous;
    }
    subgoals.retire(previous);
    answers
}
