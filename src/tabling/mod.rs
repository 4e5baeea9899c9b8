//! Tabling: SLG resolution over delimited continuations, with variant tables and local scheduling.
//!
//! `store` remembers calls and complete answers, `schedule` holds the tables under evaluation, and
//! `evaluate` drives both from the machine.
//!
//! Invariant: only complete tables outlive their evaluation. An exception that leaves a table's
//! first call abandons it and all newer open tables, so a later call starts afresh.

mod answers;
mod evaluate;
mod modes;
mod schedule;
mod store;
mod wellfounded;

pub use evaluate::{call, doubt};

use rustc_hash::FxHashMap;

use crate::db::{Database, PredId};
use crate::error::{Error, Result};
use crate::machine::{Machine, State};
use crate::term::variant::{Decoder, Encoder};
use crate::term::{Atom, AtomMarks, Term};
use modes::Modes;
use schedule::Schedule;
use store::{Call, Status, Store};

/// What a `table` declaration says beyond the predicate's flag.
struct Declared {
    modes: Option<Modes>,
    /// Its tables are dropped when the database changes.
    is_incremental: bool,
}

#[derive(Default)]
struct Tables {
    declared: FxHashMap<PredId, Declared>,
    store: Store,
    schedule: Schedule,
    encoder: Encoder,
    /// The database's generation when the incremental tables were last valid, if there are any.
    valid_at: Option<u64>,
}

impl Tables {
    #[inline]
    fn drop_stale(&mut self, db: &Database) {
        if self.valid_at.is_some_and(|at| at != db.generation()) && self.schedule.tables.is_empty()
        {
            self.valid_at = Some(db.generation());
            let incremental = self.declared.iter().filter(|(_, declared)| declared.is_incremental);
            let stale: Vec<PredId> = incremental.map(|(&predicate, _)| predicate).collect();
            self.abolish(|_, call| stale.contains(&call.predicate));
        }
    }

    fn abolish(&mut self, doomed: impl Fn(usize, &Call) -> bool) {
        for number in 0..self.store.calls().len() {
            let call = &self.store.calls()[number];
            match call.status {
                _ if !doomed(number, call) => {}
                Status::Open(table) => self.schedule.tables[table].is_abolished = true,
                _ => self.store.set_status(number, Status::Fresh),
            }
        }
        if self.schedule.tables.is_empty() {
            self.store.compact();
        }
    }
}

impl State for Tables {
    fn mark_atoms(&self, marks: &mut AtomMarks) {
        self.store.mark_atoms(marks);
        self.schedule.mark_atoms(marks);
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.store.bytes() + self.schedule.bytes()
    }

    fn unwound_to(&mut self, choice: usize) {
        let Some(first) = self.schedule.first_cut_off(choice) else { return };
        let mut abandoned = 0;
        self.schedule.close(first, |table| {
            abandoned += 1;
            self.store.set_status(table.call, Status::Fresh);
        });
        self.schedule.forget_closed();
        // After a runaway recursion, most of the memory is in calls that were never answered.
        if first == 0 && 2 * abandoned > self.store.calls().len() {
            self.store.compact();
        }
    }
}

/// Forgets all tables, as when the program has changed.
pub fn abolish_all(m: &mut Machine) {
    if m.program.states.peek::<Tables>().is_some() {
        m.state::<Tables>().abolish(|_, _| true);
    }
}

/// The number and the goal of each table that a predicate has.
pub fn tabled_goals(m: &mut Machine, predicate: PredId) -> Vec<(usize, Term)> {
    let (tables, functor) = (m.program.states.get::<Tables>(), m.program.db[predicate].functor);
    let modes = tables.declared.get(&predicate).and_then(|declared| declared.modes.as_ref());
    let goal = |(number, call): (usize, &Call)| {
        let mut decoder = Decoder::new(&call.key);
        let argument = |position: usize| match modes.and_then(|modes| modes[position]) {
            Some(_) => m.exec.heap.var(),
            None => decoder.next(&mut m.exec.heap),
        };
        let args: Vec<Term> = (0..functor.arity()).map(argument).collect();
        let name = functor.name();
        (number, if args.is_empty() { name.into() } else { m.exec.heap.structure(name, &args) })
    };
    let exists = |call: &Call| call.predicate == predicate && !matches!(call.status, Status::Fresh);
    tables.store.calls().iter().enumerate().filter(|(_, call)| exists(call)).map(goal).collect()
}

/// Tables the predicate of `head`, whose arguments are answer modes or unbound.
pub fn declare(m: &mut Machine, module: Atom, head: Term, is_incremental: bool) -> Result<()> {
    let specs = m.heap.args(head).to_vec();
    let parse = |&spec| modes::parse(&mut m.heap, module, spec);
    let modes: Modes = specs.iter().map(parse).collect::<Result<_>>()?;
    let modes = modes.iter().any(Option::is_some).then_some(modes);
    let functor = m.heap.functor(head).ok_or_else(|| Error::expected("callable", head))?;
    let predicate = m.program.db.declare(module, functor);
    let Tables { schedule, store, .. } = m.state();
    if schedule.tables.iter().any(|open| store.calls()[open.call].predicate == predicate) {
        return Err(Error::permission("table", "running_procedure", functor));
    }
    m.program.db.update(predicate, |predicate| predicate.flags.tabled = true);
    m.program.on_tabled = |m, predicate, goal| evaluate::call(m, predicate, goal, false);
    let tables = m.program.states.get::<Tables>();
    tables.abolish(|_, call| call.predicate == predicate);
    tables.declared.insert(predicate, Declared { modes, is_incremental });
    tables.valid_at = tables.valid_at.or(is_incremental.then(|| m.program.db.generation()));
    Ok(())
}

pub fn undeclare(m: &mut Machine, predicate: PredId) {
    m.program.db.update(predicate, |predicate| predicate.flags.tabled = false);
    m.state::<Tables>().abolish(|_, call| call.predicate == predicate);
}

/// Forgets the tables of the calls that unify with `goal`.
pub fn abolish_matching(m: &mut Machine, predicate: PredId, goal: Term) -> Result<()> {
    let mut doomed = Vec::new();
    for (number, call) in tabled_goals(m, predicate) {
        if m.tentatively(|m| m.unify(call, goal))? {
            doomed.push(number);
        }
    }
    m.state::<Tables>().abolish(|number, _| doomed.binary_search(&number).is_ok());
    Ok(())
}
