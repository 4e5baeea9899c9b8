//! The recorded database and `flag/3`: terms and counters filed under a key.
//!
//! A record is a clause of a hidden predicate, so it has the same indexing and update view.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::clauses::{add_dynamic, reference, referenced};
use crate::builtins::Answers;
use crate::db::{Clause, ClauseKind, End, PredId};
use crate::error::{Error, Result};
use crate::machine::{Control, Machine, State};
use crate::term::{AtomMarks, Attributes, Functor, Stored, Term, atoms};

/// The values of `flag/3`, by key: an atom, a small integer or a functor's header.
#[derive(Default)]
struct Counters {
    values: IndexMap<Term, Stored, FxBuildHasher>,
    value_bytes: usize,
}

impl State for Counters {
    fn program_bytes(&self) -> usize {
        self.value_bytes + self.values.capacity() * 64
    }

    fn mark_atoms(&self, marks: &mut AtomMarks) {
        for (&key, value) in &self.values {
            marks.cells(&[key]);
            value.mark_atoms(marks);
        }
    }
}

/// Only the name and arity of a compound key count.
fn key_cell(m: &Machine, key: Term) -> Result<Term> {
    match m.heap.compound(key) {
        Some((functor, _)) => Ok(functor.header()),
        None if key.as_atom().is_some() || key.as_small().is_some() => Ok(key),
        None => Err(Error::expected("key", key)),
    }
}

fn key_term(m: &mut Machine, cell: Term) -> Term {
    cell.as_functor_header().map_or(cell, |functor| m.heap.skeleton(functor))
}

/// The predicate that holds the records.
pub(super) fn records(m: &mut Machine) -> PredId {
    let name = m.heap.atoms.intern_static("$record");
    let id = m.program.db.declare(atoms::SYSTEM, Functor::new(name, 2));
    // Dynamic even while empty, so that an incremental table follows a lookup that found nothing.
    if !m.program.db[id].flags.dynamic {
        m.program.db.update(id, |predicate| predicate.flags.dynamic = true);
    }
    id
}

/// The head of the record of `value` under `key`, which may be unbound.
fn record_head(m: &mut Machine, key: Term, value: Term) -> Result<Term> {
    let key = if key.is_var() { key } else { key_term(m, key_cell(m, key)?) };
    Ok(m.heap.structure(atoms::MINUS, &[key, value]))
}

fn record(m: &mut Machine, key: Term, value: Term, end: End, wanted: Option<Term>) -> Result<bool> {
    key_cell(m, key)?;
    if let Some(bound) = wanted.filter(|wanted| !wanted.is_var()) {
        return Err(Error::uninstantiation(bound));
    }
    let (id, head) = (records(m), record_head(m, key, value)?);
    let clause =
        Clause::new(&mut m.heap, id, atoms::SYSTEM, (head, Term::TRUE), ClauseKind::Fact, None)?;
    let clause = add_dynamic(m, clause, end)?;
    let Some(wanted) = wanted else { return Ok(true) };
    let reference = reference(m, "record", &clause);
    m.unify(wanted, reference)
}

fn counter(m: &mut Machine, key: Term) -> Result<Term> {
    let key = key_cell(m, key)?;
    Ok(m.program
        .states
        .get::<Counters>()
        .values
        .get(&key)
        .map_or(Term::small(0), |value| m.exec.heap.load(value)))
}

builtins! {
    /// recorda(+Key, +Term) is det.
    /// Records Term before the others under Key: an atom, an integer, or a compound's functor.
    fn recorda(m: &mut Machine, key: Term, value: Term) -> Result<bool> {
        record(m, key, value, End::First, None)
    }

    /// recorda(+Key, +Term, -Reference) is det.
    /// As recorda/2, giving a reference for erase/1.
    fn recorda_referenced(m: &mut Machine, key: Term, value: Term, reference: Term) -> Result<bool> {
        record(m, key, value, End::First, Some(reference))
    }

    /// recordz(+Key, +Term) is det.
    /// Records Term after the others under Key.
    fn recordz(m: &mut Machine, key: Term, value: Term) -> Result<bool> {
        record(m, key, value, End::Last, None)
    }

    /// recordz(+Key, +Term, -Reference) is det.
    /// As recordz/2, giving a reference for erase/1.
    fn recordz_referenced(m: &mut Machine, key: Term, value: Term, reference: Term) -> Result<bool> {
        record(m, key, value, End::Last, Some(reference))
    }

    /// recorded(?Key, ?Term) is nondet.
    /// Term is recorded under Key.
    fn recorded(m: &mut Machine, key: Term, value: Term) -> Result<Control> {
        let (id, head) = (records(m), record_head(m, key, value)?);
        m.each_clause(id, &[head, Term::NIL, Term::NIL], |m, clause| {
            Ok(m.unify_head(clause, m.args[0])?.is_some().into())
        })
    }

    /// recorded(?Key, ?Term, ?Reference) is nondet.
    /// As recorded/2, with the record's reference.
    fn recorded_referenced(m: &mut Machine, key: Term, value: Term, wanted: Term)
        -> Result<Control>
    {
        let (id, head) = (records(m), record_head(m, key, value)?);
        if !wanted.is_var() {
            return Ok(match referenced(m, wanted)? {
                Some(clause) if clause.predicate == id => m.unify_head(&clause, head)?.is_some(),
                _ => false,
            }.into());
        }
        m.each_clause(id, &[head, wanted, Term::NIL], |m, clause| {
            if m.unify_head(clause, m.args[0])?.is_none() {
                return Ok(Control::Fail);
            }
            let reference = reference(m, "record", clause);
            m.exec.unify(m.exec.args[1], reference).map(Control::from)
        })
    }

    /// current_key(?Key) is nondet.
    /// Something is recorded under Key.
    fn current_key(m: &mut Machine, _key: Term) -> Result<Answers<(Term,)>> {
        let id = records(m);
        let (mut keys, top) = (IndexSet::<_, FxBuildHasher>::default(), m.heap.top());
        for clause in m.program.db[id].clauses() {
            m.heap.meter.spend(8)?;
            let (head, _) = m.load_clause(&clause);
            keys.insert(key_cell(m, m.heap.arg(head, 0))?);
            m.heap.truncate(top);
        }
        Ok(keys.into_iter().map(|key| (key_term(m, key),)).collect())
    }

    /// flag(+Key, -Old, +New) is semidet.
    /// Old is the value under Key, 0 at first. It is replaced by New: an atom or an expression.
    fn flag(m: &mut Machine, key: Term, old: Term, new: Term) -> Result<bool> {
        Ok(get_flag(m, key, old)? && set_flag(m, key, m.heap.deref(new))?)
    }

    /// get_flag(+Key, -Value) is det.
    /// Value is the value of flag/3 under Key.
    fn get_flag(m: &mut Machine, key: Term, value: Term) -> Result<bool> {
        let found = counter(m, key)?;
        m.unify(value, found)
    }

    /// set_flag(+Key, +Value) is det.
    /// Sets the value of flag/3 under Key to an atom or the value of an expression.
    fn set_flag(m: &mut Machine, key: Term, value: Term) -> Result<bool> {
        let key = key_cell(m, key)?;
        let value = if value.is_text_atom() {
            value
        } else {
            let number = m.env.arith.eval(&m.exec.heap, value)?;
            m.heap.number(&number)
        };
        let value = m.heap.store(value, Attributes::Drop);
        m.afford_program(value.bytes())?;
        let counters = m.state::<Counters>();
        counters.value_bytes += value.bytes();
        counters.value_bytes -= counters.values.insert(key, value).map_or(0, |old| old.bytes());
        Ok(true)
    }

    /// current_flag(?Key) is nondet.
    /// flag/3 has a value under Key.
    fn current_flag(m: &mut Machine, _key: Term) -> Result<Answers<(Term,)>> {
        let keys: Vec<Term> = m.state::<Counters>().values.keys().copied().collect();
        Ok(keys.into_iter().map(|key| (key_term(m, key),)).collect())
    }
}
