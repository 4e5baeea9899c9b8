//! Tabling: SLG resolution over delimited continuations, with local scheduling.
//!
//! | Word | Meaning |
//! |---|---|
//! | subgoal | a call of a tabled predicate, up to the names of its variables; each has a table |
//! | answer template | the variables of a subgoal; an answer is a value for each |
//! | generator | the first call of a subgoal, which runs its clauses |
//! | consumer | the suspended rest of a derivation that has called an incomplete table |
//! | component | incomplete tables that may depend on each other, and so are completed together |
//! | leader | the oldest table of a component |
//! | delay list | the literals that an answer rests on and whose truth is not known yet |
//!
//! `subgoals` keeps the subgoals and the answers of complete tables, `completion` holds the
//! incomplete tables, and `evaluate` drives both from the machine.
//!
//! Invariant: only complete tables outlive their evaluation. An exception that leaves a generator
//! abandons its table and all newer incomplete ones, so a later call starts afresh.

mod answers;
mod completion;
mod declare;
mod evaluate;
mod incremental;
mod modes;
pub mod restraints;
mod subgoals;
mod subsumption;
mod threads;
mod wellfounded;

pub use declare::{Options, declare, declare_incremental, options, undeclare};
pub use evaluate::{call, is_undefined, undefined};
pub use threads::Parked;

use crate::db::PredId;
use crate::error::{Error, Result};
use crate::machine::{Machine, State};
use crate::term::variant::Encoder;
use crate::term::{AtomMarks, Term};
use completion::CompletionStack;
use incremental::Changes;
use subgoals::{Status, SubgoalId, Subgoals};

#[derive(Default)]
struct Tables {
    subgoals: Subgoals,
    stack: CompletionStack,
    encoder: Encoder,
    changes: Changes,
    restraints: restraints::Restraints,
    /// The flag `table_space`, if it has been set.
    space: Option<usize>,
    /// The tables count against `space` only, and not against the stack limit too.
    has_own_budget: bool,
    /// How many times a predicate has been declared tabled.
    declarations: u64,
    /// The predicate of the latest call or answer that no table could hold.
    refused: Option<PredId>,
    overgrown: Option<Overgrown>,
}

/// The predicate whose unfinished tables took most of the memory when an exception abandoned them.
#[derive(Clone, Copy)]
pub struct Overgrown {
    pub predicate: PredId,
    pub tables: usize,
    pub answers: usize,
    pub bytes: usize,
}

/// Smaller tables are not what has run out of memory.
const LARGE_TABLES: usize = 1 << 16;

impl Tables {
    /// Forgets a table. An incomplete one first serves the evaluation that is under way.
    fn abolish(&mut self, id: SubgoalId) {
        match self.subgoals[id].status {
            Status::Incomplete(table) => self.stack.tables[table].is_abolished = true,
            _ => self.remove(id),
        }
    }

    /// Forgets the tables of the predicates that are declared with such options.
    fn abolish_where(&mut self, wanted: impl Fn(&Options) -> bool) {
        let predicates = self.subgoals.predicates.values().filter(|it| wanted(&it.options));
        let doomed: Vec<SubgoalId> = predicates.flat_map(|it| it.subgoals()).copied().collect();
        doomed.into_iter().for_each(|id| self.abolish(id));
    }

    fn remove(&mut self, id: SubgoalId) {
        self.detach(id);
        self.subgoals.remove(id);
    }

    /// Sums up the incomplete tables by predicate, and gives the largest sum.
    #[cold]
    fn largest_incomplete(&self) -> Option<Overgrown> {
        let mut sums = std::collections::BTreeMap::new();
        for table in &self.stack.tables {
            let predicate = self.subgoals.predicate(table.subgoal).0;
            let none = Overgrown { predicate, tables: 0, answers: 0, bytes: 0 };
            let sum = sums.entry(predicate).or_insert(none);
            sum.tables += 1;
            sum.answers += answers::answers_from(&table.answers.cells, 0).count();
            sum.bytes += table.bytes() + self.subgoals[table.subgoal].bytes();
        }
        sums.into_values().max_by_key(|sum| sum.bytes)
    }

    /// Frees what it can, and is an error if the tables are still too large.
    #[cold]
    fn make_room(&mut self, stack_limit: usize) -> Result<()> {
        self.subgoals.free_retired();
        if self.space.is_some_and(|space| self.total_bytes() > space) {
            return Err(Error::resource("private_table_space"));
        }
        if self.bytes() > stack_limit { Err(Error::out_of_memory()) } else { Ok(()) }
    }

    #[inline]
    fn total_bytes(&self) -> usize {
        self.subgoals.bytes + self.subgoals.retired_bytes + self.stack.bytes()
    }
}

impl State for Tables {
    fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.subgoals.mark_atoms(marks);
        self.stack.mark_atoms(marks);
    }

    #[inline]
    fn bytes(&self) -> usize {
        if self.has_own_budget { 0 } else { self.total_bytes() }
    }

    fn unwound_to(&mut self, choice: usize) {
        self.subgoals.free_retired_if_few_or_large();
        let Some(first) = self.stack.oldest_generator_above(choice) else { return };
        if first == 0 {
            let is_large = self.total_bytes() > LARGE_TABLES;
            self.overgrown = is_large.then(|| self.largest_incomplete()).flatten();
        }
        let mut abandoned = Vec::new();
        self.stack.pop_tables(first, |table| abandoned.push(table.subgoal));
        abandoned.into_iter().rev().for_each(|id| self.remove(id));
        self.announce_reader();
    }
}

#[inline]
fn check_memory(m: &mut Machine) -> Result<()> {
    let (stack_limit, tables) = (m.stack_limit(), m.state::<Tables>());
    let is_within = tables.total_bytes() <= tables.space.unwrap_or(usize::MAX);
    if is_within && tables.bytes() <= stack_limit { Ok(()) } else { tables.make_room(stack_limit) }
}

/// For a message: the predicate whose call or answer a table has just refused.
pub fn take_refused(m: &mut Machine) -> Option<PredId> {
    m.program.states.peek::<Tables>()?;
    m.state::<Tables>().refused.take()
}

/// For a message: what had grown most in the evaluation that an exception has just ended.
pub fn take_overgrown(m: &mut Machine) -> Option<Overgrown> {
    m.program.states.peek::<Tables>()?;
    m.state::<Tables>().overgrown.take()
}

/// The most bytes that tables may take. Until it is set, that is the stack limit.
pub fn table_space(m: &Machine) -> usize {
    m.program.states.peek::<Tables>().and_then(|tables| tables.space).unwrap_or(m.stack_limit())
}

/// The bytes that tables take now.
pub fn space_used(m: &Machine) -> usize {
    m.program.states.peek::<Tables>().map_or(0, Tables::total_bytes)
}

/// Limits the memory of tables. With `is_own_budget` they no longer count against the stack limit.
pub fn set_table_space(m: &mut Machine, bytes: usize, is_own_budget: bool) {
    let tables = m.state::<Tables>();
    (tables.space, tables.has_own_budget) = (Some(bytes), is_own_budget);
}

/// Has the tables count against the stack limit, whatever `set_table_space` said.
pub fn share_budget(m: &mut Machine) {
    if m.program.states.peek::<Tables>().is_some() {
        m.state::<Tables>().has_own_budget = false;
    }
}

/// Forgets all tables, as when the program has changed.
pub fn abolish_all(m: &mut Machine) {
    abolish_where(m, |_| true);
}

/// Forgets the tables of the predicates that are declared with such options.
pub fn abolish_where(m: &mut Machine, wanted: impl Fn(&Options) -> bool) {
    if m.program.states.peek::<Tables>().is_some() {
        let tables = m.program.states.get::<Tables>();
        tables.abolish_where(wanted);
        if tables.subgoals.is_empty() {
            m.program.db.reads.sweep();
        }
    }
}

/// The number and the subgoal of each table of `predicate` whose subgoal unifies with `goal`.
pub fn matching_tables(m: &mut Machine, predicate: PredId, goal: Term) -> Result<Vec<(u32, Term)>> {
    let subgoals = &mut m.program.states.get::<Tables>().subgoals;
    let mut found = Vec::new();
    for id in subgoals.maybe_unifiable(&mut m.exec.heap, predicate, goal) {
        let subgoal = m.program.states.get::<Tables>().subgoals.goal(&mut m.exec.heap, id);
        if m.tentatively(|m| m.unify(subgoal, goal))? {
            found.push((id, subgoal));
        }
    }
    Ok(found)
}

/// The number and the subgoal of the table that a call of `goal` would find, if there is one.
pub fn variant_table(m: &mut Machine, predicate: PredId, goal: Term) -> Option<(u32, Term)> {
    let Tables { subgoals, encoder, .. } = m.program.states.get();
    let (owner, _, tabled) = subgoals.predicates.get_full(&predicate)?;
    modes::encode_call(encoder, &m.exec.heap, tabled.modes.as_ref(), goal).ok()?;
    let id = subgoals.find(owner, &encoder.cells).ok()?;
    Some((id, subgoals.goal(&mut m.exec.heap, id)))
}

/// Forgets the tables whose subgoals unify with `goal`.
pub fn abolish_matching(m: &mut Machine, predicate: PredId, goal: Term) -> Result<()> {
    let doomed = matching_tables(m, predicate, goal)?;
    let tables = m.state::<Tables>();
    doomed.into_iter().for_each(|(id, _)| tables.abolish(id));
    Ok(())
}
